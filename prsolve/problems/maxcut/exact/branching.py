"""Branch and bound on ties between vertices, for any relaxation. The tree is its own certificate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

import numpy as np

from prsolve.check.maxcut.public import MAX_WORK, Graph, contracted, node_work, tied
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.relaxations.leaves import Cost, Leaf, by_enumeration, by_signs, can_enumerate
from prsolve.search.branch_and_bound import BranchAndBound, Node

MAX_NUMBERS = 4_000_000
"""A larger tree is not kept as a certificate."""
_MAX_WARM_VERTICES = 1_500_000
"""The vertices, over all open nodes, for which a relaxation's state is kept: about a gigabyte."""
_UNPROVEN = Leaf({}, 0)

State = TypeVar("State")
"""What a relaxation leaves behind to warm-start the children."""


@dataclass(frozen=True)
class Case(Generic[State]):
    """The cuts that keep some ties. Its graph has a vertex per class of tied vertices."""

    literals: Array
    graph: Graph
    enough: int
    """A bound on `graph` that closes the case."""
    best: Array | None
    """The best cut so far on the classes, if it keeps the ties."""
    parent: State | None
    """The state that the relaxation left in the parent, or None to start afresh."""


@dataclass(frozen=True)
class Estimate(Generic[State]):
    leaf: Leaf
    cut: Array | None = None
    """A cut of the classes that is worth trying."""
    branch: tuple[int, int] | None = None
    """Two classes to tie next."""
    state: State | None = None


class Bounder(Protocol[State]):
    parallel: bool

    def estimate(self, case: Case[State], run: Run) -> Estimate[State]: ...


@dataclass
class _Ties(Generic[State]):
    literals: Array
    state: State | None
    rng: np.random.Generator
    sides: Array | None = None
    """A cut that the relaxation suggests."""


_Node = Node[_Ties[State], Leaf]


@dataclass(frozen=True)
class Proof:
    """Nodes in the checker's form, and the bound that they prove."""

    nodes: list[Evidence]
    bound: int
    cost: Cost

    @classmethod
    def of(cls, graph: Graph, leaf: Leaf) -> "Proof":
        return cls([leaf.node], graph.floor(leaf.bound), leaf.cost.plus(Cost(work=node_work(graph))))


def fits(cost: Cost, graph: Graph) -> bool:
    return cost.numbers <= max(MAX_NUMBERS, 12 * len(graph.tails)) and cost.work <= 0.9 * MAX_WORK


class Tree(BranchAndBound[_Ties[State], Leaf]):
    """The driver minimises, so the nodes' bounds are negated. The tree is a proof at any time."""

    eager = True

    def __init__(self, best: Incumbent, slack: int, bounder: Bounder[State], run: Run) -> None:
        self.best, self.slack, self.bounder, self.graph, self.rng = best, slack, bounder, best.graph, run.rng
        root = self._node(2 * np.arange(self.graph.size), None)
        self.relax(root, run.budget)
        self._offer(root, run.budget)
        self._cost = root.reason.cost
        self._root_proof = Proof([root.reason.node], -int(root.bound), self._cost)
        super().__init__(root)

    @property
    def cutoff(self) -> int:
        return -(self.best.value + self.slack)

    @property
    def bound(self) -> int:
        return max(-int(self.lower_bound), self.best.value)

    @property
    def checking_seconds(self) -> float:
        return 1.2 * self._cost.seconds * self.recording

    def _node(self, literals: Array, state: State | None) -> _Node[State]:
        return Node(_Ties(literals, state, self.rng.spawn(1)[0]), _UNPROVEN)

    def _offer(self, node: _Node[State], budget: Budget) -> None:
        if node.case.sides is not None:
            self.best.offer(node.case.sides, budget)

    def relax(self, node: _Node[State], budget: Budget) -> None:
        whole, ties, literals = self.graph, node.case, node.case.literals
        graph, constant = contracted(literals, whole.tails, whole.heads, whole.weights)
        leaders = np.unique(literals >> 1, return_index=True)[1]
        enough = whole.floor(self.best.value + self.slack) + whole.step - 1 - constant
        if can_enumerate(graph):
            estimate: Estimate[State] = Estimate(*by_enumeration(graph))
        elif graph.positive_weight <= enough or not len(graph.tails):
            estimate = Estimate(by_signs(graph), np.zeros(graph.size, np.int8))
        else:
            best = self.best.sides[leaders]
            keeps_ties = np.array_equal(_expanded(best, literals), self.best.sides)
            case = Case(literals, graph, enough, best if keeps_ties else None, ties.state)
            with self.side_by_side():
                estimate = self.bounder.estimate(case, Run(budget, ties.rng))
        leaf = estimate.leaf
        node.bound = -whole.floor(constant + leaf.bound)
        node.reason = replace(leaf, cost=leaf.cost.plus(Cost(1e-4, node_work(whole))))
        node.branch = tuple(int(leaders[each]) for each in estimate.branch or _heaviest(graph))
        ties.state = estimate.state
        ties.sides = None if estimate.cut is None else _expanded(estimate.cut, literals)

    def branch(self, node: _Node[State]) -> list[_Node[State]]:
        one, other = node.branch
        return [self._node(tied(node.case.literals, one, other, apart), node.case.state) for apart in (0, 1)]

    def accept(self, node: _Node[State], children: Sequence[_Node[State]], budget: Budget) -> bool:
        """Children that ran out of time may prove less than their parent did."""
        for child in children:
            self._offer(child, budget)
        if budget.expired and min(child.bound for child in children) < node.bound:
            return False
        self._cost = self._cost.plus(node.reason.cost, -1).plus(Cost(work=node_work(self.graph), numbers=2))
        for child in children:
            self._cost = self._cost.plus(child.reason.cost)
            if self.open_count * self.graph.size > _MAX_WARM_VERTICES:
                child.case.state = None
        if not fits(self._cost, self.graph):
            self.forget()
        for unneeded in [node] if self.recording else children:
            unneeded.reason = replace(_UNPROVEN, cost=unneeded.reason.cost)
        return True

    def proof(self) -> Proof:
        """The whole tree, or just its root if the tree grew too large or proves no more."""
        if not self.recording or self.bound >= self._root_proof.bound:
            return self._root_proof
        return Proof(self.proof_nodes(lambda leaf, _: [leaf.node]), self.bound, self._cost)


def _expanded(cut: Array, literals: Array) -> Array:
    return cut[literals >> 1] ^ (literals & 1)


def _heaviest(graph: Graph) -> tuple[int, int]:
    if not len(graph.tails):
        return 0, 0
    edge = np.abs(graph.weights).argmax()
    return int(graph.tails[edge]), int(graph.heads[edge])
