"""`bound`: no solution costs less than a tree proves on the costs rounded down."""

from prsolve.check.checker import Fields
from prsolve.check.clustering.checker import SitedChecker
from prsolve.check.clustering.grid import grid_of, whole
from prsolve.check.clustering.tree import least_cost
from prsolve.check.facts import Facts


def check(checker: SitedChecker, evidence: Fields) -> Facts:
    scale, step = evidence.fraction("scale"), whole(evidence, "step")
    least = least_cost(grid_of(checker.instance, scale, step), evidence, whole(evidence, "target"))
    return Facts(bound=least // step / scale * checker.costs.unit)
