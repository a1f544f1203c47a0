"""What a problem supplies for regret, cores and draws. Every method has a default that needs only its scenarios."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic

import numpy as np

from prsolve.check.facts import Facts, padded
from prsolve.check.rules.all_solutions import possible_optima
from prsolve.core.errors import InputError, WrongAnswer
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array
from prsolve.core.plugins import solver_named
from prsolve.core.scenarios import Restriction, Scenarios
from prsolve.core.solver import Outcome, Run
from prsolve.resilience import schedule
from prsolve.resilience.ledger import Ledger
from prsolve.resilience.margins import Finding, InstanceType, Margins


@dataclass(frozen=True)
class Resolver:
    """The user's solver with its options, for any instance of the problem. It can travel to another process."""

    name: str
    options: Mapping[str, object]

    def __call__(self, instance: Instance, run: Run) -> Outcome:
        outcome = solver_named(self.name, instance.problem)(instance, run, **self.options)
        if not isinstance(outcome, Outcome):
            raise WrongAnswer(f"the solver {self.name} returned no Outcome")
        return outcome


@dataclass(frozen=True)
class Draw:
    solution: Solution
    regret: float
    """What S loses to it."""
    proven: bool


@dataclass(eq=False)  # data that travels with trials must be hashable
class Sampler:
    """Solves under random weights, or random coordinates if `sigma` is set. It is pickled, so it must stay small."""

    instance: Instance
    solution: Solution
    scenarios: Scenarios | None
    sigma: float | None
    stable: Array
    solve: Resolver

    def scenario(self, rng: np.random.Generator) -> Restriction:
        if self.sigma is not None:
            return Restriction(self.instance.displaced(self.sigma, rng))
        assert self.scenarios is not None
        return self.scenarios.restricted(self.scenarios.drawn(rng), self.solution, self.stable)

    def __call__(self, run: Run) -> Draw:
        scenario = self.scenario(run.rng)
        start = scenario.project(self.solution)
        ledger = Ledger(scenario.view, self.solve(scenario.view, run.inner(start)))
        loss = scenario.view.evaluate(start) - ledger.question.objective
        loss = -loss if self.instance.maximize else loss
        found = self.solution if loss <= 0 else scenario.lift(ledger.solution)
        return Draw(found, max(float(loss), 0.0), ledger.known.optimal)


class Cores(Generic[InstanceType]):
    """The search calls `fragile` and `stable` in rounds, each round with more effort, until nothing is undecided.

    A method yields findings until its budget ends, and may be called again to go on. Each finding is checked before
    the method resumes, so `proven_stable` and `undecided` are always current.
    """

    without_draws = "try --sigma"
    """What the user is told if there is no sampler."""
    efforts = 1
    """The number of levels of effort. The last one is repeated for as long as it decides something."""
    shares = (schedule.FRAGILE, schedule.STABLE)
    """Of the time left, what `fragile` and then `stable` get in each round."""

    def __init__(self, ledger: Ledger, solve: Resolver, margins: Margins) -> None:
        self.ledger, self.solve, self.margins = ledger, solve, margins
        self.instance: InstanceType = ledger.instance  # type: ignore[assignment]
        self.solution, self.items, self.uncertainty = ledger.solution, ledger.items, ledger.uncertainty
        self.scenarios = ledger.scenarios
        self.suggested: list[Solution] = []
        """Solutions that the regret and the draws came across, which are likely to be possible optima."""
        self._tried: set[int] = set()

    @property
    def proven_stable(self) -> Array:
        """The items that the checker has accepted as stable, which later evidence may rely on."""
        return padded(self.ledger.verified.facts.stable, self.items.total)

    @property
    def undecided(self) -> Array:
        return self.ledger.known.undecided

    def first(self, run: Run) -> Iterator[Finding]:
        """What can be found in one go, before the rounds."""
        return iter(())

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        """Evidence of the kind `stable`, for the family's own rule of that name."""
        return iter(())

    def candidates(self, effort: int, run: Run) -> Iterator[Solution]:
        """Solutions that change undecided items, and may be optimal in their own best scenarios."""
        return iter(())

    def fragile(self, effort: int, run: Run) -> Iterator[Finding]:
        """Possible optima that change undecided items."""
        while self.suggested and not run.budget.expired:
            yield from self.confirm(self.suggested.pop(), run.part(schedule.CONFIRMATION))
        for candidate in self.candidates(effort, run):
            if run.budget.expired:
                break
            yield from self.confirm(candidate, run.part(schedule.CONFIRMATION))

    def confirm(
        self, candidate: Solution, run: Run, wanted: Callable[[Solution], bool] | None = None
    ) -> Iterator[Finding]:
        """Solve the candidate's best scenario. Either it or what beats it there is a possible optimum.

        Only what is `wanted` is proven, which by default is what decides an item.
        """
        key, wanted = hash((wanted is None, *candidate.tolist())), wanted or self.tells
        if self.scenarios is None or key in self._tried or not wanted(candidate):
            return
        corner = self.scenarios.corner(candidate, best=True, inward=True)
        scenario = self.scenarios.restricted(corner, self.solution, self.proven_stable)
        start = scenario.project(candidate)
        outcome = self.solve_scenario(scenario.view, run.inner(start))
        objective = scenario.view.evaluate(outcome.solution)
        if not run.budget.expired:
            self._tried.add(key)
        # The candidate stands for all that tie with it, though the proof may not carry over.
        for found in [start] * (scenario.view.evaluate(start) == objective) + [outcome.solution]:
            if not wanted(optimum := scenario.lift(found)):
                continue
            yield Finding.of_optimum(optimum, candidate, outcome, solution=found, restricted=True)
            if outcome.bound == objective and wanted(optimum):
                yield Finding(facts=Facts.of_optimum(self.items, optimum), optima=(optimum,))

    def tells(self, solution: Solution) -> bool:
        """Whether it would be news that this is a possible optimum."""
        known, changed = self.ledger.known, self.items.changed(solution)
        new = (changed & ~known.changed) | (self.items.kept(solution) & ~known.kept & known.changed)
        return bool((new & self.undecided).any())

    def solve_scenario(self, scenario: InstanceType, run: Run) -> Outcome:
        """`run.start` is often optimal, which a family may know how to confirm faster than its solver does."""
        return self.solve(scenario, run)

    def by_enumeration(self) -> Iterator[Finding]:
        """The whole core, once few solutions keep the stable items."""
        if self.scenarios is not None:
            optima = possible_optima(self.scenarios, self.solution, self.proven_stable)
            if optima is not None:
                nearest_first = tuple(sorted(optima, key=self.items.moves))
                yield Finding({"kind": "all-solutions"}, optima=nearest_first)

    def regret(self, run: Run) -> Iterator[Finding]:
        """One solve of the worst scenario: its bound limits the regret from above, and its solution from below."""
        if self.scenarios is None:
            return
        corner = self.scenarios.corner(self.solution, best=False, inward=False)
        scenario = self.scenarios.restricted(corner, self.solution, self.proven_stable)
        start = scenario.project(self.solution)
        try:
            outcome = self.solve(scenario.view, run.inner(start))
        except InputError as error:
            logging.getLogger("prsolve").info("The worst scenario could not be solved: %s", error)
            return
        evidence = {"solution": outcome.solution, "proofs": list(outcome.evidence), "restricted": True}
        yield Finding({"kind": "regret", **evidence}, tentative=True)
        rival = scenario.lift(outcome.solution)
        self.suggested.append(rival)
        yield Finding({"kind": "loss", "solution": rival}, rival=rival)
        if outcome.bound is not None:
            gap = abs(scenario.view.evaluate(start) - Fraction(outcome.bound))
            regret = max(gap, self.ledger.known.regret_lower)
            best = self.scenarios.corner(self.solution, best=True, inward=False).evaluate(self.solution)
            yield Finding(
                facts=Facts.of_regret(regret, corner.evaluate(self.solution), best, corner.maximize)
            )

    def weak(self, allowed: int, run: Run) -> Iterator[Finding]:
        """Possible optima that move more than `allowed` items, where the core leaves the weak verdict open."""
        return iter(())

    def sampler(self, sigma: float | None) -> Sampler | None:
        """What makes the draws. A family may return a subclass that is warm-started better."""
        if sigma is None and self.scenarios is None:
            return None
        scenarios = self.scenarios if sigma is None else None
        return Sampler(self.instance, self.solution, scenarios, sigma, self.proven_stable, self.solve)
