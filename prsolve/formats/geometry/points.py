"""Points, a row each: text, CSV, .npy, NumPy arrays and data frames."""

from dataclasses import replace
from typing import Any

import numpy as np

from prsolve.core.data import PointData, Reading
from prsolve.core.distances import distance_named
from prsolve.core.errors import InputError, one_of
from prsolve.core.names import Names
from prsolve.core.numbers import LARGEST_EXPONENT, Array, Rationals, in_range
from prsolve.formats.graphs.numbered import check_count
from prsolve.formats.source import LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.numerals import is_count, is_number
from prsolve.formats.text.table import Table, split_cells, unguarded

OPENING_TITLES = ("opening_cost", "opening_costs", "opening", "open_cost", "fixed_cost", "setup_cost")
_NAME_TITLES = (
    *("name", "city", "point", "id", "node", "index", "idx", "no", "nr", "number", "row", "sample"),
    *("", "#", "unnamed:_0"),
)
_CLASS_TITLES = ("class", "label", "target", "cluster", "species", "group", "category", "variety")
_TOTAL_TITLES = ("total", "totals", "sum", "grand_total")
_LATITUDES, _LONGITUDES = ("lat", "latitude"), ("lon", "lng", "long", "longitude")
_CHECKED_AT_ONCE = 2**16


def title_key(title: object) -> str:
    return str(title).strip().lstrip("#").strip().casefold().replace(" ", "_").replace("-", "_")


def _is_name_title(key: str) -> bool:
    return key in _NAME_TITLES or key.endswith("_id")


def numeric_array(source: Source, array: Array) -> Array:
    """The array as contiguous floats, all of them usable."""
    try:
        if array.dtype.kind not in "biufO":
            raise ValueError
        values = np.ascontiguousarray(array, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise source.error(None, "it must hold real numbers only") from None
    flat = values.reshape(-1)
    for start in range(0, flat.size, _CHECKED_AT_ONCE):
        sizes = np.abs(flat[start : start + _CHECKED_AT_ONCE])
        if sizes.min() >= 10.0**-LARGEST_EXPONENT and sizes.max() <= 10.0**LARGEST_EXPONENT:
            continue
        if not (usable := in_range(sizes)).all():
            position = start + int(usable.argmin())
            limits = f"a finite number within 1e-{LARGEST_EXPONENT} to 1e{LARGEST_EXPONENT}"
            raise source.error(None, f"row {position // values.shape[1]}: {flat[position]} is not {limits}")
    return values


def _on_a_sphere(reading: Reading) -> bool:
    return reading.distance is not None and distance_named(reading.distance).radius is not None


def _roles(titles: list[str], numeric: list[bool], reading: Reading) -> tuple[list[int], int | None]:
    """The columns that are coordinates unless the user says otherwise, and the one of opening costs."""
    keys = [title_key(title) for title in titles]
    costs = (*OPENING_TITLES, "cost") if reading.problem == "facility" else OPENING_TITLES
    opening = next((keys.index(key) for key in costs if key in keys), None)
    place = [column for names in (_LATITUDES, _LONGITUDES) for column, key in enumerate(keys) if key in names]
    if len(place) == 2 and (reading.problem == "tsp" or _on_a_sphere(reading)):
        return place, opening
    coordinates = [
        column
        for column, key in enumerate(keys)
        if numeric[column] and column != opening and not _is_name_title(key) and key not in _CLASS_TITLES
    ]
    return coordinates, opening


def _notes(titles: list[str], used: list[int], others: set[int | None]) -> dict[str, Any]:
    ignored = [title for column, title in enumerate(titles) if column not in {*used, *others}]
    return {"columns": [titles[column] for column in used], **({"ignored": ignored} if ignored else {})}


def _body(source: Source, reading: Reading) -> Table:
    """The table without a first row of counts or of numbered titles, which look like a point."""
    table = source.table
    if table.counts:
        check_count(source, table.counts_line, table.counts[0], len(table), "points")
        if len(table.counts) > 1:
            check_count(source, table.counts_line, table.counts[1], table.width, "columns")
        return table
    if table.header or len(table) < 2:
        return table
    first = split_cells(table.lines[0], table.separator)
    if first == [str(len(table) - 1), str(table.width)]:
        return replace(table, lines=table.lines[1:], line_numbers=table.line_numbers[1:])
    if first == ["", *map(str, range(table.width - 1))]:
        return table.with_first_row_as("header")
    if len(table) > 20 and all(map(is_count, first)) and reading.format is None:
        whole = any(is_count(table.row(row)[-1]) for row in range(1, 21))
        if not whole and first[1:] == [str(table.width)]:
            cause = f"this row promises {first[0]} points, but the file has {len(table) - 1}"
            raise table.fault(0, f"{cause}; if it is a point, pass --format points")
        if not whole and table.width > 2 and first == list(map(str, range(table.width))):
            return table.with_first_row_as("header")
    return table


def _counts_rows(table: Table) -> bool:
    """Whether an untitled first column numbers the rows."""
    if table.header or table.width < 3 or len(table) < 4 or table.row(0)[0] not in ("0", "1"):
        return False
    first = int(table.row(0)[0])
    if table.row(len(table) - 1)[0] != str(first + len(table) - 1):
        return False
    return table.texts(0) == list(map(str, range(first, first + len(table))))


def _numeric_columns(table: Table) -> list[bool]:
    rows = [table.row(row) for row in range(0, len(table), max(1, len(table) // 50))]
    filled = ([cell for cell in cells if cell] for cells in zip(*rows))
    return [bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells) for cells in filled]


def _refuse_other_tables(table: Table, coordinates: Array, names: list[str], reading: Reading) -> None:
    """A row of totals, or a matrix with a row or column too many, would pass for points."""
    if (
        title_key(names[-1]) in _TOTAL_TITLES
        and np.isclose(coordinates[:-1].sum(axis=0), coordinates[-1]).any()
    ):
        raise table.fault(len(table) - 1, "this row holds totals, not a point; delete it")
    alike = len(set(table.header or ()).intersection(names[: table.width + 1]))
    if alike > max(2, len(names) / 2) and not reading.columns:
        cause = "its rows and columns have the same names, but it is no square matrix"
        raise table.error(table.header_line, f"{cause}; for points, choose the coordinates with --columns")


def points_of(table: Table, reading: Reading, numeric: list[bool] | None = None) -> PointData:
    """Coordinates from the numeric columns that are no id and no class, and names from one that is unique."""
    if not len(table):
        raise table.error(None, "it holds no points")
    titles, numeric = table.titles(), numeric or _numeric_columns(table)
    keys = table.header or (["id", *titles[1:]] if _counts_rows(table) else titles)
    used, opening = _roles(keys, numeric, reading)
    used = table.select(reading.columns) if reading.columns else used
    if not used:
        raise table.fault(0, "no column holds coordinates; choose them with --columns")
    coordinates = table.floats(used, "coordinate")
    names, named = Names(range(1, len(table) + 1), from_file=True), None
    spare = [column for column in range(table.width) if column not in (*used, opening)]
    for column in sorted(spare, key=numeric.__getitem__):
        key = title_key(keys[column])
        if key not in _CLASS_TITLES and (_is_name_title(key) or not numeric[column]):
            texts = [unguarded(cell) for cell in table.texts(column)]
            if len({*texts, ""}) > len(texts):
                _refuse_other_tables(table, coordinates, texts, reading)
                names, named = Names(texts, from_file=True), column
                break
    costs = None if opening is None else table.exact([opening], "opening cost")[:, 0]
    notes = _notes(titles, used, {named, opening})
    if named is not None:
        notes["names_from"] = titles[named]
    if table.skipped:
        notes["title_rows_skipped"] = len(table.skipped)
    return PointData(
        names=names, coordinates=coordinates, opening_costs=costs, notes=notes, fault=table.fault
    )


def _selected(titles: list[str], wanted: list[str]) -> list[int]:
    chosen = []
    for title in map(str, wanted):
        if title not in titles and not (is_count(title) and 1 <= int(title) <= len(titles)):
            raise InputError(f"no column {title!r}: choose {one_of(titles)}")
        chosen.append(titles.index(title) if title in titles else int(title) - 1)
    return chosen


def _read_frame(source: Source, reading: Reading) -> PointData:
    frame = source.value.to_frame() if source.value.ndim == 1 else source.value
    titles, numeric = list(map(str, frame.columns)), [dtype.kind in "iuf" for dtype in frame.dtypes]
    used, opening = _roles(titles, numeric, reading)
    used = _selected(titles, reading.columns) if reading.columns else used
    if not used or not len(frame):
        raise source.error(None, "it holds no coordinates")
    labels = frame.index
    if type(labels).__name__ == "RangeIndex":
        spare = (frame.iloc[:, column] for column in range(len(titles)) if column not in used)
        labels = next((c for c in spare if _is_name_title(title_key(c.name)) and c.is_unique), labels)
    return PointData(
        names=Names(labels.to_numpy() if labels.is_unique else range(len(frame))),
        coordinates=numeric_array(source, frame.iloc[:, used].to_numpy()),
        opening_costs=None if opening is None else Rationals.of(frame.iloc[:, opening].to_numpy()),
        notes=_notes(titles, used, {opening}),
    )


def _read(source: Source, reading: Reading) -> PointData:
    if source.is_from("pandas"):
        return _read_frame(source, reading)
    if (array := source.array) is None:
        return points_of(_body(source, reading), reading)
    if array.ndim not in (1, 2) or not array.size:
        raise source.error(None, "points must be a non-empty array with a row for each")
    array, notes = array.reshape(len(array), -1), {}
    if reading.columns:
        titles = [str(column + 1) for column in range(array.shape[1])]
        used = _selected(titles, reading.columns)
        array, notes = array[:, used], _notes(titles, used, set())
    names = Names(range(len(array)), from_file=source.is_file)
    return PointData(names=names, coordinates=numeric_array(source, array), notes=notes)


def _sniff(source: Source, reading: Reading) -> int:
    if source.is_from("pandas"):
        return POSSIBLE
    if source.array is not None:
        return POSSIBLE if source.array.ndim in (1, 2) else NO
    if not source.is_text:
        return NO
    table = source.table
    return LIKELY if table.counts == [len(table), table.width] else POSSIBLE


POINTS = Format(("points",), _sniff, _read, parses_to_sniff=True)
