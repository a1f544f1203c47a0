"""The α-expansion heuristic of Boykov, Veksler and Zabih (2001)."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.multiway.exact.outcomes import task_and_start
from prsolve.problems.multiway.heuristics.flows import duals_for, expand
from prsolve.problems.multiway.heuristics.sparse_expansion import can_afford_flows, sparse_expansion
from prsolve.problems.multiway.instance import MultiwayCut


@solver("expansion", ("multiway",), "heuristic")
def expansion(instance: MultiwayCut, run: Run) -> Outcome:
    """Let one label at a time take over the best set of vertices, until none can."""
    if not can_afford_flows(instance, run.budget):
        return sparse_expansion(instance, run)
    task, start = task_and_start(instance, run)
    duals = duals_for(task.network, start, threads=run.threads)
    steps = expand(task.network, duals, run.budget, run.max_steps, lambda cost: run.report(task.value(cost)))
    return Outcome(task.frame.solution(duals.labels), steps=steps)
