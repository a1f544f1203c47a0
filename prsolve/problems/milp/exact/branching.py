"""Branch and bound on the relaxation, with reliability branching (Achterberg, Koch and Martin, 2005).

A node is closed only by multipliers that have been evaluated exactly. Its bound is then infinite, and otherwise the
solver's estimate.
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from prsolve.check.milp.public import MAX_DEPTH, Multipliers, Program
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.formats.models.data import Limit
from prsolve.problems.milp.exact.leaves import Duals, certified, stated
from prsolve.problems.milp.exact.points import completed
from prsolve.problems.milp.exact.root import Root
from prsolve.problems.milp.relaxations.node_lp import NodeLp
from prsolve.search.branch_and_bound import BranchAndBound, Node, Stop

_RELIABLE = 2
_LOOKAHEAD = 4
_PROBE_ITERATIONS = 60
_WHOLE = 1e-6
_SHARED_FROM_ENTRIES = 3000
_MAX_PROOF_NUMBERS = 4_000_000


Order = Literal["depth-first", "plunging"]
Path = tuple[tuple[int, int, int], ...]
"""Branchings: the relaxation's column, the side, and the new bound."""


@dataclass
class Goal:
    """To prove that every solution costs at least `target`, or more than that if strict."""

    target: Limit
    whole: bool
    strict: bool = False

    @property
    def ceiling(self) -> Limit:
        """The most that a counterexample can cost."""
        if not self.whole or isinstance(self.target, float):
            return self.target
        return math.floor(self.target) if self.strict else math.ceil(self.target) - 1

    def is_met_by(self, bound: Limit) -> bool:
        return bound > self.ceiling or (bound == self.target and not self.strict)


@dataclass
class Box:
    path: Path = ()
    moved: float = 0.0
    """How far the last branching moved the parent's point."""
    point: Array | None = None


Reason = Duals | Multipliers
TreeNode = Node[Box, Reason]


class Tree(BranchAndBound[Box, Reason]):
    cutoff = math.inf

    def __init__(
        self,
        root: Root,
        goal: Goal,
        found: Callable[[Array], None],
        order: Order,
        path: Path = (),
    ) -> None:
        """`found` gets each solution that falls short of the goal. It lowers the goal, or raises `Stop`."""
        self.order, self.start, self.goal, self.found = order, root, goal, found
        self._spare_lps: list[NodeLp] = []
        self._own = threading.local()
        self._own.lp = root.lp
        self._gains, self._counts = root.pseudo_costs
        self._first_path = path
        self._budget = Budget()
        self.proof_numbers = 0
        super().__init__(
            Node(Box(path), root.duals, -math.inf if root.value is None else min(root.value, 1e300))
        )

    @property
    def lp(self) -> NodeLp:
        """Each thread has its own."""
        if not hasattr(self._own, "lp"):
            self._own.lp = self._spare_lps.pop()
        return self._own.lp

    def grow(self, run: Run, max_nodes: float) -> None:
        """A small LP takes less time than the work around it, which only one thread can do at once."""
        threads = run.threads if self.lp.matrix.nnz >= _SHARED_FROM_ENTRIES else 1
        self._spare_lps = [self.lp.copy() for _ in range(threads - 1)]
        self.search(run.budget, max_nodes, threads, lambda: self.too_large)

    @property
    def checking_seconds(self) -> float:
        per_node = 6e-5 + 1e-7 * self.start.program.width
        return per_node * self.nodes + (2e-4 + per_node) * self.open_count

    @property
    def too_large(self) -> bool:
        return self.proof_numbers > _MAX_PROOF_NUMBERS

    def _bounds(self, box: Box) -> tuple[Array, Array]:
        bounds = self.lp.upper.copy(), self.lp.lower.copy()
        for column, side, bound in box.path:
            bounds[side][column] = bound
        return bounds[1], bounds[0]

    def _case(self, path: Path) -> Program:
        program, columns = self.start.program, self.lp.columns
        bounds = program.upper.copy(), program.lower.copy()
        for column, side, bound in path:
            bounds[side][columns[column]] = bound
        return program.with_bounds(bounds[1], bounds[0])

    def _try_closing(self, node: TreeNode, value: float) -> bool:
        """With the duals of the solve that has just given this value."""
        ceiling = float(self.goal.ceiling)
        if value < ceiling - 1e-9 * (1 + abs(value)):
            return False
        tie = abs(value - ceiling) < 1e-9 * (1 + abs(value)) < 1e-3
        if tie and not self.goal.is_met_by(self.goal.ceiling):
            return False
        narrow = value - ceiling < 1e-3 * abs(value) < math.inf
        duals = self.lp.duals(value)
        multipliers, bound = certified(
            self._case(node.case.path), duals, self.goal.is_met_by, self._budget, narrow
        )
        return self.goal.is_met_by(bound) and self._closed_by(node, multipliers)

    def _closed_by(self, node: TreeNode, multipliers: Multipliers) -> bool:
        node.reason, node.bound = multipliers, math.inf
        self.proof_numbers += 5 + len(multipliers.weights)
        return True

    def relax(self, node: TreeNode, budget: Budget) -> None:
        self._budget, box = budget, node.case
        with self.side_by_side():
            value = self.lp.solve(*self._bounds(box), budget)
        if value is None:
            if budget.expired:
                raise Stop
            return
        if box.path and box.moved:
            self._learn(box.path[-1][0], box.path[-1][1], (value - node.bound) / box.moved)
        if self._try_closing(node, value) or value == math.inf:
            return
        node.bound, node.reason, box.point = max(value, node.bound), self.lp.duals(value), self.lp.point()
        # Beside a solution that ties, rounded cuts leave nearly whole vertices, which are not worth solving.
        promising = value + _WHOLE * abs(value) < self.goal.ceiling
        if np.abs(box.point - np.rint(box.point))[self.lp.integer].max(initial=0) <= (
            _WHOLE if promising else 1e-10
        ):
            self._meet_whole_point(node, value, box.point)

    def _meet_whole_point(self, node: TreeNode, value: float, point: Array) -> None:
        case = self._case(node.case.path)
        exact = completed(case, self.lp.full_point(point), self._budget)
        if isinstance(exact, np.ndarray) and not self.goal.is_met_by(case.cost_of(exact)):
            self.found(exact)
            self._try_closing(node, value)
        elif isinstance(exact, Multipliers) and (case.lower == case.upper)[case.integer].all():
            self._closed_by(node, exact)

    def _learn(self, column: int, side: int, gain: float) -> None:
        if math.isfinite(gain):
            self._gains[side, self.lp.columns[column]] += max(gain, 0)
            self._counts[side, self.lp.columns[column]] += 1

    def branch(self, node: TreeNode) -> Sequence[TreeNode]:
        box, (lower, upper) = node.case, self._bounds(node.case)
        unfixed = self.lp.integer & (lower < upper)
        if not unfixed.any() or len(box.path) >= MAX_DEPTH:
            return ()
        point = (np.zeros(len(lower)) if box.point is None else box.point).clip(lower, upper)
        distance = np.where(unfixed, np.abs(point - np.rint(point)), -1)
        if distance.max() > _WHOLE:
            return self._best_split(node, point, np.flatnonzero(distance > _WHOLE))
        # The solver sees nothing left to gain here, but exact arithmetic disagrees.
        finite = np.where(upper - lower < math.inf, distance, -1)
        if finite.max() < 0 and len(box.path) > 4 * len(lower):
            return ()
        column = int((finite if finite.max() >= 0 else distance).argmax())
        middle = (
            (lower[column] + upper[column]) / 2 if box.point is None and finite.max() >= 0 else point[column]
        )
        node.branch = int(self.lp.columns[column]), math.floor(min(middle, upper[column] - 1))
        return self._children(node, column, node.branch[1], 0.0)

    def _children(self, node: TreeNode, column: int, at: int, fraction: float) -> list[TreeNode]:
        return [
            Node(
                Box((*node.case.path, (column, side, at + side)), fraction and abs(side - fraction)),
                node.reason,
                node.bound,
            )
            for side in (0, 1)
        ]

    def _best_split(self, node: TreeNode, point: Array, candidates: Array) -> Sequence[TreeNode]:
        fractions = point[candidates] - np.floor(point[candidates])
        counts = self._counts[:, self.lp.columns[candidates]]
        means = (self._gains.sum(axis=1) + 1e-9) / (self._counts.sum(axis=1) + 1e-9)
        rates = np.where(
            counts > 0, self._gains[:, self.lp.columns[candidates]] / counts.clip(1), means[:, None]
        )
        gains = rates * [fractions, 1 - fractions]
        room = float(self.goal.ceiling) - node.bound
        least = 1e-4 * gains.max() + 1e-12
        scores = gains.clip(least, max(room, least)).prod(axis=0)
        best_score, best, fruitless = -1.0, [], 0
        for place in np.argsort(-scores, kind="stable").tolist():
            column, score = int(candidates[place]), scores[place]
            children = self._children(node, column, math.floor(point[column]), fractions[place])
            if counts[:, place].min() < _RELIABLE:
                score = math.prod(max(self._probe(child), least) for child in children)
            fruitless += 1
            if score > best_score:
                best_score, best, fruitless = score, children, 0
                node.branch = int(self.lp.columns[column]), math.floor(point[column])
                children[int(fractions[place] > 0.3)].preferred = True
            if best_score == math.inf or fruitless >= _LOOKAHEAD:
                break
        return best

    def _probe(self, child: TreeNode) -> float:
        """How much a few iterations raise the child's bound. It is closed if they suffice."""
        box, before = child.case, child.bound
        with self.side_by_side():
            value = self.lp.solve(*self._bounds(box), self._budget, _PROBE_ITERATIONS)
        if value is None:
            return 0.0
        self._learn(
            box.path[-1][0], box.path[-1][1], (min(value, float(self.goal.ceiling)) - before) / box.moved
        )
        box.moved = 0.0
        return (
            math.inf if self.lp.finished and self._try_closing(child, value) else min(value - before, 1e150)
        )

    def stated_nodes(self, budget: Budget) -> list[Evidence] | None:
        """The least subtree that proves the present bound, or None if a leaf proves nothing."""
        nodes: list[Evidence] = []
        paths = [self._first_path]
        enough = self.lower_bound - 1e-7 * abs(self.lower_bound)
        for node, is_leaf in self.preorder(self.lower_bound):
            path, reason = paths.pop(), node.reason
            if not is_leaf:
                column, at = int(self.lp.columns.searchsorted(node.branch[0])), node.branch[1]
                paths += [(*path, (column, side, at + side)) for side in (1, 0)]
                nodes.append({"branch": list(node.branch)})
                continue
            if isinstance(reason, Duals):
                reason, bound = certified(self._case(path), reason, lambda bound: bound >= enough, budget, 1)
                if bound == -math.inf:
                    return None
            nodes.append(stated(reason))
        return nodes
