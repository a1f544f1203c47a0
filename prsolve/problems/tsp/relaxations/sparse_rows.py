"""Cuts as rows of an LP. Multiples of the degree equations, the *shifts*, are taken off to leave few entries."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.cut_codes import HANDLE, coefficient, count_bits, dominoes_in

UNCHOSEN = -128
_STARTS = 3


class Stored(NamedTuple):
    """Cuts in compressed rows, each with only the cities whose code is not 0."""

    first: Array
    cities: Array
    codes: Array
    shifts: Array
    """`UNCHOSEN` until the cut first enters an LP."""


class Rows(NamedTuple):
    starts: Array
    columns: Array
    values: Array
    shifted: Array
    """Each row's shifts, added up."""


def sparse_rows(stored: Stored, numbers: Array, graph: Adjacency) -> Rows:
    size, count = len(graph.first) - 1, len(numbers)
    room = min(
        count * len(graph.arc),
        int((stored.first[numbers + 1] - stored.first[numbers]).sum()) * np.diff(graph.first).max(),
    )
    rows = Rows(np.zeros(count + 1, np.int32), np.empty(room, np.int32), np.empty(room), np.zeros(count))
    _write(stored, numbers, graph, np.zeros(size, np.int64), np.zeros(size, np.int64), rows)
    return rows._replace(columns=rows.columns[: rows.starts[-1]], values=rows.values[: rows.starts[-1]])


@kernel
def _write(stored: Stored, numbers: Array, graph: Adjacency, code: Array, shift: Array, rows: Rows) -> None:
    count, shifts = 0, stored.shifts
    for row in range(len(numbers)):
        start, stop = stored.first[numbers[row]], stored.first[numbers[row] + 1]
        cities, fewest = stored.cities[start:stop], 2 * len(graph.head) + 1
        for entry in range(start, stop):
            code[stored.cities[entry]] = stored.codes[entry]
        for way in range(_STARTS if shifts[start] == UNCHOSEN else 0):
            for city in cities:
                shift[city] = (way > 0) * count_bits(dominoes_in(code[city])) + (way > 1) * (
                    code[city] >= HANDLE
                )
            entries = _descend(graph, cities, code, shift)
            if entries < fewest:
                fewest = entries
                for entry in range(start, stop):
                    shifts[entry] = shift[stored.cities[entry]]
        for entry in range(start, stop):
            shift[stored.cities[entry]] = shifts[entry]
            rows.shifted[row] += shifts[entry]
        for city in cities:
            for arc in range(graph.first[city], graph.first[city + 1]):
                other = graph.head[arc]
                value = coefficient(code[city] ^ code[other]) - shift[city] - shift[other]
                if value and (city < other or not code[other]):
                    rows.columns[count], rows.values[count] = graph.edge[arc], value
                    count += 1
        rows.starts[row + 1] = count
        for city in cities:
            code[city] = shift[city] = 0


@kernel
def _descend(graph: Adjacency, cities: Array, code: Array, shift: Array) -> int:
    """Change single shifts by 1 while that saves entries. Return twice the number left."""
    changed, entries = True, 0
    while changed:
        changed, entries = False, 0
        for city in cities:
            zeros = ups = downs = 0
            for arc in range(graph.first[city], graph.first[city + 1]):
                other = graph.head[arc]
                value = coefficient(code[city] ^ code[other]) - shift[city] - shift[other]
                zeros, ups, downs = zeros + (value == 0), ups + (value == 1), downs + (value == -1)
                entries += (value != 0) * (1 if code[other] else 2)
            if max(ups, downs) > zeros:
                shift[city] += 1 if ups > downs else -1
                changed = True
    return entries
