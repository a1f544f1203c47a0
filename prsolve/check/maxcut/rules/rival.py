"""`rival`: the margin of S is at most the loss of any other solution over its gain."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.terms import Terms
from prsolve.check.rounding import tying_ratio
from prsolve.core.numbers import Array, Ratio


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    other, sides = checker.sides_in(evidence), checker.sides
    changed = checker.graph.cut(sides ^ other) if checker.by_edges else checker.items.changed(other)
    require(changed.any(), "the rival is the same cut")
    return Facts(margin_at_most=rival_ratio(checker.terms, sides, other))


def rival_ratio(terms: Terms, sides: Array, other: Array) -> Ratio:
    """The least factor at which the other solution ties or wins; below 1 if it wins anyway."""
    mine, theirs, sizes = terms.frustrated(sides), terms.frustrated(other), np.abs(terms.weights.units)
    gained = mine & ~theirs
    loss = int(sizes[theirs & ~mine].sum()) - int(sizes[gained & terms.held].sum())
    return tying_ratio(loss, int(sizes[gained & ~terms.held].sum()))
