"""The LP over some of the edges, with the degree equations and a changing list of cuts."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from prsolve.check.tsp.public import MAX_WEIGHT, Cut, Dual, counts, in_range, in_tour, least_count
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.kernels.adjacency import adjacency
from prsolve.modeling.highs import Highs
from prsolve.modeling.linear import LinearModel, LinearSolution, solve_linear
from prsolve.problems.tsp.relaxations.cut_pool import CutPool
from prsolve.problems.tsp.relaxations.shrinking import TINY, Support
from prsolve.problems.tsp.relaxations.sparse_rows import sparse_rows, unshift
import os
P=lambda k,d: float(os.environ.get(k,d))
_IDLE_ROUNDS = P("IDLE",2)
_DEVEX = int(P("DEVEX",1))
"""HiGHS's default pricing has to set up its weights anew after each change of rows."""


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
    """The rows after the degrees are listed in `rows`: a cut by its number, or the banned tour t as ~t."""

    def __init__(self, size: int, tails: Array, heads: Array, costs: Array, fixed: Array) -> None:
        self.size, self.tails, self.heads, self.costs = size, tails, heads, costs
        self.low, self.high = fixed.astype(bool), np.ones(len(tails), bool)
        self.cuts, self._shifts = CutPool(size), np.empty(0, np.int8)
        self.rows = np.empty(0, np.int64)
        self._banned: list[Array] = []
        self._idle = np.empty(0, np.int64)
        self._floors = np.empty(0)
        from prsolve.modeling.dual_simplex import DualSimplex
        self.highs = DualSimplex(self._model())

    def _model(self) -> LinearModel:
        return degree_model(self.size, self.tails, self.heads, self.costs, self.low, np.ndarray.tolist)

    def solve(self, run: Run) -> LinearSolution:
        if run.backend in (None, "highs"):
            return self.optimum(run.budget)
        model = self._model()
        add_cut_block(model, [self.cuts[row] for row in self.rows], self.tails, self.heads)
        return solve_linear(model, run)

    def optimum(self, budget: Budget) -> LinearSolution:
        solution = self.highs.solve(budget)
        if solution.duals is not None: self._unshift(solution.duals)
        return solution

    def _unshift(self, duals):
        own = self.rows >= 0
        unshift(self.cuts.stored, self.rows[own], self._shifts, duals[self.size :][own], duals)
        return duals

    def duals(self, solution: LinearSolution, scale: float) -> Iterator[Dual]:
        """For the costs over `scale`. An infeasible LP gives a ray, whose sign is tried both ways."""
        ray = solution.status != "optimal"
        if ray:
            direction = self._unshift(self.highs.dual_ray())
            unit = direction * 2**30 / max(np.abs(direction).max(), 1e-300)
            candidates = [unit, -unit]
        else:
            candidates = [solution.duals / scale]  # type: ignore[operator]
        for values in candidates:
            whole = np.rint(np.clip(values, -MAX_WEIGHT, MAX_WEIGHT)).astype(np.int64)
            amounts = np.maximum(whole[self.size :], 0)
            used, banned = (amounts > 0) & (self.rows >= 0), self.rows < 0
            dual = Dual(whole[: self.size], self.rows[used], amounts[used], amounts[banned], ray)
            if in_range(dual, self.cuts) and (whole[self.size :] >= -(2**20 if ray else MAX_WEIGHT)).all():
                yield dual

    def set_costs(self, costs: Array) -> None:
        self.costs = costs
        self.highs.set_costs(costs)

    def support(self, values: Array) -> Support:
        used = values > TINY
        return Support(self.size, self.tails[used], self.heads[used], values[used])

    def activate(self, numbers: Array) -> int:
        """Add cuts of the pool, and return how many of them the LP did not have."""
        numbers, stored = np.setdiff1d(numbers, self.rows), self.cuts.stored
        if len(numbers):
            self._shifts = np.concatenate([self._shifts, np.zeros(len(stored.codes) - len(self._shifts), np.int8)])
            rows = sparse_rows(stored, numbers, adjacency(self.size, self.tails, self.heads), self._shifts, True)
            self._add_rows(numbers, self.cuts.floors(numbers) - 2 * rows.shifted, *rows[:3])
        return len(numbers)

    def _add_rows(self, numbers: Array, floors: Array, starts: Array, columns: Array, values: Array) -> None:
        self.highs.add_rows(floors, np.full(len(floors), math.inf), starts, columns, values)
        self.rows, self._floors = np.r_[self.rows, numbers], np.r_[self._floors, floors]
        self._idle = np.r_[self._idle, np.zeros(len(floors), np.int64)]

    def ban(self, following: Array) -> None:
        self._banned.append(following)
        columns = np.flatnonzero(in_tour(following, self.tails, self.heads))
        entries = np.array([0, len(columns)]), columns, np.full(len(columns), -1.0)
        self._add_rows(np.array([-len(self._banned)]), np.array([2.0 - self.size]), *entries)

    def retire(self, solution: LinearSolution) -> None:
        """Drop the cuts that have been slack for a while."""
        assert solution.duals is not None
        self._idle = np.where((solution.duals[self.size :] > 0) | (self.rows < 0), 0, self._idle + 1)
        stale = self._idle > _IDLE_ROUNDS
        if stale.sum() > 10:
            stale &= self.highs.is_basic()[len(self.tails)+self.size:]
            self.highs.delete_rows(self.size + np.flatnonzero(stale))
            self.rows, self._idle, self._floors = self.rows[~stale], self._idle[~stale], self._floors[~stale]

    def add_edges(self, tails: Array, heads: Array, costs: Array) -> None:
        count = len(tails)
        own = np.flatnonzero(self.rows >= 0)
        starts, columns, values, _ = sparse_rows(self.cuts.stored, self.rows[own], adjacency(self.size, tails, heads), self._shifts, False)
        rows = own.repeat(np.diff(starts))
        for row in np.flatnonzero(self.rows < 0):
            shared = np.flatnonzero(in_tour(self._banned[~self.rows[row]], tails, heads))
            rows, columns, values = np.r_[rows, 0 * shared + row], np.r_[columns, shared], np.r_[values, 0 * shared - 1]
        rows, columns = np.r_[tails, heads, self.size + rows], np.r_[:count, :count, columns]
        order = np.argsort(columns, kind="stable")
        starts = np.searchsorted(columns[order], np.arange(count + 1))
        values = np.r_[np.ones(2 * count), values][order]
        self.highs.add_columns(costs, np.zeros(count), np.ones(count), starts, rows[order], values)
        self.tails, self.heads = np.r_[self.tails, tails], np.r_[self.heads, heads]
        self.costs = np.r_[self.costs, costs]
        self.low, self.high = np.r_[self.low, np.zeros(count, bool)], np.r_[self.high, np.ones(count, bool)]

    def drop_edges(self, dropped: Array) -> None:
        self.highs.delete_columns(np.flatnonzero(dropped))
        self.tails, self.heads, self.costs = self.tails[~dropped], self.heads[~dropped], self.costs[~dropped]
        self.low, self.high = self.low[~dropped], self.high[~dropped]

    def restrict(self, low: Array, high: Array) -> None:
        changed = np.flatnonzero((low != self.low) | (high != self.high))
        self.highs.set_bounds(changed, low[changed].astype(float), high[changed].astype(float))
        self.low, self.high = low, high

    def probe(self, column: int, value: float, iterations: int, budget: Budget) -> float:
        """Roughly the objective with one edge set to a value."""
        columns = np.array([column])
        self.highs.set_bounds(columns, np.array([value]), np.array([value]))
        self.highs.set_options(simplex_iteration_limit=iterations)
        solution = self.highs.solve(budget)
        if not budget.expired:
            self.highs.set_options(simplex_iteration_limit=2**31 - 1)
            self.highs.set_bounds(columns, np.zeros(1), np.ones(1))
        return math.inf if solution.status == "infeasible" else solution.objective


def tour_in(support: Support) -> Array | None:
    """The tour that an LP solution is, if it is one."""
    used = support.values > 0.5
    if used.sum() != support.size or support.values[~used].max(initial=0) > 1e-5:
        return None
    ends = np.r_[support.tails[used], support.heads[used]]
    links = np.roll(ends, support.size)[np.argsort(ends)].reshape(-1, 2).tolist()
    tour = [0, links[0][0]]
    while (city := sum(links[tour[-1]]) - tour[-2]) and len(tour) < support.size:
        tour.append(city)
    return np.array(tour) if len(tour) == support.size else None
