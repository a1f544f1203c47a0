"""`bound`: no cut weighs more than a bound proof shows."""

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.maxcut.bound_proof import cut_bound
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.leaf import Meter


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    return Facts(bound=checker.instance.objective(cut_bound(checker.graph, evidence, Meter())))
