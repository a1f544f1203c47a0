"""The semidefinite relaxation of k-means (Peng and Wei, 2007) with cutting planes, by ADMM.

One step projects onto the matrices with eigenvalues in [0, 1], trace k and unit row sums. The other makes a
few warm-started sweeps of Hildreth's method over the inequalities. Its multipliers give a bound at any time.
"""

from collections.abc import Callable

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.clustering.public import cut_matrix, least_value, sharing
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.kernels.jit import kernel

_PENALTY = 0.06
_ROUND = 40
_OVERSHOOT = 1.6
_CUTS_PER_POINT = 40
_SPARE_VECTORS = 6
_SWEEPS = 2
_STALL = 0.02
"""The search ends once five rounds close less than this share of the gap."""


@kernel
def _sweep(matrix: Array, signs: Array, cuts: Array, weights: Array) -> None:
    """Move the upper triangle toward the inequalities, keeping all multipliers non-negative."""
    for place in range(len(cuts)):
        apex, one, other = cuts[place, 0], cuts[place, 1], cuts[place, 2]
        first, second = (min(apex, one), max(apex, one)), (min(apex, other), max(apex, other))
        slack = matrix[apex, apex] - matrix[first]
        if one != other:
            slack += matrix[one, other] - matrix[second]
        change = max(-slack / (1.5 if one == other else 2.5), -weights[place])
        weights[place] += change
        matrix[apex, apex] += change
        matrix[first] -= change / 2
        if one != other:
            matrix[second] -= change / 2
            matrix[one, other] += change / 2
    for row in range(len(matrix)):
        entries, held = matrix[row, row + 1 :], signs[row, row + 1 :]
        for column in range(len(entries)):
            change = max(-entries[column], -held[column])
            held[column] += change
            entries[column] += change


@kernel
def _toward_inequalities(
    spectral: Array, inner: Array, pull: Array, signs: Array, cuts: Array, weights: Array
) -> None:
    """The second step. `pull` gathers how far the inequalities have moved the matrix in all."""
    size = len(inner)
    for row in range(size):
        for column in range(row, size):
            inner[row, column] += _OVERSHOOT * (spectral[row, column] - inner[row, column])
            pull[row, column] -= inner[row, column]
    for _ in range(_SWEEPS):
        _sweep(inner, signs, cuts, weights)
    for row in range(size):
        for column in range(row, size):
            pull[row, column] += inner[row, column]
            pull[column, row], inner[column, row] = pull[row, column], inner[row, column]


@kernel
def _violated(matrix: Array, cuts: Array, violations: Array) -> None:
    """For each ordered pair of points, the most violated cut with the first as its apex."""
    size = len(matrix)
    for apex in range(size):
        row = matrix[apex]
        for one in range(size):
            place, worst, chosen = apex * size + one, 0.0, one
            if one != apex and row[one] > 0.05 * row[apex]:
                for other in range(size):
                    if row[other] - matrix[one, other] > worst and other != apex and other != one:
                        worst, chosen = row[other] - matrix[one, other], other
            cuts[place, 0], cuts[place, 1], cuts[place, 2] = apex, min(one, chosen), max(one, chosen)
            violations[place] = row[one] + worst - row[apex]


def _centred(matrix: Array, constant: float) -> Array:
    """The matrix on the vectors that sum to zero, with the eigenvalue `constant` on the all-ones vector."""
    means = matrix.mean(axis=0)
    means -= (means.mean() + constant / len(matrix)) / 2
    return matrix - means - means[:, None]


def _capped(values: Array, total: int) -> Array:
    """The nearest numbers in [0, 1] with that sum."""
    breaks = np.sort(np.concatenate([values, values - 1]))[::-1]
    sums = (values - breaks[:, None]).clip(0, 1).sum(axis=1)
    return (values - np.interp(total, sums, breaks)).clip(0, 1)


class PengWei:
    """Bounds ⟨matrix, Z⟩ from below over the matrices Z of partitions into k clusters, for 1 < k < n."""

    def __init__(self, matrix: Array, labels: Array, k: int) -> None:
        self.matrix, self.k, self.inner = matrix, k, sharing(labels)
        self.cost = float((matrix * self.inner).sum())
        self.penalty = _PENALTY * k * max(self.cost, 1e-9 * np.abs(matrix).max(), 1e-280)
        # Far pairs' multipliers are large, and would take ADMM hundreds of steps to build up.
        own = np.where(self.inner > 0, matrix, 0).max(axis=1)
        self.pull = np.maximum(matrix - (own[:, None] + own) / 2, 0) * (self.inner == 0) / self.penalty
        self.signs = np.triu(self.pull, 1)
        self.cuts, self.weights = np.empty((0, 3), np.int64), np.empty(0)
        self.spectral = self.inner.copy()
        self.bound, self.iterations = -np.inf, 0
        self._basis: Array | None = None
        self._best = self.penalty * self.signs, self.cuts, self.weights

    def _project(self, target: Array) -> Array:
        """Only the top of the spectrum matters, and it moves slowly, so a small Krylov space tracks it."""
        size = len(target)
        target = _centred(target, -1.0 - np.abs(target.diagonal()).max())
        if self._basis is None or 5 * self._basis.shape[1] > size:
            values, vectors = np.linalg.eigh(target)
        else:
            space = np.linalg.qr(np.hstack([self._basis, target @ self._basis]))[0]
            values, vectors = np.linalg.eigh(space.T @ target @ space)
            vectors = space @ vectors
        shares = _capped(values, self.k - 1)
        rank = np.count_nonzero(shares)
        self._basis = vectors[:, -rank - _SPARE_VECTORS :]
        return (vectors[:, -rank:] * shares[-rank:]) @ vectors[:, -rank:].T + 1 / size

    def _separate(self) -> None:
        size = len(self.matrix)
        cuts, violations = np.empty((size * size, 3), np.int64), np.empty(size * size)
        _violated(self.spectral, cuts, violations)
        worst = np.flatnonzero(violations > 1e-4 / size)
        worst = worst[np.argsort(-violations[worst])[: _CUTS_PER_POINT * size]]
        binding = self.weights > 0
        cuts = np.vstack([self.cuts[binding], cuts[worst]])
        first = np.unique(cuts @ [size * size, size, 1], return_index=True)[1]
        self.cuts, self.weights = cuts[first], np.r_[self.weights[binding], np.zeros(len(worst))][first]

    def _round(self, budget: Budget) -> None:
        scaled, self._basis = self.matrix / self.penalty, None
        for _ in range(_ROUND):
            if budget.expired:
                break
            self.spectral = self._project(self.inner + self.pull - scaled)
            _toward_inequalities(self.spectral, self.inner, self.pull, self.signs, self.cuts, self.weights)
            self.iterations += 1
        reduced = self.matrix - self.penalty * self.pull
        values = np.linalg.eigvalsh(_centred(reduced, np.abs(reduced).sum(axis=1).max()))
        if (bound := reduced.sum() / len(reduced) + values[: self.k - 1].sum()) > self.bound:
            binding = self.weights > 0
            self.bound = float(bound)
            self._best = self.penalty * self.signs, self.cuts[binding], self.penalty * self.weights[binding]

    def solve(
        self, budget: Budget, enough: float, report: Callable[[float], None] = lambda _: None
    ) -> "PengWei":
        """Until the bound reaches `enough`, or closes too little of its gap to that."""
        history: list[float] = []
        while self.bound < enough and not budget.expired:
            self._round(budget)
            report(self.bound)
            history.append(self.bound)
            if len(history) > 6 and self.bound - history[-6] < _STALL * (enough - self.bound):
                break
            if len(history) > 1:
                self._separate()
        return self

    def proof(self, dimensions: int) -> tuple[Evidence, float]:
        """The multipliers, and the bound that the checker draws from them."""
        size, (signs, cuts, weights) = len(self.matrix), self._best
        reduced = self.matrix - signs - signs.T - cut_matrix(size, cuts, weights)
        norm = np.abs(reduced).sum(axis=1).max() + np.abs(self.matrix).sum(axis=1).max() + 1e-270
        values, vectors = np.linalg.eigh(_centred(reduced, norm))
        shift, means = values[self.k - 2], reduced.mean(axis=0)
        proof = {
            "rows": means - (means.mean() + shift / size) / 2,
            "shift": np.array(
                [shift - 4e-15 * (size + len(cuts) / size + dimensions + 30) * size**0.5 * norm]
            ),
            "vectors": (vectors[:, : self.k - 2] * np.sqrt(shift - values[: self.k - 2])).T,
            "signs": signs[np.triu_indices(size, 1)],
            "cuts": cuts,
            "weights": weights,
        }
        return proof, least_value(self.matrix, self.k, Fields(proof), dimensions)
