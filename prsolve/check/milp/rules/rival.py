"""`rival`: a `solution` with other watched values ties with S at the factor of its loss over its gain.

That says nothing where unwatched variables have uncertain costs, since S could answer by changing those.
"""

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.milp.checker import MilpChecker
from prsolve.check.milp.scenarios import tying_factor


def check(checker: MilpChecker, evidence: Fields) -> Facts:
    rival = checker.solution_in(evidence)
    require(not checker.instance.adapts, "a rival proves nothing while unwatched costs are uncertain")
    require(
        checker.items.changed(rival).any(), "the rival agrees with the solution on every watched variable"
    )
    return Facts(margin_at_most=tying_factor(checker.instance, checker.point, rival))
