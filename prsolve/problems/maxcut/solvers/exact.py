"""The exact solver."""

from typing import Literal

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.maxcut import PROBLEMS
from prsolve.problems.maxcut.exact.block import Plan
from prsolve.problems.maxcut.exact.engine import outcome_of
from prsolve.problems.maxcut.instance import MaxCut


@solver("exact", PROBLEMS, "exact")
def exact(instance: MaxCut, run: Run, *, method: Literal["auto", "cycles", "sdp"] = "auto") -> Outcome:
    """Reductions, then branch and cut on odd cycles or branch and bound on the SDP; a step is a node."""
    return outcome_of(instance, run, Plan("optimum", method=method))
