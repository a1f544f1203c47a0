"""Parts of a network, for work that need not touch the rest."""

import numpy as np

from prsolve.core.graph import components
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.multiway.arrays import Network
from prsolve.problems.multiway.heuristics.flows import add_outflows


class Region:
    """Some vertices and the edges among them. The flows on all other edges have become costs.

    Its minimum, plus the least unaries outside it, is a lower bound for the whole.
    """

    def __init__(self, whole: Network, flows: Array, unaries: Array, inside: Array) -> None:
        in_tail, in_head = inside[whole.tails], inside[whole.heads]
        self.vertices, self.edges = np.flatnonzero(inside), np.flatnonzero(in_tail & in_head)
        number = np.cumsum(inside, dtype=np.int32) - 1
        ends = number[whole.tails[self.edges]], number[whole.heads[self.edges]]
        self.network = Network.of(*ends, whole.weights[self.edges], unaries.take(self.vertices, axis=1))
        self.flows = flows.take(self.edges, axis=1)
        self.bound = int(self.network.costs.min(axis=0).sum())
        """The region's share of the bound that the flows give."""
        add_outflows(self.network, self.flows, self.network.costs, -1)
        degrees = np.diff(whole.graph.first)[self.vertices]
        self.rim = degrees > np.diff(self.network.graph.first)


def surroundings(network: Network, centres: Array, radius: int) -> Array:
    """A mask of the vertices within some hops of the centres."""
    inside = np.zeros(network.costs.shape[1], bool)
    inside[centres] = True
    _spread(network.graph, inside, np.empty(len(inside), np.int32), radius)
    return inside


@kernel
def _spread(graph: Adjacency, inside: Array, queue: Array, radius: int) -> None:
    front = back = 0
    for vertex in range(len(inside)):
        if inside[vertex]:
            queue[back] = vertex
            back += 1
    for _ in range(radius):
        layer, front = range(front, back), back
        for position in layer:
            for arc in range(graph.first[queue[position]], graph.first[queue[position] + 1]):
                if not inside[graph.head[arc]]:
                    inside[graph.head[arc]] = True
                    queue[back] = graph.head[arc]
                    back += 1


def patches(tails: Array, heads: Array, changed: Array) -> tuple[Array, Array, Array]:
    """Connected groups of changed vertices: each vertex's group, the edges that touch one, and theirs."""
    touching = np.flatnonzero(changed[tails] | changed[heads])
    tails, heads = tails[touching], heads[touching]
    both = changed[tails] & changed[heads]
    groups = components(len(changed), tails[both], heads[both])
    return groups, touching, groups[np.where(changed[tails], tails, heads)]


def fused(network: Network, labels: Array, candidate: Array) -> tuple[Array, int]:
    """Take over each connected patch of the candidate that lowers the cost. Also returns the saving."""
    changed = labels != candidate
    if not changed.any():
        return labels, 0
    groups, edges, edge_groups = patches(network.tails, network.heads, changed)
    tails, heads, vertices = network.tails[edges], network.heads[edges], np.flatnonzero(changed)
    healed = (labels[tails] != labels[heads]).astype(np.int64) - (candidate[tails] != candidate[heads])
    savings = np.zeros(len(labels), np.int64)
    np.add.at(savings, edge_groups, healed * network.weights[edges])
    cheaper = network.costs[labels[vertices], vertices] - network.costs[candidate[vertices], vertices]
    np.add.at(savings, groups[vertices], cheaper)
    return np.where(savings[groups] > 0, candidate, labels), int(savings[savings > 0].sum())
