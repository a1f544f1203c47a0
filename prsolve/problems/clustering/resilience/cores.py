"""What the cores of all clustering problems share, and the search for the sets of sites that can be optimal."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Generic, cast

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.clustering.public import (
    CLOSED,
    FREE,
    OPEN,
    Budgeted,
    ClusteringChecker,
    SitedChecker,
    SiteScenarios,
    SiteSets,
    TooMany,
    assignments,
    budgeted,
    possible_sets,
)
from prsolve.core.budget import Budget
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.plugins import problem_named
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.branching import Tree
from prsolve.problems.clustering.instance import Sited
from prsolve.problems.clustering.resilience.margins import ClusteringMargins, Kind
from prsolve.resilience.cores import Cores
from prsolve.resilience.margins import Finding

_NODES_PER_PROBE = (0, 1, 25)
_PATIENCE = 400
_FEW_ASSIGNMENTS = 8
"""In bits."""


class ClusteringCores(Cores[Kind], Generic[Kind]):
    _separated = False

    def envelope(self) -> Iterator[Finding]:
        if math.inf not in self.instance.range_factors:
            yield Finding({"kind": "envelope", "proofs": list(self.ledger.outcome.evidence)}, tentative=True)

    def first(self, run: Run) -> Iterator[Finding]:
        return iter(()) if self.margins.gamma is None else cast(ClusteringMargins, self.margins).core(run)

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        """An uncertainty that is no single factor is covered by a larger one."""
        checker = cast(ClusteringChecker, self.ledger.checker)
        if checker.gamma is None and checker.covering_factor and not self._separated:
            self._separated = True
            margins = problem_named(self.instance.problem).load("margins")(
                self.instance, self.ledger.outcome, None
            )
            if found := margins.separate(checker.covering_factor, run):
                yield Finding(found[1])


class SiteCores(ClusteringCores[Sited], ABC):
    """Prices and trees fix sites. The sets that remain give the stable items, and the candidates for fragile ones."""

    efforts = 3
    scenarios: SiteScenarios[Sited] | None
    _listed: Array | None = None
    _status: Array | None = None
    _probed = -1
    _for_centres: Budget | None = None

    @abstractmethod
    def budget_fields(self, run: Run) -> Evidence:
        """What the rule `sites` needs to set up its grid."""

    @abstractmethod
    def first_prices(self, budget: Budgeted, run: Run) -> Array: ...

    def _limited(self, run: Run) -> Run:
        """Once every point is decided, which of a cluster's points is its centre is not worth a long wait."""
        if not self.instance.self_served or self.undecided[: self.items.count].any():
            return run
        self._for_centres = self._for_centres or Budget(schedule.CENTRES_SECONDS)
        return run.part(at_most=self._for_centres.remaining)

    def fragile(self, effort: int, run: Run) -> Iterator[Finding]:
        return super().fragile(effort, self._limited(run))

    def _prepare(self, run: Run) -> None:
        self._fields = self.budget_fields(run)
        self._budget = budgeted(cast(SitedChecker, self.ledger.checker), Fields(self._fields))
        self._prices = self.first_prices(self._budget, run)
        self._status = self._budget.fixed(self._prices)
        self._probes: list[Evidence] = []
        self._met: list[Array] = []
        """Sets of sites within the budget that the probes came across."""
        self._within = np.zeros((2, len(self._status)), bool)
        """Whether each site was closed, and open, in one of those."""

    def _probe(self, status: Array, nodes: int, budget: Budget) -> None:
        """Try to rule out, for each free site, the state that it does not have in S."""
        grid, target = self._budget.grid, self._budget.cutoff + self._budget.grid.step
        used, lists = np.isin(np.arange(len(status)), self.solution), None
        savings = np.maximum(self._prices - grid.costs, 0).sum(axis=1) - grid.opening
        for site in np.lexsort((savings, used)).tolist():
            if status[site] != FREE or self._within[1 - used[site], site] or budget.expired:
                continue
            tree = Tree(grid, target, self._prices, first_only=True)
            tree.root.case.status[:] = status
            tree.root.case.status[site] = CLOSED if used[site] else OPEN
            lists = tree.sorted_lists(budget, lists)
            tree.solve(budget, nodes)
            if tree.sites is not None:
                self._met.append(tree.sites)
                self._within[
                    np.isin(np.arange(len(status)), tree.sites).astype(int), np.arange(len(status))
                ] = True
            elif tree.complete and tree.recording:
                status[site] = OPEN if used[site] else CLOSED
                self._probes.append(
                    {"site": [site], **({"open": True} if used[site] else {}), **tree.evidence()}
                )

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        yield from super().stable(effort, run.part(schedule.STABLE_PART))
        run = self._limited(run)
        if run.budget.expired or self.scenarios is None or self._listed is not None or effort <= self._probed:
            return
        if self._status is None:
            self._prepare(run.part(schedule.SITE_PRICES))
        assert self._status is not None
        self._probed = effort
        if nodes := _NODES_PER_PROBE[effort]:
            self._probe(self._status, nodes, run.budget.part(schedule.PROBING))
        listing = run.budget.part(schedule.LISTING, schedule.LISTING_SECONDS[effort])
        try:
            sets = SiteSets(self.scenarios, self._budget.reach, lambda: listing.expired)
            self._listed = possible_sets(
                sets, self._budget, self._status, self._prices, self.instance.items(self.solution)
            )
        except TooMany:
            pass
        evidence = {
            "kind": "sites",
            **self._fields,
            "multipliers": self._prices,
            "probes": list(self._probes),
        }
        yield Finding(evidence | ({} if self._listed is None else {"listed": True}), tentative=True)

    @cached_property
    def _sets(self) -> SiteSets:
        assert self.scenarios is not None
        return SiteSets(self.scenarios, self.reach())

    def reach(self) -> float | None:
        return None

    def deviations(self, sites: Array, every_way: bool = False) -> Iterator[Solution]:
        """Assignments to these sites that change undecided items: boldly first, and then as little as they can."""
        self._sets.work = 0
        (_, (allowed,)), *_ = self._sets.allowed(sites[None])
        if not allowed.any(axis=0).all():
            return
        nearest = sites[np.where(allowed, self._sets.low[sites], np.inf).argmin(axis=0)]
        groups, wanted = self.items.values(nearest)[: len(nearest)], self.undecided[: len(nearest)]
        own = self.items.values(self.solution)[: len(nearest)]
        away = allowed & (sites[:, None] != nearest) & wanted & (groups == own)
        bold = np.where(
            away.any(axis=0), sites[np.where(away, self._sets.low[sites], np.inf).argmin(axis=0)], nearest
        )
        yield from (bold, nearest)
        if every_way and np.log2(allowed.sum(axis=0)).sum() <= _FEW_ASSIGNMENTS:
            yield from assignments(allowed, sites)
        elif every_way:
            for client in np.flatnonzero(bold != nearest):
                yield np.where(np.arange(len(bold)) == client, bold, nearest)

    def _neighbours(self) -> Iterator[Array]:
        """For each undecided site, the cheapest exchange that opens or closes it; then exchanges back from there."""
        sets, own = self._sets, np.unique(self.solution)
        own = self.instance.filled_up(own) if self.instance.k else np.r_[own, sets.void]
        rests = np.array(
            [np.delete(sets.low[own], slot, axis=0).min(axis=0, initial=np.inf) for slot in range(len(own))]
        )
        entering = np.setdiff1d(np.arange(sets.void + (self.instance.k is None)), own[own != sets.void])
        if not len(entering):
            return
        costs = np.array([np.minimum(rest, sets.low[entering]).sum(axis=1) for rest in rests])
        costs += (
            sets.least_opening[entering] - sets.least_opening[own][:, None] + sets.least_opening[own].sum()
        )
        dearest = sets.high[own].min(axis=0).sum() + sets.most_opening[own].sum()
        for cell in np.argsort(costs, axis=None)[: 20 * len(entering)]:
            slot, column = divmod(cell, len(entering))
            if self.reach() is None and not costs[slot, column] <= dearest:
                return
            yield np.r_[np.delete(own, slot), entering[column]]

    def _wandering(self, run: Run) -> Iterator[Array]:
        """Possible optima with one exchange each that bears on an undecided item, until those bring nothing."""
        low, rng, idle, count = self._sets.low[:-1], run.rng, 0, self.items.count
        while idle < _PATIENCE and len(open_items := np.flatnonzero(self.undecided)):
            known = [self.solution, *(optimum for optimum, _ in self.ledger.alternatives)]
            sites = self.instance.filled_up(np.unique(known[rng.integers(len(known))]))
            item = rng.choice(open_items)
            near = (
                np.argsort(low[:, item])[rng.integers(1 + len(low) // len(sites) // 2)]
                if item < count
                else item - count
            )
            entering, leaving = near, rng.integers(len(sites))
            if item < count and rng.random() < 0.5:
                entering, leaving = rng.integers(len(low)), low[sites, item].argmin()
            elif rng.random() < 0.5:
                leaving = (low[sites] * (low[near] <= low[sites].min(axis=0) * 1.5)).sum(axis=1).argmin()
            if entering not in sites:
                stays = self.instance.k is None and rng.random() < 0.3
                yield np.r_[sites if stays else np.delete(sites, leaving), entering]
            idle = idle + 1 if self.undecided.sum() == len(open_items) else 0

    def site_sets(self, effort: int, run: Run) -> Iterator[Array]:
        """Those that are likeliest to be optimal come first."""
        yield self.instance.filled_up(np.unique(self.solution))
        if self._listed is None:
            yield from self._neighbours()
            yield from self._met if self._status is not None else ()
            yield from self._wandering(run) if effort == self.efforts - 1 else ()
        else:
            low, listed = self._sets.low, self._listed
            costs = [low[each].min(axis=0).sum() + self._sets.least_opening[each].sum() for each in listed]
            yield from listed[np.argsort(costs)]

    def candidates(self, effort: int, run: Run) -> Iterator[Solution]:
        for sites in self.site_sets(effort, run) if self.scenarios else ():
            if run.budget.expired:
                return
            for candidate in self.deviations(
                sites, every_way=effort == self.efforts - 1 and self._listed is not None
            ):
                if not self.instance.fault_in(candidate):
                    yield candidate
