"""Branch and cut that leaves a proof."""

import math
from collections.abc import Callable
from typing import Literal

from prsolve.check.milp.public import Program
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.formats.models.data import Limit
from prsolve.problems.milp.exact.branching import Goal, Tree
from prsolve.problems.milp.exact.leaves import NO_MULTIPLIERS, stated
from prsolve.problems.milp.exact.root import Root
from prsolve.search.branch_and_bound import Stop

_NODES_WITHOUT_CUTS = 60
_CUT_ROUNDS = 40
_GRACE_SECONDS = 0.3


class Prover:
    """Proves that no solution costs less than the target, or as little if strict.

    A solution that does becomes `best`. It lowers the target, or ends the search if `found` says so.
    """

    def __init__(
        self,
        program: Program,
        target: Limit = math.inf,
        strict: bool = False,
        found: Callable[[Array], bool] = lambda point: True,
    ) -> None:
        self.program, self.goal, self._goes_on = program, Goal(target, program.has_whole_cost, strict), found
        self.best: Array | None = None
        self.nodes = 0
        self.refuted = False
        self._root: Root | None = None
        self._tree: Tree | None = None

    @property
    def complete(self) -> bool:
        return self._tree.complete if self._tree else self._root is not None and self._root.empty

    def _found(self, point: Array) -> None:
        self.best = point
        if not self._goes_on(point):
            self.refuted = True
            raise Stop
        self.goal.target, self.goal.strict = self.program.cost_of(point), False

    def prove(
        self, run: Run, order: Literal["depth-first", "plunging"] = "plunging", cuts: bool = True
    ) -> bool:
        """Whether the proof is complete. A small tree is tried first, since cuts take time to find and to check."""
        budget, allowed = run.budget, math.inf if run.max_steps is None else max(run.max_steps, 1)
        for turn, nodes in enumerate((_NODES_WITHOUT_CUTS, math.inf) if cuts else (math.inf,)):
            if self._root is None or self.best is not None:
                self._root = Root(self.program, self.goal.ceiling, budget)
            root, self._tree = self._root, None
            if turn:
                root.refresh(budget)
                root.cut(_CUT_ROUNDS, run.rng, budget.part(0.3))
            else:
                root.fix_by_reduced_costs(budget)
            if root.empty:
                break
            tree = self._tree = Tree(root, self.goal, self._found, order)
            tree.search(budget, min(nodes, allowed - self.nodes), until=lambda: tree.too_large)  # noqa: B023
            self.nodes += tree.nodes
            if not tree.open_count or self.refuted or budget.remaining < 0.02 or self.nodes >= allowed:
                break
        return self.complete

    def proof(self, budget: Budget) -> Evidence | None:
        """Of the goal if it was reached, and otherwise of the bound so far."""
        if (root := self._root) is None:
            return None
        grace = Budget(max(budget.remaining, _GRACE_SECONDS))
        nodes = self._tree.stated_nodes(grace) if self._tree else [stated(NO_MULTIPLIERS)]
        if nodes is None:
            return None
        steps = root.needed_steps([node for node in nodes if "rows" in node])
        ceiling = {} if isinstance(root.ceiling, float) else {"ceiling": str(root.ceiling)}
        return {**ceiling, "nodes": [{**step, "continue": True} for step in steps] + nodes}
