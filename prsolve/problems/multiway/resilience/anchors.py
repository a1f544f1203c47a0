"""Anchors: vertices so strongly tied that moving one loses more than any cut can gain elsewhere.

Persistency fails on a whole region if a label's excess cannot drain from it. Once proven stable, anchors are fixed
vertices into which it can. Each makes the region dearer to move, so the next batch can be larger.
"""

from fractions import Fraction
from typing import cast

import numpy as np

from prsolve.check.multiway.public import CutScenarios, mean_scenario, with_bonus
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.arrays import Frame, Task
from prsolve.problems.multiway.heuristics.flows import duals_for, expand
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.resilience.cores import Resolver

_ATTEMPTS = 5
_MAX_FAILURES = 3
_STRENGTH = 1.3
"""How many bonuses a vertex must lose by moving alone to be worth a try."""


def _expanded(instance: MultiwayCut, start: Solution, run: Run) -> Solution:
    task = Task(Frame(instance), instance.weights)
    duals = duals_for(task.network, task.frame.labels(start))
    expand(task.network, duals, run.budget)
    return task.frame.solution(duals.labels)


class Anchors:
    def __init__(self, scenarios: CutScenarios, solution: Solution, solve: Resolver) -> None:
        self.scenarios, self.solution, self.solve = scenarios, solution, solve
        self.rivals, self.gain = [solution], Fraction(0)
        """The cuts that all others are compared with, and the most that one is known to gain on them."""
        self._hopeless = np.zeros(len(solution), bool)
        self._count, self._failures = 1, 0

    def _mean(self, rivals: list[Solution], stable: Array) -> tuple[MultiwayCut, Fraction]:
        mean, cost = mean_scenario(self.scenarios, rivals)
        return cast(MultiwayCut, self.scenarios.restricted(mean, self.solution, stable).view), cost

    def _ties(self, mean: MultiwayCut) -> Array:
        signed = np.where(mean.cut(self.solution), -1, 1) * mean.weights.floats()
        return np.bincount(np.r_[mean.tails, mean.heads], np.tile(signed, 2), len(self.solution))

    def compare_with_mix(self, stable: Array, open_: Array, rounds: int, run: Run) -> None:
        """Less can be gained on a mix of cuts than on S alone. Fictitious play (Brown, 1951) finds one."""
        rivals = [self.solution]
        for _ in range(rounds + 1):
            mean, cost = self._mean(rivals, stable)
            gain = cost - mean.evaluate(best := _expanded(mean, self.solution, run))
            if len(rivals) == 1 or gain < self.gain:
                self.rivals, self.gain = rivals, max(gain, Fraction(0))
            # Mixing about halves the gain.
            if run.budget.expired or 3 * self._ties(mean)[open_].max(initial=0) < _STRENGTH * gain * (
                len(rivals) == 1
            ):
                return
            rivals = [*rivals, best]

    def batch(self, stable: Array, open_: Array, run: Run) -> Evidence | None:
        """Evidence for some open vertices, which the checker refuses if the solver's bound falls short."""
        solution, (mean, cost) = self.solution, self._mean(self.rivals, stable)
        ties = self._ties(mean)
        while self._failures < _MAX_FAILURES and not run.budget.expired:
            bonus = (self.gain * 21 / 20 // mean.weights.unit + 1) * mean.weights.unit
            strong = np.flatnonzero(open_ & ~self._hopeless & (ties > _STRENGTH * float(bonus)))
            strong = strong[np.argsort(-ties[strong] * run.rng.uniform(0.8, 1, len(strong)))]
            batch = np.concatenate(
                [strong[solution[strong] == label][: self._count] for label in range(mean.k)]
            )
            if not len(batch):
                return None
            self._failures += 1
            if len(batch := self._untempted(mean, cost, batch, bonus, run)):
                tempting = with_bonus(mean, solution, batch, bonus)
                outcome = self.solve(tempting, run.part(schedule.WITNESS_SOLVE).inner(solution))
                if self._holds(mean, cost, batch, bonus, outcome.solution) and not run.budget.expired:
                    self._count, self._failures = (
                        3 * self._count,
                        self._failures - (len(batch) > self._count // 2),
                    )
                    self._hopeless[batch] = True
                    against = [{"solution": rival} for rival in self.rivals]
                    proof = {
                        "against": against,
                        "solution": outcome.solution,
                        "proofs": list(outcome.evidence),
                    }
                    return {"kind": "stable", "vertices": batch, "bonus": bonus, **proof}
        return None

    def _holds(self, mean: MultiwayCut, cost: Fraction, batch: Array, bonus: Fraction, cut: Solution) -> bool:
        """Whether a cut gains less than a bonus, with those that it earns."""
        gain, moved = cost - mean.evaluate(cut), cut != self.solution
        self.gain = max(self.gain, gain)
        if gain >= 0:
            self._hopeless |= moved
        return gain + bonus * int(moved[batch].sum()) < bonus

    def _untempted(self, mean: MultiwayCut, cost: Fraction, batch: Array, bonus: Fraction, run: Run) -> Array:
        """The part of a batch that no expansion moves for the bonus."""
        for _ in range(_ATTEMPTS):
            if not len(batch) or run.budget.expired:
                break
            cut = _expanded(with_bonus(mean, self.solution, batch, bonus), self.solution, run)
            if self._holds(mean, cost, batch, bonus, cut):
                return np.sort(batch)
            # As many may stay as the move's loss can pay for.
            moved, loss = (cut != self.solution)[batch], mean.evaluate(cut) - cost
            affordable = 0 if loss <= 0 else min(1 + int(loss / bonus), int(moved.sum()) // 2)
            batch = batch[~moved | (np.cumsum(moved) <= affordable)]
        return batch[:0]
