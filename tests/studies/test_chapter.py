"""Traces and measures, held to the lemmas of Manthey's "Smoothed Analysis of Local Search" and to brute force."""

import math
from itertools import pairwise, permutations, product

import numpy as np
import pytest

import prsolve
from prsolve.problems.clustering.smoothing import SMOOTHING as MEANS
from prsolve.problems.clustering.smoothing import epoch_lengths
from prsolve.problems.maxcut.from_data import from_edges
from prsolve.problems.maxcut.smoothing import SMOOTHING as CUTS
from prsolve.problems.tsp.smoothing import SMOOTHING as TOURS
from prsolve.problems.tsp.smoothing import links


def descent(solver, seed):
    """The points, the result, and the clustering before each step and after the last."""
    rng = np.random.default_rng(seed)
    points = rng.random((rng.integers(60, 200), rng.integers(1, 4)))
    options = {"trace": True, "init": "first"}
    result = prsolve.solve(
        points, problem="kmeans", k=int(rng.integers(2, 6)), solver=solver, options=options, threads=1
    )
    clusterings, moves = [result.details.first_labels.astype(int)], result.details.moves
    for step in range(result.steps):
        clusterings.append(clusterings[-1].copy())
        clusterings[-1][moves[moves[:, 0] == step, 1]] = moves[moves[:, 0] == step, 2]
    assert result.steps > 0 and (clusterings[-1] == result.raw_solution).all()
    return points, result, clusterings


DESCENTS = pytest.mark.parametrize(("solver", "seed"), list(product(["lloyd", "lazy-lloyd"], range(12))))


@DESCENTS
def test_each_step_gains_what_lemmas_1_10_and_1_11_say(solver, seed):
    points, result, clusterings = descent(solver, seed)
    centres, gains = result.details.centers, -np.diff(result.details.costs)
    for step, (before, after) in enumerate(pairwise(clusterings)):
        old, new = centres[step], centres[step + 1]
        by_reassigning = 0.0
        for point in np.flatnonzero(before != after):
            left, joined = old[before[point]], old[after[point]]
            apart = np.linalg.norm(joined - left)
            beyond_bisector = (points[point] - (left + joined) / 2) @ (joined - left) / apart
            assert beyond_bisector > 0
            by_reassigning += 2 * beyond_bisector * apart  # Lemma 1.11
        by_moving_centres = np.bincount(after) @ np.square(new - old).sum(axis=1)  # Lemma 1.10
        assert np.square(points - old[after]).sum() - result.details.costs[step + 1] == pytest.approx(
            by_moving_centres, abs=1e-11
        )
        assert gains[step] == pytest.approx(by_reassigning + by_moving_centres, abs=1e-11)
    assert MEANS.measure(result)["smallest_improvement"] == gains.min()


def epoch_from(start, sets):
    ends = range(start + 1, len(sets) + 1)
    return max(end - start for end in ends if all(len(set(own)) <= 2 for own in zip(*sets[start:end])))


@DESCENTS
def test_epochs_obey_lemma_1_16_and_are_counted_as_defined(solver, seed):
    points, result, clusterings = descent(solver, seed)
    k, measures = result.instance.k, MEANS.measure(result)
    sets = [[frozenset(np.flatnonzero(labels == i).tolist()) for i in range(k)] for labels in clusterings]
    lengths = [epoch_from(start, sets[: start + 2**k + 1]) for start in range(len(sets))]
    assert measures["longest_epoch"] == max(lengths) <= 2**k
    assert solver == "lazy-lloyd" or max(lengths) <= 3  # Exercise 1.6
    epochs = position = 0
    while position < len(sets):
        epochs, position = epochs + 1, position + lengths[position]
    exchanged = [max(len(old ^ new) for old, new in zip(*pair)) for pair in pairwise(sets)]
    dense = sum(count >= 2 * k * points.shape[1] for count in exchanged)
    counts = measures["epochs"], measures["dense_iterations"], measures["sparse_iterations"]
    assert counts == (epochs, dense, result.steps - dense)


def test_an_epoch_goes_on_when_a_cluster_returns_to_an_earlier_set():
    sets = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [2, 1]])
    assert epoch_lengths(sets).tolist() == [4, 3, 2, 2, 1]


def test_the_exponential_family_at_least_doubles_with_each_level(tmp_path):
    sizes = [8 * level + 4 for level in range(1, 11)]
    analysis = prsolve.smooth(
        "flip-exponential", n=sizes, phi="inf", pivot="all", repeats=1, bound_time=0, jobs=1
    )
    assert {row.status for row in analysis.rows} == {"converged"}
    for pivot in ("first", "best", "random", "least"):
        steps = [row.steps for row in analysis.rows if row.pivot == pivot]
        assert all(later >= 2 * earlier for earlier, later in pairwise(steps))
        assert [*steps[:3], steps[9]] == [14, 50, 158, 354_290]
    prsolve.generate("flip-exponential", 28, output=tmp_path / "worst.txt")
    options = {"init": "alternating"}
    assert (
        prsolve.solve(tmp_path / "worst.txt", problem="maxcut", solver="flip", options=options).steps == 158
    )


def test_noise_collapses_the_exponential_run():
    analysis = prsolve.smooth("flip-exponential", n=68, phi=["inf", 100], repeats=5, bound_time=0, jobs=1)
    untouched, noisy = analysis.summary
    assert untouched.steps > 100 * noisy.most_steps


@pytest.mark.parametrize(("n", "k"), [(4, 3), (30, 3), (61, 6)])
@pytest.mark.parametrize("solver", ["lloyd", "lazy-lloyd"])
def test_the_trap_makes_lloyd_arbitrarily_bad(n, k, solver):
    for separation in (1e2, 1e4, 1e6):
        trap = prsolve.generate("lloyd-trap", n, k=k, options={"separation": separation})
        stuck = prsolve.solve(trap, solver=solver, options={"init": "first"})
        groups = np.unique(np.rint(trap.coordinates[:, 0] / separation), return_inverse=True)[1]
        assert stuck.details.converged and stuck.objective / trap.evaluate(groups) > separation**2 / 10


@pytest.mark.parametrize("seed", range(12))
def test_delta_min_of_flip_is_the_least_gain_from_any_cut(seed):
    rng = np.random.default_rng(seed)
    tails, heads = rng.integers(0, 7, (2, 14))
    instance = from_edges(8, tails, heads, rng.integers(-3, 4, 14) if seed % 2 else rng.normal(size=14))
    values = {sides: instance.evaluate(np.array(sides)) for sides in product((0, 1), repeat=8)}
    gains = [values[(*s[:v], 1 - s[v], *s[v + 1 :])] - values[s] for s in values for v in range(8)]
    assert CUTS.delta_min(instance) == float(min(gain for gain in gains if gain > 0))


@pytest.mark.parametrize("distance", ["euclidean", "sqeuclidean"])
@pytest.mark.parametrize("seed", range(4))
def test_delta_min_of_two_opt_is_the_least_gain_from_any_tour(distance, seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 4, (6, 2)) / 10 if seed % 2 else rng.random((6, 2))
    instance = prsolve.read(points, problem="tsp", distance=distance)
    lengths = {
        (0, *rest): float(instance.evaluate(np.array([0, *rest]))) for rest in permutations(range(1, 6))
    }
    spans = [(i, j) for i in range(1, 6) for j in range(i + 2, 7)]
    gains = [lengths[t] - lengths[t[:i] + t[i:j][::-1] + t[j:]] for t in lengths for i, j in spans]
    assert TOURS.delta_min(instance) == pytest.approx(min(gain for gain in gains if gain > 1e-12))


@pytest.mark.parametrize("pivot", ["first", "best", "random", "least"])
def test_two_opt_runs_have_the_linked_pairs_of_lemma_1_8(pivot):
    points = np.random.default_rng(1).random((40, 2))
    options = {"trace": True, "pivot": pivot, "init": "random"}
    result = prsolve.solve(points, problem="tsp", distance="sqeuclidean", solver="two-opt", options=options)
    moves, measures = result.details.moves, TOURS.measure(result)
    for earlier, later in links(moves):
        assert earlier < later and len(set(moves[earlier]) & set(moves[later])) in (2, 3)
    assert 0 < (2 * result.steps - 40) / 7 <= measures["linked_pairs"] <= result.steps / 2
    least = TOURS.delta_min(result.instance)
    assert least * (1 - 1e-6) <= measures["smallest_improvement"] < measures["smallest_linked_improvement"]


@pytest.mark.parametrize("phi", [0.5, 3, 1e6])
def test_weights_have_density_phi_and_stay_in_range(phi):
    weights = np.tile([-8, 2, 8], 1000)
    scaled = CUTS.scaled(from_edges(3001, np.arange(3000), np.arange(1, 3001), weights), "phi", None)
    drawn = CUTS.perturbed(scaled, "phi", phi, np.random.default_rng(0)).weights.floats()
    assert np.abs(drawn).max() <= 1
    for weight in (-8, 2, 8):
        own = (drawn[weights == weight] - weight / 8) * phi
        assert own.min() < 0.01 and own.max() > -0.01 and np.ptp(own) == pytest.approx(1, abs=0.01)
        assert np.histogram(own, 4)[0].min() > 200


def test_points_go_to_the_unit_cube_unrounded_and_get_noise_sigma(write):
    rows = "".join(f"{city + 1} {1000 + 10 * city} {5 * (city % 2)}\n" for city in range(2001))
    path = write(
        "line.tsp", f"TYPE: TSP\nDIMENSION: 2001\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows}"
    )
    scaled = TOURS.scaled(prsolve.read(path), "sigma", None)
    assert scaled.coordinates.min(axis=0).tolist() == [0, 0]
    assert scaled.coordinates.max(axis=0).tolist() == [1, 5 / 20000]
    assert float(scaled.evaluate(np.arange(2001))) == pytest.approx(1 + math.hypot(10, 5) / 10)
    noise = TOURS.perturbed(scaled, "sigma", 0.02, np.random.default_rng(0)).coordinates - scaled.coordinates
    assert (noise.mean(), noise.std()) == pytest.approx((0, 0.02), abs=0.001)
