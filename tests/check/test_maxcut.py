"""The checker on its own: whatever it accepts must be true."""

import copy
import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import prsolve
from prsolve.check.checker import Fields
from prsolve.check.maxcut.bound_proof import cut_bound
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.graph import Graph, Reducer
from prsolve.check.maxcut.leaf import Meter
from prsolve.core.errors import Refused
from prsolve.problems.maxcut.from_data import from_edges
from prsolve.problems.maxcut.relaxations import leaves
from tests.problems.maxcut.brute import Truth, random_instance, stored

TRIANGLE = Graph(3, np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([1, 1, 1]))


def bound(graph, *nodes, **proof):
    return cut_bound(graph, Fields({"trees": [{"nodes": list(nodes)}], **proof}), Meter())


def family(literals, multiplier=1):
    return {"lengths": [len(literals)], "literals": literals, "multipliers": [multiplier]}


def test_each_method_on_a_triangle():
    graph = TRIANGLE.with_weights(np.array([3, 4, 4]))
    assert bound(graph, {"method": "signs"}) == 11
    assert bound(graph, {"method": "enumeration"}) == 8
    assert bound(graph, {"method": "signs", "cycles": family([1, 3, 5], 3)}) == 8
    assert bound(graph, {"method": "signs", "cliques": family([0, 2, 4], 3)}) == 8
    assert bound(graph, {"method": "diagonal", "diagonal": [4, 4, 5]}) == 8  # (22 + 13) / 4
    assert bound(graph, {"branch": [0, 1]}, {"method": "signs"}, {"method": "signs"}) == 8
    assert bound(TRIANGLE.with_weights(np.array([1, 4, 4])), {"method": "peak", "sides": [0, 0, 1]}) == 8
    assert bound(TRIANGLE, {"method": "signs"}) == 2  # every degree is even, so every cut is


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ([{"method": "diagonal", "diagonal": [1, 1, 1]}], "not proven positive definite"),
        ([{"method": "peak", "sides": [0, 0, 0]}], "not proven the peak"),
        ([{"method": "signs", "cycles": family([1, 3, 4])}], "even number"),
        ([{"method": "signs", "cycles": family([1, 3, 5], -1)}], "negative"),
        ([{"method": "signs", "cliques": family([0, 2])}], "length"),
        ([{"method": "signs", "cliques": family([0, 2, 6])}], "out of range"),
        ([{"method": "signs", "shift": 10**9}], "out of range"),
        ([{"branch": [0, 1]}, {"method": "signs"}], "leaves a case open"),
        ([{"branch": [0, 1]}, {"branch": [1, 0]}], "tied already"),
        ([{"method": "signs"}] * 2, "after its last leaf"),
        ([], "leaves a case open"),
        ([{"method": "trust"}], "unknown"),
    ],
)
def test_faulty_proofs_are_refused(nodes, reason):
    with pytest.raises(Refused, match=reason):
        bound(TRIANGLE, *nodes)


def test_huge_multipliers_do_not_wrap_around():
    cycles = {"lengths": [3] * 4, "literals": [1, 3, 5] * 4, "multipliers": [2**62] * 4}
    assert bound(TRIANGLE, {"method": "signs", "cycles": cycles}) == 2 * 4 * 2**62


def test_work_is_limited():
    everyone = np.arange(19)
    path = Graph(20, everyone, everyone + 1, np.ones(19, np.int64))
    meter = Meter()
    meter.charge(2e12 - 1e7)
    with pytest.raises(Refused, match="too much work"):
        cut_bound(path, Fields({"trees": [{"nodes": [{"method": "enumeration"}]}]}), meter)


def test_removals_keep_the_optimum():
    rng, removals = np.random.default_rng(0), 0
    for _ in range(150):
        instance = random_instance(rng, "small", (3, 9))
        reducer = Reducer(instance.graph)
        for vertex in rng.permutation(instance.size).tolist():
            removals += reducer.remove(vertex) is not None
            assert reducer.gained + reducer.graph().every_cut().max() == Truth(instance).values.max()
    assert removals > 300


def test_random_inequalities_never_give_a_false_bound():
    rng = np.random.default_rng(1)
    for _ in range(300):
        instance = random_instance(rng, "small", (3, 7))
        cycle, clique = (
            rng.integers(0, 2 * instance.size, size)
            for size in (rng.integers(1, 6), rng.choice([1, 3, 5, 7]))
        )
        cycle[0] ^= 1 - (cycle & 1).sum() % 2
        node = {
            "method": "enumeration",
            "cycles": family(cycle, int(rng.integers(9))),
            "cliques": family(clique, int(rng.integers(9))),
        }
        tree = {
            "nodes": [node],
            "bits": int(instance.graph.total > 0),
            "around": rng.integers(0, 2, instance.size),
        }
        assert cut_bound(instance.graph, Fields({"trees": [tree]}), Meter()) >= Truth(instance).values.max()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_altered_evidence_is_refused_or_still_true(monkeypatch):
    monkeypatch.setattr(leaves, "MAX_ENUMERATED", 5)
    monkeypatch.setattr("prsolve.check.rules.all_solutions.MAX_SOLUTIONS", 0)
    rng, refusals, kinds = np.random.default_rng(2), 0, set()
    junk = [None, -1, 0, 1, 2, 7, 2**63 - 1, -(2**63), 10**30, 0.5, "9/2", "1/3", "x", [], {}, [[1]], True]
    for attempt in range(16):
        instance = from_edges(8, *np.triu_indices(8, 1), rng.integers(-9, 30, 28) * (rng.random(28) < 0.8))
        truth, gamma = Truth(instance), Fraction(3, 2)
        result = prsolve.certify(instance, gamma, weak=Fraction(1 + attempt % 3, 8))
        threshold, farthest = truth.threshold(), truth.farthest(result.raw_solution, gamma)
        earlier = MaxCutChecker(instance, Fields({"solution": result.raw_solution}), gamma)
        for original in stored(result)["evidence"] + stored(prsolve.solve(instance))["evidence"]:
            kinds.add(original["kind"])
            for _ in range(20):
                item, checker = copy.deepcopy(original), copy.copy(earlier)
                holder, key = (found := list(places(item)))[rng.integers(len(found))]
                holder[key] = junk[rng.integers(len(junk))]
                try:
                    facts = checker.check(Fields(item))
                except Refused:
                    refusals += 1
                    continue
                assert facts.bound is None or facts.bound >= truth.optimum
                assert facts.margin_at_least <= threshold <= facts.margin_at_most
                assert facts.moves_at_least <= farthest <= facts.moves_at_most
                assert facts.regret_at_least <= Fraction(str(result.regret.upper)) <= facts.regret_at_most
                assert facts.stable is None or not (facts.stable & result.fragile).any()
                assert facts.changed is None or not (facts.changed & result.stable).any()
            earlier.check(Fields(original))
    assert refusals > 1000 and kinds >= {
        "bound",
        "margin",
        "rival",
        "near",
        "regret",
        "loss",
        "stable",
        "optimum",
    }


def test_altered_claims_and_other_instances_are_refused():
    instance = prsolve.generate("maxcut", 40)
    certificate = stored(prsolve.certify(instance, 2))
    assert prsolve.verify(instance, certificate)
    assert not prsolve.verify(prsolve.generate("maxcut", 40, seed=1), certificate)
    assert not prsolve.verify(instance, certificate | {"claims": certificate["claims"] | {"gamma": "50"}})
    assert not prsolve.verify(
        instance, certificate | {"solution": [1 - certificate["solution"][0], *certificate["solution"][1:]]}
    )
    next(item for item in certificate["evidence"] if item["kind"] == "margin")["factor"] = "50"
    assert "not shown to be optimal" in prsolve.verify(instance, certificate).reason


def test_verify_needs_no_solver(tmp_path):
    prsolve.generate("maxcut-random", 40, output=tmp_path / "graph")
    prsolve.solve(tmp_path / "graph", certificate=tmp_path / "proof")
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['numba', 'highspy', 'pyomo', 'cvxpy']));"
        "import prsolve; print(prsolve.verify('graph', 'proof').to_json())"
    )
    output = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(output.stdout)["claims"]["optimal"]
