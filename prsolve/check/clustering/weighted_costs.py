"""Costs for clients with weights, for sites that are not the clients, and for pairs that are forbidden."""

from fractions import Fraction

import numpy as np

from prsolve.check.clustering.costs import EXACT_ROOM, Costs
from prsolve.check.rounding import EPSILON
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals, joined, magnitude

_PROHIBITIVE = 64
"""A forbidden pair costs this many times what any feasible solution does. No solution may use it."""


class WeightedCosts(Costs):
    """Each of the `plain` costs times its client's weight. There, the sites come after `offset` other points."""

    symmetric = False

    def __init__(
        self,
        plain: Costs,
        offset: int,
        weights: Rationals | None,
        opening: Rationals | None,
        forbidden: Array | None,
        summed: bool,
    ) -> None:
        self.plain, self.offset, self.forbidden = plain, offset, forbidden
        self.shape = clients, sites = offset or plain.shape[0], plain.shape[1] - offset
        weights = weights or Rationals.ones(clients)
        opening = opening or Rationals(np.zeros(sites, np.int64))
        factors, fees = joined(Rationals(weights.units, weights.unit * plain.unit), opening)
        self.dearest = float(
            plain.dearest * (factors.units.sum() if summed else magnitude(factors.units)) + fees.units.sum()
        )
        reach = 2 * self.dearest * (1 if forbidden is None else _PROHIBITIVE * (clients if summed else 1))
        if not (plain.error or weights.tolerance or opening.tolerance) and reach < EXACT_ROOM:
            self.weights, self.opening = factors.units.astype(float), fees.units.astype(float)
            self.unit, self.error, self.tolerance = factors.unit, 0.0, Fraction(0)
        else:
            self.weights, self.opening = weights.floats(), opening.floats() / float(plain.unit)
            self.unit, self.error, self.tolerance = plain.unit, plain.error + 4 * EPSILON, FLOAT_TOLERANCE
            self.dearest = float(plain.dearest * self.weights.sum() + self.opening.sum())
        if forbidden is not None:
            self.prohibitive = _PROHIBITIVE * (self.dearest or 1)

    @property
    def input_error(self) -> float:
        return self.plain.input_error

    def pairs(self, clients: Array, sites: Array) -> Array:
        costs = self.plain.pairs(clients, sites + self.offset) * self.weights[clients]
        return (
            costs
            if self.forbidden is None
            else np.where(self.forbidden[clients, sites], self.prohibitive, costs)
        )
