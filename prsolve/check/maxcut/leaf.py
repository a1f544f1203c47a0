"""A leaf adds multiples of valid inequalities to the cut, and bounds what remains."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.definite import ROUNDOFF, is_sparse_definite
from prsolve.check.maxcut.graph import MAX_ENUMERATED, Graph, doubled, merged
from prsolve.core.graph import components
from prsolve.core.numbers import Array, narrowed

MAX_WORK = 2e12
"""What one item of evidence may cost, in the flops of a dense factorisation: about a minute."""
MAX_CLIQUE = 7
WORK_PER_NODE = 5e6
WORK_PER_TERM = 1500
Terms = tuple[Array, Array, Array, int]
"""Tails, heads, weights and a constant: a function of the cut that is never negative."""


class Meter:
    """Counts work before it is done, so that no proof can keep the checker busy for long."""

    def __init__(self) -> None:
        self.spent = 0.0

    def can_spend(self, work: float) -> bool:
        return self.spent + work <= MAX_WORK

    def charge(self, work: float) -> None:
        require(self.can_spend(work), "the proof takes too much work to check")
        self.spent += work


def whole(fields: Fields, key: str, most: int) -> int:
    value = fields.fraction(key) if key in fields else 0
    require(value.denominator == 1 and 0 <= value <= most, f"{key} is out of range")
    return int(value)


def leaf_bound(graph: Graph, leaf: Fields, meter: Meter) -> int:
    """Add multiples of valid inequalities to the cut, and bound what remains."""
    shift = whole(leaf, "shift", 62)
    terms: list[Terms] = [(graph.tails, graph.heads, doubled(graph, shift).weights, 0)]
    for key, expand in (("cycles", _cycle_terms), ("cliques", _clique_terms)):
        if key in leaf:
            terms += expand(*_inequalities(leaf.part(key), graph.size), meter)
    tails, heads, weights = (np.concatenate([term[column] for term in terms]) for column in range(3))
    rest = merged(graph.size, tails, heads, narrowed(weights))
    return (sum(term[3] for term in terms) + _remainder_bound(rest, leaf, meter)) >> shift


def _inequalities(family: Fields, size: int) -> tuple[Array, Array, Array]:
    literals = family.indices("literals", (None,), 2 * size)
    lengths = family.indices("lengths", (None,), len(literals) + 1)
    multipliers = family.integers("multipliers", (len(lengths),))
    require(lengths.sum() == len(literals) and (lengths > 0).all(), "the lengths do not fit the literals")
    require((multipliers >= 0).all(), "a multiplier is negative")
    return lengths, literals, multipliers


def _dot(counts: Array, multipliers: Array) -> int:
    return int(counts.astype(object) @ multipliers.astype(object))


def _cycle_terms(lengths: Array, literals: Array, multipliers: Array, meter: Meter) -> list[Terms]:
    """A closed walk cannot be cut at exactly its marked steps, if there is an odd number of those."""
    meter.charge(WORK_PER_TERM * len(literals))
    if not len(lengths):
        return []
    starts = np.cumsum(lengths) - lengths
    marks = np.add.reduceat(literals & 1, starts)
    require((marks % 2 == 1).all(), "a cycle has an even number of marked steps")
    following = np.arange(1, len(literals) + 1)
    following[starts + lengths - 1] = starts
    weights = np.repeat(multipliers, lengths) * (1 - 2 * (literals & 1))
    return [(literals >> 1, literals[following] >> 1, weights, _dot(marks - 1, multipliers))]


def _clique_terms(lengths: Array, literals: Array, multipliers: Array, meter: Meter) -> list[Terms]:
    """An odd number of spins, some of them negated, cannot add up to 0."""
    require(((lengths % 2 == 1) & (lengths <= MAX_CLIQUE)).all(), "a clique's length is not allowed")
    meter.charge(3 * WORK_PER_TERM * len(literals))
    starts, terms = np.cumsum(lengths) - lengths, []
    for length in np.unique(lengths).tolist():
        chosen = lengths == length
        members, factors = literals[starts[chosen, None] + np.arange(length)], multipliers[chosen]
        signs, (one, other) = 1 - 2 * (members & 1), np.triu_indices(length, 1)
        weights = -factors[:, None] * signs[:, one] * signs[:, other]
        constant = _dot((signs.sum(axis=1) ** 2 - 1) // 4, factors)
        terms.append(
            (members[:, one].ravel() >> 1, members[:, other].ravel() >> 1, weights.ravel(), constant)
        )
    return terms


def enumerated(graph: Graph, meter: Meter) -> Array:
    require(graph.size <= MAX_ENUMERATED, "there are too many vertices to enumerate")
    bits = graph.total.bit_length() << graph.size
    require(bits <= 2**30, "the weights have too many digits to enumerate")
    meter.charge(30 * bits if graph.weights.dtype == object else 200 << graph.size)
    return graph.every_cut()


def _remainder_bound(graph: Graph, leaf: Fields, meter: Meter) -> int:
    method = leaf.text("method")
    if method == "signs":
        return graph.positive_weight
    if method == "enumeration":
        return int(enumerated(graph, meter).max())
    require(graph.total < 2**900, "the weights are too large for floating point")
    if method == "diagonal":
        diagonal = leaf.integers("diagonal", (graph.size,))
        require(_is_definite(diagonal, graph, meter), "the matrix is not proven positive definite")
        return (2 * int(graph.weights.sum()) + int(diagonal.sum(dtype=object))) // 4
    require(method == "peak", "the method is unknown")
    sides = leaf.indices("sides", (graph.size,), 2)
    gains = graph.gains(sides)
    free = components(graph.size, graph.tails, graph.heads) != np.arange(graph.size)
    inner, position = free[graph.tails] & free[graph.heads], np.cumsum(free) - 1
    grounded = Graph(
        int(free.sum()), position[graph.tails[inner]], position[graph.heads[inner]], gains[inner]
    )
    require(_is_definite(-graph.at_vertices(gains)[free], grounded, meter), "the cut is not proven the peak")
    return graph.value(sides)


def _is_definite(diagonal: Array, graph: Graph, meter: Meter) -> bool:
    """Whether the diagonal plus the weighted adjacency matrix is positive definite."""
    diagonal, values = diagonal.astype(np.float64), graph.weights.astype(np.float64)
    conversion = 4 * ROUNDOFF * (np.abs(diagonal) + graph.at_vertices(np.abs(values)))
    return is_sparse_definite(diagonal, graph.tails, graph.heads, values, conversion, meter.charge)
