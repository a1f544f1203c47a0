"""A program in floats, scaled by powers of two, for the solvers that cannot do better."""

from dataclasses import dataclass

import numpy as np

from prsolve.check.milp.public import Program, Rows
from prsolve.core.numbers import Array
from prsolve.modeling.linear_model import LinearModel, cost_scale

MODEL_BITS = 24


def floats(exact: Array) -> Array:
    return exact.astype(np.float64)


def row_of_entries(rows: Rows) -> Array:
    return np.repeat(np.arange(len(rows)), np.diff(rows.starts))


def row_scales(rows: Rows, top_bits: Array | int = MODEL_BITS) -> Array:
    """What takes each row's least coefficient to about 1, unless the largest would then exceed 2^top_bits."""
    smallest = rows.sizes.copy()
    np.minimum.at(smallest, row_of_entries(rows), np.abs(floats(rows.values)))
    return 2.0 ** -np.maximum(np.floor(np.log2(smallest)), np.ceil(np.log2(rows.sizes)) - top_bits)


@dataclass(frozen=True)
class Scaled:
    model: LinearModel
    row_scales: Array
    cost_scale: float

    def exact_duals(self, duals: Array) -> Array:
        """The model's duals as multipliers of the program's own rows."""
        return duals * self.row_scales / self.cost_scale


def scaled(program: Program) -> Scaled:
    rows, cost = program.rows, floats(program.cost)
    scales, scale, model = row_scales(rows), cost_scale(cost), LinearModel("milp")
    lower, upper = floats(program.lower), floats(program.upper)
    model.add_variables("x", cost.shape, cost=cost * scale, integer=program.integer, lower=lower, upper=upper)
    model.add_constraints(
        "row", scales.shape, lower=floats(rows.lower) * scales, upper=floats(rows.upper) * scales
    )
    entries = row_of_entries(rows)
    model.add_terms(entries, rows.columns, floats(rows.values) * scales[entries])
    return Scaled(model, scales, scale)
