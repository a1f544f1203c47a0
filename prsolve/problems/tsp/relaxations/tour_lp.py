"""The LP over some of the edges, with the degree equations and a changing list of cuts."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from prsolve.check.tsp.public import MAX_WEIGHT, Cut, Dual, in_range, in_tour, least_crossings
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.modeling.highs import Highs
from prsolve.modeling.linear import LinearModel, LinearSolution, solve_linear
from prsolve.problems.tsp.relaxations.separation import TINY, Support

_IDLE_ROUNDS = 6
_DEVEX = 1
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


def cut_rows(cuts: Sequence[Cut], tails: Array, heads: Array) -> tuple[Array, Array, Array]:
    """The cuts' coefficients on some edges: a cut, an edge and how many of its sets the edge leaves."""
    parts = [(np.empty(0, np.int64),) * 3]
    for row, cut in enumerate(cuts):
        crossings = (cut.take(tails, axis=1) ^ cut.take(heads, axis=1)).sum(axis=0)
        columns = np.flatnonzero(crossings)
        parts.append((np.full(len(columns), row), columns, crossings[columns]))
    rows, columns, values = map(np.concatenate, zip(*parts))
    return rows, columns, values.astype(np.float64)


def add_cut_block(model: LinearModel, cuts: Sequence[Cut], tails: Array, heads: Array) -> None:
    rows, columns, values = cut_rows(cuts, tails, heads)
    block = model.add_constraints("subtour", (len(cuts),), lower=list(map(least_crossings, cuts)))
    model.add_terms(block[rows], columns, values)


def cut_fields(cuts: Sequence[Cut], size: int) -> Evidence:
    sets = np.concatenate([np.empty((0, size), bool), *cuts])
    sizes = np.array(list(map(len, cuts)), np.int64)
    return {"members": np.nonzero(sets)[1], "set_sizes": sets.sum(axis=1), "cut_sizes": sizes}


class TourLp:
    """The rows after the degrees are listed in `rows`: a cut by its number, or the banned tour t as ~t."""

    def __init__(self, size: int, tails: Array, heads: Array, costs: Array, fixed: Array) -> None:
        self.size, self.tails, self.heads, self.costs = size, tails, heads, costs
        self.low, self.high = fixed.astype(bool), np.ones(len(tails), bool)
        self.cuts: list[Cut] = []
        self.rows = np.empty(0, np.int64)
        self._banned: list[Array] = []
        self._idle = np.empty(0, np.int64)
        self._numbers: dict[bytes, int] = {}
        self.highs = Highs(
            self._model(), scaled=False, presolve="off", simplex_dual_edge_weight_strategy=_DEVEX
        )

    def _model(self) -> LinearModel:
        return degree_model(self.size, self.tails, self.heads, self.costs, self.low, np.ndarray.tolist)

    def solve(self, run: Run) -> LinearSolution:
        if run.backend in (None, "highs"):
            return self.highs.solve(run.budget)
        model = self._model()
        add_cut_block(model, [self.cuts[row] for row in self.rows], self.tails, self.heads)
        return solve_linear(model, run)

    def duals(self, solution: LinearSolution, scale: float) -> Iterator[Dual]:
        """For the costs over `scale`. An infeasible LP gives a ray, whose sign is tried both ways."""
        ray = solution.status != "optimal"
        if ray:
            direction = self.highs.dual_ray()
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

    def _entries(self, rows: Array, tails: Array, heads: Array) -> tuple[Array, Array, Array]:
        positions = np.flatnonzero(rows >= 0)
        found, columns, values = cut_rows([self.cuts[row] for row in rows[positions]], tails, heads)
        parts = [(positions[found], columns, values)]
        for position in np.flatnonzero(rows < 0):
            columns = np.flatnonzero(in_tour(self._banned[~rows[position]], tails, heads))
            parts.append((np.full(len(columns), position), columns, np.full(len(columns), -1.0)))
        return tuple(map(np.concatenate, zip(*parts)))  # type: ignore[return-value]

    def activate(self, rows: Array) -> None:
        positions, columns, values = self._entries(rows, self.tails, self.heads)
        lower = np.array(
            [least_crossings(self.cuts[row]) if row >= 0 else 2 - self.size for row in rows], float
        )
        starts = np.searchsorted(positions, np.arange(len(rows) + 1))
        self.highs.add_rows(lower, np.full(len(rows), math.inf), starts, columns, values)
        self.rows, self._idle = np.r_[self.rows, rows], np.r_[self._idle, np.zeros(len(rows), np.int64)]

    def add_cuts(self, cuts: Sequence[Cut]) -> int:
        """Return how many of them the LP did not have."""
        numbers = set()
        for cut in cuts:
            if 2 * np.count_nonzero(cut[0]) > self.size:
                cut[0] = ~cut[0]
            key = b"".join(sorted(map(bytes, np.packbits(cut, axis=1))))
            numbers.add(number := self._numbers.setdefault(key, len(self.cuts)))
            if number == len(self.cuts):
                self.cuts.append(cut)
        if fresh := sorted(numbers - set(self.rows.tolist())):
            self.activate(np.array(fresh))
        return len(fresh)

    def ban(self, following: Array) -> None:
        self._banned.append(following)
        self.activate(np.array([-len(self._banned)]))

    def retire(self, solution: LinearSolution) -> None:
        """Drop the cuts that have been slack for a while."""
        assert solution.duals is not None
        self._idle = np.where((solution.duals[self.size :] > 0) | (self.rows < 0), 0, self._idle + 1)
        stale = self._idle > _IDLE_ROUNDS
        if stale.sum() > 10:
            floors = [least_crossings(self.cuts[row]) for row in self.rows[stale]]
            stale[stale] = np.array(self.highs.solver.getSolution().row_value)[self.size :][stale] > np.add(
                floors, 1e-5
            )
            self.highs.delete_rows(self.size + np.flatnonzero(stale))
            self.rows, self._idle = self.rows[~stale], self._idle[~stale]

    def add_edges(self, tails: Array, heads: Array, costs: Array) -> None:
        count = len(tails)
        rows, columns, values = self._entries(self.rows, tails, heads)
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
