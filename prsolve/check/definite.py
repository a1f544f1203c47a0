"""Proofs of positive definiteness in floating point.

Rump, "Verification of positive definiteness" (2006): if a Cholesky factorisation of A - cI runs to its end
with a finite factor, for c of about n·u·tr(A), then A is positive definite. Sums may be taken in any order.
False always means "not proven".
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from prsolve.core.numbers import Array

ROUNDOFF = 2.0**-53
LARGEST_DENSE = 10_000
MAX_ENTRIES = 30_000_000
_ALWAYS_DENSE = 1200
_FLOPS_PER_ENTRY = 2500
"""What one round of sparse elimination costs per stored entry, in the flops of a dense factorisation."""

Charge = Callable[[float], object]
"""Told each stage's cost in dense flops beforehand, which is infinite if memory would not do. It may raise."""


def is_definite(matrix: Array, error: Array | float = 0.0) -> bool:
    """Whether `matrix - diag(error)` is proven positive definite. The matrix must be exactly symmetric.

    So with `error` a bound on the spectral norm, or on each row's absolute sum, of the rounding made in
    forming the matrix, the exact matrix is positive definite too.
    """
    matrix = np.asarray(matrix, np.float64)
    prepared = _prepared(matrix.diagonal(), error)
    if prepared is None or not np.array_equal(matrix, matrix.T):
        return False
    diagonal, scales = prepared
    with np.errstate(all="ignore"):
        scaled = matrix * scales[:, None]
        scaled *= scales
    np.fill_diagonal(scaled, diagonal)
    return _factorises(scaled)


def is_sparse_definite(
    diagonal: Array,
    rows: Array,
    columns: Array,
    values: Array,
    error: Array | float = 0.0,
    charge: Charge = lambda _: None,
) -> bool:
    """The same for a matrix given by its diagonal and, once each, its off-diagonal pairs."""
    prepared = _prepared(diagonal, error)
    if prepared is None:
        return False
    diagonal, scales = prepared
    size = len(diagonal)
    with np.errstate(all="ignore"):
        values = values * scales[rows] * scales[columns]
        if size > _ALWAYS_DENSE and _worth_a_round(size, 2 * len(values), size // 20):
            remainder = _eliminated(diagonal, rows, columns, values, charge)
            if remainder is None:
                return False
            diagonal, rows, columns, values = remainder
            size = len(diagonal)
    charge(size**3 / 3 + 300 * size**2 if size <= LARGEST_DENSE else np.inf)
    if size > LARGEST_DENSE:
        return False
    dense = np.zeros((size, size))
    dense[rows, columns] = dense[columns, rows] = values
    np.fill_diagonal(dense, diagonal)
    return _factorises(dense)


def _prepared(diagonal: Array, error: Array | float) -> tuple[Array, Array] | None:
    """The diagonal to factorise, and powers of two that scale rows and columns so that it is near 1."""
    with np.errstate(all="ignore"):
        lowered = np.nextafter(np.asarray(diagonal, np.float64) - error, -np.inf)
    if not ((lowered > 1e-280) & (lowered < 1e280)).all():
        return None
    scales = np.ldexp(1.0, -(np.frexp(lowered)[1] // 2))
    scaled = lowered * scales * scales
    # Twice Rump's main term also covers his underflow term, underflow in scaling, and this line's rounding.
    shift = 2 * (len(scaled) + 1) * ROUNDOFF * scaled.sum()
    return np.nextafter(scaled - shift, -np.inf), scales


def _factorises(matrix: Array) -> bool:
    try:
        factor = np.linalg.cholesky(matrix.T)
    except np.linalg.LinAlgError:
        return False
    return bool(np.isfinite(factor.sum()))


def _worth_a_round(size: int, entries: int, pivots: int) -> bool:
    return size > LARGEST_DENSE or pivots * size**2 > _FLOPS_PER_ENTRY * entries


def _eliminated(
    diagonal: Array, rows: Array, columns: Array, values: Array, charge: Charge
) -> tuple[Array, Array, Array, Array] | None:
    """The first steps of Cholesky's method, in rounds of pivots that share no entry. Returns what is left."""
    from scipy import sparse

    everyone = np.arange(len(diagonal))
    places = np.r_[rows, columns, everyone].astype(np.int32), np.r_[columns, rows, everyone].astype(np.int32)
    matrix = sparse.csr_array((np.r_[values, values, diagonal], places), shape=(len(diagonal),) * 2)
    while (size := matrix.shape[0]) > _ALWAYS_DENSE // 2:
        if not (matrix.diagonal() > 0).all():
            return None
        chosen = _pivots(matrix)
        pivots, rest = np.flatnonzero(chosen), np.flatnonzero(~chosen)
        if not _worth_a_round(size, matrix.nnz, len(pivots)):
            break
        strip = matrix[pivots]
        fill = float(np.square(np.diff(strip.indptr), dtype=np.float64).sum())
        rounds_to_go = max(size - LARGEST_DENSE, 0) / max(len(pivots), 1)
        if matrix.nnz + fill > MAX_ENTRIES or rounds_to_go * matrix.nnz > 20 * MAX_ENTRIES:
            break
        charge(_FLOPS_PER_ENTRY * (matrix.nnz + fill / 2))
        factor = strip[:, rest]
        if strip.nnz != factor.nnz + len(pivots):
            return None
        factor.data /= np.repeat(np.sqrt(matrix.diagonal()[pivots]), np.diff(factor.indptr))
        if not (np.isfinite(factor.data).all() and np.isfinite(strip.data).all()):
            return None
        matrix = matrix[rest][:, rest] - factor.T.tocsr() @ factor
    upper = sparse.triu(matrix, 1, "coo")
    return matrix.diagonal(), upper.row, upper.col, upper.data


def _pivots(matrix: Any) -> Array:
    """Short rows, no two of which meet. Every row holds its diagonal entry."""
    lengths = np.diff(matrix.indptr).astype(np.int64)
    size = len(lengths)
    keys = lengths * size + np.random.default_rng(0).permutation(size)
    free = lengths <= 1.25 * np.quantile(lengths, 0.4)
    chosen = np.zeros(size, bool)
    for _ in range(3):
        candidates = np.flatnonzero(free)
        if not len(candidates):
            break
        strip = matrix[candidates]
        least = np.minimum.reduceat(np.where(free, keys, keys.max())[strip.indices], strip.indptr[:-1])
        winners = candidates[least == keys[candidates]]
        chosen[winners] = True
        free[matrix[winners].indices] = False
    return chosen
