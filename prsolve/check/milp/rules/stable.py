"""`stable`: a watched variable is stable once `steps` have narrowed its bounds to its value in S."""

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.milp.checker import MilpChecker
from prsolve.check.milp.narrowing import Narrowing


def check(checker: MilpChecker, evidence: Fields) -> Facts:
    fixed = Narrowing(checker.keeping_stable(evidence), checker.point, checker.asked_scenarios().ends).fixed(
        evidence, "steps"
    )
    return Facts(stable=fixed[checker.instance.watched])
