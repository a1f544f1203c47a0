"""The search for the threshold γ*, and for a verdict at γ by margins.

The margin is a least ratio, and is found by Dinkelbach's iteration (1967) for fractional programs.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from prsolve.check.facts import UNDECIDED
from prsolve.core.numbers import Ratio
from prsolve.core.solver import Run
from prsolve.resilience import schedule
from prsolve.resilience.ledger import Ledger
from prsolve.resilience.margins import Finding, Margins

BISECTIONS = 8

Until = Callable[[], bool]


@dataclass
class Threshold:
    ledger: Ledger
    margins: Margins
    take: Callable[[Iterator[Finding], Until], None]
    exact: bool
    """Whether branching is allowed; if not, relaxations alone give the lower bounds."""

    def closed(self) -> bool:
        return self.ledger.known.lower == self.ledger.known.upper

    def ties_settled(self) -> bool:
        return self.ledger.known.lower > 1 or self.closed()

    def decided(self) -> bool:
        """With no uncertainty, the question is the threshold itself."""
        verdict = self.ledger.known.verdict
        return self.closed() if verdict is None else verdict != UNDECIDED

    def challenge(self, run: Run) -> None:
        """Dinkelbach's iteration with heuristics. Its first round is cheap, and runs whatever the time."""
        while not self.closed():
            ratio = self.ledger.known.facts.margin_at_most
            self.take(self.margins.challenge(ratio, run.inner()), self.closed)
            if not 0 < self.ledger.known.facts.margin_at_most < ratio or run.budget.expired:
                break

    def try_verdict(self, gamma: Fraction, run: Run) -> None:
        if gamma < self.ledger.known.facts.margin_at_most:
            self._defend(gamma, True, run, self.decided)
        # With a rival in hand, it is enough that S is optimal for some γ-perturbation.
        if not self.decided() and gamma >= self.ledger.known.facts.margin_at_most:
            self._defend(1 / gamma, False, run, self.decided)

    def _defend(self, factor: Ratio, strict: bool, run: Run, until: Until) -> None:
        if not run.budget.expired:
            self.take(self.margins.defend(factor, strict, run.inner()), until)

    def close(self, run: Run, until: Until) -> None:
        """Dinkelbach's iteration: prove that the best rival's ratio is the margin, or find a better rival."""
        while not until() and not run.budget.expired:
            ratio = self.ledger.known.facts.margin_at_most
            if ratio > 1 or self.ledger.known.gap > 0:
                self._defend(
                    max(ratio, Fraction(1)), False, run.part(schedule.RELAXATION_BEFORE_BRANCHING), until
                )
            unmoved = self.ledger.known.facts.margin_at_most == ratio
            if unmoved and self.exact and not until() and not run.budget.expired:
                self.take(self.margins.decide(max(ratio, Fraction(1)), run.inner()), until)
            if self.ledger.known.facts.margin_at_most == ratio:
                break

    def bisect(self, run: Run) -> None:
        """Raise the lower bound as far as the relaxation reaches."""
        failed: Ratio = math.inf
        for remaining in range(BISECTIONS, 0, -1):
            known = self.ledger.known
            low = known.lower if known.gap <= 0 else known.facts.margin_at_least
            rival = known.facts.margin_at_most
            high = min(failed, known.upper, max(rival, Fraction(1)))
            if self.closed() or run.budget.expired or high - low <= low / 1000:
                break
            middle = 2 * low + 1 if high == math.inf else (low + high) / 2
            factor = Fraction(middle).limit_denominator(4000)
            self._defend(
                factor, False, run.part(max(1 / remaining, schedule.MIN_BISECTION_STEP)), self.closed
            )
            if max(self.ledger.known.facts.margin_at_least, self.ledger.known.above) < factor:
                failed = factor
