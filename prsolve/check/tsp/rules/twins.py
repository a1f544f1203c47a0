"""`twins`: two cities that are alike can change places in any tour, so the optimum is tied."""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.tsp.checker import TspChecker


def check(checker: TspChecker, evidence: Fields) -> Facts:
    instance = checker.instance
    one, other = twins = evidence.indices("cities", (2,), instance.nodes)
    require(instance.nodes >= 5 and one != other, "twins are two of at least five cities")
    require(not np.isin(twins, instance.fixed_edges).any(), "a twin has a fixed edge")
    require(instance.are_alike(one, other), "the two cities are not alike")
    return Facts(threshold_at_most=Fraction(1))
