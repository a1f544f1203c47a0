import json
import math
import os
from itertools import permutations

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.core.plugins import solvers_for
from prsolve.problems.clustering.resilience import center, means, median
from tests.problems.clustering.brute import Brute, canonical, random_case

PROBLEMS = ("kmeans", "kmeans-discrete", "kmedian", "kcenter", "facility")
FIRST, ROUNDS = int(os.environ.get("PRSOLVE_FIRST_SEED", 0)), int(os.environ.get("PRSOLVE_ROUNDS", 1))


def seeds(count):
    return range(FIRST, FIRST + count * ROUNDS)


def verified_claims(instance, result):
    verification = prsolve.verify(instance, json.loads(dumps(result.certificate)))
    assert verification.valid, verification.reason
    return verification.claims


def moved(brute, labels, other):
    """The fewest points on which two solutions differ, over all matchings of their clusters."""
    if brute.problem == "facility":
        return int((np.array(other) != labels).sum())
    return min(
        int((np.array(order)[list(other)] != labels).sum()) for order in permutations(range(max(other) + 1))
    )


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_solver_is_truthful(problem):
    for seed in seeds(22):
        instance, *data = random_case(problem, seed)
        brute = Brute(instance, *data)
        for name, solver in solvers_for(problem).items():
            result = prsolve.solve(instance, solver=name, seed=seed, threads=1)
            row = canonical(result.raw_solution) if problem == "kmeans" else result.raw_solution
            (index,) = np.flatnonzero((brute.solutions == row).all(axis=1))
            assert result.objective == pytest.approx(brute.costs[index], rel=1e-9, abs=0), (seed, name)
            assert (result.bound or 0) <= brute.optimum * (1 + 1e-12), (seed, name)
            if solver.kind == "exact":
                assert (result.status, result.proof) == ("optimal", "verified"), (seed, name)
            if result.status == "optimal":
                assert result.objective <= brute.optimum * (1 + 2e-9), (seed, name)
            verified_claims(instance, result)


def check_certification(instance, brute, threshold, gamma, seed, **options):
    result = prsolve.certify(instance, gamma, weak=0.3, threads=1, time_limit=5, **options)
    assert result.threshold.lower <= threshold * (1 + 1e-7), seed
    assert result.threshold.upper >= threshold * (1 - 1e-7), seed
    if abs(gamma / threshold - 1) > 1e-7:
        assert result.verdict in ("resilient" if gamma < threshold else "not-resilient", "undecided"), seed
    claims = verified_claims(instance, result)
    assert result.proof != "verified" or claims["verdict"] == result.verdict
    solution = result.raw_solution
    labels = solution if instance.k is None else np.array(canonical(solution))
    optima = brute.perturbed_optima(gamma)
    if result.stable is not None:
        for other in map(np.array, optima):
            same = np.array_equal if instance.k is None else lambda a, b: canonical(a) == canonical(b)
            assert same(other[result.stable], labels[result.stable]), seed
        for point in np.flatnonzero(result.fragile):
            if instance.k is None:
                assert len({other[point] for other in optima}) > 1, seed
            else:
                assert len({tuple(np.equal(other, other[point])) for other in optima}) > 1, seed
    most = max(moved(brute, labels, other) for other in optima)
    if result.status == "optimal" and result.weak == "resilient" and threshold > 1:
        assert most <= 0.3 * instance.size, seed
    if result.weak == "not-resilient" and instance.problem != "kmeans":
        assert most > 0.3 * instance.size, seed
    if result.witness and result.verdict == "not-resilient":
        assert result.witness.rival_cost <= result.witness.cost * (1 + 1e-9), seed
    return result


def gammas(threshold, seed):
    return [1.5, 2][seed % 2 :][:1] + [
        round(min(threshold, 50) * share, 3) for share in (0.9, 1.1) if threshold * share > 1
    ]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_thresholds_verdicts_and_cores(problem):
    for seed in seeds(22):
        instance, *data = random_case(problem, seed, (4, 7))
        brute = Brute(instance, *data)
        threshold = brute.threshold()
        result = prsolve.certify(instance, threads=1, time_limit=5)
        assert [result.threshold.lower, result.threshold.upper] == pytest.approx([threshold] * 2, rel=2e-4), (
            seed
        )
        assert result.proof == "verified", seed
        for gamma in gammas(threshold, seed):
            result = check_certification(instance, brute, threshold, gamma, seed)
            assert result.verdict != "undecided" or math.isclose(gamma, threshold, rel_tol=2e-4), seed


@pytest.mark.parametrize("problem", PROBLEMS[:4])
def test_the_methods_for_larger_instances_on_their_own(problem, monkeypatch):
    monkeypatch.setattr(median, "can_enumerate", lambda size, k: k in (1, size))
    monkeypatch.setattr(means, "MAX_ENUMERATED_POINTS", 0)
    monkeypatch.setattr("prsolve.problems.clustering.exact.means.MAX_ENUMERATED_POINTS", 0)
    monkeypatch.setattr(center, "is_small", lambda _: False)
    monkeypatch.setattr("prsolve.resilience.schedule.REFINING_SECONDS", 0.5)  # these brackets never close
    decided = []
    for seed in seeds(5 if problem == "kmeans" else 22):
        instance, *data = random_case(problem, seed, (5, 7))
        brute = Brute(instance, *data)
        threshold = brute.threshold()
        for gamma in gammas(threshold, seed):
            decided.append(
                check_certification(instance, brute, threshold, gamma, seed).verdict != "undecided"
            )
    assert np.mean(decided) > (0.4 if problem == "kmeans" else 0.9)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_audits_of_any_solution(problem):
    for seed in seeds(11):
        instance, *data = random_case(problem, seed, (4, 7))
        brute = Brute(instance, *data)
        index = np.argsort(brute.costs, kind="stable")[min(seed % 4, len(brute.costs) - 1)]
        given = instance.describe(brute.solutions[index])
        result = prsolve.certify(instance, 1.2, solution=given, threads=1, time_limit=5)
        threshold = brute.threshold()
        assert result.objective == pytest.approx(brute.costs[index], rel=1e-9, abs=0)
        assert result.threshold.lower * (1 - 1e-7) <= threshold <= result.threshold.upper * (1 + 1e-7), seed
        if brute.costs[index] > brute.optimum * (1 + 1e-8):
            better = result.audit.better
            pairs = better and set(zip(better.solution.labels, result.solution.labels))
            only_centres = better and len(pairs) == instance.k
            assert result.audit.optimal is False and (result.verdict != "resilient" or only_centres), seed
        verified_claims(instance, result)


@pytest.mark.parametrize("problem", PROBLEMS[1:])
def test_mst_dp_is_optimal_on_2_resilient_metrics(problem):
    resilient = 0
    for seed in seeds(110):
        instance, distances, opening = random_case(problem, seed, (4, 8))
        if instance.coordinates is not None and (brute := Brute(instance, distances, opening)).is_resilient(
            2
        ):
            resilient += instance.k != 1
            assert prsolve.solve(instance, solver="mst-dp").objective == pytest.approx(
                brute.optimum, rel=1e-9, abs=0
            ), seed
    assert resilient >= 2
