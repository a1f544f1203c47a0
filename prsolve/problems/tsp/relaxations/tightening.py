"""More violated cuts from given ones, by moving vertices between their parts (Applegate, Bixby, Chvátal and Cook).

The original is greedy. Annealing also crosses the many moves that change nothing.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.heuristics.tours import draw, random_state
from prsolve.problems.tsp.relaxations.cut_codes import (
    HANDLE,
    MAX_DOMINOES,
    coefficient,
    dominoes_in,
    lowest_bit,
)

_MOVES_PER_BORDER_VERTEX = 20
_MAX_MOVES = 4000
_HEAT = 0.15


class _Scratch(NamedTuple):
    sizes: Array
    """How many vertices each part of each domino has."""
    border: Array
    listed: Array
    """The vertices that have been beside another code, as a list and as flags."""
    log: Array
    allowed: Array
    """Random rises that a move may cause."""
    random: Array


def tighten(
    graph: Adjacency, values: Array, codes: Array, dominoes: Array, rng: np.random.Generator
) -> Array:
    """Change the codes, and return each cut's violation. It is -1 if a domino lacks a part."""
    size, violations = codes.shape[1], np.empty(len(codes))
    lists = np.empty(4 * MAX_DOMINOES, np.int64), np.empty(size, np.int64), np.empty(size, bool)
    scratch = _Scratch(
        *lists, np.empty((_MAX_MOVES, 2), np.int64), 1e-9 + rng.exponential(_HEAT, 256), random_state(rng)
    )
    _tighten(graph, values[graph.edge], codes, dominoes, scratch, violations)
    return violations


@kernel(forceinline=True)
def _recount(sizes: Array, old: int, new: int) -> bool:
    """Move a vertex between two codes. Return whether the parts that it leaves still have others."""
    changed, filled = dominoes_in(old ^ new), True
    while changed:
        bit, changed = lowest_bit(changed), changed & changed - 1
        sizes[2 * bit + (old >> bit & 3)] -= 1
        sizes[2 * bit + (new >> bit & 3)] += 1
        filled &= sizes[2 * bit + (old >> bit & 3)] > 0
    return filled


@kernel
def _tighten(
    graph: Adjacency, values: Array, codes: Array, dominoes: Array, scratch: _Scratch, violations: Array
) -> None:
    sizes, border, listed, log, allowed, random = scratch
    for row in range(len(codes)):
        code, count, total = codes[row], 0, 0.0
        for part in range(len(sizes)):
            sizes[part] = 0 if part & 3 else len(code)
        for vertex in range(len(code)):
            _recount(sizes, 0, code[vertex])
            crossed = 0.0
            for arc in range(graph.first[vertex], graph.first[vertex + 1]):
                crossed += values[arc] * coefficient(code[vertex] ^ code[graph.head[arc]])
            border[count], listed[vertex] = vertex, crossed > 0
            count, total = count + listed[vertex], total + crossed / 2
        for part in range(4 * dominoes[row]):
            if part & 3 < 3 and not sizes[part]:
                count, total = 0, 3 * dominoes[row] + 2
        least, made, kept = total, 0, 0
        for _ in range(min(_MOVES_PER_BORDER_VERTEX * count, len(log))):
            vertex = border[draw(random, count)]
            old = code[vertex]
            first = graph.first[vertex]
            last = graph.first[vertex + 1]
            chance = draw(random, 2**20)
            change = old ^ code[graph.head[first + ((chance >> 10) * (last - first) >> 10)]]
            if not change:
                continue
            if chance & 1:  # one domino at most, with or without the handle
                differing = dominoes_in(change)
                differing = differing & differing - 1 if chance & 4 else differing
                change = change & 3 * (differing & -differing) | HANDLE * (chance >> 1 & 1)
            rise = 0.0
            for arc in range(first, last):
                difference = old ^ code[graph.head[arc]]
                rise += values[arc] * (coefficient(difference ^ change) - coefficient(difference))
            if rise > allowed[chance >> 2 & 255]:
                continue
            if not _recount(sizes, old, old ^ change):
                _recount(sizes, old ^ change, old)
                continue
            code[vertex], log[made, 0], log[made, 1] = old ^ change, vertex, old
            total, made = total + rise, made + 1
            if total < least - 1e-6:
                least, kept = total, made
            for arc in range(first, last):
                if not listed[graph.head[arc]]:
                    border[count], listed[graph.head[arc]] = graph.head[arc], True
                    count += 1
        for move in range(made - 1, kept - 1, -1):
            code[log[move, 0]] = log[move, 1]
        violations[row] = 3 * dominoes[row] + 1 - least
