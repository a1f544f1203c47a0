"""Lower bounds from the Peng-Wei relaxation and from the spectrum, with rigorous rounding."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.common import EPSILON
from prsolve.check.definite import is_definite
from prsolve.core.numbers import Array

MOST_POINTS = 2000
MOST_DIMENSIONS = 4000


def cut_matrix(size: int, cuts: Array, weights: Array, sign: float = -1.0) -> Array:
    """The weighted sum of the cuts' symmetric matrices; with sign 1, of their absolute values.

    A row (i, j, h) says Z[i,i] + Z[j,h] - Z[i,j] - Z[i,h] ≥ 0; with h = j it says Z[i,i] - Z[i,j] ≥ 0.
    """
    apex, one, other = cuts.T
    triangle = weights * (one != other)
    places = np.concatenate([apex * size + apex, apex * size + one, apex * size + other, one * size + other])
    terms = np.concatenate([weights, sign * weights, sign * triangle, triangle])
    total = np.bincount(places, terms, size * size).reshape(size, size)
    return (total + total.T) / 2


def _mirrored(matrix: Array) -> Array:
    return np.triu(matrix) + np.triu(matrix, 1).T


def least_value(matrix: Array, k: int, proof: Fields, dimensions: int) -> float:
    """A lower bound on ⟨matrix, Z⟩ over the partitions' matrices Z, or -inf if the proof fails.

    The matrix may carry the rounding of squared distances in that many dimensions.
    """
    size = len(matrix)
    rows, shift = proof.floats("rows", (size,)), proof.floats("shift", (1,))[0]
    vectors, cuts = proof.floats("vectors", (None, size)), proof.indices("cuts", (None, 3), size)
    weights, signs = proof.floats("weights", (len(cuts),)), proof.floats("signs", (size * (size - 1) // 2,))
    require(
        len(vectors) <= size and min(weights.min(initial=0), signs.min(initial=0)) >= 0, "bad multipliers"
    )
    pairs = np.zeros((size, size))
    pairs[np.triu_indices(size, 1)] = signs
    with np.errstate(all="ignore"):
        pairs, ends, identity = pairs + pairs.T, rows[:, None] + rows, np.eye(size)
        rest = (
            matrix - pairs - cut_matrix(size, cuts, weights) - ends - shift * identity + vectors.T @ vectors
        )
        sizes = np.abs(matrix) + pairs + cut_matrix(size, cuts, weights, 1.0) + np.abs(ends)
        sizes += abs(shift) * identity + np.abs(vectors.T) @ np.abs(vectors)
        terms = np.bincount(cuts.ravel(), minlength=1).max() + len(vectors) + dimensions + 16
        if not is_definite(_mirrored(rest), 2 * terms * EPSILON * sizes.sum(axis=1)):
            return -np.inf
        spent = np.square(vectors).sum()
        rounding = (vectors.size + size + 8) * EPSILON * (2 * np.abs(rows).sum() + k * abs(shift) + spent)
        value = float(2 * rows.sum() + k * shift - spent - rounding)
    return value if np.isfinite(value) else -np.inf


def scatter_of(points: Array) -> tuple[Array, float]:
    """The scatter matrix around a point near the mean, and a lower bound on the cost of one cluster."""
    offsets = points - points.mean(axis=0)
    scatter, slack = _mirrored(offsets.T @ offsets), 4 * (len(points) + points.shape[1]) * EPSILON
    drift = np.square(offsets.sum(axis=0)).sum() / len(points)
    return scatter, float(scatter.trace() * (1 - 3 * slack) - drift * (1 + slack))


def spectral_bound(points: Array, k: int, proof: Fields) -> float:
    """k clusters explain no more of the scatter than its k - 1 largest eigenvalues."""
    size, dimensions = points.shape
    require(dimensions <= MOST_DIMENSIONS, "there are too many dimensions")
    shift, vectors = proof.floats("shift", (1,))[0], proof.floats("vectors", (None, dimensions))
    require(shift >= 0 and len(vectors) <= dimensions, "bad multipliers")
    scatter, total = scatter_of(points)
    with np.errstate(all="ignore"):
        spent, slack = np.square(vectors).sum(), 4 * (size + dimensions**2) * EPSILON
        rest = _mirrored(shift * np.eye(dimensions) + vectors.T @ vectors - scatter)
        if not is_definite(rest, slack * (scatter.trace() + spent + shift)):
            return -np.inf
        return float(total - ((k - 1) * shift + spent) * (1 + slack))
