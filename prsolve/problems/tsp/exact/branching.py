"""Branch and cut (Padberg and Rinaldi, 1991). HiGHS suggests multipliers, and the checker's pricing judges them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from prsolve.check.tsp.public import (
    MAX_CITIES,
    MAX_LISTED_TOURS,
    MAX_MEMBERSHIPS,
    MAX_TARGET,
    MAX_WORK,
    Dual,
    Edges,
    Priced,
    following_in,
    length_bound,
    lightest_path,
    priced_for,
    work_of,
)
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.modeling.linear import LinearSolution
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.sweeping import Swept, quick_sweep, thorough_sweep
from prsolve.problems.tsp.relaxations.cut_pool import Cutter
from prsolve.problems.tsp.relaxations.goals import Goal, Proof
from prsolve.problems.tsp.relaxations.separation import Support
from prsolve.problems.tsp.relaxations.tour_lp import TourLp, cut_fields, tour_in
from prsolve.search.branch_and_bound import BranchAndBound, Node, Stop

_MAX_NUMBERS = 1_200_000
"""In a certificate, which keeps it near 20 MB."""
_MIN_SWEPT = 12
_PROBED_EDGES = 8
_PROBE_ITERATIONS = 40
_SECONDS_PER_PAIR = 1.5e-7


@dataclass
class _Case:
    path: tuple[tuple[int, int, bool], ...]
    """The branches above it: two cities, and whether their edge is in."""
    solution: LinearSolution | None = None
    """The fractional point to branch on."""


_Node = Node[_Case, Dual | None]


def _is_fractional(values: Array) -> Array:
    return np.abs(values - 0.5) < 0.5 - 1e-5


class BranchAndCut(BranchAndBound[_Case, Dual | None]):
    """`meet` hears of each tour that the LP finds. It may lower the goal's weight, and returns whether to go on."""

    order = "plunging"  # a child that follows at once finds the basis still fitting

    def __init__(
        self, goal: Goal, first_edges: tuple[Array, Array], run: Run, meet: Callable[[Array], bool]
    ) -> None:
        self.goal, self.run, self.meet = goal, run, meet
        started = run.budget.elapsed
        self.edges = edges = Edges(goal.weights)
        self._checking_seconds = run.budget.elapsed - started
        """What the checker will need, which the search must leave over."""
        self._leaf_seconds = self._pricing_seconds = self._work = 0.0
        self.scale = goal.cost_scale
        chosen = np.unique(edges.find(*first_edges))
        costs = edges.weights[chosen] * self.scale
        self.lp = TourLp(edges.size, edges.tails[chosen], edges.heads[chosen], costs, edges.forced[chosen])
        self.cutter = Cutter(self.lp, run.rng)
        self.tours: list[Array] = []
        """Banned from the LP, and left to the checker to score."""
        self.imprecise = False
        """Whether some tours lay closer to the target than the LP could resolve."""
        self._reported = -math.inf
        self._order: Array | None = None
        """Of the sweep that closed the root."""
        self._reductions: list[tuple[Dual, int]] = []
        if goal.factor is not None:
            self._ban(goal.tour)
        super().__init__(Node(_Case(()), None))

    @staticmethod
    def fits(size: int, run: Run) -> bool:
        return size <= MAX_CITIES and run.budget.remaining > 3 * _SECONDS_PER_PAIR * size**2 / 2

    @property
    def cutoff(self) -> int:
        return self.goal.enough

    def solve(self, max_nodes: float = math.inf) -> Proof | None:
        self._may_sweep = max_nodes > 1 and self.edges.size > _MIN_SWEPT
        self.search(self.run.budget, max_nodes, on_round=lambda: self._report(self.lower_bound))
        if self.root.reason is None:
            return None
        return self.proof_of(int(min(self.lower_bound, self.goal.target)))

    def _report(self, bound: float) -> None:
        if self.goal.factor is None and not self.imprecise and bound > self._reported:
            self._reported = bound
            self.run.report(bound=length_bound(self.goal.weights, int(min(bound, self.goal.target))))

    def _ban(self, tour: Array) -> None:
        self.tours.append(tour)
        self.lp.ban(following_in(tour))

    def _solve(self) -> LinearSolution:
        reserve = 1.3 * (self._checking_seconds + self._leaf_seconds + self._pricing_seconds)
        self._budget = self.run.budget.part(at_most=self.run.budget.remaining - reserve)
        solution = self.lp.highs.solve(self._budget)
        if solution.status == "stopped" or self._budget.expired:
            raise Stop
        return solution

    def _restrict(self, node: _Node) -> tuple[Array, Array]:
        """The node's bounds on all edges, which the LP takes on for its own."""
        low, high = self.edges.forced.copy(), np.ones(len(self.edges.keys), bool)
        if node.case.path:
            tails, heads, used = np.array(node.case.path).T
            low[self.edges.find(tails, heads)] = high[self.edges.find(tails, heads)] = used
        self._columns = self.edges.find(self.lp.tails, self.lp.heads)
        self.lp.restrict(low[self._columns], high[self._columns])
        return low, high

    def relax(self, node: _Node, budget: Budget) -> None:
        if node is not self.root:
            node.case.solution = self._tighten(node, 2, 0.1, 6)
            return
        for window, share, method in (
            (2, 0.12, quick_sweep),
            (4, 0.05, quick_sweep),
            (6, 0.02, thorough_sweep),
        ):
            if self._may_sweep or method is thorough_sweep:
                node.case.solution = self._tighten(node, window, share, 30)
                if node.case.solution is None or self._finish_by(method):
                    return

    def _finish_by(self, method: Callable[[Priced, Run], Swept | None]) -> bool:
        """List all that the root's dual leaves. That is far quicker than branching, until it explodes."""
        goal, dual = self.goal, self.root.reason
        if not self._may_sweep or self.tours or dual is None or not 0 <= goal.target <= MAX_TARGET:
            return False
        priced = priced_for(self.edges, dual, self.lp.cuts, goal.target)
        if (
            found := method(
                priced, replace(self.run, budget=self._budget.part(schedule.SWEEP_BEFORE_BRANCHING))
            )
        ) is None:
            return False
        edges, path = priced.edges, lightest_path(found.layers, priced.edges.weights)
        if path is not None and edges.weights[path].sum() < goal.target:
            tour = tour_in(Support(edges.size, edges.tails[path], edges.heads[path], np.ones(len(path))))
            if tour is None or not self.meet(tour) or edges.weights[path].sum() < goal.target:
                raise Stop
        self.root.bound, self._order = goal.target, found.order
        return True

    def _tighten(self, node: _Node, window: int, share: float, effort: int) -> LinearSolution | None:
        """Cut and price until `window` rounds close less than a share of the gap. Return None if none is left."""
        goal, lp, at_root = self.goal, self.lp, node is self.root
        history: list[float] = []
        exhausted = False
        low, high = self._restrict(node)
        while True:
            solution = self._solve()
            support = lp.support(solution.values) if solution.status == "optimal" else None  # type: ignore[arg-type]
            gap = goal.enough * self.scale - solution.objective if support else -math.inf
            history.append(solution.objective)
            tour = support and tour_in(support)
            fractional = support is not None and bool(_is_fractional(support.values).any())
            slow = len(history) > window and history[-1] - history[-1 - window] < share * gap
            stalled = exhausted or (slow and fractional)
            if gap <= 0 or tour is not None or stalled or (at_root and len(history) % 8 == 1):
                if self._price(node, solution, low, high):
                    (low, high), exhausted = self._restrict(node), False
                    history = history[-1:] if stalled else history
                    continue
                if node.bound >= goal.enough:
                    return None
                if tour is not None:
                    self._pass_by(tour, node)
                    exhausted = False
                    continue
                if stalled and fractional and gap > 0:
                    return solution
                if stalled or support is None:
                    self.imprecise = True
                    return None
            assert support is not None
            lp.retire(solution)
            exhausted = not self.cutter.cut(support, effort * fractional, self._budget)

    def _pass_by(self, tour: Array, node: _Node) -> None:
        """Unless the tour lowers the target enough to close the node, the LP must look past it."""
        if not self.meet(tour):
            raise Stop
        if node.bound < self.goal.enough:
            if len(self.tours) == MAX_LISTED_TOURS:
                self.imprecise = True
                raise Stop
            self._ban(tour)

    def _price(self, node: _Node, solution: LinearSolution, low: Array, high: Array) -> bool:
        """Bound the node over all edges. Return whether the LP's edges have changed."""
        edges, lp, started = self.edges, self.lp, self.run.budget.elapsed
        for dual in lp.duals(solution, self.scale):
            bound, reduced = edges.price(dual, lp.cuts, self.tours, low, high)
            seconds = self._pricing_seconds = self.run.budget.elapsed - started
            worth = (math.inf if bound > 0 else -math.inf) if dual.ray else bound
            if worth > node.bound:
                node.bound, node.reason = worth, dual
                if node is self.root:
                    self._report(worth)
                    self._leaf_seconds = seconds
            if node.bound >= self.goal.enough:
                self._leaf_seconds += seconds
                return False
            wanted = high & (reduced < -(0 if dual.ray else 1e-7 / self.scale))
            wanted[self._columns] = False
            entering = np.flatnonzero(wanted)
            entering = entering[np.argsort(reduced[entering])[: max(100, edges.size // 2)]]
            if len(entering):
                lp.add_edges(
                    edges.tails[entering], edges.heads[entering], edges.weights[entering] * self.scale
                )
            gap = self.goal.target - bound
            if node is self.root and not dual.ray and (edges.forced | (reduced < gap)).mean() < 0.7:
                self._reductions.append((dual, self.goal.target))
                self._checking_seconds += seconds
                self._work += work_of(sum(len(lp.cuts[cut]) for cut in dual.cuts), len(self.tours), edges)
                edges.reduce(gap, reduced)
                lp.drop_edges(edges.find(lp.tails, lp.heads) < 0)
                return True
            if len(entering):
                return True
        return False

    def branch(self, node: _Node) -> list[_Node]:
        """On the edge, among some near one half, whose two sides raise the LP most."""
        lp, solution = self.lp, node.case.solution
        if solution is None or (values := solution.values) is None:
            return []
        distances = np.abs(values - 0.5) - 0.1 * lp.costs / (lp.costs + np.median(lp.costs) + 1)
        candidates = np.flatnonzero(_is_fractional(values))
        best, gap = (-math.inf, 0, True), max(self.goal.enough * self.scale - solution.objective, 1e-6)
        for column in candidates[np.argsort(distances[candidates])[:_PROBED_EDGES]]:
            rises = [
                lp.probe(column, side, _PROBE_ITERATIONS, self._budget) - solution.objective
                for side in (0, 1)
            ]
            if self._budget.expired:
                raise Stop
            score = float(np.prod(np.clip(rises, 1e-3 * gap, gap)))
            if score > best[0]:
                best = score, column, rises[1] <= rises[0]
        _, column, dive = best
        node.branch = edge = int(lp.tails[column]), int(lp.heads[column])
        return [
            Node(_Case((*node.case.path, (*edge, used))), node.reason, node.bound, preferred=used == dive)
            for used in (False, True)
        ]

    def proof_of(self, target: int) -> Proof:
        lp = self.lp
        leaves = [node.reason for node, is_leaf in self.preorder(target) if is_leaf and node.reason]
        duals = [*leaves, *(dual for dual, _ in self._reductions)]
        used = np.unique(np.concatenate([dual.cuts for dual in duals]))
        cuts = [lp.cuts[cut] for cut in used]
        sets = np.concatenate([np.empty((0, lp.size), bool), *cuts])
        numbers = sets.sum() / 4 + sum(lp.size + 1.3 * len(dual.cuts) for dual in duals)
        set_counts = np.array(list(map(len, lp.cuts)), np.int64)
        work = sum(work_of(int(set_counts[dual.cuts].sum()), len(self.tours), self.edges) for dual in leaves)
        if numbers > _MAX_NUMBERS or self._work + work > MAX_WORK or sets.size > MAX_MEMBERSHIPS:
            return Proof(self.goal.weights, target, None, self.tours)

        def stated(dual: Dual) -> Evidence:
            return {**dual._asdict(), "cuts": np.searchsorted(used, dual.cuts), "ray": dual.ray or None}

        fields: Evidence = {
            "tours": np.array(self.tours, np.int64).reshape(-1, lp.size),
            **cut_fields(cuts, lp.size),
            "reductions": [{**stated(dual), "cutoff": cutoff} for dual, cutoff in self._reductions],
        }
        if self._order is None:
            fields["nodes"] = self.proof_nodes(
                lambda dual, is_leaf: [stated(dual)] if is_leaf and dual else [], target
            )
        else:
            fields["sweep"] = {**stated(leaves[0]), "order": self._order}
        return Proof(self.goal.weights, target, fields, self.tours)
