"""Local search that moves one vertex at a time."""

from typing import Literal

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run, solver
from prsolve.kernels.jit import kernel
from prsolve.problems.multiway.arrays import Network
from prsolve.problems.multiway.exact.outcomes import task_and_start
from prsolve.problems.multiway.instance import MultiwayCut


@solver("flip", ("multiway",), "heuristic")
def flip(instance: MultiwayCut, run: Run, *, init: Literal["random", "greedy"] = "random") -> Outcome:
    """Move one vertex to its best label, until no move helps."""
    task, labels = task_and_start(instance, run)
    if init == "random" and run.start is None:
        labels = run.rng.integers(0, instance.k, len(labels), np.int32)
    steps, limit = 0, 2**62 if run.max_steps is None else run.max_steps
    while steps < limit and not run.budget.expired:
        moves = _sweep(task.network, labels, np.empty(instance.k, np.int64), limit - steps)
        if not moves:
            break
        steps += moves
        run.report(task.value(task.network.cost(labels)))
    return Outcome(task.frame.solution(labels), steps=steps)


@kernel
def _sweep(network: Network, labels: Array, prices: Array, limit: int) -> int:
    graph, moves = network.graph, 0
    for vertex in range(len(labels)):
        for label in range(len(prices)):
            prices[label] = network.costs[label, vertex]
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            prices[labels[graph.head[arc]]] -= network.weights[graph.edge[arc]]
        best = labels[vertex]
        for label in range(len(prices)):
            best = label if prices[label] < prices[best] else best
        moves += best != labels[vertex]
        labels[vertex] = best
        if moves == limit:
            break
    return moves
