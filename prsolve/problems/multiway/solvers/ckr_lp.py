"""The robust algorithm: the CKR LP, and what its optimum shows."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run, solver
from prsolve.problems.multiway.arrays import Task
from prsolve.problems.multiway.exact.engine import prove
from prsolve.problems.multiway.exact.outcomes import bound_evidence, exactly, least_rejected, task_and_start
from prsolve.problems.multiway.heuristics.flows import unaries_of
from prsolve.problems.multiway.heuristics.rounding import rounded_shares
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.models import solve_relaxation
from prsolve.problems.multiway.relaxations.bounds import Bounds

_WHOLE = math.lcm(*range(1, 25))
"""Shares are stored over this, so that the small denominators of the LP's vertices stay exact."""


@solver("ckr-lp", ("multiway",), "relaxation", backends=True)
def ckr_lp(instance: MultiwayCut, run: Run) -> Outcome:
    """The CKR LP: an integral optimum is optimal, and a fractional one rejects (2 - 2/k)-resilience."""
    task, start = task_and_start(instance, run)
    frame, network = task.frame, task.network
    if (relaxed := solve_relaxation(network, run)) is None:
        return Outcome(frame.solution(start), details={"stopped": "before the LP was solved"})
    labels, flows = rounded_shares(network, relaxed.shares, run.budget), relaxed.flows
    shares = frame.shares(labels, np.float64)
    shares[frame.free] = relaxed.shares
    integral = bool((shares.max(axis=1) > 1 - 1e-6).all())
    bound = int(unaries_of(network, flows).min(axis=0).sum())
    if (
        integral and network.cost(labels) - bound >= task.step
    ):  # the weights have more digits than the back end
        prove(bounds := Bounds(task, run, labels, instance.tolerance), branch=False)
        labels, flows, bound = bounds.labels, bounds.flows, int(bounds.bound)
    evidence = [bound_evidence(task, flows)]
    rejects = None if integral else least_rejected(instance)
    if rejects and (rejection := _rejection(task, shares, bound)):
        evidence.append({**evidence[0], **rejection})
    value = float(task.value(network.cost(labels) if integral else relaxed.value))
    relaxation = Relaxation(value, integral, rejects if len(evidence) > 1 else None, shares[: instance.size])
    outcome = Outcome(frame.solution(labels), tuple(evidence), relaxation=relaxation)
    unsettled = integral and not (task.exact and network.cost(labels) - bound < task.step)
    return exactly(instance, outcome) if unsettled else outcome


def _rejection(task: Task, shares: Array, bound: int) -> Evidence | None:
    """The fractional point in exact numbers, if it costs no more than every cut is proven to."""
    instance = task.frame.instance
    parts = np.rint(shares.clip(0, 1) * _WHOLE).astype(np.int64)
    parts[np.arange(len(parts)), parts.argmax(axis=1)] += _WHOLE - parts.sum(axis=1)
    lengths = np.abs(parts[instance.tails] - parts[instance.heads]).sum(axis=1).astype(object)
    cost = Fraction(lengths @ instance.weights.units.astype(object), 2 * _WHOLE)
    proven = (task.value(bound) - instance.offset) / instance.weights.unit
    if cost > (
        math.ceil(proven) if task.exact else proven - len(lengths) * task.unit / instance.weights.unit
    ):
        return None
    return {"kind": "fractional", "shares": parts // np.gcd.reduce(parts, axis=None)}
