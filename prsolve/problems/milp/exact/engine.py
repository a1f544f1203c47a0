"""Branch and cut that leaves a proof."""

import math
from collections.abc import Callable
from fractions import Fraction

from prsolve.check.milp.public import Program
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.formats.models.data import Limit
from prsolve.problems.milp.exact.branching import Goal, Order, Tree
from prsolve.problems.milp.exact.leaves import NO_MULTIPLIERS, stated
from prsolve.problems.milp.exact.root import Root
from prsolve.search.branch_and_bound import Stop

_NODES_WITHOUT_CUTS = 60
_CUT_ROUNDS = 40
_CUTTING_SHARE = 0.3
_CEILING_GRID = 2**20
_GRACE_SECONDS, _LEAST_SECONDS = 0.3, 0.02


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
        self.refuted = self._has_cuts = False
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

    def prove(self, run: Run, order: Order = "plunging", cuts: bool = True) -> bool:
        """Whether the proof is complete. A later call goes on from here.

        A small tree is tried first, since cuts take time to find and to check.
        """
        budget, allowed = run.budget, math.inf if run.max_steps is None else max(run.max_steps, 1)
        if self._root is None:
            self._plant(run, order, cuts=False)
            self._search(run, min(_NODES_WITHOUT_CUTS, allowed) if cuts else allowed)
        if cuts and not self._has_cuts and self._may_go_on(budget, allowed):
            self._plant(run, order, cuts=True)
        if self._may_go_on(budget, allowed):
            self._search(run, allowed)
        return self.complete

    def _may_go_on(self, budget: Budget, allowed: float) -> bool:
        is_open = self._tree is not None and self._tree.open_count > 0
        return is_open and not self.refuted and self.nodes < allowed and budget.remaining > _LEAST_SECONDS

    def _plant(self, run: Run, order: Order, cuts: bool) -> None:
        ceiling = self.goal.ceiling
        if (
            not isinstance(ceiling, float) and ceiling.denominator > _CEILING_GRID
        ):  # its row is scaled by that
            ceiling = Fraction(math.ceil(ceiling * _CEILING_GRID), _CEILING_GRID)
        if self._root is None or self._root.ceiling != ceiling:
            self._root = Root(self.program, ceiling, run.budget)
        else:
            self._root.refresh(run.budget)
        root, self._has_cuts = self._root, cuts
        if cuts:
            root.cut(_CUT_ROUNDS, run.rng, run.budget, _CUTTING_SHARE)
        else:
            root.fix_by_reduced_costs(run.budget)
        self._tree = None if root.empty else Tree(root, self.goal, self._found, order)

    def _search(self, run: Run, allowed: float) -> None:
        if (tree := self._tree) is not None:
            earlier = self.nodes - tree.nodes
            tree.grow(run, allowed - earlier)
            self.nodes = earlier + tree.nodes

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
