"""The solution that gains most on S within some ranges, and witnesses in the user's terms."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prsolve.check.milp.public import Ends, Program, against, ends_at
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array, Ratio, plain
from prsolve.core.solver import Evidence, Run
from prsolve.formats.models.data import Limit
from prsolve.problems.milp.exact.engine import Prover
from prsolve.problems.milp.exact.standing import credible_bound, solved_numerically
from prsolve.problems.milp.instance import Milp
from prsolve.report.summary import number, some_of
from prsolve.resilience.witness import Witness, witness_of


@dataclass
class Challenge:
    """The program whose optimum is the regret of S. Losses are in the units of the ends."""

    program: Program
    level: Limit
    factor: int
    width: int
    best: Array | None = None
    most_loss: Limit = float("inf")
    """On the backend's word."""
    _prover: Prover | None = None

    @classmethod
    def of(cls, program: Program, solution: Array, ends: Ends) -> "Challenge | None":
        try:
            wider, level, factor = against(program, solution, ends)
        except Refused:  # a free variable with an uncertain cost
            return None
        return cls(wider, level, factor, program.width) if wider.fits_floats else None

    @property
    def rival(self) -> Array | None:
        """The best solution found, if it can beat S."""
        beats = self.best is not None and self.program.cost_of(self.best) < self.level
        return self.best[: self.width] if self.best is not None and beats else None

    def _keep(self, point: Array | None) -> None:
        if point is not None and self.program.cost_of(point) < self._target:
            self.best = point

    @property
    def _target(self) -> Limit:
        return self.level if self.best is None else self.program.cost_of(self.best)

    def search(self, run: Run) -> None:
        point, bound = solved_numerically(self.program, run, self.best)
        self._keep(point)
        if (credible := credible_bound(self.program, bound, point)) < float("inf"):
            self.most_loss = min(self.most_loss, max(self.level - credible, 0) * self.factor)

    def prove(self, run: Run, stop_at_rival: bool = False) -> tuple[Evidence | None, bool]:
        """A proof of the least cost, and whether it is complete. A later call goes on from here."""
        if self._prover is None or self._prover.goal.target != self._target:
            self._prover = Prover(self.program, self._target, found=lambda _: not stop_at_rival)
        prover = self._prover
        complete = prover.prove(run)
        self._keep(prover.best)
        return None if prover.refuted else prover.proof(run.budget), complete


def witness_at(instance: Milp, solution: Array, rival: Array, factor: Ratio) -> Witness:
    """Under the γ-perturbation that is best for the rival, and changes only the coefficients that matter."""
    low, high, unit = ends_at(instance, factor)
    costs = np.where(rival > solution, low * unit, high * unit)
    costs = np.where(rival == solution, instance.program.cost * instance.unit, costs)
    return witness_for(instance, solution, rival, costs, factor)


def witness_for(instance: Milp, solution: Array, rival: Array, costs: Array, factor: Ratio) -> Witness:
    def named(columns: Array, values: Array) -> dict[str, int | float]:
        return dict(zip(instance.variables.at(columns), (plain(Fraction(each)) for each in values[columns])))

    def spelled(pair: tuple[str, float]) -> str:
        return f"{pair[0]} → {number(pair[1])}"

    coefficients = named(np.flatnonzero(costs != instance.program.cost * instance.unit), costs)
    moves = named(instance.watched[(rival != solution)[instance.watched]], rival)
    change = some_of(list(coefficients.items()), "the coefficient of", "coefficients", spelled)
    return witness_of(
        f"change {change}" if coefficients else "",
        "setting " + some_of(list(moves.items()), "the variable", "variables", spelled),
        factor,
        [instance.offset + sum(costs * each) for each in (solution, rival)],
        weight="coefficient",
        verb="gives",
        coefficients=coefficients,
        moves=moves,
        solution=instance.describe(rival),
    )
