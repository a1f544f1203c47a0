"""Branch and bound on which sites open. It records the tree that the checker replays."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from prsolve.check.clustering.tree import (
    CLOSED,
    CONTINUE,
    FREE,
    LEAF,
    MOST_WORK,
    OPEN,
    STEP_WORK,
    Grid,
    relax,
)
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.problems.clustering.ascent import SITE_BITS, Ascent, ascend, narrowed
from prsolve.problems.clustering.swapping import Swapping

MOST_SITES = 2**SITE_BITS
_CHECKED_PER_SECOND = 6e8
_MOST_MULTIPLIERS = 6_000_000
_SLICE = 40_000_000
P = dict(rp=20, rs=2e-3, np=6, ns=0.05, mom=0.6, n0=1.0, r0=1.5, ni=100, over=0.0)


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
        return self._work <= MOST_WORK and len(self._actions) * self.grid.costs.shape[1] <= _MOST_MULTIPLIERS

    @property
    def free_prices(self) -> Array:
        """The root's last prices before any site was fixed."""
        return self._multipliers[0] if self._multipliers else self.root_prices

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
        lists = np.left_shift(self.grid.costs.T, SITE_BITS, order="C")
        lists |= np.arange(sites)
        self.root_prices, self.root_shares = np.zeros(clients, np.int64), np.zeros(sites)
        self._waiting = [
            _Node(np.full(sites, FREE, np.int8), lists, prices.astype(float), self.root_shares, 0)
        ]
        for start in range(0, clients, step := _SLICE // 8 // sites + 1):
            if budget.expired:
                return self
            lists[start : start + step].sort(axis=1)
        del lists
        while self._waiting and not self._ended and self.nodes < most_nodes and not budget.expired:
            self._explore(self._waiting.pop(), budget)
            self.nodes += 1
            if self.checkable and budget.remaining < self._work / _CHECKED_PER_SECOND:
                self._work += MOST_WORK if self._waiting or self._work > _CHECKED_PER_SECOND / 4 else 0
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
        count = self.grid.k or max(round(float(node.shares[node.status != CLOSED].sum())), 1)
        return order[:count]

    def _explore(self, node: _Node, budget: Budget) -> None:
        grid, status, at_root = self.grid, node.status, self.nodes == 0
        sites, clients = grid.costs.shape
        state = Ascent(
            prices=node.prices,
            direction=np.zeros(clients),
            best_prices=np.zeros(clients, np.int64),
            best_values=np.zeros(sites, np.int64),
            shares=node.shares,
            best_choice=np.zeros(sites, np.uint8),
            progress=np.array([P["r0"] if at_root else P["n0"], 0.0]),
            records=np.array([-(2**63), 2**63 - 1]),
        )
        patience, shortest = (P["rp"], P["rs"]) if at_root else (P["np"], P["ns"])
        rounds = 0
        while True:
            active, target = np.flatnonzero(status), self.target
            opened = np.count_nonzero(status == OPEN)
            if (
                not len(active)
                or not opened <= (grid.k or opened) <= len(active)
                or node.bound > target - grid.step
            ):
                return self._record(LEAF, node.prices.clip(0, 2**46).astype(np.int64), len(active))
            if len(active) < 0.7 * node.lists.shape[1]:
                node.lists = narrowed(node.lists, status, len(active))
            stalled = ascend(
                *(node.lists, grid.costs, grid.opening, status, grid.k or -1, state, target - grid.step),
                *(target * (1.0 + self.tolerance + P["over"]), patience, shortest, P["ni"], _SLICE, P["mom"]),
            )
            rounds += 1
            if state.records[1] < target:
                self._offer(np.flatnonzero(state.best_choice), status, budget)
            elif (
                state.records[0] <= target - grid.step
                and (at_root or self.nodes % 16 == 1)
                and rounds & (rounds - 1) == 0
            ):
                self._offer(self._rounded(node), status, budget)
            prices, before = state.best_prices.copy(), status.copy()
            bound = relax(grid, status, state.best_values[active], int(prices.sum()), self.target - grid.step)
            node.bound = self.target if bound is None else max(node.bound, bound)
            if at_root:
                self.root_prices, self.root_bound, self._root_steps = prices, node.bound, len(self._actions)
                self.on_progress(self)
            free = np.flatnonzero(status == FREE)
            if node.bound > self.target - grid.step:
                return self._record(LEAF, prices, len(active))
            if self._ended or budget.expired:
                return self._waiting.append(node)
            if stalled and len(free) and self.target == target:
                break
            if np.count_nonzero(status != before) > 0.1 * len(free) or not len(free):
                self._record(CONTINUE, prices, len(active))
            else:
                status[:] = before
        site = int(free[np.abs(node.shares[free] - 0.5).argmin()])
        self._record(site, prices, len(active))
        for choice in (CLOSED, OPEN):
            child = _Node(status.copy(), node.lists, prices.astype(float), node.shares.copy(), node.bound)
            child.status[site] = choice
            self._waiting.append(child)
