"""What flows prove about a multiway cut. Heights are int64 only when no sum of them can overflow."""

from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.core.numbers import INT64_ROOM, Array, Rationals, narrowed

DEEPEST_TREE = 200


def _unit(proof: Fields) -> Fraction:
    unit = proof.fraction("unit")
    require(Fraction(1, 10**400) < unit < 10**400, "the unit is out of range")
    return unit


def _roomy(*arrays: Array, extra: int = 0) -> list[Array]:
    fits = 2 * sum(int(array.sum()) for array in arrays) + extra < INT64_ROOM
    return [array.astype(np.int64 if fits else object, copy=False) for array in arrays]


def _label_costs(instance: Any, labels: Array, fixed: Array, weights: Array, inside: Array) -> Array:
    """For each label and vertex inside, minus the weight of its edges to fixed vertices of that label."""
    number, count = np.cumsum(inside) - 1, int(inside.sum())
    costs = np.zeros(instance.k * count, weights.dtype)
    for here, there in ((instance.tails, instance.heads), (instance.heads, instance.tails)):
        edges = np.flatnonzero(inside[here] & fixed[there])
        np.subtract.at(costs, labels[there[edges]] * count + number[here[edges]], weights[edges])
    return costs.reshape(instance.k, count)


def _within(tails: Array, heads: Array, inside: Array) -> tuple[Array, Array, Array]:
    """The edges with both ends inside, and those ends numbered among the vertices inside."""
    edges, number = np.flatnonzero(inside[tails] & inside[heads]), np.cumsum(inside) - 1
    return edges, number[tails[edges]], number[heads[edges]]


def _listed(proof: Fields, size: int) -> Array:
    vertices, inside = proof.indices("vertices", (None,), size), np.zeros(size, bool)
    require((np.diff(vertices) > 0).all(), "vertices are not listed in rising order")
    inside[vertices] = True
    return inside


def _flows(proof: Fields, k: int, weights: Array) -> Array:
    flows = proof.integers("flows", (k, len(weights)))
    require(flows.min(initial=0) >= 0 and (flows <= weights).all(), "a flow exceeds its edge's weight")
    return flows.astype(weights.dtype, copy=False)


def _heights(costs: Array, tails: Array, heads: Array, flows: Array) -> Array:
    heights = costs.copy()
    for height, flow in zip(heights, flows):
        np.add.at(height, tails, flow)
        np.subtract.at(height, heads, flow)
    return heights


def gap_by_flows(
    instance: Any, labels: Array, fixed: Array, weights: Rationals, proof: Fields
) -> tuple[int, int, Fraction]:
    """The gap g, the bonus b and their unit: a cut that moves d vertices costs at least b·d - g more than S."""
    unit, free = _unit(proof), ~fixed
    bonus = proof.fraction("bonus") if "bonus" in proof else Fraction(0)
    require(bonus.denominator == 1 and bonus >= 0, "the bonus is not a whole number")
    units = weights.floor(unit)
    if (weights.unit / unit).denominator > 1:
        cut = labels[instance.tails] != labels[instance.heads]
        units = narrowed(np.where(cut, weights.ceil(unit).astype(object), units))
    (units,) = _roomy(units, extra=int(bonus) * len(labels))
    edges, tails, heads = _within(instance.tails, instance.heads, free)
    own, everyone, capacities = labels[free], np.arange(free.sum()), units[edges]
    costs = _label_costs(instance, labels, fixed, units, free)
    costs[own, everyone] += int(bonus)
    flows = _flows(proof, instance.k, capacities)
    heights = _heights(costs, tails, heads, flows)
    least, taken = heights.min(axis=0), np.zeros(len(own), bool)
    bound = int(least.sum())
    for patch in proof.parts("patches") if "patches" in proof else ():
        inside = _listed(patch, len(own))
        require(not (inside & taken).any(), "patches overlap")
        taken |= inside
        local, starts, ends = _within(tails, heads, inside)
        local_costs = _heights(heights[:, inside], starts, ends, -flows[:, local])
        allowed = np.ones(local_costs.shape, bool)
        bound += _tree_bound(patch.part("tree"), local_costs, starts, ends, capacities[local], allowed, 0)
        bound -= int(least[inside].sum())
    cost = int(costs[own, everyone].sum()) + int(capacities[own[tails] != own[heads]].sum())
    return cost - bound, int(bonus), unit


def _tree_bound(
    node: Fields, costs: Array, tails: Array, heads: Array, weights: Array, allowed: Array, depth: int
) -> int:
    """A leaf has flows of its own; any other node asks whether a vertex has a label."""
    if "flows" in node:
        heights = _heights(costs, tails, heads, _flows(node, len(costs), weights))
        return int(np.where(allowed, heights, heights.max(axis=0)).min(axis=0).sum())
    require(depth < DEEPEST_TREE, "the tree is too deep")
    vertex, label = node.fraction("vertex"), node.fraction("label")
    require(vertex in range(costs.shape[1]) and label in range(len(costs)), "a branch is out of range")
    bounds = []
    for answer, wanted in (("yes", True), ("no", False)):
        child = allowed.copy()
        child[:, int(vertex)] &= (np.arange(len(costs)) == int(label)) == wanted
        bounds.append(_tree_bound(node.part(answer), costs, tails, heads, weights, child, depth + 1))
    return min(bounds)


def holding(
    instance: Any, labels: Array, fixed: Array, low: Rationals, high: Rationals, slack: int, proof: Fields
) -> Array:
    """The vertices that have these labels in every optimum (slack 1), or together in some optimum (slack 0)."""
    unit, inside = _unit(proof), _listed(proof, len(labels))
    require(not (inside & fixed).any(), "a fixed vertex is listed")
    lo, hi = _roomy(low.floor(unit), high.ceil(unit), extra=1)
    own, everyone = labels[inside], np.arange(inside.sum())
    ruled_out = proof.indices("possible", (instance.k, len(own)), 2) == 0
    ruled_out[own, everyone] = False
    holds = ruled_out.sum(axis=0) == instance.k - 1

    worst = np.where(labels[instance.tails] != labels[instance.heads], hi, lo)
    costs = _label_costs(instance, labels, fixed, worst, inside)
    exposed = np.zeros(len(labels), hi.dtype)
    for here, there in ((instance.tails, instance.heads), (instance.heads, instance.tails)):
        leaving = np.flatnonzero(inside[here] & ~(inside | fixed)[there])
        np.add.at(exposed, here[leaving], hi[leaving])
    excesses = costs[own, everyone] + exposed[inside] + slack * holds - costs

    edges, tails, heads = _within(instance.tails, instance.heads, inside)
    lo, hi, cut = lo[edges], hi[edges], own[tails] != own[heads]
    flows = proof.integers("flows", (instance.k, len(edges)))
    least, most = np.where(cut, 0, -lo * holds[tails]), np.where(cut, hi, lo * holds[heads])
    for out, flow, excess in zip(ruled_out, flows, excesses):
        both = out[tails] & out[heads]
        require(((least * both <= flow) & (flow <= most * both)).all(), "a flow leaves its range")
        flow = flow.astype(hi.dtype, copy=False)
        np.add.at(excess, tails, hi * (cut | ~both) - flow)
        np.add.at(excess, heads, hi * ~both + flow)
        require((excess[out] <= 0).all(), "a label is ruled out without reason")
    top, bottom = (extreme.astype(hi.dtype) for extreme in (flows.max(axis=0), flows.min(axis=0)))
    require((cut | (top - bottom <= lo)).all(), "two flows on an edge differ by more than its weight")
    inside[inside] = holds
    return inside
