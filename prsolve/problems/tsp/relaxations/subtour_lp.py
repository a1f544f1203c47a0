"""The subtour LP of Dantzig, Fulkerson and Johnson (1954), over all pairs."""

from functools import partial
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.result import Record
from prsolve.core.solver import Run
from prsolve.modeling.highs import Highs
from prsolve.modeling.linear import LinearSolution, solve_linear
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.arrays import SpatialIndex
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.relaxations.goals import Goal
from prsolve.problems.tsp.relaxations.held_karp import OneTrees
from prsolve.problems.tsp.relaxations.subtours import subtours
from prsolve.problems.tsp.relaxations.tour_lp import TourLp, add_cut_block, degree_model, tour_in

_ASCENT_FROM = 400
_HIGHS: Any = partial(Highs, scaled=False, presolve="off", simplex_dual_edge_weight_strategy=1)
"""Its sparse pivots suit any number of cities. Devex pricing needs no new weights after a change of rows."""


def are_fixed(instance: Tsp, tails: Array, heads: Array) -> Array:
    return np.isin(tails * instance.nodes + heads, instance.fixed_edges @ (instance.nodes, 1))


class SubtourLp:
    """Its duals become potentials for the 1-tree, which proves the bound and finds the missing edges."""

    def __init__(self, space: SpatialIndex, tour: Array, run: Run) -> None:
        self.instance, goal = space.instance, Goal(space.instance, tour)
        self.trees, self._scale = OneTrees(space, goal), goal.cost_scale
        if space.size > _ASCENT_FROM:  # it finds most of the missing edges, and a bound to fall back on
            self.trees.ascend(run.part(schedule.ASCENT_BEFORE_LP), 700)
        tails, heads = self.trees.tails, self.trees.heads
        self.lp = TourLp(
            space.size, tails, heads, self._costs(0), are_fixed(self.instance, tails, heads), _HIGHS
        )
        self.rounds, self.value = 0, 0.0
        self.tour: Array | None = None
        """The LP's solution, if that is a tour."""

    def _costs(self, first: int) -> Array:
        return self.trees.weights.between(self.trees.tails[first:], self.trees.heads[first:]) * self._scale

    def _potentials(self, duals: Array) -> Array:
        lp, total = self.lp, duals[: self.lp.size].copy()
        for row in np.flatnonzero(duals[lp.size :] > 0):
            members = lp.cuts[lp.rows[row]][0] > 0
            total[members ^ members[self.trees.special]] += duals[lp.size + row]
        return -total / self._scale

    def _optimum(self, run: Run) -> LinearSolution:
        lp, instance = self.lp, self.instance
        if run.backend in (None, "highs"):
            return lp.solve(run.budget)
        fixed = are_fixed(instance, lp.tails, lp.heads)
        model = degree_model(lp.size, lp.tails, lp.heads, lp.costs, fixed, np.ndarray.tolist)
        add_cut_block(model, [lp.cuts[row] for row in lp.rows], lp.tails, lp.heads)
        return solve_linear(model, run)

    def solve(self, run: Run) -> bool:
        """Return whether it got to the optimum. Otherwise the proof rests on the last duals."""
        lp, trees, duals = self.lp, self.trees, None
        while run.max_steps is None or self.rounds < run.max_steps:
            solving = run.part(at_most=run.budget.remaining - 4 * trees.pricing_seconds)
            solution = self._optimum(solving)
            if solution.status != "optimal" or solution.values is None:
                break
            if solution.duals is None:
                raise InputError(f"the backend {run.backend} gives no duals, which subtour-lp needs")
            self.rounds += 1
            duals, self._support = self._potentials(solution.duals), lp.support(solution.values)
            if solving.budget.expired:
                break
            if run.backend in (None, "highs"):
                lp.retire()
            if lp.activate(lp.cuts.add(subtours(self._support, run.rng, 3))):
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
        legs = self.instance.is_leg(tails, heads)
        ends = (heads[legs], tails[legs]) if self.instance.is_one_way else (tails[legs], heads[legs])
        return Record(edges=list(zip(*map(self.instance.node_names, ends))), values=values[legs])
