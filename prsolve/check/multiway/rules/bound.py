"""`bound`: no cut weighs less than a flow proof shows."""

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.multiway.flow_proof import least_cost


def check(checker: MultiwayChecker, evidence: Fields) -> Facts:
    return Facts(bound=least_cost(checker, evidence, checker.instance.weights)[0] + checker.instance.offset)
