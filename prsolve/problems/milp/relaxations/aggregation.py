"""Weights of rows that are likely to round to a violated cut (Marchand and Wolsey, 2001)."""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from prsolve.core.numbers import Array
from prsolve.problems.milp.relaxations.node_lp import NodeLp

_MAX_AGGREGATED = 5
_MAX_STARTS = 1000
_DIVISORS = 4


def _largest_in_rows(matrix: csr_array, scores: Array, count: int = 1) -> tuple[Array, Array]:
    """The rows and places of up to `count` entries in each row, by their positive scores."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((-scores, rows))
    places = order[(np.arange(len(order)) - matrix.indptr[rows] < count) & (scores[order] > 0)]
    return rows[places], places


def _eliminators(by_column: csr_array, scores: Array) -> csr_array:
    """For each variable, the weight of its best row that gives it a coefficient of 1."""
    columns, places = _largest_in_rows(by_column, scores)
    return csr_array((1 / by_column.data[places], (columns, by_column.indices[places])), by_column.shape)


def aggregations(lp: NodeLp, point: Array, rng: np.random.Generator) -> csr_array:
    """Single rows and short paths of rows, with variable bounds put in, over several divisors."""
    matrix, own = lp.matrix, ~lp.is_cut[lp.rows]
    sums = matrix @ point
    slack = np.minimum(sums - lp.row_lower, lp.row_upper - sums)
    room = np.minimum(point - lp.lower, lp.upper - point).clip(0, 1e9)
    pattern = (matrix != 0).astype(float)
    is_variable_bound = own & (pattern @ lp.integer == 1) & (pattern @ ~lp.integer == 1)
    by_column = matrix.T.tocsr()
    rows, columns = by_column.indices, np.repeat(np.arange(len(point)), np.diff(by_column.indptr))
    distance = slack[rows] / np.abs(by_column.data)
    closer = is_variable_bound[rows] & ~lp.integer[columns] & (distance <= room[columns] + 1e-9)
    substitutes = [
        _eliminators(by_column, (closer & chosen) / (1 + np.abs(distance)))
        for chosen in (True, room[columns] > 1e-9)
    ]
    inside = np.where(lp.integer, 0, room)
    inside[columns[closer & (distance < 1e-7)]] *= 1e-3
    joins = own[rows] & ~is_variable_bound[rows] & (distance < 1e-6)
    starts = np.flatnonzero(own & ~is_variable_bound & (pattern @ (room > 1e-6) > 0))
    starts = starts[np.argsort((slack * lp.scales)[starts], kind="stable")[:_MAX_STARTS]]
    weights, bases = eye_array(len(lp.rows), format="csr")[starts], []
    for _ in range(_MAX_AGGREGATED):
        combined = _cleaned(weights @ matrix)
        bases += [weights - combined @ each for each in substitutes if each.nnz] or [weights]
        chosen, places = _largest_in_rows(
            combined, (inside * rng.uniform(0.5, 1, len(inside)))[combined.indices] - 1e-7
        )
        picked = csr_array((combined.data[places], (chosen, combined.indices[places])), combined.shape)
        step = picked @ _eliminators(by_column, joins * rng.uniform(1, 2, len(joins)))
        weights = _cleaned(weights - step)[np.diff(step.indptr) > 0]
        if not weights.nnz:
            break
    base = vstack(bases, format="csr")
    combined = _cleaned(base @ matrix)
    whole = lp.integer[combined.indices]
    fractional = _largest_in_rows(combined, whole * (room[combined.indices] - 1e-6), _DIVISORS)
    largest = _largest_in_rows(
        combined, whole * np.abs(combined.data * (point - lp.lower.clip(-1e9))[combined.indices])
    )
    chosen, places = (np.concatenate(parts) for parts in zip(fractional, largest))
    divided = diags_array(1 / combined.data[places]) @ base[chosen]
    return vstack([divided, 2 * divided], format="csr")


def _cleaned(matrix: csr_array) -> csr_array:
    matrix = matrix.tocsr()
    rows, largest = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), np.zeros(matrix.shape[0])
    np.maximum.at(largest, rows, np.abs(matrix.data))
    matrix.data[np.abs(matrix.data) < 1e-12 * largest[rows]] = 0
    matrix.eliminate_zeros()
    return matrix
