"""Coordinates that are derived from the user's: standardised columns, and directions for the cosine distance."""

import math
from dataclasses import dataclass

import numpy as np

from prsolve.check.rounding import EPSILON
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array

_DIRECTION_DECIMALS = 13
"""Rounding makes parallel vectors equal."""


@dataclass(frozen=True)
class Rescaling:
    original: Array
    means: Array | None
    deviations: Array | None
    to_directions: bool

    @classmethod
    def of(cls, points: Array, standardize: bool, cosine: bool) -> "Rescaling | None":
        if not standardize:
            return cls(points, None, None, True) if cosine else None
        means = np.array([math.fsum(column.tolist()) for column in points.T]) / len(points)
        variances = np.array([math.fsum(column.tolist()) for column in np.square(points - means).T]) / len(
            points
        )
        return cls(points, means, np.where(np.ptp(points, axis=0) > 0, np.sqrt(variances), 1), cosine)

    def _standardised(self, points: Array) -> Array:
        return points if self.means is None else (points - self.means) / self.deviations

    def applied(self, points: Array) -> Array:
        """Between directions of length √½, the squared distance is the cosine distance."""
        points = self._standardised(points)
        if not self.to_directions:
            return points
        if not (sizes := np.abs(points).max(axis=1, keepdims=True)).all():
            raise InputError(f"point {int(sizes.argmin()) + 1} is all zeros, so it has no cosine distance")
        points = points / sizes
        return np.round(points / np.sqrt(2 * sum(np.square(points).T))[:, None], _DIRECTION_DECIMALS)

    @property
    def blur(self) -> float:
        """How far a derived coordinate may be from its exact value."""
        size = 1.0 if self.deviations is None else float((np.abs(self.original) / self.deviations).max())
        if not self.to_directions:
            return 8 * EPSILON * size**2
        shortest = (
            1.0 if self.deviations is None else np.abs(self._standardised(self.original)).max(axis=1).min()
        )
        return 10.0**-_DIRECTION_DECIMALS + 8 * EPSILON * self.original.shape[1] * size**2 / shortest
