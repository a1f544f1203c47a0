"""The bound of one node. The LP suggests multipliers, and the checker's pricing judges them."""

import bisect
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from prsolve.check.tsp.public import MAX_LISTED_TOURS, Dual, Edges, following_in
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.modeling.linear_model import LinearSolution
from prsolve.problems.tsp.relaxations.goals import Goal
from prsolve.problems.tsp.relaxations.separation import separate
from prsolve.problems.tsp.relaxations.shrinking import Support
from prsolve.problems.tsp.relaxations.tour_lp import TourLp, tour_in
from prsolve.search.branch_and_bound import Node, Stop

_EDGES_PER_CITY = 3.5
_RESERVE_PER_CITY = 7
_LEAST_ROUND = 0.15
_OVERSHOOT = 1e-3
"""How far the LP goes past the goal, so that rounding its duals cannot bring it back."""


@dataclass
class Case:
    lp: TourLp
    rng: np.random.Generator
    is_root: bool = False
    path: tuple[tuple[int, int, int], ...] = ()
    """The branches on edges above it: two cities, and whether their edge is in."""
    support: Support | None = None
    """The fractional point to branch on."""


TourNode = Node[Case, Dual | None]


@dataclass(frozen=True)
class Patience:
    """Cutting ends once so many rounds have closed less than a share of the gap."""

    rounds: float
    share: float
    effort: int
    """The most that `separate` is given, when it finds little."""


class _Progress:
    """Deep cuts pay in the end, though ties may hide that for a while. So their rounds count for less."""

    def __init__(self, patience: Patience) -> None:
        self.patience, self._rounds, self._marks, self._objectives = patience, 0.0, [-math.inf], [-math.inf]

    def note(self, objective: float, depth: float) -> None:
        self._marks.append(self._rounds)
        self._objectives.append(objective)
        self._rounds += max(1 - depth, _LEAST_ROUND)

    def is_slow(self, objective: float, gap: float) -> bool:
        earlier = self._objectives[bisect.bisect_right(self._marks, self._rounds - self.patience.rounds) - 1]
        return objective - earlier < self.patience.share * gap


def is_fractional(values: Array) -> Array:
    return np.abs(values - 0.5) < 0.5 - 1e-5


class CuttingPlanes:
    """`meet` hears of each tour that the LP finds. It may lower the goal's weight, and returns whether to go on."""

    def __init__(self, goal: Goal, run: Run, meet: Callable[[Array], bool]) -> None:
        self.goal, self.run, self.meet, self.guide = goal, run, meet, goal.tour
        started = run.budget.elapsed
        self.edges, self.scale = Edges(goal.weights), goal.cost_scale
        self._checking_seconds, self._pricing_seconds = run.budget.elapsed - started, 0.0
        self.tours: list[Array] = [goal.tour] * (goal.factor is not None)
        """Banned from the LP, and left to the checker to score."""
        self.imprecise = False
        """Whether some tours lay closer to the target than the LP could resolve."""
        self.stopped = False
        """For good, by `meet` or for want of time."""
        self.reductions: list[tuple[Dual, int]] = []
        self.meeting = threading.Lock()

    def first_lp(self, tails: Array, heads: Array) -> TourLp:
        edges = self.edges
        chosen = np.unique(edges.find(tails, heads))
        return TourLp(edges.size, *self._columns(chosen), edges.forced[chosen])

    def _columns(self, chosen: Array) -> tuple[Array, Array, Array]:
        return self.edges.tails[chosen], self.edges.heads[chosen], self.edges.weights[chosen] * self.scale

    @property
    def budget(self) -> Budget:
        """What is left once the checker has its time."""
        reserve = 1.3 * (self._checking_seconds + 3 * self._pricing_seconds)
        return self.run.budget.part(at_most=self.run.budget.remaining - reserve)

    @property
    def cutoff(self) -> float:
        return self.goal.enough * self.scale + _OVERSHOOT

    def _bounds(self, case: Case) -> tuple[Array, Array]:
        """The case's bounds on all edges, which its LP takes on for its own."""
        edges, lp = self.edges, case.lp
        low, high = edges.forced.copy(), np.ones(len(edges.keys), bool)
        if case.path:
            tails, heads, used = np.array(case.path).T
            low[edges.find(tails, heads)] = high[edges.find(tails, heads)] = used
        columns = edges.find(lp.tails, lp.heads)
        lp.restrict(low[columns], high[columns])
        return low, high

    def tighten(self, node: TourNode, patience: Patience) -> None:
        """Cut and price. The case keeps the last solution, unless no gap is left or the LP cannot see it."""
        goal, case, lp, rng = self.goal, node.case, node.case.lp, node.case.rng
        case.support, exhausted, effort = None, False, min(patience.effort, 1)
        progress = _Progress(patience)
        whole_way = not patience.effort and goal.factor is None  # the subtour LP's value is reported
        self._bounds(case)
        while True:
            while len(lp.banned) < len(self.tours):
                lp.ban(following_in(self.tours[len(lp.banned)]))
            solution = lp.solve(self.budget, cutoff := math.inf if whole_way else self.cutoff)
            if solution.status == "stopped":
                self._stop()
            gap = goal.enough * self.scale - solution.objective
            support = lp.support(solution.values) if solution.objective < cutoff else None  # type: ignore[arg-type]
            tour = support and tour_in(support)
            fractional = support is not None and bool(is_fractional(support.values).any())
            stalled = exhausted or (fractional and progress.is_slow(solution.objective, gap))
            drawn = solution.duals is not None and lp.draw_on_reserve(solution.duals)
            if support is None or (gap <= 0 and not whole_way) or tour is not None or stalled:
                if drawn or self._price(node, solution):
                    exhausted = False
                    continue
                if node.bound >= goal.enough:
                    return
                if tour is not None:
                    self._pass_by(tour, node)
                    exhausted = False
                    continue
                if stalled and fractional and gap > 0:
                    case.support = support
                    return
                if stalled or support is None:
                    self.imprecise = True
                    return
            assert support is not None
            lp.retire()
            added, depth = separate(lp, support, effort * fractional, rng, self.guide)
            exhausted = not added and not drawn and (effort == patience.effort or not fractional)
            if fractional and added < (1 if depth is None else 3 + lp.size // 50):
                effort = min(2 * effort, patience.effort)
            if depth is not None:
                progress.note(solution.objective, depth)

    def _stop(self) -> NoReturn:
        self.stopped = True
        raise Stop

    def _pass_by(self, tour: Array, node: TourNode) -> None:
        """Unless the tour lowers the target enough to close the node, the LP must look past it."""
        with self.meeting:
            if not self.meet(tour):
                self._stop()
            if node.bound < self.goal.enough:
                if len(self.tours) == MAX_LISTED_TOURS:
                    self.imprecise = True
                    self._stop()
                self.tours.append(tour)

    def _price(self, node: TourNode, solution: LinearSolution) -> bool:
        """Bound the node over all edges. Return whether that has brought any into the LP."""
        edges, lp, started = self.edges, node.case.lp, self.run.budget.elapsed
        if (dual := lp.duals(solution, self.scale)) is None:
            return False
        low, high = self._bounds(node.case)
        bound, reduced = edges.price(dual, lp.cuts, self.tours, low, high, lp.borders)
        seconds = self.run.budget.elapsed - started
        self._pricing_seconds = max(seconds, self._pricing_seconds)
        if (worth := (math.inf if bound > 0 else -math.inf) if dual.ray else bound) > node.bound:
            node.bound, node.reason = worth, dual
        if node.bound >= self.goal.enough:
            self._checking_seconds += seconds
            return False
        at_root = node.case.is_root and not dual.ray
        if at_root:
            reduced = self._reduce(lp, dual, self.goal.target - bound, reduced)
            high = self._bounds(node.case)[1]
        outside = high.copy()
        outside[edges.find(lp.tails, lp.heads)] = False
        count = _RESERVE_PER_CITY * edges.size
        if len(nearest := np.flatnonzero(outside)) > count:
            nearest = nearest[np.argpartition(reduced[nearest], count)[:count]]
        nearest = nearest[np.argsort(reduced[nearest])]
        wanted = int((reduced[nearest] < -(0 if dual.ray else 1e-7 / self.scale)).sum())
        if wanted := min(wanted, max(100, edges.size // 2)):
            lp.add_edges(*self._columns(nearest[:wanted]))
        if wanted or at_root:
            lp.hold_in_reserve(*self._columns(nearest[wanted:]))
            self._bounds(node.case)
        return bool(wanted)

    def _reduce(self, lp: TourLp, dual: Dual, gap: int, reduced: Array) -> Array:
        """Drop the edges that cannot matter, if they are worth the checker's time, and thin out the LP."""
        edges = self.edges
        kept = np.count_nonzero(edges.forced | (reduced < gap))
        if kept < (0.5 if edges.are_few else 0.3) * len(reduced):
            self.reductions.append((dual, self.goal.target))
            self._checking_seconds += self._pricing_seconds
            reduced = reduced[edges.reduce(gap, reduced)]
        columns = edges.find(lp.tails, lp.heads)
        limit = np.sort(reduced[columns])[: int(_EDGES_PER_CITY * edges.size)][-1]
        dear = (reduced[columns] > max(limit, 1e-3 / self.scale)) & ~edges.forced[columns]
        if (columns < 0).any() or dear.mean() > 0.15:
            lp.drop_edges((columns < 0) | dear)
        return reduced
