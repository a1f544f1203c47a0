"""Finding cuts for the LP: subtours, those that it has had before, and new combs."""

import numpy as np

from prsolve.check.tsp.public import is_valid, least_crossings
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.separation import Support, code_of, combs, subtours
from prsolve.problems.tsp.relaxations.tightening import crossings, tightened
from prsolve.problems.tsp.relaxations.tour_lp import TourLp

_MAX_FROM_POOL = 30
_POOL_ENTRIES = 6_000_000
_NEARLY_VIOLATED = 0.3
_TIGHTENED_PER_EFFORT = 4


class Cutter:
    def __init__(self, lp: TourLp, rng: np.random.Generator) -> None:
        self.lp, self.rng = lp, rng
        room = _POOL_ENTRIES // lp.size
        self._codes, self._floors = np.zeros((room, lp.size), np.int16), np.zeros(room)
        self._numbers = np.zeros(room, np.int64)
        """The latest cuts, in a ring: as `code_of` gives them, their least crossings, and their numbers in the LP."""
        self._known = 0

    def cut(self, support: Support, effort: int, budget: Budget) -> int:
        """Add cuts that the solution violates, and return how many. The effort goes into combs."""
        lp, lacking, enough = self.lp, self._lacking(support), 10 + self.lp.size // 20
        violated = np.flatnonzero((lacking > 0.005) & ~np.isin(self._numbers[: len(lacking)], lp.rows))
        if added := len(chosen := violated[np.argsort(-lacking[violated])[:_MAX_FROM_POOL]]):
            lp.activate(self._numbers[chosen])
        added += lp.add_cuts(subtours(support, self.rng, 1))
        near = np.flatnonzero((lacking > -_NEARLY_VIOLATED) & (self._floors[: len(lacking)] > 2))
        if effort and len(near):
            codes = self._codes[self.rng.permutation(near)[: _TIGHTENED_PER_EFFORT * effort]]
            added += lp.add_cuts(tightened(support, codes, enough, self.rng))
        for attempt in range(effort):
            if budget.expired or (attempt and added >= enough):
                break
            found = combs(support, self.rng, self.rng.uniform(0.3, 1) if attempt or added else 0)
            added += lp.add_cuts(list(filter(is_valid, found)))
        return added

    def _lacking(self, support: Support) -> Array:
        """By how much each cut of the pool is violated."""
        for number in range(self._known, len(self.lp.cuts)):
            cut, row = self.lp.cuts[number], number % len(self._codes)
            self._codes[row], self._floors[row], self._numbers[row] = (
                code_of(cut),
                least_crossings(cut),
                number,
            )
        self._known = len(self.lp.cuts)
        lacking = self._floors[: self._known].copy()
        _subtract_crossings(self._codes, support.tails, support.heads, support.values, lacking)
        return lacking


@kernel(_nrt=False)
def _subtract_crossings(codes: Array, tails: Array, heads: Array, values: Array, totals: Array) -> None:
    for row in range(len(totals)):
        for edge in range(len(tails)):
            one, other = codes[row, np.uint64(tails[edge])], codes[row, np.uint64(heads[edge])]
            if one != other:
                totals[row] -= values[edge] * crossings(one, other)
