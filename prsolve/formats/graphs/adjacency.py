"""Adjacency matrices: SciPy sparse matrices, square arrays, and square tables with or without names."""

from typing import Any

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.geometry.matrix import (
    array_likelihood,
    matrix_in,
    table_likelihood,
    values_of,
    with_values,
)
from prsolve.formats.geometry.matrix_layout import layout_of
from prsolve.formats.geometry.shapes import mirrored
from prsolve.formats.graphs.numbered import declared
from prsolve.formats.roles.edges import titled_ends
from prsolve.formats.source import CERTAIN, LIKELY, NO, POSSIBLE, Format, Source


def _sniff(source: Source, reading: Reading) -> int:
    if source.is_from("scipy.sparse"):
        return CERTAIN
    if source.array is not None:
        return POSSIBLE if source.array.ndim == 2 else NO
    if reading.columns:
        return NO
    if not source.is_table:
        return array_likelihood(source) if reading.problem or reading.terminals or reading.seeds else NO
    layout = layout_of(source)
    if layout.titled_alike or not layout.is_square or titled_ends(layout.table):
        return LIKELY if layout.titled_alike else NO
    return min(table_likelihood(source), LIKELY if len(layout.entries) > 3 else POSSIBLE)


def _read(source: Source, reading: Reading) -> GraphData:
    if not (source.is_table or source.is_from("pandas")):
        return entries_as_edges(source, rounding=reading.problem not in ("qubo", "ising"))
    matrix = matrix_in(source)
    if matrix.column_names is not None:
        raise source.error(None, "an adjacency matrix has the same vertices as rows and as columns")
    if matrix.absent is not None:
        raise matrix.fault(int(matrix.absent.any(axis=1).argmax()), "a weight is not a finite number")
    values = values_of(matrix.entries)
    values = _without_rounding(values) if reading.problem not in ("qubo", "ising") else values
    tails, heads = np.nonzero(values)
    weights = with_values(matrix.entries, values[tails, heads])
    return GraphData(
        names=matrix.names,
        tails=tails,
        heads=heads,
        weights=Rationals(weights.units, weights.unit),
        directed=True,
        notes=matrix.notes,
        fault=lambda row, cause: matrix.fault(tails[row], cause),
    )


def _without_rounding(values: Array) -> Array:
    return (
        mirrored(values, rounding=True)[0]
        if np.tril(values, -1).any() and np.triu(values, 1).any()
        else values
    )


def entries_as_edges(source: Source, rounding: bool = False) -> GraphData:
    """Vertices are numbered from 0."""
    sparse = source.is_from("scipy.sparse")
    matrix: Any = source.value.tocoo() if sparse else source.array
    if matrix is None or matrix.ndim != 2 or len(set(matrix.shape)) > 1 or matrix.dtype.kind not in "biufO":
        raise source.error(None, "an adjacency matrix must be a square array of numbers")
    size = declared(source, None, matrix.shape[0], "vertices")
    if rounding and not sparse and matrix.dtype.kind == "f":
        matrix = _without_rounding(matrix)
    tails, heads = (matrix.row, matrix.col) if sparse else np.nonzero(matrix)
    values = matrix.data if sparse else matrix[tails, heads]

    def fault(row: int, cause: str) -> InputError:
        return source.error(None, f"entry ({tails[row]}, {heads[row]}): {cause}")

    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        raise fault(int(finite.argmin()), "the weight is not a finite number")
    names = Names(range(size), from_file=source.is_file)
    return GraphData(
        names=names, tails=tails, heads=heads, weights=Rationals.of(values), directed=True, fault=fault
    )


ADJACENCY = Format(
    ("graph",), _sniff, _read, parses_to_sniff=True, holds="the weight between each row and each column"
)
