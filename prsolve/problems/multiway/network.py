"""The form that solvers work on: free vertices only, a cost per label, and int64 weights."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Rationals
from prsolve.core.solver import Evidence
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.problems.multiway.instance import FREE, MultiwayCut

ROOM = 2**58
"""The most that working weights add up to, which leaves flows and heights room in 64 bits."""
FINEST = 2**24
MOST_ENTRIES = 500_000_000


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

    def cost(self, labels: Array) -> int:
        unary = self.costs[labels, np.arange(len(labels))].sum()
        return int(unary + self.weights[labels[self.tails] != labels[self.heads]].sum())


@dataclass(frozen=True)
class Rounded:
    """Weights as int64 multiples of `unit`."""

    units: Array
    unit: Fraction
    step: int
    """Every cut costs a multiple of this many units."""
    exact: bool


def rounded(weights: Rationals, upward: Array | None = None, cap: Fraction | None = None) -> Rounded:
    """The weights in a fine unit. If that cannot be exact, they round down, except those marked upward.

    A weight above `cap` is lowered to it, which leaves more digits for the small ones.
    """
    if cap is not None and (weights.wide or weights.units.sum() > ROOM // FINEST):
        limit = math.ceil(cap / weights.unit) + 1
        if weights.units.max(initial=0) > limit:
            weights = Rationals(np.minimum(weights.units, limit), weights.unit)
    total = max(int(weights.units.sum()), 1)
    if total <= ROOM:
        step = min(FINEST, 1 << (ROOM // total).bit_length() - 1)
        return Rounded(weights.units.astype(np.int64) * step, weights.unit / step, step, True)
    unit = weights.unit * (1 << (total // ROOM).bit_length())
    units = (
        weights.floor(unit) if upward is None else np.where(upward, weights.ceil(unit), weights.floor(unit))
    )
    return Rounded(units.astype(np.int64), unit, 1, False)


class Frame:
    """The free part of an instance, given which vertices are fixed and to which labels."""

    def __init__(self, instance: MultiwayCut, pinned: Array | None = None) -> None:
        self.instance = instance
        self.pinned = instance.pinned if pinned is None else pinned
        free = self.pinned == FREE
        self.free = np.flatnonzero(free)
        free_tail, free_head = free[instance.tails], free[instance.heads]
        self.inner = np.flatnonzero(free_tail & free_head)
        if instance.k * (len(self.free) + len(self.inner)) > MOST_ENTRIES:
            raise InputError(f"labels times (vertices + edges) exceeds the limit of {MOST_ENTRIES}")
        number = np.cumsum(free, dtype=np.int32) - 1
        self.tails, self.heads = number[instance.tails[self.inner]], number[instance.heads[self.inner]]
        self.graph = adjacency(len(self.free), self.tails, self.heads)
        self.anchors = np.flatnonzero(free_tail != free_head)
        """The edges from a free vertex to a fixed one."""
        tails, heads = instance.tails[self.anchors], instance.heads[self.anchors]
        anchored = np.where(free_tail[self.anchors], tails, heads)
        self._anchor_slots = self.pinned[tails + heads - anchored] * len(self.free) + number[anchored]

    def network(self, units: Array) -> Network:
        """It differs from the instance's cut by a constant."""
        pulls = np.zeros((self.instance.k, len(self.free)), np.int64)
        np.add.at(pulls.reshape(-1), self._anchor_slots, units[self.anchors])
        return Network(self.graph, self.tails, self.heads, units[self.inner], pulls.max(axis=0) - pulls)

    def labels(self, solution: Solution) -> Array:
        return solution[self.free].astype(np.int32)

    def solution(self, labels: Array) -> Solution:
        solution = self.pinned.copy()
        solution[self.free] = labels
        return solution


def flow_evidence(flows: Array, unit: Fraction) -> Evidence:
    """Flows as a certificate holds them: from 0 up on each edge."""
    return {"unit": unit, "flows": flows - flows.min(axis=0)}
