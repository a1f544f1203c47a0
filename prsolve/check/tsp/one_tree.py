"""The Held-Karp bound over all pairs of cities, without listing them all.

The cities stand in a row with a link between neighbours. If no pair weighs less than the heaviest link
between its two cities, then no spanning tree weighs less than all links together. A pair that does weigh
less is a shortcut, and the bound pays the difference.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.lengths import MAX_WEIGHT, Weights, in_tour
from prsolve.core.distances import Distance
from prsolve.core.numbers import Array, magnitude

FIXED_BONUS = 8 * MAX_WEIGHT
"""Taken off the weight of each fixed edge, and added back to the bound."""
MAX_PAIRS = 250_000_000
_CHUNK = 2**15
_FEW_CITIES = 250
_MAX_AXES = 6
_ABSENT = 2**60
Pairs = Iterator[tuple[Array, Array]]


class Row(NamedTuple):
    potentials: Array
    order: Array
    """The special city, and then the row."""
    links: Array
    penalty: int = 0
    """Added to each edge of the tour, of which any other tour has at most n - 2."""


def row_of(proof: Fields, size: int) -> Row:
    potentials, links = proof.integers("potentials", (size,)), proof.integers("links", (size - 2,))
    order, penalty = proof.indices("order", (size,), size), proof.fraction("penalty")
    require(np.bincount(order).max() == 1, "the order repeats a city")
    require(
        magnitude(potentials) <= MAX_WEIGHT and magnitude(links) <= 16 * MAX_WEIGHT, "a number is too large"
    )
    require(penalty.denominator == 1 and 0 <= penalty <= MAX_WEIGHT, "the penalty is out of range")
    return Row(potentials, order, links, int(penalty))


def own_weights(weights: Weights, penalty: int) -> Array:
    """Of each city's edge to the next one in the tour, as the 1-tree sees it."""
    own = weights.own + penalty
    tails, heads = weights.instance.fixed_edges.T
    own[np.where(weights.following[tails] == heads, tails, heads)] -= FIXED_BONUS
    return own


def special_weights(weights: Weights, row: Row) -> Array:
    """From the special city to every city, potentials included."""
    special, everyone = row.order[0], np.arange(len(row.order))
    own, found = own_weights(weights, row.penalty), weights.plain(row.order[:1], everyone)
    previous = (weights.following == special).argmax()
    found[weights.following[special]], found[previous], found[special] = own[special], own[previous], _ABSENT
    return found + row.potentials + row.potentials[special]


def row_total(weights: Weights, row: Row) -> int:
    """The bound if there is no shortcut."""
    ends = np.partition(special_weights(weights, row), 1)[:2]
    constant = FIXED_BONUS * len(weights.instance.fixed_edges) - row.penalty * (len(row.order) - 2)
    return integer_sum(row.links) + integer_sum(ends) - 2 * integer_sum(row.potentials) + constant


def one_tree_bound(weights: Weights, row: Row) -> int:
    """No tour weighs less; with a penalty, none but the weights' own tour."""
    return row_total(weights, row) - sum(integer_sum(savings) for *_, savings in shortcuts(weights, row))


def shortcuts(weights: Weights, row: Row) -> Iterator[tuple[Array, Array, Array]]:
    """In batches, some of them empty: the two cities of each shortcut, and what it saves."""
    size, instance = len(row.order), weights.instance
    place = np.empty(size, np.int64)
    place[row.order] = np.arange(size) - 1
    heaviest, potentials = _Heaviest(row.links), row.potentials

    def saving(tails: Array, heads: Array, weight: Array) -> tuple[Array, Array, Array]:
        one, other = place[tails], place[heads]
        links = heaviest.between(np.minimum(one, other), np.maximum(one, other))
        savings = links - weight - potentials[tails] - potentials[heads]
        kept = np.flatnonzero(savings > 0)
        return tails[kept], heads[kept], savings[kept]

    cities = row.order[1:]
    tails = cities[weights.following[cities] != row.order[0]]
    yield saving(tails, weights.following[tails], own_weights(weights, row.penalty)[tails])
    rule = instance.distance
    boxed = (
        size > _FEW_CITIES
        and not instance.is_path
        and not instance.ranges
        and instance.points.shape[1] <= _MAX_AXES
    )
    examined = 0
    for tails, heads in _close_pairs(weights, rule, row, heaviest) if rule and boxed else _all_pairs(cities):
        examined += len(tails)
        require(examined <= MAX_PAIRS + 1000 * size, "too many pairs would have to be examined")
        tails, heads, savings = saving(tails, heads, weights.plain(tails, heads))
        other = ~in_tour(weights.following, tails, heads)
        yield tails[other], heads[other], savings[other]


class _Heaviest:
    """The heaviest link between two places, from a table of the stretches whose length is a power of two."""

    def __init__(self, links: Array) -> None:
        self._table = np.empty((len(links).bit_length(), len(links) + 1), np.int64)
        self._table[:] = np.r_[links, 0]
        for level in range(1, len(self._table)):
            half, below = 1 << (level - 1), self._table[level - 1]
            np.maximum(below[:-half], below[half:], out=self._table[level, :-half])

    def between(self, first: Array, last: Array) -> Array:
        """Anything, where `last` is not after `first`."""
        level = np.frexp(np.maximum(last - first, 1))[1].astype(np.int64) - 1
        start = level * self._table.shape[1]
        return np.maximum(self._table.take(start + first), self._table.take(start + last - (1 << level)))


def _all_pairs(cities: Array) -> Pairs:
    """Each city with the one a number of steps ahead of it, around a circle."""
    size = len(cities)
    twice, steps = np.r_[cities, cities], np.arange(1, (size + 1) // 2)
    for batch in np.array_split(steps, max(1, min(len(steps), size * len(steps) // _CHUNK))):
        yield np.tile(cities, len(batch)), twice[batch[:, None] + np.arange(size)].ravel()
    if size % 2 == 0:
        yield cities[: size // 2], cities[size // 2 :]


def _close_pairs(weights: Weights, rule: Distance, row: Row, heaviest: _Heaviest) -> Pairs:
    """The pairs that nested boxes cannot rule out. Box b of one level holds 2b and 2b + 1 of the next."""
    cities = row.order[1:]
    points = rule.embedded(weights.instance.points)[cities]
    depth = (len(cities) - 1).bit_length()
    slots = np.arange(1 << depth) * len(cities) >> depth  # places in the row, some twice
    for level in range(depth):
        boxes = slots.reshape(1 << level, -1)
        if boxes.shape[1] > 2:
            inside = [axis[boxes] for axis in points.T]
            widest = np.argmax([np.ptp(axis, axis=1) for axis in inside], axis=0)
            halves = np.argpartition(np.choose(widest[:, None], inside), boxes.shape[1] // 2, axis=1)
            slots = np.take_along_axis(boxes, halves, axis=1).ravel()
    potentials = np.full(len(slots), _ABSENT)
    firsts = np.unique(slots, return_index=True)[1]
    potentials[firsts] = row.potentials[cities[slots[firsts]]]
    least, most = [(points[slots], slots, potentials)], [(points[slots], slots)]
    for _ in range(depth):
        least.insert(0, tuple(np.minimum(part[::2], part[1::2]) for part in least[0]))
        most.insert(0, tuple(np.maximum(part[::2], part[1::2]) for part in most[0]))
    pending = [
        (level, np.arange(0, 1 << level, 2), np.arange(1, 1 << level, 2)) for level in range(1, depth + 1)
    ]
    while pending:
        level, one, other = pending.pop()
        if len(one) > _CHUNK:
            pending += [(level, *part) for part in zip(np.array_split(one, 4), np.array_split(other, 4))]
            continue
        (low, first, potential), (high, last) = least[level], most[level]
        pull = potential[one] + potential[other]
        if level == depth:
            present = pull < _ABSENT // 2
            yield cities[slots[one[present]]], cities[slots[other[present]]]
            continue
        gaps = np.maximum(low.take(one, 0) - high.take(other, 0), low.take(other, 0) - high.take(one, 0))
        links = heaviest.between(np.minimum(first[one], first[other]), np.maximum(last[one], last[other]))
        close = weights.across(rule, np.maximum(gaps, 0)) + pull < links
        one, other = 2 * one[close], 2 * other[close]
        pending.append(
            (level + 1, np.r_[one, one, one + 1, one + 1], np.r_[other, other + 1, other, other + 1])
        )
