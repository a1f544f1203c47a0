import copy
import math

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csc_array, csr_array

from prsolve.core.budget import Budget
from prsolve.modeling.dual_simplex import DualSimplex
from prsolve.modeling.linear_model import LinearModel


class Mirrored:
    """The same LP in the engine and as dense arrays."""

    def __init__(self, rng, width, height):
        self.rng, self.costs = rng, rng.integers(-3, 9, width) * 1000.0
        self.inside = rng.random(width)
        self.matrix, self.floors = np.empty((0, width)), np.empty(0)
        model = LinearModel("mirrored")
        model.add_variables("x", (width,), cost=self.costs, lower=0, upper=1)
        self.engine = DualSimplex(model)
        self.add_rows(height)

    def entries(self, *shape):
        return self.rng.integers(-2, 3, shape) * (self.rng.random(shape) < 0.25) * 1.0

    def add_rows(self, count):
        rows = csr_array(dense := self.entries(count, len(self.costs)))
        floors = np.floor(dense @ self.inside)
        self.engine.add_rows(floors, np.full(count, math.inf), rows.indptr, rows.indices, rows.data)
        self.matrix, self.floors = np.vstack([self.matrix, dense]), np.r_[self.floors, floors]

    def add_columns(self, count):
        columns, costs = csc_array(dense := self.entries(len(self.floors), count)), np.full(count, -500.0)
        self.engine.add_columns(
            costs, 0 * costs, 0 * costs + 1, columns.indptr, columns.indices, columns.data
        )
        self.matrix, self.costs = np.hstack([self.matrix, dense]), np.r_[self.costs, costs]
        self.inside = np.r_[self.inside, np.zeros(count)]

    def delete_columns(self, count):
        self.engine.delete_columns(gone := self.rng.permutation(len(self.costs))[:count])
        self.matrix = np.delete(self.matrix, gone, axis=1)
        self.costs, self.inside = np.delete(self.costs, gone), np.delete(self.inside, gone)

    def delete_rows(self, count):
        self.engine.delete_rows(gone := np.flatnonzero(self.engine.slack_rows())[:count])
        self.matrix, self.floors = np.delete(self.matrix, gone, axis=0), np.delete(self.floors, gone)

    def optimum(self, bounds=(0, 1)):
        found = linprog(self.costs, -self.matrix, -self.floors, bounds=bounds)
        return found.fun if found.success else math.inf


@pytest.mark.parametrize(("width", "height", "seeds"), [(8, 6, 30), (150, 120, 2)])
def test_each_change_leaves_the_optimum_that_highs_finds_or_a_ray(width, height, seeds):
    for seed in range(seeds):
        lp = Mirrored(rng := np.random.default_rng(seed), width, height)
        for change in lp.add_rows, lp.add_columns, lp.delete_rows, lp.add_rows, lp.delete_columns:
            lp.engine.solve(Budget())
            change(int(rng.integers(1, height // 2)))
            solution = lp.engine.solve(Budget())
            assert solution.objective == pytest.approx(lp.optimum(), abs=1e-4)
            costs, duals = (0, lp.engine.dual_ray()) if solution.duals is None else (lp.costs, solution.duals)
            bound = duals.clip(0) @ lp.floors + np.minimum(costs - duals.clip(0) @ lp.matrix, 0).sum()
            assert (
                bound > 0 if solution.duals is None else bound == pytest.approx(solution.objective, abs=1e-4)
            )


def test_probes_and_cutoffs_bound_the_optimum_and_leave_the_lp_alone():
    lp = Mirrored(np.random.default_rng(0), 40, 30)
    assert lp.optimum() - 500 <= copy.copy(lp.engine).solve(Budget(), lp.optimum() - 500).objective
    solution = lp.engine.solve(Budget())
    gaps = [(column, 0.0, 1.0) for column in np.flatnonzero(abs(solution.values - 0.5) < 0.49)]
    short, full = (lp.engine.probe(gaps, pivots, math.inf) for pivots in (1, 70))
    for (column, *_), found in zip(gaps, full):
        sides = [[(side, side) if each == column else (0, 1) for each in range(40)] for side in (0, 1)]
        assert found == pytest.approx(list(map(lp.optimum, sides)))
    assert len(gaps) and (solution.objective <= short).all() and (short <= full + 1e-6).all()
    assert lp.engine.solve(Budget()).objective == pytest.approx(solution.objective)
