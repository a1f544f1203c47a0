"""Gomory's mixed-integer cut of any weighted sum of rows, with the split and the multipliers that prove it.

Each row's value is a variable of its own, so that a weighted sum of rows is an equation. Every variable is measured
from its nearer bound.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack

from prsolve.check.checker import Fields
from prsolve.check.milp.public import Row, derived_row
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.problems.milp.exact.leaves import duals_of, rounded, stated
from prsolve.problems.milp.relaxations.node_lp import NodeLp

_LEAST_FRACTION = 0.005
_LEAST_DEPTH = 1e-4
_MAX_COSINE = 0.9
_COEFFICIENT_BITS = 20
_MULTIPLIER_BITS = 40
_SMALL_FACTORS = np.arange(1, 65)


class SplitCuts:
    def __init__(self, lp: NodeLp, point: Array, weights: csr_array) -> None:
        self.lp, self.point, matrix = lp, point, lp.matrix
        values = np.r_[point, matrix @ point]
        lower = np.r_[lp.lower, lp.row_lower]
        upper = np.r_[lp.upper, lp.row_upper]
        whole_rows = (abs(matrix) @ ~lp.integer == 0) & (lp.program.rows.sizes[lp.rows] < 2**16)
        sign: Array = np.where(upper - values < values - lower, -1, 1)
        free = np.isinf(lower) & np.isinf(upper)
        ends = np.where(free, 0, np.where(sign > 0, lower, upper))
        integer = np.r_[lp.integer, whole_rows] & (ends == np.rint(ends))
        equations = hstack([weights @ matrix, -weights], format="csr")
        self.rows = rows = np.repeat(np.arange(equations.shape[0]), np.diff(equations.indptr))
        variables = equations.indices
        sign, moving = sign[variables], (lower < upper)[variables]
        side = -(equations @ ends)
        self.fraction = (side - np.floor(side)).clip(1e-9, 1 - 1e-9)
        fraction, terms = self.fraction[rows], equations.data * sign
        steps = np.where(integer[variables] & moving, np.ceil(terms - fraction), 0)
        rest = terms - steps
        heights = moving * np.maximum(rest / fraction, -rest / (1 - fraction))

        def like(data: Array) -> csr_array:
            return csr_array((data * sign, variables, equations.indptr), equations.shape)

        self.to_columns = vstack([eye_array(len(point)), matrix], format="csr")
        self.functions, self.splits = like(heights) @ self.to_columns, like(steps)
        self.at = np.floor(side) + self.splits @ ends
        self.sides = like(heights - rest / fraction), like(heights + rest / (1 - fraction))
        self.norms = np.sqrt(self.functions.multiply(self.functions).sum(axis=1)) + 1e-12
        usable = (np.abs(self.fraction - 0.5) < 0.5 - _LEAST_FRACTION) & (np.abs(side) < 1e9)
        usable[rows[free[variables] & (np.abs(rest) > 1e-9)]] = False
        self.depths = usable * (1 - like(heights) @ (values - ends)) / self.norms

    def best(self, most: int, max_length: int) -> Iterator[tuple[Evidence, Row]]:
        """Deep and sparse cuts that are not nearly parallel, as the checker derives them."""
        functions = self.functions
        owners = np.repeat(np.arange(len(self.norms)), np.diff(functions.indptr))
        lengths = np.bincount(owners, np.abs(functions.data) > 1e-7 * self.norms[owners], len(self.norms))
        scores = np.where(
            (self.depths > _LEAST_DEPTH) & (lengths <= max_length), self.depths / (5 + lengths) ** 0.25, 0
        )
        order = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores), 20 * most)]
        functions, norms, open_ = functions[order], self.norms[order], np.ones(len(order), bool)
        for _ in range(most):
            if not open_.any():
                return
            place = int(open_.argmax())
            function = _dense_row(functions, place)
            open_[place] = False
            if cut := self._proven(order[place], function):
                open_ &= functions @ function < _MAX_COSINE * norms * norms[place]
                yield cut

    def _proven(self, index: int, function: Array) -> tuple[Evidence, Row] | None:
        lp, fraction = self.lp, self.fraction[index]
        factor, whole = self._in_whole_numbers(function)
        split = np.rint(_dense_row(self.splits, index) @ self.to_columns)
        sides = []
        for multipliers, weight in zip(self.sides, (1 / fraction, 1 / (1 - fraction))):
            duals = duals_of(lp.program, lp.rows, factor * _dense_row(multipliers, index)[len(function) :])
            exact = rounded(lp.program, duals, _MULTIPLIER_BITS)
            extra = max(1, 2**20 // exact.scale)
            exact = exact._replace(
                weights=[each * extra for each in exact.weights], scale=exact.scale * extra
            )
            sides.append({**stated(exact), "weight": round(factor * weight * exact.scale)})
        cut = {
            **self._sparse(whole),
            "split": {**self._sparse(split), "at": round(self.at[index])},
            "sides": sides,
        }
        try:
            row = derived_row(lp.program, Fields(cut))
        except Refused:  # a free variable was left with a trace of a coefficient
            return None
        return (cut, row) if row[1] - whole @ self.point > _LEAST_DEPTH * np.linalg.norm(whole) else None

    def _in_whole_numbers(self, function: Array) -> tuple[float, Array]:
        """A factor, and the function's multiple rounded so that the bounds absorb the difference cheaply."""
        lp, largest = self.lp, max(np.abs(function).max(), 1e-9)
        sizes = np.unique(np.round(np.abs(function) / largest, 9))
        factor = 2.0**_COEFFICIENT_BITS / largest
        if len(sizes := sizes[sizes > 1e-7]) and lp.integer[np.abs(function) > 1e-7 * largest].all():
            multiples = np.outer(_SMALL_FACTORS, sizes / sizes[0])
            fitting = (np.abs(multiples - np.rint(multiples)).max(axis=1) < 1e-5) & (multiples[:, -1] < 2**16)
            factor = _SMALL_FACTORS[fitting.argmax()] / (sizes[0] * largest) if fitting.any() else factor
        width = lp.upper - lp.lower
        lenience = np.where(width < math.inf, np.minimum(0.01, 0.01 / width.clip(1)), -1e-4 * (function != 0))
        sign = np.where(lp.upper - self.point < self.point - lp.lower, -1, 1)
        return factor, sign * np.ceil(sign * function * factor - lenience)

    def _sparse(self, whole: Array) -> Evidence:
        used = np.flatnonzero(whole)
        return {"columns": self.lp.columns[used].tolist(), "values": list(map(int, whole[used].tolist()))}


def _dense_row(matrix: csr_array, row: int) -> Array:
    dense, span = np.zeros(matrix.shape[1]), slice(matrix.indptr[row], matrix.indptr[row + 1])
    dense[matrix.indices[span]] = matrix.data[span]
    return dense
