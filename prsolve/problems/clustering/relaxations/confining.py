"""Evidence from prices for free k-means: a bound, and balls that confine the means of every cheap partition."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.clustering.public import (
    MAX_MOMENT_CLUSTERS,
    MAX_MOMENT_WORK,
    MAX_SEPARATION_WORK,
    Balls,
    Clusters,
    Confinement,
    Moments,
    Savings,
    budget_of,
    by_averaging,
    moment_work,
    spacings_of,
    sure_points,
)
from prsolve.core.distances import DISTANCES
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.relaxations.price_ascent import PriceAscent

_SEPARATED_PER_SECOND = 1e8
_MAX_SPREAD_DIMENSIONS = 5.5
SAFE = 1 + 1e-7
"""Evidence is made for a budget this much larger, so that other machines confirm it too."""


def short(values: Array) -> Array:
    """Seven digits keep a certificate small."""
    scales = 10.0 ** (6 - np.floor(np.log10(np.maximum(values, 1e-200))))
    return np.rint(values * scales) / scales


def suits_boxes(clusters: Clusters) -> bool:
    """Whether the clusters spread along few enough axes. Those that are narrow are seldom split."""
    spreads = np.sqrt(np.square(clusters.offsets[:: len(clusters.labels) // 5000 + 1]).mean(axis=0))
    wide = np.minimum(4 * spreads / (spreads.max() or 1), 1).sum()
    return bool(1e-200 < clusters.scatter < 1e200 and wide <= _MAX_SPREAD_DIMENSIONS)


def lagrangian_evidence(clusters: Clusters, ascent: PriceAscent, run: Run) -> Evidence | None:
    """The finest tolerance at which there is time for the search of boxes, and for the checker's."""
    prices, level = ascent.stated()
    savings, found = Savings(clusters.points, clusters.weights, short(prices)), None
    finest = max(ascent.gap / 8, 1e-7)
    shares = [share for share in (0.02, 0.008, 0.003) if share > 2 * finest and len(prices) > 1000]
    took = np.inf
    for share in (*shares, finest):
        if share > finest and run.budget.remaining > 25 * took:
            continue
        budget, tolerance = run.budget.part(schedule.BOXES), share * clusters.scatter / clusters.k
        savings.work, savings.stop = 0, lambda: budget.expired  # noqa: B023
        ceiling = savings.ceiling(level, tolerance)
        if (value := savings.bound(clusters.k, ceiling) / SAFE) <= 0:
            break
        leaf = {"prices": savings.prices, "tolls": np.zeros(0), "ceiling": np.array([ceiling, tolerance])}
        found = {"kind": "lagrangian", "value": [value], "nodes": [leaf]}
        if run.budget.remaining < 7 * (took := budget.elapsed):
            break
    return found


class _Confining(PriceAscent):
    """A candidate saves more outside the balls, so the prices keep it that far below the ceiling."""

    radii: Array
    surcharges: Array
    """For each ball, and last for the places outside."""

    def _nearest(self, candidates: Array) -> tuple[Array, Array]:
        """The ball that each candidate is deepest in, and its distance as a share of the radius."""
        shares = (
            DISTANCES["euclidean"].matrix(candidates.astype(float), self.centres.astype(float)) / self.radii
        )
        return shares.argmin(axis=1), shares.min(axis=1)

    def surcharge(self, candidates: Array) -> Array | float:
        balls, shares = self._nearest(candidates)
        return self.surcharges[np.where(shares > 0.999, -1, balls)]

    def admitted(self, moved: Array, before: Array) -> Array:
        """Three in four candidates stay outside the balls."""
        balls, shares = self._nearest(moved)
        pushed = (shares < 1) & (shares > 1e-3) & (np.arange(len(moved)) % 4 > 0)
        origins = self.centres[balls]
        return np.where(
            pushed[:, None], origins + (moved - origins) / np.maximum(shares, 1e-3)[:, None], moved
        ).astype(np.float32)

    def widen(self) -> None:
        """The balls on whose rims the candidates press."""
        values, (balls, shares) = self.values(self.pool), self._nearest(self.pool)
        pressing = np.exp((values - values.max()) / (self.softness * self.cost / self.k)) * (shares > 0.999)
        pressure = np.bincount(balls, pressing, self.k)
        self.radii = self.radii * np.where(pressure > 0.3 * pressure.max(), 1.25, 1.03)
        self.bound = -np.inf


class Separator:
    """The sure points of one partition at any factor, by the cheapest confinement that works."""

    def __init__(self, clusters: Clusters) -> None:
        self.clusters, self._unconfined = clusters, math.inf

    def at(self, factor: Fraction, run: Run, by_prices: bool = True) -> tuple[Array, Evidence] | None:
        """None if there is no time for it."""
        clusters, gamma = self.clusters, float(factor)
        affordable = min(MAX_SEPARATION_WORK, _SEPARATED_PER_SECOND * (run.budget.remaining + 0.1))
        if clusters.points.size * clusters.k > affordable or clusters.k > 5000:
            return None

        def tried(found: Confinement | None, fields: Evidence) -> tuple[Array, Evidence]:
            sure = sure_points(clusters, gamma, found, lambda: run.budget.expired)
            return sure, {"kind": "separation", "factor": factor, **fields}

        with np.errstate(all="ignore"):
            budget = budget_of(clusters, gamma)
            best = tried(by_averaging(clusters, budget), {})
            ways = [self._by_moments, self._by_prices] if by_prices else [self._by_moments]
            for way in ways if clusters.k > 1 and 0 < budget < 1e200 else ():
                if (
                    best[0].mean() < 0.999
                    and not run.budget.expired
                    and (found := way(factor, budget * SAFE, run))
                ):
                    best = max(best, tried(*found), key=lambda each: each[0].sum())
        return best

    def _by_moments(self, factor: Fraction, budget: float, run: Run) -> tuple[Confinement, Evidence] | None:
        clusters = self.clusters
        if clusters.k > MAX_MOMENT_CLUSTERS or moment_work(clusters) > min(
            MAX_MOMENT_WORK, 1e9 * run.budget.remaining
        ):
            return None
        squares = DISTANCES["sqeuclidean"].matrix(clusters.centres, clusters.centres)
        merging = float((np.partition(squares, 1, axis=1)[:, 1] * clusters.masses).min())
        for share in (0.14, 0.1, 0.2, 0.06):
            worth = float(f"{share * merging:.6g}")
            promising = (
                worth > 2 * (budget - clusters.scatter) / clusters.k
                and merging * clusters.k > 2 * clusters.scatter
            )
            if promising and (found := self._moments.confinement(float(factor) * SAFE, worth)):
                return found, {"worth": [worth]}
            if run.budget.expired:
                break
        return None

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self.clusters)

    @cached_property
    def _suits_boxes(self) -> bool:
        return suits_boxes(self.clusters)

    def _by_prices(self, factor: Fraction, budget: float, run: Run) -> tuple[Confinement, Evidence] | None:
        clusters = self.clusters
        if not self._suits_boxes or factor >= self._unconfined:
            return None
        ascent = _Confining(clusters.points, clusters.weights, clusters.centres, clusters.labels)
        excess, costs = budget / clusters.scatter - 1, clusters.totals(clusters.squares) / clusters.scatter
        allowance, searching = max(excess / max(clusters.k / 2, 8), 1e-3), run.part(schedule.CONFINING)
        spacings, ascent.radii = spacings_of(clusters) / ascent.length, np.zeros(clusters.k)
        for _ in range(8):
            least = np.sqrt(2.6 * (excess * costs + allowance) * clusters.scatter / clusters.masses)
            ascent.surcharges = (excess / clusters.k - np.r_[excess * costs, -allowance]) * ascent.cost
            ascent.radii = np.maximum(ascent.radii, least / ascent.length)
            if searching.budget.expired or (spacings <= ascent.radii[:, None] + ascent.radii).any():
                break
            if ascent.solve(searching, allowance / 4, finest=allowance / 10).gap < 0.7 * allowance:
                prices, radii = short(ascent.stated()[0]), short(ascent.radii * ascent.length)
                boxes = run.budget.part(schedule.BOXES)
                balls = Balls(clusters, float(factor), prices, radii, lambda: boxes.expired)  # noqa: B023
                if found := balls.confinement():
                    return found, {"prices": prices, "radii": radii}
                allowance = max(allowance, 1.5 * min(balls.room / clusters.scatter, 1))
            ascent.widen()
            ascent.softness = min(4 * allowance, 0.03)
        # Near 1 the bound's own gap can be the obstacle, which says nothing about larger factors.
        if factor > 1.005 and not searching.budget.expired:
            self._unconfined = float(factor)
        return None
