import csv
import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pyomo.environ as pyo
import pytest
from scipy.optimize import linprog

import prsolve
from prsolve.check.certificate import dumps
from prsolve.core.errors import InputError
from prsolve.core.numbers import Rationals
from prsolve.problems.tsp.exact import branching
from prsolve.problems.tsp.from_data import from_matrix, from_points
from prsolve.problems.tsp.relaxations import separation


def prism():
    """Two triangles joined by three paths: the LP puts one half on each triangle's edges."""
    lengths = np.full((6, 6), 10)
    lengths[:3, :3] = lengths[3:, 3:] = 2
    lengths[np.arange(6), np.arange(6) - 3] = 1
    return from_matrix(Rationals.of(lengths))


def three_lanes(seed, size=12):
    """Points on parallel lines, where the subtour LP is weak."""
    lanes = np.c_[np.arange(size) // 3 * 100, np.arange(size) % 3 * 190]
    return from_points(lanes + np.random.default_rng(seed).integers(0, 25, (size, 2)), "MAN_2D")


def lengths_of(instance):
    return instance.lengths(np.arange(instance.size)[:, None], np.arange(instance.size))


def shortest_by_subsets(lengths):
    rest = len(lengths) - 1
    best = np.full((1 << rest, rest), np.inf)
    best[1 << np.arange(rest), np.arange(rest)] = lengths[-1, :-1]
    for subset in range(1, 1 << rest):
        outside = np.flatnonzero(~subset >> np.arange(rest) & 1)
        best[subset | 1 << outside, outside] = (best[subset, :, None] + lengths[:-1, outside]).min(axis=0)
    return (best[-1] + lengths[:-1, -1]).min()


def lp_with_every_subtour(lengths):
    size = len(lengths)
    tails, heads = np.triu_indices(size, 1)
    sets = [part for count in range(1, size // 2 + 1) for part in combinations(range(size), count)]
    crossing = np.array([np.isin(tails, part) ^ np.isin(heads, part) for part in sets], float)
    return linprog(
        lengths[tails, heads], -crossing, [-2] * len(sets), crossing[:size], [2] * size, (0, 1)
    ).fun


@pytest.mark.parametrize("backend", [None, "pyomo:highs"])
def test_the_prism_is_fractional(backend):
    result = prsolve.solve(prism(), solver="subtour-lp", backend=backend)
    assert (result.relaxation.value, result.relaxation.integral) == (pytest.approx(9), False)
    assert (result.objective, result.bound, result.status, result.proof) == (10, 9, "feasible", "verified")
    assert sorted(result.fractional["values"]) == pytest.approx([0.5] * 6 + [1] * 3)


@pytest.mark.parametrize("seed", range(4))
def test_both_relaxations_reach_the_full_lp(seed):
    instance = three_lanes(seed, 11)
    value = lp_with_every_subtour(lengths_of(instance))
    assert prsolve.solve(instance, solver="subtour-lp").relaxation.value == pytest.approx(value)
    assert value - 1 <= prsolve.solve(instance, solver="held-karp").relaxation.value <= value + 1e-6


def test_branching_against_dynamic_programming(monkeypatch):
    monkeypatch.setattr(separation, "_domino_parity", lambda *_: None)
    nodes = 0
    for seed in range(8):
        instance = three_lanes(seed)
        worst = instance.describe(np.random.default_rng(seed).permutation(12))
        with monkeypatch.context() as unaided:
            unaided.setattr("prsolve.problems.tsp.heuristics.local_search.Improver._allowed", lambda *_: 0)
            result = prsolve.solve(instance, solver="exact", start=worst)
        assert (result.objective, result.status) == (shortest_by_subsets(lengths_of(instance)), "optimal")
        assert prsolve.verify(instance, json.loads(dumps(result.certificate))).claims.optimal
        nodes += result.details.nodes
    assert nodes > 16


def test_a_search_that_stops_early_claims_only_its_bound(monkeypatch):
    monkeypatch.setattr(separation, "_domino_parity", lambda *_: None)
    instance = prsolve.generate("tsp-uniform", 90, seed=2, options={"distance": "sqeuclidean"})
    stopped, best = (prsolve.solve(instance, solver="exact", max_steps=steps) for steps in (1, None))
    assert (stopped.status, stopped.proof, best.status) == ("feasible", "verified", "optimal")
    assert 0.97 * best.objective < stopped.bound < best.objective


def test_a_tree_too_long_to_check_is_numerical(monkeypatch):
    monkeypatch.setattr(separation, "_domino_parity", lambda *_: None)
    monkeypatch.setattr(branching, "_MAX_NUMBERS", 11)
    result = prsolve.solve(prism(), solver="exact")
    assert (result.objective, result.status, result.proof) == (10, "optimal", "numerical")
    assert "optimal" not in prsolve.verify(prism(), result).claims


@pytest.mark.parametrize("distance", ["great-circle", "euclidean", "manhattan", "GEO"])
def test_full_precision_points_are_solved_with_a_proof(distance):
    points = np.random.default_rng(1).uniform(-60, 60, (50, 2))
    result = prsolve.solve(points, problem="tsp", distance=distance)
    assert (result.status, result.proof) == ("optimal", "verified")
    assert sorted(result.solution) == list(range(50))


def test_a_grid_is_tied():
    grid = np.indices((4, 4)).reshape(2, -1).T / 10
    result = prsolve.certify(grid, 1, problem="tsp")
    assert (result.objective, result.verdict, result.threshold.exact) == (1.6, "not-resilient", "1")


def test_rejection_without_knowing_the_optimum():
    result = prsolve.certify(prsolve.generate("tsp-uniform", 300), 2, solver="or-opt", time_limit=3)
    assert (result.status, result.verdict, result.proof) == ("feasible", "not-resilient", "verified")
    assert result.witness.rival_cost <= result.witness.cost


def test_models():
    instance = three_lanes(0, 9)
    expected = lp_with_every_subtour(lengths_of(instance)), shortest_by_subsets(lengths_of(instance))
    for integer, value in enumerate(expected):
        model = prsolve.model(instance, integer=bool(integer))
        pyo.SolverFactory("highs").solve(model)
        assert pyo.value(model.objective) == pytest.approx(value)


@pytest.mark.parametrize(("n", "gamma"), [(4, "2"), (5, "1"), (12, "11/10"), (60, "7/4"), (300, "25")])
def test_the_planted_threshold_is_exact(n, gamma):
    result = prsolve.certify(prsolve.generate("tsp", n, gamma=gamma, seed=n))
    assert (result.threshold.exact, result.proof) == (gamma, "verified")


@pytest.mark.parametrize(("n", "gamma"), [(12, 1.5), (300, 1.9), (3000, 1.5)])
def test_a_curve_is_resilient(n, gamma):
    result = prsolve.certify(prsolve.generate("tsp-curve", n, gamma=gamma), gamma)
    assert (result.verdict, result.proof) == ("resilient", "verified")
    assert gamma <= result.threshold.lower <= result.threshold.upper <= 2


def test_what_cannot_be_done_is_refused():
    with pytest.raises(InputError, match="below 2"):
        prsolve.generate("tsp-curve", 100, gamma=2)
    with pytest.raises(InputError, match="tsp-curve takes more"):
        prsolve.generate("tsp", 10**6)
    with pytest.raises(InputError, match="--solver auto"):
        prsolve.solve(prsolve.generate("tsp-uniform", 3000), solver="exact")


def test_published_values(instances):
    with (instances / "known.csv").open() as file:
        known = {
            row["file"]: Fraction(row["value"]) for row in csv.DictReader(file) if row["problem"] == "tsp"
        }
    for name, optimum in known.items():
        if name.endswith(".atsp"):
            with pytest.raises(InputError, match="asymmetric"):
                prsolve.read(instances / name)
            continue
        instance, tour = prsolve.read(instances / name), (instances / name).with_suffix(".opt.tour")
        assert not tour.exists() or instance.evaluate(instance.parse_solution(tour)) == optimum, name
        result = prsolve.solve(instance, time_limit=30 if instance.size <= 200 else 0.4)
        assert result.bound <= optimum <= result.objective, name
        assert instance.size > 200 or (result.status, result.proof) == ("optimal", "verified"), name


@pytest.mark.parametrize("seed", range(6))
def test_thresholds_close_when_most_edges_are_fixed(seed):
    rng = np.random.default_rng(seed)
    path = rng.permutation(14)
    fixed = np.c_[path, np.roll(path, 1)][rng.permutation(14)[:11]]
    result = prsolve.certify(
        from_points(rng.integers(0, 8, (14, 2)), "sqeuclidean", fixed=fixed), time_limit=5
    )
    assert (result.threshold.lower, result.proof) == (result.threshold.upper, "verified")
