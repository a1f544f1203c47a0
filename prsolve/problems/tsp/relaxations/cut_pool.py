"""All the cuts that a search has had. Several threads may share them."""

import threading
from collections.abc import Iterable, Sequence

import numpy as np

from prsolve.check.tsp.public import Cut
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.cut_codes import HANDLE, coefficient, count_bits, cut_of, dominoes_in
from prsolve.problems.tsp.relaxations.shrinking import Support
from prsolve.problems.tsp.relaxations.sparse_rows import UNCHOSEN, Rows, Stored, sparse_rows


class CutPool(Sequence[Cut]):
    def __init__(self, size: int) -> None:
        self.size, self.dominoes = size, np.empty(0, np.int64)
        self._stored = Stored(
            np.zeros(1, np.int64), *(np.empty(0, kind) for kind in (np.int32, np.int64, np.int8))
        )
        self._lock = threading.Lock()
        self._numbers: dict[tuple[bytes, bytes, int], int] = {}
        self._cuts: dict[int, Cut] = {}

    def __len__(self) -> int:
        return len(self.dominoes)

    def __getitem__(self, number: int) -> Cut:  # type: ignore[override]
        if number not in self._cuts:
            first, cities, codes, _ = self._stored
            own = slice(first[number], first[number + 1])
            self._cuts.setdefault(number, cut_of(cities[own], codes[own], self.dominoes[number], self.size))
        return self._cuts[number]

    def floors(self, numbers: Array) -> Array:
        return np.maximum(3 * self.dominoes[numbers] + 1, 2)

    def add(self, rows: Iterable[Array]) -> Array:
        """From a code for every city. Return the cuts' numbers."""
        scratch, found = (np.empty(self.size, np.int32), np.empty(self.size, np.int64)), []
        for row in rows:
            count, dominoes = _compress(row, *scratch)
            found.append((scratch[0][:count].tobytes(), scratch[1][:count].tobytes(), dominoes))
        with self._lock:
            if fresh := [each for each in dict.fromkeys(found) if each not in self._numbers]:
                self._numbers.update(zip(fresh, range(len(self), len(self) + len(fresh))))
                self._store(*zip(*fresh))
        return np.array([self._numbers[each] for each in found], np.int64)

    def _store(self, cities: Sequence[bytes], codes: Sequence[bytes], dominoes: Sequence[int]) -> None:
        """The arrays double when they are full."""
        used = self._stored.first[-1]
        first = np.append(self._stored.first, used + np.cumsum(list(map(len, cities))) // 4)
        arrays = [
            each if len(each) >= first[-1] else np.resize(each, 2 * first[-1]) for each in self._stored[1:]
        ]
        for array, more in zip(arrays, (cities, codes)):
            array[used : first[-1]] = np.frombuffer(b"".join(more), array.dtype)
        arrays[-1][used : first[-1]] = UNCHOSEN
        self._stored, self.dominoes = Stored(first, *arrays), np.append(self.dominoes, dominoes)

    def rows(self, numbers: Array, graph: Adjacency) -> Rows:
        with self._lock:
            return sparse_rows(self._stored, numbers, graph)

    def shifted(self, number: int) -> int:
        return int(self._stored.shifts[self._stored.first[number] : self._stored.first[number + 1]].sum())

    def unshift(self, numbers: Array, multipliers: Array, potentials: Array) -> None:
        """Turn the degrees' duals for the rows into those for the cuts as they are stated."""
        _unshift(self._stored, numbers, multipliers, potentials)

    def subtract(self, numbers: Array, multipliers: Array, graph: Adjacency, costs: Array) -> None:
        """Each edge's coefficients, times the multipliers, from its cost."""
        _visit(self._stored, numbers, graph, np.zeros(self.size, np.int64), multipliers, costs, True)

    def violations(self, support: Support, numbers: Array) -> Array:
        graph, lacking = adjacency(*support[:3]), self.floors(numbers).astype(np.float64)
        _visit(self._stored, numbers, graph, np.zeros(self.size, np.int64), lacking, support.values, False)
        return lacking

    def projected(self, numbers: Array, vertices: Array, size: int) -> Array:
        """Codes for a shrunk graph. `vertices` has a vertex for the one city that stands for it, and else -1."""
        codes = np.zeros((len(numbers), size + 1), np.int64)
        _scatter(self._stored, numbers, vertices, codes)
        return codes[:, :-1]


@kernel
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


@kernel
def _visit(
    stored: Stored,
    numbers: Array,
    graph: Adjacency,
    code: Array,
    by_cut: Array,
    by_edge: Array,
    transposed: bool,
) -> None:
    """Take the cuts' coefficients times `by_edge` from `by_cut`, or the reverse."""
    for row in range(len(numbers)):
        start, stop, total = index(stored.first[numbers[row]]), index(stored.first[numbers[row] + 1]), 0.0
        for entry in range(start, stop):
            code[index(stored.cities[entry])] = stored.codes[entry]
        for entry in range(start, stop):
            city, own = index(stored.cities[entry]), stored.codes[entry]
            for arc in range(index(graph.first[city]), index(graph.first[city + 1])):
                other = code[index(graph.head[arc])]
                if other != own:
                    halves = coefficient(own ^ other) << (other == 0)
                    if transposed:
                        by_edge[index(graph.edge[arc])] -= 0.5 * by_cut[row] * halves
                    else:
                        total += by_edge[index(graph.edge[arc])] * halves
        for entry in range(start, stop):
            code[index(stored.cities[entry])] = 0
        by_cut[row] -= total / 2


@kernel
def _unshift(stored: Stored, numbers: Array, multipliers: Array, potentials: Array) -> None:
    for row in range(len(numbers)):
        for entry in range(
            stored.first[numbers[row]], stored.first[numbers[row] + 1] if multipliers[row] else 0
        ):
            potentials[stored.cities[entry]] -= stored.shifts[entry] * multipliers[row]


@kernel
def _scatter(stored: Stored, numbers: Array, vertices: Array, codes: Array) -> None:
    for row in range(len(numbers)):
        for entry in range(stored.first[numbers[row]], stored.first[numbers[row] + 1]):
            codes[row, vertices[stored.cities[entry]]] = stored.codes[entry]
