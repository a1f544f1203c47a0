"""Forbidden pairs only look dear to a solver. Covering decides whether any answer exists."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from prsolve.check.clustering.public import COVER_STEP, allowed_grid
from prsolve.core.solver import NoOptimum, Outcome, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.instance import Clustering, Sited

Options = ParamSpec("Options")
Kind = TypeVar("Kind", bound=Clustering)


def kept_feasible(
    solve: Callable[Concatenate[Kind, Run, Options], Outcome],
) -> Callable[Concatenate[Kind, Run, Options], Outcome]:
    @wraps(solve)
    def solving(instance: Kind, run: Run, /, *arguments: Options.args, **options: Options.kwargs) -> Outcome:
        if not isinstance(instance, Sited) or instance.forbidden is None:
            return solve(instance, run, *arguments, **options)
        from prsolve.problems.clustering.exact.branching import Tree

        grid = allowed_grid(instance)
        tree = Tree(grid, COVER_STEP, np.full(instance.size, COVER_STEP / instance.size), first_only=True)
        if run.start is None and tree.solve(run.budget.part(schedule.COVER_TREE)).complete:
            raise NoOptimum(
                "infeasible", {"kind": "infeasible", **tree.evidence()} if tree.recording else None
            )
        outcome = solve(instance, run, *arguments, **options)
        if not instance.fault_in(outcome.solution):
            return outcome
        if run.start is None and tree.sites is None:
            raise NoOptimum("unknown")
        return replace(outcome, solution=run.start if tree.sites is None else instance.assign(tree.sites))  # type: ignore[arg-type]

    return solving
