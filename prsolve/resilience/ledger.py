"""All that is known about one solution, with what was checked kept apart from what was taken on trust."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from prsolve.check import certificate
from prsolve.check.checker import CUMULATIVE, Checker, Fields
from prsolve.check.facts import Conclusions, Facts, question_for
from prsolve.core.errors import InputError, Refused, WrongAnswer
from prsolve.core.instance import Instance, Solution
from prsolve.core.items import Items
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Ratio
from prsolve.core.plugins import problem_named
from prsolve.core.scenarios import Scenarios
from prsolve.core.solver import Evidence, Outcome
from prsolve.core.uncertainty import Uncertainty
from prsolve.resilience.margins import Finding
from prsolve.resilience.witness import Witness

_MAX_STORED_NUMBERS = 4_000_000
"""Possible optima beyond this much evidence are checked, but left out of the certificate."""
_BYTES_PER_NUMBER = 24


class Ledger:
    def __init__(
        self,
        instance: Instance,
        outcome: Outcome,
        uncertainty: Uncertainty | None = None,
        delta: Fraction | None = None,
    ) -> None:
        self.instance = instance
        self.outcome = outcome
        self.solution = np.asarray(outcome.solution)
        try:
            objective = instance.evaluate(self.solution)
        except InputError as error:
            raise WrongAnswer(f"the solver's answer is infeasible: {error}") from error
        self.uncertainty = uncertainty
        self.question = question_for(
            instance, objective, uncertainty, delta, self.items if uncertainty else None
        )
        self.alternatives: list[tuple[Solution, Array]] = []
        """Possible optima, each with the items that it was the first to change."""
        self._room = min(_MAX_STORED_NUMBERS, instance.certificate_room // _BYTES_PER_NUMBER + 100_000)
        self.witness: Finding | None = None
        self.refusals: list[str] = []
        self._witness_ratio: Ratio = math.inf
        self._accepted: list[tuple[Evidence, Facts]] = []
        self._checked = Facts()
        self._trusted: Facts | None = None
        self._conclude()
        for evidence in outcome.evidence:
            self.add(Finding(evidence))
        if outcome.bound is not None:
            self.add(Finding(facts=Facts(bound=self._plausible(Fraction(outcome.bound)))))

    @cached_property
    def items(self) -> Items:
        return self.instance.items(self.solution)

    @cached_property
    def checker(self) -> Checker:
        checker_type: type[Checker] = problem_named(self.instance.problem).load("checker")
        checker = checker_type.under(self.instance, Fields({"solution": self.solution}), self.uncertainty)
        if checker.objective != self.question.objective:
            raise WrongAnswer("the checker and the instance score the solution differently")
        return checker

    @property
    def scenarios(self) -> Scenarios | None:
        has_checker = problem_named(self.instance.problem).checker is not None
        if not (self.uncertainty and has_checker):
            return None
        try:
            return self.checker.scenarios
        except Refused:  # a model's solution may be feasible only within a tolerance
            checker_type = problem_named(self.instance.problem).load("checker")
            return checker_type.scenarios_type(self.instance, self.uncertainty)

    @property
    def enumerated(self) -> bool:
        """Whether all possible optima were listed. An item is then undecided only if they all differ from S alike."""
        return any(evidence["kind"] == "all-solutions" for evidence, _ in self._accepted)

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
        before = self.known
        if finding.evidence is not None:
            try:
                facts = facts.joined(self._accept(finding.evidence), self.instance.maximize)
            except Refused as refusal:
                if not finding.tentative:
                    self.refusals.append(str(refusal))
                    logging.getLogger("prsolve").warning(
                        "The checker refused a solver's evidence: %s", refusal
                    )
                return
        if finding.facts is not None:
            self._trust(finding.facts)
        if finding.optima:
            self._keep_alternatives(finding.optima, before)
        ratio = min(facts.margin_at_most, facts.threshold_at_most)
        if finding.witness and ratio < self._witness_ratio:
            self.witness, self._witness_ratio = finding, ratio

    def _trust(self, facts: Facts) -> None:
        self._trusted = facts.joined(self._trusted or Facts(), self.instance.maximize)
        self._conclude()

    def _keep_alternatives(self, optima: Iterable[Solution], before: Conclusions) -> None:
        fresh = (self.known.changed | ~self.known.undecided) & before.undecided & ~before.changed
        for optimum in optima:
            if len(positions := np.flatnonzero(fresh & self.items.changed(optimum))):
                self.alternatives.append((optimum, positions))
                fresh[positions] = False

    def describe_witness(self) -> Witness | None:
        """The best rival: at γ if it ties or wins there, and else at the least factor at which it does."""
        if self.witness is None or self.witness.witness is None:
            return None
        return self.witness.witness(max(self._witness_ratio, self.question.gamma or Fraction(1)))

    def certificate_maker(self) -> Callable[[], dict[str, object]]:
        """Hashing the instance can wait until someone wants the certificate."""
        evidence = [evidence for evidence, _ in self._accepted]
        return partial(certificate.assemble, self.instance, self.solution, self.verified, evidence)

    def _accept(self, evidence: Evidence) -> Facts:
        facts = self.checker.check(Fields(evidence))
        if evidence["kind"] == "optimum":
            size = _numbers_in(evidence)
            if size > self._room:
                self._trust(facts)
                return facts
            self._room -= size
        before, self._checked = self._checked, self._checked.joined(facts, self.instance.maximize)
        if evidence["kind"] == "stable" or not _same(before, self._checked):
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
        if accepted[-1][0]["kind"] in CUMULATIVE:
            return accepted
        # Later evidence may rely on the stable items as they stood.
        last_reliance = max((at for at, (each, _) in enumerate(accepted) if _is_reliant(each)), default=0)
        lasting = Facts().with_all(
            (facts for each, facts in accepted if each["kind"] in CUMULATIVE), self.instance.maximize
        )
        for position, candidate in enumerate(list(accepted)):
            if candidate[0]["kind"] in CUMULATIVE or (
                candidate[1].stable is not None and position < last_reliance
            ):
                continue
            others = [each for each in accepted if each is not candidate]
            rest = (facts for each, facts in others if each["kind"] not in CUMULATIVE)
            if _same(lasting.with_all(rest, self.instance.maximize), self._checked):
                accepted = others
        return accepted


def _is_reliant(evidence: Evidence) -> bool:
    return evidence["kind"] in CUMULATIVE or "restricted" in evidence


def _same(one: Facts, other: Facts) -> bool:
    return all(map(np.array_equal, vars(one).values(), vars(other).values()))


def _numbers_in(evidence: object) -> int:
    if isinstance(evidence, Mapping):
        return sum(map(_numbers_in, evidence.values())) + len(evidence)
    if isinstance(evidence, list | tuple):
        return sum(map(_numbers_in, evidence))
    return evidence.size if isinstance(evidence, np.ndarray) else 1
