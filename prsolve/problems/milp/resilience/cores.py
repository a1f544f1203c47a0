"""Regret, stable and fragile variables, and draws."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.milp.public import MilpScenarios, is_finite, keeping, regret_facts
from prsolve.core.errors import InputError
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, NoOptimum, Run
from prsolve.problems.milp.exact.points import improving_ray, nearest_point
from prsolve.problems.milp.instance import Milp
from prsolve.problems.milp.resilience.free_variables import with_limits
from prsolve.problems.milp.resilience.optima import Optima, Optimum
from prsolve.problems.milp.resilience.probing import Probing
from prsolve.problems.milp.resilience.rivals import Challenge, witness_for
from prsolve.resilience.cores import Cores, Draw, Resolver, Sampler
from prsolve.resilience.ledger import Ledger
from prsolve.resilience.margins import Finding, Margins

_GROWTH = 8
"""Each sweep's probes may have this many times more nodes than the last one's."""
_MAX_NODES = 10**7
_OWN_FIRST_SHARE = 0.35
_SEARCHING_SHARE = 0.8


class MilpSampler(Sampler):
    def __call__(self, run: Run) -> Draw:
        try:
            return super().__call__(run)
        except NoOptimum:
            raise InputError(
                "the model is unbounded for some of these coefficients; narrow their ranges"
            ) from None


class MilpCores(Cores[Milp]):
    shares = 0.4, 0.85
    without_draws = "the model is unbounded for some of them, so narrow their ranges"

    def __init__(self, ledger: Ledger, solve: Resolver, margins: Margins) -> None:
        super().__init__(ledger, solve, margins)
        self._nodes, self._exhausted, self._unbounded = 1, False, False
        self._done, self._limited = np.zeros(self.instance.program.width, bool), False
        """The columns that the present sweep has dealt with, and whether more effort could have helped any."""
        self._limits: Evidence | None = None
        self._provable = self.instance.program.admits(self.solution)
        if isinstance(self.scenarios, MilpScenarios):
            self.ends = self.scenarios.ends
            self._optima = Optima(self.instance, self.solution, self.ends)

    def _restrict(self, run: Run) -> None:
        if self._limits is None:
            self._bounded, self._limits = with_limits(self.instance, run.part(0.5))
        self._optima.solution_is_optimal = self.ledger.known.gap <= 0
        self._optima.program = keeping(self._bounded, self.solution, self.proven_stable)

    def _stated(self, kind: str, **members: object) -> Evidence:
        return {"kind": kind, **(self._limits or {}), **members}

    def regret(self, run: Run) -> Iterator[Finding]:
        self._restrict(run)
        program, (low, high, _) = self._optima.program, self.ends
        rays = (improving_ray(replace(program, cost=cost), run.budget) for cost in self._steepest(low, high))
        self._unbounded = any(ray is not None for ray in rays)
        if self._unbounded:
            return
        exact = Challenge.of(program, self.solution, self.ends)
        # A solution in very long fractions still gets a numerical regret.
        rounded = nearest_point(program, self.solution.astype(float))
        if (challenge := exact or Challenge.of(self._bounded.program, rounded, self.ends)) is None:
            return
        provable = self._provable and exact is not None
        if provable:  # our tree is often done before the backend would be
            complete = yield from self._proven_regret(challenge, run.part(_OWN_FIRST_SHARE))
            if complete:
                return
        challenge.search(run.part(_SEARCHING_SHARE))
        yield from self._loss(challenge.rival)
        if is_finite(challenge.most_loss):
            facts = regret_facts(self.instance, self.ends, self.solution, challenge.most_loss)
            most = max(facts.regret_at_most, self.ledger.known.regret_lower)
            yield Finding(facts=replace(facts, regret_at_most=most))
        if provable:
            yield from self._proven_regret(challenge, run)

    def _proven_regret(self, challenge: Challenge, run: Run) -> Generator[Finding, None, bool]:
        proof, complete = challenge.prove(run)
        yield from self._loss(challenge.rival)
        if proof is not None:
            yield Finding(self._stated("regret", restricted=True, proof=proof))
        return complete

    def _steepest(self, low: Array, high: Array) -> list[Array]:
        """The costs under which the variables that have no bound run away soonest."""
        program = self.instance.program
        return [np.where(program.upper == np.inf, low, high), np.where(program.lower == -np.inf, high, low)]

    def _loss(self, rival: Array | None) -> Iterator[Finding]:
        if rival is not None and self._provable:
            self.suggested.append(rival)
            yield Finding({"kind": "loss", "solution": rival}, rival=rival)
        elif rival is not None:
            self.suggested.append(rival)
            loss = -self.ends.difference(rival, self.solution) * abs(self.ends.unit)
            yield Finding(facts=Facts(regret_at_least=max(loss, Fraction(0))))

    def confirm(
        self, candidate: Solution, run: Run, wanted: Callable[[Solution], bool] | None = None
    ) -> Iterator[Finding]:
        self._restrict(run)
        if (wanted or self.tells)(candidate) and self._optima.program.admits(candidate):
            for optimum in self._optima.examine(candidate, run, tries=3):
                yield from self._possible(optimum, wanted)

    def _possible(
        self, optimum: Optimum, wanted: Callable[[Solution], bool] | None = None
    ) -> Iterator[Finding]:
        solution = optimum.solution
        gamma = Fraction(1) if optimum.shares is None else self.ledger.question.gamma
        if not (wanted or self.tells)(solution):
            return
        costs = self._optima.costs_at(optimum.shares)
        finding = Finding(
            rival=solution if self._provable else None,
            optima=(solution,),
            witness=partial(witness_for, self.instance, self.solution, solution, costs),
        )
        if (
            optimum.shares is None
            and self._provable
            and getattr(self.ledger.checker, "proven_optimal", False)
        ):
            yield replace(finding, evidence={"kind": "optimum", "solution": solution})
        elif optimum.proof is not None and self._provable:
            evidence = self._stated("optimum", solution=solution, shares=optimum.shares, proof=optimum.proof)
            yield replace(finding, evidence=evidence)
        else:
            facts = Facts.of_optimum(self.items, solution)
            differs = gamma is not None and self.items.changed(solution).any()
            yield replace(finding, facts=replace(facts, margin_at_most=gamma or 1) if differs else facts)

    def _wanted(self) -> Array:
        mask = np.zeros(self.instance.program.width, bool)
        mask[self.instance.watched] = self.undecided & ~self.ledger.known.changed
        return mask

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        """Sweeps with ever larger probes. Each is one item of evidence, which fixes variables for the next."""
        if self.ledger.known.gap > 0:  # a fragile variable needs a possible optimum that agrees with S, too
            yield from self.confirm(self.solution, run.part(0.2))
        while not self._exhausted and not run.budget.expired:
            self._restrict(run)
            stable_before = self.proven_stable
            if (probing := Probing.of(self._optima, run)) is None:
                return
            for optimum in probing.sweep(self._wanted, self._done, self._nodes, run):
                yield from self._possible(optimum)
            fixed = probing.fixed[self.instance.watched]
            if self._provable and not probing.root.empty and (fixed & ~stable_before).any():
                yield Finding(self._stated("stable", steps=probing.steps))
            self._limited |= probing.limited or self._nodes == 1 or bool((fixed & ~stable_before).any())
            if not probing.finished:
                return
            self._exhausted = not self._limited or self._nodes > _MAX_NODES
            self._nodes, self._limited = self._nodes * _GROWTH, False
            self._done[:] = False

    def sampler(self, sigma: float | None) -> Sampler | None:
        """Draws need no proofs, so the default solver leaves its tree out."""
        if self._unbounded or self.scenarios is None:
            return None
        solve = Resolver("highs", {}) if self.solve.name == "auto" else self.solve
        return MilpSampler(self.instance, self.solution, self.scenarios, None, self.proven_stable, solve)
