"""The order in which `certify` asks its questions, the same for every problem."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from prsolve.check.facts import RESILIENT, UNDECIDED, Facts
from prsolve.core.errors import InputError
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, NoOptimum, Outcome, Run
from prsolve.core.uncertainty import Uncertainty
from prsolve.resilience import schedule
from prsolve.resilience.cores import Cores, Resolver
from prsolve.resilience.draws import Plan, Tally, make_draws
from prsolve.resilience.ledger import Ledger
from prsolve.resilience.margins import Finding, Margins
from prsolve.resilience.threshold import Threshold, Until

_MIN_ROUND_SECONDS = 0.05
_LAST_RESTART = 0.35
"""With a smaller share of the time left, there would be too little to find the core of a better solution."""


class _Beaten(Exception):
    """A better solution turned up, so what is known about the last one no longer matters."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass
class Search:
    instance: Instance
    margins_type: type[Margins]
    cores_type: type[Cores]
    uncertainty: Uncertainty | None
    delta: Fraction | None
    solve: Resolver
    exact: bool
    """Whether branching is allowed; if not, relaxations alone give the lower bounds."""
    audited: Solution | None = None
    """The user's own solution, which is kept even when it is beaten."""
    plan: Plan = field(default_factory=Plan)
    better: Solution | None = None
    """The best solution seen that beats the audited one."""
    item_margins: Array | None = None

    def run(self, run: Run, with_item_margins: bool = False) -> None:
        """Afterwards `ledger` holds what is known, `draws` what was sampled, and `stopped` why there is no more."""
        self._search(run.part(schedule.BEFORE_ITEM_MARGINS) if with_item_margins else run)
        if not run.budget.expired:
            outcome = self.ledger.outcome
            briefly = run.part(schedule.INTEGRALITY, schedule.REFINING_SECONDS).inner()
            self.ledger.outcome = replace(
                outcome, relaxation=self.margins.relaxation(outcome.relaxation, briefly)
            )
        self.item_table = self.margins.item_table(run.inner()) if with_item_margins else None
        if with_item_margins and self.item_table is None:
            known, found = self.ledger.known, self.margins.item_margins(run.inner())
            resilient = known.lower > 1 or known.above >= 1
            whole = max(1.0, float(known.lower) * (1 - 1e-9)) if resilient else 0.0
            self.item_margins = np.maximum(np.zeros(self.instance.size) if found is None else found, whole)
        if run.budget.interrupted:
            self.stopped = "interrupted"
        elif self._settled():
            self.stopped = "settled"
        else:
            self.stopped = "time-limit" if self._cut_short or run.budget.expired else "no-method"

    def _settled(self) -> bool:
        known = self.ledger.known
        if self.plan.asked and (self.draws is None or self.draws.count < (self.plan.count or 0)):
            return False
        if self.uncertainty is None:
            return self.threshold.closed()
        return (
            UNDECIDED not in (known.verdict, known.weak)
            and known.regret_is_exact
            and not known.undecided.any()
        )

    def _search(self, run: Run) -> None:
        start = run.start if self.audited is None else self.audited
        try:
            outcome = self.solve(self.instance, replace(run.part(self.margins_type.first_share), start=start))
        except NoOptimum as report:
            if report.status != "unknown" or run.budget.expired:
                raise
            outcome = self.solve(self.instance, run)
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
        self._budget, self._solved_again = run.budget, False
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
        if self.uncertainty is not None:  # even with no time left, the last solution gets a bracket
            self._invested = True
            self._regret(run)

    def _adopt(self, outcome: Outcome) -> None:
        self.ledger = Ledger(self.instance, outcome, self.uncertainty, self.delta)
        self.margins = self.margins_type(self.instance, outcome, self.ledger.question.gamma)
        self.threshold = Threshold(self.ledger, self.margins, self._take, self.exact)
        self.cores = self.cores_type(self.ledger, self.solve, self.margins)
        self.draws: Tally | None = None
        self._effort, self._invested = 0, False
        self._cut_short: set[str] = set()
        """The steps that the clock ended when they last ran."""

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
            late = self._invested and self._budget.remaining < _LAST_RESTART * self._budget.seconds
            if late and self.ledger.known.gap > 0:
                return
            raise _Beaten(outcome)
        sign = -1 if self.instance.maximize else 1
        if self.better is None or sign * objective < sign * self.instance.evaluate(self.better):
            self.better = outcome.solution
            self.ledger.distrust()

    def _take(self, findings: Iterator[Finding], until: Until = lambda: False) -> None:
        for finding in findings:
            if finding.rival is not None:
                self._meet(Outcome(finding.rival))
            self.ledger.add(finding)
            if until():
                break

    def _step(self, name: str, method: Callable[[Run], object], run: Run) -> None:
        method(run)
        # Methods stop a little early, to leave time for the check.
        late = run.budget.remaining < 0.25 * run.budget.seconds
        self._cut_short = self._cut_short | {name} if late else self._cut_short - {name}

    def _close(self, run: Run, until: Until) -> None:
        self.threshold.close(run, lambda: until() or self.better is not None)

    def _analyse(self, run: Run) -> None:
        threshold, gamma = self.threshold, self.ledger.question.gamma
        threshold.challenge(run.part(schedule.RIVALS))
        if gamma is not None and not threshold.decided():
            threshold.try_verdict(gamma, run.part(schedule.VERDICT_BY_RELAXATION))
        self._solve_again(run)
        if self.uncertainty is not None:
            self._under_uncertainty(run.part(schedule.BEFORE_THRESHOLD))
            if gamma is None or (threshold.decided() and self.ledger.known.weak != UNDECIDED):
                seconds = max(
                    schedule.REFINING_SECONDS, schedule.REFINING_PER_SECOND_SPENT * run.budget.elapsed
                )
                self._close(run.part(schedule.THRESHOLD, schedule.THRESHOLD * seconds), threshold.closed)
                threshold.bisect(run.part(at_most=(1 - schedule.THRESHOLD) * seconds))
                return
        elif self.plan.asked:
            self._draw(run.part(schedule.ASKED_DRAWS))
        self._step(
            "threshold", lambda part: self._close(part, threshold.closed), run.part(schedule.THRESHOLD)
        )
        self._step("bisection", threshold.bisect, run.part())

    def _solve_again(self, run: Run) -> None:
        decided = self.threshold.decided()
        wanted = not decided or (self.uncertainty is not None and not self.ledger.known.optimal)
        if not wanted or self.ledger.known.gap <= 0 or not self.exact or self._solved_again:
            return
        self._solved_again = True
        if self.uncertainty is None:
            self.threshold.bisect(run.part(schedule.EARLY_BISECTION))
        if self.ledger.known.gap > 0 and self.better is None and not run.budget.expired:
            share = schedule.SECOND_SOLVE if self.uncertainty is None else schedule.SECOND_SOLVE_BEFORE_CORE
            self._absorb(self.solve(self.instance, replace(run.part(share), start=self.ledger.solution)))

    def _under_uncertainty(self, run: Run) -> None:
        gamma, ledger = self.ledger.question.gamma, self.ledger
        in_reach = ledger.known.optimal or self.better is not None
        first_regret = run.part(schedule.REGRET if in_reach else schedule.REGRET_IF_UNPROVEN)
        if not ledger.known.regret_is_exact:
            self._step("regret", self._regret, first_regret)
        self._invested = True
        if gamma is not None and not self.threshold.decided():
            part = run.part(schedule.VERDICT_BY_BRANCHING)
            self._step("verdict", lambda part: self._close(part, self.threshold.decided), part)
        share = schedule.CORE if self.delta is None else schedule.CORE_BEFORE_WEAK
        core = run.part(schedule.CORE_BEFORE_ASKED_DRAWS if self.plan.asked else share)
        if ledger.known.verdict != RESILIENT:
            self._step("first core", lambda part: self._take(self.cores.first(part.inner())), core.part())
        self._rounds(core)
        if ledger.known.weak == UNDECIDED and not run.budget.expired:
            self._step("weak", self._weak, run.part(schedule.WEAK_VERDICT))
        if self.plan.asked:
            self._step("draws", self._draw, run.part(schedule.ASKED_DRAWS))
        if not ledger.known.regret_is_exact and "regret" in self._cut_short:
            # The solve starts afresh, so it needs more time than before or much less of the instance.
            second, loose = run.part(schedule.SECOND_REGRET), 1 - self.cores.proven_stable.mean()
            if second.budget.seconds > 1.5 * loose * first_regret.budget.seconds:
                self._step("regret", self._regret, second)
        if (
            self.plan.count is None
            and not self.plan.asked
            and ledger.known.undecided[: ledger.items.count].any()
        ):
            self._draw(run.part(schedule.DEFAULT_DRAWS))
        if "core" in self._cut_short or self.cores.suggested:
            self._rounds(run)

    def _regret(self, run: Run) -> None:
        self._take(self.cores.regret(run.inner()))

    def _open(self) -> int:
        return int(self.ledger.known.undecided.sum())

    def _rounds(self, run: Run) -> None:
        """Fragile items first, so that no proof is tried for them."""
        cores = self.cores
        steps = list(zip((cores.fragile, cores.stable), cores.shares))
        listed_at, first = -1, True
        while self._open() and (first or run.budget.remaining > _MIN_ROUND_SECONDS):
            before, late, first = self._open(), False, False
            for method, share in steps:
                if self._open() and listed_at != (stable := int(cores.proven_stable.sum())):
                    listed_at = stable
                    self._take(cores.by_enumeration())
                    if self.ledger.enumerated:
                        return
                if self._open():
                    part = run.part(share).inner()
                    self._take(method(self._effort, part), lambda: not self._open())
                    late = late or part.budget.remaining <= 0.25 * part.budget.seconds
            if self._open() == before and not late and self._effort == cores.efforts - 1:
                self._cut_short.discard("core")
                return
            self._effort = min(self._effort + 1, cores.efforts - 1)
        if self._open():
            self._cut_short.add("core")

    def _weak(self, run: Run) -> None:
        assert self.delta is not None
        allowed = math.floor(self.delta * self.instance.size)
        methods = [self.cores.weak] + [self.margins.weak] * (self.ledger.question.gamma is not None)
        self._close(run.part(schedule.TIES), self.threshold.ties_settled)
        for method in methods:
            if self.ledger.known.weak == UNDECIDED:
                self._take(method(allowed, run.inner()), lambda: self.ledger.known.weak != UNDECIDED)

    def _draw(self, run: Run) -> None:
        if (sampler := self.cores.sampler(self.plan.sigma)) is None:
            if self.plan.asked:
                raise InputError(
                    f"the weights of {self.instance.problem} cannot be drawn; {self.cores.without_draws}"
                )
        elif (tally := make_draws(sampler, self.ledger.items, self.plan, run)).count:
            self.draws = tally
            self.cores.suggested += tally.novel if self.plan.sigma is None else []
