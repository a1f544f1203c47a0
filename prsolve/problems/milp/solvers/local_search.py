"""Local search on the model as written."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.milp.exact.standing import Standing
from prsolve.problems.milp.heuristics.local_search import PATIENCE, improve
from prsolve.problems.milp.instance import Milp


@solver("local-search", ("milp",), "heuristic")
def local_search(instance: Milp, run: Run, *, patience: int = PATIENCE) -> Outcome:
    """Tabu search with weighted constraints, until `patience` steps per variable bring nothing better."""
    standing = Standing(instance, run)
    standing.look_for_ray()
    standing.steps = improve(standing, run, patience)
    return standing.outcome()
