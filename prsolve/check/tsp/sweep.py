"""A decision diagram of all tours below a target weight, by dynamic programming over the cities in some order.

Each city in turn chooses its edges to later cities. What the choices so far mean for the rest is a *state*: for each
later city, whether it has no edge yet, both edges, or is the end of a path, and then which city is the other end.
Choices that lead to the same state have the same completions, and share a node.

A dual splits a tour's weight into its bound and terms that are never negative: the reduced weights of the edges on
the wrong side, and each cut's multiplier times its slack. Choices whose terms already fill the gap to the target are
dropped.
"""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import require
from prsolve.check.tsp.cuts import Cut
from prsolve.check.tsp.diagram import Layer
from prsolve.check.tsp.duals import Dual, Edges
from prsolve.check.tsp.slacks import Slacks
from prsolve.core.numbers import Array

MAX_ARCS = 12_000_000
MAX_CHOICES = 40_000_000
MAX_CELLS = 600_000_000
"""The limits on the size of one layer's tables."""
MAX_PARTS = 100_000_000
"""The limit on the sets of the cuts times the edges that are left."""
MAX_GAP = 2**49
MAX_TARGET = 2**51
_FULL = -1
_MIXERS = np.cumprod(np.full(2048, 0x9E3779B97F4A7C15, np.uint64))


class Priced(NamedTuple):
    """The edges that are left, under a dual."""

    edges: Edges
    reduced: Array
    cuts: Sequence[Cut]
    multipliers: Array
    gap: int


def priced_for(edges: Edges, dual: Dual, cuts: Sequence[Cut], target: int) -> Priced:
    """A copy of the edges, reduced for the tours below a target. No weight in it is above the target."""
    require(0 <= target <= MAX_TARGET, "the target is out of range for a sweep")
    edges = copy.copy(edges)
    bound, reduced = edges.price(
        dual._replace(ray=False), cuts, (), edges.forced, np.ones(len(edges.keys), bool)
    )
    reduced = reduced[edges.reduce(gap := max(target - bound, 1), reduced)]
    edges.weights = np.minimum(edges.weights, target)
    return Priced(edges, reduced, [cuts[cut] for cut in dual.cuts], dual.multipliers, gap)


class _Sweep:
    """The cities are numbered in the order of the sweep. A state has the counts and terms of its lightest path."""

    def __init__(self, priced: Priced, order: Array) -> None:
        edges, self.gap, self.size = priced.edges, priced.gap, len(order)
        ends = np.argsort(order)[np.array([edges.tails, edges.heads])]
        self.first, self.second = ends.min(axis=0), ends.max(axis=0)
        self.reduced = np.where(edges.forced, -2 * self.gap, priced.reduced)
        self.weights = np.r_[edges.weights, 0]
        cuts, multipliers = priced.cuts, np.minimum(priced.multipliers, self.gap)
        self.slacks = Slacks(cuts, multipliers, edges.tails, edges.heads, self.first)
        self.touching = [np.flatnonzero((ends == city).any(axis=0)) for city in range(self.size)]
        self.ahead = np.array([self._least_ahead(city, 0) for city in range(self.size)])
        self.front: Array = np.empty(0, np.int16)
        self.met = np.zeros(self.size, bool)
        self.mates, self.counts = np.empty((1, 0), np.int16), np.zeros((1, self.slacks.width), np.int8)
        self.spent, self.paid = self.ahead[:, 2].sum(keepdims=True), np.zeros(1, np.int64)

    def _least_ahead(self, city: int, level: int) -> list[int]:
        """Half of what the city's undecided edges must add to the terms, if it needs 0, 1 or 2 more."""
        reduced = sorted(self.reduced[(edges := self.touching[city])[self.first[edges] >= level]].tolist())
        base = -sum(each for each in reduced if each < 0)
        return [
            min((base + sum(reduced[:need])) // 2, self.gap) if need <= len(reduced) else self.gap
            for need in range(3)
        ]

    def _columns(self, cities: Array) -> Array:
        fresh = cities[~self.met[cities]].astype(np.int16)
        self.met[fresh], self.front = True, np.r_[self.front, fresh]
        self.mates = np.hstack([self.mates, np.broadcast_to(fresh, (len(self.mates), len(fresh)))])
        self.column = np.zeros(self.size, np.int64)
        self.column[self.front] = np.arange(len(self.front))
        return self.column[cities]

    def _choose(self, city: int, edges: Array) -> tuple[Array, Array, Array, Array]:
        """The state, two of the edges (or one past them, for none) and the terms of each choice within the gap."""
        cities = np.r_[city, self.second[edges]]
        columns = self._columns(cities)
        mates = self.mates[:, columns]
        needs, everyone = (mates == cities).astype(np.int8) + (mates != _FULL), np.arange(len(cities))
        before = self.ahead[cities]
        self.ahead[cities] = after = np.array([self._least_ahead(each, city + 1) for each in cities.tolist()])
        after[0] = -np.minimum(self.reduced[edges], 0).sum()
        spent = self.spent + (after - before)[everyone, needs].sum(axis=1)
        prices = self.reduced[edges, None] + np.roll(after[1:], 1, axis=1) - after[1:]
        prices[:, 0] = 2**60
        extra, none = prices[everyone[:-1], needs[:, 1:]], len(edges)
        idle = np.flatnonzero((needs[:, 0] == 0) & (spent < self.gap))
        room = self.gap - spent - np.where(needs[:, 0] == 2, extra.min(axis=1, initial=2**60), 0)
        states, one = np.nonzero((extra < room[:, None]) & (needs[:, :1] > 0))
        require(len(states) * max(none, 1) <= MAX_CHOICES, "a layer of the sweep has too many choices")
        partial, twice = spent[states] + extra[states, one], needs[states, 0] == 2
        rows = np.flatnonzero(twice)
        fits = (extra[states[rows]] < (self.gap - partial[rows])[:, None]) & (everyone[:-1] > one[rows, None])
        chosen, other = np.nonzero(fits)
        rows, once = rows[chosen], np.flatnonzero(~twice)
        return (
            np.r_[idle, states[once], states[rows]],
            np.r_[np.full(len(idle), none), one[once], one[rows]],
            np.r_[np.full(len(idle) + len(once), none), other],
            np.r_[spent[idle], partial[once], partial[rows] + extra[states[rows], other]],
        )

    def _joined(self, city: int, mates: Array, heads: Array) -> Array:
        """Add an edge from the city to each state that has a head for it. Return which ones can still be tours."""
        rows, own = np.flatnonzero(heads >= 0), self.column[city]
        theirs = self.column[heads[rows]]
        near, far = mates[rows, own], mates[rows, theirs]
        mates[rows, own] = mates[rows, theirs] = _FULL
        closes, valid = near == heads[rows], np.ones(len(mates), bool)
        valid[rows[closes]] = (mates[rows[closes]] == _FULL).all(axis=1) & self.met.all()
        rows, near, far = rows[~closes], near[~closes], far[~closes]
        mates[rows, self.column[near]], mates[rows, self.column[far]] = far, near
        return valid

    def layer(self, city: int) -> Layer:
        edges = np.flatnonzero(self.first == city)
        states, one, other, spent = self._choose(city, edges)
        codes, choices = np.unique(one * (len(edges) + 1) + other, return_inverse=True)
        pairs = np.r_[edges, len(self.first)][np.column_stack(np.divmod(codes, len(edges) + 1))]

        require(
            len(states) * (self.slacks.width + len(self.front)) <= MAX_CELLS,
            "a layer of the sweep is too wide",
        )
        step = self.slacks.step(city, pairs)
        counts, dearer = step.taken(self.counts, states, choices)
        rows = np.flatnonzero(spent + dearer < self.gap)

        mates, heads = self.mates[states[rows]], np.r_[self.second, -1][pairs][choices[rows]]
        valid = self._joined(city, mates, heads[:, 0]) & self._joined(city, mates, heads[:, 1])
        rows, rest = rows[valid], np.flatnonzero(self.front != city)
        mates = mates[valid]
        paid = self.paid[states[rows]] + self.weights[pairs].sum(axis=1)[choices[rows]]
        targets, lightest = _merged(mates, paid)
        self.front = self.front[rest]
        self.mates = mates[lightest].take(rest, axis=1)
        self.paid = paid[lightest]
        lightest = rows[lightest]
        self.spent, self.counts = (spent + dearer)[lightest], self.counts[states[lightest]]
        self.counts[:, step.columns] = counts[lightest]
        return Layer(states[rows].astype(np.int32), targets, choices[rows].astype(np.int32), pairs)


def _merged(mates: Array, paid: Array) -> tuple[Array, Array]:
    """A node for each row, and each node's lightest row. Hashes only bring equal rows together."""
    padded = np.zeros((len(mates), -(-mates.shape[1] // 4) * 4), "<i2")
    padded[:, : mates.shape[1]] = mates
    words = padded.view("<u8")
    order = np.argsort((words ^ words >> np.uint64(31)) @ _MIXERS[: words.shape[1]], kind="stable")
    words, paid = words[order], paid[order]
    starts = np.r_[True, (words[1:] != words[:-1]).any(axis=1)][: len(order)]
    nodes, targets = np.cumsum(starts) - 1, np.empty(len(order), np.int32)
    targets[order] = nodes
    least = (
        np.flatnonzero(paid == np.minimum.reduceat(paid, np.flatnonzero(starts))[nodes])
        if len(order)
        else order
    )
    return targets, order[least[np.diff(nodes[least], prepend=-1) > 0]]


def swept(priced: Priced, order: Array, watch: Callable[[int], None] = lambda arcs: None) -> list[Layer]:
    """The last layer ends in one node, or is empty. `watch` hears how many arcs each layer has, and may raise."""
    require(np.bincount(order).max() == 1, "the order of the sweep repeats a city")
    require(priced.gap < MAX_GAP, "the dual is too weak for a sweep")
    require(sum(map(len, priced.cuts)) * len(priced.reduced) <= MAX_PARTS, "the sweep has too many cuts")
    sweep, layers, arcs = _Sweep(priced, order), [], 0
    for city in range(len(order)):
        layers.append(sweep.layer(city))
        arcs += len(layers[-1].sources)
        require(arcs <= MAX_ARCS, "the sweep has too many arcs")
        watch(len(layers[-1].sources))
        if not len(sweep.paid):
            break
    return layers
