"""`optimum` for the problems with sites.

With sums it is the shared rule; where the ranges are rounded, the solution must be the one that its scenario favours.
For k-center, any of the `solutions` is a possible optimum if its least radius is at most the optimum
at the top of all ranges.
"""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import SitedChecker
from prsolve.check.facts import Facts
from prsolve.check.rules import optimum as shared


def check(checker: SitedChecker, evidence: Fields) -> Facts:
    favoured = np.array_equal(
        checker.assignment_in(evidence), checker.assignment_in(evidence.part("favours"))
    )
    require(favoured or checker.asked_scenarios().is_exact, "the scenario favours another solution")
    return shared.check(checker, evidence)


def check_kcenter(checker: SitedChecker, evidence: Fields) -> Facts:
    scenarios, clients = checker.asked_scenarios(), checker.costs.clients
    top = scenarios.raising(np.array(True), inward=True)
    bound = checker.about(top, evidence.content.get("solution"), evidence.parts("proofs")).bound or 0
    low = scenarios.tables(inward=True)[0]
    optima = [checker.assignment_in(each) for each in evidence.parts("solutions")]
    radius = max((low[each, clients].max() for each in optima), default=0)
    require(int(radius) * scenarios.unit(inward=True) <= bound, "a radius may be above every optimum")
    return Facts().with_all(Facts.of_optimum(checker.items, each) for each in optima)
