"""An SDP proof: a lower bound over the relaxation of Peng and Wei (2007), with rigorous rounding."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.definite import is_definite
from prsolve.check.rounding import EPSILON
from prsolve.core.numbers import Array

MAX_POINTS = 2000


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


def mirrored(matrix: Array) -> Array:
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
        if not is_definite(mirrored(rest), 2 * terms * EPSILON * sizes.sum(axis=1)):
            return -np.inf
        spent = np.square(vectors).sum()
        rounding = (vectors.size + size + 8) * EPSILON * (2 * np.abs(rows).sum() + k * abs(shift) + spent)
        value = float(2 * rows.sum() + k * shift - spent - rounding)
    return value if np.isfinite(value) else -np.inf
