"""Domino-parity inequalities (Letchford, 2000), which include all combs.

An odd number of dominoes and some single edges make one if the edges within the dominoes and the single ones add up
to a cut, modulo 2. It is violated if their excesses and values come to less than 1. Letchford's search needs a planar
graph. This one takes any: it eliminates over GF(2) with the lightest terms first, and reads off the odd circuits.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.cut_codes import HANDLE, MAX_DOMINOES, count_bits, is_odd, lowest_bit
from prsolve.problems.tsp.relaxations.dominoes import Dominoes, light_dominoes
from prsolve.problems.tsp.relaxations.shrinking import Support

_MAX_WEIGHT = 1.15
"""Tightening can still make a violated cut of a circuit that weighs a little more than 1."""
_MAX_CIRCUITS = 3000
_PER_DOMINO = 0.02
_NOISE = 0.12
_MAX_OVERLAP = 1.5


class _Terms(NamedTuple):
    """Each edge alone, then each edge as a domino of its two ends, and then the other dominoes."""

    weights: Array
    first: Array
    edges: Array
    """Those between a domino's first two parts."""
    uses: Array


class _Basis(NamedTuple):
    vectors: Array
    """A column per edge: the positions of the basis that add up to it, modulo cuts, as bits."""
    terms: Array
    """The term at each position."""
    taken: Array
    odd: Array
    """As bits, the positions that have a term, and those that have a domino."""
    masks: Array


class _Circuits(NamedTuple):
    positions: Array
    closing: Array
    scores: Array
    members: Array


class DominoSearch:
    def __init__(self, support: Support, graph: Adjacency) -> None:
        self.support, self.graph, self.count = support, graph, len(support.values)
        self._order, self._via = np.zeros(support.size, np.int64), np.full(support.size, -1)
        self.is_connected = _span(graph, self._order, self._via) == support.size

    def cuts(self, orders: Array, passes: int, most: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """The codes of at most so many cuts for each pass, and how many dominoes each has."""
        graph, values, count = self.graph, self.support.values, self.count
        chords = np.setdiff1d(np.arange(count), graph.edge[self._via[1:]], assume_unique=True)
        words, positions = (len(chords) + 63) // 64, np.arange(len(chords))
        vectors = np.zeros((words + 1, count), np.int64)
        vectors[positions // 64, chords] = 1 << positions % 64
        vectors[words, chords] = rng.integers(2**63, size=len(chords))
        _balance(graph, self._order, self._via, vectors)
        dominoes = light_dominoes(graph, values, vectors[words], orders)
        weights = np.concatenate([values, np.maximum(1 - values, 0), dominoes.excess])
        terms = _Terms(
            weights,
            *(np.zeros(each, np.int64) for each in (len(weights) + 1, 8 * len(weights), len(weights))),
        )
        listed = _list_edges(graph, dominoes, np.argsort(orders), terms)
        codes = np.zeros((passes * most, self.support.size), np.int64)
        sizes = np.zeros(passes * most, np.int64)
        made = 0
        for _ in range(passes):
            ranking = np.argsort(
                weights[:listed]
                + _NOISE * rng.random() * rng.random(listed)
                - _PER_DOMINO * (np.arange(listed) < count)
            )
            basis = _Basis(
                vectors[:words].copy(),
                *(np.zeros(each, np.int64) for each in (64 * words, words, words, count)),
            )
            circuits = _Circuits(
                np.empty((_MAX_CIRCUITS + 1, words), np.int64),
                np.empty(_MAX_CIRCUITS, np.int64),
                np.empty(_MAX_CIRCUITS),
                np.empty(count, np.int64),
            )
            best = np.argsort(circuits.scores[: _eliminate(terms, ranking, basis, circuits)])
            tree = self._order, self._via
            made += _assemble(
                self.support,
                graph,
                *tree,
                dominoes,
                terms,
                basis,
                circuits,
                best,
                codes[made : made + most],
                sizes[made:],
            )
        return codes[:made], sizes[:made]


@kernel
def _span(graph: Adjacency, order: Array, via: Array) -> int:
    """A breadth-first tree from vertex 0, with the arc by which it reaches each other one. Return its size."""
    done, reached = 0, 1
    while done < reached:
        for arc in range(graph.first[order[done]], graph.first[order[done] + 1]):
            if graph.head[arc] and via[graph.head[arc]] < 0:
                order[reached], via[graph.head[arc]] = graph.head[arc], arc
                reached += 1
        done += 1
    return reached


@kernel
def _balance(graph: Adjacency, order: Array, via: Array, vectors: Array) -> None:
    """Give the tree's edges the vectors with which those at each vertex add up to 0."""
    for place in range(len(order) - 1, 0, -1):
        vertex = order[place]
        for word in range(len(vectors)):
            total = 0
            for arc in range(graph.first[vertex], graph.first[vertex + 1]):
                total ^= vectors[word, graph.edge[arc]]
            vectors[word, graph.edge[via[vertex]]] = total


@kernel
def _list_edges(graph: Adjacency, dominoes: Dominoes, places: Array, terms: _Terms) -> int:
    """Return how many terms there was room for."""
    count, size = 2 * len(graph.arc), places.shape[1]
    for term in range(count):
        terms.edges[term], terms.first[term + 1] = term % len(graph.arc), term + 1
    for domino in range(len(dominoes.bounds)):
        row, start, middle, end = dominoes.bounds[domino]
        low, high, other_low, other_high = (
            (start, middle, middle, end) if middle - start < end - middle else (middle, end, start, middle)
        )
        for place in range(low, high):
            vertex = dominoes.orders[row, place % size]
            for arc in range(graph.first[vertex], graph.first[vertex + 1]):
                if (places[row, graph.head[arc]] - other_low) % size < other_high - other_low:
                    if count == len(terms.edges):
                        return 2 * len(graph.arc) + domino
                    terms.edges[count] = graph.edge[arc]
                    count += 1
        terms.first[2 * len(graph.arc) + domino + 1] = count
    return len(terms.weights)


@kernel
def _eliminate(terms: _Terms, ranking: Array, basis: _Basis, circuits: _Circuits) -> int:
    """Each term enters the basis, or closes a circuit with lighter ones. Return how many circuits were kept."""
    vectors, kept = basis.vectors, 0
    words, count = vectors.shape
    for term in ranking:
        if terms.weights[term] > 0.99 or kept == len(circuits.scores):
            break
        total, pivot, dominoes = circuits.positions[kept], -1, wide(term >= count)
        for word in range(words):
            bits = 0
            for entry in range(terms.first[term], terms.first[term + 1]):
                bits ^= vectors[word, terms.edges[entry]]
            total[word] = bits
            dominoes += count_bits(bits & basis.odd[word])
            if bits & ~basis.taken[word]:
                pivot = 64 * word + lowest_bit(bits & ~basis.taken[word])
        if pivot >= 0:
            home, bit = pivot >> 6, pivot & 63
            basis.terms[pivot] = term
            basis.taken[home] |= 1 << bit
            basis.odd[home] |= wide(term >= count) << bit
            total[home] ^= 1 << bit
            for edge in range(count):
                basis.masks[edge] = -(vectors[home, edge] >> bit & 1)
            for word in range(words):
                bits = total[word]
                for edge in range(count if bits else 0):
                    vectors[word, edge] ^= basis.masks[edge] & bits
        elif dominoes & 1 and 3 <= dominoes <= MAX_DOMINOES:
            weight = terms.weights[term]
            for word in range(words):
                bits = total[word]
                while bits and weight < _MAX_WEIGHT:
                    weight += terms.weights[basis.terms[64 * word + lowest_bit(bits)]]
                    bits &= bits - 1
            circuits.closing[kept], circuits.scores[kept] = term, weight + _PER_DOMINO * dominoes
            kept += weight < _MAX_WEIGHT
    return kept


@kernel
def _assemble(
    support: Support,
    graph: Adjacency,
    order: Array,
    via: Array,
    dominoes: Dominoes,
    terms: _Terms,
    basis: _Basis,
    circuits: _Circuits,
    ranking: Array,
    codes: Array,
    sizes: Array,
) -> int:
    """Write out the circuits whose terms are not in use yet, on average. Return how many."""
    count, made, single = len(support.values), 0, basis.masks
    members = circuits.members
    for circuit in ranking:
        members[0], listed, uses = circuits.closing[circuit], 1, terms.uses[circuits.closing[circuit]]
        for word in range(len(basis.vectors)):
            bits = circuits.positions[circuit, word]
            while bits:
                members[listed] = basis.terms[64 * word + lowest_bit(bits)]
                uses, listed, bits = uses + terms.uses[members[listed]], listed + 1, bits & bits - 1
        if uses > _MAX_OVERLAP * listed or made == len(codes):
            continue
        code = codes[made]
        for edge in range(count):
            single[edge] = 0
        for term in members[:listed]:
            terms.uses[term] += 1
            if term < count:
                single[term] = 1
                continue
            if term < 2 * count:
                code[support.tails[term - count]] |= 1 << 2 * sizes[made]
                code[support.heads[term - count]] |= 2 << 2 * sizes[made]
            else:
                row, start, middle, end = dominoes.bounds[term - 2 * count]
                for place in range(start, end):
                    code[dominoes.orders[row, place % len(code)]] |= 1 + (place >= middle) << 2 * sizes[made]
            sizes[made] += 1
        for vertex in order[1:]:
            arc = via[vertex]
            code[vertex] |= HANDLE * (
                is_odd(code[vertex] ^ code[graph.head[graph.sister[arc]]]) ^ single[graph.edge[arc]]
            )
        made += 1
    return made
