"""Lower bounds on the slack of cuts, from the edges that a sweep has taken so far.

A tour crosses a set's border an even number of times, and at least twice. If it crosses the border of a domino's
parts 1 and 2 together only twice, it must also cross the middle between them. So the crossings of that border, and
those *within* it, come to at least 3. Whatever exceeds these floors is a cut's *surplus*, as are its odd edges. The
slack is even, and the dominoes' floors fall short of the bound by 1, so the slack is at least the surplus rounded
down.
"""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.tsp.cuts import Cut, odd_edges
from prsolve.core.numbers import Array

_MAX_SURPLUS = 8
_MAX_COUNT = 16
"""A set that is crossed this often has filled its cut's surplus, so further crossings need no counting."""


class Step(NamedTuple):
    """What one city's choices touch: the borders of some sets, the middles within them, and their cuts' surpluses."""

    columns: Array
    fresh: Array
    """Which of them no earlier city has touched."""
    added: Array
    """A row per choice."""
    floors: Array
    owners: Array
    """A matrix from the sets to the cuts."""
    multipliers: Array

    def taken(self, rows: Array, states: Array, choices: Array) -> tuple[Array, Array]:
        """The new counters of each state under its choice, and what the cuts then cost more."""
        sets, before = len(self.floors), rows.take(self.columns, axis=1) * ~self.fresh
        after = before[states] + self.added[choices]
        rise = self._excess(after) - self._excess(before)[states]
        after[:, 2 * sets :] = np.minimum(
            rise.astype(np.float32) @ self.owners + after[:, 2 * sets :], _MAX_SURPLUS
        )
        np.minimum(after, _MAX_COUNT, out=after)
        old, new = ((each[:, 2 * sets :] & ~1) @ self.multipliers for each in (before, after))
        return after, new - old[states]

    def _excess(self, counters: Array) -> Array:
        border, within = counters[:, : len(self.floors)], counters[:, len(self.floors) : 2 * len(self.floors)]
        return np.maximum(np.maximum(border + 1 & ~1, 2) + within, self.floors)


class Slacks:
    """Each state has a row of counters. One keeps its column from the first level that touches it to the last."""

    def __init__(
        self, cuts: Sequence[Cut], multipliers: Array, tails: Array, heads: Array, levels: Array
    ) -> None:
        nothing = np.zeros((0, len(tails)), bool)
        borders, withins, others, owners, floors = [nothing], [nothing], [nothing], [], []
        for number, cut in enumerate(cuts):
            ends, sets = (cut.take(tails, axis=1), cut.take(heads, axis=1)), cut[1:] if len(cut) > 1 else cut
            differences = ends[0] ^ ends[1]
            borders.append(((ends[0] > 0) ^ (ends[1] > 0))[-len(sets) :])
            withins.append(differences[-len(sets) :] == 3)
            others.append(odd_edges(differences)[None] & (len(cut) > 1))
            owners += [number] * len(sets)
            floors += [2 + (len(cut) > 1)] * len(sets)
        self.owners = np.array(owners, np.int64)
        self.floors = np.array(floors, np.int8)
        self.multipliers = multipliers
        self.by_edge = np.zeros((len(tails) + 1, 2 * len(owners) + len(cuts)), np.int8)
        self.by_edge[:-1] = np.concatenate([*borders, *withins, *others]).T
        self.touched = [
            self._touched(np.flatnonzero(levels == level)) for level in range(levels.max(initial=0) + 2)
        ]
        self.opened, closed = np.full((2, self.by_edge.shape[1]), -1)
        for level, counters in enumerate(self.touched):
            self.opened[counters[closed[counters] < 0]], closed[counters] = level, level
        self.columns, self.width = _columns(self.opened, closed)

    def _touched(self, edges: Array) -> Array:
        hit, count = np.asarray(self.by_edge[edges].any(axis=0)), len(self.owners)
        sets, cuts = np.flatnonzero(hit[:count] | hit[count : 2 * count]), hit[2 * count :]
        cuts[self.owners[sets]] = True
        return np.r_[sets, count + sets, 2 * count + np.flatnonzero(cuts)]

    def step(self, level: int, pairs: Array) -> Step:
        """`pairs` has the two edges of each choice."""
        counters, count = self.touched[min(level, len(self.touched) - 1)], len(self.owners)
        sets, cuts = counters[counters < count], counters[counters >= 2 * count] - 2 * count
        added = self.by_edge[pairs[..., None], counters].sum(axis=1, dtype=np.int8)
        owners = (self.owners[sets, None] == cuts).astype(np.float32)
        fresh = self.opened[counters] == level
        return Step(self.columns[counters], fresh, added, self.floors[sets], owners, self.multipliers[cuts])


def _columns(opened: Array, closed: Array) -> tuple[Array, int]:
    """A column for each span of levels, such that spans in one column do not overlap."""
    columns = np.zeros(len(opened), np.int64)
    busy: list[tuple[int, int]] = []
    for counter in np.argsort(opened, kind="stable").tolist():
        reused = busy and busy[0][0] < opened[counter]
        columns[counter] = column = heapq.heappop(busy)[1] if reused else len(busy)
        heapq.heappush(busy, (int(closed[counter]), column))
    return columns, len(busy)
