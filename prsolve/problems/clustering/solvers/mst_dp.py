"""The best split of the minimum spanning tree."""

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering.exact.covering import farthest_first
from prsolve.problems.clustering.exact.feasibility import kept_feasible
from prsolve.problems.clustering.heuristics.tree_programme import Programme, cut_children, fill
from prsolve.problems.clustering.instance import SITED, Sited
from prsolve.problems.clustering.memory import require_memory

_SLICE = 2**22


def _edges_from(instance: Sited, client: int) -> Array:
    """Where the sites are not the clients, two clients are as far apart as the way through a site."""
    costs, one = instance.costs, np.array([client])
    if instance.own_sites or (instance.coordinates is None and instance.k is None):
        return (costs.matrix() + costs.matrix()[client]).min(axis=1)
    row = costs.pairs(one, costs.clients)
    return row if costs.symmetric else row + costs.pairs(costs.clients, one)


def _spanning_tree(instance: Sited, budget: Budget) -> tuple[list[int], list[int]] | None:
    """Prim's method, a row at a time: the vertices in the order reached, and each one's parent."""
    everyone = instance.costs.clients
    order, parents, least = [0], np.zeros(len(everyone), np.int64), np.full(len(everyone), np.inf)
    unreached = everyone != 0
    while len(order) < len(everyone):
        if budget.expired:
            return None
        row = _edges_from(instance, order[-1])
        nearer = np.flatnonzero((row < least) & unreached)
        least[nearer], parents[nearer] = row[nearer], order[-1]
        order.append(int(least.argmin()))
        least[order[-1]], unreached[order[-1]] = np.inf, False
    return order, parents.tolist()


def _postorder(order: list[int], parents: list[int]) -> tuple[Array, Array, Array]:
    """The vertices with the largest child first, and in that numbering their parents and subtree sizes."""
    sizes = [1] * len(order)
    children: list[list[int]] = [[] for _ in order]
    for vertex in order[:0:-1]:
        sizes[parents[vertex]] += sizes[vertex]
        children[parents[vertex]].append(vertex)
    backwards, waiting = [], [0]
    while waiting:
        backwards.append(waiting.pop())
        waiting += sorted(children[backwards[-1]], key=sizes.__getitem__, reverse=True)
    vertices = np.array(backwards[::-1])
    numbered_parents = np.argsort(vertices)[np.array(parents)[vertices]]
    numbered_parents[-1] = -1
    return vertices, numbered_parents, np.array(sizes)[vertices]


def _best_centres(instance: Sited, budget: Budget) -> list[int] | None:
    costs, size, rows = instance.costs, instance.size, instance.k or 1
    if (tree := _spanning_tree(instance, budget)) is None:
        return None
    vertices, parents, sizes = _postorder(*tree)
    best, best_centres = np.empty((size, rows)), np.zeros((size, rows), np.int64)
    cut = int(instance.k is not None)
    programme = Programme(parents, sizes, costs.opening, cut, instance.by_radius, best, best_centres)
    stack, heights = (
        np.empty((size.bit_length() + 1, rows, costs.shape[1])),
        np.zeros(size.bit_length() + 1, np.int64),
    )
    top, step = -1, max(1, min(2**16, _SLICE // rows) // costs.shape[1])
    for first in range(0, size, step):
        if budget.expired:
            return None
        block = np.ascontiguousarray(costs.block(vertices[first : first + step], costs.sites))
        top = fill(programme, first, block, stack, heights, top)
    centres, clusters = [], [(size - 1, rows - 1)]
    while clusters and not budget.expired:
        root, cuts = clusters.pop()
        centres.append(int(best_centres[root, cuts]))
        subtree = vertices[root + 1 - sizes[root] : root + 1]
        clusters += cut_children(programme, root, cuts, costs.pairs(subtree, np.array(centres[-1:]))).tolist()
    return centres


@solver("mst-dp", SITED, "heuristic")
@kept_feasible
def mst_dp(instance: Sited, run: Run) -> Outcome:
    """Dynamic programming over the minimum spanning tree: optimal on 2-resilient metrics."""
    require_memory(8 * instance.size * (instance.k or 1) * (instance.size.bit_length() + 6), "mst-dp")
    if instance.k is not None and instance.k > instance.size:
        return Outcome(
            instance.assign(instance.filled_up(np.unique(instance.costs.nearest(instance.costs.sites)[0])))
        )
    found = _best_centres(instance, run.budget)
    centres = np.unique(found or [0])
    if instance.k is not None:
        centres = farthest_first(instance, centres, run.budget)
    solution = instance.assign(centres)
    if run.start is not None:
        solution = min(solution, run.start, key=instance.cost)
    return Outcome(solution, details={"finished": found is not None and not run.budget.expired})
