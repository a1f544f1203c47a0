"""A decision diagram of all tours below a target weight, by dynamic programming over the cities in some order.

Each city in turn chooses its edges to later cities. What the choices so far mean for the rest is a *state*: for each
later city, whether it has no edge yet, both edges, or is the end of a path, and then which city is the other end.
Choices that lead to the same state have the same completions, and share a node.

A dual splits a tour's weight into its bound and terms that are never negative: the reduced weights of the edges on
the wrong side, and each cut's multiplier times its slack. Choices whose terms already fill the gap to the target are
dropped.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import require
from prsolve.check.tsp.diagram import Layer
from prsolve.check.tsp.duals import Cut, Edges, least_crossings
from prsolve.core.numbers import Array

MAX_ARCS = 12_000_000
MAX_CELLS = 40_000_000
"""The limit on the size of one layer's tables."""
_FULL = -1
_MAX_COUNT = 40
_MAX_SLACK = 8
_MIXERS = np.cumprod(np.full(2048, 0x9E3779B97F4A7C15, np.uint64))


class Priced(NamedTuple):
    """The edges that are left, under a dual."""

    edges: Edges
    reduced: Array
    cuts: Sequence[Cut]
    multipliers: Array
    gap: int


class _Slacks:
    """Lower bounds on the slack of the cuts, from the crossings so far.

    A tour crosses a set's border an even number of times, at least twice. Within a tooth that it crosses only twice,
    it must cross the handle's border. So a comb has a *part* for each tooth, which counts the crossings of the tooth
    and those of the handle within it and comes to at least 3, and a part for the other crossings of the handle.
    """

    def __init__(self, priced: Priced) -> None:
        tails, heads = priced.edges.tails, priced.edges.heads
        parts, owners, floors = [np.zeros((0, 2, len(tails)), bool)], [], []
        for number, cut in enumerate(priced.cuts):
            leaves, within = cut[:, tails] ^ cut[:, heads], cut[1:, tails] & cut[1:, heads]
            part = np.zeros((len(cut), 2, len(tails)), bool)
            if len(cut) == 1:
                part[0, 0] = leaves[0]
            else:
                part[0, 1], part[1:, 0], part[1:, 1] = (
                    leaves[0] & ~within.any(axis=0),
                    leaves[1:],
                    leaves[0] & within,
                )
            parts.append(part)
            owners += [number] * len(cut)
            floors += [2] + [3] * (len(cut) - 1)
        self.by_edge = np.zeros((len(tails) + 1, len(owners), 2), np.int8)
        self.by_edge[:-1] = np.concatenate(parts).transpose(2, 0, 1)
        self.owners, self.floors = np.array(owners, np.int64), np.array(floors, np.int8)
        # The handle's part has no border of its own, and so counts 2 too many.
        self.least = np.array([least_crossings(cut) + 2 * (len(cut) > 1) for cut in priced.cuts], np.int32)
        self.multipliers = np.minimum(priced.multipliers, priced.gap)

    def cost(self, counts: Array, parts: Array) -> Array:
        """Of the cuts with these parts, for each row of their counts."""
        border = counts[..., 0]
        terms = np.maximum(np.maximum(border + (border & 1), 2) + counts[..., 1], self.floors[parts])
        cuts = np.unique(self.owners[parts])
        totals = (terms.astype(np.float32) @ (self.owners[parts, None] == cuts).astype(np.float32)).astype(
            np.int32
        )
        return np.minimum(totals + (totals & 1) - self.least[cuts], _MAX_SLACK) @ self.multipliers[cuts]


class _Sweep:
    """The cities are numbered in the order of the sweep. A state has the counts and terms of its lightest path."""

    def __init__(self, priced: Priced, order: Array) -> None:
        edges, self.gap, self.size = priced.edges, priced.gap, len(order)
        ends = np.argsort(order)[np.array([edges.tails, edges.heads])]
        self.first, self.second = ends.min(axis=0), ends.max(axis=0)
        self.reduced, self.weights = (
            np.where(edges.forced, -2 * self.gap, priced.reduced),
            np.r_[edges.weights, 0],
        )
        self.slacks = _Slacks(priced)
        last = np.full(len(priced.cuts), -1)
        crossing, parts = np.nonzero(self.slacks.by_edge.any(axis=2))
        np.maximum.at(last, self.slacks.owners[parts], self.first[crossing])
        self.last = last[self.slacks.owners]
        self.touching = [np.flatnonzero((ends == city).any(axis=0)) for city in range(self.size)]
        self.ahead = np.array([self._least_ahead(city, 0) for city in range(self.size)])
        self.front: Array = np.empty(0, np.int16)
        self.parts: Array = np.empty(0, np.int64)
        self.met = np.zeros(self.size, bool)
        self.mates, self.counts = np.empty((1, 0), np.int16), np.empty((1, 0, 2), np.int8)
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
        require(len(states) * max(none, 1) <= MAX_CELLS, "a layer of the sweep has too many choices")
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

        slacks = self.slacks
        touched = np.flatnonzero(
            np.isin(slacks.owners, slacks.owners[slacks.by_edge[edges].any(axis=(0, 2))])
        )
        kept = np.flatnonzero(self.last[self.parts] >= city)
        parts = np.r_[self.parts[kept], touched[~np.isin(touched, self.parts)]]
        require(
            len(states) * (len(parts) + len(self.front)) <= 8 * MAX_CELLS, "a layer of the sweep is too wide"
        )
        counts = np.zeros((len(self.mates), len(parts), 2), np.int8)
        counts.view(np.int16)[:, : len(kept)] = self.counts.view(np.int16)[:, kept]
        places = np.flatnonzero(np.isin(parts, touched))
        local = counts.view(np.int16).take(places, axis=1).view(np.int8)
        added = slacks.by_edge[pairs][:, :, parts].sum(axis=1, dtype=np.int8)
        spent -= slacks.cost(local, parts[places])[states]
        spent += slacks.cost(local[states] + added.take(places, axis=1)[choices], parts[places])
        states, choices, spent = (each[spent < self.gap] for each in (states, choices, spent))

        mates, heads = self.mates[states], np.r_[self.second, -1][pairs]
        valid = self._joined(city, mates, heads[choices, 0]) & self._joined(city, mates, heads[choices, 1])
        states, choices, spent, mates = states[valid], choices[valid], spent[valid], mates[valid]
        paid = self.paid[states] + self.weights[pairs].sum(axis=1)[choices]
        targets, lightest = _merged(mates, paid)
        rest = np.flatnonzero(self.front != city)
        self.front, self.mates = self.front[rest], mates[lightest].take(rest, axis=1)
        self.spent, self.paid, self.parts = spent[lightest], paid[lightest], parts
        self.counts = np.minimum(counts[states[lightest]] + added[choices[lightest]], _MAX_COUNT)
        return Layer(states.astype(np.int32), targets, choices.astype(np.int32), pairs)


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
    """The last layer ends in one node. `watch` hears how many arcs each layer has, and may raise."""
    sweep, layers, arcs = _Sweep(priced, order), [], 0
    for city in range(len(order)):
        layers.append(sweep.layer(city))
        arcs += len(layers[-1].sources)
        require(arcs <= MAX_ARCS, "the sweep has too many arcs")
        watch(len(layers[-1].sources))
    return layers
