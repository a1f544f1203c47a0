"""Adjacency matrices: SciPy sparse matrices and square arrays. Vertices are numbered from 0."""

from typing import Any

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals
from prsolve.formats.graphs.numbered import declared
from prsolve.formats.source import CERTAIN, NO, POSSIBLE, Format, Source


def _sniff(source: Source, reading: Reading) -> int:
    if source.is_from("scipy.sparse"):
        return CERTAIN
    return POSSIBLE if source.array is not None and source.array.ndim == 2 else NO


def _read(source: Source, reading: Reading) -> GraphData:
    sparse = source.is_from("scipy.sparse")
    matrix: Any = source.value.tocoo() if sparse else source.array
    if matrix is None or matrix.ndim != 2 or len(set(matrix.shape)) > 1 or matrix.dtype.kind not in "biufO":
        raise source.error(None, "an adjacency matrix must be a square array of numbers")
    size = declared(source, None, matrix.shape[0], "vertices")
    tails, heads = (matrix.row, matrix.col) if sparse else np.nonzero(matrix)
    values = matrix.data if sparse else matrix[tails, heads]

    def fault(row: int, cause: str) -> InputError:
        return source.error(None, f"entry ({tails[row]}, {heads[row]}): {cause}")

    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        raise fault(int(finite.argmin()), "the weight is not a finite number")
    names = Names(range(size), from_file=source.is_file)
    return GraphData(names=names, tails=tails, heads=heads, weights=Rationals.of(values), fault=fault)


ADJACENCY = Format(("graph",), _sniff, _read)
