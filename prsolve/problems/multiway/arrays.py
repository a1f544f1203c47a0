"""The form that solvers work on: free vertices only, a cost per label, and int64 weights."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Rationals
from prsolve.core.solver import Evidence
from prsolve.core.threads import side_by_side
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel
from prsolve.kernels.maxflow import strip_count
from prsolve.problems.multiway.instance import FREE, MultiwayCut

ROOM = 2**58
"""The most that working weights add up to, which leaves flows and unaries room in 64 bits."""
FINEST = 2**24
MAX_ENTRIES = 500_000_000
_EDGES_AT_ONCE = 2**16


class Network(NamedTuple):
    """Minimise the sum of `costs[label, vertex]` and of the weights of the edges whose ends differ."""

    graph: Adjacency
    tails: Array
    heads: Array
    weights: Array
    costs: Array

    @classmethod
    def of(cls, tails: Array, heads: Array, weights: Array, costs: Array) -> "Network":
        tails, heads = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
        return cls(
            adjacency(costs.shape[1], tails, heads), tails, heads, weights, np.ascontiguousarray(costs)
        )

    @property
    def small(self) -> bool:
        """Whether the simplex method, which is the more precise, is as quick as any."""
        return len(self.costs) * (self.costs.shape[1] + len(self.tails)) <= 1500

    def shares(self, labels: Array) -> Array:
        return labels[:, None] == np.arange(len(self.costs))

    def cost(self, labels: Array, threads: int = 1) -> int:
        return sum(self.by_parts(_cost, threads, np.ascontiguousarray(labels, np.int32)))

    def by_parts(self, step: Callable[..., Any], threads: int, *arguments: object) -> list[Any]:
        """Run a kernel on ranges of vertices and on their edges. Ranges that run together share no vertex."""
        size = self.costs.shape[1]
        if threads == 1 or (count := min(2 * threads, strip_count(self.graph))) < 4:
            return [step(self, 0, size, 0, len(self.tails), *arguments)]
        ends = np.arange(count + 1) * size // count
        edges = pairwise(self.tails.searchsorted(ends.astype(np.int32)).tolist())
        calls = [(self, *own, *theirs, *arguments) for own, theirs in zip(pairwise(ends.tolist()), edges)]
        return side_by_side(step, calls[::2], threads) + side_by_side(step, calls[1::2], threads)


@kernel
def _cost(network: Network, low: int, high: int, first: int, last: int, labels: Array) -> int:
    total = 0
    for vertex in range(index(low), index(high)):
        total += network.costs[index(labels[vertex]), vertex]
    for edge in range(index(first), index(last)):
        total += network.weights[edge] * (
            labels[index(network.tails[edge])] != labels[index(network.heads[edge])]
        )
    return total


class Frame:
    """The free part of an instance, given which vertices are fixed and to which labels."""

    def __init__(self, instance: MultiwayCut, pinned: Array | None = None) -> None:
        self.instance = instance
        self.pinned = instance.pinned if pinned is None else pinned
        free = self.pinned == FREE
        self.free = np.flatnonzero(free)
        free_tail, free_head = free[instance.tails], free[instance.heads]
        self.inner = np.flatnonzero(free_tail & free_head)
        if instance.k * (len(self.free) + len(self.inner)) > MAX_ENTRIES:
            raise InputError(f"labels times (vertices + edges) exceeds the limit of {MAX_ENTRIES}")
        number = np.cumsum(free, dtype=np.int32) - 1
        self.tails, self.heads = number[instance.tails[self.inner]], number[instance.heads[self.inner]]
        self.graph = adjacency(len(self.free), self.tails, self.heads)
        self.anchors = np.flatnonzero(free_tail != free_head)
        """The edges from a free vertex to a fixed one."""
        between = np.flatnonzero(~(free_tail | free_head))
        self._forced = between[self.pinned[instance.tails[between]] != self.pinned[instance.heads[between]]]
        tails, heads = instance.tails[self.anchors], instance.heads[self.anchors]
        anchored = np.where(free_tail[self.anchors], tails, heads)
        self._anchor_slots = self.pinned[tails + heads - anchored] * len(self.free) + number[anchored]

    def pulls(self, units: Array) -> Array:
        """For each label and free vertex, the weight of the vertex's edges to that label's fixed ones."""
        pulls = np.zeros((self.instance.k, len(self.free)), np.int64)
        np.add.at(pulls.reshape(-1), self._anchor_slots, units[self.anchors])
        return pulls

    def network(self, units: Array) -> tuple[Network, int]:
        """With these weights, a cut costs what the network says plus the constant returned."""
        pulls = self.pulls(units)
        strongest = pulls.max(axis=0)
        constant = int(units[self._forced].sum() + units[self.anchors].sum() - strongest.sum())
        return Network(self.graph, self.tails, self.heads, units[self.inner], strongest - pulls), constant

    def shares(self, labels: Array, dtype: type = np.float32) -> Array:
        """A cut as a point of the LP: a row per vertex of the instance."""
        return (self.solution(labels)[:, None] == np.arange(self.instance.k)).astype(dtype)

    def labels(self, solution: Solution) -> Array:
        return solution[self.free].astype(np.int32)

    def solution(self, labels: Array) -> Solution:
        solution = self.pinned.copy()
        solution[self.free] = labels
        return solution


class Task:
    """A frame with weights, as int64 multiples of a fine `unit`.

    Weights that need more digits round down, or up where `upward` says so. Those above `cap` are first
    lowered to it, which leaves more digits for the small ones. Each of the `challenged` labels costs a tiny
    bonus more, so that they stay optimal only if nothing ties with them.
    """

    def __init__(
        self,
        frame: Frame,
        weights: Rationals,
        upward: Array | None = None,
        cap: Fraction | None = None,
        challenged: Array | None = None,
    ) -> None:
        if cap is not None and int(weights.units.sum()) > ROOM // FINEST:
            limit = math.ceil(cap / weights.unit) + 1
            if weights.units.max() > limit:
                weights = Rationals(np.minimum(weights.units, limit), weights.unit)
        self.frame = frame
        self.unit = unit_for(weights)
        self.exact = self.unit <= weights.unit
        self.step = max(int(weights.unit / self.unit), 1)
        """Every cut costs a multiple of this many units."""
        units = weights.floor(self.unit)
        if upward is not None and not self.exact:
            units = np.where(upward, weights.ceil(self.unit), units)
        self.units = units.astype(np.int64, copy=False)
        self.network, self.constant = frame.network(self.units)
        self.bonus = 0
        if challenged is not None:
            self.step = self.bonus = max(self.step >> len(challenged).bit_length(), 1)
            self.network.costs[challenged, np.arange(len(challenged))] += self.bonus

    def value(self, cost: float) -> Fraction:
        """A network cost as the instance's objective."""
        return (Fraction(cost) + self.constant) * self.unit + self.frame.instance.offset

    def evidence(self, flows: Array, shorten: bool = True, threads: int = 1) -> Evidence:
        """Flows as a certificate holds them: from 0 up on each edge, in the coarsest unit that does."""
        given, flows = flows, np.empty(flows.shape, np.int64)

        def lower(edges: slice) -> int:
            np.subtract(given[:, edges], given[:, edges].min(axis=0), out=flows[:, edges])
            return int(np.bitwise_or.reduce(flows[:, edges], axis=None))

        parts = [
            (slice(first, first + _EDGES_AT_ONCE),) for first in range(0, given.shape[1], _EDGES_AT_ONCE)
        ]
        bits = reduce(or_, side_by_side(lower, parts, threads), self.step if shorten else 1)
        divisor = bits & -bits
        flows >>= divisor.bit_length() - 1
        return {
            "unit": self.unit * divisor,
            "flows": flows,
            **({"bonus": self.bonus // divisor} if self.bonus else {}),
        }


def unit_for(weights: Rationals) -> Fraction:
    """The finest power-of-two part or multiple of the weights' unit that keeps their sum within ROOM."""
    spare_bits = ROOM.bit_length() - 1 - int(weights.units.sum()).bit_length()
    return weights.unit / min(Fraction(2) ** spare_bits, Fraction(FINEST))
