"""The isolation heuristic of Dahlhaus, Johnson, Papadimitriou, Seymour and Yannakakis (1994)."""

import numpy as np

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.multiway.exact.outcomes import bound_evidence, task_and_start
from prsolve.problems.multiway.heuristics.flows import COLD, duals_for, route
from prsolve.problems.multiway.instance import MultiwayCut


@solver("isolating-cuts", ("multiway",), "heuristic")
def isolating_cuts(instance: MultiwayCut, run: Run) -> Outcome:
    """Cut each terminal off from the rest, but for the dearest: within 2 - 2/k of the optimum."""
    task, _ = task_and_start(instance, run)
    frame, pulls = task.frame, task.frame.pulls(task.units)
    size, all_pulls = len(frame.free), pulls.sum(axis=0)
    owners, prices = np.full(size, -1), np.zeros(instance.k, np.int64)
    flows = np.zeros((instance.k, len(frame.inner)), np.int64)
    for label in range(instance.k):
        if run.budget.expired:
            break
        two_sided = task.network._replace(costs=np.stack([pulls[label], all_pulls - pulls[label]]))
        duals = duals_for(two_sided, np.zeros(size, np.int32))
        if (isolated := route(two_sided, duals, 1, COLD, run.budget)) is not None:
            owners[isolated] = label
        # Half of each flow fits beside the others, and proves half the sum of the isolating cuts.
        flows[label] = np.sign(duals.flows[1]) * (np.abs(duals.flows[1]) // 2)
    solution = frame.solution(owners)
    cut = instance.cut(solution)
    for ends in (solution[instance.tails[cut]], solution[instance.heads[cut]]):
        np.add.at(prices, ends[ends >= 0], task.units[cut][ends >= 0])
    solution[solution < 0] = prices.argmax()
    return Outcome(solution, (bound_evidence(task, flows),))
