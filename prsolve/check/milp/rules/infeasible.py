"""`infeasible`: every leaf of a proof tree is empty."""

import math

from prsolve.check.checker import Fields, require
from prsolve.check.milp.tree import proven_cost
from prsolve.check.milp.view import MilpView


def check(instance: MilpView, evidence: Fields) -> None:
    require(proven_cost(instance.program, evidence)[0] == math.inf, "the tree leaves room for a solution")
