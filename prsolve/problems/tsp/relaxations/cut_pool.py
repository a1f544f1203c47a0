"""All the cuts that an LP has had, each as the codes of its few cities whose code is not 0."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.tsp.public import Cut
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.cut_codes import HANDLE, coefficient, count_bits, cut_of, dominoes_in
from prsolve.problems.tsp.relaxations.shrinking import Support


class Stored(NamedTuple):
    first: Array
    cities: Array
    codes: Array


class CutPool(Sequence[Cut]):
    def __init__(self, size: int) -> None:
        self.size, self.dominoes = size, np.empty(0, np.int64)
        self.stored = Stored(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.int64))
        self._numbers: dict[bytes, int] = {}
        self._cuts: dict[int, Cut] = {}

    def __len__(self) -> int:
        return len(self.dominoes)

    def __getitem__(self, number: int) -> Cut:  # type: ignore[override]
        if number not in self._cuts:
            first, cities, codes = self.stored
            own = slice(first[number], first[number + 1])
            self._cuts[number] = cut_of(cities[own], codes[own], self.dominoes[number], self.size)
        return self._cuts[number]

    def floors(self, numbers: Array) -> Array:
        return np.maximum(3 * self.dominoes[numbers] + 1, 2)

    def add(self, rows: Iterable[Array]) -> Array:
        """From a code for every city. Return the cuts' numbers."""
        numbers, fresh, known = [], [], len(self)
        cities, codes = np.empty(self.size, np.int32), np.empty(self.size, np.int64)
        for row in rows:
            count, dominoes = _compress(row, cities, codes)
            key = cities[:count].tobytes() + codes[:count].tobytes()
            numbers.append(self._numbers.setdefault(key, known + len(fresh)))
            if numbers[-1] == known + len(fresh):
                fresh.append((cities[:count].copy(), codes[:count].copy(), dominoes))
        if fresh:
            more_cities, more_codes, more_dominoes = zip(*fresh)
            first, cities, codes = self.stored
            first = np.concatenate([first, first[-1] + np.cumsum(list(map(len, more_cities)))])
            self.stored = Stored(first, np.concatenate([cities, *more_cities]), np.concatenate([codes, *more_codes]))
            self.dominoes = np.concatenate([self.dominoes, more_dominoes])
        return np.array(numbers, np.int64)

    def violations(self, support: Support, numbers: Array) -> Array:
        graph, lacking = adjacency(*support[:3]), self.floors(numbers).astype(np.float64)
        _subtract_counts(self.stored, numbers, graph, support.values[graph.edge], np.zeros(self.size, np.int64), lacking)
        return lacking

    def projected(self, numbers: Array, vertices: Array, size: int) -> Array:
        """Codes for a shrunk graph. `vertices` has a vertex for the one city that stands for it, and else -1."""
        codes = np.zeros((len(numbers), size + 1), np.int64)
        _scatter(self.stored, numbers, vertices, codes)
        return codes[:, :-1]


@kernel(_nrt=False)
def _compress(row: Array, cities: Array, codes: Array) -> tuple[int, int]:
    """The handle's complement serves as well, if it is smaller. Return how many cities and dominoes there are."""
    inside = present = count = 0
    for code in row:
        inside, present = inside + (code >= HANDLE), present | code
    flip = HANDLE * (2 * inside > len(row))
    for city in range(len(row)):
        if row[city] != flip:
            cities[count], codes[count] = city, row[city] ^ flip
            count += 1
    return count, count_bits(dominoes_in(present))


@kernel(_nrt=False)
def _subtract_counts(stored: Stored, numbers: Array, graph: Adjacency, values: Array, code: Array, totals: Array) -> None:
    for row in range(len(numbers)):
        start, stop, total = stored.first[numbers[row]], stored.first[numbers[row] + 1], 0.0
        for entry in range(index(start), index(stop)):
            code[index(stored.cities[entry])] = stored.codes[entry]
        for entry in range(index(start), index(stop)):
            city, own = index(stored.cities[entry]), stored.codes[entry]
            for arc in range(index(graph.first[city]), index(graph.first[city + 1])):
                other = code[index(graph.head[arc])]
                total += values[arc] * (coefficient(own ^ other) << (other == 0))
        for entry in range(index(start), index(stop)):
            code[index(stored.cities[entry])] = 0
        totals[row] -= total / 2


@kernel(_nrt=False)
def _scatter(stored: Stored, numbers: Array, vertices: Array, codes: Array) -> None:
    for row in range(len(numbers)):
        for entry in range(stored.first[numbers[row]], stored.first[numbers[row] + 1]):
            codes[row, vertices[stored.cities[entry]]] = stored.codes[entry]
