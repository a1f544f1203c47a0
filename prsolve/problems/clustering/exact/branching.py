"""Branch and bound on which sites open. It records the tree that the checker replays."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from prsolve.check.clustering.public import (
    CLOSED,
    CONTINUE,
    FREE,
    LEAF,
    MAX_WORK,
    OPEN,
    STEP_WORK,
    Grid,
    relax,
)
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.problems.clustering.heuristics.swap import Swapping
from prsolve.problems.clustering.relaxations.subgradient import (
    SITE_BITS,
    Ascent,
    ascend,
    fresh_ascent,
    narrowed,
)

MOST_SITES = 2**SITE_BITS
_CHECKED_PER_SECOND = 6e8
_MOST_MULTIPLIERS = 6_000_000
_SLICE = 40_000_000


@dataclass
class _Node:
    status: Array
    lists: Array
    prices: Array
    shares: Array
    bound: int


@dataclass
class Tree:
    """Shows that no choice of sites costs less than `target`, which falls as cheaper ones are found."""

    grid: Grid
    target: int
    tolerance: float = 0.0
    """The share of a new best cost that the target stays below it."""
    first_only: bool = False
    """Whether any choice below the target ends the search."""
    on_progress: Callable[["Tree"], None] = lambda _: None
    sites: Array | None = None
    """The best choice found below the first target."""
    root_bound: int = 0
    root_prices: Any = None
    root_shares: Any = None
    nodes: int = 0
    _waiting: list[_Node] = field(default_factory=list)
    _actions: list[int] = field(default_factory=list)
    _multipliers: list[Array] = field(default_factory=list)
    _work: int = 0
    _root_steps: int = 0

    @property
    def complete(self) -> bool:
        return not self._waiting and not self._ended

    @property
    def bound(self) -> int:
        least = min([self.target, *(node.bound for node in self._waiting)])
        return max(-(-least // self.grid.step) * self.grid.step, 0)

    @property
    def checkable(self) -> bool:
        return self._work <= MAX_WORK and len(self._actions) * self.grid.costs.shape[1] <= _MOST_MULTIPLIERS

    @property
    def root_is_tight(self) -> bool:
        """Whether the root's prices reach the target with no site fixed and no rounding up."""
        return len(self._actions) == 1 and self.root_bound >= self.target

    @property
    def free_prices(self) -> Array:
        """The root's last prices before any site was fixed."""
        return self._multipliers[0] if self._multipliers else self.root_prices

    @property
    def _cutoff(self) -> int:
        return self.target - self.grid.step

    @property
    def _ended(self) -> bool:
        return self.first_only and self.sites is not None

    def evidence(self) -> dict[str, Any]:
        """The whole tree if it is complete, else its root."""
        if self.complete and self.checkable:
            return {"actions": np.array(self._actions), "multipliers": np.array(self._multipliers)}
        return {
            "actions": np.array([*self._actions[: self._root_steps], LEAF]),
            "multipliers": np.array([*self._multipliers[: self._root_steps], self.root_prices]),
        }

    def search(self, prices: Array, budget: Budget, most_nodes: float = math.inf) -> "Tree":
        sites, clients = self.grid.costs.shape
        lists = np.empty((clients, sites), np.int64)
        self.root_prices, self.root_shares = np.zeros(clients, np.int64), np.zeros(sites)
        self._waiting = [
            _Node(np.full(sites, FREE, np.int8), lists, prices.astype(float), self.root_shares, 0)
        ]
        for start in range(0, clients, step := _SLICE // 8 // sites + 1):
            if budget.expired:
                return self
            part = slice(start, start + step)
            np.left_shift(self.grid.costs[:, part].T, SITE_BITS, out=lists[part])
            lists[part] |= np.arange(sites)
            lists[part].sort(axis=1)
        del lists
        while self._waiting and not self._ended and self.nodes < most_nodes and not budget.expired:
            self._explore(self._waiting.pop(), budget)
            self.nodes += 1
            if self._work > _CHECKED_PER_SECOND * (budget.remaining + 0.25):
                self._work += MAX_WORK  # no time is left to check the tree, so it goes on unrecorded
        return self

    def _record(self, action: int, prices: Array, active: int) -> None:
        if self.checkable:
            self._actions.append(action)
            self._multipliers.append(prices)
            self._work += active * len(prices) + 10 * len(self.grid.opening) + STEP_WORK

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
                self.on_progress(self)

    def _rounded(self, node: _Node) -> Array:
        order = np.argsort(-(node.shares + 2 * node.status), kind="stable")
        return order[: self.grid.k or max(round(float(node.shares[node.status != CLOSED].sum())), 1)]

    def _is_settled(self, node: _Node) -> bool:
        opened, active = np.count_nonzero(node.status == OPEN), np.count_nonzero(node.status)
        return not active or not opened <= (self.grid.k or opened) <= active or node.bound > self._cutoff

    def _ascend(self, node: _Node, state: Ascent, with_rounding: bool, budget: Budget) -> bool:
        """One round of ascent, and of search for better sites. Returns whether the bound has stalled."""
        grid, target, active = self.grid, self.target, int(np.count_nonzero(node.status))
        if active < 0.7 * node.lists.shape[1]:
            node.lists = narrowed(node.lists, node.status, active)
        problem = node.lists, grid.costs, grid.opening, grid.k or -1
        stalled = ascend(*problem, node.status, state, self._cutoff, target * (1.0 + self.tolerance))
        if state.records[1] < target:
            self._offer(np.flatnonzero(state.best_choice), node.status, budget)
        elif with_rounding and state.records[0] <= self._cutoff:
            self._offer(self._rounded(node), node.status, budget)
        return stalled and self.target == target

    def _explore(self, node: _Node, budget: Budget) -> None:
        status, at_root = node.status, self.nodes == 0
        state, prices = fresh_ascent(node.prices, node.shares, at_root), np.zeros(len(node.prices), np.int64)
        for rounds in count(1):
            before, active = status.copy(), np.flatnonzero(status)
            if self._is_settled(node):
                return self._record(LEAF, prices, len(active))
            with_rounding = (at_root or self.nodes % 16 == 1) and rounds.bit_count() == 1
            stalled, prices = self._ascend(node, state, with_rounding, budget), state.best_prices.copy()
            bound = relax(self.grid, status, state.best_values[active], int(prices.sum()), self._cutoff)
            node.bound, free = (
                self.target if bound is None else max(node.bound, bound),
                np.flatnonzero(status == FREE),
            )
            if at_root:
                self.root_prices, self.root_bound, self._root_steps = prices, node.bound, len(self._actions)
                self.on_progress(self)
            if node.bound > self._cutoff:
                return self._record(LEAF, prices, len(active))
            if self._ended or budget.expired:
                return self._waiting.append(node)
            if stalled and len(free):
                break
            # Each step costs the checker a pass, so a few fixings wait for more.
            if np.count_nonzero(status != before) > 0.1 * len(free):
                self._record(CONTINUE, prices, len(active))
            else:
                status[:] = before
        site = int(free[np.abs(node.shares[free] - 0.5).argmin()])
        self._record(site, prices, len(active))
        for choice in (CLOSED, OPEN):
            child = _Node(status.copy(), node.lists, prices.astype(float), node.shares.copy(), node.bound)
            child.status[site] = choice
            self._waiting.append(child)
