"""The problems with sites under other distances. A scenario is a plain matrix of costs, with opening costs last."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import TypeVar

import numpy as np

from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.rounding import EPSILON
from prsolve.core.numbers import Array, Rationals, joined, magnitude
from prsolve.core.scenarios import ListedScenarios

MAX_SCENARIO_PAIRS = 4_000_000
_MAX_LISTED_SETS = 5000
_MAX_EXACT_PAIRS = 300_000
_ROOM = 2**52
_SOLUTION_ROOM = 2**41
"""Trees are exact on solutions that cost no more."""

Ends = tuple[Rationals, Rationals]


def assignments(allowed: Array, sites: Array) -> Array:
    """Every way to send each client to one of its allowed sites, a row each. `allowed` has a row per site."""
    rows = np.zeros((1, 0), np.int64)
    for column in allowed.T:
        choices = sites[column]
        rows = np.c_[np.repeat(rows, len(choices), axis=0), np.tile(choices, len(rows))]
    return rows


ViewType = TypeVar("ViewType", bound=SitedView)


class SiteScenarios(ListedScenarios[ViewType]):
    @cached_property
    def _shape(self) -> tuple[int, int]:
        return self.view.costs.shape

    def given(self) -> tuple[Rationals, Rationals, Array | bool]:
        """Where the distances are exact."""
        view = self.view
        distances = Rationals(view.distances.matrix().astype(np.int64).ravel(), view.distances.unit)
        parts = joined(distances, self._opening)
        plain = Rationals(np.concatenate([part.units for part in parts]), parts[0].unit)
        low, high, held = (
            view.exceptions.over(np.arange(len(plain)), plain) if view.exceptions else (plain, plain, False)
        )
        return low, high, held | self._fixed

    @cached_property
    def _opening(self) -> Rationals:
        return self.view.opening_costs or Rationals(np.zeros(self._shape[1], np.int64))

    @cached_property
    def _fixed(self) -> Array:
        """The numbers that no error concerns: a point's distance to itself, and absent opening costs."""
        pairs = np.eye(*self._shape, dtype=bool) & self.view.self_served
        return np.r_[pairs.ravel(), np.full(self._shape[1], self.view.opening_costs is None)]

    @cached_property
    def _exact(self) -> Ends | None:
        view, (clients, sites), rule = self.view, self._shape, self.uncertainty
        if view.tolerance or clients * sites > _MAX_EXACT_PAIRS:
            return None
        weights = view.weights or Rationals.ones(clients)
        if not view.distances.error:
            ends = [(end.units.astype(object), end.unit) for end in rule.ends(*self.given())]
            pairs = [
                Rationals(
                    (units[:-sites].reshape(clients, -1) ** view.degree * weights.units[:, None]).ravel(),
                    unit**view.degree * weights.unit,
                )
                for units, unit in ends
            ]
            openings = [Rationals(units[-sites:], unit) for units, unit in ends]
        elif view.degree == 2 and not (view.costs.error or rule.error_abs or view.exceptions):
            squares = view.costs.matrix().astype(np.int64).ravel()
            pairs = [
                Rationals(squares * (each > 0), view.costs.unit * (each**2 or 1))
                for each in (rule.shrink, rule.stretch)
            ]
            openings = [self._opening] * 2
        else:
            return None
        parts = joined(pairs[0], openings[0], pairs[1], openings[1])
        both = Rationals.reduced(np.concatenate([part.units for part in parts]).reshape(2, -1), parts[0].unit)
        return (both[0], both[1]) if magnitude(both.units) * (clients + sites) < _ROOM else None

    def _rounded_ends(self, inward: bool) -> Ends:
        """Whole numbers outside the ranges, or inside them. Ranges too narrow for that come out reversed."""
        view, (clients, sites), sign = self.view, self._shape, -1 if inward else 1
        distances = view.distances
        plain = np.r_[distances.matrix().ravel() * float(distances.unit), self._opening.floats()]
        low, high, held = view.float_ranges(np.arange(len(plain)), plain)
        error = sign * (distances.error + distances.input_error + 8 * EPSILON)
        ends = self.uncertainty.float_ends(
            low * (1 - error), high * (1 + error), held | self._fixed, inward=inward
        )
        for end in ends:
            end[:-sites] **= view.degree
            end[:-sites] *= 1 if view.weights is None else np.repeat(view.weights.floats(), sites)
        dearest = plain[:-sites].reshape(clients, sites) * float(self.uncertainty.stretch) + float(
            self.uncertainty.error_abs
        )
        if view.weights is None and not view.by_radius and view.forbidden is None:
            one_site = (dearest**view.degree).sum(axis=0).min() + plain[-sites:].max() * float(
                self.uncertainty.stretch
            )
        else:
            one_site = ends[1][:-sites].reshape(clients, sites).max(axis=1).sum() + ends[1][-sites:].sum()
        room = _ROOM if view.forbidden is None else _ROOM / 128 / clients
        unit = 2.0 ** math.ceil(
            math.log2(max(one_site / _SOLUTION_ROOM, ends[1].max() * (clients + sites) / room, 1e-300))
        )
        down, up = (np.ceil, np.floor) if inward else (np.floor, np.ceil)
        bottom = down(ends[0] / unit * (1 - sign * 8 * EPSILON))
        top = up(ends[1] / unit * (1 + sign * 8 * EPSILON))
        return Rationals(bottom.astype(np.int64), Fraction(unit)), Rationals(
            top.astype(np.int64), Fraction(unit)
        )

    @cached_property
    def ends(self) -> Ends:
        return self._exact or self._rounded_ends(inward=False)

    @cached_property
    def _short_ends(self) -> Ends:
        return self._exact or self._rounded_ends(inward=True)

    @property
    def is_exact(self) -> bool:
        return self._exact is not None

    def tables(self, inward: bool = False) -> tuple[Array, Array, Array, Array]:
        """The least and greatest costs, a row per site and infinite where forbidden; then those of opening."""
        (clients, sites), forbidden = self._shape, self.view.forbidden
        low, high = (end.units.astype(float) for end in (self._short_ends if inward else self.ends))
        pairs = (end[:-sites].reshape(clients, sites) for end in (low, high))
        bottom, top = (
            np.ascontiguousarray((each if forbidden is None else np.where(forbidden, np.inf, each)).T)
            for each in pairs
        )
        return bottom, top, low[-sites:], high[-sites:]

    def unit(self, inward: bool = False) -> Fraction:
        return (self._short_ends if inward else self.ends)[0].unit

    def pairs_used(self, clients: Array, sites: Array) -> Array:
        """A truth value per weight. The two directions of a symmetric distance are one weight."""
        used = np.zeros(self._shape, bool)
        used[clients, sites] = True
        return np.r_[
            (used | used.T if self.view.is_mirrored else used).ravel(), np.zeros(self._shape[1], bool)
        ]

    def uses(self, solution: Array) -> Array:
        used = self.pairs_used(np.arange(len(solution)), solution)
        used[math.prod(self._shape) + solution] = True
        return used

    def raising(self, raised: Array, inward: bool) -> ViewType:
        """The scenario with some weights at the top of their ranges, and the others at the bottom."""
        low, high = self._short_ends if inward else self.ends
        return self.reweighted(Rationals.reduced(np.where(raised, high.units, low.units), low.unit))

    def reweighted(self, weights: Rationals) -> ViewType:
        view, sites = self.view, self._shape[1]
        pairs = weights.units[:-sites].reshape(self._shape)
        return replace(
            view,
            problem="kmedian" if view.problem == "kmeans-discrete" else view.problem,
            entries=Rationals(pairs, weights.unit),
            opening_costs=None if view.opening_costs is None else weights[-sites:],
            coordinates=None,
            site_coordinates=None,
            rescaling=None,
            weights=None,
            exceptions=None,
        )

    def drawn(self, rng: np.random.Generator) -> ViewType:
        low, high = self._short_ends
        (clients, sites), top = self._shape, magnitude(high.units)
        finer = 2 ** min(max(_SOLUTION_ROOM.bit_length() - (top * (clients + sites)).bit_length() - 1, 0), 16)
        shares = rng.random(len(low))
        if self.view.is_mirrored:
            square = shares[:-sites].reshape(self._shape)
            square[:] = np.triu(square) + np.triu(square, 1).T
        bottom, ceiling = (end.units.astype(float) ** (1 / (self.view.degree or 1)) for end in (low, high))
        values = (bottom + shares * (ceiling - bottom)) ** self.view.degree
        units = np.clip(np.rint(values * finer).astype(np.int64), low.units * finer, high.units * finer)
        return self.reweighted(Rationals(units, low.unit / finer))

    def solutions(self, solution: Array, stable: Array, limit: int) -> Array | None:
        """Only those that can be optimal by the look of each client alone, and of the total."""
        view, sites = self.view, self._shape[1]
        count = math.comb(sites, view.k) if view.self_served else 2 ** min(sites, 60)
        if view.by_radius or not self.is_exact or count > _MAX_LISTED_SETS:
            return None
        low, high, least_opening, most_opening = self.tables()
        sizes = [view.k] if view.self_served else range(1, min(view.k or sites, sites) + 1)
        sets = [np.array(each) for size in sizes for each in combinations(range(sites), size)]
        ceiling = min(high[each].min(axis=0).sum() + most_opening[each].sum() for each in sets)
        found, room = [], limit
        for chosen in sets:
            if low[chosen].min(axis=0).sum() + least_opening[chosen].sum() <= ceiling:
                allowed = low[chosen] <= high[chosen].min(axis=0)
                if view.self_served:
                    allowed[:, chosen] = np.eye(len(chosen), dtype=bool)
                if (room := room - math.prod(allowed.sum(axis=0).tolist())) < 0:
                    return None
                rows = assignments(allowed, chosen)
                found.append(rows[(rows[:, :, None] == chosen).any(axis=1).all(axis=1)])
        return np.concatenate(found)
