"""The costs of sites, rounded to whole numbers for Lagrangian bounds."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.rounding import EPSILON, spread_of
from prsolve.core.numbers import Array

MAX_COST = 2**47 - 1
"""No cost and no multiplier is larger, so that sums over all clients fit 64 bits."""
MAX_CLIENTS = 2**15
MAX_GRID_PAIRS = 2**29


@dataclass(frozen=True)
class Grid:
    """Costs as whole multiples of `step`, a row per site. Exactly k sites open, or any number if k is None."""

    costs: Array
    opening: Array
    k: int | None
    step: int

    def cost_of(self, assignment: Array) -> int:
        paid = self.costs[assignment, np.arange(len(assignment))]
        return int(paid.sum()) + int(self.opening[np.unique(assignment)].sum())


def _rounded(values: Array, scale: Fraction, error: float, step: int, up: bool) -> Array:
    with np.errstate(over="ignore"):
        if error or scale.denominator > 1:
            slack = error + 4 * EPSILON
            scaled = values * (float(scale) * (1 + slack if up else 1 - slack))
            scaled = np.maximum(np.ceil(scaled), values > 0) if up else np.floor(scaled)
            scaled *= step
        else:
            scaled = values * float(scale * step)
    return np.minimum(scaled, MAX_COST // step * step).astype(np.int64)


def grid_of(
    instance: SitedView, scale: Fraction, step: int, own: Array | None = None, factor: Fraction = Fraction(1)
) -> Grid:
    """Each cost times `scale`, rounded down; what the assignment `own` pays, also times `factor`, up."""
    costs = instance.costs
    clients, sites = costs.shape
    require(
        clients <= MAX_CLIENTS and clients * sites <= MAX_GRID_PAIRS, "the instance is too large for a tree"
    )
    if own is not None:
        factor *= spread_of(costs.input_error)
    in_range = all(1e-290 < each < 1e290 for each in (scale, scale * factor))
    require(in_range and 1 <= step <= 2**30, "the scale or the step is out of range")
    matrix, mirrored = np.empty((sites, clients), np.int64), instance.is_mirrored
    for part, block in costs.strips(costs.clients, costs.sites):
        (matrix if mirrored else matrix.T)[part] = _rounded(block, scale, costs.error, step, False)
    opening = _rounded(costs.opening, scale, costs.error, step, False)
    if own is not None:
        paid = _rounded(costs.pairs(costs.clients, own), scale * factor, costs.error, step, True)
        opening[own] = _rounded(costs.opening[own], scale * factor, costs.error, step, True)
        require(max(paid.max(), opening[own].max()) <= MAX_COST - step, "the scale is too large")
        matrix[own, costs.clients] = paid
        if mirrored:
            matrix[costs.clients, own] = paid
    return Grid(matrix, opening, instance.k, step)


def whole(evidence: Fields, key: str) -> int:
    value = evidence.fraction(key)
    require(value.denominator == 1 and 0 <= value < 2**62, f"{key} is not a whole number in range")
    return int(value)
