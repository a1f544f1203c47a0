"""The sets of open sites that a possible optimum can have, and which sites can then serve which clients."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from prsolve.check.clustering.grid import Grid
from prsolve.check.clustering.scenarios import SiteScenarios
from prsolve.check.clustering.tree import CLOSED, FREE, OPEN, relax, site_values, work_of
from prsolve.core.numbers import Array

MAX_LISTING_WORK = 10**10
_BATCH = 2**17


class TooMany(Exception):
    pass


class SiteSets:
    """A set is a row of sites, filled up with a void site that serves nobody. `reach` is k-center's radius."""

    def __init__(
        self, scenarios: SiteScenarios, reach: float | None, stop: Callable[[], bool] = lambda: False
    ) -> None:
        low, high, least_opening, most_opening = scenarios.tables()
        self.view, self.reach, self.stop, self.work, self.void = scenarios.view, reach, stop, 0, len(low)
        self.low, self.high = (np.vstack([each, np.full(each.shape[1], np.inf)]) for each in (low, high))
        self.least_opening, self.most_opening = np.r_[least_opening, 0], np.r_[most_opening, 0]

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_LISTING_WORK or self.stop():
            raise TooMany

    def _settle(self, status: Array) -> bool:
        """Khumawala's rules: close a site that cannot pay, and open one that must. False on a clash."""
        active, opened = np.flatnonzero(status), np.flatnonzero(status == OPEN)
        if len(active) < 2:
            return bool(len(active))
        self._spend(6 * len(active) * self.low.shape[1])
        low, high, free = self.low[active], self.high[active], status[active] == FREE
        fallback = np.broadcast_to(self.high[opened].min(axis=0, initial=np.inf), low.shape).copy()
        fallback[~free] = _least_of_others(high[None, ~free])[0] if len(opened) else np.inf
        with np.errstate(invalid="ignore"):
            useless = np.fmax(fallback - low, 0).sum(axis=1) < self.least_opening[active]
            needed = np.fmax(_least_of_others(low[None])[0] - high, 0).sum(axis=1) > self.most_opening[active]
        status[active[free & useless]], status[active[free & needed]] = CLOSED, OPEN
        return not (useless & (needed | ~free)).any()

    def within(self, grid: Grid, status: Array, prices: Array, cutoff: int) -> Array:
        """Every set that agrees with the status, and costs at most the cutoff on the grid."""
        found, waiting = [], [(status.copy(), prices)]
        while waiting:
            status, prices = waiting.pop()
            if grid.k is None and not self._settle(status):
                continue
            active, opened = np.flatnonzero(status), np.flatnonzero(status == OPEN)
            self._spend(work_of(grid, len(active)))
            paid = grid.costs[opened].min(axis=0, initial=2**62)
            prices, free = np.minimum(prices, paid), np.flatnonzero(status == FREE)
            if len(opened) + 1 == grid.k and len(opened):
                costs = np.minimum(grid.costs[free], paid).sum(axis=1)
                found += [np.r_[opened, site] for site in free[costs <= cutoff]]
                self._spend(100 * len(prices) * int((costs <= cutoff).sum()))
                continue
            values = site_values(grid, active, prices)
            bound = relax(grid, status, values, int(prices.sum()), cutoff)
            if bound is None or bound > cutoff:
                continue
            if (status[active] == FREE).any():
                site = active[np.where(status[active] == FREE, values, 2**63 - 1).argmin()]
                for state in (CLOSED, OPEN):
                    waiting.append(
                        (np.where(np.arange(len(status)) == site, state, status).astype(np.int8), prices)
                    )
            elif len(opened := np.flatnonzero(status)) == (grid.k or len(opened)) > 0:
                if grid.costs[opened].min(axis=0).sum() + grid.opening[opened].sum() <= cutoff:
                    found.append(opened)
        width = grid.k or max(map(len, found), default=0) + 1
        return np.array(
            [np.r_[each, np.full(width - len(each), self.void)] for each in found], np.int64
        ).reshape(-1, width)

    def _batches(self, sets: Array, entering: int = 1) -> Iterator[slice]:
        cells = sets.shape[1] * entering * self.low.shape[1]
        for start in range(0, len(sets), step := _BATCH // cells + 1):
            self._spend(8 * cells * len(sets[start : start + step]))
            yield slice(start, start + step)

    def _is_improved(self, sets: Array, entering: Array) -> Array:
        """Whether an exchange gains whatever the costs. `entering` is by set, leaving site and choice."""
        low, high = self.low[sets], self.high[sets]
        other_low, other_high = (_least_of_others(each)[:, :, None] for each in (low, high))
        low, high = low[:, :, None], high[:, :, None]
        after = np.minimum(other_high, self.high[entering])
        with np.errstate(invalid="ignore"):
            leaving = np.where((low <= other_high) & (low < np.inf), low - after, np.inf)
            staying = np.where(
                (other_low <= high) & (other_low < np.inf), np.maximum(other_low - after, 0), np.inf
            )
            gains = np.minimum(leaving, staying).sum(axis=3)
        return (gains + self.least_opening[sets][:, :, None] - self.most_opening[entering] > 0).any(
            axis=(1, 2)
        )

    def undominated(self, sets: Array, homes: Array, active: Array) -> Array:
        """Without the sets that a swap improves: first for the site's `home`, and then for any active site."""
        if self.reach is not None or not len(sets):
            return sets
        homes, active = np.r_[homes, self.void], np.r_[active, self.void]
        sets = sets[
            ~np.concatenate(
                [self._is_improved(sets[part], homes[sets[part]][:, :, None]) for part in self._batches(sets)]
            )
        ]
        if not len(sets) or 8 * sets.size * len(active) * self.low.shape[1] > MAX_LISTING_WORK // 4:
            return sets
        return sets[
            ~np.concatenate(
                [
                    self._is_improved(sets[part], active[None, None])
                    for part in self._batches(sets, len(active))
                ]
            )
        ]

    def allowed(self, sets: Array) -> Iterator[tuple[Array, Array]]:
        """For some sets at a time: by set, site and client, whether a possible optimum may use that pair."""
        for part in self._batches(sets):
            chosen = sets[part]
            limit = self.high[chosen].min(axis=1, keepdims=True) if self.reach is None else self.reach
            allowed = (self.low[chosen] <= limit) & (self.low[chosen] < math.inf)
            if self.view.self_served:
                rows = np.arange(len(chosen))[:, None]
                allowed[rows, :, chosen] = np.eye(chosen.shape[1], dtype=bool)
            yield chosen, allowed


def _least_of_others(costs: Array) -> Array:
    """For each site of a set, each client's least cost at the other sites."""
    two = np.partition(np.concatenate([costs, np.full_like(costs[:, :1], np.inf)], axis=1), 1, axis=1)[:, :2]
    return np.where(costs == two[:, :1], two[:, 1:], two[:, :1])
