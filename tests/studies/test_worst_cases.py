"""The worst cases of 2-opt and Lloyd, replayed step by step without the solvers' own code."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import prsolve

QUICK = {"bound_time": 0, "jobs": 1}
GADGETS = {"init": "in-order", "pivot": "gadgets"}


@pytest.mark.parametrize("gadgets", [1, 2, 3, 7])
def test_two_opt_takes_exponentially_many_improving_steps(gadgets, tmp_path):
    points = prsolve.generate("two-opt-exponential", 8 * gadgets, output=tmp_path / "worst.tsp").coordinates
    options, count = {**GADGETS, "trace": True}, 2 ** (gadgets + 3) - 14
    result = prsolve.solve(tmp_path / "worst.tsp", solver="two-opt", options=options)
    tour = list(range(8 * gadgets))
    assert result.details.start.tolist() == tour and result.steps >= count and result.details.local_optimum
    for a, b, c, d in result.details.moves.tolist():
        tour = tour[tour.index(a) :] + tour[: tour.index(a)]
        tour = tour if tour[1] == b else [a, *tour[:0:-1]]
        end = tour.index(c)
        assert (tour[1], tour[end + 1]) == (b, d)
        ab, cd, ac, bd = (math.dist(points[u], points[v]) for u, v in ((a, b), (c, d), (a, c), (b, d)))
        assert ac + bd < ab + cd
        tour[1 : end + 1] = tour[end:0:-1]
    assert float(result.instance.evaluate(np.array(tour))) == pytest.approx(result.objective)
    stopped = prsolve.solve(result.instance, solver="two-opt", options=GADGETS, max_steps=count)
    assert stopped.objective == pytest.approx(float(result.instance.evaluate(_all_short(gadgets))))


def _all_short(gadgets):
    return np.r_[0, 2, 1, 3, 4, 6, 5, 7, 8 : 8 * gadgets]


def test_the_gadgets_rule_refuses_other_instances():
    with pytest.raises(prsolve.InputError, match="for the family two-opt-exponential"):
        prsolve.solve(prsolve.generate("tsp-uniform", 9), solver="two-opt", options=GADGETS)


def exact_iterations(instance):
    points = np.vectorize(Fraction, [object])(instance.coordinates)
    weights, centres = instance.weights.units.astype(object), points[: instance.k]
    labels, iterations = None, -1
    while True:
        nearest = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        if np.array_equal(nearest, labels):
            return iterations
        labels, iterations = nearest, iterations + 1
        members = [labels == cluster for cluster in range(instance.k)]
        centres = np.array([weights[own] @ points[own] / weights[own].sum() for own in members])


def test_lloyd_takes_exponentially_many_iterations(tmp_path):
    for gadgets in (1, 2, 3, 4, 8, 12):
        instance = prsolve.generate("lloyd-exponential", 7 * gadgets + 1, output=tmp_path / "worst.csv")
        stored = prsolve.read(tmp_path / "worst.csv", problem="kmeans", k=2 * gadgets + 1)
        assert stored.digest == instance.digest
        steps = prsolve.solve(stored, solver="lloyd", options={"init": "first"}).steps
        assert steps == 2 ** (gadgets + 2) - 4
        assert gadgets > 4 or steps == exact_iterations(instance)


@pytest.mark.parametrize(
    ("family", "n", "steps"), [("two-opt-exponential", 80, 8178), ("lloyd-exponential", 57, 1020)]
)
def test_noise_collapses_the_run(family, n, steps):
    untouched, noisy = prsolve.smooth(family, n=n, sigma=[0, 0.001], repeats=2, **QUICK).summary
    assert untouched.steps >= steps > 10 * noisy.most_steps


@pytest.mark.parametrize("side", [2, 3, 5])
def test_the_worst_two_opt_optimum_grows_as_the_root_of_n(side):
    trap = prsolve.generate("two-opt-trap", 2 * side * side)
    d, n = trap.matrix.floats(), trap.size
    assert (d[:, None] <= d[:, :, None] + d).all()
    for i, j in combinations(range(n), 2):
        assert d[i, j] + d[i - 1, j - 1] >= d[i - 1, i] + d[j - 1, j]
    (row,) = prsolve.smooth("two-opt-trap", n=n, phi="inf", repeats=1, bound_time=20, jobs=1).rows
    assert (row.steps, row.ratio, row.reference_is) == (0, side, "optimum")


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
@pytest.mark.parametrize("problem", ["kmeans", "kmedian"])
def test_weights_are_written_and_read_back(problem, dimensions, tmp_path):
    rng = np.random.default_rng(0)
    instance = prsolve.read(rng.random((6, dimensions)), problem=problem, k=2, weights=[1, 2, 3.5, 4, 5, 6])
    instance.write(tmp_path / "points.csv")
    assert (
        prsolve.read(tmp_path / "points.csv", problem=problem, k=2, format="points").digest == instance.digest
    )
    with pytest.raises(prsolve.InputError, match="holds no weights"):
        instance.write(tmp_path / "points.npy")
