"""Path certificates: each frustrated edge is routed through satisfied ones, within their weights.

A path and its frustrated edge form a cycle that no cut satisfies, so whatever is routed bounds the cut, and
routing everything proves it optimal. All amounts are whole numbers.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.maxcut.heuristics.local_search import WORK_PER_CALL
from prsolve.problems.maxcut.relaxations.double_cover import Search, empty_search, shortest_walk
from prsolve.problems.maxcut.relaxations.leaves import Cost, Leaf, better, by_signs, family

_SLIVER = 0.3
"""A nearly full edge costs as much as one with this share left; dearer ones would make searches wide."""
_MAX_PASSES = 30
_MAX_LITERALS = 2_000_000
_HOPELESS = 0.03
"""Rerouting rarely recovers more than this share of the frustrated weight."""
_TOO_SLOW = 0.2
"""A single pass is given up if it would route less than this share of the frustrated edges in its time."""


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


def by_paths(graph: Graph, sides: Array, budget: Budget, enough: int, passes: int = _MAX_PASSES) -> Leaf:
    """Route greedily until the bound is `enough`. Each new pass avoids the edges that ran full before."""
    frustrated, sizes = graph.frustrated(sides) & (graph.weights != 0), np.abs(graph.weights)
    demands, best = np.flatnonzero(frustrated), by_signs(graph)
    if not len(demands) or budget.expired:
        return best
    lists, total = adjacency(graph.size, graph.tails, graph.heads), int(sizes[demands].sum())
    search, misses, stalled = empty_search(lists), np.zeros(len(sizes)), 0
    # Through traffic should keep away from vertices that need their edges themselves.
    need = graph.at_vertices(sizes * frustrated) / np.maximum(graph.at_vertices(sizes * ~frustrated), 1)
    history = 1 + 4 * np.minimum(need[graph.tails] + need[graph.heads], 2)
    for _ in range(passes):
        routing = _empty_routing(graph, frustrated, history * (sizes + total / len(demands)))
        while routing.cursor[0] < len(demands) and not budget.expired:
            _route(lists, search, routing, demands)
            if passes == 1 and routing.cursor[0] * budget.seconds < _TOO_SLOW * len(demands) * budget.elapsed:
                break
        _, count, used = routing.cursor.tolist()
        leaf = packing_leaf(
            graph, routing.cycle_lengths[:count], routing.literals[:used], routing.amounts[:count]
        )
        stalled, best = 0 if leaf.bound < best.bound else stalled + 1, better(best, leaf)
        hopeless = best.bound - enough > _HOPELESS * total and (routing.left[demands] > 0).sum() > 3
        if best.bound <= enough or budget.expired or stalled > 4 or hopeless:
            break
        history += 0.2 * (routing.left == 0)
        misses += routing.left > 0
        demands = demands[np.argsort(-misses[demands], kind="stable")]
    return best


def _empty_routing(graph: Graph, frustrated: Array, toll: Array) -> _Routing:
    """Each cycle uses up an edge, so there are no more cycles than edges."""
    sizes, lengths = np.abs(graph.weights), np.full((len(toll), 2), np.inf)
    np.divide(toll, sizes, out=lengths[:, 0], where=~frustrated & (sizes > 0))
    literals = np.empty(min(max(_MAX_LITERALS, 4 * len(toll)), len(toll) * graph.size), np.int32)
    cycle_lengths, amounts = np.empty((2, len(toll)), np.int64)
    return _Routing(
        graph.weights, sizes, toll, lengths, literals, cycle_lengths, amounts, np.zeros(3, np.int64)
    )


def packing_leaf(graph: Graph, lengths: Array, literals: Array, amounts: Array, shift: int = 0) -> Leaf:
    used = len(literals)
    cost = Cost(2e-7 * (used + len(graph.tails)), 1500.0 * used, used + 2 * len(lengths))
    node = {"method": "signs", "cycles": family(lengths, literals, amounts)}
    bound = graph.positive_weight + (-int(amounts.sum()) >> shift)
    return Leaf({**node, "shift": shift} if shift else node, bound, cost)


@kernel
def _route(graph: Adjacency, search: Search, routing: _Routing, demands: Array) -> None:
    weights, left, toll, lengths, literals, cycle_lengths, amounts, cursor = routing
    work = 0
    while cursor[0] < len(demands) and work < WORK_PER_CALL // 8:
        demand = demands[cursor[0]]
        start, end = graph.head[graph.sister[graph.arc[demand]]], graph.head[graph.arc[demand]]
        count, spent = shortest_walk(graph, search, lengths, int(start), int(end), np.inf)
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
                lengths[edge, 0] = (
                    toll[edge] / max(left[edge], _SLIVER * abs(weights[edge])) if left[edge] else np.inf
                )
        cycle_lengths[cursor[1]], amounts[cursor[1]] = count + 1, amount
        cursor[0] += left[demand] == 0
        cursor[1] += 1
        cursor[2] += count + 1
