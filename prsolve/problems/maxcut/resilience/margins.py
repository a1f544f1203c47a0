"""Bounds on a cut's margin. ρ(S) ≥ t says that S is optimal once its frustrated terms are scaled by t."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.maxcut.public import Graph, against_ties, rival_ratio
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.exact.block import Plan
from prsolve.problems.maxcut.exact.engine import optimise
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.problems.maxcut.relaxations.leaves import by_enumeration, can_enumerate
from prsolve.problems.maxcut.resilience.rivals import (
    closest_rival,
    describe_witness,
    tying_flip,
    weakest_move,
)
from prsolve.problems.maxcut.solvers.gw_sdp import gw_sdp
from prsolve.resilience.margins import Finding, Margins

_STRICTLY = Fraction(1025, 1024)
"""The checker proves ρ ≥ t, so ρ > γ is shown at a slightly larger t."""
_NEARLY = 1 - Fraction(1, 2**20)
_PRECISE_BITS = 46
_CHALLENGE_SWEEPS = 300
_MAX_SDP_VERTICES = 3000


class MaxCutMargins(Margins[MaxCut]):
    def __init__(self, instance: MaxCut, outcome: Outcome, gamma: Fraction | None) -> None:
        super().__init__(instance, outcome, gamma)
        self.graph, self.terms = instance.graph, instance.uncertain
        self.items = instance.items(self.solution)
        self.least_ratio: Ratio = math.inf
        self.secured: Ratio = Fraction(1)
        self._unique: Evidence | None = None
        self._beyond_all = Fraction(int(np.abs(self.terms.weights.units).sum()) + 2)
        """A margin that is larger than the total weight is infinite."""

    def labels(self) -> list[object]:
        return self.instance.values(self.solution).tolist()

    def _worst(self, factor: Ratio) -> Graph:
        return self.terms.at_margin(self.solution, Fraction(factor))

    def _rivals(self, *cuts: Array | None) -> Iterator[Finding]:
        for rival in cuts:
            if (
                rival is not None
                and self.items.changed(rival).any()
                and (ratio := rival_ratio(self.terms, self.solution, rival)) < self.least_ratio
            ):
                self.least_ratio = ratio
                yield Finding.of_rival(rival, partial(describe_witness, self.instance, self.solution, rival))

    def _rivals_within(self, other: Array) -> Iterator[Finding]:
        """The whole difference comes second, in case floats chose the wrong piece of it."""
        return self._rivals(closest_rival(self.graph, self.solution, other), other)

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if ratio == math.inf and (move := weakest_move(self.graph, self.solution)) is not None:
            rival = self.solution.copy()
            rival[move] ^= 1
            if self.graph.value(rival) > self.graph.value(self.solution):
                # The search restarts from a better cut, so hand it a local optimum and not a single step.
                yield from self._rivals(Incumbent(Coarse.of(self.graph).graph, rival, run.budget).sides)
            yield from self._rivals(rival)
        if self.least_ratio == 0 or (self.least_ratio == math.inf and not self.instance.ties_can_hide):
            return
        if self.instance.ties_can_hide and ratio == math.inf:
            yield from self._rivals(tying_flip(self.instance, self.solution))
        if can_enumerate(worst := self._worst(min(self.least_ratio, self._beyond_all))):
            yield from self._rivals_within(by_enumeration(worst)[1])
        elif self.least_ratio > 1 and not run.budget.expired:
            best = Incumbent(Coarse.of(worst, self.solution).graph, self.solution, run.budget)
            for start in (best.sides, None):
                yield from self._rivals_within(
                    best.annealer.cool(
                        run.rng, _CHALLENGE_SWEEPS, run.budget.part(schedule.RIVAL_ANNEALING), start
                    )[0]
                )

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        if not self.instance.ties_can_hide and not self.terms.frustrated(self.solution).any():
            yield Finding({"kind": "margin"})
        elif strict:
            yield from self._confirm(min(factor * _STRICTLY, self.least_ratio), run, False)
        else:
            yield from self._approach(min(factor, self._beyond_all), run, False)

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        yield from self._approach(min(ratio, self._beyond_all), run, True)

    def _approach(self, factor: Ratio, run: Run, branch: bool) -> Iterator[Finding]:
        """Floating point may not resolve a tie with the rival, so secure almost as much first."""
        worst, nearly = self._worst(factor), Fraction(float(factor * _NEARLY))
        too_fine = worst.total.bit_length() > _PRECISE_BITS and not can_enumerate(worst)
        if too_fine and factor == self.least_ratio and nearly > self.secured:
            yield from self._confirm(nearly, run.part(schedule.NEAR_MARGIN), branch)
            if nearly > self.secured:
                return
        yield from self._confirm(factor, run, branch)

    def _confirm(self, factor: Ratio, run: Run, branch: bool) -> Iterator[Finding]:
        if self.instance.ties_can_hide and factor > 1 and self._unique is None:
            yield from self._exclude_ties(run.part(schedule.UNIQUENESS), branch)
            factor = factor if self._unique else Fraction(1)
        worst = self._worst(factor)
        found = optimise(worst, replace(run, start=self.solution), Plan("confirm", branch))
        value = worst.value(self.solution)
        if found.bound <= value:
            self.secured = max(self.secured, factor)
        if worst.value(found.sides) > value:
            yield from self._rivals_within(found.sides)
        elif found.proven <= value:
            yield Finding({"kind": "margin", "factor": factor, **found.proof, "unique": self._unique})
        elif found.bound <= value:
            yield Finding(facts=Facts(margin_at_least=factor))

    def _exclude_ties(self, run: Run, branch: bool) -> Iterator[Finding]:
        graph = against_ties(self.instance, self.solution)
        found = optimise(graph, replace(run, start=self.solution), Plan("confirm", branch))
        if found.proven <= graph.value(self.solution):
            self._unique = found.proof
        yield from self._rivals_within(found.sides)

    def relaxation(self, known: Relaxation | None, run: Run) -> Relaxation | None:
        """The plain SDP, which the solve may have had no need of."""
        if known is not None or self.graph.size > _MAX_SDP_VERTICES:
            return known
        found = gw_sdp(
            self.instance, replace(run, start=self.solution, backend=None), hyperplanes=1
        ).relaxation
        return found if found and found.integral is not None else None
