"""Persistency, or partial optimality: the part of a labelling that flows prove to hold for all weights in range.

Each vertex has *possible* labels, at first only its own; it *holds* while that stays so. The claim is that
sending every other label back to the vertex's own never raises the cost. A label's excess at a vertex is what
that could cost, and flows must carry it to vertices with something to spare, through vertices that hold.
Where they cannot, the label becomes possible and presses on the neighbours. docs/certificates/multiway.md
has the inequalities.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.kernels.maxflow import Flow, empty_flow, maximise, stranded
from prsolve.problems.multiway.arrays import Network

PATIENCE = 4
"""Rounds in which labels may push each other aside without lowering the excess, before one has to yield."""
LAST_RESORT_SECONDS = 0.2


class Persistency(NamedTuple):
    labels: Array
    possible: Array
    holds: Array
    flows: Array
    """The excess that each label moves from tail to head. On a cut edge, it starts at the tail."""
    flow: Flow


def fresh_persistency(network: Network, labels: Array, flows: Array | None = None) -> Persistency:
    """It may start from the flows that proved the labels optimal."""
    possible = np.arange(len(network.costs))[:, None] == labels
    if flows is None:
        relative = np.zeros((len(network.costs), len(network.tails)), np.int64)
    else:
        relative = flows - flows[labels[network.heads], np.arange(len(network.tails))]
    return Persistency(
        labels.astype(np.int32), possible, np.ones(len(labels), bool), relative, empty_flow(network.graph)
    )


def prune(network: Network, heaviest: Array, state: Persistency, slack: int, budget: Budget) -> None:
    """Widen the possible labels until the flows are a proof.

    The network has the worst weights for the labels; `heaviest` is the most that each edge can weigh.
    """
    k = len(network.costs)

    def route(label: int, yielding: bool) -> Array:
        """The vertices that are cut off with some excess; if time ran out, those that have some."""
        _open(network, heaviest, state, label, slack, yielding)
        maximal = not budget.expired and maximise(network.graph, state.flow, budget)
        state.flows[label] -= state.flow.residual[network.graph.arc]
        if not maximal:
            state.flow.residual[:] = 0
        return state.flow.queue[: stranded(network.graph, state.flow)]

    def prune_each(yielding: bool, limit: Budget) -> bool:
        quiet = label = 0
        while quiet < k and not limit.expired:
            if count := len(route(label, yielding)):
                _cascade(network, heaviest, state, label, count)
                quiet = 0
            else:
                quiet, label = quiet + 1, (label + 1) % k
        return quiet == k

    while prune_each(False, budget):
        _settle(network, state, 0)
        least, patience = np.inf, PATIENCE
        while not budget.expired:
            short, excess = {}, 0
            for label in range(k):
                if len(route(label, True)):
                    short[label] = np.flatnonzero(state.flow.excess > 0)
                    excess += int(state.flow.excess[short[label]].sum())
            if not short:
                return
            least, patience = (excess, PATIENCE) if excess < 0.7 * least else (least, patience - 1)
            if not patience:
                for label, vertices in short.items():
                    state.possible[label, vertices], state.holds[vertices] = True, False
                break
            for label in short:
                route(label, False)
                _settle(network, state, label)
    _settle(network, state, 0)
    if not prune_each(True, Budget(LAST_RESORT_SECONDS)):
        state.possible[:], state.holds[:], state.flows[:] = True, False, 0


@kernel
def _open(
    network: Network, heaviest: Array, state: Persistency, label: int, slack: int, yielding: bool
) -> None:
    """Set the label's excess at each vertex, and the room that its flow has on each edge.

    While the flow is open, `flows` holds each edge's upper limit.
    """
    labels, possible, holds, flows, flow = state
    graph, excess = network.graph, flow.excess
    for vertex in range(len(labels)):
        own = network.costs[labels[vertex], vertex] + slack * holds[vertex]
        excess[vertex] = 0 if possible[label, vertex] else own - network.costs[label, vertex]
    for edge in range(len(network.tails)):
        tail, head, weight = network.tails[edge], network.heads[edge], network.weights[edge]
        least = most = 0
        if possible[label, tail] or possible[label, head]:
            excess[tail] += 0 if possible[label, tail] else heaviest[edge]
            excess[head] += 0 if possible[label, head] else heaviest[edge]
        elif labels[tail] != labels[head]:
            excess[tail] += weight
            most = weight
        else:
            least, most = -weight * holds[tail], weight * holds[head]
            if yielding and holds[tail] and holds[head]:
                for other in range(len(flows)):
                    if other != label:
                        least = max(least, flows[other, edge] - weight)
                        most = min(most, flows[other, edge] + weight)
        now, arc = min(max(flows[label, edge], least), most), graph.arc[edge]
        excess[tail] -= now
        excess[head] += now
        flows[label, edge] = most
        flow.residual[arc], flow.residual[graph.sister[arc]] = most - now, now - least


@kernel
def _cascade(network: Network, heaviest: Array, state: Persistency, label: int, count: int) -> None:
    """Make the label possible at the queued vertices, and at each neighbour that then cannot shed its excess."""
    labels, possible, holds, _, flow = state
    graph, queue = network.graph, flow.queue
    for position in range(count):
        possible[label, queue[position]], holds[queue[position]] = True, False
    position = 0
    while position < count:
        for arc in range(graph.first[queue[position]], graph.first[queue[position] + 1]):
            vertex = graph.head[arc]
            if possible[label, vertex]:
                continue
            left = network.costs[labels[vertex], vertex] - network.costs[label, vertex]
            for onward in range(graph.first[vertex], graph.first[vertex + 1]):
                other = graph.head[onward]
                if possible[label, other]:
                    left += heaviest[graph.edge[onward]]
                elif holds[other] and labels[other] == labels[vertex]:
                    left -= network.weights[graph.edge[onward]]
            if left > 0:
                possible[label, vertex], holds[vertex] = True, False
                queue[count] = vertex
                count += 1
        position += 1


@kernel
def _settle(network: Network, state: Persistency, favoured: int) -> None:
    """Cut flows back until no two on an uncut edge differ by more than its weight."""
    labels, flows = state.labels, state.flows
    for edge in range(len(network.tails)):
        if labels[network.tails[edge]] == labels[network.heads[edge]]:
            top = bottom = 0
            for turn in range(-1, len(flows)):
                label = favoured if turn < 0 else turn
                now = min(
                    max(flows[label, edge], top - network.weights[edge]), bottom + network.weights[edge]
                )
                flows[label, edge], top, bottom = now, max(top, now), min(bottom, now)
