"""Branch and bound on which sites open, with Lagrangian bounds (Cornuéjols, Fisher and Nemhauser, 1977)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from prsolve.check.clustering.public import (
    CLOSED,
    FREE,
    MAX_WORK,
    OPEN,
    Grid,
    relax,
    work_of,
)
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.problems.clustering.heuristics.swap import Swapping
from prsolve.problems.clustering.relaxations.subgradient import (
    SITE_BITS,
    Ascent,
    ascend,
    fresh_ascent,
    narrowed,
)
from prsolve.search.branch_and_bound import BranchAndBound, Node, Stop, chain_of

MAX_SITES = 2**SITE_BITS
_CHECKED_PER_SECOND = 6e8
_MAX_MULTIPLIERS = 6_000_000
_SLICE = 40_000_000


@dataclass
class _Case:
    status: Array
    lists: Array
    prices: Array
    shares: Array


_Node = Node[_Case, list[Array]]
"""Its reason is the prices of each step: all but the last fixed some sites."""


def proof_by_prices(*steps: Array) -> Evidence:
    """A tree that is only a root."""
    return {"nodes": chain_of(_stated(steps))}


def _stated(steps: Sequence[Array], is_leaf: bool = True) -> list[Evidence]:
    return [{"multipliers": prices} for prices in steps]


class Tree(BranchAndBound[_Case, list[Array]]):
    """Shows that no choice of sites costs less than `target`, which falls as cheaper ones are found.

    The target stays below a new best cost by the share `tolerance`. If `first_only`, such a cost ends the search.
    """

    order = "depth-first"

    def __init__(
        self, grid: Grid, target: int, prices: Array, tolerance: float = 0.0, first_only: bool = False
    ) -> None:
        self.grid, self.target, self.tolerance, self.first_only = grid, target, tolerance, first_only
        self.on_progress: Callable[[], None] = lambda: None
        self.sites: Array | None = None
        """The best choice found below the first target."""
        sites, clients = grid.costs.shape
        self.root_bound, self.root_shares = 0, np.zeros(sites)
        self.root_steps = [np.zeros(clients, np.int64)]
        """The prices that prove the root's bound. Under the first, no site was fixed yet."""
        self._work = self._multipliers = 0
        self._sorted = False
        lists = np.empty((clients, sites), np.int64)
        super().__init__(
            Node(_Case(np.full(sites, FREE, np.int8), lists, prices.astype(float), self.root_shares), [], 0)
        )

    @property
    def cutoff(self) -> int:
        return self._dearest + 1

    @property
    def _dearest(self) -> int:
        """The greatest cost below the target."""
        return self.target - self.grid.step

    @property
    def bound(self) -> int:
        least = int(min(self.target, self.lower_bound))
        return max(-(-least // self.grid.step) * self.grid.step, 0)

    @property
    def root_is_tight(self) -> bool:
        """Whether the root's prices reach the target with no site fixed and no rounding up."""
        return self.nodes <= 1 and len(self.root.reason) <= 1 and self.root_bound >= self.target

    def evidence(self) -> Evidence:
        """The whole tree if it is complete, else its root."""
        if self.complete and self.recording:
            return {"nodes": self.proof_nodes(_stated)}
        return proof_by_prices(*self.root_steps)

    def solve(self, budget: Budget, max_nodes: float = math.inf, threads: int = 1) -> "Tree":
        def mind_the_checker() -> None:
            if self._work > _CHECKED_PER_SECOND * (budget.remaining + 0.25):
                self.forget()

        if not self.complete and self.sorted_lists(budget) is not None:
            self.search(budget, max_nodes, threads, on_round=mind_the_checker)
        return self

    def sorted_lists(self, budget: Budget, known: Array | None = None) -> Array | None:
        """Each client's sites by rising cost. Trees on one grid can share them. None if the time is up."""
        if known is not None:
            self.root.case.lists, self._sorted = known, True
        if self._sorted:
            return self.root.case.lists
        lists, (sites, clients) = self.root.case.lists, self.grid.costs.shape
        for start in range(0, clients, step := _SLICE // 8 // sites + 1):
            if budget.expired:
                return None
            part = slice(start, start + step)
            np.left_shift(self.grid.costs[:, part].T, SITE_BITS, out=lists[part])
            lists[part] |= np.arange(sites)
            lists[part].sort(axis=1)
        self._sorted = True
        return lists

    def _record(self, node: _Node, prices: Array, active: int) -> None:
        node.reason.append(prices)
        self._work += work_of(self.grid, active)
        self._multipliers += len(prices)
        if self._work > MAX_WORK or self._multipliers > _MAX_MULTIPLIERS:
            self.forget()

    def _offer(self, chosen: Array, status: Array, budget: Budget) -> None:
        """Improve a choice by swaps among the sites that are not closed, and keep it if it is the best."""
        grid, active = self.grid, np.flatnonzero(status)
        if len(active) * grid.costs.shape[1] > _SLICE // 4:
            active = np.union1d(chosen, np.argsort(-self.root_shares)[: _SLICE // 8 // grid.costs.shape[1]])
        start, matrix = grid.costs[chosen].T, np.ascontiguousarray(grid.costs[active].T, np.float64)
        swapping = Swapping(start, chosen, grid.opening.astype(np.float64), grid.k is None, 1e-14)
        swapping.descend(matrix, active, budget)
        for sites in (chosen, swapping.centres.copy()):
            cost = int(grid.costs[sites].min(axis=0).sum() + grid.opening[sites].sum())
            if cost < self.target:
                self.sites = sites
                self.target = self.target if self.first_only else cost - int(cost * self.tolerance)
                self.on_progress()

    def _rounded(self, case: _Case) -> Array:
        order = np.argsort(-(case.shares + 2 * case.status), kind="stable")
        return order[: self.grid.k or max(round(float(case.shares[case.status != CLOSED].sum())), 1)]

    def _is_infeasible(self, status: Array) -> bool:
        opened, active = np.count_nonzero(status == OPEN), np.count_nonzero(status)
        return not active or not opened <= (self.grid.k or opened) <= active

    def _ascend(self, case: _Case, state: Ascent, with_rounding: bool, budget: Budget) -> bool:
        """One round of ascent, and of search for better sites. Returns whether the bound has stalled."""
        grid, target, active = self.grid, self.target, int(np.count_nonzero(case.status))
        if active < 0.7 * case.lists.shape[1]:
            case.lists = narrowed(case.lists, case.status, active)
        problem = case.lists, grid.costs, grid.opening, grid.k or -1
        dearest = self._dearest
        with self.side_by_side():
            stalled = ascend(*problem, case.status, state, dearest, target * (1.0 + self.tolerance))
        if state.records[1] < target:
            self._offer(np.flatnonzero(state.best_choice), case.status, budget)
        elif with_rounding and state.records[0] < self.cutoff:
            self._offer(self._rounded(case), case.status, budget)
        return stalled and self.target == target

    def relax(self, node: _Node, budget: Budget) -> None:
        """Ascend and fix sites, until the bound closes the node or stalls."""
        case, status, at_root = node.case, node.case.status, node is self.root
        state, prices = fresh_ascent(case.prices, case.shares, at_root), np.zeros(len(case.prices), np.int64)
        for rounds in count(1):
            before, active = status.copy(), np.flatnonzero(status)
            if self._is_infeasible(status):
                node.bound = self.target
                break
            with_rounding = (at_root or self.nodes % 16 == 2) and rounds.bit_count() == 1
            stalled, prices = self._ascend(case, state, with_rounding, budget), state.best_prices.copy()
            bound = relax(self.grid, status, state.best_values[active], int(prices.sum()), self._dearest)
            node.bound = self.target if bound is None else max(node.bound, bound)
            if at_root:
                self.root_bound, self.root_steps = int(node.bound), [*node.reason, prices]
                self.on_progress()
            if node.bound >= self.cutoff:
                break
            if (self.first_only and self.sites is not None) or budget.expired:
                raise Stop
            free = np.count_nonzero(status == FREE)
            if stalled and free:
                break
            # Each step costs the checker a pass, so a few fixings wait for more.
            if np.count_nonzero(status != before) > 0.1 * free:
                self._record(node, prices, len(active))
            else:
                status[:] = before
        self._record(node, prices, len(active))

    def branch(self, node: _Node) -> list[_Node]:
        """On the free site whose share is nearest to one half."""
        case, free = node.case, np.flatnonzero(node.case.status == FREE)
        site = int(free[np.abs(case.shares[free] - 0.5).argmin()])
        node.branch = (site,)
        children: list[_Node] = []
        for choice in (OPEN, CLOSED):
            child = _Case(case.status.copy(), case.lists, node.reason[-1].astype(float), case.shares.copy())
            child.status[site] = choice
            children.append(Node(child, [], node.bound))
        return children
