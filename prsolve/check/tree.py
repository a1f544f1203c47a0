"""Rule: a proof tree's leaves cover every solution, so the weakest of their bounds holds for all.

`nodes` lists the tree in preorder. Each node stands for a *case*, which is a set of solutions; the root's holds
them all. A node with `branch` is followed by two subtrees, whose cases together cover its own. A node with
`continue` is followed by one. Any other node is a leaf. The list must end exactly where the tree does.
A problem says what a branch means and what a leaf proves. An empty case needs no proof, nor does any below it.
"""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from prsolve.check.checker import Fields, require

Case = TypeVar("Case")


class TreeRule(ABC, Generic[Case]):
    """Each method may return None for a case that it shows to hold no solution that matters."""

    max_depth: float

    def tighten(self, case: Case, node: Fields) -> Case | None:
        """What is left of the case after the node's own reasoning, such as fixing variables or adding cuts."""
        return case

    @abstractmethod
    def child(self, case: Case, node: Fields, side: int) -> Case | None:
        """One part of the case under the node's `branch`. Sides 0 and 1 must cover it; neither may change it."""

    @abstractmethod
    def bound(self, case: Case, leaf: Fields) -> int | None:
        """What the leaf proves of all the solutions in its case."""

    def leaf_bounds(self, proof: Fields, root: Case) -> list[int]:
        """Walk the proof's `nodes`. If no bound is returned, the root's case is empty."""
        waiting: list[tuple[Case | None, int]] = [(root, 0)]
        bounds = []
        for node in proof.parts("nodes"):
            require(waiting, "the tree goes on after its last leaf")
            case, depth = waiting.pop()
            if case is not None:
                case = self.tighten(case, node)
            if "branch" in node:
                require(depth < self.max_depth, "the tree is too deep")
                for side in (1, 0):
                    waiting.append((None if case is None else self.child(case, node, side), depth + 1))
            elif "continue" in node:
                waiting.append((case, depth))
            elif case is not None and (bound := self.bound(case, node)) is not None:
                bounds.append(bound)
        require(not waiting, "the tree leaves a case open")
        return bounds
