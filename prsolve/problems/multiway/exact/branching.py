"""Branch and bound on a small network, leaving a tree of flows that the checker can follow."""

from typing import Any

import numpy as np

from prsolve.check.multiway.public import MAX_DEPTH
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.multiway.arrays import Network
from prsolve.problems.multiway.heuristics.flows import heights_of
from prsolve.problems.multiway.models import solve_relaxation
from prsolve.problems.multiway.relaxations.pdhg import FirstOrder

MOST_NODES = 3000
MOST_TREE_ENTRIES = 5_000_000


class Cheaper(Exception):
    """Some labels cost less than the target."""

    def __init__(self, labels: Array) -> None:
        self.labels = labels


class TooHard(Exception):
    """The tree outgrew its limits or its time."""


class TreeSearch:
    """Proves that no labels cost less than `target`."""

    def __init__(self, network: Network, target: int, run: Run) -> None:
        self.network, self.target, self.run = network, target, run
        self.degrees = np.zeros(network.costs.shape[1], np.int64)
        for ends in (network.tails, network.heads):
            np.add.at(self.degrees, ends, network.weights)
        self.nodes_left = min(
            MOST_NODES, MOST_TREE_ENTRIES // max(len(network.costs) * len(network.tails), 1)
        )

    def prove(
        self, allowed: Array, shares: Array, flows: Array, depth: int = 0
    ) -> tuple[int, dict[str, Any]]:
        """The bound under the allowed labels, and its tree."""
        self.nodes_left -= 1
        if self.nodes_left < 0 or depth >= MAX_DEPTH:
            raise TooHard
        shares, flows = self._relax(allowed, shares, flows)
        if (bound := self._bound(allowed, flows)) >= self.target:
            return bound, {"flows": flows - flows.min(axis=0)}
        labels = np.where(allowed.T, shares, -1).argmax(axis=1)
        if self.network.cost(labels) < self.target:
            raise Cheaper(labels)
        doubts = np.where(allowed.sum(axis=0) > 1, (1.001 - shares.max(axis=1)) * (self.degrees + 1), -1)
        vertex = int(doubts.argmax())
        if doubts[vertex] < 0:
            raise TooHard
        children = []
        for wanted in (True, False):
            child = allowed.copy()
            child[:, vertex] &= (np.arange(len(child)) == labels[vertex]) == wanted
            children.append(self.prove(child, shares, flows, depth + 1))
        (yes_bound, yes), (no_bound, no) = children
        return min(yes_bound, no_bound), {
            "vertex": vertex,
            "label": int(labels[vertex]),
            "yes": yes,
            "no": no,
        }

    def _bound(self, allowed: Array, flows: Array) -> int:
        heights = heights_of(self.network, flows)
        return int(np.where(allowed, heights, heights.max(axis=0)).min(axis=0).sum())

    def _relax(self, allowed: Array, shares: Array, flows: Array) -> tuple[Array, Array]:
        """Solve the node's LP until it is plain on which side of the target it lies."""
        costs = self.network.costs
        network = self.network._replace(
            costs=np.where(allowed, costs, costs.max(axis=0) + 2 * self.degrees + 1)
        )
        if not network.small:
            method = FirstOrder(network, shares, flows)
            while not method.stalled and not self.run.budget.expired:
                primal, dual = method.epoch(self.run.budget)
                if dual >= self.target and self._bound(allowed, flows := method.flows()) >= self.target:
                    return method.shares, flows
                if primal < self.target and primal - dual < 3 * (self.target - primal):
                    return method.shares, method.flows()
                if method.iterations > 2000 and primal - dual < 3 * (self.target - dual):
                    return method.shares, method.flows()
        if (relaxed := solve_relaxation(network, self.run)) is None:
            raise TooHard
        return relaxed.shares, relaxed.flows
