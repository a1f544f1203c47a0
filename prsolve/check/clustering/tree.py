"""Lagrangian branch-and-bound trees for choosing sites, in integer arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.common import EPSILON
from prsolve.core.numbers import Array

LARGEST = 2**47 - 1
"""No cost and no multiplier is larger, so that sums over all clients fit 64 bits."""
MOST_CLIENTS = 2**15
MOST_PAIRS = 2**29
MOST_WORK = 2 * 10**10
STEP_WORK = 30_000
"""What a step costs besides its pairs of a client and a site that is not closed."""

LEAF, CONTINUE = -1, -2
CLOSED, FREE, OPEN = range(3)


@dataclass(frozen=True)
class Grid:
    """Costs as whole multiples of `step`, a row per site. Exactly k sites open, or any number if k is None."""

    costs: Array
    opening: Array
    k: int | None
    step: int

    def cost_of(self, assignment: Array) -> int:
        paid = self.costs[assignment, np.arange(len(assignment))]
        return int(paid.sum()) + int(self.opening[np.unique(assignment)].sum())


def _rounded(values: Array, scale: Fraction, error: float, step: int, up: bool) -> Array:
    with np.errstate(over="ignore"):
        if error or scale.denominator > 1:
            slack = error + 4 * EPSILON
            scaled = values * (float(scale) * (1 + slack if up else 1 - slack))
            scaled = np.maximum(np.ceil(scaled), values > 0) if up else np.floor(scaled)
            scaled *= step
        else:
            scaled = values * float(scale * step)
    return np.minimum(scaled, LARGEST // step * step).astype(np.int64)


def grid_of(
    instance: Any, scale: Fraction, step: int, own: Array | None = None, factor: Fraction = Fraction(1)
) -> Grid:
    """Each cost times `scale`, rounded down; what the assignment `own` pays, also times `factor`, up."""
    costs = instance.costs
    clients, sites = costs.shape
    require(clients <= MOST_CLIENTS and clients * sites <= MOST_PAIRS, "the instance is too large for a tree")
    in_range = all(1e-290 < each < 1e290 for each in (scale, scale * factor))
    require(in_range and 1 <= step <= 2**30, "the scale or the step is out of range")
    matrix, mirrored = np.empty((sites, clients), np.int64), instance.k is not None and costs.symmetric
    for part, block in costs.strips(costs.clients, costs.sites):
        (matrix if mirrored else matrix.T)[part] = _rounded(block, scale, costs.error, step, False)
    opening = _rounded(costs.opening, scale, costs.error, step, False)
    if own is not None:
        paid = _rounded(costs.pairs(costs.clients, own), scale * factor, costs.error, step, True)
        opening[own] = _rounded(costs.opening[own], scale * factor, costs.error, step, True)
        require(max(paid.max(), opening[own].max()) <= LARGEST - step, "the scale is too large")
        matrix[own, costs.clients] = paid
        if mirrored:
            matrix[costs.clients, own] = paid
    return Grid(matrix, opening, instance.k, step)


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


def least_cost(grid: Grid, tree: Fields, target: int) -> int:
    """A lower bound on every solution, which is the target if the tree is complete."""
    sites, clients = grid.costs.shape
    actions = tree.integers("actions", (None,))
    multipliers = tree.indices("multipliers", (len(actions), clients), LARGEST + 1)
    require(len(actions) and actions.min() >= CONTINUE and actions.max() < sites, "an action is out of range")
    require(target % grid.step == 0, "the target is not a multiple of the step")
    cutoff, least, work = target - grid.step, target, 0
    # Each waiting node has its sites' states (None once it is settled) and the bound that it inherits.
    waiting: list[tuple[Array | None, int]] = [(np.full(sites, FREE, np.int8), 0)]
    for action, prices in zip(actions.tolist(), multipliers):
        require(waiting, "the tree has steps beyond its last leaf")
        status, bound = waiting.pop()
        if status is not None:
            active = np.flatnonzero(status)
            work += len(active) * clients + 10 * sites + STEP_WORK
            require(work <= MOST_WORK, "the tree is too large to check")
            found = relax(grid, status, site_values(grid, active, prices), int(prices.sum()), cutoff)
            bound = target if found is None else max(bound, found)
            status = status if bound <= cutoff else None
        if action == LEAF:
            least = least if status is None else min(least, bound)
        elif action == CONTINUE:
            waiting.append((status, bound))
        else:
            waiting += [(_branch(status, action, state), bound) for state in (CLOSED, OPEN)]
    least = min([least, *(bound for status, bound in waiting if status is not None)])
    return -(-least // grid.step) * grid.step


def _branch(status: Array | None, site: int, state: int) -> Array | None:
    if status is None or status[site] not in (FREE, state):
        return None
    status = status.copy()
    status[site] = state
    return status
