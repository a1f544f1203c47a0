"""The 1-tree bound of Held and Karp."""

import math

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.engine import Bounds
from prsolve.problems.tsp.instance import Tsp


@solver("held-karp", ("tsp",), "relaxation")
def held_karp(instance: Tsp, run: Run) -> Outcome:
    """The least 1-tree under the best potentials that an ascent finds, with a Lin-Kernighan tour."""
    bounds = Bounds(instance, run)
    bounds.improve(run.part(schedule.TOUR_BEFORE_RELAXATION), population=4, kicks=0)
    trees = bounds.ascend(run, math.inf if run.max_steps is None else run.max_steps)
    return bounds.outcome(trees.steps if trees else 0)
