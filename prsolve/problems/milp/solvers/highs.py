"""A floating-point solver's answer, scored exactly."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.milp.exact.standing import Standing
from prsolve.problems.milp.instance import Milp


@solver("highs", ("milp",), "exact", backends=True)
def highs(instance: Milp, run: Run) -> Outcome:
    """Branch and cut by HiGHS, or by the backend, with no certificate."""
    standing = Standing(instance, run)
    standing.ask_backend(run)
    return standing.outcome()
