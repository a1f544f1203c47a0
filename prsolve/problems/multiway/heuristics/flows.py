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
from prsolve.core.threads import side_by_side
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel
from prsolve.kernels.maxflow import Flow, empty_flow, maximise, stranded, strip_count
from prsolve.problems.multiway.arrays import Network

YIELDING, WARM, COLD = range(3)
"""A label's flow keeps the others settled; or ignores them; or also starts level with the labels that it meets."""


class Duals(NamedTuple):
    labels: Array
    flows: Array
    unaries: Array
    flow: Flow


def duals_for(network: Network, labels: Array, flows: Array | None = None, threads: int = 1) -> Duals:
    """Duals that keep the invariant. Given flows are changed in place."""
    if flows is None:
        flows = np.zeros((len(network.costs), len(network.weights)), np.int64)
    labels, threads = labels.astype(np.int32), threads if strip_count(network.graph) > 1 else 1
    cut = np.flatnonzero(labels[network.tails] != labels[network.heads])
    flows[labels[network.tails[cut]], cut] = flows[labels[network.heads[cut]], cut] + network.weights[cut]
    return Duals(labels, flows, unaries_of(network, flows, threads), empty_flow(network.graph, threads))


def unaries_of(network: Network, flows: Array, threads: int = 1) -> Array:
    unaries = network.costs.copy()
    add_outflows(network, flows, unaries, 1, threads)
    return unaries


def add_outflows(network: Network, flows: Array, unaries: Array, sign: int, threads: int = 1) -> None:
    network.by_parts(_add_outflows, threads, flows, unaries, sign)


@kernel
def _add_outflows(
    network: Network, low: int, high: int, first: int, last: int, flows: Array, unaries: Array, sign: int
) -> None:
    for label in range(len(flows)):
        for edge in range(index(first), index(last)):
            unaries[label, network.tails[edge]] += sign * flows[label, edge]
            unaries[label, network.heads[edge]] -= sign * flows[label, edge]


def expand(
    network: Network,
    duals: Duals,
    budget: Budget,
    max_moves: int | None = None,
    on_move: Callable[[int], None] | None = None,
    cold: bool = True,
) -> int:
    """Make α-expansion moves until none improves, and count them. Each starts from its label's last flow."""
    k, turn_seconds = (
        len(network.costs),
        0.4 * budget.remaining,
    )  # no label may leave the others without a flow
    cost = network.cost(duals.labels, duals.flow.threads) if on_move else 0
    moves = quiet = turn = 0
    while quiet < k and moves != max_moves and not budget.expired:
        label, manner = turn % k, COLD if cold and turn < k else WARM
        movers = route(network, duals, label, manner, budget.part(at_most=turn_seconds))
        quiet, turn = 0 if movers is None else quiet + 1, turn + 1
        if movers is not None and len(movers):
            duals.labels[movers] = label
            moves, quiet = moves + 1, 1
            if on_move:
                cost -= int(duals.flow.excess[movers].sum())
                on_move(cost)
    return moves


def route(network: Network, duals: Duals, label: int, manner: int, budget: Budget) -> Array | None:
    """Lift a label above each vertex's own as far as a flow can.

    Returns the vertices cut off with the rest (a view, until the next call), or None if time ran out.
    """
    flow = duals.flow
    if not any(network.by_parts(_set_excess, flow.threads, duals, label)) and manner == YIELDING:
        return flow.queue[:0]
    network.by_parts(_open, flow.threads, duals, label, manner)
    maximal = maximise(network.graph, flow, budget)
    left = any(network.by_parts(_close, flow.threads, duals, label))
    return flow.queue[: stranded(network.graph, flow) if left else 0] if maximal else None


@kernel
def _set_excess(
    network: Network, low: int, high: int, first: int, last: int, duals: Duals, label: int
) -> bool:
    labels, _, unaries, flow = duals
    any_excess = False
    for vertex in range(index(low), index(high)):
        flow.excess[vertex] = unaries[index(labels[vertex]), vertex] - unaries[label, vertex]
        any_excess |= flow.excess[vertex] > 0
    return any_excess


@kernel
def _close(network: Network, low: int, high: int, first: int, last: int, duals: Duals, label: int) -> bool:
    labels, flows, unaries, flow = duals
    any_excess = False
    for vertex in range(index(low), index(high)):
        unaries[label, vertex] = unaries[index(labels[vertex]), vertex] - flow.excess[vertex]
        any_excess |= flow.excess[vertex] > 0
    for edge in range(index(first), index(last)):
        flows[label, edge] -= flow.residual[index(network.graph.arc[edge])]
    return any_excess


@kernel
def _open(
    network: Network, low: int, high: int, first: int, last: int, duals: Duals, label: int, manner: int
) -> None:
    """While the flow is open, `flows` holds each edge's upper limit."""
    labels, flows, _, flow = duals
    for edge in range(index(first), index(last)):
        tail, head, weight = index(network.tails[edge]), index(network.heads[edge]), network.weights[edge]
        least = most = now = flows[label, edge]
        if labels[tail] != label and labels[head] != label:
            top, bottom = flows[index(labels[tail]), edge], flows[index(labels[head]), edge]
            if manner == YIELDING:
                for other in range(len(flows)):
                    if other != label:
                        top, bottom = max(top, flows[other, edge]), min(bottom, flows[other, edge])
            least, most = top - weight, bottom + weight
        clipped = (least + most) >> 1 if manner == COLD else min(max(now, least), most)
        if clipped != now:
            flow.excess[tail] -= clipped - now
            flow.excess[head] += clipped - now
        flows[label, edge] = most
        arc = index(network.graph.arc[edge])
        flow.residual[arc], flow.residual[index(network.graph.sister[arc])] = most - clipped, clipped - least


@kernel
def _settle(
    network: Network, low: int, high: int, first: int, last: int, duals: Duals, favoured: int
) -> None:
    """Cut flows back until they are settled, the favoured label's last of all."""
    labels, flows, unaries, _ = duals
    for edge in range(index(first), index(last)):
        tail, head, weight = index(network.tails[edge]), index(network.heads[edge]), network.weights[edge]
        top, bottom = flows[index(labels[tail]), edge], flows[index(labels[head]), edge]
        for turn in range(-1, len(flows)):
            label = favoured if turn < 0 else turn
            now = flows[label, edge]
            clipped = min(max(now, top - weight), bottom + weight)
            if clipped != now:
                flows[label, edge] = clipped
                unaries[label, tail] += clipped - now
                unaries[label, head] -= clipped - now
            top, bottom = max(top, clipped), min(bottom, clipped)


@kernel
def _excess(network: Network, low: int, high: int, first: int, last: int, duals: Duals) -> int:
    """How far the vertices' own labels stand above their lowest."""
    total, unaries = 0, duals.unaries
    for vertex in range(index(low), index(high)):
        own = least = unaries[index(duals.labels[vertex]), vertex]
        for label in range(len(unaries)):
            least = min(least, unaries[label, vertex])
        total += own - least
    return total


def give_way(network: Network, duals: Duals, budget: Budget) -> list[int]:
    """Route every label around the others. Returns the labels that are left short."""
    short = []
    for label in range(len(network.costs)):
        if budget.expired:
            break
        left = route(network, duals, label, YIELDING, budget.part(1 / (len(network.costs) - label)))
        if left is None or len(left):
            short.append(label)
    return short


def negotiate(network: Network, duals: Duals, budget: Budget, insist: bool = True) -> int:
    """Settle the flows with as little excess as routing finds, and return that excess.

    A label that cannot get around the others pushes through, and they route again.
    """
    network.by_parts(_settle, duals.flow.threads, duals, 0)
    short = give_way(network, duals, budget)
    least = excess = (
        sum(network.by_parts(_excess, duals.flow.threads, duals)) if short or budget.expired else 0
    )
    # Larger networks get more tries, since the next method costs them relatively more.
    best, patience = None, (tries := 1 + len(duals.labels).bit_length() // 8)
    while insist and excess and patience and excess < 8 * least and not budget.expired:
        if excess == least:
            best = best or (np.empty_like(duals.flows), np.empty_like(duals.unaries))
            side_by_side(
                np.copyto, [*zip(best[0], duals.flows), (best[1], duals.unaries)], duals.flow.threads
            )
        for label in short:
            route(network, duals, label, WARM, budget)
            network.by_parts(_settle, duals.flow.threads, duals, label)
        short = give_way(network, duals, budget)
        excess = sum(network.by_parts(_excess, duals.flow.threads, duals))
        patience = tries if excess < 0.7 * least else patience - 1
        least = min(least, excess)
    if best and excess > least:
        duals.flows[:], duals.unaries[:] = best
    return least
