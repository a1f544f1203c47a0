"""Lin-Kernighan under other distances within the ranges. It suggests tours, and proves nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from prsolve.check.tsp.public import Legs, TourScenarios, edges_outside, following_in, in_tour
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.tsp.arrays import Geometry, SpatialIndex
from prsolve.problems.tsp.heuristics.local_search import Improver
from prsolve.problems.tsp.instance import Tsp

_LOCAL_KICKS = 12
_CHANGES_PER_PROOF = 8
_TRIES_PER_PROOF = 40
"""Changes are gathered before they are proven, which takes far longer than trying a leg."""


class Guesser:
    def __init__(self, scenarios: TourScenarios) -> None:
        low, high, _ = scenarios.listed
        self.space = SpatialIndex(Tsp.from_view(scenarios.reweighted(low)), Budget())
        self.low, self.high = self.space.penalised(low), self.space.penalised(high)

    def _corner(self, tour: Array, own: Array, others: Array) -> Geometry:
        """One table for the tour's edges, and another for the rest."""
        return self.space.overridden(
            self.space.plain._replace(table=others), tour, own[tour, np.roll(tour, -1)]
        )

    def _improved(self, geometry: Geometry, start: Array, run: Run, patience: int) -> Array:
        improver = Improver(self.space, start, run.inner(), geometry)
        improver.descend()
        improver.kick(patience=patience)
        return improver.solution

    def best_in(self, table: Array, starts: Sequence[Array], run: Run, patience: int) -> Array:
        start = min(starts, key=lambda tour: table[tour, np.roll(tour, -1)].sum())
        geometry = self.space.overridden(self.space.plain._replace(table=table), start[:0], np.empty(0))
        return self._improved(geometry, start, run, patience)

    def reply_to(self, shares: Array, starts: Sequence[Array], run: Run) -> Array:
        """A short tour in the best scenario of a mixture that uses each edge by its share."""
        return self.best_in(self.high - shares * (self.high - self.low), starts, run, 100)

    def against(self, tails: Array, heads: Array, starts: Sequence[Array], run: Run) -> Array:
        """A short tour when some edges are at the top of their ranges, and all others at the bottom."""
        table = self.low.copy()
        table[tails, heads] = table[heads, tails] = self.high[tails, heads]
        return self.best_in(table, starts, run, 3 * self.space.size)

    def avoiding(self, legs: Legs, wanted: Array, tour: Array, run: Run) -> Iterator[Array]:
        """From a possible optimum, tours that drop ever more wanted legs and still seem to be optimal."""
        changed = 0
        for tried, leg in enumerate(run.rng.permutation(np.flatnonzero(wanted)).tolist(), 1):
            ends = np.array([legs.tails[leg], legs.heads[leg]])
            if run.budget.expired:
                break
            if (
                in_tour(following_in(tour), *ends[:, None])
                and (moved := self._dropping(ends, tour, run)) is not None
            ):
                tour, changed = moved, changed + 1
            if changed and (changed >= _CHANGES_PER_PROOF or tried % _TRIES_PER_PROOF == 0):
                yield tour
                changed = 0
        if changed:
            yield tour

    def _dropping(self, ends: Array, tour: Array, run: Run) -> Array | None:
        geometry = self._corner(tour, self.high, self.low)
        for city, other in (ends, ends[::-1]):
            side = 2 + int(geometry.special[city, 1] == other)
            if geometry.special[city, side] < 0:  # a fixed edge
                return None
            geometry.special[city, side] += self.high[tour, np.roll(tour, -1)].sum()
        moved = self._near(ends, geometry, tour, run)
        for _ in range(2):
            if in_tour(following_in(moved), *ends[:, None]) or self.space.instance.uses_missing(moved):
                return None
            gained = edges_outside(moved, tour)
            settled = self._near(gained[0], self._corner(moved, self.low, self.high), moved, run)
            if not len(edges_outside(settled, moved)[0]):
                return (
                    moved if self.low[gained].sum() <= self.high[edges_outside(tour, moved)].sum() else None
                )
            moved = settled
        return None

    def _near(self, cities: Array, geometry: Geometry, tour: Array, run: Run) -> Array:
        improver = Improver(self.space, tour, run.inner(), geometry)
        improver.polish(cities, _LOCAL_KICKS)
        return improver.solution
