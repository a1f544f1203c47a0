"""A certificate may claim less than its evidence proves, and never more."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.problems.maxcut.from_data import from_edges

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def certified():
    """The path s -4- a -9- b -5- c -9- t, whose best cut is a quarter cheaper than the next."""
    import networkx

    graph = networkx.Graph()
    graph.add_weighted_edges_from(zip("sabc", "abct", (4, 9, 5, 9)))
    result = prsolve.certify(graph, 1.5, weak=0.2, terminals=["s", "t"])
    certificate = json.loads(dumps(result.certificate))
    assert certificate["claims"]["threshold"] == {"lower": "5/4", "upper": "5/4"}
    assert certificate["claims"]["core"] == {"stable": [0, 3, 4], "fragile": [1, 2]}
    return result.instance, certificate


WEAKER = [
    {"bound": "7/2"},
    {"threshold": {"lower": "1", "upper": "inf"}},
    {"threshold": {"lower": "6/5", "upper": 2}},
    {"core": {"stable": [0, 4], "fragile": []}},
    {"verdict": "undecided"},
    {"weak": {"delta": "1/5", "verdict": "undecided"}},
]
STRONGER = [
    {"objective": "5"},
    {"objective": "3"},
    {"bound": "4000000000000000001/1000000000000000000"},
    {"threshold": {"lower": "13/10", "upper": "inf"}},
    {"threshold": {"lower": "1", "upper": "6/5"}},
    {"threshold": {"lower": "1", "upper": "2", "exact": "2"}},
    {"core": {"stable": [0, 1], "fragile": []}},
    {"core": {"stable": [], "fragile": [3]}},
    {"core": {"stable": [0, 0], "fragile": []}},
    {"verdict": "resilient"},
    {"weak": {"delta": "1/5", "verdict": "resilient"}},
    {"optimal": "yes"},
    {"unique": True},
]


@pytest.mark.parametrize("change", WEAKER + STRONGER, ids=str)
def test_a_changed_claim(certified, change):
    instance, certificate = certified
    claims = certificate["claims"] | change
    verification = prsolve.verify(instance, certificate | {"claims": claims})
    assert verification.claims == (claims if change in WEAKER else {})


def test_every_claim_but_the_objective_can_be_left_out_and_needs_evidence(certified):
    instance, certificate = certified
    question = {"objective": "4", "gamma": "3/2"}
    assert prsolve.verify(instance, certificate | {"claims": question})
    assert not prsolve.verify(instance, certificate | {"claims": {"gamma": "3/2"}})
    for name in certificate["claims"].keys() - question.keys():
        claims = question | {name: certificate["claims"][name]}
        assert not prsolve.verify(instance, certificate | {"claims": claims, "evidence": []}), name


def test_only_version_1_may_round_a_radius_to_the_nearest_float():
    old = json.loads((STORED / "kcenter.v1.50.json").read_text())
    claims = {"objective": old["claims"]["objective"]}
    bare = old | {"claims": claims, "evidence": []}
    assert prsolve.verify(STORED / "kcenter.txt", bare)
    assert not prsolve.verify(STORED / "kcenter.txt", bare | {"version": 2})
    lower = {"objective": str(Fraction(claims["objective"]) * (1 - Fraction(1, 10**15)))}
    assert not prsolve.verify(STORED / "kcenter.txt", bare | {"claims": lower})


def test_under_ties_the_weak_verdict_is_the_same_from_every_optimum():
    """An odd cycle's optima leave one edge uncut, here one of three light ones. The middle one is near both."""
    weights = [1, 1, 1] + [9] * 6
    instance = from_edges(9, np.arange(9), (np.arange(9) + 1) % 9, weights)
    optima = [np.r_[np.arange(edge + 1), np.arange(edge, 8)] % 2 for edge in range(3)]
    assert {instance.evaluate(each) for each in optima} == {56}
    verdicts = {prsolve.certify(instance, 1, weak="1/9", solution=each).weak for each in optima}
    assert "not-resilient" in verdicts and "resilient" not in verdicts
