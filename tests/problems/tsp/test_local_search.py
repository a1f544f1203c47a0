from collections import Counter
from itertools import product

import numpy as np
import pytest

import prsolve
from prsolve.core.budget import Budget
from prsolve.core.distances import DISTANCES
from prsolve.core.errors import InputError
from prsolve.core.numbers import Rationals
from prsolve.problems.tsp.arrays import SpatialIndex, lengths_of
from prsolve.problems.tsp.from_data import from_matrix, from_points

SOLVERS = ("auto", "exact", "held-karp", "subtour-lp", "lin-kernighan", "or-opt", "two-opt")


def clustered(distance, size=150, seed=0, fixed=None):
    """Tight clusters, so that no short neighbour list reaches from one to another."""
    rng, axes = np.random.default_rng(seed), DISTANCES[distance].dimensions or 3
    points = rng.uniform(-80, 80, (6, axes))[rng.integers(6, size=size)] + rng.normal(0, 2, (size, axes))
    return from_points(points.round(2), distance, fixed=fixed)


def all_lengths(instance):
    cities = np.arange(instance.size)
    return instance.lengths(cities[:, None], cities)


def reversal_gains(lengths, tour):
    ahead = np.roll(tour, -1)
    own = lengths[tour, ahead]
    gains = (own[:, None] + own) - (lengths[np.ix_(tour, tour)] + lengths[np.ix_(ahead, ahead)])
    return gains[np.triu_indices(len(tour), 2)]


@pytest.mark.parametrize("distance", DISTANCES)
def test_kernels_measure_as_the_instance_does(distance):
    instance = clustered(distance, 60)
    space, (tails, heads) = SpatialIndex(instance, Budget()), np.triu_indices(60, 1)
    lengths = all_lengths(instance)[np.ix_(space.cities, space.cities)].astype(float)
    assert lengths_of(space.plain, tails, heads) == pytest.approx(lengths[tails, heads], rel=1e-9)
    np.fill_diagonal(lengths, np.inf)
    assert np.take_along_axis(lengths, space.closest, 1) == pytest.approx(np.sort(lengths)[:, :8])


@pytest.mark.parametrize("distance", DISTANCES)
def test_two_opt_ends_where_no_step_improves(distance):
    instance = clustered(distance)
    choices = [*product(("first", "best", "random", "least"), ["nearest-neighbour"]), ("first", "random")]
    for pivot, init in [*choices, ("first", "insertion"), ("first", "greedy")]:
        result = prsolve.solve(instance, solver="two-opt", options={"pivot": pivot, "init": init})
        assert result.details.local_optimum
        assert reversal_gains(all_lengths(instance), result.raw_solution).max() <= 1e-8


@pytest.mark.parametrize("pivot", ["first", "best", "random", "least"])
def test_the_trace_replays_by_the_pivot_rule(pivot):
    instance = from_points(np.random.default_rng(3).integers(0, 1000, (25, 2)), "sqeuclidean")
    options = {"pivot": pivot, "init": "random", "trace": True}
    result = prsolve.solve(instance, solver="two-opt", options=options)
    lengths, tour = all_lengths(instance), result.details.start.copy()
    assert result.steps == len(result.details.gains) > 10
    for gain, (a, b, c, d) in zip(result.details.gains, result.details.moves):
        gains = reversal_gains(lengths, tour)
        assert gain == lengths[a, b] + lengths[c, d] - lengths[a, c] - lengths[b, d] > 0
        assert gain == {"best": gains.max(), "least": gains[gains > 0].min()}.get(pivot, gain)
        tour = np.roll(tour, -np.flatnonzero(tour == a)[0])
        tour = tour if tour[1] == b else np.roll(tour[::-1], 1)
        end = np.flatnonzero(tour == c)[0]
        assert (tour[1], tour[end + 1]) == (b, d)
        tour[1 : end + 1] = tour[end:0:-1]
    assert instance.evaluate(tour) == instance.evaluate(result.raw_solution)


def test_the_random_pivot_is_uniform():
    instance = from_points(np.random.default_rng(5).integers(0, 1000, (7, 2)), "manhattan")
    options, start = {"pivot": "random", "trace": True}, instance.describe(np.arange(7))
    runs = (
        prsolve.solve(instance, solver="two-opt", options=options, start=start, max_steps=1, seed=seed)
        for seed in range(400)
    )
    counts = Counter(frozenset(run.details.moves[0][::2].tolist()) for run in runs)
    steps = (reversal_gains(all_lengths(instance), np.arange(7)) > 0).sum()
    assert len(counts) == steps >= 3
    assert all(abs(count - 400 / steps) < 3.5 * (400 / steps) ** 0.5 for count in counts.values())


def test_a_given_start_is_kept_or_asked_for():
    instance = clustered("EUC_2D")
    start = np.arange(instance.size)
    for solver in ("two-opt", "or-opt", "lin-kernighan"):
        result = prsolve.solve(instance, solver=solver, start=instance.describe(start), max_steps=0)
        assert (result.steps, result.raw_solution.tolist()) == (0, start.tolist())
        assert prsolve.solve(instance, solver=solver, max_steps=7, options={"init": "random"}).steps == 7
        with pytest.raises(InputError, match="--start"):
            prsolve.solve(instance, solver=solver, options={"init": "given"})


def test_lin_kernighan_without_kicks_stops_at_a_local_optimum():
    instance = prsolve.generate("tsp-uniform", 400)
    first = prsolve.solve(instance, solver="lin-kernighan", options={"kicks": 0, "init": "random"})
    again = prsolve.solve(instance, solver="lin-kernighan", options={"kicks": 0}, start=first)
    assert first.details.local_optimum and first.steps > 100
    assert again.objective <= first.objective and again.steps <= 2
    assert prsolve.solve(instance, solver="lin-kernighan", start=first).objective < first.objective


def test_heuristics_come_close_to_the_bound():
    instance = prsolve.generate("tsp-uniform", 2500)
    bound = prsolve.solve(instance, solver="held-karp", max_steps=300).bound
    assert prsolve.solve(instance, solver="or-opt").objective < 1.045 * bound
    for threads, options in product(
        (1, 2), ({"population": 1, "kicks": 5000}, {"population": 10, "kicks": 0})
    ):
        result = prsolve.solve(instance, solver="lin-kernighan", threads=threads, options=options)
        assert result.objective < 1.014 * bound


def test_crossing_gives_the_same_tour_on_any_number_of_threads():
    instance = prsolve.generate("tsp-uniform", 800)
    one, three = (
        prsolve.solve(
            instance, solver="lin-kernighan", threads=threads, options={"population": 8, "kicks": 0}
        )
        for threads in (1, 3)
    )
    assert one.solution == three.solution


@pytest.mark.parametrize("solver", SOLVERS)
def test_fixed_edges_are_kept(solver):
    fixed = np.array([[0, 1], [1, 2], [5, 30], [7, 9]])
    for distance, limit in (("euclidean", 30), ("GEO", 30), ("EUC_2D", 1e-9)):
        tour = prsolve.solve(
            clustered(distance, 40, fixed=fixed), solver=solver, time_limit=limit
        ).raw_solution
        place = np.argsort(tour)
        assert np.isin((place[fixed[:, 0]] - place[fixed[:, 1]]) % 40, (1, 39)).all()


@pytest.mark.parametrize("solver", SOLVERS)
def test_degenerate_instances(solver):
    triangle = np.array([[0.0, 0], [3, 0], [0, 4]])
    cases = [(from_points(triangle[:size], "EUC_2D"), length) for size, length in ((1, 0), (2, 6), (3, 12))]
    cases += [
        (from_points(np.array([[10.0, 20]]), "GEO"), 0),
        (from_points(np.zeros((300, 2))), 0),
        (from_points(np.tile(triangle, (30, 1))), 12),
        (from_points(np.arange(50.0)[:, None]), 98),
        (from_points(np.array([[0, 0], [0.25, 0], [0.25, 0.25], [0, 0.25]])), 1),
        (from_matrix(Rationals.of(np.full((40, 40), 10**10))), 4 * 10**11),
    ]
    for instance, length in cases:
        result = prsolve.solve(instance, solver=solver)
        assert result.objective == length
        assert result.status == "optimal" or solver not in ("auto", "exact", "subtour-lp")
