"""Distance and cost matrices: text, CSV, .npy, NumPy arrays and data frames, with or without names."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prsolve.core.data import SHORTEST_PATH, Fault, MatrixData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals
from prsolve.formats.geometry.matrix_layout import (
    layout_of,
    may_hold_sites,
    with_zero_diagonal,
    without_infinities,
)
from prsolve.formats.geometry.points import frame_table, numeric_array
from prsolve.formats.geometry.shapes import condensed_size, is_metric, mirrored, square_of
from prsolve.formats.graphs.numbered import check_count
from prsolve.formats.roles.points import has_coordinate_titles, weight_among
from prsolve.formats.roles.summary import account_of
from prsolve.formats.roles.titles import CLIENT, POINT_WEIGHT, is_opening_title, words_of
from prsolve.formats.source import LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.writing import unguarded

Labels = Sequence[Any] | None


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


def values_of(entries: Rationals) -> Array:
    """Numbers that compare as the entries do, without making large integers of floats."""
    return entries.floats() if isinstance(entries, BinaryFloats) else entries.units


def with_values(entries: Rationals, values: Array) -> Rationals:
    """The inverse of `values_of`, for rearranged entries."""
    return BinaryFloats(values) if isinstance(entries, BinaryFloats) else replace(entries, units=values)


def from_values(source: Source, values: ArrayLike, rows: Labels, columns: Labels) -> MatrixData:
    """An infinite entry is absent, except on the diagonal between places."""
    array = np.asarray(values)
    absent = np.isposinf(array) if array.dtype.kind == "f" else np.array(False)
    entries = _exact_entries(source, np.where(absent, 0, array) if absent.any() else array)
    return assembled(source, entries, rows, columns, absent=absent if absent.any() else None)


def _exact_entries(source: Source, array: Array) -> Rationals:
    if array.dtype.kind in "biu":
        return Rationals.of(array)
    if array.dtype.kind == "f" and array.ndim == 2 and len(set(array.shape)) == 1:
        absent = np.isnan(array)
        if absent.any() and (absent ^ absent.T)[np.triu_indices(len(array), 1)].all():
            array = np.where(absent, array.T, array)
        if not np.isfinite(array.diagonal()).all():
            array = np.where(np.eye(len(array), dtype=bool), 0, array)
    values = numeric_array(source, array)
    sample = values.reshape(-1)[:: max(1, values.size // 97)].tolist()
    long = any(float(f"{value:.15g}") != value and value % 1 for value in sample)
    return BinaryFloats(values) if long else Rationals.of(values)


def _named(values: Sequence[object], from_file: bool, fault: Fault) -> Names:
    seen = set()
    for row, name in enumerate(map(str, values)):
        if name in seen:
            raise fault(row, f"the name {name!r} occurs twice")
        seen.add(name)
    return Names(values, from_file=from_file)


def assembled(
    source: Source,
    entries: Rationals,
    rows: Labels,
    columns: Labels,
    fault: Fault | None = None,
    absent: Array | None = None,
) -> MatrixData:
    """A row named `opening_cost` makes it a facility location input."""
    shape = values_of(entries).shape
    first, opening, kept = int(source.is_table), None, np.arange(shape[0])
    if rows and (found := [row for row, name in enumerate(rows) if is_opening_title(name)]):
        kept = np.delete(kept, found[0])
        opening, entries, rows = entries[found[0]], entries[kept], [rows[row] for row in kept.tolist()]
        absent = None if absent is None else absent[kept]

    def located(row: int, cause: str) -> InputError:
        return fault(int(kept[row]), cause) if fault else source.error(None, f"row {kept[row]}: {cause}")

    square = opening is None and shape[0] == shape[1]
    if square and rows and columns and rows != columns and set(map(str, rows)) == set(map(str, columns)):
        position = {str(name): column for column, name in enumerate(columns)}
        order = [position[str(name)] for name in rows]
        entries, columns = with_values(entries, values_of(entries)[:, order]), rows
        absent = None if absent is None else absent[:, order]
    rows = rows or (columns if square else None)
    numbered = [
        Names(range(first, first + count), from_file=source.is_file) for count in (len(kept), shape[1])
    ]
    names = _named(rows, source.is_file, located) if rows else numbered[0]
    sites = _named(columns, source.is_file, source.fault) if columns else numbered[1]
    alike = square and (not columns or columns == rows)
    opening_words = (
        f"a matrix between {len(kept)} places"
        if alike
        else f"a matrix from {len(kept)} clients (rows) to {shape[1]} sites (columns)"
    )
    return MatrixData(
        names=names,
        entries=entries,
        column_names=None if alike else sites,
        absent=absent,
        opening_costs=opening,
        made_for=None if opening is None else "facility",
        fault=located,
        notes={"understood": opening_words + ("" if opening is None else ", and a row of opening costs")},
    )


def completed(data: MatrixData, reading: Reading) -> MatrixData:
    """Distances between places, with a triangle mirrored. Similarities, which look like them, are refused."""
    values = values_of(data.entries)
    if data.column_names is not None or reading.problem == "facility" or reading.opening_costs is not None:
        return data
    if data.absent is not None:
        absent = data.absent & ~np.eye(len(values), dtype=bool)
        given = (values != 0) | absent
        if np.tril(given, -1).any() and np.triu(given, 1).any():
            to_sites = reading.problem != "tsp" and values.diagonal().any() and (values != values.T).any()
            if to_sites and data.absent.diagonal().any():
                return data
            data.absent = absent if absent.any() else None
            if data.absent is not None and (absent != absent.T).any():
                return data
        else:
            data.absent = absent | absent.T if absent.any() else None
    if len(values) > 2 and values.diagonal().all() and values.min() < values.max():
        floats = data.entries.floats()
        if (top := round(floats.max(), 6)) in (1, 100) and np.allclose(floats.diagonal(), top):
            cause = f"each place has {top:g}, the greatest entry, with itself: these are similarities"
            raise data.fault(0, f"{cause}. Give distances, such as {top:g} minus each entry")
    values, change = mirrored(values, rounding=reading.problem == "tsp")
    if change:
        data.entries = with_values(data.entries, values)
        data.notes["understood"] += f"; {change}"
    return data


def _vector(source: Source) -> Array | None:
    """A single row or column of numbers, if it is as long as a condensed matrix."""
    vector = source.array
    if source.is_table and 1 in (len(table := source.table), table.width) and table.is_all_numbers:
        vector = table.floats(range(table.width)).ravel()
    fits = (
        vector is not None and vector.ndim == 1 and vector.dtype.kind in "iuf" and condensed_size(len(vector))
    )
    return vector if fits else None


def matrix_in(source: Source) -> MatrixData:
    """As written, whatever its entries mean."""
    if (vector := _vector(source)) is not None:
        data = from_values(source, square_of(vector, condensed_size(len(vector)) or 0), None, None)
        data.notes["understood"] += ", from a condensed vector"
        return data
    return _from_table(source) if source.is_table else _from_array(source)


def _from_table(source: Source) -> MatrixData:
    layout = layout_of(source)
    if layout.table.counts:
        check_count(source, layout.table.counts_line, layout.table.counts[0], len(layout.table), "rows")
    if not layout.entries:
        raise layout.table.fault(0, "a matrix needs a column of numbers")
    layout, absent = without_infinities(with_zero_diagonal(layout))
    table, named = layout.table, [] if layout.name is None else [layout.name]
    entries = table.exact(layout.entries, "entry")
    table.check_one_unit(layout.entries)
    rows = list(map(unguarded, table.texts(named[0]))) if named else None
    columns = table.header and [unguarded(table.header[column]) for column in layout.entries]
    data = assembled(source, entries, rows, rows if layout.titled_alike else columns, table.fault, absent)
    opening = data.notes["understood"] + ", from one triangle" * layout.triangle
    weight = [] if layout.weight is None else [layout.weight]
    if weight and source.reading.weights is None and weight_among(table, source.reading, weight) is None:
        weight = []
    if weight and (isinstance(source.reading.weights, str | None) and source.reading.weights != "none"):
        clients = table.rows([row for row in range(len(table)) if not (rows and is_opening_title(rows[row]))])
        data.weights = clients.exact(weight, "weight")[:, 0]
    data.notes = account_of(
        table, opening, {"": [*named, *layout.entries], "weighted by": weight if data.weights else []}
    )
    return data


def _from_array(source: Source) -> MatrixData:
    frame = source.value if source.is_from("pandas") else None
    if frame is not None and frame.ndim == 2 and frame.shape[1] > 1 and _names_in_first_column(frame):
        frame = frame.set_index(frame.columns[0])
    if (
        frame is not None
        and frame.ndim == 2
        and any(
            set(words_of(str(title))) <= POINT_WEIGHT or str(title) == str(source.reading.weights)
            for title in frame.columns
        )
    ):
        return _from_table(Source(frame.rename_axis(frame.index.name or "name"), source.reading))
    array = source.array if frame is None else frame.to_numpy()
    if array is None or array.ndim != 2 or not array.size:
        raise source.error(None, "a matrix must be a non-empty array with two axes")
    axes = [None, None] if frame is None else [labels.tolist() for labels in frame.axes]
    if frame is not None and type(frame.index).__name__ == "RangeIndex" and len(set(array.shape)) == 1:
        axes[0] = None
    return from_values(source, array, axes[0], axes[1])


def _names_in_first_column(frame: Any) -> bool:
    """As `read_csv` gives a matrix without `index_col`."""
    first = frame.iloc[:, 0]
    crossed = len(frame) == frame.shape[1] - 1 and set(map(str, first)) == set(map(str, frame.columns[1:]))
    clients = type(frame.index).__name__ == "RangeIndex" and set(words_of(str(first.name))) <= CLIENT | {"id"}
    return crossed or clients or (len(first) > 0 and isinstance(first.iloc[0], str))


def _read(source: Source, reading: Reading) -> MatrixData:
    if reading.columns:
        raise InputError("--columns does not apply to a matrix")
    return completed(matrix_in(source), reading)


def _likelihood(diagonal: list[Any], titled_alike: bool) -> int:
    """Of a square table. Points in as many dimensions as there are points look the same, bar the diagonal."""
    if titled_alike or (len(diagonal) > 2 and not any(diagonal)):
        return LIKELY
    return POSSIBLE if len(diagonal) > 3 or (len(diagonal) == 2 and not any(diagonal)) else NO


def table_likelihood(source: Source, with_sites: bool = False) -> int:
    layout = layout_of(source)
    table = layout.table
    if layout.name is not None and any(is_opening_title(table.row(row)[layout.name]) for row in (0, -1)):
        return LIKELY
    if not layout.titled_alike and has_coordinate_titles(table):
        return NO
    of_sites = POSSIBLE if with_sites and may_hold_sites(layout) else NO
    if not layout.is_square:
        return of_sites
    diagonal = [table.row(row)[column] for row, column in enumerate(layout.entries[:20])]
    filled = [any(map("123456789".__contains__, cell.lower().partition("e")[0])) for cell in diagonal]
    return max(of_sites, _likelihood(filled, layout.titled_alike))


def array_likelihood(source: Source, with_sites: bool = False) -> int:
    frame = source.value if source.is_from("pandas") and source.value.ndim == 2 else None
    if frame is not None and frame.size:
        if has_coordinate_titles(frame_table(source)) and set(frame.index) != set(frame.columns):
            return NO
        if _names_in_first_column(frame):
            frame = frame.set_index(frame.columns[0])
        if any(is_opening_title(frame.index[row]) for row in (0, -1)):
            return LIKELY
        if with_sites and len(set(frame.shape)) > 1 and frame.shape[1] > 1:
            top = frame.iloc[:9, :30]
            top = top.rename_axis(top.index.name or "name") if isinstance(top.index[0], str) else top
            return POSSIBLE if may_hold_sites(layout_of(Source(top))) else NO
    table = source.array if frame is None else frame
    if table is None or table.ndim != 2 or table.shape[0] != table.shape[1]:
        return NO
    array = np.asarray(table)
    if array.dtype.kind not in "iuf":
        return NO
    alike = frame is not None and frame.index.dtype.kind == "O" and set(frame.index) == set(frame.columns)
    return _likelihood((np.isfinite(array.diagonal()) & (array.diagonal() != 0)).tolist(), alike)


def _sniff(source: Source, reading: Reading) -> int:
    if reading.columns or reading.distance not in (None, SHORTEST_PATH):
        return NO
    touring = reading.problem == "tsp"
    if (vector := _vector(source)) is not None:
        metric = len(vector) > 3 and is_metric(vector, condensed_size(len(vector)) or 0)
        return metric + touring if vector.min() >= 0 else NO
    if source.is_table:
        return table_likelihood(source, with_sites=not touring)
    # With no hint at the problem, a square array may as well be a graph.
    likelihood = array_likelihood(source, with_sites=not touring)
    return likelihood if reading.problem or reading.k else min(likelihood, POSSIBLE)


MATRIX = Format(
    ("matrix",), _sniff, _read, parses_to_sniff=True, holds="distances or costs, from each row to each column"
)
