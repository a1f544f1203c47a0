"""From facts to verdicts, rule by rule."""

import math
from fractions import Fraction as F

import numpy as np
import pytest

from prsolve.check.facts import NOT_RESILIENT, RESILIENT, UNDECIDED, Conclusions, Facts, Question


def mask(text):
    return np.array([each == "x" for each in text])


def concluded(gamma=None, delta=None, maximize=False, tolerance=F(0), **facts):
    """About a solution with the objective 100 and four items."""
    return Conclusions(Facts(**facts), Question(F(100), maximize, tolerance, 4, gamma, delta))


@pytest.mark.parametrize(
    ("facts", "lower", "upper"),
    [
        ({}, 1, math.inf),
        ({"margin_at_most": F(2)}, 1, math.inf),  # a rival to an unproven solution rejects nothing
        ({"margin_at_most": F(2), "bound": F(99)}, 1, math.inf),
        ({"margin_at_most": F(2), "bound": F(100)}, 1, 2),
        ({"margin_at_most": F(2), "margin_at_least": F(3, 2)}, F(3, 2), 2),
        ({"margin_at_most": F(2), "margin_above": F(1)}, 1, 2),
        ({"margin_at_most": F(2), "margin_at_least": F(1, 3)}, 1, 3),
        ({"margin_at_most": F(4), "margin_at_least": F(1, 3)}, 1, 4),
        ({"threshold_at_most": F(5)}, 1, 5),
        ({"gamma": F(2), "fragile": mask("x...")}, 1, 2),
        ({"gamma": F(2), "fragile": mask("....")}, 1, math.inf),
        ({"gamma": F(2), "moves_at_least": 1}, 1, math.inf),
        ({"gamma": F(2), "moves_at_least": 1, "bound": F(100)}, 1, 2),
    ],
)
def test_the_threshold(facts, lower, upper):
    known = concluded(**facts)
    assert (known.lower, known.upper, known.contradictory) == (lower, upper, False)


@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        ({"margin_at_least": F(2)}, UNDECIDED),
        ({"margin_at_least": F(201, 100)}, RESILIENT),
        ({"margin_above": F(2)}, RESILIENT),
        ({"margin_at_least": F(2), "margin_at_most": F(2)}, NOT_RESILIENT),
        ({"margin_at_least": F(1), "margin_at_most": F(201, 100)}, UNDECIDED),
    ],
)
def test_a_tie_at_gamma_is_not_resilience(facts, verdict):
    known = concluded(F(2), **facts)
    assert known.verdict == verdict
    assert (known.stable is not None and known.stable.all()) == (verdict == RESILIENT)


def test_optimality_within_the_tolerance_rejects_no_gamma():
    known = concluded(F(2), tolerance=F(1, 100), bound=F(99), margin_at_most=F(1))
    assert (known.optimal, known.verdict) == (True, UNDECIDED)
    assert not concluded(maximize=True, tolerance=F(1, 100), bound=F(102)).optimal


@pytest.mark.parametrize(
    ("facts", "weak"),
    [
        ({}, UNDECIDED),
        ({"stable": mask("xxx.")}, RESILIENT),
        ({"stable": mask("xx..")}, UNDECIDED),
        ({"moves_at_most": 1}, RESILIENT),
        ({"moves_from_solution": 1, "bound": F(100)}, UNDECIDED),
        ({"moves_from_solution": 1, "margin_above": F(1)}, RESILIENT),
        ({"moves_at_least": 2}, UNDECIDED),
        ({"moves_at_least": 2, "bound": F(100)}, NOT_RESILIENT),
    ],
)
def test_the_weak_verdict_for_one_item_in_four(facts, weak):
    assert concluded(F(2), F(1, 4), **facts).weak == weak


@pytest.mark.parametrize(
    "facts",
    [
        {"bound": F(101)},
        {"bound": F(99), "maximize": True},
        {"margin_at_least": F(3), "margin_at_most": F(2)},
        {"margin_above": F(2), "margin_at_most": F(2)},
        {"stable": mask("xx.."), "fragile": mask(".xx.")},
        {"bound": F(100), "moves_at_least": 2, "moves_at_most": 1},
    ],
)
def test_contradictions(facts):
    assert concluded(F(2), **facts).contradictory


def test_joining_keeps_the_stronger_of_each_fact():
    one = Facts(F(1), margin_at_least=F(2), margin_at_most=F(9), stable=mask("x..."), moves_at_most=3)
    other = Facts(F(5), margin_at_least=F(1), margin_at_most=F(7), stable=mask(".x.."), moves_at_least=1)
    for both in (one.joined(other, False), other.joined(one, False)):
        assert (both.bound, both.margin_at_least, both.margin_at_most) == (5, 2, 7)
        assert (both.moves_at_least, both.moves_at_most, both.fragile) == (1, 3, None)
        assert (both.stable == mask("xx..")).all()
    assert one.joined(other, True).bound == 1


@pytest.mark.parametrize(
    ("kept", "verdict"), [("....", UNDECIDED), ("xx..", UNDECIDED), ("xxxx", NOT_RESILIENT)]
)
def test_a_rival_counts_only_against_a_possible_optimum(kept, verdict):
    facts = Facts(rivalled=True, kept=mask(kept), changed=mask("...."))
    assert Conclusions(facts, Question(F(100), False, F(0), 4, F(2), items_fix_cost=True)).verdict == verdict
