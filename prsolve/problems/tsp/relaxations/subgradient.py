"""Subgradient ascent on the potentials of the least 1-tree, in a sparse graph whose city 0 is special.

A plain subgradient barely moves a cluster as a whole. So each step also shifts every single-linkage cluster,
by its total excess of degree times the width of the moat around it.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.tsp.public import FIXED_BONUS
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel
from prsolve.kernels.spanning_tree import Tree, grow

BEST, STEP_SIZE, IDLE, CLOSED = range(4)
_MOMENTUM = 0.9
_PATIENCE = 15


class Ascent(NamedTuple):
    best: Array
    potentials: Array
    excess: Array
    """Each city's degree in the last 1-tree, less 2."""
    direction: Array
    """The running mean of the excess."""
    parents: Array
    moats: Array
    shifts: Array
    """For the cities, and then for the clusters, each of which comes before its parent."""
    state: Array
    """The best value, the step size, the steps since that value, and whether the last 1-tree was a tour."""


def fresh_ascent(graph: Adjacency, weights: Array, tree: Tree) -> Ascent:
    size = len(tree.order)
    grow(graph, weights, np.zeros(size), 1, tree)
    row = tree.order[:-1]
    links = np.maximum(weights[tree.arc[row[1:]]], 0)
    ranked = np.argsort(links, kind="stable")
    parents = np.full(2 * size - 2, 2 * size - 3)
    _nest(ranked, row.astype(np.int64), np.arange(size - 1), parents)
    heights = np.r_[np.zeros(size), links[ranked]]
    moats = 0.3 * (heights[parents] - heights)
    moats[:size] += np.median(links) + 1e-3 * links.mean() + 1
    state = np.array([-np.inf, 1.0, 0, 0])
    return Ascent(*np.zeros((4, size)), parents, moats, np.zeros(len(parents)), state)  # type: ignore[call-arg]


@kernel(_nrt=False)
def _nest(ranked: Array, cluster: Array, other_end: Array, parents: Array) -> None:
    """Merge stretches of the row by their links, the lightest first. Both ends of one name its cluster."""
    for rank in range(len(ranked)):
        link, merged = ranked[rank], len(cluster) + 1 + rank
        first, last = other_end[link], other_end[link + 1]
        parents[cluster[link]] = parents[cluster[link + 1]] = merged
        cluster[first] = cluster[last] = merged
        other_end[first], other_end[last] = last, first


@kernel(_nrt=False)
def _one_tree(graph: Adjacency, weights: Array, potentials: Array, tree: Tree, excess: Array) -> float:
    """The value of the least 1-tree, with city 0 special."""
    size = len(potentials)
    grow(graph, weights, potentials, 1, tree)
    least, second = np.inf, np.inf
    for arc in range(graph.first[0], graph.first[1]):
        key = weights[arc] + potentials[graph.head[arc]]
        if key < least:
            least, second, tree.arc[0], tree.arc[1] = key, least, arc, tree.arc[0]
        elif key < second:
            second, tree.arc[1] = key, arc
    for city in range(size):
        excess[city] = -2
    value = 0.0
    for city in range(size):
        arc = tree.arc[city]
        value += weights[arc] + FIXED_BONUS if weights[arc] < 0 else weights[arc]
        excess[graph.head[arc]] += 1
        excess[graph.head[graph.sister[arc]]] += 1
    for city in range(size):
        value += potentials[city] * excess[city]
    return value


@kernel(_nrt=False)
def _spread(ascent: Ascent) -> float:
    """Turn the direction into each city's shift, and return the rise that this promises."""
    parents, moats, shifts, size = ascent.parents, ascent.moats, ascent.shifts, len(ascent.best)
    for node in range(len(shifts)):
        shifts[node] = ascent.direction[node] if node < size else 0.0
    rise = 0.0
    for node in range(len(shifts) - 1):
        shifts[np.uint64(parents[node])] += shifts[node]
        rise += moats[node] * shifts[node] ** 2
    shifts[-1] = 0.0
    for node in range(len(shifts) - 2, -1, -1):
        shifts[node] = moats[node] * shifts[node] + shifts[np.uint64(parents[node])]
    return rise


@kernel(_nrt=False)
def climb(
    graph: Adjacency, weights: Array, tree: Tree, ascent: Ascent, ceiling: float, enough: float, steps: int
) -> int:
    """Steps toward the ceiling by Polyak's rule, until a tour or a value that is enough. Return how many."""
    best, potentials, excess, direction = ascent.best, ascent.potentials, ascent.excess, ascent.direction
    size, state = len(best), ascent.state
    if state[BEST] == -np.inf:
        for city in range(size):
            potentials[city] = best[city]
    for step in range(steps):
        value = _one_tree(graph, weights, potentials, tree, excess)
        violated = 0
        for city in range(size):
            direction[city] = _MOMENTUM * direction[city] + (1 - _MOMENTUM) * excess[city]
            violated += excess[city] != 0
        state[IDLE], state[CLOSED] = state[IDLE] + 1, violated == 0
        if value - 1e-5 * abs(ceiling - value) - 1e-13 * ceiling > state[BEST]:
            state[IDLE], state[STEP_SIZE] = 0, min(state[STEP_SIZE] * 1.02, 2.0)
        elif state[IDLE] >= _PATIENCE:
            state[IDLE], state[STEP_SIZE] = 0, state[STEP_SIZE] * 0.7
        if value > state[BEST] or violated == 0:
            state[BEST] = value
            for city in range(size):
                best[city] = potentials[city]
        if violated == 0 or state[BEST] >= enough:
            return step + 1
        rise = max(_spread(ascent), 1e-4 * ceiling / size)
        stride = (1 - _MOMENTUM) * state[STEP_SIZE] * max(ceiling - state[BEST], 1e-7 * ceiling) / rise
        for city in range(size):
            potentials[city] += stride * ascent.shifts[city]
    return steps
