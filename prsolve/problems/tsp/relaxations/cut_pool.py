"""Finding cuts for the LP: subtours, those that it has had before, and new combs."""

import numpy as np

from prsolve.check.tsp.public import is_valid, least_crossings
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.problems.tsp.relaxations.separation import Support, combs, subtours
from prsolve.problems.tsp.relaxations.tour_lp import TourLp

_MAX_FROM_POOL = 30
_POOL_MEMBERSHIPS = 4_000_000


class Cutter:
    def __init__(self, lp: TourLp, rng: np.random.Generator) -> None:
        self.lp, self.rng = lp, rng
        self._members = np.empty((lp.size, 0), bool)
        """The sets of the latest cuts, a column each."""
        self._owners = np.empty(0, np.int64)
        self._floors = np.empty(0)

    def cut(self, support: Support, effort: int, budget: Budget) -> int:
        """Add cuts that the solution violates, and return how many. The effort goes into combs."""
        lp = self.lp
        added = self._from_pool(support) + lp.add_cuts(subtours(support, self.rng, 1))
        for attempt in range(effort):
            if budget.expired or added >= 10 + lp.size // 20:
                break
            found = combs(support, self.rng, self.rng.uniform(0.3, 1) if attempt else 0)
            added += lp.add_cuts(list(filter(is_valid, found)))
        return added

    def _from_pool(self, support: Support) -> int:
        lp, known = self.lp, len(self._floors)
        if fresh := lp.cuts[known:]:
            room = _POOL_MEMBERSHIPS // lp.size
            self._members = np.hstack([self._members, np.concatenate(fresh).T])[:, -room:]
            owners = np.arange(known, len(lp.cuts)).repeat(list(map(len, fresh)))
            self._owners = np.r_[self._owners, owners][-room:]
            self._floors = np.r_[self._floors, list(map(least_crossings, fresh))]
            if len(self._owners) == room:
                self._floors[: self._owners[0] + 1] = 0
        crossing = self._members[support.tails] ^ self._members[support.heads]
        totals: Array = np.bincount(
            self._owners, support.values.astype(np.float32) @ crossing, len(self._floors)
        )
        lacking = self._floors - totals
        lacking[lp.rows[lp.rows >= 0]] = 0
        chosen = np.flatnonzero(lacking > 0.005)
        chosen = chosen[np.argsort(-lacking[chosen])[:_MAX_FROM_POOL]]
        if len(chosen):
            lp.activate(chosen)
        return len(chosen)
