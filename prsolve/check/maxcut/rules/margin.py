"""`margin`: if S stays optimal with its frustrated edges times t, its margin is at least t."""

import math

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.maxcut.bound_proof import require_optimal
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.leaf import Meter


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    if not checker.frustrated.any():
        return Facts(margin_at_least=math.inf)
    factor = evidence.fraction("factor")
    require_optimal(checker.stretched(checker.frustrated, factor), checker.sides, evidence, Meter())
    return Facts(margin_at_least=factor)
