"""The 1-tree bound of Held and Karp."""

import math

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp.exact.engine import Standing
from prsolve.problems.tsp.instance import Tsp


@solver("held-karp", ("tsp",), "relaxation")
def held_karp(instance: Tsp, run: Run) -> Outcome:
    """The least 1-tree under the best potentials that an ascent finds, with a Lin-Kernighan tour."""
    standing = Standing(instance, run)
    standing.improve(run.part(0.15), population=4, kicks=0)
    trees = standing.ascend(run, math.inf if run.max_steps is None else run.max_steps)
    return standing.outcome(trees.steps if trees else 0)
