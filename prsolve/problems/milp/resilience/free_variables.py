"""Bounds for free variables with uncertain costs, without which their difference in cost cannot be modelled."""

import math
from dataclasses import replace

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.milp.public import bounded, pushing, with_finite_bounds
from prsolve.core.solver import Evidence, Run
from prsolve.problems.milp.exact.engine import Prover
from prsolve.problems.milp.instance import Milp


def with_limits(instance: Milp, run: Run) -> tuple[Milp, Evidence]:
    """The instance with one more bound on each such variable that the relaxation limits, and the evidence for it."""
    program, limits = with_finite_bounds(instance.program), []
    free = instance.doubtful & (program.lower == -math.inf) & (program.upper == math.inf)
    for column in np.flatnonzero(free).tolist():
        for sign in (1, -1):
            prover = Prover(pushing(instance.program, column, sign), found=lambda _: False)
            prover.prove(replace(run, max_steps=1), cuts=False)
            if not run.budget.expired and (proof := prover.proof(run.budget)):
                limits.append({"limit": [column, sign], "proof": proof})
                break
    evidence = {"limits": limits} if limits else {}
    return bounded(instance, Fields(evidence)), evidence
