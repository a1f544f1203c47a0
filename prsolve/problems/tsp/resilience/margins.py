"""Bounds on a tour's margin."""

import math
from collections.abc import Generator, Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.tsp.public import (
    MAX_CITIES,
    MAX_ENUMERATED,
    all_tours,
    edges_outside,
    free_lengths,
    has_one_tour,
    may_hide_tie,
    rival_ratio,
)
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Outcome, Run
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.arrays import SpatialIndex
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.relaxations.goals import Goal, Proof, has_time_for_pairs
from prsolve.problems.tsp.relaxations.held_karp import OneTrees, first_edges
from prsolve.problems.tsp.resilience.rivals import best_under, closest_reversal, describe_witness, twins_of
from prsolve.resilience.margins import Finding, Margins

_HAIR = Fraction(1, 2**32)
"""How far a factor is lowered when rounding stands in the way of proving it."""
_ASCENT_STEPS = 150
_CLEAR_MARGIN = 1.02


class TourMargins(Margins[Tsp]):
    perturbs = "every distance"
    first_share = schedule.FIRST_SOLVE

    def __init__(self, instance: Tsp, outcome: Outcome, gamma: Fraction | None) -> None:
        super().__init__(instance, outcome, gamma)
        self._space: SpatialIndex | None = None
        self._proven: Ratio = Fraction(0)
        self._unique: Proof | None = None
        self._imprecise = False

    def labels(self) -> list[object]:
        """Each city's position in the tour, from 1."""
        return (np.argsort(self.instance.route(self.solution)) + 1).tolist()

    def _spatial_index(self, run: Run) -> SpatialIndex:
        self._space = self._space or SpatialIndex(self.instance, run.budget)
        self._space.budget = run.budget
        return self._space

    def _is_rival(self, tour: Array | None) -> bool:
        differs = tour is not None and len(edges_outside(tour, self.solution)[0]) > 0
        return differs and tour is not None and not self.instance.uses_missing(tour)

    def _rivals(self, rival: Array | None, evidence: Evidence | None = None) -> Iterator[Finding]:
        if rival is not None and self._is_rival(rival):
            witness = partial(describe_witness, self.instance, self.solution, rival)
            yield Finding(evidence or {"kind": "rival", "solution": rival}, rival=rival, witness=witness)

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if has_one_tour(self.instance):
            yield Finding({"kind": "all-tours"})
            return
        space = self._spatial_index(run)
        if ratio == math.inf:
            # A 2-opt move that wins outright would restart the search for next to nothing.
            yield from self._rivals(closest_reversal(space, self.solution, 1.0))
            if (twins := twins_of(space)) is not None:
                swapped = np.arange(space.size)
                swapped[twins] = twins[::-1]
                yield from self._rivals(swapped[self.solution], {"kind": "twins", "cities": twins})
        # A large tour is seldom optimal, and each small gain would restart the search.
        worthwhile = space.size <= MAX_CITIES or _CLEAR_MARGIN < ratio < math.inf
        if not run.budget.expired and ratio >= 1 and worthwhile:
            factor = 1.0 if ratio == math.inf else float(min(ratio, 2**20) * (1 - _HAIR))
            yield from self._rivals(best_under(space, self.solution, factor, run))

    def defend(self, factor: Ratio, strict: bool, run: Run, max_nodes: float = 1) -> Iterator[Finding]:
        instance, tour = self.instance, self.solution
        if has_one_tour(instance) or (not strict and self._proven >= factor * (1 - 2 * _HAIR)):
            return
        weightless = not free_lengths(instance, tour, 1).any()
        wanted = Fraction(1 if weightless else 2**20) if factor == math.inf else Fraction(factor)
        if may_hide_tie(instance, tour) and not strict and (wanted > 1 or weightless) and not self._unique:
            self._unique = yield from self._prove(Fraction(1), True, run.part(schedule.UNIQUENESS), max_nodes)
            wanted = wanted if self._unique else min(wanted, Fraction(1))
        lowered = Fraction(math.floor(wanted * (1 - _HAIR) * 2**44), 2**44)
        irrational = not instance.exact and not strict and wanted.denominator > 2**24
        for attempt in [lowered] if irrational and lowered else [wanted, lowered]:
            self._imprecise = False
            if proof := (yield from self._prove(attempt, strict, run, max_nodes)):
                self._proven = max(self._proven, attempt)
                yield self._finding(proof, attempt, strict)
            if proof or strict or not self._imprecise or not lowered:
                return

    def _finding(self, proof: Proof, factor: Fraction, strict: bool) -> Finding:
        unique = self._unique
        if proof.fields is None or (unique and unique.fields is None):
            ratios = [
                rival_ratio(self.instance, self.solution, tour, -1)
                for tour in proof.listed
                if self._is_rival(tour)
            ]
            above = factor if strict and factor < min(ratios, default=math.inf) else Fraction(0)
            return Finding(facts=Facts(margin_at_least=min([factor, *ratios]), margin_above=above))
        return Finding(
            {"kind": "margin", "factor": factor, **proof.content(), "unique": unique and unique.content()}
        )

    def _prove(
        self, factor: Fraction, strict: bool, run: Run, max_nodes: float
    ) -> Generator[Finding, None, Proof | None]:
        """By 1-trees, and then by cuts and branching. A tour that stands in the way comes out as a rival."""
        space, found = self._spatial_index(run), []
        if run.budget.remaining < OneTrees.min_seconds(space.size):
            return None
        try:
            goal = Goal(self.instance, self.solution, factor, strict)
        except Refused:  # the factor is too large for 64 bits
            return None

        def is_harmless(tour: Array) -> bool:
            if self._is_rival(tour):
                ratio = rival_ratio(self.instance, self.solution, tour, 1)
                found.extend([tour] if ratio < factor or (strict and ratio == factor) else [])
            return not found

        trees, small = OneTrees(space, goal), space.size <= MAX_CITIES
        if not small and not trees.is_promising(run):
            return None
        trees.ascend(
            run.part(schedule.MARGIN_BY_ASCENT) if small else run,
            _ASCENT_STEPS * (1 if small else 20),
            proof_only=True,
        )
        proof = trees.proof
        if not trees.closed and (trees.tour is None or is_harmless(trees.tour)):
            from prsolve.problems.tsp.exact.branching import BranchAndCut

            self._imprecise = not small and trees.tour is not None
            if has_time_for_pairs(space.size, run):
                search = BranchAndCut(goal, first_edges(space, self.solution), run, is_harmless)
                proof, self._imprecise = search.solve(max_nodes), search.planes.imprecise
        if found:
            self._imprecise = False
            yield from self._rivals(space.solution(space.numbers[found[0]]))
        return proof if proof and not found and proof.target >= goal.target else None

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        yield from self.defend(ratio, False, run, math.inf)
        unsettled = self._proven < ratio * (1 - 2 * _HAIR) or (self.instance.exact and self._proven < ratio)
        if unsettled and self.instance.nodes <= MAX_ENUMERATED and not run.budget.expired:
            rivals = filter(self._is_rival, all_tours(self.instance))
            ratio_of = partial(rival_ratio, self.instance, self.solution, side=1)
            yield from self._rivals(min(rivals, key=ratio_of, default=None))
            yield Finding({"kind": "all-tours"})
