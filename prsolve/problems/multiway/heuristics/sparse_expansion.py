"""α-expansion (Boykov, Veksler and Zabih, 2001) in memory that does not grow with the number of labels.

It keeps no flow per label, so each move starts afresh and nothing is proven.
"""

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.jit import kernel
from prsolve.kernels.maxflow import Flow, empty_flow, maximise, stranded
from prsolve.problems.multiway.arrays import MAX_ENTRIES, unit_for
from prsolve.problems.multiway.instance import FREE, MultiwayCut

_ALWAYS_AFFORDABLE = 20_000_000
_ENTRIES_PER_SECOND = 5_000_000
"""At this rate, setting up the flows and checking them leaves most of the time for solving."""


def can_afford_flows(instance: MultiwayCut, budget: Budget) -> bool:
    """Whether a flow per label and edge fits the time, or is at least not much larger than the instance."""
    size = len(instance.pinned) + len(instance.tails)
    if instance.k * size <= _ALWAYS_AFFORDABLE:
        return True
    free = instance.pinned == FREE
    entries = instance.k * int(free.sum() + (free[instance.tails] & free[instance.heads]).sum())
    return entries <= min(
        MAX_ENTRIES, max(_ALWAYS_AFFORDABLE, 32 * size, _ENTRIES_PER_SECOND * budget.seconds)
    )


def sparse_expansion(instance: MultiwayCut, run: Run) -> Outcome:
    tails, heads = instance.tails.astype(np.int32), instance.heads.astype(np.int32)
    weights = instance.weights.floor(unit_for(instance.weights)).astype(np.int64)
    free, graph = instance.pinned == FREE, adjacency(len(instance.pinned), tails, heads)
    # The label that is dearest to isolate takes all that is free at first, and so needs no early move.
    ends = np.r_[instance.pinned[tails], instance.pinned[heads]]
    order = np.argsort(np.bincount(ends + 1, np.r_[weights, weights], instance.k + 1)[1:])
    labels = np.where(free, order[-1], instance.pinned) if run.start is None else run.start.copy()
    flow, moves, quiet, turn = empty_flow(graph, run.threads), 0, 0, 0
    while quiet < instance.k and moves != run.max_steps and not run.budget.expired:
        label, turn, quiet = order[turn % instance.k], turn + 1, quiet + 1
        _open_move(graph, flow, tails, heads, weights, free, labels, label)
        if maximise(graph, flow, run.budget) and (count := stranded(graph, flow)):
            labels[flow.queue[:count]] = label
            moves, quiet = moves + 1, 1
            run.report(instance.evaluate(labels))
    forced = instance.cut(labels) & ~free[tails] & ~free[heads]
    return Outcome(labels, bound=instance.weights.total(forced) + instance.offset, steps=moves)


@kernel
def _open_move(
    graph: Adjacency,
    flow: Flow,
    tails: Array,
    heads: Array,
    weights: Array,
    free: Array,
    labels: Array,
    label: int,
) -> None:
    """The move as a minimum cut, in doubled units: a vertex's excess is what it gains by taking the label."""
    flow.excess[:] = 0
    for edge in range(len(tails)):
        tail, head, weight = tails[edge], heads[edge], weights[edge]
        now = weight * (labels[tail] != labels[head])
        if_tail_moves, if_head_moves = weight * (labels[head] != label), weight * (labels[tail] != label)
        capacity = if_tail_moves + if_head_moves - now if free[tail] and free[head] else 0
        flow.excess[tail] += free[tail] * (2 * (now - if_tail_moves) + capacity)
        flow.excess[head] += free[head] * (2 * (now - if_head_moves) + capacity)
        flow.residual[graph.arc[edge]] = flow.residual[graph.sister[graph.arc[edge]]] = capacity
