"""`rival`: the margin of S is at most the loss of any other cut over its gain."""

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.rounding import tying_ratio


def check(checker: MultiwayChecker, evidence: Fields) -> Facts:
    instance, cut = checker.instance, checker.cut
    other = instance.cut(checker.labelling_in(evidence))
    require((other != cut).any(), "the rival is the same cut")
    gained = cut & ~other
    loss = instance.low.total(other & ~cut) - instance.high.total(gained & instance.held)
    return Facts(margin_at_most=tying_ratio(loss, instance.high.total(gained & ~instance.held)))
