"""Expansion moves and proofs of optimality, both by routing one label's flow at a time.

Each edge carries a flow per label. A label's height at a vertex is its cost there plus its net outflow.
Invariant: across a cut edge, the flow of the tail's label exceeds that of the head's by the weight, so
the labelling costs the sum of its own heights. It is optimal once every vertex has its lowest label and no
edge's flows differ by more than its weight.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.kernels.maxflow import Flow, empty_flow, push_flow, stranded
from prsolve.problems.multiway.network import Network

WORK_PER_CALL = 20_000_000


class Duals(NamedTuple):
    labels: Array
    flows: Array
    heights: Array
    flow: Flow


def duals_for(network: Network, labels: Array, flows: Array | None = None) -> Duals:
    if flows is None:
        flows = np.zeros((len(network.costs), len(network.weights)), np.int64)
    duals = Duals(labels.astype(np.int32), flows, network.costs.copy(), empty_flow(network.graph))
    _establish(network, duals)
    return duals


@kernel
def _establish(network: Network, duals: Duals) -> None:
    labels, flows, heights, _ = duals
    tails, heads = network.tails, network.heads
    for edge in range(len(tails)):
        if labels[tails[edge]] != labels[heads[edge]]:
            flows[labels[tails[edge]], edge] = flows[labels[heads[edge]], edge] + network.weights[edge]
    for label in range(len(flows)):
        for edge in range(len(tails)):
            if flows[label, edge]:
                heights[label, tails[edge]] += flows[label, edge]
                heights[label, heads[edge]] -= flows[label, edge]


@kernel
def _open(network: Network, duals: Duals, label: int) -> bool:
    labels, flows, heights, flow = duals
    for vertex in range(len(labels)):
        flow.excess[vertex] = heights[labels[vertex], vertex] - heights[label, vertex]
    for edge in range(len(network.tails)):
        tail, head, weight = network.tails[edge], network.heads[edge], network.weights[edge]
        least = most = now = flows[label, edge]
        if labels[tail] != label and labels[head] != label:
            least, most = flows[labels[tail], edge] - weight, flows[labels[head], edge] + weight
        clipped = min(max(now, least), most)
        flow.excess[tail] -= clipped - now
        flow.excess[head] += clipped - now
        flows[label, edge] = most
        arc = network.graph.arc[edge]
        flow.residual[arc], flow.residual[network.graph.sister[arc]] = most - clipped, clipped - least
    return True


@kernel
def _close(network: Network, duals: Duals, label: int) -> None:
    labels, flows, heights, flow = duals
    for vertex in range(len(labels)):
        heights[label, vertex] = heights[labels[vertex], vertex] - flow.excess[vertex]
    for edge in range(len(network.tails)):
        flows[label, edge] -= flow.residual[network.graph.arc[edge]]


def expand(network: Network, duals: Duals, budget: Budget) -> int:
    k, quiet, label, steps = len(network.costs), 0, 0, 0
    while quiet < k and not budget.expired:
        _open(network, duals, label)
        while not push_flow(network.graph, duals.flow, WORK_PER_CALL):
            pass
        _close(network, duals, label)
        moved = stranded(network.graph, duals.flow)
        duals.labels[moved] = label
        quiet = 1 if len(moved) else quiet + 1
        steps += bool(len(moved))
        label = (label + 1) % k
    return steps
