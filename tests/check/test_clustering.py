import json
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.check.checker import Fields
from prsolve.check.clustering.confinement import by_averaging
from prsolve.check.clustering.grid import Grid
from prsolve.check.clustering.means_separation import budget_of, sure_points
from prsolve.check.clustering.partition import Clusters
from prsolve.check.clustering.rules.chains import chains_reject
from prsolve.check.clustering.tree import least_cost
from prsolve.core.errors import Refused
from prsolve.core.plugins import problem_named
from prsolve.problems.clustering.relaxations.means_bounds import short_edges
from tests.mutation import mutated
from tests.problems.clustering.brute import Brute, canonical, random_case

PROBLEMS = ("kmeans", "kmeans-discrete", "kmedian", "kcenter", "facility")


def evidence_about(instance, threshold):
    """A solution, and the evidence of several runs, as JSON data."""
    results = [prsolve.certify(instance, round(min(threshold, 9) * share, 2) + 0.1) for share in (0.9, 1.3)]
    results += [prsolve.solve(instance, solver="peng-wei" if instance.problem == "kmeans" else "exact")]
    certificates = [json.loads(dumps(result.certificate)) for result in results]
    return certificates[0]["solution"], [item for each in certificates for item in each["evidence"]]


def assert_true(facts, brute, solution, objective, threshold):
    optimal = objective <= brute.optimum * (1 + 1e-12)
    assert (facts.bound or 0) <= brute.optimum * (1 + 1e-12)
    if (lower := max(facts.margin_at_least, facts.margin_above)) >= 1:
        assert optimal and lower <= threshold * (1 + 1e-7)
    elif lower > 0 and brute.problem != "kmeans":
        key = tuple(solution) if brute.problem == "facility" else canonical(solution)
        assert key in brute.perturbed_optima(float(1 / lower))
    assert not optimal or max(facts.margin_at_most, 1) >= threshold * (1 - 1e-7)
    assert facts.threshold_at_most >= threshold * (1 - 1e-7)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_altered_or_misapplied_evidence_proves_nothing_false(problem):
    rng, outcomes, checker_type = random.Random(0), [], problem_named(problem).load("checker")
    for seed in range(11):
        instance, *data = random_case(problem, seed, (5, 7))
        brute = Brute(instance, *data)
        threshold = brute.threshold()
        best, evidence = evidence_about(instance, threshold)
        for _ in range(120):
            solution = best if rng.random() < 0.7 else rng.choice(brute.solutions).tolist()
            checker, item = (
                checker_type(instance, Fields({"solution": solution}), Fraction(3, 2)),
                rng.choice(evidence),
            )
            if "factor" in item and rng.random() < 0.5:
                item = {**item, "factor": str(Fraction(item["factor"]) * Fraction(rng.randint(5, 30), 10))}
            elif solution is best:
                item = mutated(item, rng)
            try:
                facts = checker.check(Fields(item))
            except Refused:
                facts = None
            else:
                assert_true(facts, brute, solution, checker.objective, threshold)
            outcomes.append(facts is None)
    assert 0.1 < np.mean(outcomes) < 0.9


@pytest.mark.parametrize("problem", PROBLEMS)
def test_altered_claims_and_other_instances_are_refused(problem):
    instance = prsolve.generate(problem, 40, gamma=2)
    certificate = json.loads(dumps(prsolve.certify(instance, 1.5).certificate))
    assert prsolve.verify(instance, certificate).claims.verdict == "resilient"
    assert not prsolve.verify(prsolve.generate(problem, 40, gamma=2, seed=1), certificate)
    assert not prsolve.verify(instance, {**certificate, "claims": {**certificate["claims"], "gamma": "3"}})
    assert not prsolve.verify(instance, {**certificate, "evidence": []})
    assert not prsolve.verify(
        instance, {**certificate, "solution": np.roll(certificate["solution"], 1).tolist()}
    )


@pytest.mark.parametrize("k", [None, 1, 3])
def test_any_tree_gives_a_valid_bound(k):
    rng, raised = np.random.default_rng(0), 0
    masks = [
        mask
        for mask in (np.arange(1, 64)[:, None] >> np.arange(6) & 1).astype(bool)
        if k in (None, mask.sum())
    ]
    for _ in range(300):
        grid = Grid(4 * rng.integers(0, 9, (6, 5)), 4 * rng.integers(0, 5, 6) * (k is None), k, 4)
        optimum = min(grid.costs[mask].min(axis=0).sum() + grid.opening[mask].sum() for mask in masks)
        nodes, waiting = [], 1
        while waiting:
            children = rng.choice([0, 0, 0, 1, 2, 2, 2]) if len(nodes) < 30 else 0
            prices = np.sort(grid.costs, axis=0)[1] + rng.integers(0, 8, 5)
            ending = [{}, {"continue": True}, {"branch": rng.integers(6, size=1)}][children]
            nodes.append({"multipliers": prices if rng.random() < 0.9 else None, **ending})
            waiting += children - 1
        bound = least_cost(grid, Fields({"nodes": nodes}), optimum + 4 * rng.integers(3))
        assert bound <= optimum
        raised += bound == optimum
    assert raised > 10


def test_sure_points_of_free_kmeans_stay_under_every_perturbation_tried():
    partial = whole = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(11, 2)) * rng.uniform(0.2, 1) + np.c_[np.arange(11) % 2 * 12, np.zeros(11)]
        points[0, 0] = rng.uniform(2, 6)
        instance, gamma = prsolve.read(points, problem="kmeans", k=2), rng.uniform(1, 1.5)
        brute = Brute(instance, np.linalg.norm(points[:, None] - points, axis=2), None)
        labels = brute.solutions[brute.costs.argmin()]
        clusters = Clusters(points, labels, 2)
        sure = sure_points(clusters, gamma, by_averaging(clusters, budget_of(clusters, gamma)))
        for other in brute.perturbed_optima(gamma):
            assert canonical(np.array(other)[sure]) == canonical(labels[sure])
        assert not sure.all() or brute.is_resilient(gamma)
        whole, partial = whole + sure.all(), partial + (sure.any() and not sure.all())
    assert min(whole, partial) >= 5


def test_chains_reject_only_what_is_not_resilient():
    rejected = 0
    for seed in range(80):
        rng = np.random.default_rng(seed)
        k = 2 + seed % 2
        points = rng.normal(size=(8, 1 + seed % 3 // 2)) + rng.uniform(0, 8) * (np.arange(8) % k)[:, None]
        brute = Brute(
            prsolve.read(points, problem="kmeans", k=k),
            np.linalg.norm(points[:, None] - points, axis=2),
            None,
        )
        clusters = Clusters(points, brute.solutions[np.argsort(brute.costs)[seed % 3]], k)
        for gamma, _ in product((1.3, 1.7, 2.2, 3, 5), range(3)):
            if chains_reject(clusters, gamma, rng.choice(8, k + 1, False), short_edges(points)):
                rejected += 1
                assert not brute.is_resilient(gamma), seed
    assert rejected > 50
