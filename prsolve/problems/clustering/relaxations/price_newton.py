"""Newton's method on the softened bound of `price_ascent`, under quotas on the means.

It converges where L-BFGS crawls, at a cost that grows with the cube of the candidates that matter.
A quota acts as one more point, whose price is the toll and which the candidates on its side serve for free.
"""

from copy import copy

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from prsolve.check.clustering.public import Quotas
from prsolve.core.budget import Budget
from prsolve.core.distances import DISTANCES
from prsolve.core.numbers import Array
from prsolve.problems.clustering.relaxations.price_ascent import PriceAscent

_STIFFNESS, _STEPS, _MAX_RANK = 0.1, 6, 2000
_REACH = 0.5
"""Pairs of a candidate and a point that cost this share above the price, or of 1 if that is more, are left out."""


def _solved(cover: csr_array, shares: Array, vector: Array) -> Array:
    """The inverse of I plus the rows' scatter under the shares, times the vector, by Woodbury's identity."""
    opened = np.argsort(-shares)[: min(np.count_nonzero(shares > 1e-5), _MAX_RANK)]
    roots = np.sqrt(shares[opened])
    cover, mean = csr_array(cover[opened] * roots[:, None]), roots / np.linalg.norm(roots)
    gram, pushed = (cover @ cover.T).toarray(), cover @ vector
    for _side in range(2):
        gram = (gram - np.outer(mean, mean @ gram)).T
    gram[np.diag_indices_from(gram)] += 1 + 1e-13 * np.square(cover.data).sum()
    solved = cho_solve(cho_factor(gram, check_finite=False), pushed - mean * (mean @ pushed))
    return vector - cover.T @ (solved - mean * (mean @ solved))


class NewtonAscent(PriceAscent):
    quotas, tolls = Quotas.none(1), np.zeros(0)
    """The boxes are in the ascent's own coordinates."""
    takes_over = 0.0
    """The softness below which Newton's method replaces L-BFGS."""
    shares = np.zeros(0)
    """How much of each candidate in the pool the relaxation opens."""
    blur, is_settled = np.inf, False
    """About how much of the gap further ascent can close, and whether that needs a lower softness."""
    _caution = 0.3
    """The damping of Levenberg and Marquardt."""

    def under(self, quotas: Quotas) -> "NewtonAscent":
        """A copy for these quotas, which are its own and one more."""
        child = copy(self)
        child.quotas, child.tolls = quotas._replace(boxes=self.scaled(quotas.boxes)), np.r_[self.tolls, 0]
        return child

    def add(self, place: Array, rng: np.random.Generator) -> None:
        """Candidates at and around a place."""
        self.pool = np.vstack(
            [self.pool, self.scaled(place + self.length * 1e-3 * rng.normal(size=(4, len(place))))]
        )
        self.shares = np.r_[self.shares, np.zeros(4)]

    def _met(self, candidates: Array) -> Array:
        return self.quotas.met(candidates.T, np.nextafter(candidates.T, np.inf))[0]

    def values(self, candidates: Array) -> Array:
        return super().values(candidates) + np.maximum(self.tolls, 0) @ self._met(candidates)

    def admitted(self, moved: Array, before: Array) -> Array:
        """A candidate stops short of a border at which it would lose a toll."""
        losing = self._met(before) & ~self._met(moved) & (self.tolls > 0)[:, None]
        for (low, high), inside, rows in zip(self.quotas.boxes, self.quotas.inside, losing):
            if inside:
                moved[rows] = moved[rows].clip(low, np.nextafter(high, -np.inf))
            else:
                sides, axes = np.divmod(
                    np.c_[low - before[rows], before[rows] - high].argmax(axis=1), len(low)
                )
                moved[rows, axes] = np.where(sides, high[axes], np.nextafter(low, -np.inf)[axes])
        return moved

    def _pairs(self) -> tuple[Array, Array, Array]:
        """The candidate, the point or quota, and the cost, in the order of the candidates."""
        parts, step, points = [], 2**18 // len(self.points) + 1, self.points.astype(float)
        reach = np.r_[self.prices + _REACH * np.maximum(self.prices, 1), np.ones(len(self.tolls))]
        free = self._met(self.pool).T
        for start in range(0, len(self.pool), step):
            costs = DISTANCES["sqeuclidean"].matrix(self.pool[start : start + step].astype(float), points)
            costs = np.hstack([costs, np.where(free[start : start + step], 0, np.inf)])
            rows, columns = np.divmod(places := np.flatnonzero(costs < reach), len(reach))
            parts.append((rows + start, columns, costs.ravel()[places]))
        rows, columns, costs = map(np.concatenate, zip(*parts))
        return rows, columns, costs

    def ascend(self, budget: Budget) -> float:
        if self.softness > self.takes_over:
            return super().ascend(budget)
        (rows, columns, costs), k, temperature = self._pairs(), self.k, self._temperature()
        start, demands = np.r_[self.prices, self.tolls], np.r_[self.weights, self.quotas.counts]
        weights, width = np.r_[self.weights + 1e-12, np.ones(len(self.tolls))], 2 * temperature
        paired = weights[columns]
        surcharge = self.surcharge(self.pool)
        inertia = weights / np.maximum(start, 1)

        def loss(prices: Array) -> tuple[float, Array]:
            savings = prices[columns] - costs
            softened = np.maximum(savings, 0) + np.maximum(width - np.abs(savings), 0) ** 2 / (4 * width)
            values = np.bincount(rows, paired * softened, len(self.pool)) + surcharge
            shares = np.exp((values - values.max()) / temperature)
            level = values.max() + temperature * np.log(shares.sum())
            value = k * level - demands @ prices + _STIFFNESS / 2 * inertia @ (prices - start) ** 2
            return value, shares * k / shares.sum()

        prices, (value, shares), gain, steepness = start, loss(start), np.inf, np.inf
        for _ in range(_STEPS):
            if gain < 0.01 * temperature or budget.expired:
                break
            kept = np.flatnonzero((shares > 1e-5)[rows] & (prices[columns] - costs > -width))
            own, served = rows[kept], columns[kept]
            parts = np.minimum((prices[served] - costs[kept] + width) / (2 * width), 1)
            flows = shares[own] * paired[kept]
            slope = np.bincount(served, flows * parts, len(prices)) - demands
            slope += _STIFFNESS * inertia * (prices - start)
            steepness = slope**2 @ (1 / inertia)
            damping = _STIFFNESS + self._caution * np.sqrt(steepness / len(prices)) / temperature
            diagonal = np.bincount(served, flows * (parts < 1), len(prices)) / (2 * width) + damping * inertia
            entries = parts * paired[kept] / np.sqrt(temperature * diagonal[served])
            cover = csr_array((entries, (own, served)), (len(shares), len(prices)))
            step = -_solved(cover, shares, slope / np.sqrt(diagonal)) / np.sqrt(diagonal)
            gain, length = -slope @ step, 1.0
            while (found := loss(prices + length * step))[0] > value - 0.1 * length * gain and length > 1e-4:
                length /= 2
            self._caution = np.clip(self._caution * (0.5 if length == 1 else 1 / length), 1e-3, 1)
            prices, (value, shares) = prices + length * step, found
        self.prices, self.tolls = np.split(prices, [len(self.prices)])
        values = self.values(self.pool)
        unsettled = gain + steepness + _STIFFNESS * inertia @ (prices - start) ** 2
        self.blur = (k * values.max() - shares @ values + unsettled) / self.cost
        self.capacity = max(self.capacity, min(3 * int((shares > 1e-3).sum()), 2 * _MAX_RANK))
        self.shares, self.is_settled = shares, gain < temperature
        return float(demands @ np.maximum(prices, 0) - k * values.max())
