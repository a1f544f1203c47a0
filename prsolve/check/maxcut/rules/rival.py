"""`rival`: the margin of S is at most the loss of any other cut over its gain."""

import math
from fractions import Fraction

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.graph import Graph
from prsolve.core.numbers import Array, Ratio


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    other = checker.sides_in(evidence)
    require((checker.graph.frustrated(other) != checker.frustrated).any(), "the rival is the same cut")
    return Facts(margin_at_most=rival_ratio(checker.graph, checker.sides, other))


def rival_ratio(graph: Graph, sides: Array, other: Array) -> Ratio:
    """Loss over gain: the least factor at which the other cut ties or wins."""
    changes = graph.gains(sides)[graph.cut(sides ^ other)]
    loss, gain = -int(changes[changes < 0].sum()), int(changes[changes > 0].sum())
    return Fraction(loss, gain) if gain else math.inf
