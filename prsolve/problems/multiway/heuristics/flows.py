"""Expansion moves and proofs of optimality, both by routing one label's flow at a time.

The scheme is primal-dual, after Komodakis and Tziritas (2007). Each edge carries a flow per label. A label's
reparametrized unary cost at a vertex, *unary* for short, is its cost there plus its net outflow.
Invariant: across a cut edge, the flow of the tail's label exceeds that of the head's by the weight, so
the labelling costs the sum of its own unaries. It is optimal once every vertex has its lowest label and the
flows are *settled*: no two on an edge differ by more than its weight.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.kernels.maxflow import Flow, empty_flow, push_flow, stranded
from prsolve.problems.multiway.arrays import Network


class Duals(NamedTuple):
    labels: Array
    flows: Array
    unaries: Array
    flow: Flow

    def excess(self) -> Array:
        """How far each vertex's own label stands above its lowest."""
        return self.unaries[self.labels, np.arange(len(self.labels))] - self.unaries.min(axis=0)


def duals_for(network: Network, labels: Array, flows: Array | None = None) -> Duals:
    """Duals that keep the invariant. Given flows are changed in place."""
    if flows is None:
        flows = np.zeros((len(network.costs), len(network.weights)), np.int64)
    labels = labels.astype(np.int32)
    cut = np.flatnonzero(labels[network.tails] != labels[network.heads])
    flows[labels[network.tails[cut]], cut] = flows[labels[network.heads[cut]], cut] + network.weights[cut]
    return Duals(labels, flows, unaries_of(network, flows), empty_flow(network.graph))


def unaries_of(network: Network, flows: Array) -> Array:
    unaries = network.costs.copy()
    add_outflows(network, flows, unaries, 1)
    return unaries


@kernel
def add_outflows(network: Network, flows: Array, unaries: Array, sign: int) -> None:
    for label in range(len(flows)):
        for edge in range(len(network.tails)):
            unaries[label, network.tails[edge]] += sign * flows[label, edge]
            unaries[label, network.heads[edge]] -= sign * flows[label, edge]


def expand(
    network: Network,
    duals: Duals,
    budget: Budget,
    max_moves: int | None = None,
    on_move: Callable[[int], None] | None = None,
) -> int:
    """Make α-expansion moves until none improves, and count them. Each starts from its label's last flow."""
    k = len(network.costs)
    cost = network.cost(duals.labels) if on_move else 0
    moves = quiet = label = 0
    while quiet < k and moves != max_moves and not budget.expired:
        movers = route(network, duals, label, False, budget)
        quiet += 1
        if movers is not None and len(movers):
            duals.labels[movers] = label
            moves, quiet = moves + 1, 1
            if on_move:
                cost -= int(duals.flow.excess[movers].sum())
                on_move(cost)
        label = (label + 1) % k
    return moves


def route(network: Network, duals: Duals, label: int, yielding: bool, budget: Budget) -> Array | None:
    """Lift a label above each vertex's own as far as a flow can; a yielding one keeps the flows settled.

    Returns the vertices cut off with the rest (a view, until the next call), or None if time ran out.
    """
    count = _route(network, duals, label, yielding, True, True)
    while count < 0:
        pushing = not budget.expired
        count = _route(network, duals, label, yielding, False, pushing)
        if not pushing:
            return None
    return duals.flow.queue[:count]


@kernel
def _route(network: Network, duals: Duals, label: int, yielding: bool, fresh: bool, pushing: bool) -> int:
    """While the flow is open, `flows` holds each edge's upper limit. Not pushing closes it unfinished."""
    labels, flows, unaries, flow = duals
    if fresh:
        highest = 0
        for vertex in range(len(labels)):
            flow.excess[vertex] = unaries[labels[vertex], vertex] - unaries[label, vertex]
            highest = max(highest, flow.excess[vertex])
        if yielding and highest == 0:
            return 0
        _open(network, duals, label, yielding)
    if pushing and not push_flow(network.graph, flow):
        return -1
    for vertex in range(len(labels)):
        unaries[label, vertex] = unaries[labels[vertex], vertex] - flow.excess[vertex]
    for edge in range(len(network.tails)):
        flows[label, edge] -= flow.residual[network.graph.arc[edge]]
    return stranded(network.graph, flow)


@kernel(forceinline=True)
def _open(network: Network, duals: Duals, label: int, yielding: bool) -> None:
    labels, flows, _, flow = duals
    for edge in range(len(network.tails)):
        tail, head, weight = network.tails[edge], network.heads[edge], network.weights[edge]
        least = most = now = flows[label, edge]
        if labels[tail] != label and labels[head] != label:
            top, bottom = flows[labels[tail], edge], flows[labels[head], edge]
            if yielding:
                for other in range(len(flows)):
                    if other != label:
                        top, bottom = max(top, flows[other, edge]), min(bottom, flows[other, edge])
            least, most = top - weight, bottom + weight
        clipped = min(max(now, least), most)
        if clipped != now:
            flow.excess[tail] -= clipped - now
            flow.excess[head] += clipped - now
        flows[label, edge] = most
        arc = network.graph.arc[edge]
        flow.residual[arc], flow.residual[network.graph.sister[arc]] = most - clipped, clipped - least


@kernel
def settle(network: Network, duals: Duals, favoured: int) -> None:
    """Cut flows back until they are settled, the favoured label's last of all."""
    labels, flows, unaries, _ = duals
    for edge in range(len(network.tails)):
        tail, head, weight = network.tails[edge], network.heads[edge], network.weights[edge]
        top, bottom = flows[labels[tail], edge], flows[labels[head], edge]
        for turn in range(-1, len(flows)):
            label = favoured if turn < 0 else turn
            now = flows[label, edge]
            clipped = min(max(now, top - weight), bottom + weight)
            if clipped != now:
                flows[label, edge] = clipped
                unaries[label, tail] += clipped - now
                unaries[label, head] -= clipped - now
            top, bottom = max(top, clipped), min(bottom, clipped)


def give_way(network: Network, duals: Duals, budget: Budget) -> list[int]:
    """Route every label around the others. Returns the labels that are left short."""
    short = []
    for label in range(len(network.costs)):
        if budget.expired:
            break
        if (left := route(network, duals, label, True, budget)) is not None and len(left):
            short.append(label)
    return short


def negotiate(network: Network, duals: Duals, budget: Budget) -> int:
    """Settle the flows with as little excess as routing finds, and return that excess.

    A label that cannot get around the others pushes through, and they route again.
    """
    settle(network, duals, 0)
    short = give_way(network, duals, budget)
    least = excess = int(duals.excess().sum()) if short or budget.expired else 0
    # Larger networks get more tries, since the next method costs them relatively more.
    best, patience = None, (tries := 1 + len(duals.labels).bit_length() // 8)
    while excess and patience and excess < 8 * least and not budget.expired:
        if excess == least:
            best = duals.flows.copy(), duals.unaries.copy()
        for label in short:
            route(network, duals, label, False, budget)
            settle(network, duals, label)
        short = give_way(network, duals, budget)
        excess = int(duals.excess().sum())
        patience = tries if excess < 0.7 * least else patience - 1
        least = min(least, excess)
    if best and excess > least:
        duals.flows[:], duals.unaries[:] = best
    return least
