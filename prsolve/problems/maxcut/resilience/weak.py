"""Weak resilience: how many vertices can an optimum of a perturbation move?

Such an optimum flips a set that gains in the worst perturbation. Putting a price on the set's spread turns
the largest of those sets into a Max-Cut problem, whose SDP bounds it and whose good cuts suggest far optima.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from prsolve.check.maxcut.public import (
    LARGEST_COMPLETE,
    Graph,
    MaxCutChecker,
    moves_within,
    pieces_of,
    with_spread,
)
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.exact.block import Plan
from prsolve.problems.maxcut.exact.engine import optimise
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.relaxations.leaves import can_enumerate, sides_of
from prsolve.problems.maxcut.relaxations.mixing_method import solve_sdp
from prsolve.resilience.margins import Finding

_PRICES = 9
_ATTEMPTS = 12
_MAX_CLIQUE_SDP_VERTICES = 300
_SECONDS_PER_EDGE = 1e-6


@dataclass
class _Component:
    gains: Graph
    vertices: Array
    rooted: bool
    proof: Evidence = field(default_factory=lambda: {"method": "none"})
    gaining_sets: list[Array] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.moves = moves_within(self.gains.size**2, self.gains.size, self.rooted)

    def count(self, flipped: Array) -> int:
        apart = int((flipped != flipped[-1]).sum())
        return apart if self.rooted else min(apart, len(flipped) - apart)

    def enumerate(self) -> None:
        size, sets = self.gains.size, np.flatnonzero(self.gains.every_cut() >= 0)
        counts = np.bitwise_count(sets).astype(np.int64)
        counts = counts if self.rooted else np.minimum(counts, size - counts)
        self.gaining_sets = [sides_of(int(bits), size) for bits in sets[np.argsort(-counts)[:_ATTEMPTS]]]
        self.moves, self.proof = int(counts.max()), {"method": "enumeration"}

    def relax(self, allowed: int, run: Run) -> None:
        """Bisect on the price: it is too low while the SDP's optimum still gains."""
        gains, size = self.gains, self.gains.size
        spread_edges = size if self.rooted else size * size // 2
        price, step = Fraction(gains.total, 2 * size * (1 if self.rooted else 2 * size)), 4.0
        best_price, least, direction = price, None, 0
        for _ in range(_PRICES):
            if self.moves <= allowed or run.budget.remaining < _SECONDS_PER_EDGE * spread_edges:
                return
            price = _short(price)
            coarse = Coarse.of(with_spread(gains, self.rooted, price))
            best = Incumbent(coarse.graph, None, run.budget)
            solved = solve_sdp(best, run.part(schedule.SPREAD_SDP), max(0.1 / size, 2e-5))
            self._consider(best.annealer.cool(run.rng, 100, run.budget.part(schedule.SPREAD_ANNEALING))[0])
            if solved.leaf is not None:
                bound = coarse.bound(solved.leaf.bound)
                self._accept(price, bound, {"trees": [coarse.tree([solved.leaf.node])]})
                if least is None or bound / price.numerator < least:
                    best_price, least = price, bound / price.numerator
            apart = 1 - np.einsum("ij,ij->i", solved.vectors[gains.tails], solved.vectors[gains.heads])
            wanted = 1 if apart @ (gains.weights / gains.total).astype(np.float64) > 1e-7 else -1
            step = step**0.5 if direction == -wanted or step < 4 else step
            price, direction = price * Fraction(step) ** wanted, wanted
        if self.moves > allowed and size <= _MAX_CLIQUE_SDP_VERTICES:
            found = optimise(
                with_spread(gains, self.rooted, best_price), run.part(at_most=size / 30), Plan("optimum")
            )
            self._accept(best_price, found.proven, found.proof)
            self._consider(found.sides)

    def _accept(self, price: Fraction, bound: int, proof: Evidence) -> None:
        if (moves := moves_within(bound // price.numerator, self.gains.size, self.rooted)) < self.moves:
            self.moves, self.proof = moves, {"method": "spread", "price": price, **proof}

    def _consider(self, flipped: Array) -> None:
        if self.gains.value(flipped) >= 0:
            self.gaining_sets = sorted([*self.gaining_sets, flipped], key=self.count, reverse=True)


def _short(price: Fraction) -> Fraction:
    """About the same, in few bits."""
    unit = Fraction(2) ** (price.numerator.bit_length() - price.denominator.bit_length() - 7)
    return round(price / unit) * unit


class WeakSearch:
    def __init__(self, checker: MaxCutChecker) -> None:
        self.solution = checker.sides
        self.components = [_Component(*each) for each in pieces_of(checker)]

    def near(self, allowed: int, run: Run) -> Finding:
        ordered = sorted(self.components, key=lambda each: each.gains.size)
        for position, component in enumerate(ordered):
            if run.budget.expired:
                break
            if can_enumerate(component.gains):
                component.enumerate()
            elif component.rooted or component.gains.size <= LARGEST_COMPLETE:
                is_last = position == len(ordered) - 1
                left = allowed - sum(each.moves for each in ordered[:-1]) if is_last else 0
                component.relax(left, run.part(1.0 if is_last else schedule.MOVE_BOUND_COMPONENT))
        return Finding({"kind": "near", "components": [each.proof for each in self.components]})

    def far_cuts(self, run: Run) -> Iterator[Array]:
        """Cuts that gain on S in its worst case, the farthest first."""
        for each in self.components:
            if not each.gaining_sets and not run.budget.expired:
                best = Incumbent(Coarse.of(each.gains).graph, None, run.budget)
                each.gaining_sets = [
                    best.annealer.cool(run.rng, 1000, run.budget.part(schedule.FAR_ANNEALING))[0]
                ]
        for attempt in range(max((len(each.gaining_sets) for each in self.components), default=0)):
            rival = self.solution.copy()
            for each in self.components:
                if each.gaining_sets:
                    rival[each.vertices] ^= each.gaining_sets[attempt % len(each.gaining_sets)]
            yield rival
