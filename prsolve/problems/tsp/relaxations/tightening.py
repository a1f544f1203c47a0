"""Violated combs from nearly violated ones, by moving cities between their sets (Applegate, Bixby, Chvátal and Cook).

The original is greedy. Annealing also crosses the many moves that change nothing, such as along a path of whole
edges.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.tsp.public import Cut
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.heuristics.tours import draw, random_state
from prsolve.problems.tsp.relaxations.separation import Support, comb_of

_MOVES = 6000
_HEAT = 0.18
_MIN_VIOLATION = 0.005


class _Scratch(NamedTuple):
    sizes: Array
    """How many cities have each code."""
    border: Array
    listed: Array
    """The cities that have been beside another code, as a list and as flags."""
    log: Array
    random: Array


def tightened(support: Support, codes: Array, most: int, rng: np.random.Generator) -> list[Cut]:
    """The most violated combs that come of those with these codes. Equal violations are taken for the same fault."""
    size, graph = support.size, adjacency(support.size, support.tails, support.heads)
    violations = np.empty(len(codes))
    counts = np.empty(2 * size + 2, np.int32), np.empty(size, np.int32)
    scratch = _Scratch(*counts, np.empty(size, bool), np.empty((_MOVES, 2), np.int32), random_state(rng))
    _tighten_all(graph, support.values[graph.edge], codes, _HEAT, scratch, violations)
    rows = np.unique(-violations.round(6), return_index=True)[1][:most]
    return list(map(comb_of, codes[rows[violations[rows] > _MIN_VIOLATION]]))


@kernel(_nrt=False, forceinline=True)
def crossings(one: int, other: int) -> int:
    """How many of the comb's sets an edge between two codes leaves."""
    teeth = (one > 1) + (other > 1) if one >> 1 != other >> 1 else 0
    return teeth + ((one ^ other) & 1)


@kernel(_nrt=False)
def _tighten_all(
    graph: Adjacency, values: Array, codes: Array, heat: float, scratch: _Scratch, violations: Array
) -> None:
    for row in range(len(codes)):
        violations[row] = _tighten(graph, values, codes[row], heat, scratch)


@kernel(_nrt=False)
def _tighten(graph: Adjacency, values: Array, code: Array, heat: float, scratch: _Scratch) -> float:
    sizes, border, listed, log, random = scratch
    teeth, count, total = 0, 0, 0.0
    for city in range(len(code)):
        teeth = max(teeth, code[city] >> 1)
    for each in range(2 * teeth + 2):
        sizes[each] = 0
    for city in range(len(code)):
        sizes[code[city]] += 1
        listed[city] = False
        for arc in range(graph.first[city], graph.first[city + 1]):
            if code[graph.head[arc]] != code[city]:
                total += 0.5 * values[arc] * crossings(code[city], code[graph.head[arc]])
                listed[city] = True
        border[count] = city
        count += listed[city]
    least, made, kept = total, 0, 0
    for _ in range(len(log) if count else 0):
        city = border[draw(random, count)]
        old, first, last = code[city], graph.first[city], graph.first[city + 1]
        other, part = code[graph.head[first + draw(random, last - first)]], draw(random, 4)
        new = (old & ~1) | (other & 1) if part == 0 else (other & ~1) | (old & 1) if part == 1 else other
        if new == old or (old > 1 and sizes[old] == 1):
            continue
        change = 0.0
        for arc in range(first, last):
            change += values[arc] * (
                crossings(new, code[graph.head[arc]]) - crossings(old, code[graph.head[arc]])
            )
        if change > 1e-9 and (change > 8 * heat or draw(random, 2**20) > 2**20 * np.exp(-change / heat)):
            continue
        code[city], log[made, 0], log[made, 1] = new, city, old
        sizes[old] -= 1
        sizes[new] += 1
        total, made = total + change, made + 1
        if total < least - 1e-6:
            least, kept = total, made
        for arc in range(first, last):
            if not listed[graph.head[arc]]:
                border[count], listed[graph.head[arc]] = graph.head[arc], True
                count += 1
    for move in range(made - 1, kept - 1, -1):
        code[log[move, 0]] = log[move, 1]
    return 3 * teeth + 1 - least
