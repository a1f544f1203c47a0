import numpy as np
import pytest
from scipy import sparse

from prsolve.check.definite import is_definite, is_sparse_definite


def plain_cholesky_accepts(matrix):
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True


def test_singular_matrices_are_refused_though_plain_cholesky_takes_some():
    rng = np.random.default_rng(0)
    factors = [rng.integers(-99, 100, (size, size - 1)) for size in rng.integers(2, 30, 300)]
    singular = [(factor @ factor.T).astype(float) for factor in factors]
    assert any(map(plain_cholesky_accepts, singular))
    assert not any(map(is_definite, singular))
    assert all(is_definite(matrix + 1e-4 * np.eye(len(matrix))) for matrix in singular)


def test_rows_of_very_different_sizes():
    scales = 2.0 ** np.array([-300, 0, 300])
    assert is_definite((np.eye(3) + 1) * np.outer(scales, scales))
    assert not is_definite(np.ones((3, 3)) * np.outer(scales, scales))


def test_the_error_is_charged():
    matrix = np.array([[2.0, 1.0], [1.0, 2.0]])  # its least eigenvalue is 1
    assert is_definite(matrix, 0.999)
    assert not is_definite(matrix, 1.0)
    assert not is_definite(matrix, np.array([0.0, 1.5]))


@pytest.mark.parametrize("entry", [np.nan, np.inf, 1e308])
def test_entries_that_are_not_finite_or_overflow(entry):
    assert not is_definite(np.array([[1e-9, entry], [entry, 1.0]]))
    assert not is_definite(np.array([[entry, 0.0], [0.0, 1.0]]))


def test_an_asymmetric_matrix_is_refused():
    assert not is_definite(np.array([[1.0, 9.0], [0.0, 1.0]]))
    assert not is_definite(np.array([[1.0, 0.0], [9.0, 1.0]]))


@pytest.mark.parametrize("shape", ["grid", "random", "tree"])
def test_sparse_laplacians_turn_definite_exactly_at_zero(shape):
    rng, size = np.random.default_rng(1), 2500
    everyone = np.arange(1, size)
    ends = {
        "grid": (np.r_[everyone, everyone[49:]], np.r_[everyone - 1, everyone[49:] - 50]),
        "random": rng.integers(0, size, (2, 3 * size)),
        "tree": (everyone, rng.integers(0, everyone)),
    }[shape]
    graph = sparse.coo_array((rng.integers(1, 9, len(ends[0])).astype(float), ends), shape=(size, size))
    upper = sparse.triu(graph + graph.T, 1, "coo")
    degrees = (upper + upper.T).sum(axis=1)
    signs = rng.choice([-1, 1], size)
    pairs = upper.row, upper.col, -upper.data * signs[upper.row] * signs[upper.col]
    assert is_sparse_definite(degrees + 1e-6, *pairs)
    assert not is_sparse_definite(degrees, *pairs)
    assert not is_sparse_definite(degrees + 1e-6, *pairs, error=1e-6)
