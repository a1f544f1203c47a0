"""A tree opens and closes sites. No solution costs less than the least Lagrangian bound of its leaves."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.grid import MAX_COST, Grid
from prsolve.core.numbers import Array

MAX_WORK = 2 * 10**10
STEP_WORK = 30_000
"""What a step costs besides its pairs of a client and a site that is not closed."""
LEAF, CONTINUE = -1, -2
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


def least_cost(grid: Grid, tree: Fields, target: int) -> int:
    """A lower bound on every solution, which is the target if the tree is complete."""
    sites, clients = grid.costs.shape
    actions = tree.integers("actions", (None,))
    multipliers = tree.indices("multipliers", (len(actions), clients), MAX_COST + 1)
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
            require(work <= MAX_WORK, "the tree is too large to check")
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
