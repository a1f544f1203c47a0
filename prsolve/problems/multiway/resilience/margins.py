"""Bounds on a cut's margin: each is the optimum of the cut's worst perturbation by some factor."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.multiway.public import can_enumerate, enumerate_cuts, worst_case
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio, Rationals
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.arrays import Frame, Task
from prsolve.problems.multiway.exact.engine import prove, relax
from prsolve.problems.multiway.exact.outcomes import LP_DIGITS, relaxation_of
from prsolve.problems.multiway.heuristics.flows import duals_for, expand
from prsolve.problems.multiway.heuristics.sparse_expansion import can_afford_flows
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.relaxations.bounds import Bounds
from prsolve.problems.multiway.resilience.core import vertex_margins
from prsolve.problems.multiway.resilience.rivals import best_patch, best_single_move, describe_witness
from prsolve.resilience.margins import Finding, Margins

ONE = Fraction(1)


@dataclass(frozen=True)
class _Test:
    holds: bool
    proof: Evidence | None = None
    """None where it holds on HiGHS's word."""
    rival: Solution | None = None


class MultiwayMargins(Margins[MultiwayCut]):
    first_share = schedule.FIRST_SOLVE

    def __init__(self, instance: MultiwayCut, outcome: Outcome, gamma: Fraction | None) -> None:
        super().__init__(instance, outcome, gamma)
        self.frame, self.cut = Frame(instance), instance.cut(self.solution)
        self.own = self.frame.labels(self.solution)
        self.ties_can_hide = bool(instance.held.any() or (instance.low.units == 0).any())

    def _task(self, weights: Rationals, bonus: bool = False) -> Task:
        return Task(self.frame, weights, self.cut, 2 * weights.total(self.cut), self.own if bonus else None)

    def _rivals(self, rival: Solution | None) -> Iterator[Finding]:
        if rival is None or self.instance.is_barred(rival):
            return
        if not np.array_equal(self.instance.cut(rival), self.cut):
            if self.instance.evaluate(rival) >= self.instance.evaluate(self.solution):
                rival = best_patch(self.instance, self.solution, rival)
            yield Finding.of_rival(rival, partial(describe_witness, self.instance, self.solution, rival))

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if ratio == math.inf:
            rival = best_single_move(self.instance, self.solution)
            if rival is not None and self.instance.is_barred(rival):
                return
            # A move that wins outright would restart the search for next to nothing; an expansion gains more.
            if rival is None or self.instance.evaluate(rival) >= self.instance.evaluate(self.solution):
                yield from self._rivals(rival)
                return
            ratio = ONE
        if run.budget.expired or not can_afford_flows(self.instance, run.budget):
            return
        task = self._task(worst_case(self.instance, self.cut, max(Fraction(ratio), ONE)))
        duals = duals_for(task.network, self.own)
        expand(task.network, duals, run.budget, max_moves=self.instance.k)
        yield from self._rivals(self.frame.solution(duals.labels))

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        return self._settle(factor, strict, False, run)

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        return self._settle(ratio, False, True, run)

    def _settle(self, ratio: Ratio, strict: bool, branch: bool, run: Run) -> Iterator[Finding]:
        if not can_afford_flows(self.instance, run.budget):
            return
        factor, strict = (ONE, True) if ratio == math.inf else (Fraction(ratio), strict)
        if factor > 1 and not strict and not can_enumerate(self.instance):
            if not self._task(worst_case(self.instance, self.cut, factor)).exact:
                # Rounded weights cannot show an exact tie with the best rival.
                factor = max(ONE, Fraction(math.floor(factor * 2**30) - 1, 2**30))
        tests = [self._test(factor, strict, branch, run)]
        if tests[0].holds and self.ties_can_hide and factor > 1 and not strict:
            tests.append(self._test(ONE, True, branch, run))
        proofs = [test.proof for test in tests]
        if not tests[-1].holds:
            yield from self._rivals(tests[-1].rival)
        elif proofs[0] is not None and proofs[-1] is not None:
            yield Finding(
                {"kind": "margin", "factor": factor, **proofs[0], "unique": (proofs[1:] or [None])[0]}
            )
        elif ratio == math.inf or not strict:
            yield Finding(facts=Facts(margin_at_least=factor if ratio < math.inf else ONE))
        else:
            yield Finding(facts=Facts(margin_above=factor))

    def _test(self, factor: Fraction, strict: bool, branch: bool, run: Run) -> _Test:
        """Is the cut optimal under its worst perturbation and, if strict, the only optimum?"""
        weights = worst_case(self.instance, self.cut, factor)
        task = self._task(weights, strict)
        bounds = Bounds(task, run, self.own)
        prove(bounds, branch=branch, impatient=True)
        if not bounds.improved and bounds.proven:
            return _Test(True, bounds.evidence())
        if can_enumerate(self.instance) and (branch or not task.exact):
            labellings, costs = enumerate_cuts(self.instance, weights)
            others = np.flatnonzero((labellings != self.solution[:, None]).any(axis=0))
            best = others[costs[others].argmin()] if len(others) else None
            if best is None or costs[best] >= weights.units[self.cut].sum() + strict:
                return _Test(True, {})
            return _Test(False, rival=labellings[:, best].copy())
        if bounds.improved:
            return _Test(False, rival=self.frame.solution(bounds.labels))
        return _Test(bounds.closed)

    def item_margins(self, run: Run) -> Array | None:
        if not can_afford_flows(self.instance, run.budget):
            return None
        return vertex_margins(self.frame, self.solution, run.budget)[: self.instance.size]

    def relaxation(self, known: Relaxation | None, run: Run) -> Relaxation | None:
        if known is None or known.integral is not None:
            return known
        bounds = Bounds(self._task(self.instance.weights), run, self.own, self.instance.tolerance)
        bounds.resolution = max(bounds.task.step // LP_DIGITS, 1)
        bounds.route()
        found = relaxation_of(bounds, relax(bounds))
        return known if found is None or found.value < known.value else found

    def labels(self) -> list[object]:
        return [self.instance.labels[label] for label in self.solution[: self.instance.size].tolist()]
