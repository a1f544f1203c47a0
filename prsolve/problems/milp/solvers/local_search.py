"""Local search on the model as written."""

from prsolve.check.milp.public import is_empty
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.milp.exact.standing import Standing
from prsolve.problems.milp.heuristics.local_search import advance, walk_from
from prsolve.problems.milp.instance import Milp

_WORK_PER_CALL = 2_000_000


@solver("local-search", ("milp",), "heuristic")
def local_search(instance: Milp, run: Run, *, patience: int = 2000) -> Outcome:
    """Tabu search with weighted constraints, until `patience` steps per variable bring nothing better."""
    standing, program = Standing(instance, run), instance.program
    standing.look_for_ray()
    walk, steps, last_gain = walk_from(program, run.start), 0, 0
    most = 2**62 if run.max_steps is None else run.max_steps
    while not is_empty(program) and (standing.ray is None or standing.point is None):
        last = min(
            most, last_gain + patience * max(program.width, 100) * (1 if standing.point is not None else 10)
        )
        if steps >= last or (steps and run.budget.expired):
            break
        steps, improved = advance(walk, run.rng, steps, _WORK_PER_CALL, last)
        if improved:
            last_gain = steps
            standing.offer(walk.best)
    standing.steps = steps
    return standing.outcome()
