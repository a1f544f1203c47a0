"""Path certificates: each frustrated edge is routed through satisfied ones, within their weights.

A path and its frustrated edge form a cycle that no cut satisfies, so whatever is routed bounds the cut, and
routing everything proves it optimal. All amounts are whole numbers.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.maxcut_graph import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.maxcut.leaves import Cost, Leaf, better, by_signs
from prsolve.problems.maxcut.neighbours import WORK_PER_CALL
from prsolve.problems.maxcut.walks import Search, empty_search, shortest_walk

_MOST_PASSES = 30
_MOST_LITERALS = 2_000_000
_HOPELESS = 0.03
"""Rerouting rarely recovers more than this share of the frustrated weight."""


class _Routing(NamedTuple):
    weights: Array
    left: Array
    """What a satisfied edge can still carry, and what a frustrated one still has to send."""
    toll: Array
    lengths: Array
    literals: Array
    cycle_lengths: Array
    amounts: Array
    cursor: Array
    """The next demand, the next cycle and the next literal."""


def by_paths(graph: Graph, sides: Array, budget: Budget, enough: int) -> Leaf:
    """Route greedily until the bound is `enough`. Each new pass avoids the edges that ran full before."""
    frustrated, sizes = graph.frustrated(sides) & (graph.weights != 0), np.abs(graph.weights)
    demands, best = np.flatnonzero(frustrated), by_signs(graph)
    if not len(demands) or budget.expired:
        return best
    lists, total = adjacency(graph.size, graph.tails, graph.heads), int(sizes[demands].sum())
    search, history, misses = empty_search(lists), np.ones(len(sizes)), np.zeros(len(sizes))
    room, stalled = min(max(_MOST_LITERALS, 4 * len(sizes)), len(sizes) * graph.size), 0
    literals, (cycle_lengths, amounts) = np.empty(room, np.int32), np.empty((2, len(sizes)), np.int64)
    for _ in range(_MOST_PASSES):
        toll, lengths = history * (sizes + total / len(demands)), np.full((len(sizes), 2), np.inf)
        np.divide(toll, sizes, out=lengths[:, 0], where=~frustrated & (sizes > 0))
        cursor = np.zeros(3, np.int64)
        routing = _Routing(
            graph.weights, sizes.copy(), toll, lengths, literals, cycle_lengths, amounts, cursor
        )
        while cursor[0] < len(demands) and not budget.expired:
            _route(lists, search, routing, demands)
        _, count, used = cursor.tolist()
        cycles = {
            "lengths": cycle_lengths[:count],
            "literals": literals[:used],
            "multipliers": amounts[:count],
        }
        node = {"method": "signs", "cycles": {key: array.copy() for key, array in cycles.items()}}
        cost = Cost(1e-7 * (used + len(sizes)), 1500.0 * used, used + 2 * count)
        leaf = Leaf(node, graph.positive_weight - int(amounts[:count].sum()), cost)
        stalled, best = 0 if leaf.bound < best.bound else stalled + 1, better(best, leaf)
        few = (routing.left[demands] > 0).sum() <= 3
        if (
            best.bound <= enough
            or budget.expired
            or stalled > 4
            or (best.bound - enough > _HOPELESS * total and not few)
        ):
            break
        history += 0.5 * (routing.left == 0)
        misses += routing.left > 0
        demands = demands[np.argsort(-misses[demands], kind="stable")]
    return best


@kernel
def _route(graph: Adjacency, search: Search, routing: _Routing, demands: Array) -> None:
    weights, left, toll, lengths, literals, cycle_lengths, amounts, cursor = routing
    work = 0
    while cursor[0] < len(demands) and work < WORK_PER_CALL // 8:
        demand = demands[cursor[0]]
        start, end = graph.head[graph.sister[graph.arc[demand]]], graph.head[graph.arc[demand]]
        count, spent = shortest_walk(graph, search, lengths, np.int64(start), np.int64(end), np.inf)
        work += spent + 1
        if count == 0 or cursor[2] + count >= len(literals):
            cursor[0] += 1
            continue
        search.steps[count] = 2 * graph.sister[graph.arc[demand]]
        amount = left[demand]
        for position in range(count):
            amount = min(amount, left[graph.edge[search.steps[position] >> 1]])
        for position in range(count + 1):
            arc = search.steps[position] >> 1
            edge = graph.edge[arc]
            literals[cursor[2] + position] = 2 * graph.head[graph.sister[arc]] + (weights[edge] > 0)
            left[edge] -= amount
            if position < count:
                lengths[edge, 0] = toll[edge] / left[edge] if left[edge] else np.inf
        cycle_lengths[cursor[1]], amounts[cursor[1]] = count + 1, amount
        cursor[0] += left[demand] == 0
        cursor[1] += 1
        cursor[2] += count + 1
