"""Branch and cut (Padberg and Rinaldi, 1991)."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from prsolve.check.tsp.public import (
    MAX_MEMBERSHIPS,
    MAX_TARGET,
    MAX_WORK,
    Dual,
    Priced,
    length_bound,
    lightest_path,
    priced_for,
)
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.cutting_planes import Case, CuttingPlanes, Patience, TourNode
from prsolve.problems.tsp.exact.strong_branching import best_split
from prsolve.problems.tsp.exact.sweeping import Swept, quick_sweep, thorough_sweep
from prsolve.problems.tsp.relaxations.goals import Goal, Proof
from prsolve.problems.tsp.relaxations.shrinking import Support
from prsolve.problems.tsp.relaxations.tour_lp import cut_fields, tour_in
from prsolve.search.branch_and_bound import BranchAndBound, Node

_MAX_NUMBERS = 1_200_000
"""In a certificate, which keeps it near 20 MB."""
_MAX_OPEN_CITIES = 1_000_000
"""Each open node holds an LP, of about 500 bytes a city."""
_MIN_SWEPT = 12
_MAX_SWEPT_PER_CITY = 12
_SWEEPS = (6, quick_sweep), (14, quick_sweep), (40, quick_sweep), (100, thorough_sweep)
"""After how many nodes a sweep is tried. It costs about as much as the first few."""
_IMPROVEMENT_SPACING = 1.4
_SUBTOURS = Patience(1, 0, 0)
_AT_ROOT = Patience(2, 0.3, 1), Patience(4, 0.07, 2)
_IN_TREE = Patience(1.5, 0.15, 1)


class BranchAndCut(BranchAndBound[Case, Dual | None]):
    """`improve` gets the edges and values of a fractional tour. It may lower the goal, and returns the best tour."""

    def __init__(
        self,
        goal: Goal,
        first_edges: tuple[Array, Array],
        run: Run,
        meet: Callable[[Array], bool],
        improve: Callable[[Array, Array, Array], Array] | None = None,
    ) -> None:
        self.goal, self.run, self._improve = goal, run, improve
        self.planes = CuttingPlanes(goal, run, meet)
        self.lp = self.planes.first_lp(*first_edges)
        self.edges = self.planes.edges
        self.tours = self.planes.tours
        self.subtour_bound: tuple[int, bool] | None = None
        """What subtours alone prove in the goal's weights, and whether that is their LP's fractional optimum."""
        self._reported, self._next_improvement = -math.inf, 0.0
        self._order: Array | None = None
        """Of the sweep that closed the root."""
        super().__init__(Node(Case(self.lp, run.rng, is_root=True), None))

    @property
    def cutoff(self) -> int:
        return self.goal.enough

    def solve(self, max_nodes: float = math.inf) -> Proof | None:
        def grow(most: float) -> None:
            self.search(
                self.run.budget,
                min(most, max_nodes),
                self.run.threads,
                lambda: self.planes.stopped,
                lambda: self._report(self.lower_bound),
            )

        tried = []
        for nodes, method in _SWEEPS if max_nodes > 1 and self.edges.size > _MIN_SWEPT else ():
            grow(nodes)
            attempt = method, self.goal.target
            if self.open_count > 2 and not self.planes.stopped and attempt not in tried:
                tried.append(attempt)
                if self._finishes(method):
                    return self.proof_of(self.goal.target)
        grow(max_nodes)
        if self.root.reason is None:
            return None
        return self.proof_of(int(min(self.lower_bound, self.goal.target)))

    def _report(self, bound: float) -> None:
        if self.goal.factor is None and not self.planes.imprecise and bound > self._reported:
            self._reported = bound
            self.run.report(bound=length_bound(self.goal.weights, int(min(bound, self.goal.target))))

    def relax(self, node: TourNode, budget: Budget) -> None:
        if node is not self.root:
            with self.side_by_side():
                self.planes.tighten(node, _IN_TREE)
            if self.nodes >= self._next_improvement:
                self._next_improvement = _IMPROVEMENT_SPACING * self.nodes + 1
                self._follow(node)
            return
        for patience in (_SUBTOURS, *_AT_ROOT):
            self.planes.tighten(node, patience)
            self._report(node.bound)
            if patience is _SUBTOURS and node.reason:
                self.subtour_bound = int(min(node.bound, self.goal.weight)), node.case.support is not None
            self._follow(node)
            if node.case.support is None or node.bound >= self.cutoff:
                return

    def _follow(self, node: TourNode) -> None:
        if self._improve and node.case.support:
            with self.planes.meeting:
                self.planes.guide = self._improve(*node.case.support[1:])

    def _finishes(self, method: Callable[[Priced, Run], Swept | None]) -> bool:
        """List all that the root's dual leaves. That is far quicker than branching, until it explodes."""
        goal, dual = self.goal, self.root.reason
        if self.tours or dual is None or not 0 <= goal.target <= MAX_TARGET:
            return False
        priced = priced_for(self.edges, dual, self.lp.cuts, goal.target)
        if len(priced.reduced) > _MAX_SWEPT_PER_CITY * self.edges.size:
            return False
        budget = self.planes.budget.part(schedule.SWEEP_BEFORE_BRANCHING)
        if (found := method(priced, replace(self.run, budget=budget))) is None:
            return False
        edges, path = priced.edges, lightest_path(found.layers, priced.edges.weights)
        if path is not None and edges.weights[path].sum() < goal.target:
            tour = tour_in(Support(edges.size, edges.tails[path], edges.heads[path], np.ones(len(path))))
            if tour is None or not self.planes.meet(tour) or edges.weights[path].sum() < goal.target:
                self.planes.stopped = True
                return False
        self.root.bound, self._order = goal.target, found.order
        return True

    def branch(self, node: TourNode) -> list[TourNode]:
        if node.case.support is None:
            return []
        with self.side_by_side():
            if not (split := best_split(node.case, self.planes.cutoff, self.planes.budget)):
                return []
        node.branch = split.branch
        self.order = "plunging" if self.open_count * self.edges.size < _MAX_OPEN_CITIES else "depth-first"
        return [
            Node(case, node.reason, node.bound, preferred=side == split.easier)
            for side, case in enumerate(split.cases)
        ]

    def proof_of(self, target: int) -> Proof:
        lp = self.lp
        leaves = [node.reason for node, is_leaf in self.preorder(target) if is_leaf and node.reason]
        duals = [*leaves, *(dual for dual, _ in self.planes.reductions)]
        sets = [
            node.branch for node, is_leaf in self.preorder(target) if not is_leaf and len(node.branch) == 1
        ]
        used = np.unique(np.concatenate([*sets, *(dual.cuts for dual in duals)]))
        cuts = [lp.cuts[cut] for cut in used]
        stated_cuts = cut_fields(cuts, lp.size)
        numbers = len(stated_cuts["members"]) / 4 + sum(lp.size + 1.3 * len(dual.cuts) for dual in duals)
        if (
            numbers > _MAX_NUMBERS
            or self.edges.work > MAX_WORK
            or len(stated_cuts["set_sizes"]) * lp.size > MAX_MEMBERSHIPS
        ):
            return Proof(self.goal.weights, target, None, self.tours)

        def stated(dual: Dual) -> Evidence:
            return {**dual._asdict(), "cuts": np.searchsorted(used, dual.cuts), "ray": dual.ray or None}

        fields: Evidence = {
            "tours": np.array(self.tours, np.int64).reshape(-1, lp.size),
            **stated_cuts,
            "reductions": [{**stated(dual), "cutoff": cutoff} for dual, cutoff in self.planes.reductions],
        }
        if self._order is None:
            fields["nodes"] = self.proof_nodes(
                lambda dual, is_leaf: [stated(dual)] if is_leaf and dual else [], target
            )
            for node in fields["nodes"]:
                if len(node.get("branch", ())) == 1:
                    node["branch"] = np.searchsorted(used, node["branch"]).tolist()
        else:
            fields["sweep"] = {**stated(leaves[0]), "order": self._order}
        return Proof(self.goal.weights, target, fields, self.tours)
