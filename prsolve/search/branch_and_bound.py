"""Branch and bound (Land and Doig, 1960), leaving the proof tree that `check/tree.py` walks.

The driver minimises. It orders the nodes, prunes them, watches the clock and runs the threads. A problem
supplies `cutoff`, `relax` and `branch`.
"""

import heapq
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import Generic, Literal, TypeVar

from prsolve.core.budget import Budget
from prsolve.core.solver import Evidence

Case = TypeVar("Case")
Reason = TypeVar("Reason")


class Stop(Exception):
    """Raised by `relax` or `branch` to end the search. The nodes in hand stay open."""


@dataclass(eq=False)
class Node(Generic[Case, Reason]):
    case: Case
    """Its solutions, and what warm-starts its relaxation. Deleted once the node is closed or split."""
    reason: Reason
    """What proves its bound, such as dual multipliers."""
    bound: float = -math.inf
    """Infinite if it holds no solution."""
    branch: tuple[int, ...] = ()
    """How it is split, as the checker reads it."""
    children: Sequence["Node[Case, Reason]"] = ()
    """In the checker's order."""
    preferred: bool = False
    """Whether plunging turns to it before its sibling."""


class BranchAndBound(ABC, Generic[Case, Reason]):
    order: Literal["depth-first", "best-first", "plunging"] = "best-first"
    """Plunging is best first, but a node's preferred child follows it at once."""
    eager = False
    """Whether nodes are relaxed when they are made, rather than when their turn comes. The root comes relaxed."""
    _turn: threading.Condition | None = None
    """Held by the thread whose turn it is, during a search."""

    def __init__(self, root: Node[Case, Reason]) -> None:
        self.root = root
        self.nodes = int(self.eager)
        """How many have been relaxed."""
        self.recording = True
        self._stack: list[Node[Case, Reason]] = []
        self._heap: list[tuple[float, int, Node[Case, Reason]]] = []
        self._in_hand: list[Node[Case, Reason]] = []
        self._serials = count(step=1 if self.order == "plunging" else -1)
        self._leaf_bound = math.inf
        self._file(root)

    @property
    @abstractmethod
    def cutoff(self) -> float:
        """A node whose bound reaches this is closed. It may fall as better solutions turn up."""

    @abstractmethod
    def relax(self, node: Node[Case, Reason], budget: Budget) -> None:
        """Raise the node's bound, and keep the reason."""

    @abstractmethod
    def branch(self, node: Node[Case, Reason]) -> Sequence[Node[Case, Reason]]:
        """Set the node's `branch` and return its two children, or none to leave it a leaf that falls short."""

    def accept(
        self, node: Node[Case, Reason], children: Sequence[Node[Case, Reason]], budget: Budget
    ) -> bool:
        """The last word on a split. A refused node stays open."""
        return True

    @property
    def checking_seconds(self) -> float:
        """The time to leave for checking the proof."""
        return 0.0

    @property
    def open_count(self) -> int:
        return len(self._stack) + len(self._heap)

    @property
    def lower_bound(self) -> float:
        best_waiting = self._heap[0][0] if self._heap else math.inf
        return min(self._leaf_bound, best_waiting, *(node.bound for node in self._stack + self._in_hand))

    @property
    def complete(self) -> bool:
        return self.lower_bound >= self.cutoff

    def forget(self) -> None:
        """Go on without keeping the tree, which has grown too large to check."""
        self.recording, self.root.children = False, ()

    def search(
        self,
        budget: Budget,
        max_nodes: float = math.inf,
        threads: int = 1,
        until: Callable[[], bool] = lambda: False,
        on_round: Callable[[], None] = lambda: None,
    ) -> None:
        """Work on the open nodes until none is left or a limit is met. A later call goes on from there."""
        per_node, ended = 2 if self.eager else 1, False
        helpers: list[Future[None]] = []
        self._turn = turn = threading.Condition(threading.Lock())

        def work() -> None:
            nonlocal ended
            with turn, suppress(Stop):
                try:
                    while not ended and self.nodes + per_node <= max_nodes and not until():
                        spare = budget.part(at_most=budget.remaining - self.checking_seconds)
                        if spare.expired or not (self.open_count or self._in_hand):
                            break
                        if self.open_count > 1 and len(helpers) + 1 < threads:
                            helpers.append(pool.submit(work))
                        if self.open_count:
                            self._take_one(spare, max_nodes)
                            on_round()
                            turn.notify_all()
                        else:
                            turn.wait()
                finally:
                    ended = True
                    turn.notify_all()

        with ThreadPoolExecutor(threads) as pool:
            work()
        self._turn = None
        for helper in helpers:
            helper.result()

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        """Threads take turns, except in these blocks of `relax` and `branch`, which must change nothing shared."""
        if not (turn := self._turn):
            yield
            return
        turn.release()
        try:
            yield
        finally:
            turn.acquire()

    def _take_one(self, budget: Budget, max_nodes: float) -> None:
        node = self._stack.pop() if self._stack else heapq.heappop(self._heap)[2]
        if node.bound >= self.cutoff:
            return self._close(node)
        self._in_hand.append(node)
        self.nodes, split = self.nodes + 1 + self.eager, False
        try:
            if not self.eager:
                self.relax(node, budget)
            if node.bound < self.cutoff and (self.eager or self.nodes < max_nodes):
                children = self.branch(node)
                for child in children if self.eager else ():
                    self.relax(child, budget)
                split = not children or self.accept(node, children, budget)
        finally:
            self._in_hand.remove(node)
            self._split(node, children) if split else self._file(node)

    def _split(self, node: Node[Case, Reason], children: Sequence[Node[Case, Reason]]) -> None:
        if not children:
            return self._close(node)
        del node.case
        node.children = children if self.recording else ()
        for child in reversed(children) if self.order == "depth-first" else children:
            self._file(child)

    def _file(self, node: Node[Case, Reason]) -> None:
        if node.bound >= self.cutoff:
            self._close(node)
        elif self.order == "depth-first" or node.preferred:
            self._stack.append(node)
        else:
            heapq.heappush(self._heap, (node.bound, next(self._serials), node))

    def _close(self, node: Node[Case, Reason]) -> None:
        del node.case
        self._leaf_bound = min(self._leaf_bound, node.bound)

    def preorder(self, target: float = math.inf) -> Iterator[tuple[Node[Case, Reason], bool]]:
        """The nodes that a proof of the target needs, and whether each is a leaf of that proof."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            is_leaf = node.bound >= target or not node.children
            yield node, is_leaf
            pending += () if is_leaf else reversed(node.children)

    def proof_nodes(
        self, stated: Callable[[Reason, bool], Sequence[Evidence]], target: float = math.inf
    ) -> list[Evidence]:
        """The tree as a certificate holds it. `stated(reason, is_leaf)` lists the members of a node's steps."""
        nodes: list[Evidence] = []
        for node, is_leaf in self.preorder(target):
            nodes += chain_of(stated(node.reason, is_leaf), None if is_leaf else node.branch)
        return nodes


def chain_of(steps: Sequence[Evidence], branch: tuple[int, ...] | None = None) -> list[Evidence]:
    """Proof nodes that each continue with the next. The last is a leaf, unless a branch is given."""
    *earlier, last = steps or [{}]
    ending = last if branch is None else {**last, "branch": list(branch)}
    return [*({**step, "continue": True} for step in earlier), ending]
