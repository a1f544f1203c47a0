"""A flow proof: whatever the flows, the least reparametrised costs of the vertices add up to a bound."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.multiway.cuts import can_enumerate, enumerate_cuts
from prsolve.check.multiway.flows import flows_of, label_costs, listed, reparametrized, roomy, unit_of, within
from prsolve.check.multiway.tree import LabelTree
from prsolve.check.multiway.view import MultiwayView
from prsolve.core.numbers import Array, Rationals, narrowed


def gap_by_flows(
    instance: MultiwayView, labels: Array, fixed: Array, weights: Rationals, proof: Fields
) -> tuple[int, int, Fraction]:
    """The gap g, the bonus b and their unit: a cut that moves d vertices costs at least b·d - g more than S."""
    unit, free = unit_of(proof), ~fixed
    bonus = proof.fraction("bonus") if "bonus" in proof else Fraction(0)
    require(bonus.denominator == 1 and bonus >= 0, "the bonus is not a whole number")
    units = weights.floor(unit)
    if (weights.unit / unit).denominator > 1:
        cut = labels[instance.tails] != labels[instance.heads]
        units = narrowed(np.where(cut, weights.ceil(unit).astype(object), units))
    (units,) = roomy(units, extra=int(bonus) * len(labels))
    edges, tails, heads = within(instance.tails, instance.heads, free)
    own, everyone, capacities = labels[free], np.arange(free.sum()), units[edges]
    costs = label_costs(instance, labels, fixed, units, free)
    costs[own, everyone] += int(bonus)
    flows = flows_of(proof, instance.k, capacities)
    heights = reparametrized(costs, tails, heads, flows)
    least, taken = heights.min(axis=0), np.zeros(len(own), bool)
    bound = int(least.sum())
    for patch in proof.parts("patches") if "patches" in proof else ():
        inside = listed(patch, len(own))
        require(not (inside & taken).any(), "patches overlap")
        taken |= inside
        local, starts, ends = within(tails, heads, inside)
        local_costs = reparametrized(heights[:, inside], starts, ends, -flows[:, local])
        bound += LabelTree(local_costs, starts, ends, capacities[local]).least_cost(patch)
        bound -= int(least[inside].sum())
    cost = int(costs[own, everyone].sum()) + int(capacities[own[tails] != own[heads]].sum())
    return cost - bound, int(bonus), unit


def least_cost(checker: MultiwayChecker, proof: Fields, weights: Rationals) -> tuple[Fraction, bool]:
    """A lower bound on every cut under these weights, and whether S is proven the only best one."""
    if "flows" not in proof:
        require(can_enumerate(checker.instance), "the instance is too large to enumerate")
        costs = enumerate_cuts(checker.instance, weights)[1]
        return int(costs.min()) * weights.unit, (costs <= weights.units[checker.cut].sum()).sum() == 1
    gap, bonus, unit = gap_by_flows(checker.instance, checker.labels, checker.pinned, weights, proof)
    bound = weights.total(checker.cut) - gap * unit
    return max(math.ceil(bound / weights.unit), 0) * weights.unit, gap < bonus
