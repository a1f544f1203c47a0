"""The threshold of a model.

Where no unwatched cost is uncertain, it is the least ratio of a rival's loss to its gain. Otherwise it can only be
bracketed, by asking for the possible optima at one factor after another.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.milp.public import ends_at, keeping, tying_factor
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Outcome, Run
from prsolve.problems.milp.exact.engine import Prover
from prsolve.problems.milp.instance import Milp
from prsolve.problems.milp.resilience.free_variables import with_limits
from prsolve.problems.milp.resilience.optima import Optima, Optimum
from prsolve.problems.milp.resilience.probing import Probing
from prsolve.problems.milp.resilience.ranging import sensitivity_table
from prsolve.problems.milp.resilience.rivals import Challenge, witness_at, witness_for
from prsolve.resilience.margins import Finding, Margins

_ONE = Fraction(1)
_FIRST_FACTORS = (Fraction(11, 10), Fraction(2), Fraction(16))
_PROBE_SIZES = (1, 64, 4096, 2**18)


class MilpMargins(Margins[Milp]):
    first_share = 0.3

    def __init__(self, instance: Milp, outcome: Outcome, gamma: Fraction | None) -> None:
        super().__init__(instance, outcome, gamma)
        count = int(instance.uncertain.sum())
        self.perturbs = (
            f"{count} of the objective's coefficients"
            if instance.has_exceptions
            else "the objective's coefficients"
        )
        self._provable = instance.program.admits(self.solution)
        self._limits: Evidence | None = None
        self._unique: Evidence | None = None
        """The evidence that no other optimum exists."""

    def _usable(self, run: Run) -> bool:
        usable = self._provable and self.instance.has_threshold and not run.budget.expired
        if usable and self._limits is None:
            self.instance, self._limits = with_limits(self.instance, run.part(0.5))
        return usable

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        """With a γ, the search for the core will find rivals anyway."""
        if self.gamma is None and not self.instance.adapts:
            yield from self._rivals(ratio, run)

    def _rivals(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        for factor in _FIRST_FACTORS if ratio == math.inf else [ratio] * (ratio > 1):
            if self._usable(run) and (challenge := self._challenge_at(factor)):
                challenge.search(run.part(0.6))
                if challenge.rival is not None:
                    return (yield from self._rival(challenge.rival))

    def _challenge_at(self, factor: Ratio) -> Challenge | None:
        return Challenge.of(self.instance.program, self.solution, ends_at(self.instance, factor))

    def _rival(self, rival: Array) -> Iterator[Finding]:
        if (rival != self.solution)[self.instance.watched].any():
            if tying_factor(self.instance, self.solution, rival) < math.inf:
                yield Finding.of_rival(rival, partial(witness_at, self.instance, self.solution, rival))
        else:
            yield Finding(rival=rival)

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        if strict or factor < 1 or not self._usable(run):  # the core gives the verdict at γ
            return
        if self._unique is None:
            yield from self._only_optimum(_ONE, run.part(1 if factor == 1 else 0.6))
        if self._unique is None or factor == 1 or not self._usable(run):
            return
        if self.instance.adapts and factor < math.inf:
            yield from self._only_optimum(Fraction(factor), run)
        elif challenge := self._challenge_at(factor):
            proof, complete = challenge.prove(run, stop_at_rival=True)
            if complete and proof is not None:
                yield Finding(
                    {**self._unique, "up_to": "inf" if factor == math.inf else factor, "proof": proof}
                )
            elif challenge.rival is not None and not self.instance.adapts:
                yield from self._rival(challenge.rival)
            elif self.instance.adapts:
                yield from self._only_optimum(_FIRST_FACTORS[0], run)

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if not self.instance.adapts:
            yield from self._rivals(ratio, run)

    def _only_optimum(self, factor: Fraction, run: Run) -> Iterator[Finding]:
        """A proof that every optimum at this factor has the watched values of S, or one that has not."""
        instance, watched = self.instance, np.zeros(self.instance.program.width, bool)
        watched[instance.watched] = True
        optima = Optima(instance, self.solution, ends_at(instance, factor))
        if (probing := Probing.of(optima, run)) is None:
            return
        for nodes in _PROBE_SIZES:
            if probing.fixed[watched].all() or not (probing.finished or nodes == 1):
                break
            for optimum in probing.sweep(lambda: watched, ~watched, nodes, run):
                if (optimum.solution != self.solution)[watched].any():
                    return (yield from self._other_optimum(optima, optimum, factor))
        if not probing.fixed[watched].all() or probing.root.empty:
            return
        rest = keeping(instance, self.solution, np.ones(instance.size, bool))
        prover = Prover(rest, rest.cost_of(self.solution), found=lambda _: False)
        if prover.prove(run):
            completion = prover.proof(run.budget)
            evidence = {
                "kind": "margin",
                **(self._limits or {}),
                "factor": factor,
                "steps": probing.steps,
                "completion": completion,
            }
            self._unique = self._unique or evidence
            yield Finding(evidence)
        elif prover.best is not None:
            yield Finding(rival=prover.best)

    def _other_optimum(self, optima: Optima, optimum: Optimum, factor: Fraction) -> Iterator[Finding]:
        rival = optimum.solution
        if not self.instance.adapts:
            return (yield from self._rival(rival))
        costs = optima.costs_at(optimum.shares)
        finding = Finding(
            rival=rival, witness=partial(witness_for, self.instance, self.solution, rival, costs)
        )
        if optimum.proof is None:
            yield replace(finding, facts=Facts(margin_at_most=factor))
        else:
            evidence = {
                **(self._limits or {}),
                "solution": rival,
                "shares": optimum.shares,
                "proof": optimum.proof,
            }
            yield replace(finding, evidence={"kind": "optimum", "factor": factor, **evidence})

    def item_table(self, run: Run) -> dict[str, list[object]]:
        return sensitivity_table(self.instance, self.solution, run)
