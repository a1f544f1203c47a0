"""The proof tree of a program. A case is the program with narrower bounds and further rows."""

import math

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.milp.cuts import derived_row
from prsolve.check.milp.multipliers import combination, least_cost, multipliers_in, rounded_up, whole_numbers
from prsolve.check.milp.program import Program
from prsolve.check.milp.propagation import is_empty, propagated, tighten
from prsolve.check.tree import TreeRule
from prsolve.formats.models.data import Exact, Limit

MAX_DEPTH = 2000


class ProgramTree(TreeRule[Program]):
    max_depth = MAX_DEPTH

    def tighten(self, case: Program, node: Fields) -> Program | None:
        if "cuts" in node:
            case = case.with_rows([derived_row(case, cut) for cut in node.parts("cuts")])
        if "propagate" in node:
            rows = whole_numbers(node, "propagate")
            require(all(0 <= row < len(case.rows) for row in rows), "propagate holds a value out of range")
            case = propagated(case, rows)
        if "fix" in node:
            coefficients, side = combination(case, multipliers_in(node.part("fix"), case))
            case = case.with_bounds(case.lower.copy(), case.upper.copy())
            tighten(case, columns := np.flatnonzero(coefficients), coefficients[columns], side)
        return None if ("propagate" in node or "fix" in node) and is_empty(case) else case

    def child(self, case: Program, node: Fields, side: int) -> Program | None:
        branch = whole_numbers(node, "branch")
        require(len(branch) == 2 and 0 <= branch[0] < case.width, "a branch is malformed")
        column, at = branch
        require(case.integer[column], "a branch is on a continuous variable")
        lower, upper = (case.lower.copy(), case.upper) if side else (case.lower, case.upper.copy())
        if side:
            lower[column] = max(lower[column], at + 1)
        else:
            upper[column] = min(upper[column], at)
        return None if lower[column] > upper[column] else case.with_bounds(lower, upper)

    def bound(self, case: Program, leaf: Fields) -> Exact | None:  # type: ignore[override]
        bound = least_cost(case, multipliers_in(leaf, case))
        require(bound > -math.inf, "a leaf's multipliers prove nothing")
        return None if isinstance(bound, float) else bound


def under_ceiling(program: Program, ceiling: Exact) -> Program:
    return program.with_rows([(dict(enumerate(program.cost)), -math.inf, ceiling)])


def proven_cost(program: Program, proof: Fields) -> tuple[Limit, bool]:
    """A lower bound on the cost of every solution, and whether none of them attains it.

    With a `ceiling`, the tree concerns only the solutions that cost no more, and may use that as its first new row.
    """
    ceiling = proof.fraction("ceiling") if "ceiling" in proof else None
    root = program if ceiling is None else under_ceiling(program, ceiling)
    bounds = [] if is_empty(root) else ProgramTree().leaf_bounds(proof, root)
    bound = rounded_up(program, min(bounds)) if bounds else math.inf
    if ceiling is None or bound <= ceiling:
        return bound, False
    return (math.floor(ceiling) + 1, False) if program.has_whole_cost else (ceiling, True)
