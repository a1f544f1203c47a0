"""Flows as a reparametrisation of label costs. They are int64 only when no sum of them can overflow."""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.multiway.view import MultiwayView
from prsolve.core.numbers import INT64_ROOM, Array


def unit_of(proof: Fields) -> Fraction:
    unit = proof.fraction("unit")
    require(Fraction(1, 10**400) < unit < 10**400, "the unit is out of range")
    return unit


def roomy(*arrays: Array, extra: int = 0) -> list[Array]:
    fits = 2 * sum(int(array.sum()) for array in arrays) + extra < INT64_ROOM
    return [array.astype(np.int64 if fits else object, copy=False) for array in arrays]


def label_costs(instance: MultiwayView, labels: Array, fixed: Array, weights: Array, inside: Array) -> Array:
    """For each label and vertex inside, minus the weight of its edges to fixed vertices of that label."""
    number, count = np.cumsum(inside) - 1, int(inside.sum())
    costs = np.zeros(instance.k * count, weights.dtype)
    for here, there in ((instance.tails, instance.heads), (instance.heads, instance.tails)):
        edges = np.flatnonzero(inside[here] & fixed[there])
        np.subtract.at(costs, labels[there[edges]] * count + number[here[edges]], weights[edges])
    return costs.reshape(instance.k, count)


def within(tails: Array, heads: Array, inside: Array) -> tuple[Array, Array, Array]:
    """The edges with both ends inside, and those ends numbered among the vertices inside."""
    edges, number = np.flatnonzero(inside[tails] & inside[heads]), np.cumsum(inside) - 1
    return edges, number[tails[edges]], number[heads[edges]]


def listed(proof: Fields, size: int) -> Array:
    vertices, inside = proof.indices("vertices", (None,), size), np.zeros(size, bool)
    require((np.diff(vertices) > 0).all(), "vertices are not listed in rising order")
    inside[vertices] = True
    return inside


def flows_of(proof: Fields, k: int, weights: Array) -> Array:
    flows = proof.integers("flows", (k, len(weights)))
    require(flows.min(initial=0) >= 0 and (flows <= weights).all(), "a flow exceeds its edge's weight")
    return flows.astype(weights.dtype, copy=False)


def reparametrized(costs: Array, tails: Array, heads: Array, flows: Array) -> Array:
    heights = costs.copy()
    for height, flow in zip(heights, flows):
        np.add.at(height, tails, flow)
        np.subtract.at(height, heads, flow)
    return heights
