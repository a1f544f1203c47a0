"""The CKR formulation with whole-numbered shares."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.multiway.exact.outcomes import exactly, rounded_up, task_and_start
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.models import solve_exactly


@solver("milp", ("multiway",), "exact", backends=True)
def milp(instance: MultiwayCut, run: Run) -> Outcome:
    """Branch and cut on the whole CKR formulation."""
    task, start = task_and_start(instance, run)
    labels, bound = solve_exactly(task.network, start, run)
    outcome = Outcome(task.frame.solution(labels), bound=rounded_up(task, bound))
    return (
        outcome
        if task.exact and task.network.cost(labels) - bound < task.step
        else exactly(instance, outcome)
    )
