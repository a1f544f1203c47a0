"""Simulated annealing as a solver."""

import math

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.maxcut import PROBLEMS
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.heuristics.population import Effort, anneal_for
from prsolve.problems.maxcut.instance import MaxCut


@solver("anneal", PROBLEMS, "heuristic")
def anneal(instance: MaxCut, run: Run, *, agreements: int = 20) -> Outcome:
    """Simulated annealing with recombination, on every thread, until runs agree; a step is one sweep."""
    coarse = Coarse.of(instance.graph)
    best = Incumbent(coarse.graph, run.start, run.budget)
    best.on_better = lambda value: run.report(objective=instance.objective(coarse.at_least(value)))
    best.on_better(best.value)
    effort = Effort(max(agreements, 1), math.inf if run.max_steps is None else run.max_steps)
    sweeps = anneal_for(best, run, effort)
    return Outcome(best.sides, steps=sweeps)
