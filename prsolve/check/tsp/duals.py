"""Multipliers for the degrees and for cuts bound every tour that keeps to some edges."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import require
from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.cuts import Cut, counts, least_count
from prsolve.check.tsp.lengths import MAX_WEIGHT, Weights, following_in, in_tour
from prsolve.core.numbers import Array, magnitude

MAX_WORK = 20_000_000_000
_FEW_EDGES_PER_CITY = 64
_MAX_REMEMBERED = 20_000_000


class Dual(NamedTuple):
    potentials: Array
    cuts: Array
    multipliers: Array
    """For those cuts."""
    penalties: Array
    """For the first listed tours, with each of which any other tour shares at most n - 2 edges."""
    ray: bool
    """Whether it shows that there is no tour at all, whatever the weights."""


Borders = Mapping[int, bool]
"""For some cuts of one set, whether the tours in question cross its border at least four times, or just twice."""
NO_BORDERS: Borders = {}


def in_range(dual: Dual, cuts: Sequence[Cut], borders: Borders = NO_BORDERS) -> bool:
    """Whether only equations have negative multipliers, and the reduced weights stay within 64 bits."""
    pairs, penalties = list(zip(dual.cuts.tolist(), dual.multipliers.tolist())), dual.penalties.tolist()
    signed = all(amount >= 0 or borders.get(cut) is False for cut, amount in pairs)
    total = sum(abs(amount) * len(cuts[cut]) for cut, amount in pairs) + sum(penalties)
    return (
        signed
        and min(penalties, default=0) >= 0
        and max(4 * magnitude(dual.potentials), total) <= 4 * MAX_WEIGHT
    )


class Edges:
    """The edges that a tour lighter than the target may still use; `forced` marks those that it must."""

    def __init__(self, weights: Weights, max_work: float = np.inf) -> None:
        self.size, self.max_work = len(weights.tour), max_work
        self.work = self._remembered = 0
        """The operations spent on pricing."""
        self._entries: dict[int, tuple[Cut, Array, Array]] = {}
        self.tails, self.heads = np.triu_indices(self.size, 1)
        if (missing := weights.instance.missing) is not None:
            self.tails, self.heads = np.nonzero(np.triu(~missing, 1))
        batches = (
            np.array_split(end, 1 + len(end) * (weights.instance.points.shape[1] + 1) // 2**18)
            for end in (self.tails, self.heads)
        )
        self.weights = np.concatenate([weights.between(*batch) for batch in zip(*batches)])
        self.keys = self.tails * self.size + self.heads
        self.forced = np.zeros(len(self.keys), bool)
        self.forced[self.find(*weights.instance.fixed_edges.T)] = True

    def find(self, tails: Array, heads: Array) -> Array:
        """Each edge's position, or -1 if it is gone."""
        keys = np.minimum(tails, heads) * self.size + np.maximum(tails, heads)
        found = np.searchsorted(self.keys, keys)
        present = found < len(self.keys)
        present[present] = self.keys[found[present]] == keys[present]
        return np.where(present, found, -1)

    def price(
        self,
        dual: Dual,
        cuts: Sequence[Cut],
        tours: Sequence[Array],
        low: Array,
        high: Array,
        borders: Borders = NO_BORDERS,
    ) -> tuple[int, Array]:
        """A bound on the unlisted tours with the `low` edges and only `high` ones, and the reduced weights."""
        used = [cuts[cut] for cut in dual.cuts.tolist()]
        reduced = (
            (0 if dual.ray else self.weights) - dual.potentials[self.tails] - dual.potentials[self.heads]
        )
        self._spend((30 + 10 * len(dual.penalties)) * len(reduced))
        if used:
            reduced -= self._weighted_counts(used, dual.multipliers)
        bound = 2 * integer_sum(dual.potentials)
        for number, cut, amount in zip(dual.cuts.tolist(), used, dual.multipliers.tolist()):
            bound += (4 if borders.get(number) else least_count(cut)) * amount
        for tour, penalty in zip(tours, dual.penalties.tolist()):
            if penalty:
                reduced[in_tour(following_in(tour), self.tails, self.heads)] += penalty
                bound -= penalty * (self.size - 2)
        return bound + integer_sum(reduced[low | (high & (reduced < 0))]), reduced

    def _spend(self, work: int) -> None:
        self.work += work
        require(self.work <= self.max_work, "the proof is too long")

    @property
    def are_few(self) -> bool:
        return len(self.keys) <= _FEW_EDGES_PER_CITY * self.size

    def _weighted_counts(self, cuts: Sequence[Cut], amounts: Array) -> Array:
        """For each edge, its coefficients times the amounts. Sums on the way may wrap around; the results do not."""
        totals = np.zeros(len(self.keys) if self.are_few else self.size**2, np.int64)
        for cut, amount in zip(cuts, amounts):
            _, places, values = self._entries.get(id(cut)) or self._remember(cut)
            self._spend(len(places))
            totals[places] += values * amount
        if self.are_few:
            return totals
        table, place = totals.reshape(self.size, -1), np.argsort(self._route)
        np.cumsum(table, axis=1, out=table)
        for above, row in zip(table, table[1:]):
            row += above
        return totals[place[self.tails] * self.size + place[self.heads]]

    def _remember(self, cut: Cut) -> tuple[Cut, Array, Array]:
        if self._remembered > _MAX_REMEMBERED:
            self._entries, self._remembered = {}, 0
        places, values = self._on_edges(cut) if self.are_few else self._on_runs(cut)
        self._remembered += int(np.count_nonzero(values))
        return self._entries.setdefault(id(cut), (cut, places[values != 0], values[values != 0]))

    def _on_edges(self, cut: Cut) -> tuple[Array, Array]:
        touched = cut.max(axis=0) > 0
        near = np.flatnonzero(touched[self.tails] | touched[self.heads])
        self._spend(len(self.keys) + len(cut) * len(near))
        return near, counts(cut, self.tails[near], self.heads[near])

    def _on_runs(self, cut: Cut) -> tuple[Array, Array]:
        """Along a route, a cut has few runs of equal cities. So its table of pairs has few second differences."""
        along = cut.take(self._route, axis=1)
        starts = np.flatnonzero(np.concatenate([[True], (along[:, 1:] != along[:, :-1]).any(axis=0)]))
        self._spend((len(cut) + 10) * len(starts) ** 2)
        rows, columns = starts.repeat(len(starts)), starts[None].repeat(len(starts), axis=0).ravel()
        table = counts(along, rows, columns).reshape(len(starts), -1)
        table[1:] -= table[:-1]
        table[:, 1:] -= table[:, :-1]
        return rows * self.size + columns, table.ravel()

    @cached_property
    def _route(self) -> Array:
        """Always on to the nearest city. Any order would give the same sums."""
        table, route = np.full((self.size, self.size), np.finfo(np.float32).max), [0]
        table[self.tails, self.heads] = table[self.heads, self.tails] = self.weights
        visited = np.zeros(self.size, np.float32)
        while len(route) < self.size:
            visited[route[-1]] = np.inf
            route.append(int((table[route[-1]] + visited).argmin()))
        return np.array(route)

    def reduce(self, gap: int, reduced: Array) -> Array:
        """Drop the edges whose use, and force those whose absence, would cost the gap. Return which are kept."""
        gap = min(gap, 2**62)
        kept = self.forced | (reduced < gap)
        self.forced = (self.forced | (reduced <= -gap))[kept]
        self.tails, self.heads = self.tails[kept], self.heads[kept]
        self.weights, self.keys = self.weights[kept], self.keys[kept]
        self._entries, self._remembered = {}, 0
        return kept
