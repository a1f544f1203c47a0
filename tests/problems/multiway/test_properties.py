"""Every claim about small random instances, against brute force."""

import json
import math
import os
from fractions import Fraction

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.core.plugins import solvers_for
from prsolve.problems.multiway.arrays import Network
from tests.problems.multiway.brute import WEIGHTS, random_case

SEEDS = range(int(os.environ.get("PRSOLVE_SEEDS", 12)))


@pytest.fixture(params=["as shipped", "as if large"])
def route(request, monkeypatch):
    """Tiny instances have shortcuts, so each test also runs with the methods that large ones get."""
    if request.param == "as if large":
        monkeypatch.setattr(Network, "small", False)
        monkeypatch.setattr("prsolve.check.multiway.cuts.MAX_ENUMERATED", 0)
    return request.param


def read(case):
    return prsolve.read(case.graph(), terminals=range(case.k))


def checked_claims(instance, result):
    verification = prsolve.verify(instance, json.loads(dumps(result.certificate)))
    assert verification.valid, verification.reason
    return verification.claims


@pytest.mark.parametrize("kind", WEIGHTS)
def test_solvers_tell_the_truth(kind, route):
    for seed in SEEDS:
        case = random_case(seed, kind)
        instance = read(case)
        for name in solvers_for("multiway"):
            result = prsolve.solve(instance, solver=name)
            labels = result.solution
            cost = case.cost(edge for edge in case.edges if labels[edge[0]] != labels[edge[1]])
            assert result.objective == pytest.approx(float(cost), rel=1e-15)
            assert [vertex for vertex in labels if labels[vertex] is not None] == case.vertices
            assert Fraction(checked_claims(instance, result).get("bound", 0)) <= case.optimum
            assert result.bound is None or result.bound <= float(case.optimum) * (1 + 1e-15)
            if result.status == "optimal":
                assert cost <= case.optimum * (1 + instance.tolerance)
            if name in ("auto", "milp") and route == "as shipped":
                assert (result.status, cost) == ("optimal", case.optimum)
            if name in ("expansion", "ckr-certified", "isolating-cuts"):
                assert cost <= case.optimum * (2 - Fraction(2, case.k)) * (1 + Fraction(1, 10**6))
            if result.relaxation and result.relaxation.rejects:
                assert case.threshold() <= 2 - Fraction(2, case.k)


@pytest.mark.parametrize("constraints", [None, "held", "intervals"])
@pytest.mark.parametrize("kind", WEIGHTS)
def test_threshold_and_verdicts(kind, constraints, route):
    for seed in SEEDS:
        case = random_case(seed, kind, constraints)
        instance, threshold = read(case), case.threshold()
        must_close = route == "as shipped" or kind in ("ties", "small", "decimals")
        result = prsolve.certify(instance)
        assert float(result.threshold.lower) <= float(threshold) <= float(result.threshold.upper)
        assert result.threshold.exact in ((str(threshold),) if must_close else (str(threshold), None))
        checked_claims(instance, result)
        for gamma in (1000,) if threshold == math.inf else (threshold, threshold * (1 - Fraction(1, 10**12))):
            if gamma >= 1:
                result = prsolve.certify(instance, gamma)
                truth = "resilient" if gamma < threshold else "not-resilient"
                assert result.verdict == truth or (result.verdict == "undecided" and not must_close)
                assert checked_claims(instance, result).get("verdict", "undecided") in (truth, "undecided")
                if result.verdict == "not-resilient":
                    assert result.witness.rival_cost <= result.witness.cost


@pytest.mark.parametrize("constraints", [None, "held", "intervals"])
@pytest.mark.parametrize("kind", WEIGHTS)
def test_core_and_weak_verdict(kind, constraints):
    decided = total = 0
    for seed in SEEDS:
        case = random_case(seed, kind, constraints, free=4)
        instance, gamma = read(case), [1, Fraction(11, 10), Fraction(3, 2), 3][seed % 4]
        result = prsolve.certify(instance, gamma, weak=0.3)
        optima = case.perturbed_optima(gamma)
        moving = {vertex for vertex in case.vertices if len({optimum[vertex] for optimum in optima}) > 1}
        assert not moving & set(result.core.stable)
        assert set(result.core.fragile) <= moving
        assert set(range(case.k)) <= set(result.core.stable)
        farthest = max(sum(each[v] != result.solution[v] for v in case.vertices) for each in optima)
        truth = "resilient" if farthest <= Fraction(3, 10) * len(case.vertices) else "not-resilient"
        assert result.weak in (truth, "undecided")
        assert len(checked_claims(instance, result)["core"]["stable"]) == len(result.core.stable)
        decided, total = (
            decided + len(result.core.stable) + len(result.core.fragile),
            total + len(case.vertices),
        )
    assert decided >= 0.8 * total


@pytest.mark.parametrize("kind", ["ties", "small", "mixed"])
def test_vertex_margins(kind):
    for seed in SEEDS:
        case = random_case(seed, kind, free=4)
        result = prsolve.certify(read(case), margins=True)
        for vertex, margin in zip(case.vertices, result.margins.tolist()):
            if 0 < margin < math.inf:
                optima = case.perturbed_optima(Fraction(str(margin)))
                assert {optimum[vertex] for optimum in optima} == {result.solution[vertex]}
        assert result.margins.min() >= (float(case.threshold()) * 0.999 if case.threshold() > 1 else 0)


@pytest.mark.parametrize("solver", ["auto", "ckr-lp", "flip"])
def test_audits_and_weak_solvers_never_misjudge_the_instance(solver):
    for seed in range(3 * len(SEEDS)):
        case = random_case(seed, "small")
        given = case.labellings[seed % len(case.labellings)] if seed % 2 else None
        result = prsolve.certify(read(case), 1.5, solution=given, solver=solver)
        assert result.threshold.lower <= float(case.threshold()) <= result.threshold.upper
        assert result.verdict in ("undecided", "resilient" if case.threshold() > 1.5 else "not-resilient")
        assert result.verdict != "resilient" or result.objective == case.optimum
        if given and solver == "auto":
            assert result.audit.optimal == (result.objective == case.optimum)
            assert all(result.solution[vertex] == label for vertex, label in given.items())


@pytest.mark.parametrize("seed", range(3))
def test_strips_and_threads_change_nothing_that_is_proven(seed, monkeypatch):
    potts = prsolve.Potts(np.random.default_rng(seed).integers(0, 100, (200, 4, 3)), weights=20)
    whole = prsolve.solve(potts, threads=1)
    monkeypatch.setattr("prsolve.kernels.maxflow._LEAST_STRIP", 32)
    one, two = (prsolve.solve(potts, threads=threads) for threads in (1, 2))
    assert (two.status, two.proof, two.objective) == ("optimal", "verified", whole.objective)
    assert np.array_equal(one.raw_solution, two.raw_solution)


def test_an_expansion_that_is_cut_short_is_taken_up_again(monkeypatch):
    potts = prsolve.Potts(np.random.default_rng(0).integers(0, 100, (20, 20, 3)), weights=20)
    optimum = prsolve.solve(potts).objective
    monkeypatch.setattr("prsolve.problems.multiway.schedule.FIRST_EXPANSION", 0)
    result = prsolve.solve(potts)
    assert (result.status, result.proof, result.objective) == ("optimal", "verified", optimum)
