"""Branch and bound on ties between vertices, for any relaxation. The tree is its own certificate."""

import heapq
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Protocol

import numpy as np

from prsolve.check.maxcut.public import MAX_WORK, Graph, contracted, node_work, tied
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.relaxations.leaves import Cost, Leaf, by_enumeration, by_signs, can_enumerate

MOST_NUMBERS = 4_000_000
"""A larger tree is not kept as a certificate."""
_MOST_WARM = 1_500_000
"""The vertices, over all open nodes, for which a relaxation's state is kept: about a gigabyte."""
_NOTHING = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Case:
    """The cuts that keep some ties. Its graph has a vertex per class of tied vertices."""

    literals: Array
    graph: Graph
    enough: int
    """A bound on `graph` that closes the case."""
    best: Array | None
    """The best cut so far on the classes, if it keeps the ties."""
    parent: Any
    """The state that the relaxation left in the parent, or None to start afresh."""


@dataclass(frozen=True)
class Estimate:
    leaf: Leaf
    cut: Array | None = None
    """A cut of the classes that is worth trying."""
    branch: tuple[int, int] | None = None
    """Two classes to tie next."""
    state: Any = None


class Bounder(Protocol):
    parallel: bool

    def estimate(self, case: Case, run: Run) -> Estimate: ...


@dataclass(eq=False)
class _Node:
    literals: Array
    bound: int
    proof: dict[str, Any] | None
    cost: Cost
    branch: tuple[int, int]
    state: Any
    children: list["_Node"] = field(default_factory=list)


@dataclass(frozen=True)
class Proof:
    """Nodes in the checker's form, and the bound that they prove."""

    nodes: list[dict[str, Any]]
    bound: int
    cost: Cost

    @classmethod
    def of(cls, graph: Graph, leaf: Leaf) -> "Proof":
        return cls([leaf.node], graph.floor(leaf.bound), leaf.cost.plus(Cost(work=node_work(graph))))


def fits(cost: Cost, graph: Graph) -> bool:
    return cost.numbers <= max(MOST_NUMBERS, 12 * len(graph.tails)) and cost.work <= 0.9 * MAX_WORK


class Tree:
    """Best first, deepest on a tie. Nodes are bounded as they are made, so the tree is a proof at any time."""

    def __init__(self, best: Incumbent, slack: int, bounder: Bounder, run: Run) -> None:
        self.best, self.slack, self.bounder, self.graph = best, slack, bounder, best.graph
        self.nodes, self._closed_bound, self._order = 0, 0, count()
        self._open: list[tuple[int, int, _Node]] = []
        self._root = self._evaluated([(2 * np.arange(self.graph.size), None)], run, map)[0]
        self._cost, self._kept = self._root.cost, True
        self._root_proof = Proof([self._root.proof or {}], self._root.bound, self._cost)
        self._file(self._root)

    @property
    def bound(self) -> int:
        return max(self._closed_bound, -self._open[0][0] if self._open else 0, self.best.value)

    @property
    def closed(self) -> bool:
        return self.bound <= self.best.value + self.slack

    def grow(self, run: Run, wanted: Callable[[], bool], on_bound: Callable[[int], None]) -> None:
        """Branch until the gap is closed, leaving the time that checking the tree will take."""
        threads = run.threads if self.bounder.parallel else 1
        with ThreadPoolExecutor(threads) as pool:
            while not self.closed and wanted():
                spare = run.budget.remaining - 1.2 * self._cost.seconds * self._kept
                if spare <= 0:
                    break
                parents = self._most_promising(max(threads // 2, 1))
                tasks = [
                    (tied(each.literals, *each.branch, apart), each.state)
                    for each in parents
                    for apart in (0, 1)
                ]
                children = self._evaluated(
                    tasks, step := run.part(at_most=spare), pool.map if threads > 1 else map
                )
                for position, parent in enumerate(parents):
                    pair = children[2 * position : 2 * position + 2]
                    if step.budget.expired and max(child.bound for child in pair) > parent.bound:
                        self._file(parent)
                    else:
                        self._split(parent, pair)
                on_bound(self.bound)
                if step.budget.expired:
                    break

    def _most_promising(self, most: int) -> list[_Node]:
        chosen: list[_Node] = []
        while self._open and len(chosen) < most and -self._open[0][0] > self.best.value + self.slack:
            chosen.append(heapq.heappop(self._open)[2])
        return chosen

    def _split(self, parent: _Node, children: list[_Node]) -> None:
        self._cost = self._cost.plus(parent.cost, -1).plus(Cost(work=node_work(self.graph), numbers=2))
        parent.proof, parent.literals, parent.state = {"branch": np.array(parent.branch)}, _NOTHING, None
        for child in children:
            self._cost = self._cost.plus(child.cost)
            self._file(child)
        self._kept = self._kept and fits(self._cost, self.graph)
        if self._kept:
            parent.children = children
        else:
            self._root.children = []
            for child in children:
                child.proof = None

    def _file(self, node: _Node) -> None:
        if node.bound > self.best.value + self.slack:
            if len(self._open) * self.graph.size > _MOST_WARM:
                node.state = None
            heapq.heappush(self._open, (-node.bound, -next(self._order), node))
        else:
            self._closed_bound, node.literals, node.state = (
                max(self._closed_bound, node.bound),
                _NOTHING,
                None,
            )

    def _evaluated(self, tasks: list[tuple[Array, Any]], run: Run, mapping: Any) -> list[_Node]:
        runs = [Run(run.budget, rng) for rng in run.rng.spawn(len(tasks))]
        results = list(mapping(self._evaluate, *zip(*tasks), runs))
        for _, sides in results:
            if sides is not None:
                self.best.offer(sides, run.budget)
        self.nodes += len(results)
        return [node for node, _ in results]

    def _evaluate(self, literals: Array, parent: Any, run: Run) -> tuple[_Node, Array | None]:
        whole = self.graph
        graph, constant = contracted(literals, whole.tails, whole.heads, whole.weights)
        leaders = np.unique(literals >> 1, return_index=True)[1]
        enough = whole.floor(self.best.value + self.slack) + whole.step - 1 - constant
        if can_enumerate(graph):
            estimate = Estimate(*by_enumeration(graph))
        elif graph.positive_weight <= enough or not len(graph.tails):
            estimate = Estimate(by_signs(graph), np.zeros(graph.size, np.int8))
        else:
            best = self.best.sides[leaders]
            keeps_ties = np.array_equal(_expanded(best, literals), self.best.sides)
            estimate = self.bounder.estimate(
                Case(literals, graph, enough, best if keeps_ties else None, parent), run
            )
        one, other = estimate.branch or _heaviest(graph)
        bound, cost = constant + estimate.leaf.bound, estimate.leaf.cost.plus(Cost(1e-4, node_work(whole)))
        branch = int(leaders[one]), int(leaders[other])
        node = _Node(literals, whole.floor(bound), estimate.leaf.node, cost, branch, estimate.state)
        return node, None if estimate.cut is None else _expanded(estimate.cut, literals)

    def proof(self) -> Proof:
        """The whole tree, or just its root if the tree grew too large or proves no more."""
        if not self._kept or self.bound >= self._root_proof.bound:
            return self._root_proof
        return Proof([node.proof or {} for node in _preorder(self._root)], self.bound, self._cost)


def _expanded(cut: Array, literals: Array) -> Array:
    return cut[literals >> 1] ^ (literals & 1)


def _heaviest(graph: Graph) -> tuple[int, int]:
    if not len(graph.tails):
        return 0, 0
    edge = np.abs(graph.weights).argmax()
    return int(graph.tails[edge]), int(graph.heads[edge])


def _preorder(root: _Node) -> Iterator[_Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)
