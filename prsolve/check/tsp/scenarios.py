"""A TSP under other distances, as a matrix."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from prsolve.check.checker import require
from prsolve.check.tsp.ranges import Ranges
from prsolve.check.tsp.view import TspView
from prsolve.core.numbers import Array, Rationals
from prsolve.core.scenarios import Scenarios

if TYPE_CHECKING:
    from prsolve.check.tsp.diagram import Diagram

MAX_LISTED = 2500
"""The most cities whose pairs are all listed."""
CEILING = 2**46
"""No entry of a scenario is larger. A tour that is shorter is not favoured by that."""


class TourScenarios(Scenarios[TspView]):
    tour: Array
    """S, whose length sets the scale."""
    swept: "tuple[object, list[Diagram]] | None" = None
    """The last sweep and its diagram after each round, which the prover and the checker both ask for."""

    def __getstate__(self) -> dict[str, object]:
        """Draws travel to other processes without what can be made again."""
        return {name: vars(self)[name] for name in ("view", "uncertainty", "tour")}

    def ranges(self, tour: Array, bits: int, exact_bits: int) -> Ranges:
        return Ranges.around(self.view, self.uncertainty, tour, bits, exact_bits)

    @cached_property
    def listed(self) -> tuple[Array, Array, Fraction]:
        """The matrices of bottoms and tops, rounded inward, and their unit. A narrow range can come out reversed."""
        require(self.view.nodes <= MAX_LISTED, "there are too many cities to list a scenario")
        ranges = self.ranges(self.tour, 32, 42)
        low, high = (
            self.view.tabulated(partial(end, inward=True)).clip(max=CEILING)
            for end in (ranges.low, ranges.high)
        )
        np.fill_diagonal(low, 0)
        np.fill_diagonal(high, 0)
        return low, high, self.view.unit / ranges.scale

    def reweighted(self, units: Array) -> TspView:
        missing = self.view.missing
        matrix = Rationals.reduced(units if missing is None else np.where(missing, 0, units), self.listed[2])
        nowhere, none = np.empty((0, 0)), np.empty(0, np.int64)
        plain = replace(self.view, distance=None, coordinates=nowhere, points=nowhere, ranges=None, held=none)
        return replace(plain, matrix=matrix, unit=matrix.unit, exact=True, tolerance=Fraction(0))

    def corner(self, solution: Array, best: bool, inward: bool) -> TspView:
        assert inward, "the rules that need the whole range use `WorstWeights`"
        own, others = self.listed[:2] if best else self.listed[1::-1]
        units, heads = others.copy(), np.roll(solution, -1)
        units[solution, heads] = units[heads, solution] = own[solution, heads]
        return self.reweighted(units)

    def drawn(self, rng: np.random.Generator) -> TspView:
        low, high, _ = self.listed
        units = np.triu(low + np.rint(rng.random(low.shape) * (high - low)).astype(np.int64), 1)
        return self.reweighted(units + units.T)
