"""The default solver."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.maxcut import PROBLEMS
from prsolve.problems.maxcut.exact.block import Plan
from prsolve.problems.maxcut.exact.engine import outcome_of
from prsolve.problems.maxcut.instance import MaxCut


@solver("auto", PROBLEMS, "exact")
def auto(instance: MaxCut, run: Run) -> Outcome:
    """Relaxations and branching where a proof is in reach; otherwise the SDP bound and annealing."""
    return outcome_of(instance, run, Plan("answer"))
