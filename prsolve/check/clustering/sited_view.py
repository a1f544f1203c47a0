"""A clustering instance whose centres are sites, as its checker sees it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.clustering.costs import Costs, MatrixCosts, PointCosts
from prsolve.check.clustering.items import Clients, Members
from prsolve.check.clustering.rescaling import Rescaling
from prsolve.check.clustering.view import ClusteringView
from prsolve.check.clustering.weighted_costs import WeightedCosts
from prsolve.core.distances import DISTANCES, Distance
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.core.uncertainty import Exceptions


@dataclass(eq=False, repr=False)
class SitedView(ClusteringView):
    """A problem whose centres come from a finite set of sites. A solution gives each point its site.

    If it is `self_served`, the sites are the points, exactly k are used, and each serves itself.
    Otherwise at most k are used.
    """

    problem: str
    names: Names
    site_names: Names
    k: Any
    coordinates: Array | None = None
    distance: Distance = DISTANCES["euclidean"]
    entries: Rationals | None = None
    opening_costs: Rationals | None = None
    input: dict[str, Any] = field(default_factory=dict)
    resolved_options: dict[str, Any] = field(default_factory=dict)
    own_sites: bool = False
    """Whether the sites are other places than the points."""
    site_coordinates: Array | None = None
    forbidden: Array | None = None
    """By client and site."""
    weights: Rationals | None = None
    rescaling: Rescaling | None = None
    exceptions: Exceptions | None = None

    def __post_init__(self) -> None:
        euclidean = self.coordinates is not None and self.distance.name == "euclidean"
        self.degree: int = 2 if self.problem == "kmeans-discrete" else 1
        self.power = 2 if self.by_radius and euclidean and self.weights is None else self.degree
        """Costs are distances to this power. Squares spare k-center the rounding of square roots."""
        self.costs = self._priced(self.power, self.opening_costs, self.weights, self.forbidden)
        self.tolerance = self.costs.tolerance
        self.self_served = self.k is not None and not self.own_sites
        self.items_fix_cost = not self.self_served

    def _priced(
        self, power: int, opening: Rationals | None, weights: Rationals | None, forbidden: Array | None
    ) -> Costs:
        if weights is None and forbidden is None and self.site_coordinates is None:
            return self._plain(power, opening)
        offset = 0 if self.site_coordinates is None else self.size
        return WeightedCosts(
            self._plain(power, None), offset, weights, opening, forbidden, not self.by_radius
        )

    def _plain(self, power: int, opening: Rationals | None) -> Costs:
        if self.entries is not None or self.coordinates is None:
            return MatrixCosts(self.entries, opening, power, not self.by_radius)  # type: ignore[arg-type]
        points = (
            self.coordinates
            if self.site_coordinates is None
            else np.vstack([self.coordinates, self.site_coordinates])
        )
        return PointCosts(points, self.distance, opening, power, not self.by_radius, self.blur)

    @cached_property
    def distances(self) -> Costs:
        return self._priced(1, None, None, None)

    @property
    def is_mirrored(self) -> bool:
        """Whether the two directions between two points are one distance, with one error."""
        return self.self_served and self.costs.symmetric

    @property
    def paid_weight(self) -> Fraction:
        if self.by_radius:
            return Fraction(1) if self.weights is None else self.weights.value(self.weights.units.argmax())
        return self.total_weight + (0 if self.opening_costs is None else len(self.site_names))

    def plain(self, keys: Array) -> Array:
        clients, sites = np.divmod(keys, len(self.site_names))
        values = self.distances.pairs(clients % self.size, sites) * float(self.distances.unit)
        return (
            values
            if self.opening_costs is None
            else np.where(clients < self.size, values, self.opening_costs.floats()[sites])
        )

    def items(self, solution: Array) -> Clients:
        return (Members if self.self_served else Clients)(solution, self.item_names, self.site_names)

    def fault_in(self, assignment: Array) -> str | None:
        """Why an assignment to existing sites is no solution."""
        centres = np.flatnonzero(np.bincount(assignment))
        if self.k is not None and (len(centres) > self.k or (self.self_served and len(centres) < self.k)):
            return f"the solution has {len(centres)} centres, but k is {self.k}"
        if self.self_served and (assignment[centres] != centres).any():
            return "a centre lies outside its own cluster"
        if self.forbidden is not None and (barred := self.forbidden[np.arange(self.size), assignment]).any():
            client = int(barred.argmax())
            return f"{self.names[client]} cannot be served from {self.site_names[int(assignment[client])]}"
        return None

    @property
    def by_radius(self) -> bool:
        return self.problem == "kcenter"

    @property
    def input_error(self) -> float:
        return self.costs.input_error

    @cached_property
    def _root_step(self) -> Fraction:
        """If exact costs are squared radii: a step so fine that different radii never round alike."""
        if not self.by_radius or self.power == 1 or self.costs.error:
            return Fraction(0)
        return Fraction(*map(math.isqrt, self.costs.unit.as_integer_ratio())) / 2**80

    def value(self, cost: Fraction) -> Fraction:
        """The radius or sum that a cost, already times its unit, stands for. An exact one is rounded down."""
        if not self.by_radius or self.power == 1:
            return cost
        if self._root_step:
            return math.isqrt(cost // self._root_step**2) * self._root_step
        root = Fraction(*map(math.isqrt, cost.as_integer_ratio()))
        return root if root**2 == cost else Fraction(math.sqrt(cost))  # within the error of the costs

    def rounding_in(self, value: Fraction) -> Fraction:
        return self._root_step if self._root_step and value**2 % self.costs.unit else Fraction(0)

    def cost(self, assignment: Array) -> Fraction:
        value = self.value(self.costs.largest(assignment) if self.by_radius else self.costs.total(assignment))
        return value + self.rounding_in(value)

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {self.k or 0} {'matrix' if self.coordinates is None else self.distance.name}"
        if self.coordinates is not None:
            yield self.coordinates + 0.0
        elif self.entries is not None:
            yield self.entries.floats() + 0.0 if self.costs.precise.error and self.tolerance else self.entries
        if self.opening_costs is not None:
            yield self.opening_costs
        if self.own_sites and self.k is not None:
            yield "own sites"
        if self.site_coordinates is not None:
            yield self.site_coordinates + 0.0
        if self.forbidden is not None:
            yield from ("forbidden", np.flatnonzero(self.forbidden))
        yield from self._extras()
