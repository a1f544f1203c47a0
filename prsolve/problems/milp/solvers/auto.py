"""The default path."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.milp.exact.standing import Standing
from prsolve.problems.milp.instance import Milp

_SEARCHING_SHARE = 0.85
"""What the backend cannot settle in this time, our slower tree will not either."""


@solver("auto", ("milp",), "exact", backends=True)
def auto(instance: Milp, run: Run) -> Outcome:
    """HiGHS or the backend for the optimum, then branch and cut with exact bounds for its proof."""
    standing = Standing(instance, run)
    standing.ask_backend(run.part(_SEARCHING_SHARE))
    standing.prove(run)
    return standing.outcome()
