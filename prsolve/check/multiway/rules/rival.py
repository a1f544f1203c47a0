"""`rival`: the margin of S is at most the loss of any other cut over its gain."""

import math
from fractions import Fraction

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.multiway.view import MultiwayView
from prsolve.core.numbers import Array, Ratio


def check(checker: MultiwayChecker, evidence: Fields) -> Facts:
    other = checker.instance.cut(checker.labelling_in(evidence))
    require((other != checker.cut).any(), "the rival is the same cut")
    return Facts(margin_at_most=rival_ratio(checker.instance, checker.cut, other))


def rival_ratio(instance: MultiwayView, cut: Array, other: Array) -> Ratio:
    """The least factor at which the other cut ties or wins; below 1 if it wins anyway."""
    gained = cut & ~other
    loss = instance.low.total(other & ~cut) - instance.high.total(gained & instance.held)
    gain = instance.high.total(gained & ~instance.held)
    if gain == 0:
        return math.inf if loss > 0 else Fraction(loss == 0)
    return max(loss / gain, Fraction(0))
