"""The subtour LP of Dantzig, Fulkerson and Johnson, over all pairs, and the models that users can take."""

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.result import Record
from prsolve.core.solver import Run
from prsolve.modeling.linear import LinearModel
from prsolve.problems.tsp.geometry import Landscape
from prsolve.problems.tsp.goals import Goal
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.one_trees import OneTrees
from prsolve.problems.tsp.separation import subtours
from prsolve.problems.tsp.starts import first_tour
from prsolve.problems.tsp.tour_lp import TourLp, add_cut_block, degree_model, tour_in

MOST_CITIES_IN_A_MODEL = 1000
_ASCENT_FROM = 400


def _are_fixed(instance: Tsp, tails: Array, heads: Array) -> Array:
    return np.isin(tails * instance.size + heads, instance.fixed_edges @ (instance.size, 1))


class SubtourLp:
    """Its duals become potentials for the 1-tree, which proves the bound and finds the missing edges."""

    def __init__(self, land: Landscape, tour: Array, run: Run) -> None:
        self.instance, goal = land.instance, Goal(land.instance, tour)
        self.trees, self._scale = OneTrees(land, goal), goal.cost_scale
        if land.size > _ASCENT_FROM:  # it finds most of the missing edges, and a bound to fall back on
            self.trees.ascend(run.part(0.3), 700)
        tails, heads = self.trees.tails, self.trees.heads
        self.lp = TourLp(land.size, tails, heads, self._costs(0), _are_fixed(self.instance, tails, heads))
        self.rounds, self.value = 0, 0.0
        self.tour: Array | None = None
        """The LP's solution, if that is a tour."""

    def _costs(self, first: int) -> Array:
        return self.trees.weights.between(self.trees.tails[first:], self.trees.heads[first:]) * self._scale

    def _potentials(self, duals: Array) -> Array:
        lp, total = self.lp, duals[: self.lp.size].copy()
        for row in np.flatnonzero(duals[lp.size :] > 0):
            members = lp.cuts[lp.rows[row]][0]
            total[members ^ members[self.trees.special]] += duals[lp.size + row]
        return -total / self._scale

    def solve(self, run: Run) -> bool:
        """Return whether it got to the optimum. Otherwise the proof rests on the last duals."""
        lp, trees, duals = self.lp, self.trees, None
        while run.max_steps is None or self.rounds < run.max_steps:
            solving = run.part(at_most=run.budget.remaining - 4 * trees.pricing_seconds)
            solution = lp.solve(solving)
            if solution.status != "optimal" or solution.values is None:
                break
            if solution.duals is None:
                raise InputError(f"the backend {run.backend} gives no duals, which subtour-lp needs")
            self.rounds += 1
            duals, self._support = self._potentials(solution.duals), lp.support(solution.values)
            if solving.budget.expired:
                break
            if run.backend in (None, "highs"):
                lp.retire(solution)
            if lp.add_cuts(subtours(self._support, run.rng)):
                continue
            known = len(trees.tails)
            if (priced := trees.price(duals, run.budget)) is None:
                return False
            if not priced[1] or priced[0] * self._scale >= solution.objective * (1 - 1e-13):
                self.value = float(
                    solution.objective / self._scale / trees.weights.scale * self.instance.unit
                )
                self.tour = tour_in(self._support)
                return True
            lp.add_edges(trees.tails[known:], trees.heads[known:], self._costs(known))
        while duals is not None and (priced := trees.price(duals, run.budget)) and priced[1]:
            pass
        return False

    def fractional(self) -> Record:
        """The edges of positive value, by the cities' names, and their values."""
        _, tails, heads, values = self._support
        return Record(edges=list(zip(*map(self.instance.item_names, (tails, heads)))), values=values)


def model(instance: Tsp, integer: bool) -> LinearModel:
    """All edges, and the subtour constraints that the LP's optimum needs. A flow makes the exact model whole."""
    size = instance.size
    if not 3 <= size <= MOST_CITIES_IN_A_MODEL:
        raise InputError(
            f"the model has a variable for each pair, and takes 3 to {MOST_CITIES_IN_A_MODEL} cities"
        )
    tails, heads = np.triu_indices(size, 1)
    costs = instance.lengths(tails, heads) * float(instance.unit)
    built = degree_model(size, tails, heads, costs, _are_fixed(instance, tails, heads), instance.item_names)
    if size > 3:
        run = Run()
        land = Landscape(instance, run.budget)
        relaxed = SubtourLp(land, land.solution(first_tour(land, "greedy", run)), run)
        relaxed.solve(run)
        add_cut_block(built, [relaxed.lp.cuts[row] for row in relaxed.lp.rows], tails, heads)
    if integer:
        _add_flow(built, instance, tails, heads)
    return built


def _add_flow(built: LinearModel, instance: Tsp, tails: Array, heads: Array) -> None:
    """The first city sends one unit to each other one, along chosen edges only (Gavish and Graves)."""
    size, edges = instance.size, built.variables[0]
    assert edges.labels is not None
    flow = built.add_variables(
        "flow", edges.positions.shape, lower=1 - size, upper=size - 1, labels=edges.labels
    )
    supply = np.r_[size - 1, np.full(size - 1, -1)]
    balance = built.add_constraints(
        "balance", (size,), lower=supply, upper=supply, labels=built.constraints[0].labels
    )
    built.add_terms(balance[np.c_[tails, heads]], flow[:, None], (1, -1))
    for name, direction in (("forward", 1), ("backward", -1)):
        rows = built.add_constraints(name, flow.shape, upper=0, labels=edges.labels)
        built.add_terms(rows[:, None], np.c_[flow, edges.positions], (direction, 1 - size))
