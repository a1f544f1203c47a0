"""What the solvers share: the task that they work on, and the outcome that they return."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from prsolve.check.multiway.public import can_enumerate, enumerate_cuts
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run
from prsolve.problems.multiway.arrays import FINEST, Frame, Network, Task
from prsolve.problems.multiway.exact.engine import Point
from prsolve.problems.multiway.heuristics.flows import duals_for, expand
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.relaxations.bounds import Bounds
from prsolve.problems.multiway.relaxations.pdhg import FLOAT32_NOISE

LP_DIGITS = 1000
"""The LP counts as tight within this fraction of the weights' unit."""


def _first_labels(network: Network) -> Array:
    """Each vertex's cheapest label, unless noise makes a single label far cheaper than that."""
    cheapest, totals = network.costs.argmin(axis=0), network.costs.sum(axis=1)
    return (
        cheapest
        if network.cost(cheapest) <= 10 * int(totals.min())
        else np.full_like(cheapest, totals.argmin())
    )


def task_and_start(instance: MultiwayCut, run: Run) -> tuple[Task, Array]:
    """If the weights span more digits than a solver has, a good cut first shows which are too heavy to matter."""
    frame, weights = Frame(instance), instance.weights
    task = Task(frame, weights)
    labels = _first_labels(task.network) if run.start is None else frame.labels(run.start)
    while (
        task.step < FINEST
        and not run.budget.expired
        and int(weights.units.max()) > FINEST * int(weights.units.min())
    ):
        duals = duals_for(task.network, labels)
        expand(task.network, duals, run.budget)
        capped = Task(frame, weights, cap=2 * weights.total(instance.cut(frame.solution(duals.labels))))
        unit, task = task.unit, capped
        if capped.unit >= unit:
            break
    return task, labels.astype(np.int32)


def bound_evidence(task: Task, flows: Array) -> Evidence:
    return {"kind": "bound", **task.evidence(flows)}


def exactly(instance: MultiwayCut, outcome: Outcome) -> Outcome:
    """Settle a tiny instance by trying every cut, which no tolerance can spoil."""
    if not can_enumerate(instance):
        return outcome
    labellings, costs = enumerate_cuts(instance, instance.weights)
    solution: Solution = min(outcome.solution, labellings[:, costs.argmin()].copy(), key=instance.evaluate)
    return replace(outcome, solution=solution, evidence=({"kind": "bound"},), bound=None)


def rounded_up(task: Task, bound: float) -> Fraction | None:
    """A bound on the network as one on the instance."""
    return None if bound == -np.inf else task.value(-(-int(bound) // task.step) * task.step)


def least_rejected(instance: MultiwayCut) -> Fraction | None:
    """What a fractional optimum of the LP rules out; nothing if some weights are constrained."""
    return None if instance.held.any() or instance.has_ranges else 2 - Fraction(2, instance.k)


def relaxation_of(bounds: Bounds, point: Point | None) -> Relaxation | None:
    """What the search has shown of the LP. A gap below 1 proves a cut without telling whether the LP is tight."""
    task, instance = bounds.task, bounds.task.frame.instance
    shares, blur = task.frame.shares(bounds.labels), max(task.step / LP_DIGITS, 1e-12 * bounds.cost)
    if bounds.cost - bounds.bound <= max(blur, bounds.allowance - task.step):
        return Relaxation(float(task.value(bounds.cost)), True, None, shares[: instance.size])
    if point is None:
        return Relaxation(float(task.value(bounds.bound)), None) if bounds.proven else None
    shares[task.frame.free[point.vertices]] = point.shares
    optimum = rounded_up(task, max(bounds.cost - bounds.gap, bounds.trusted_bound))
    fractional = (
        optimum is not None and task.value(point.value + blur + FLOAT32_NOISE * bounds.cost) < optimum
    )
    integral, rejects = (False, least_rejected(instance)) if fractional else (None, None)
    return Relaxation(float(task.value(bounds.bound)), integral, rejects, shares[: instance.size])
