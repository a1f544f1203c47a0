"""What every clustering instance has, as its checker sees it: weights, rescaling and ranges."""

import math
from abc import abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.clustering.rescaling import Rescaling
from prsolve.core.instance import View
from prsolve.core.numbers import Array, Ratio, Rationals
from prsolve.core.uncertainty import Exceptions


class ClusteringView(View):
    item_word = "point"
    weights: Rationals | None
    """Each above 0."""
    rescaling: Rescaling | None
    exceptions: Exceptions | None
    """A pair's key is its client times the number of sites, plus its site. The opening costs come after the pairs."""

    @property
    def has_exceptions(self) -> bool:  # type: ignore[override]
        return self.exceptions is not None

    @property
    def has_ranges(self) -> bool:
        return self.exceptions is not None and bool(
            (self.exceptions.low.units != self.exceptions.high.units).any()
        )

    @abstractmethod
    def plain(self, keys: Array) -> Array:
        """Some distances or opening costs, as floats."""

    def float_ranges(self, keys: Array, plain: Array) -> tuple[Array, Array, Array | bool]:
        """The first arguments of `Uncertainty.float_ends` for some distances or opening costs."""
        return self.exceptions.over_floats(keys, plain) if self.exceptions else (plain, plain, False)

    @cached_property
    def range_factors(self) -> tuple[Fraction, Ratio]:
        """Every range lies between these multiples of its distance."""
        if self.exceptions is None or not self.has_ranges:
            return Fraction(1), Fraction(1)
        plain, error = self.plain(self.exceptions.keys), 1e-9 + 2 * self.input_error
        with np.errstate(all="ignore"):
            low, high = (
                np.nan_to_num(end.floats() / plain, nan=1, posinf=np.inf)
                for end in (self.exceptions.low, self.exceptions.high)
            )
        least, most = min(low.min(), 1) * (1 - error), max(high.max(), 1) * (1 + error)
        return Fraction(f"{least:.12g}"), Fraction(f"{most:.12g}") if most < math.inf else math.inf

    @property
    def default_gamma(self) -> Fraction | None:  # type: ignore[override]
        return Fraction(1) if self.has_ranges else None

    @property
    def total_weight(self) -> Fraction:
        return Fraction(self.size) if self.weights is None else self.weights.total()

    @property
    @abstractmethod
    def paid_weight(self) -> Fraction:
        """No solution's distances, each 1, cost more."""

    @property
    def blur(self) -> float:
        return self.rescaling.blur if self.rescaling else 0.0

    def _extras(self) -> Iterable[str | Array | Rationals]:
        if self.weights is not None:
            yield from ("weights", self.weights)
        if self.exceptions is not None:
            yield from ("exceptions", self.exceptions.keys, self.exceptions.low, self.exceptions.high)
