"""Bounds and confinements from prices, against enumeration."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import prsolve
from prsolve.check.checker import Fields
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.public import (
    Balls,
    Clusters,
    Moments,
    Quotas,
    Savings,
    Tolled,
    priced_bound,
    sure_points,
)
from prsolve.check.clustering.rules import lagrangian
from prsolve.core.errors import Refused
from prsolve.core.solver import Run
from prsolve.problems.clustering.relaxations import site_prices
from prsolve.problems.clustering.relaxations.confining import Separator
from prsolve.problems.clustering.solvers import exact
from tests.problems.clustering.test_cores import shares


@pytest.mark.parametrize("seed", range(12))
def test_the_ceiling_is_the_greatest_saving_of_any_subset(seed, monkeypatch):
    monkeypatch.setattr("prsolve.check.clustering.savings._MANY_POINTS", 10 * (seed % 2))
    rng = np.random.default_rng(seed)
    points, weights, prices = rng.normal(size=(9, 1 + seed % 3)), rng.uniform(0.2, 3, 9), rng.uniform(0, 2, 9)
    subsets = np.array(list(product([0, 1], repeat=9))[1:]) * weights
    means = subsets @ points / subsets.sum(axis=1, keepdims=True)
    greatest = (subsets * (prices - cdist(means, points, "sqeuclidean"))).sum(axis=1).max()
    assert greatest <= Savings(points, weights, prices).ceiling(0, 1e-3) <= greatest + 2e-3


@np.errstate(all="ignore")
def test_confined_points_stay_in_every_partition_that_can_tie():
    used = {"prices": 0, "worth": 0}
    rows = np.array([(0, *row) for row in product(range(2), repeat=10) if any(row)])
    for seed in range(24):
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(11, 2)) + np.c_[np.arange(11) % 2 * rng.uniform(3, 25), np.zeros(11)]
        weights, gamma = rng.uniform(0.5, 2, 11) if seed % 2 else np.ones(11), 1 + rng.integers(1, 30) / 100
        squares, parts = cdist(points, points, "sqeuclidean"), shares(rows, weights)
        best = (parts * squares).sum(axis=(1, 2)).argmin()
        change = parts - parts[best]
        close = rows[(change * np.where(change < 0, gamma**2, 1) * squares).sum(axis=(1, 2)) <= 0]
        clusters = Clusters(points, rows[best], 2, weights if seed % 2 else None)
        by_prices = Separator(clusters)._by_prices(
            Fraction(gamma), gamma**2 * clusters.scatter * 1.0001, Run()
        )
        by_moments = [Moments(clusters).confinement(gamma, worth * clusters.scatter) for worth in (3, 10, 30)]
        prices = clusters.squares + clusters.scatter * 2
        by_any = [
            Balls(clusters, gamma, prices, np.full(2, radius)).confinement()
            for radius in (0.0, 0.3, 1.0, 3.0)
        ]
        for kind, found in [
            *(("prices", each) for each in (by_prices and by_prices[0], *by_any)),
            *(("worth", each) for each in by_moments),
        ]:
            for labels in close if found else ():
                means = Clusters(points, labels, 2, weights).centres
                assert ((cdist(clusters.centres, means) <= found.radii[:, None]).sum(axis=1) == 1).all()
                assert (
                    weights @ np.maximum(np.square(points - means[labels]).sum(axis=1) - found.prices, 0)
                    <= found.room
                )
            if found and (sure := sure_points(clusters, gamma, found)).any():
                used[kind] += 1
                assert all(len(set((labels ^ rows[best])[sure])) == 1 for labels in close)
    assert min(used.values()) >= 8


@pytest.mark.parametrize("seed", range(11))
def test_any_prices_and_tolls_list_every_cheap_partition_that_meets_the_quotas(seed):
    rng, k = np.random.default_rng(seed), 2 + seed % 2
    points, weights = rng.integers(5, size=(7, 1 + seed % 3)) * 1.0, 2.0 ** rng.integers(2, size=7)
    quotas = Quotas.none(points.shape[1])
    for side in rng.integers(2, size=seed % 4):
        quotas = quotas.child(rng.integers(3, size=(2, points.shape[1])) + [[0], [3]], 1 - side, k, side)
    savings = Tolled(points, weights, rng.uniform(1, 4, 7), quotas, rng.uniform(0, 3, seed % 4))
    ceiling, costs = savings.ceiling(0, 1e-3), {}
    for labels in np.array([(0, *row) for row in product(range(k), repeat=6) if len({0, *row}) == k]):
        clusters = Clusters(points, labels, k, weights)
        means = clusters.centres.round(9)[:, None]
        within = ((quotas.boxes[:, 0] <= means) & (means < quotas.boxes[:, 1])).all(axis=2)
        if ((within == quotas.inside).sum(axis=0) >= quotas.counts).all():
            costs[(labels[:, None] == labels).tobytes()] = clusters.scatter
    bound, budget = savings.bound(k, ceiling), np.quantile(list(costs.values()), 0.05)
    listed = {
        (labels[:, None] == labels).tobytes() for labels in savings.partitions(k, ceiling, budget - bound)
    }
    assert bound <= min(costs.values()) and listed >= {each for each in costs if costs[each] <= budget}


def checker_of(points, labels):
    instance = prsolve.read(np.array(points)[:, None], problem="kmeans", k=max(labels) + 1)
    return MeansChecker(instance, Fields({"solution": labels}), None)


def test_a_huge_ceiling_hides_no_better_partition():
    labels = [0, 1, 2, 0, 1, 2]
    checker = checker_of([0, 1, 10, 11, 20, 21], labels)
    for level in np.arange(1, 10) * 1e30:
        leaf = {"prices": [0] * 6, "tolls": [], "ceiling": np.array([level, 0])}
        with pytest.raises(Refused, match="a listed partition is better"):
            lagrangian.check(checker, Fields({"solution": labels, "nodes": [leaf]}))


def test_a_point_just_outside_a_vast_box_still_saves_in_it():
    points, prices = np.array([0.45, 1.4, 1.4, 1.4, -1e16, 1e16]), np.array([0.9, 9, 9, 9, 0, 0])
    greatest = prices.sum() - 4 * points[:4].var()
    assert greatest <= Savings(points[:, None], np.ones(6), prices).ceiling(0, 1e-3) <= greatest + 2e-3


def test_one_cluster_is_confined_by_prices():
    evidence = {"kind": "separation", "factor": 2, "prices": [90] * 3, "radii": [100]}
    assert checker_of([0, 1, 3], [0, 0, 0]).check(Fields(evidence)).margin_above == 2


def test_balls_that_miss_the_points_confine_nothing():
    """Such weights round both centres out of the points' bounding box, where no search looks."""
    points = np.array([[0.1, 100], [5.3, 100], [100, 0.1], [100, 5.3]])
    clusters = Clusters(points, np.array([0, 0, 1, 1]), 2, np.array([1e20, 1, 1e20, 1]))
    with np.errstate(all="ignore"):
        balls = Balls(clusters, 1.0, np.ones(4), np.zeros(2))
        assert balls.room < 0 and balls.confinement() is None


def test_overlapping_clusters_get_a_proof_by_branching():
    points = np.random.default_rng(1).random((200, 2))
    result = prsolve.solve(points, problem="kmeans", k=7)
    assert (result.status, result.proof) == ("optimal", "verified") and prsolve.verify(points, result)
    (evidence,), instance = result.certificate["evidence"], prsolve.read(points, problem="kmeans", k=7)
    worse = lagrangian.check(
        MeansChecker(instance, Fields({"solution": np.arange(200) % 7}), None), Fields(evidence)
    )
    assert (
        len(evidence["nodes"]) > 1
        and worse.bound == pytest.approx(result.objective)
        and not worse.margin_above
    )


def test_separated_clusters_in_many_dimensions_are_resilient():
    rng = np.random.default_rng(0)
    points = 20 / 2**0.5 * np.eye(32)[rng.integers(8, size=6000)] + rng.normal(size=(6000, 32))
    result = prsolve.certify(points, 1.05, problem="kmeans", k=8, time_limit=10)
    assert (result.verdict, result.proof) == ("resilient", "verified")


@pytest.mark.parametrize("problem", ["kmedian", "kmeans-discrete"])
def test_any_prices_bound_the_best_sites(problem, monkeypatch):
    rng = np.random.default_rng(1)
    points, weights = rng.random((40, 2)), rng.integers(1, 5, 40)
    instance = prsolve.read(points, problem=problem, k=2, weights=weights)
    costs = cdist(points, points) ** instance.degree
    optimum = min(weights @ costs[:, pair].min(axis=1) for pair in combinations(range(40), 2))
    for prices in rng.random((10, 40)) / 2:
        exactly = weights @ prices - 2 * (weights @ np.maximum(prices[:, None] - costs, 0)).max()
        assert priced_bound(instance, prices, 0) == pytest.approx(exactly, abs=1e-5)
    monkeypatch.setattr(exact, "_MIN_PRICED", 0)
    monkeypatch.setattr(site_prices, "_MIN_PAIRS", 0)
    result = prsolve.solve(instance)
    assert [each["kind"] for each in result.certificate["evidence"]] == ["prices"]
    assert 0.98 * optimum < result.bound <= optimum <= result.objective * (1 + 1e-12)
