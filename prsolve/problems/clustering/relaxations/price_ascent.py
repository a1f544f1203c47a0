"""Prices λ for the Lagrangian bound Σ w·λ - k·max ρ(c), where ρ(c) is what the points save by a centre at c.

The maximum is softened over a pool of candidate centres (Nesterov, 2005), and L-BFGS raises the bound.
Between its rounds, new candidates join the pool, as in column generation (du Merle et al., 2000).
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.core.threads import blas_threads
from prsolve.problems.clustering.relaxations import price_kernels as kernels
from prsolve.problems.clustering.relaxations.price_kernels import BLOCK, Blocks

_FIRST_SOFTNESS = 0.03
"""The soft maximum's temperature, as a share of a cluster's cost."""
_STIFFNESS = 0.5
"""It holds the prices near those for which the pool was chosen."""
_STEPS, _CLIMBS, _POOL_PER_CENTRE = 10, 4, 50


def block_order(points: Array) -> Array:
    """An order of the points in which each run of `BLOCK` is compact, as the leaves of a k-d tree are."""
    order, waiting = np.arange(len(points)), [(0, len(points))]
    while waiting:
        start, stop = waiting.pop()
        if stop - start > BLOCK:
            part, half = order[start:stop], -(-(stop - start) // (2 * BLOCK)) * BLOCK
            axis = np.ptp(points[part[:: len(part) // 256 + 1]], axis=0).argmax()
            order[start:stop] = part[np.argpartition(points[part, axis], half)]
            waiting += [(start, start + half), (start + half, stop)]
    return order


class PriceAscent:
    """It works in single precision, on points scaled so that a unit of weight costs 1 in the given solution."""

    def __init__(
        self, points: Array, weights: Array | None, centres: Array, labels: Array, rooted: bool = False
    ) -> None:
        weights = np.ones(len(points)) if weights is None else weights
        self.k, self.order, self.mean_weight = len(centres), block_order(points), weights.mean()
        paid = np.square(points - centres[labels]).sum(axis=1) ** (0.5 if rooted else 1)
        self.unit = np.average(paid, weights=weights)
        self.origin, self.length = points.mean(axis=0), self.unit ** (1 if rooted else 0.5)
        padding = -len(points) % BLOCK
        rows = np.r_[self.order, np.full(padding, self.order[-1])]
        self.points = self.scaled(points)[rows]
        self.weights = np.r_[weights[self.order] / self.mean_weight, np.zeros(padding)]
        axes = np.ascontiguousarray(self.points.reshape(-1, BLOCK, points.shape[1]).transpose(0, 2, 1))
        low, high = (np.ascontiguousarray(fold(axes, axis=2).T) for fold in (np.min, np.max))
        self.blocks = Blocks(axes, self.weights.reshape(-1, BLOCK).astype(np.float32), low, high, rooted)
        self.centres, self.cost = self.scaled(centres), float(len(points))
        masses = np.bincount(labels, weights)[labels] / self.mean_weight
        worth = self.cost / self.k * min(1, (1 if rooted else 2) / points.shape[1])
        self.prices = (paid / self.unit + np.minimum(worth / masses, 4))[rows]
        self.pool, self.softness = self.centres.copy(), _FIRST_SOFTNESS
        self.capacity = _POOL_PER_CENTRE * self.k + 200
        self.bound, self.best_prices, self.best_level = -np.inf, self.prices, np.inf

    def scaled(self, points: Array) -> Array:
        return np.ascontiguousarray((points - self.origin) / self.length, np.float32)

    @property
    def gap(self) -> float:
        return 1 - self.bound / self.cost

    def stated(self, prices: Array | None = None) -> tuple[Array, float]:
        """These prices or the best, and the greatest savings found at them, in the points' own order and unit."""
        level = self.best_level if prices is None else self.values(self.pool).max()
        ordered = np.empty(len(self.order))
        ordered[self.order] = np.maximum((self.best_prices if prices is None else prices)[: len(ordered)], 0)
        return ordered * self.unit, level * self.unit * self.mean_weight

    def _state(self, prices: Array) -> tuple[Blocks, Array, Array]:
        blocked = prices.reshape(-1, BLOCK).astype(np.float32)
        return self.blocks, blocked, blocked.max(axis=1)

    def surcharge(self, candidates: Array) -> Array | float:
        """What is added to each candidate's savings."""
        return 0.0

    def admitted(self, moved: Array, before: Array) -> Array:
        """The candidates that may stand for these, which mean shift has just moved from `before`."""
        return moved

    def values(self, candidates: Array) -> Array:
        exact = kernels.savings(*self._state(self.prices), candidates, np.float32(0))
        return exact + self.surcharge(candidates)

    def _temperature(self) -> float:
        return self.softness * self.cost / self.k

    def hints(self, rng: np.random.Generator, shares: Array | None = None) -> Array:
        """A rounding of the relaxation: the candidate that is most open takes in those nearest to it, k times."""
        if shares is None:
            shares = self.k * softmax(
                self.values(self.pool) / self._temperature() + rng.gumbel(size=len(self.pool))
            )
        left, chosen = shares.copy(), []
        for _ in range(self.k):
            chosen.append(self.pool[left.argmax()])
            order = np.square(self.pool - chosen[-1]).sum(axis=1).argsort()
            left[order] = (left[order].cumsum() - 1).clip(0, left[order])
        return np.array(chosen) * self.length + self.origin

    def improve_to(self, centres: Array, cost: float) -> None:
        """Take note of a better solution."""
        self.centres, self.cost = self.scaled(centres), cost / self.unit / self.mean_weight

    def renew_pool(self, run: Run) -> None:
        """Climb from the pool, from points and from between them. Keep the highest of what is passed."""
        rng, state, size, count = run.rng, self._state(self.prices), self.capacity, self.capacity // 4
        kept = self.pool[rng.integers(len(self.pool), size=count)]
        ends = self.points[rng.integers(len(self.order), size=count)]
        jolts = (rng.standard_normal(kept.shape) * rng.random((count, 1)) / np.sqrt(kept.shape[1])).astype(
            np.float32
        )
        climbers = np.vstack([kept + 0.7 * jolts, ends, self.centres])
        found = [climbers := self.admitted(climbers, climbers)]
        for step in range(_CLIMBS):
            climbers = self.admitted(kernels.shifted(*state, climbers), climbers)
            found += [climbers] if step in (0, _CLIMBS - 1) else []
        pool = np.vstack([self.pool, *found])
        values = self.values(pool)
        if (bound := self.weights @ np.maximum(self.prices, 0) - self.k * values.max()) > self.bound:
            self.bound, self.best_prices, self.best_level = bound, self.prices, values.max()
        # One candidate in each small cell keeps the pool spread out.
        order = np.argsort(-values)
        cells = np.floor(pool[order] / np.sqrt(self.softness)) @ rng.random(pool.shape[1])
        order = order[np.sort(np.unique(cells, return_index=True)[1])]
        old, new = order[order < len(self.pool)], order[order >= len(self.pool)]
        self.pool = np.vstack([self.centres, pool[old[: size * 2 // 3]], pool[new[: size // 3]]])

    def ascend(self, budget: Budget) -> float:
        """Returns the bound over the pool alone."""
        temperature, width = self._temperature(), np.float32(np.sqrt(self.softness))
        pool, surcharge, start = self.pool, self.surcharge(self.pool), self.prices
        scales = 1 / np.sqrt(np.maximum(self.weights, 1e-3))

        def loss(change: Array) -> tuple[float, Array]:
            prices = start + scales * change
            state = self._state(prices)
            values = kernels.savings(*state, pool, width) + surcharge
            shares = np.exp((values - values.max()) / temperature)
            level, shares = values.max() + temperature * np.log(shares.sum()), shares * self.k / shares.sum()
            covered = kernels.coverage(*state, pool[shares > 1e-4], width, shares[shares > 1e-4]).ravel()
            value = self.k * level - self.weights @ prices + _STIFFNESS / 2 * change @ change
            return value, scales * self.weights * (covered - 1) + _STIFFNESS * change

        def watch(_: Array) -> None:
            if budget.expired:
                raise StopIteration

        options = {"maxiter": _STEPS, "maxfun": 2 * _STEPS, "maxcor": 6, "ftol": 0, "gtol": 0}
        found = minimize(loss, 0 * start, jac=True, method="L-BFGS-B", callback=watch, options=options)
        self.prices = start + scales * found.x
        return float(self.weights @ self.prices - self.k * self.values(pool).max())

    def solve(self, run: Run, goal: float, finest: float = 1e-4) -> "PriceAscent":
        """Until the gap is below the goal, or the softness has fallen to `finest`."""
        with blas_threads(1):
            self.renew_pool(run)
            while self.gap > goal and self.softness > finest and not run.budget.expired:
                promised = self.ascend(run.budget)
                self.renew_pool(run)
                reached = self.weights @ self.prices - self.k * self.values(self.pool).max()
                self.softness *= 0.85 if promised - reached < self.softness * self.cost else 0.97
        return self
