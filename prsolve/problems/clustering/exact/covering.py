"""k-center by covering: a growing set of hard clients, local search for covers, and trees for their absence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from prsolve.check.clustering.public import COVER_STEP, MAX_CLIENTS, MAX_COVER_CELLS, cover_grid, coverage
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.branching import MAX_SITES, Tree
from prsolve.problems.clustering.heuristics.cover_kernels import seek_cover, stand_ins
from prsolve.problems.clustering.heuristics.swap import columns_of, nearest
from prsolve.problems.clustering.instance import Sited

_SLICE = 2**26
_POOL = 3000
_MAX_WIDE_CELLS = 9_000_000
_MAX_TREE_CELLS = 30_000_000


def farthest_first(instance: Sited, centres: Array, budget: Budget) -> Array:
    """Add the farthest point until there are k centres (Gonzalez). Out of time, add the farthest at once."""
    chosen = np.unique(centres).tolist()
    if instance.own_sites:
        return _serving_the_farthest(instance, chosen, budget)
    if len(chosen) < instance.k:
        least = nearest(instance.costs, np.array(chosen))[1]
        least[chosen] = -1
    while len(chosen) < instance.k and not budget.expired:
        chosen.append(int(least.argmax()))
        np.minimum(least, columns_of(instance.costs, np.array(chosen[-1:]))[:, 0], out=least)
        least[chosen[-1]] = -1
    if len(chosen) < instance.k:
        chosen += np.argsort(-least, kind="stable")[: instance.k - len(chosen)].tolist()
    return np.array(chosen)


def _serving_the_farthest(instance: Sited, chosen: list[int], budget: Budget) -> Array:
    """Add the best site for the farthest client (Hochbaum and Shmoys, 1986)."""
    costs, least = instance.costs, nearest(instance.costs, np.array(chosen))[1]
    while len(chosen) < instance.k and not budget.expired:
        row = costs.pairs(least.argmax(0, keepdims=True), costs.sites)
        chosen.append(int(np.where(np.isin(costs.sites, chosen), np.inf, row).argmin()))
        np.minimum(least, columns_of(costs, np.array(chosen[-1:]))[:, 0], out=least)
    return instance.filled_up(np.array(chosen))


def undominated(covers: Array, budget: Budget) -> Array:
    """For each site, one that covers all that it does and that no other site outdoes."""
    padded = np.zeros((len(covers), -(-covers.shape[1] // 64) * 8), np.uint8)
    padded[:, : -(-covers.shape[1] // 8)] = np.packbits(covers, axis=1)
    words = padded.view(np.uint64)
    order = np.argsort(-np.bitwise_count(words).sum(axis=1, dtype=np.int64), kind="stable")
    found, kept, count = np.arange(len(covers)), np.empty(len(covers), np.int64), 0
    for start in range(0, len(order), 2000):
        if not budget.expired:
            count = stand_ins(words, order[start : start + 2000], kept, count, found)
    return found


def _essential_clients(covers: Array, budget: Budget) -> Array:
    """Those that remain when outdone sites, and clients that others' covers imply, are dropped in turn."""
    clients, before = np.arange(covers.shape[1]), None
    while covers.shape != before:
        before, covers = covers.shape, covers[np.unique(undominated(covers, budget))]
        kept = np.unique(undominated(np.ascontiguousarray(~covers.T), budget))
        covers, clients = covers[:, kept], clients[kept]
    return clients


@dataclass(frozen=True)
class Attempt:
    """Centres that cover the clients, or that there are none (with its proof if there is one), or neither."""

    centres: Array | None = None
    impossible: bool = False
    proof: Evidence | None = None


@dataclass(frozen=True)
class _Problem:
    """To cover some clients, from the sites that no other outdoes."""

    radius: float
    clients: Array
    stand_ins: Array
    sites: Array
    covers: Array
    as_good: Array
    """The sites that cover all that their stand-ins do."""

    def slots_of(self, centres: Array) -> Array:
        return np.searchsorted(self.sites, self.stand_ins[centres])


class Covering:
    def __init__(self, instance: Sited, centres: Array, run: Run) -> None:
        self.instance, self.costs, self.run = instance, instance.costs, run
        self.centres = instance.filled_up(centres)
        self.clients = np.empty(0, np.int64)
        self._required: Array | None = None
        self._distances = np.empty(0)

    def _grow(self, centres: Array, radius: float) -> bool:
        """Add the farthest uncovered client of each cluster, and tell whether there was any."""
        slots, self._distances = nearest(self.costs, centres)
        missed = np.flatnonzero(self._distances >= radius)
        missed = missed[np.argsort(-self._distances[missed], kind="stable")]
        self.clients = np.union1d(self.clients, missed[np.unique(slots[missed], return_index=True)[1]])
        return bool(len(missed))

    def _problem(self, radius: float, clients: Array, budget: Budget, pool: Array | None = None) -> _Problem:
        if pool is None:
            covers, pool = coverage(self.costs, clients, radius, self._required), self.costs.sites
        else:
            covers = np.ascontiguousarray((self.costs.block(clients, pool) < radius).T)
        found, stand_ins = undominated(covers, budget), self.costs.sites
        kept, stand_ins[pool] = np.unique(found), pool[found]
        counts = np.count_nonzero(covers, axis=1)
        return _Problem(radius, clients, stand_ins, pool[kept], covers[kept], pool[counts == counts[found]])

    def _pool(self, centres: Array) -> Array | None:
        """Among very many sites, local search draws on a sample that favours those near the centres."""
        if self.instance.size <= 3 * _POOL or self._required is not None or self.instance.own_sites:
            return None
        drawn = self.run.rng.integers(self.instance.size, size=8 * _POOL)
        near = drawn[np.argsort(self._distances[drawn])[: _POOL // 2]]
        return np.unique(np.r_[centres, near, drawn[: _POOL // 2]])

    def _seek(self, problem: _Problem, centres: Array, swaps: int, budget: Budget) -> Attempt:
        covers, slots = problem.covers, problem.slots_of(centres)
        by_site = covers.view(np.uint8)
        by_client, weights = np.ascontiguousarray(by_site.T), np.ones(covers.shape[1], np.int64)
        at_once = _SLICE // (covers.size // (4 * len(slots)) + 4 * sum(covers.shape)) + 1
        while swaps > 0 and not budget.expired:
            if seek_cover(by_site, by_client, slots, weights, self.run.rng.random(min(swaps, at_once))):
                # Centres that need not change stay, so that the clients outside the problem remain covered.
                stay = (slots == problem.slots_of(centres)) & np.isin(centres, problem.as_good, kind="table")
                return Attempt(np.where(stay, centres, problem.sites[slots]))
            swaps, weights = swaps - at_once, np.minimum(weights, 2**30 // len(weights))
        return Attempt()

    def _by_tree(self, problem: _Problem, budget: Budget, nodes: float) -> Attempt:
        covers = problem.covers
        if len(covers) > MAX_SITES or covers.size > _MAX_TREE_CELLS or budget.expired:
            return Attempt()
        prices = COVER_STEP / np.maximum((covers * covers.sum(axis=1, keepdims=True)).max(axis=0), 1)
        tree = Tree(cover_grid(covers, self.instance.k), COVER_STEP, prices, first_only=True).solve(
            budget, nodes
        )
        if not tree.complete:
            return Attempt(None if tree.sites is None else problem.sites[tree.sites])
        proof = {
            "radius": [float(problem.radius)],
            "clients": problem.clients,
            "stand_ins": problem.stand_ins,
        }
        return Attempt(None, True, {**proof, **tree.evidence()} if tree.recording else None)

    def _by_highs(self, problem: _Problem, budget: Budget) -> Attempt:
        from prsolve.modeling.linear import solve_linear
        from prsolve.problems.clustering.models import cover_model

        if budget.expired or np.count_nonzero(problem.covers) > 1e6 * budget.remaining:
            return Attempt()
        found = solve_linear(cover_model(problem.covers, self.instance.k), Run(budget), integer=True)
        chosen = np.zeros(len(problem.sites), bool) if found.values is None else found.values > 0.5
        if chosen.sum() <= self.instance.k and problem.covers[chosen].any(axis=0).all():
            return Attempt(problem.sites[chosen])
        return Attempt(impossible=found.status == "infeasible")

    def _widened(self, radius: float, budget: Budget) -> _Problem:
        """More clients make a stronger relaxation: all of them, or many of the farthest, less the implied."""
        room = min(self.instance.size, _MAX_WIDE_CELLS // self.costs.shape[1])
        clients = np.union1d(self.clients, np.argsort(-self._distances)[:room])
        kept = _essential_clients(coverage(self.costs, clients, radius, self._required), budget)
        return self._problem(radius, clients[kept[kept < len(clients)]], budget)

    def _attempts(self, radius: float, centres: Array, budget: Budget, nodes: float) -> Iterator[Attempt]:
        """Ever costlier tries on the clients so far."""
        swaps = 300 + 10 * len(self.clients)
        if (pool := self._pool(centres)) is not None:
            yield self._seek(self._problem(radius, self.clients, budget, pool), centres, swaps, budget)
            cells = len(self.clients) * self.instance.size
            if not nodes or cells > min(MAX_COVER_CELLS, 2e7 * budget.remaining):
                return
        problem = self._problem(radius, self.clients, budget)
        if problem.covers.any(axis=0).all():
            yield self._seek(problem, centres, swaps, budget)
        if not nodes:
            return
        yield self._by_tree(problem, budget, min(nodes, 100))
        wide = self._widened(radius, budget) if budget.remaining > 0.3 else problem
        yield self._by_tree(wide, budget, min(nodes, 100))
        if nodes > 100:
            self.clients = np.union1d(self.clients, wide.clients)
            yield self._seek(wide, centres, 100 * swaps, budget)
            yield self._by_tree(wide, budget.part(schedule.COVER_TREE), 5000)
            yield self._by_highs(wide, budget)

    def attempt(self, radius: float, budget: Budget, nodes: float, required: Array | None = None) -> Attempt:
        """Look for k centres nearer than the radius to all points; one of them among the `required` sites."""
        centres, self._required = self.centres, required
        self._grow(centres, radius)
        while not budget.expired and len(self.clients) < MAX_CLIENTS - _POOL:
            if required is not None and len(self.clients) * self.instance.size > MAX_COVER_CELLS:
                break
            tries = self._attempts(radius, centres, budget, nodes)
            found = next((each for each in tries if each.impossible or each.centres is not None), Attempt())
            if found.centres is None:
                return found
            centres = farthest_first(self.instance, found.centres, budget)
            if not self._grow(centres, radius):
                return Attempt(centres)
        return Attempt()
