"""The threshold search, against scripted margins whose truth is known."""

import math
from fractions import Fraction as F

import numpy as np
import pytest

from prsolve.check.facts import Facts
from prsolve.core.budget import Budget
from prsolve.core.solver import Outcome, Run
from prsolve.core.uncertainty import Uncertainty
from prsolve.problems.tsp.from_data import from_points
from prsolve.resilience.cores import Cores
from prsolve.resilience.margins import Finding, Margins
from prsolve.resilience.search import Search

SQUARE = from_points(np.array([(0, 0), (3, 0), (3, 4), (0, 4)]))
BEST, WORSE = np.arange(4), np.array([0, 2, 1, 3])


def searched(rivals, reach, gamma=None, exact=True, first=BEST, audited=None):
    """Heuristics find the first of the falling ratios `rivals`; the relaxation proves factors up to `reach`."""

    class Scripted(Margins):
        def challenge(self, ratio, run):
            if self.solution is WORSE:
                yield Finding(rival=BEST)
            elif rivals[0] < ratio:
                yield Finding(facts=Facts(margin_at_most=rivals[0]))

        def defend(self, factor, strict, run):
            if self.solution is BEST and factor <= reach:
                yield Finding(facts=Facts(margin_at_least=factor, margin_above=factor * strict))

        def decide(self, ratio, run):
            better = [each for each in rivals if each < ratio]
            yield Finding(facts=Facts(margin_at_most=better[0]) if better else Facts(margin_at_least=ratio))

    class Idle(Cores):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.scenarios = None

    uncertainty = gamma and Uncertainty(gamma)
    search = Search(SQUARE, Scripted, Idle, uncertainty, None, lambda *_: Outcome(first), exact, audited)
    search.run(Run(Budget(60), np.random.default_rng(0)))
    return search


def test_dinkelbachs_iteration_ends_at_the_least_ratio():
    known = searched([F(9), F(4), F(3)], F(2)).ledger.known
    assert (known.lower, known.upper) == (3, 3)


def test_without_branching_bisection_nears_the_reach_of_the_relaxation():
    known = searched([F(9), F(3)], F(2), exact=False).ledger.known
    assert F(19, 10) < known.lower <= 2 and known.upper == 9


@pytest.mark.parametrize(
    ("gamma", "exact", "verdict"),
    [
        (F(2), False, "resilient"),
        (F(5, 2), False, "undecided"),
        (F(5, 2), True, "resilient"),
        (F(3), True, "not-resilient"),
        (F(9), False, "not-resilient"),
    ],
)
def test_verdicts_that_rest_on_a_word_are_not_verified(gamma, exact, verdict):
    ledger = searched([F(9), F(3)], F(2), gamma, exact).ledger
    assert (ledger.known.verdict, ledger.verified.verdict) == (verdict, "undecided")


def test_a_rival_rejects_nothing_while_the_solution_is_unproven():
    known = searched([F(2)], F(0), F(3), exact=False).ledger.known
    assert (known.verdict, known.upper) == ("undecided", math.inf)


def test_the_search_starts_again_from_a_better_solution():
    search = searched([F(3)], F(3), first=WORSE)
    assert search.ledger.solution is BEST and search.ledger.known.lower == 3


def test_the_users_own_solution_is_kept_when_it_is_beaten():
    search = searched([F(3)], F(3), first=WORSE, audited=WORSE)
    assert search.ledger.solution is WORSE and search.better is BEST and search.ledger.known.lower == 1
