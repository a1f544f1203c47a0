"""`regret` for k-center: S loses most when one of its pairs is at the top of its range and all else at the bottom.

`proofs` bound the optimum with everything at the bottom, and each of `raised` does so with one `point`'s pair
at the top.
"""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import SitedChecker
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array

MAX_RAISED = 200


def check_kcenter(checker: SitedChecker, evidence: Fields) -> Facts:
    scenarios, own = checker.asked_scenarios(), checker.assignment

    def bound(raised: Array, proof: Fields) -> Fraction:
        scenario = scenarios.raising(raised, inward=False)
        return checker.about(
            scenario, proof.content.get("solution"), proof.parts("proofs")
        ).bound or Fraction(0)

    least = bound(np.array(False), evidence)
    losses = [
        int(top) * scenarios.unit() - least for top in scenarios.tables()[1][own, checker.costs.clients]
    ]
    require(len(evidence.parts("raised")) <= MAX_RAISED, "too many pairs are raised")
    for proof in evidence.parts("raised"):
        point = proof.indices("point", (1,), len(own))
        top = int(scenarios.tables()[1][own[point], point][0]) * scenarios.unit()
        losses[point[0]] = top - max(least, bound(scenarios.pairs_used(point, own[point]), proof))
    return Facts(regret_at_most=max(*losses, Fraction(0)), optimum_size=least)
