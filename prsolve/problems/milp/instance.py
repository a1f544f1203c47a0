"""A user's model."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.milp.public import MilpView, is_finite, objects
from prsolve.core.budget import Budget
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_array, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import FLOAT_TOLERANCE, plain
from prsolve.formats.models import cvxpy_problem, pyomo_model
from prsolve.formats.models.data import whole_if_possible
from prsolve.formats.pairs import write_pairs
from prsolve.formats.solutions.values import read_values
from prsolve.formats.source import Source

_ROUNDING_IN_SOLUTIONS = 1e-5
_COMPLETING_SECONDS = 10.0


class Milp(MilpView, Instance):
    solution_suffixes = (".csv", ".json", ".npy")

    def __repr__(self) -> str:
        return f"Milp({self.program.width} variables, {len(self.program.rows)} constraints)"

    @cached_property
    def has_rounded_data(self) -> bool:
        """Whether the constraints hold floats at full precision, whose sums rarely agree to the last digit."""
        program = self.program
        bounds = filter(is_finite, (*program.lower, *program.upper))
        return program.rows.sizes.max(initial=0) >= 1e11 or any(each.denominator >= 1e11 for each in bounds)

    def fault_of(self, point: Solution, tolerance: Fraction | int = FLOAT_TOLERANCE) -> str | None:
        """Why a point is infeasible. Only a row with a continuous variable is allowed the tolerance."""
        program, rows = self.program, self.program.rows
        for column in program.bad_columns(point)[:1]:
            inside = program.lower[column] <= point[column] <= program.upper[column]
            cause = "is not a whole number" if inside else "lies outside its bounds"
            return f"{self.variables[column]} = {plain(Fraction(point[column]))} {cause}"
        for row in program.bad_rows(point):
            columns, values = rows.terms(row)
            terms = values * point[columns]
            miss = max(rows.lower[row] - terms.sum(), terms.sum() - rows.upper[row])
            if program.integer[columns].all() or miss > tolerance * np.abs(terms).sum():
                return f"it violates the constraint {self.row_names[row]}"
        return None

    def evaluate(self, solution: Solution) -> Fraction:
        if solution.shape != (self.program.width,) or not set(map(type, solution.tolist())) <= {
            int,
            Fraction,
        }:
            raise InputError("a solution holds an integer or a Fraction for each variable")
        if fault := self.fault_of(point := solution.astype(object)):
            raise InputError(f"the solution is infeasible: {fault}")
        return self.value_of(self.program.cost_of(point))

    def describe(self, solution: Solution) -> dict[str, int | float]:
        values = (value if type(value) is int else plain(Fraction(value)) for value in solution.tolist())
        return dict(zip(self.variables.all(), values))

    def parse_solution(self, given: object) -> Solution:
        """Missing variables are 0, as solvers write them. Values that were rounded are made exact again."""
        from prsolve.problems.milp.exact.points import completed

        program, values = self.program, read_values(given, self.variables)
        point = objects(values.get(column, 0) for column in range(program.width))
        for column in np.flatnonzero(program.integer):
            if abs(point[column] - round(point[column])) <= _ROUNDING_IN_SOLUTIONS:
                point[column] = round(point[column])
        rounded = not program.admits(point) or any(value.denominator > 10**5 for value in point)
        if (
            rounded
            and not program.integer.all()
            and all(value.denominator == 1 for value in point[program.integer])
        ):
            room = objects(Fraction(f"{_ROUNDING_IN_SOLUTIONS * (1 + abs(value)):.1g}") for value in point)
            room[program.integer] = 0
            near = program.with_bounds(
                np.maximum(program.lower, point - room), np.minimum(program.upper, point + room)
            )
            for each in (
                program,
                *([] if program.admits(point) or (near.lower > near.upper).any() else [near]),
            ):
                found = completed(each, point.astype(float), Budget(_COMPLETING_SECONDS))
                if isinstance(found, np.ndarray) and (np.abs(found - point) <= room).all():
                    point = objects(map(whole_if_possible, found))
                    break
        self.evaluate(point)
        return point

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        if suffix_of(path) == ".npy":
            write_array(path, solution.astype(float))
        else:
            write_pairs(path, self.describe(solution), ("variable", "value"))

    def load_solution(self, solution: Solution, model: Any) -> None:
        source, values = Source(model), self.describe(solution)
        if not (source.is_from("pyomo") or source.is_from("cvxpy")):
            raise InputError("a solution can be loaded into a Pyomo model or a CVXPY problem")
        known = (pyomo_model if source.is_from("pyomo") else cvxpy_problem).load_values(model, values)
        if missing := [name for name in values if name not in known]:
            raise InputError(f"this is another model: its variables differ, as at {missing[0]}")

    def write(self, path: PathLike) -> None:
        from prsolve.problems.milp.models import lp_text

        write_text(path, lp_text(self))
