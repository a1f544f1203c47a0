"""Distance and cost matrices: text, CSV, .npy, NumPy arrays and data frames, with or without names."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.core.data import MatrixData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals
from prsolve.formats.geometry.points import OPENING_TITLES, numeric_array, title_key
from prsolve.formats.graphs.numbered import check_count
from prsolve.formats.source import LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.numerals import is_number
from prsolve.formats.text.table import Table, split_cells, unguarded


class BinaryFloats(Rationals):
    """Full-precision floats. Their exact units are large Python integers, so they are made only on demand."""

    def __init__(self, values: Array) -> None:
        self.__dict__.update(values=values, tolerance=FLOAT_TOLERANCE)

    @cached_property
    def _exact(self) -> Rationals:
        return Rationals.of(self.floats())

    @property
    def units(self) -> Array:
        return self._exact.units

    @property
    def unit(self) -> Fraction:
        return self._exact.unit

    def floats(self) -> Array:
        return self.__dict__["values"]


def _numbers(source: Source, array: Array) -> Rationals:
    if array.dtype.kind in "biu":
        return Rationals.of(array)
    if array.dtype.kind == "f" and len(set(array.shape)) == 1 and not np.isfinite(array.diagonal()).all():
        array = np.where(np.eye(len(array), dtype=bool), 0, array)
    values = numeric_array(source, array)
    sample = values.reshape(-1)[:: max(1, values.size // 97)].tolist()
    long = any(float(f"{value:.15g}") != value and value % 1 for value in sample)
    return BinaryFloats(values) if long else Rationals.of(values)


def _is_opening(name: object) -> bool:
    return title_key(name) in OPENING_TITLES


def _layout(table: Table) -> tuple[Table, bool]:
    """The table with its header recognised, and whether its first column holds names."""
    if table.header is None and len(table) > 1:
        first = table.row(0)
        crossed = len(table) == table.width and first[1] == table.row(1)[0]
        numbered = [list(map(str, range(start, start + table.width))) for start in (0, 1)]
        if (crossed and not is_number(first[0]) and first[1:] == table.texts(0)[1:]) or (
            len(table) == table.width + 1 > 4 and first in numbered
        ):
            table = table.with_first_row_as("header")
    if aligned := _aligned(table):
        return aligned, True
    ends = [table.row(row)[0] for row in (0, -1)]
    titled = table.header is not None and (not table.header[0] or table.header[1:2] == ends[:1])
    return table, titled or _is_opening(ends[0]) or not is_number(ends[1])


def _aligned(table: Table) -> Table | None:
    """If one column holds the titles of all the others: that one first, then the rest in the rows' order."""
    if table.header is None or len(table) != table.width - 1:
        return None
    for fold in (str, str.casefold):
        titles = {fold(title): column for column, title in enumerate(table.header)}
        for named, cell in enumerate(table.row(0)):
            if titles.get(fold(cell), named) != named:
                names = table.texts(named)
                order = [named, *(titles.get(fold(name), named) for name in names)]
                if len(set(order)) == table.width:
                    columns = [table.columns[column] for column in order]
                    return replace(table, columns=columns, header=[table.header[named], *names])
    return None


def _without_odd_diagonal(table: Table, shift: int) -> Table:
    """A diagonal of dashes, blanks or infinities means zeros."""
    if len(table) != table.width - shift or is_number(table.row(0)[shift]):
        return table
    lines = []
    for row, line in enumerate(table.lines):
        cells = split_cells(line, table.separator)
        column = table.columns[row + shift]
        cells[column : column + 1] = ["0"]
        lines.append((table.separator or " ").join(f'"{cell}"' for cell in cells))
    return replace(table, lines=lines)


def _named(values: Sequence[Any], from_file: bool, fault: Callable[[int, str], InputError]) -> Names:
    seen = set()
    for row, name in enumerate(map(str, values)):
        if name in seen:
            raise fault(row, f"the name {name!r} occurs twice")
        seen.add(name)
    return Names(values, from_file=from_file)


def _assemble(
    source: Source,
    entries: Rationals,
    rows: list[Any] | None,
    columns: list[Any] | None,
    shape: tuple[int, ...],
    fault: Callable[[int, str], InputError],
) -> MatrixData:
    """A row named `opening_cost` makes it a facility location input."""
    first, opening, kept = int(source.is_text), None, np.arange(shape[0])
    if rows and (found := [row for row, name in enumerate(rows) if _is_opening(name)]):
        kept = np.delete(kept, found[0])
        opening, entries, rows = entries[found[0]], entries[kept], [rows[row] for row in kept]

    def located(row: int, cause: str) -> InputError:
        return fault(int(kept[row]), cause)

    square = opening is None and shape[0] == shape[1]
    if square and rows and columns and rows != columns and set(rows) == set(columns):
        position = {name: column for column, name in enumerate(columns)}
        entries, columns = entries[:, [position[name] for name in rows]], rows
    rows = rows or (columns if square else None)
    numbered = [
        Names(range(first, first + count), from_file=source.is_file) for count in (len(kept), shape[1])
    ]
    names = _named(rows, source.is_file, located) if rows else numbered[0]
    column_names = (
        _named(columns, source.is_file, lambda _, c: source.error(None, c)) if columns else numbered[1]
    )
    return MatrixData(
        names=names,
        entries=entries,
        column_names=None if square and (not columns or columns == rows) else column_names,
        opening_costs=opening,
        made_for=None if opening is None else "facility",
        fault=located,
    )


def _read(source: Source, reading: Reading) -> MatrixData:
    if reading.columns:
        raise InputError("--columns does not apply to a matrix")

    def fault(row: int, cause: str) -> InputError:
        return source.error(None, f"row {row}: {cause}")

    frame = source.value if source.is_from("pandas") else None
    if (array := source.array if frame is None else frame.to_numpy()) is not None:
        if array.ndim != 2 or not array.size:
            raise source.error(None, "a matrix must be a non-empty array with two axes")
        axes = [None, None] if frame is None else [labels.tolist() for labels in frame.axes]
        if frame is not None and type(frame.index).__name__ == "RangeIndex" and len(set(array.shape)) == 1:
            axes[0] = None
        return _assemble(source, _numbers(source, array), axes[0], axes[1], array.shape, fault)
    table, has_names = _layout(source.table)
    if table.counts:
        check_count(source, table.counts_line, table.counts[0], len(table), "rows")
    if table.width <= has_names:
        raise table.fault(0, "a matrix needs a column of numbers")
    table = _without_odd_diagonal(table, has_names)
    entries = table.exact(range(has_names, table.width), "entry")
    rows = [unguarded(cell) for cell in table.texts(0)] if has_names else None
    columns = table.header and [unguarded(cell) for cell in table.header[has_names:]]
    return _assemble(source, entries, rows, columns, entries.units.shape, table.fault)


def _likelihood(diagonal: list[Any], titled_alike: bool) -> int:
    """Of a square table. Points in as many dimensions as there are points look the same, bar the diagonal."""
    if titled_alike or (len(diagonal) > 2 and not any(diagonal)):
        return LIKELY
    return POSSIBLE if len(diagonal) > 3 or (len(diagonal) == 2 and not any(diagonal)) else NO


def _text_likelihood(source: Source) -> int:
    table, has_names = _layout(source.table)
    if has_names and any(_is_opening(table.row(row)[0]) for row in (0, -1)):
        return LIKELY
    if len(table) != table.width - has_names:
        return NO
    rows = [table.row(row) for row in range(min(len(table), 20))]
    diagonal = [cells[row + has_names] for row, cells in enumerate(rows)]
    titled_alike = bool(has_names and table.header and set(table.header[1:]) == set(table.texts(0)))
    return _likelihood([is_number(cell) and cell.strip("0.,-+eE") for cell in diagonal], titled_alike)


def _array_likelihood(source: Source) -> int:
    frame = source.value if source.is_from("pandas") and source.value.ndim == 2 else None
    if frame is not None and len(frame) and any(_is_opening(frame.index[row]) for row in (0, -1)):
        return LIKELY
    table = source.array if frame is None else frame
    if table is None or table.ndim != 2 or table.shape[0] != table.shape[1]:
        return NO
    array = np.asarray(table)
    if array.dtype.kind not in "iuf":
        return NO
    titled_alike = (
        frame is not None and frame.index.dtype.kind == "O" and set(frame.index) == set(frame.columns)
    )
    return _likelihood((np.isfinite(array.diagonal()) & (array.diagonal() != 0)).tolist(), titled_alike)


def _sniff(source: Source, reading: Reading) -> int:
    if reading.columns or reading.distance:
        return NO
    likelihood = _text_likelihood(source) if source.is_text else _array_likelihood(source)
    # With no hint at the problem, a square array may as well be a graph.
    return likelihood if source.is_text or reading.problem or reading.k else min(likelihood, POSSIBLE)


MATRIX = Format(("matrix",), _sniff, _read, parses_to_sniff=True)
