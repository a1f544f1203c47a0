"""The default path."""

import logging

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.multiway.exact.engine import prove
from prsolve.problems.multiway.exact.outcomes import exactly, relaxation_of, rounded_up, task_and_start
from prsolve.problems.multiway.heuristics.sparse_expansion import can_afford_flows, sparse_expansion
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.relaxations.bounds import Bounds

_SECONDS_PER_FLOW = 5e-8


@solver("auto", ("multiway",), "exact")
def auto(instance: MultiwayCut, run: Run) -> Outcome:
    """Expansion, a proof by flows or a first-order method, and branching on what is left."""
    if not can_afford_flows(instance, run.budget):
        logging.getLogger("prsolve").info("With %d labels, a proof needs more time or memory.", instance.k)
        return sparse_expansion(instance, run)
    task, start = task_and_start(instance, run)
    checking = _SECONDS_PER_FLOW * instance.k * len(task.network.tails)
    run = run.part(at_most=max(run.budget.remaining - checking, 0.75 * run.budget.remaining))
    bounds = Bounds(task, run, start, instance.tolerance)
    point = prove(bounds, branch=True)
    outcome = Outcome(
        task.frame.solution(bounds.labels),
        ({"kind": "bound", **bounds.evidence()},),
        rounded_up(task, bounds.trusted_bound),
        relaxation_of(bounds, point),
        bounds.moves,
    )
    return outcome if task.exact and bounds.gap < task.step else exactly(instance, outcome)
