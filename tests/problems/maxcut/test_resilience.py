import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import prsolve
from prsolve.problems.maxcut.from_data import from_edges
from prsolve.problems.maxcut.relaxations import leaves
from tests.problems.maxcut.brute import WEIGHTS, Truth, claims_of, random_instance


@pytest.fixture(params=["enumerated", "relaxed"])
def enumerated(request, monkeypatch):
    if request.param == "relaxed":
        monkeypatch.setattr(leaves, "MAX_ENUMERATED", 5)
    return request.param == "enumerated"


def bracket(claims):
    ends = claims.get("threshold", {"lower": "1", "upper": "inf"})
    return [math.inf if ends[end] == "inf" else Fraction(ends[end]) for end in ("lower", "upper")]


@pytest.mark.parametrize("kind", WEIGHTS)
def test_thresholds_and_verdicts_against_brute_force(kind, enumerated):
    rng = np.random.default_rng(6)
    for _ in range(14):
        instance = random_instance(rng, kind, (1, 11))
        threshold = Truth(instance).threshold()
        finite = min(threshold, 7)
        gamma = [None, Fraction(1), Fraction(3, 2), finite, (1 + finite) / Fraction(2)][rng.integers(5)]
        result = prsolve.certify(instance, gamma, time_limit=5, threads=1)
        lower, upper = bracket(claims_of(result))
        assert lower <= threshold <= upper
        decisive = enumerated or kind not in ("huge", "mixed", "float")
        assert not decisive or (lower == upper and result.verdict != "undecided")
        if gamma and result.verdict != "undecided":
            assert result.verdict == ("resilient" if gamma < threshold else "not-resilient")


@pytest.mark.parametrize("solver", ["flip", "gw-sdp"])
def test_a_poor_solver_or_solution_gives_no_wrong_bracket(solver, enumerated):
    rng = np.random.default_rng(7)
    for attempt in range(25):
        instance = random_instance(rng, "small", (3, 11))
        audited = rng.integers(0, 2, instance.size) if attempt % 2 else None
        result = prsolve.certify(instance, 1.3, solver=solver, solution=audited, time_limit=2, draws=0)
        lower, upper = bracket(claims_of(result))
        assert lower <= Truth(instance).threshold() <= upper
        if audited is not None:
            assert result.audit.optimal == (instance.evaluate(audited) == Truth(instance).optimum)


@pytest.mark.parametrize("problem", ["maxcut", "ising"])
def test_weak_verdicts_against_brute_force(problem, enumerated):
    rng, verdicts = np.random.default_rng(8), []
    for _ in range(25):
        instance = random_instance(rng, "decimal", (5, 9))
        if problem == "ising":
            terms = zip(zip(instance.tails, instance.heads), instance.weights.floats())
            instance = prsolve.read(
                dict(terms) | dict(enumerate(rng.integers(1, 30, instance.size) / 10)), problem="ising"
            )
        gamma, allowed = Fraction(int(rng.integers(11, 30)), 10), int(rng.integers(0, 4))
        result = prsolve.certify(
            instance, gamma, weak=Fraction(min(allowed, instance.size), instance.size), time_limit=5
        )
        farthest = Truth(instance).farthest(result.raw_solution, gamma)
        assert result.weak in ("undecided", "resilient" if farthest <= allowed else "not-resilient")
        assert result.weak == "undecided" or claims_of(result).weak["verdict"] == result.weak
        verdicts.append(result.weak)
    assert min(verdicts.count("resilient"), verdicts.count("not-resilient")) >= 3
    assert verdicts.count("undecided") <= 5


def test_a_few_tied_vertices_leave_a_planted_instance_weakly_resilient():
    base = prsolve.generate("maxcut", 150, gamma=3, options={"degree": 20})
    sides = prsolve.solve(base).raw_solution
    ends = np.flatnonzero(sides == 0)[0], np.flatnonzero(sides == 1)[0]
    tails, heads = np.r_[base.tails, ends, ends], np.r_[base.heads, 150, 150, 151, 151]
    instance = from_edges(152, tails, heads, np.r_[base.weights.units, 9, 9, 9, 9])
    result = prsolve.certify(instance, 1.5, weak=0.05)
    assert (result.verdict, result.weak, result.weak_proof) == ("not-resilient", "resilient", "verified")
    assert claims_of(result).weak["verdict"] == "resilient"


@pytest.mark.parametrize("problem", ["maxcut", "qubo", "ising"])
def test_the_witness_replays(problem):
    rng = np.random.default_rng(9)
    for _ in range(10):
        matrix = np.triu(rng.integers(-20, 21, (10, 10)), problem == "maxcut")
        result = prsolve.certify(matrix, 3, problem=problem)
        witness, sign = result.witness, 1 if problem == "maxcut" else -1
        assert sign * witness.rival_cost >= sign * witness.cost
        for names in witness.scaled_edges:
            matrix[int(names[0]), int(names[-1])] *= 3
        perturbed = prsolve.read(matrix, problem=problem)
        scores = [
            perturbed.evaluate(perturbed.parse_solution(result.solution | moves))
            for moves in ({}, witness.moves)
        ]
        assert scores == [witness.cost, witness.rival_cost]


def test_known_thresholds():
    triangle = nx.Graph([(0, 1, {"weight": 7}), (1, 2, {"weight": 9}), (0, 2, {"weight": 4})])
    assert prsolve.certify(triangle, problem="maxcut").threshold.exact == "7/4"
    assert prsolve.certify(nx.cycle_graph(101), problem="maxcut").threshold.exact == "1"
    assert prsolve.certify(nx.grid_2d_graph(9, 9), problem="maxcut").threshold.exact == "inf"


@pytest.mark.parametrize("family", ["maxcut", "qubo", "ising"])
def test_planted_instances_are_resilient(family):
    for size in range(3, 12):
        instance = prsolve.generate(family, size, gamma=2.5, seed=size, options={"frustrated": 0.2})
        assert prsolve.certify(instance, 2.5).verdict == "resilient"
        assert family == "qubo" or Fraction(5, 2) < Truth(instance).threshold()


def methods(result):
    margins = [item for item in result.certificate["evidence"] if item["kind"] == "margin"]
    nodes = [node for item in margins for tree in item["trees"] for node in tree["nodes"]]
    return {(node.get("method"), "cycles" in node) for node in nodes}


def test_a_large_planted_instance_gets_a_path_certificate():
    result = prsolve.certify(prsolve.generate("maxcut", 2000), 2, time_limit=10)
    assert (result.verdict, result.proof, claims_of(result).verdict) == ("resilient", "verified", "resilient")
    assert ("signs", True) in methods(result)


def test_a_spectral_certificate_alone_proves_resilience(monkeypatch):
    monkeypatch.setattr(
        "prsolve.problems.maxcut.exact.block.by_paths", lambda graph, *_, **__: leaves.by_signs(graph)
    )
    graph = nx.complete_bipartite_graph(20, 20)
    graph.add_edges_from((vertex, vertex + 1) for vertex in range(0, 40, 2))
    result = prsolve.certify(graph, 8, problem="maxcut", solver="gw-sdp", time_limit=1)
    assert result.verdict == claims_of(result).verdict == "resilient"
    assert methods(result) <= {("peak", False), ("diagonal", False)}


def test_rejection_without_knowing_the_optimum():
    instance = prsolve.generate("maxcut-random", 700, options={"degree": 40})
    result = prsolve.certify(instance, 1.6, time_limit=2)
    assert (result.verdict, result.proof, result.status) == ("not-resilient", "verified", "feasible")
    assert claims_of(result).verdict == "not-resilient"


def test_g1_is_not_resilient(instances):
    result = prsolve.certify(instances / "maxcut" / "G1.txt", 1.5)
    assert (result.verdict, result.proof) == ("not-resilient", "verified")


def test_certify_reports_the_sdp():
    relaxation = prsolve.certify(nx.cycle_graph(5), 2, problem="maxcut").relaxation
    assert (relaxation.value, relaxation.integral) == (pytest.approx(4.52254, rel=1e-5), False)
    assert prsolve.certify(nx.cycle_graph(6), 2, problem="maxcut").relaxation.integral


def test_certify_ends_when_pairs_could_still_improve_the_cut():
    instance = prsolve.generate("maxcut-random", 3000)
    result = prsolve.certify(instance, 1.5, solver="flip", time_limit=1e-9)
    assert result.objective < prsolve.solve(instance, solver="anneal", max_steps=100).objective
    assert result.verdict == "undecided"


def test_full_precision_floats_give_a_narrow_bracket():
    result = prsolve.certify(np.random.default_rng(0).normal(size=(40, 40)), problem="qubo")
    assert 1 < result.threshold.lower <= result.threshold.upper < result.threshold.lower * (1 + 1e-5)
    assert result.proof == "verified"
