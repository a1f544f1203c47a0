"""`far`: a proven optimum of one γ-perturbation shows how far from S such optima can be.

Version 1 wrote it where the shared rule `optimum` now serves.
"""

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.maxcut.bound_proof import require_optimal
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.graph import distance
from prsolve.check.maxcut.leaf import Meter


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    other = checker.sides_in(evidence)
    raised = np.zeros(len(checker.terms.tails), bool)
    raised[evidence.indices("raised", (None,), len(raised))] = True
    require_optimal(
        checker.terms.stretched(raised, checker.usable(checker.asked_gamma())), other, evidence, Meter()
    )
    return Facts(
        moves_at_least=distance(checker.terms.skeleton, checker.sides, other, checker.instance.rooted)
    )
