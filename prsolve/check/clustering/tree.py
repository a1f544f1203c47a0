"""Rule: no choice of sites costs less than the target or the least bound of the tree's leaves.

A case has open, closed and free sites. A branch [site] first opens the site, and then closes it. A node's
`multipliers` price the clients, which gives a Lagrangian bound (Cornuéjols, Fisher and Nemhauser, 1977) that
holds for all below it. Choices that are shown to reach the target are dropped, which may fix sites.
"""

import math
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.grid import MAX_COST, Grid
from prsolve.check.tree import TreeRule
from prsolve.core.numbers import Array

MAX_WORK = 2 * 10**10
_WORK_PER_NODE = 30_000
CLOSED, FREE, OPEN = range(3)


def site_values(grid: Grid, sites: Array, multipliers: Array) -> Array:
    """Each site's opening cost, less what the clients would save by it."""
    values, step = grid.opening[sites] - multipliers.sum(), max(1, 2**15 // len(multipliers))
    for start in range(0, len(sites), step):
        rows = grid.costs[sites[start : start + step]]
        values[start : start + step] += np.minimum(rows, multipliers, out=rows).sum(axis=1)
    return values


def relax(grid: Grid, status: Array, values: Array, paid: int, cutoff: int) -> int | None:
    """The bound at a node, or None if it has no solution. `values` are those of the sites not closed.

    A free site whose other state would lift the bound above the cutoff is fixed in `status`.
    """
    active = np.flatnonzero(status)
    is_free = status[active] == FREE
    free, opened = values[is_free], values[~is_free]
    ranked = np.sort(free)
    wanted = int(np.searchsorted(ranked, 0)) if grid.k is None else grid.k - len(opened)
    if not 0 <= wanted <= len(free) or not len(active):
        return None
    bound = paid + sum(opened.tolist()) + sum(ranked[:wanted].tolist())
    room = int(cutoff) - bound
    if room >= 0:
        last = 0 if grid.k is None else int(ranked[wanted - 1]) if wanted else -(2**63) - room
        following = 0 if grid.k is None else int(ranked[wanted]) if wanted < len(free) else 2**63 + room
        status[active[is_free][free > last + room]] = CLOSED
        status[active[is_free][free < following - room]] = OPEN
    return bound


def work_of(grid: Grid, active: int) -> int:
    """Of a node at which so many sites are not closed."""
    sites, clients = grid.costs.shape
    return active * clients + 10 * sites + _WORK_PER_NODE


class _Case(NamedTuple):
    status: Array
    bound: int


class _SiteTree(TreeRule[_Case]):
    max_depth = math.inf

    def __init__(self, grid: Grid, cutoff: int) -> None:
        self.grid, self.cutoff, self._work = grid, cutoff, 0

    def tighten(self, case: _Case, node: Fields) -> _Case | None:
        grid, status, active = self.grid, case.status.copy(), np.flatnonzero(case.status)
        self._work += work_of(grid, len(active) if "multipliers" in node else 0)
        require(self._work <= MAX_WORK, "the tree is too large to check")
        if "multipliers" not in node:
            return case
        prices = node.indices("multipliers", (grid.costs.shape[1],), MAX_COST + 1)
        bound = relax(grid, status, site_values(grid, active, prices), int(prices.sum()), self.cutoff)
        return None if bound is None or bound > self.cutoff else _Case(status, max(bound, case.bound))

    def child(self, case: _Case, node: Fields, side: int) -> _Case | None:
        (site,), state = node.indices("branch", (1,), len(case.status)), (OPEN, CLOSED)[side]
        if case.status[site] not in (FREE, state):
            return None
        status = case.status.copy()
        status[site] = state
        return _Case(status, case.bound)

    def bound(self, case: _Case, leaf: Fields) -> int:
        return case.bound


def least_cost(grid: Grid, tree: Fields, target: int, status: Array | None = None) -> int:
    """A lower bound on every solution that agrees with the status, of at most the target."""
    require(target % grid.step == 0, "the target is not a multiple of the step")
    root = _Case(np.full(len(grid.costs), FREE, np.int8) if status is None else status, 0)
    least = min([target, *_SiteTree(grid, target - grid.step).leaf_bounds(tree, root)])
    return -(-least // grid.step) * grid.step
