"""All that is known about one solution, with what was checked kept apart from what was taken on trust."""

import logging
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from prsolve.check import certificate
from prsolve.check.checker import Checker, Fields
from prsolve.check.facts import Conclusions, Facts
from prsolve.core.errors import InputError, Refused, WrongAnswer
from prsolve.core.instance import Instance
from prsolve.core.numbers import FLOAT_TOLERANCE, Ratio
from prsolve.core.plugins import problem_named
from prsolve.core.solver import Evidence, Outcome
from prsolve.resilience.margins import Finding
from prsolve.resilience.witness import Witness


class Ledger:
    def __init__(
        self,
        instance: Instance,
        outcome: Outcome,
        gamma: Fraction | None = None,
        delta: Fraction | None = None,
    ) -> None:
        self.instance = instance
        self.outcome = outcome
        self.solution = np.asarray(outcome.solution)
        try:
            objective = instance.evaluate(self.solution)
        except InputError as error:
            raise WrongAnswer(f"the solver's answer is infeasible: {error}") from error
        self.question = certificate.question_for(instance, objective, gamma, delta)
        self.witness: Finding | None = None
        self.refusals: list[str] = []
        self._witness_ratio: Ratio = math.inf
        self._checker: Checker | None = None
        self._accepted: list[tuple[Evidence, Facts]] = []
        self._checked = Facts()
        self._trusted: Facts | None = None
        self._conclude()
        for evidence in outcome.evidence:
            self.add(Finding(evidence))
        if outcome.bound is not None:
            self.add(Finding(facts=Facts(bound=self._plausible(Fraction(outcome.bound)))))

    def _conclude(self) -> None:
        """Checked facts always win over a solver's word."""
        self.verified = self.known = Conclusions(self._checked, self.question)
        if self._trusted is not None:
            everything = Conclusions(
                self._checked.joined(self._trusted, self.instance.maximize), self.question
            )
            self.known = self.verified if everything.contradictory else everything

    def proof_of(self, claim: Callable[[Conclusions], object]) -> str:
        return "verified" if claim(self.verified) == claim(self.known) else "numerical"

    def is_beaten_by(self, objective: Fraction) -> bool:
        mine = self.question.objective
        return objective > mine if self.instance.maximize else objective < mine

    def distrust(self) -> None:
        """Forget all that rests on a solver's word."""
        self._trusted = None
        self._conclude()

    def borrow(self, evidence: Iterable[Evidence]) -> None:
        """Keep whatever part of another solution's evidence holds for this one too."""
        for item in evidence:
            with suppress(Refused):
                self._accept(item)

    def add(self, finding: Finding) -> None:
        facts = finding.facts or Facts()
        if finding.evidence is not None:
            try:
                facts = facts.joined(self._accept(finding.evidence), self.instance.maximize)
            except Refused as refusal:
                self.refusals.append(str(refusal))
                logging.getLogger("prsolve").warning("The checker refused a solver's evidence: %s", refusal)
                return
        if finding.facts is not None:
            self._trusted = finding.facts.joined(self._trusted or Facts(), self.instance.maximize)
            self._conclude()
        ratio = min(facts.margin_at_most, facts.threshold_at_most)
        if finding.witness and ratio < self._witness_ratio:
            self.witness, self._witness_ratio = finding, ratio

    def describe_witness(self) -> Witness | None:
        """The best rival: at γ if it ties or wins there, and else at the least factor at which it does."""
        if self.witness is None or self.witness.witness is None:
            return None
        return self.witness.witness(max(self._witness_ratio, self.question.gamma or Fraction(1)))

    def certificate_maker(self) -> Callable[[], dict[str, Any]]:
        """Hashing the instance can wait until someone wants the certificate."""
        evidence = [evidence for evidence, _ in self._accepted]
        return partial(certificate.assemble, self.instance, self.solution, self.verified, evidence)

    def _accept(self, evidence: Evidence) -> Facts:
        if self._checker is None:
            checker_type = problem_named(self.instance.problem).load("checker")
            self._checker = checker_type(
                self.instance, Fields({"solution": self.solution}), self.question.gamma
            )
        if self._checker.objective != self.question.objective:
            raise WrongAnswer("the checker and the instance score the solution differently")
        facts = self._checker.check(Fields(evidence))
        self._checked = self._checked.joined(facts, self.instance.maximize)
        self._accepted = self._essential([*self._accepted, (evidence, facts)])
        self._conclude()
        return facts

    def _plausible(self, bound: Fraction) -> Fraction:
        objective = self.question.objective
        if not self.is_beaten_by(bound) and abs(bound - objective) > FLOAT_TOLERANCE * abs(objective):
            raise WrongAnswer(f"the solver's bound {float(bound)} is beaten by its own solution")
        return bound if self.is_beaten_by(bound) else objective

    def _essential(self, accepted: list[tuple[Evidence, Facts]]) -> list[tuple[Evidence, Facts]]:
        """Drop evidence that the rest has overtaken, so that certificates stay small."""
        for candidate in list(accepted):
            others = [each for each in accepted if each is not candidate]
            rest = Facts()
            for _, facts in others:
                rest = rest.joined(facts, self.instance.maximize)
            if all(map(np.array_equal, vars(rest).values(), vars(self._checked).values())):
                accepted = others
        return accepted
