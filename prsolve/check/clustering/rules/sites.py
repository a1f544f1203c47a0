"""`sites`: an item is stable if it keeps its value for every set of sites that a possible optimum can open.

In S's worst scenario, no possible optimum costs more than S. For k-center, none has a pair whose least cost is above
the greatest radius of another `solution`. Each of the `probes` is a tree which shows that a site must be open,
or closed. With `listed`, the remaining sets are gone through, less those that an exchange always improves.
"""

import math
from dataclasses import dataclass

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import SitedChecker
from prsolve.check.clustering.grid import MAX_COST, Grid, grid_of, whole
from prsolve.check.clustering.items import Clients, Members
from prsolve.check.clustering.rules.cover import cover_grid
from prsolve.check.clustering.scenarios import assignments
from prsolve.check.clustering.site_sets import SiteSets, TooMany
from prsolve.check.clustering.tree import CLOSED, FREE, OPEN, least_cost, relax, site_values
from prsolve.check.facts import Facts
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array

_MAX_PROBED_PAIRS = 2 * 10**10
_MAX_ASSIGNMENTS = 20_000


@dataclass(frozen=True)
class Budgeted:
    """Every possible optimum costs at most the cutoff on the grid."""

    grid: Grid
    cutoff: int
    reach: float | None = None

    def fixed(self, prices: Array) -> Array:
        """The status of the sites once the prices have fixed what they can."""
        status = np.full(len(self.grid.costs), FREE, np.int8)
        relax(
            self.grid,
            status,
            site_values(self.grid, np.flatnonzero(status), prices),
            int(prices.sum()),
            self.cutoff,
        )
        return status


def budgeted(checker: SitedChecker, evidence: Fields) -> Budgeted:
    scenarios, instance = checker.asked_scenarios(), checker.instance
    if instance.by_radius:
        low, high, *_ = scenarios.tables()
        reach = float(high[checker.assignment_in(evidence), instance.costs.clients].max())
        return Budgeted(cover_grid(low <= reach, instance.k), 0, reach)
    worst = scenarios.corner(checker.assignment, False, False)
    scale = evidence.fraction("scale")
    step = whole(evidence, "step")
    cutoff = (
        math.ceil(worst.cost(checker.assignment) * (1 + worst.tolerance) / worst.costs.unit * scale) * step
    )
    require(cutoff < MAX_COST - step, "the worst scenario is too dear for this scale")
    return Budgeted(grid_of(worst, scale, step), cutoff)


def check(checker: SitedChecker, evidence: Fields) -> Facts:
    budget, items = budgeted(checker, evidence), checker.instance.items(checker.assignment)
    grid, probes = budget.grid, evidence.parts("probes")
    prices = evidence.indices("multipliers", (grid.costs.shape[1],), MAX_COST + 1)
    status, target = budget.fixed(prices), budget.cutoff + grid.step
    work = sum(len(probe.parts("nodes")) for probe in probes) * grid.costs.size
    require(work <= _MAX_PROBED_PAIRS, "the probes are too large")
    for probe in probes:
        site, opened = probe.indices("site", (1,), len(status))[0], "open" in probe
        status[site] = CLOSED if opened else OPEN
        require(least_cost(grid, probe, target, status) == target, "a site's state is not ruled out")
        status[site] = OPEN if opened else CLOSED
    sets = SiteSets(checker.asked_scenarios(), budget.reach)
    if "listed" not in evidence:
        return Facts(stable=by_status(sets, status, items))
    try:
        return Facts(stable=by_sets(sets, possible_sets(sets, budget, status, prices, items), items))
    except TooMany:
        raise Refused("there are too many sets of sites to list") from None


def possible_sets(sets: SiteSets, budget: Budgeted, status: Array, prices: Array, items: Clients) -> Array:
    homes = items.solution if isinstance(items, Members) else np.full(len(status), sets.void)
    return sets.undominated(
        sets.within(budget.grid, status, prices, budget.cutoff), homes, np.flatnonzero(status)
    )


def _stable_sites(items: Clients, may_serve: Array, must_serve: Array) -> Array:
    return np.where(items.values(items.solution)[items.count :] > 0, must_serve, ~may_serve)


def by_status(sets: SiteSets, status: Array, items: Clients) -> Array:
    """A client cannot go to a closed site, nor to one that is surely dearer than an open one."""
    low, high = sets.low[:-1], sets.high[:-1]
    limit = high[status == OPEN].min(axis=0, initial=np.inf) if sets.reach is None else sets.reach
    allowed = (low <= limit) & (low < np.inf) & (status != CLOSED)[:, None]
    if isinstance(items, Members):
        return np.r_[np.zeros(items.count, bool), _stable_sites(items, status != CLOSED, status == OPEN)]
    bound = allowed.sum(axis=0) == 1
    own = bound & allowed[items.solution, np.arange(items.count)]
    return np.r_[own, _stable_sites(items, allowed.any(axis=1), (allowed & bound).any(axis=1))]


def by_sets(sets: SiteSets, listed: Array, items: Clients) -> Array:
    stable, room = np.ones(items.total, bool), _MAX_ASSIGNMENTS
    for chosen, allowed in sets.allowed(listed):
        rows, bound = np.arange(len(chosen))[:, None], allowed.sum(axis=1, keepdims=True) == 1
        may_serve, must_serve = np.zeros((2, len(chosen), sets.void + 1), bool)
        may_serve[rows, chosen], must_serve[rows, chosen] = allowed.any(axis=2), (allowed & bound).any(axis=2)
        stable[items.count :] &= _stable_sites(items, may_serve[:, :-1], must_serve[:, :-1]).all(axis=0)
        if not isinstance(items, Members):
            stable[: items.count] &= ~(allowed & (chosen[:, :, None] != items.solution)).any(axis=(0, 1))
            continue
        groups = items.clusters[chosen]
        plain = (np.sort(groups, axis=1) == np.arange(groups.shape[1])).all(axis=1)
        stable[: items.count] &= ~(allowed[plain] & (groups[plain, :, None] != items.clusters)).any(
            axis=(0, 1)
        )
        for sites, pairs in zip(chosen[~plain], allowed[~plain]):
            if not stable[: items.count].any():
                break
            if (
                np.log2(np.maximum(pairs.sum(axis=0), 1)).sum() < math.log2(max(room, 1))
                and items.count <= 30
            ):
                room -= len(ways := assignments(pairs, sites))
                for way in ways:
                    stable &= ~items.changed(way)
            else:
                stable[: items.count] &= _in_majorities(items, pairs)
    return stable


def _in_majorities(items: Members, allowed: Array) -> Array:
    """The points bound to a site whose cluster and theirs are, in every assignment, each other's largest overlap."""
    k, own = len(allowed), items.clusters == np.arange(len(allowed))[:, None]
    bound = allowed & (allowed.sum(axis=0) == 1)
    least, most = (each.astype(float) @ own.T for each in (bound, allowed))
    sure = np.zeros(items.count, bool)
    for site, cluster in enumerate(least.argmax(axis=1)):
        rivals = np.r_[most[site, np.arange(k) != cluster], most[np.arange(k) != site, cluster]]
        sure |= bound[site] & own[cluster] & (least[site, cluster] > rivals.max(initial=0))
    return sure
