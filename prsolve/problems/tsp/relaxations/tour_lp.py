"""The LP over some of the edges, with the degree equations and a changing list of cuts."""

import copy
import math
from collections.abc import Callable, Sequence

import numpy as np

from prsolve.check.tsp.public import MAX_WEIGHT, Cut, Dual, counts, in_range, in_tour, least_count
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.kernels.adjacency import adjacency
from prsolve.modeling.dual_simplex import DualSimplex
from prsolve.modeling.linear_model import LinearModel, LinearSolution
from prsolve.problems.tsp.relaxations.cut_codes import codes_of
from prsolve.problems.tsp.relaxations.cut_pool import CutPool
from prsolve.problems.tsp.relaxations.shrinking import TINY, Support

_IDLE_ROUNDS = 5


def degree_model(
    size: int,
    tails: Array,
    heads: Array,
    costs: Array,
    fixed: Array,
    names: Callable[[Array], Sequence[object]],
) -> LinearModel:
    """A variable for each edge, and two edges at each city."""
    model = LinearModel("tsp")
    edges = model.add_variables(
        "x",
        (len(tails),),
        cost=costs,
        lower=fixed,
        upper=1,
        integer=True,
        labels=lambda: [list(zip(names(tails), names(heads)))],
    )
    degrees = model.add_constraints(
        "degree", (size,), lower=2, upper=2, labels=lambda: [names(np.arange(size))]
    )
    model.add_terms(degrees[np.c_[tails, heads]], edges[:, None])
    return model


def add_cut_block(model: LinearModel, cuts: Sequence[Cut], tails: Array, heads: Array) -> None:
    block = model.add_constraints("subtour", (len(cuts),), lower=list(map(least_count, cuts)))
    for row, cut in zip(block, cuts):
        columns = np.flatnonzero(values := counts(cut, tails, heads))
        model.add_terms(row, columns, values[columns].astype(np.float64))


def cut_fields(cuts: Sequence[Cut], size: int) -> Evidence:
    sets = np.concatenate([np.empty((0, size), np.int8), *cuts])
    rows, members = np.divmod(np.flatnonzero(sets != 0), size)
    return {
        "members": members,
        "halves": sets[rows, members] - 1,
        "set_sizes": np.bincount(rows, minlength=len(sets)),
        "cut_sizes": np.array(list(map(len, cuts)), np.int64),
    }


class TourLp:
    """The rows after the degrees are listed in `rows`: a cut by its number, or the banned tour t as ~t.

    Without branching, `Highs` can stand in as the engine.
    """

    def __init__(
        self,
        size: int,
        tails: Array,
        heads: Array,
        costs: Array,
        fixed: Array,
        engine: Callable[[LinearModel], DualSimplex] = DualSimplex,
    ) -> None:
        self.size, self.tails, self.heads, self.costs = size, tails, heads, costs
        self.cuts = CutPool(size)
        self.rows, self._idle = np.empty((2, 0), np.int64)
        self.banned: list[Array] = []
        self.borders: dict[int, bool] = {}
        """The sets that have been branched on, as the checker knows them."""
        self.engine = engine(degree_model(size, tails, heads, costs, fixed, np.ndarray.tolist))
        self.hold_in_reserve(tails[:0], heads[:0], costs[:0])

    def copy(self) -> "TourLp":
        """With its own basis, rows and edges. The pool of cuts stays shared."""
        twin = copy.copy(self)
        twin.engine = copy.copy(self.engine)
        return twin

    def solve(self, budget: Budget, *cutoff: float) -> LinearSolution:
        solution = self.engine.solve(budget, *cutoff)
        if solution.duals is not None:
            self._unshift(solution.duals)
        return solution

    def _unshift(self, duals: Array) -> Array:
        self.cuts.unshift(self.rows[self.rows >= 0], duals[self.size :][self.rows >= 0], duals)
        return duals

    def duals(self, solution: LinearSolution, scale: float) -> Dual | None:
        """For the costs over `scale`, or a ray if the LP is infeasible. None if they are out of range."""
        if ray := solution.duals is None:
            values = self._unshift(self.engine.dual_ray())
            values *= 2**30 / max(np.abs(values).max(), 1e-300)
        else:
            values = solution.duals / scale
        whole = np.rint(np.clip(values, -MAX_WEIGHT, MAX_WEIGHT)).astype(np.int64)
        equations = np.isin(self.rows, [cut for cut, more in self.borders.items() if not more])
        amounts = np.where(equations, whole[self.size :], np.maximum(whole[self.size :], 0))
        used, banned = (amounts != 0) & (self.rows >= 0), self.rows < 0
        dual = Dual(whole[: self.size], self.rows[used], amounts[used], amounts[banned], ray)
        return dual if in_range(dual, self.cuts, self.borders) else None

    def set_costs(self, costs: Array) -> None:
        self.costs = costs
        self.engine.set_costs(costs)

    def restrict(self, low: Array, high: Array) -> None:
        self.engine.set_bounds(np.arange(len(low)), low, high)

    def support(self, values: Array) -> Support:
        used = values > TINY
        return Support(self.size, self.tails[used], self.heads[used], values[used])

    def activate(self, numbers: Array) -> int:
        """Add cuts of the pool, and return how many of them the LP did not have."""
        if fresh := sorted(set(numbers.tolist()).difference(self.rows.tolist())):
            numbers = np.array(fresh)
            rows = self.cuts.rows(numbers, adjacency(self.size, self.tails, self.heads))
            self._add_rows(numbers, self.cuts.floors(numbers) - 2 * rows.shifted, *rows[:3])
        return len(fresh)

    def add_cuts(self, cuts: Sequence[Cut]) -> None:
        self.activate(self.cuts.add(map(codes_of, cuts)))

    def _add_rows(self, numbers: Array, floors: Array, starts: Array, columns: Array, values: Array) -> None:
        self.engine.add_rows(floors, np.full(len(floors), math.inf), starts, columns, values)
        self.rows, self._idle = np.append(self.rows, numbers), np.append(self._idle, 0 * numbers)

    def ban(self, following: Array) -> None:
        self.banned = [*self.banned, following]
        columns = np.flatnonzero(in_tour(following, self.tails, self.heads))
        entries = np.array([0, len(columns)]), columns, np.full(len(columns), -1.0)
        self._add_rows(np.array([-len(self.banned)]), np.array([2.0 - self.size]), *entries)

    def retire(self) -> None:
        """After a solve, drop the cuts that have been slack for a while."""
        self._idle = (self._idle + 1) * (self.engine.slack_rows()[self.size :] & (self.rows >= 0))
        for cut in self.borders:
            self._idle[self.rows == cut] = 0
        if (stale := self._idle > _IDLE_ROUNDS).sum() > 10:
            self.engine.delete_rows(self.size + np.flatnonzero(stale))
            self.rows, self._idle = self.rows[~stale], self._idle[~stale]

    def gap_of(self, cut: int) -> tuple[int, float, float]:
        """For the engine to split: a set's row, and its values where the border is crossed twice and four times."""
        floor = 2.0 - 2 * self.cuts.shifted(cut)
        return len(self.tails) + self.size + int((self.rows == cut).argmax()), floor, floor + 2

    def add_edges(self, tails: Array, heads: Array, costs: Array) -> None:
        count, own = len(tails), np.flatnonzero(self.rows >= 0)
        starts, columns, values, _ = self.cuts.rows(self.rows[own], adjacency(self.size, tails, heads))
        parts = [(ends, np.arange(count), np.ones(count)) for ends in (tails, heads)]
        parts.append((self.size + own.repeat(np.diff(starts)), columns, values))
        for row in np.flatnonzero(self.rows < 0):
            shared = np.flatnonzero(in_tour(self.banned[~self.rows[row]], tails, heads))
            parts.append((np.full(len(shared), self.size + row), shared, np.full(len(shared), -1.0)))
        rows, columns, values = map(np.concatenate, zip(*parts))
        order = np.argsort(columns, kind="stable")
        starts = np.searchsorted(columns[order], np.arange(count + 1))
        self.engine.add_columns(costs, np.zeros(count), np.ones(count), starts, rows[order], values[order])
        self.tails, self.heads = np.append(self.tails, tails), np.append(self.heads, heads)
        self.costs = np.append(self.costs, costs)

    def drop_edges(self, dropped: Array) -> None:
        self.engine.delete_columns(np.flatnonzero(dropped))
        self.tails, self.heads, self.costs = self.tails[~dropped], self.heads[~dropped], self.costs[~dropped]

    def hold_in_reserve(self, tails: Array, heads: Array, costs: Array) -> None:
        """Edges outside the LP that are few enough to price in every round."""
        self._reserve = tails, heads, costs
        self._reserve_graph = adjacency(self.size, tails, heads)

    def draw_on_reserve(self, duals: Array) -> int:
        """Add those whose reduced cost is negative, and return how many. A banned tour only makes edges dearer."""
        (tails, heads, costs), amounts = self._reserve, duals[self.size :]
        reduced, used = costs - duals[tails] - duals[heads], (amounts != 0) & (self.rows >= 0)
        if len(reduced):
            self.cuts.subtract(self.rows[used], amounts[used], self._reserve_graph, reduced)
        if len(entering := np.flatnonzero(reduced < -1e-6)):
            self.add_edges(tails[entering], heads[entering], costs[entering])
            self._reserve = tails, heads, np.where(reduced < -1e-6, np.inf, costs)
        return len(entering)


def tour_in(support: Support) -> Array | None:
    """The tour that an LP solution is, if it is one."""
    used = support.values > 0.5
    if used.sum() != support.size or support.values[~used].max(initial=0) > 1e-5:
        return None
    ends = np.append(support.tails[used], support.heads[used])
    links = np.roll(ends, support.size)[np.argsort(ends)].reshape(-1, 2).tolist()
    tour = [0, links[0][0]]
    while (city := sum(links[tour[-1]]) - tour[-2]) and len(tour) < support.size:
        tour.append(city)
    return np.array(tour) if len(tour) == support.size else None
