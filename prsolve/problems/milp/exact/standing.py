"""What a solver knows of a model so far, and the outcome that it amounts to."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from prsolve.check.milp.public import Program, is_empty, rounded_up
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, NoOptimum, Outcome, Relaxation, Run
from prsolve.formats.models.data import Limit
from prsolve.modeling.linear import solve_linear
from prsolve.problems.milp.arrays import floats, scaled
from prsolve.problems.milp.exact.points import completed, exact_solution, improving_ray, nearest_point
from prsolve.problems.milp.instance import Milp

if TYPE_CHECKING:  # it loads SciPy, which the solver `highs` can do without
    from prsolve.problems.milp.exact.engine import Prover

_SOLVER_TOLERANCE = 1e-6
_LEAST_EXACT_SECONDS = 1.0


def search_numerically(program: Program, run: Run, start: Array | None = None) -> tuple[Array | None, float]:
    """The back end's best point, and its bound: ∞ if it finds no solution possible."""
    if is_empty(program):
        return None, math.inf
    model = scaled(program)
    first = None if start is None or not program.integer.any() else floats(start)
    found = solve_linear(model.model, run, integer=True, start=first)
    usable = found.values is not None and found.status != "infeasible" and np.isfinite(found.values).all()
    return found.values if usable else None, found.bound / model.cost_scale


def solved_numerically(program: Program, run: Run, start: Array | None = None) -> tuple[Array | None, float]:
    """The same, with the point made exactly feasible."""
    values, bound = search_numerically(program, run, start)
    budget = Budget(max(run.budget.remaining, _LEAST_EXACT_SECONDS / 4))
    return None if values is None else exact_solution(program, values, budget), bound


def credible_bound(program: Program, bound: float, point: Array | None) -> Limit:
    """A back end's bound, which counts as the point's cost if it is within the back end's tolerance of that."""
    if point is not None and bound > -math.inf:
        cost, size = program.cost_of(point), np.abs(program.cost * point).sum()
        if cost - bound <= min(
            _SOLVER_TOLERANCE * size, 0.5 + 1e-12 * size if program.has_whole_cost else math.inf
        ):
            return cost if bound - cost <= _SOLVER_TOLERANCE * (size + 1) else -math.inf
    if math.isinf(bound):
        return bound
    return rounded_up(program, Fraction(bound - 1e-9 * abs(bound) - 1e-9))


class Standing:
    def __init__(self, instance: Milp, run: Run) -> None:
        self.instance, self.program, self.run = instance, instance.program, run
        self.point: Array | None = None
        self.exact = True
        """Whether the point is exactly feasible, as a proof needs."""
        self.bound: float = -math.inf
        """The back end's word."""
        self.proof: Evidence | None = None
        self._prover: Prover | None = None
        self.proven = False
        """Whether the proof is complete."""
        self.ray: Array | None = None
        self.relaxation: Relaxation | None = None
        self.steps: int | None = None
        self.details: dict[str, object] = {}
        if run.start is not None:
            self.keep(run.start, self.program.admits(run.start))

    @property
    def cost(self) -> Limit:
        return math.inf if self.point is None else self.program.cost_of(self.point)

    @property
    def settled(self) -> bool:
        """On the back end's word."""
        return credible_bound(self.program, self.bound, self.point) >= self.cost

    def _exact_budget(self) -> Budget:
        """A point that has been found is worth a moment beyond the limit."""
        budget = self.run.budget
        return (
            budget.part(0.5) if budget.remaining > 2 * _LEAST_EXACT_SECONDS else Budget(_LEAST_EXACT_SECONDS)
        )

    def keep(self, point: Array, exact: bool = True) -> None:
        if self.program.cost_of(point) < self.cost:
            self.point, self.exact = point, exact
            self.run.report(objective=self.instance.value_of(self.program.cost_of(point)))

    def offer(self, values: Array) -> None:
        """A solver's point, in floats."""
        program = self.program if self.ray is None else self.program.without_cost()
        found = completed(program, values, self._exact_budget())
        if isinstance(found, np.ndarray):
            return self.keep(found)
        point = nearest_point(program, values)
        fault = self.instance.fault_of(point)
        if fault is None and (found is None or self.instance.has_rounded_data):
            self.keep(point, program.admits(point))
        elif self.point is None:
            self.details["note"] = f"a solver's point came close, but {self.instance.fault_of(point, 0)}"

    def look_for_ray(self) -> None:
        self.ray = improving_ray(self.program, self._exact_budget())

    def ask_backend(self, run: Run) -> None:
        values, bound = search_numerically(self.program, run, self.point)
        self.bound = max(self.bound, bound)
        if math.isinf(self.bound) and not is_empty(self.program) and not run.budget.expired:
            self.look_for_ray()
        if self.ray is not None:  # all that matters now is whether there is any solution
            values, bound = search_numerically(self.program.without_cost(), run)
            self.bound = math.inf if bound == math.inf else -math.inf
        if values is not None:
            self.offer(values)

    def prove(self, run: Run, until_solution: bool = False) -> None:
        from prsolve.problems.milp.exact.engine import Prover

        if not self.exact or (self.ray is not None and self.point is not None):
            return

        def found(point: Array) -> bool:
            self.keep(point)
            return self.ray is None and not until_solution

        if self._prover is None or self._prover.goal.target != self.cost or self.ray is not None:
            program = self.program if self.ray is None else self.program.without_cost()
            self._prover = Prover(program, self.cost, found=found)
        prover = self._prover
        self.proven = prover.prove(run, "depth-first" if self.settled or until_solution else "plunging")
        self.proof, self.steps = prover.proof(run.budget) or self.proof, prover.nodes

    def outcome(self) -> Outcome:
        if self.point is None and self.program.admits(
            origin := nearest_point(self.program, np.zeros(self.program.width))
        ):
            self.keep(origin)
        instance, point = self.instance, self.point
        bound = credible_bound(self.program, self.bound, point)
        value = None if isinstance(bound, float) else instance.value_of(bound)
        if point is None:
            if self.proven and self.proof:
                raise NoOptimum("infeasible", {"kind": "infeasible", **self.proof}, details=self.details)
            raise NoOptimum(
                "infeasible" if bound == math.inf else "unknown", bound=value, details=self.details
            )
        if self.ray is not None:
            evidence = {"kind": "unbounded", "point": point, "ray": self.ray} if self.exact else None
            moving = instance.variables.at(np.flatnonzero(self.ray))
            raise NoOptimum("unbounded", evidence, details={"variables_that_run_away": moving[:30]})
        self.details.pop("note", None)
        if not self.exact:
            self.details["note"] = (
                "the solution meets the constraints only to nine digits, so it has no certificate"
            )
        outcome = Outcome(point, (), value, self.relaxation, self.steps, self.details)
        return (
            replace(outcome, evidence=({"kind": "bound", **self.proof},))
            if self.proof and self.exact
            else outcome
        )
