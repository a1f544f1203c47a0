"""The search for a verdict and for the threshold γ*, the same for every problem.

The margin is a least ratio, and is found by Dinkelbach's iteration (1967) for fractional programs.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from prsolve.check.facts import RESILIENT, UNDECIDED, Facts
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Outcome, Run
from prsolve.resilience import schedule
from prsolve.resilience.ledger import Ledger
from prsolve.resilience.margins import Finding, Margins

BISECTIONS = 8


class _Beaten(Exception):
    """A better solution turned up, so the margins of the last one no longer matter."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass
class Search:
    instance: Instance
    margins_type: type[Margins]
    gamma: Fraction | None
    delta: Fraction | None
    solve: Callable[[Run], Outcome]
    exact: bool
    """Whether branching is allowed; if not, relaxations alone give the lower bounds."""
    audited: Solution | None = None
    """The user's own solution, which is kept even when it is beaten."""
    better: Solution | None = None
    """The best solution seen that beats the audited one."""
    item_margins: Array | None = None

    def run(self, run: Run, with_item_margins: bool = False) -> None:
        """Afterwards `ledger` holds what is known."""
        self._search(run.part(schedule.BEFORE_ITEM_MARGINS) if with_item_margins else run)
        outcome, briefly = (
            self.ledger.outcome,
            run.part(schedule.INTEGRALITY, schedule.REFINING_SECONDS).inner(),
        )
        if not run.budget.expired:
            self.ledger.outcome = replace(
                outcome, relaxation=self.margins.relaxation(outcome.relaxation, briefly)
            )
        if with_item_margins:
            known, found = self.ledger.known, self.margins.item_margins(run.inner())
            resilient = known.lower > 1 or known.facts.margin_above >= 1
            whole = max(1.0, float(known.lower) * (1 - 1e-9)) if resilient else 0.0
            self.item_margins = np.maximum(np.zeros(self.instance.size) if found is None else found, whole)

    def _search(self, run: Run) -> None:
        start = run.start if self.audited is None else self.audited
        outcome = self.solve(replace(run.part(self.margins_type.first_share), start=start))
        solved_at = run.budget.elapsed
        if self.audited is None or np.array_equal(outcome.solution, self.audited):
            self._adopt(outcome)
        else:
            self._adopt(Outcome(self.audited))
            self._absorb(outcome)
        # Whatever is found last must still be checked, and the first check shows how long that takes.
        run = run.part(
            at_most=max(run.budget.remaining - 4 * (run.budget.elapsed - solved_at), run.budget.remaining / 2)
        )
        self._solved_again = False
        evidence: list[Evidence] = []
        out_of_time = False
        while not out_of_time:
            out_of_time = run.budget.expired
            try:
                return self._analyse(run)
            except _Beaten as beaten:
                earlier = self.ledger.outcome
                self._adopt(
                    replace(beaten.outcome, relaxation=beaten.outcome.relaxation or earlier.relaxation)
                )
                evidence += earlier.evidence
                self.ledger.borrow(evidence)

    def _adopt(self, outcome: Outcome) -> None:
        self.ledger = Ledger(self.instance, outcome, self.gamma, self.delta)
        self.margins = self.margins_type(self.instance, outcome, self.gamma)

    def _absorb(self, outcome: Outcome) -> None:
        """Take over a solver's bound, or its solution if that is better."""
        self._meet(outcome)
        self.ledger.borrow(outcome.evidence)
        self.ledger.add(Finding(facts=Facts(bound=Ledger(self.instance, outcome).known.bound)))
        self.ledger.outcome = replace(outcome, solution=self.ledger.solution)

    def _meet(self, outcome: Outcome) -> None:
        objective = self.instance.evaluate(outcome.solution)
        if not self.ledger.is_beaten_by(objective):
            return
        if self.audited is None:
            raise _Beaten(outcome)
        sign = -1 if self.instance.maximize else 1
        if self.better is None or sign * objective < sign * self.instance.evaluate(self.better):
            self.better = outcome.solution
            self.ledger.distrust()

    def _take(self, findings: Iterator[Finding], until: Callable[[], bool]) -> None:
        for finding in findings:
            if finding.rival is not None:
                self._meet(Outcome(finding.rival))
            self.ledger.add(finding)
            if until():
                break

    def _closed(self) -> bool:
        return self.ledger.known.lower == self.ledger.known.upper

    def _ties_settled(self) -> bool:
        return self.ledger.known.lower > 1 or self._closed()

    def _decided(self) -> bool:
        """Without a γ, the question is the threshold itself."""
        return self._closed() if self.gamma is None else self.ledger.known.verdict != UNDECIDED

    def _analyse(self, run: Run) -> None:
        self._challenge(run.part(schedule.RIVALS))
        if self.gamma is not None and not self._decided():
            self._try_verdict(self.gamma, run.part(schedule.VERDICT_BY_RELAXATION))
        if not self._decided() and self.ledger.known.gap > 0 and self.exact and not self._solved_again:
            self._solved_again = True
            if self.gamma is None:
                self._bisect(run.part(schedule.EARLY_BISECTION))
            if self.ledger.known.gap > 0 and self.better is None and not run.budget.expired:
                self._absorb(self.solve(replace(run.part(schedule.SECOND_SOLVE), start=self.ledger.solution)))
        if self.gamma is not None:
            if not self._decided():
                self._close(run.part(schedule.VERDICT_BY_BRANCHING), self._decided)
            self._cores(run)
            if self._decided() and self.ledger.known.weak != UNDECIDED:
                run = run.part(
                    at_most=max(
                        schedule.REFINING_SECONDS, schedule.REFINING_PER_SECOND_SPENT * run.budget.elapsed
                    )
                )
        self._close(run.part(schedule.THRESHOLD), self._closed)
        self._bisect(run)

    def _challenge(self, run: Run) -> None:
        """Dinkelbach's iteration with heuristics. Its first round is cheap, and runs whatever the time."""
        while not self._closed():
            ratio = self.ledger.known.facts.margin_at_most
            self._take(self.margins.challenge(ratio, run.inner()), self._closed)
            if not 0 < self.ledger.known.facts.margin_at_most < ratio or run.budget.expired:
                break

    def _try_verdict(self, gamma: Fraction, run: Run) -> None:
        if gamma < self.ledger.known.facts.margin_at_most:
            self._defend(gamma, True, run, self._decided)
        # With a rival in hand, it is enough that S is optimal for some γ-perturbation.
        if not self._decided() and gamma >= self.ledger.known.facts.margin_at_most:
            self._defend(1 / gamma, False, run, self._decided)

    def _defend(self, factor: Fraction | float, strict: bool, run: Run, until: Callable[[], bool]) -> None:
        if not run.budget.expired:
            self._take(self.margins.defend(factor, strict, run.inner()), until)

    def _cores(self, run: Run) -> None:
        if self.ledger.known.verdict == RESILIENT:
            return
        self._take(self.margins.core(run.part(schedule.CORE).inner()), lambda: False)
        if self.delta is not None and self.ledger.known.weak == UNDECIDED and not run.budget.expired:
            self._close(run.part(schedule.TIES), self._ties_settled)
            findings = self.margins.weak(
                math.floor(self.delta * self.instance.size), run.part(schedule.WEAK_VERDICT).inner()
            )
            self._take(findings, lambda: self.ledger.known.weak != UNDECIDED)

    def _close(self, run: Run, until: Callable[[], bool]) -> None:
        """Dinkelbach's iteration: prove that the best rival's ratio is the margin, or find a better rival."""
        while not until() and not run.budget.expired and self.better is None:
            ratio = self.ledger.known.facts.margin_at_most
            if ratio > 1 or self.ledger.known.gap > 0:
                self._defend(
                    max(ratio, Fraction(1)), False, run.part(schedule.RELAXATION_BEFORE_BRANCHING), until
                )
            unmoved = self.ledger.known.facts.margin_at_most == ratio
            if unmoved and self.exact and not until() and not run.budget.expired:
                self._take(self.margins.decide(max(ratio, Fraction(1)), run.inner()), until)
            if self.ledger.known.facts.margin_at_most == ratio:
                break

    def _bisect(self, run: Run) -> None:
        """Raise the lower bound as far as the relaxation reaches."""
        failed: Fraction | float = math.inf
        for remaining in range(BISECTIONS, 0, -1):
            known = self.ledger.known
            low = known.lower if known.gap <= 0 else known.facts.margin_at_least
            rival = known.facts.margin_at_most
            high = min(failed, known.upper, max(rival, Fraction(1)))
            if self._closed() or run.budget.expired or high - low <= low / 1000:
                break
            middle = 2 * low + 1 if high == math.inf else (low + high) / 2
            factor = Fraction(middle).limit_denominator(4000)
            self._defend(
                factor, False, run.part(max(1 / remaining, schedule.MIN_BISECTION_STEP)), self._closed
            )
            if max(self.ledger.known.facts.margin_at_least, self.ledger.known.facts.margin_above) < factor:
                failed = factor
