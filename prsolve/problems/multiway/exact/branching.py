"""Branch and bound on a small network, leaving a tree of flows that the checker can follow."""

from typing import NamedTuple

import numpy as np

from prsolve.check.multiway.public import MAX_DEPTH, least_allowed, restricted
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.multiway.arrays import Network
from prsolve.problems.multiway.heuristics.flows import unaries_of
from prsolve.problems.multiway.models import solve_relaxation
from prsolve.problems.multiway.relaxations.pdhg import FirstOrder
from prsolve.search.branch_and_bound import BranchAndBound, Node, Stop

MAX_NODES = 3000
MAX_TREE_ENTRIES = 5_000_000


class _Case(NamedTuple):
    allowed: Array
    shares: Array
    flows: Array
    depth: int


class Tree(BranchAndBound[_Case, Array | None]):
    """Shows that no labels cost less than `target`, or finds `cheaper` ones. A leaf's reason is its flows."""

    order = "depth-first"

    def __init__(self, network: Network, target: int, shares: Array, flows: Array, run: Run) -> None:
        self.network, self.target, self.run = network, target, run
        self.cheaper: Array | None = None
        self.degrees = np.zeros(network.costs.shape[1], np.int64)
        for ends in (network.tails, network.heads):
            np.add.at(self.degrees, ends, network.weights)
        super().__init__(Node(_Case(np.ones(network.costs.shape, bool), shares, flows, 0), None))

    @property
    def cutoff(self) -> int:
        return self.target

    def solve(self) -> "Tree":
        entries = max(len(self.network.costs) * len(self.network.tails), 1)
        self.search(self.run.budget, min(MAX_NODES, MAX_TREE_ENTRIES // entries), self.run.threads)
        return self

    def evidence(self) -> Evidence:
        return {"nodes": self.proof_nodes(lambda flows, is_leaf: [{"flows": flows}] if is_leaf else [])}

    def relax(self, node: Node[_Case, Array | None], budget: Budget) -> None:
        allowed, shares, flows, depth = node.case
        with self.side_by_side():
            shares, flows = self._solve_lp(allowed, shares, flows)
        node.case, node.bound = _Case(allowed, shares, flows, depth), self._bound(allowed, flows)
        if node.bound >= self.target:
            node.reason = flows - flows.min(axis=0)
        elif self.network.cost(labels := _rounded(node.case)) < self.target:
            self.cheaper = labels
            raise Stop

    def branch(self, node: Node[_Case, Array | None]) -> list[Node[_Case, Array | None]]:
        """On the largest share of the vertex whose doubt weighs most."""
        allowed, shares, flows, depth = node.case
        doubts = np.where(allowed.sum(axis=0) > 1, (1.001 - shares.max(axis=1)) * (self.degrees + 1), -1)
        vertex = int(doubts.argmax())
        if doubts[vertex] < 0 or depth + 1 >= MAX_DEPTH:
            raise Stop
        node.branch = vertex, (label := int(_rounded(node.case)[vertex]))
        return [
            Node(_Case(restricted(allowed, vertex, label, side), shares, flows, depth + 1), None)
            for side in (0, 1)
        ]

    def _bound(self, allowed: Array, flows: Array) -> int:
        return least_allowed(unaries_of(self.network, flows), allowed)

    def _solve_lp(self, allowed: Array, shares: Array, flows: Array) -> tuple[Array, Array]:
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
            raise Stop
        return relaxed.shares, relaxed.flows


def _rounded(case: _Case) -> Array:
    return np.where(case.allowed.T, case.shares, -1).argmax(axis=1)
