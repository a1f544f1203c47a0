"""The default path."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.modeling.linear_model import QUICK_ENTRIES
from prsolve.problems.milp.exact.standing import Standing
from prsolve.problems.milp.instance import Milp

_SEARCHING_SHARE = 0.85
"""What the backend cannot settle in this time, our slower tree will not either."""
_EARLY_SHARE, _GLANCE_SECONDS, _EARLY_SECONDS = 0.3, 0.2, 3.0
_LOCAL_SEARCH_SHARE = 0.15
_MAX_EARLY_ENTRIES = 200_000


@solver("auto", ("milp",), "exact", backends=True)
def auto(instance: Milp, run: Run) -> Outcome:
    """HiGHS or the backend for the optimum, then branch and cut with exact bounds for its proof."""
    standing = Standing(instance, run)
    if run.backend is None and run.max_steps is None and instance.program.integer.any():
        # Our tree proves many small models before HiGHS has solved them.
        if len(instance.program.rows.values) <= QUICK_ENTRIES:
            standing.ask_backend(run.part(_EARLY_SHARE, _GLANCE_SECONDS))
        if not standing.settled and len(instance.program.rows.values) <= _MAX_EARLY_ENTRIES:
            standing.look_for_ray()
            standing.prove(run.part(_EARLY_SHARE, _EARLY_SECONDS))
        if len(instance.program.rows.values) > _MAX_EARLY_ENTRIES:  # HiGHS may need long for a first solution
            from prsolve.problems.milp.heuristics.local_search import improve

            improve(standing, run.part(_LOCAL_SEARCH_SHARE, _EARLY_SECONDS))
    if not standing.proven:
        if not standing.settled:
            standing.ask_backend(run.part(_SEARCHING_SHARE))
        standing.prove(run)
    return standing.outcome()
