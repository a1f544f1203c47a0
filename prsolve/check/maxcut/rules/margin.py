"""`margin`: if S stays optimal with its frustrated terms times t, its margin is at least t.

Where a rival can tie at every factor, `unique` must show besides that S is the only optimum.
"""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.maxcut.bound_proof import require_optimal
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.contraction import with_bonus
from prsolve.check.maxcut.graph import Graph
from prsolve.check.maxcut.leaf import Meter
from prsolve.check.maxcut.view import MaxCutView
from prsolve.core.numbers import Array, times


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    terms, sides, meter = checker.terms, checker.sides, Meter()
    if not checker.ties_can_hide and not terms.frustrated(sides).any():
        return Facts(margin_at_least=math.inf)
    factor = checker.usable(evidence.fraction("factor"))
    require_optimal(terms.at_margin(sides, factor), sides, evidence, meter)
    if checker.ties_can_hide and factor > 1:
        if "unique" not in evidence:
            return Facts(margin_at_least=Fraction(1))
        require_optimal(against_ties(checker.instance, sides), sides, evidence.part("unique"), meter)
    # No finite ratio of loss to gain exceeds the total weight.
    return Facts(
        margin_at_least=math.inf if factor > max(int(np.abs(terms.weights.units).sum()), 1) else factor
    )


def against_ties(instance: MaxCutView, sides: Array) -> Graph:
    """Changing an item earns a reward so small that it decides only a tie."""
    items, graph = instance.items(sides), instance.graph
    scaled = graph.with_weights(times(graph.weights, items.count + 1))
    return with_bonus(scaled, items.tails, items.heads, np.where(items.values(sides), -1, 1))
