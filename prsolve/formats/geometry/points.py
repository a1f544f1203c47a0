"""Points, a row each: tables, .npy, NumPy arrays and data frames."""

import re
from dataclasses import replace

import numpy as np

from prsolve.core.data import PointData, Reading
from prsolve.core.names import Names
from prsolve.core.numbers import LARGEST_EXPONENT, Array, in_range
from prsolve.formats.graphs.numbered import check_count
from prsolve.formats.roles import titles as known
from prsolve.formats.roles.edges import titled_ends
from prsolve.formats.roles.points import PointRoles, has_coordinate_titles, point_roles, titled_coordinates
from prsolve.formats.roles.summary import account_of
from prsolve.formats.source import LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.cells import split
from prsolve.formats.text.numerals import in_degrees, is_count, is_grouped, is_number
from prsolve.formats.text.table import Table
from prsolve.formats.text.totals import is_totals_label, totals_question
from prsolve.formats.text.values import value_table
from prsolve.formats.text.writing import unguarded

_CHECKED_AT_ONCE = 2**16
_NUMERAL = r"([-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
_PACKED_POINT = re.compile(
    rf"(?i)(?:SRID=\d+;)?(point ?)?[(\[]? ?{_NUMERAL}(?(1) |(?:, |; ?|,(?=\S*\.))){_NUMERAL} ?[)\]]?"
)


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
            raise source.error(None, f"row {position // values[0].size}: {flat[position]} is not {limits}")
    return values


def _body(source: Source, reading: Reading) -> Table:
    """The table without a first row of counts or of numbers as titles, which look like a point."""
    table = source.records
    if table.counts:
        check_count(source, table.counts_line, table.counts[0], len(table), "points")
        if len(table.counts) > 1:
            check_count(source, table.counts_line, table.counts[1], table.width, "columns")
        return table
    if table.header or len(table) < 2 or reading.header:
        return table
    first, rest = split(table.lines[0], table.separator), table.with_first_row_as("header")
    if first == [str(len(rest)), str(table.width)]:
        return table.with_first_row_as("counts")
    numbers = [int(cell) for cell in first if is_count(cell)]
    if len(numbers) < max(2, sum(map(is_number, first))):
        return table
    whole = any(map(is_count, rest.sample(table.width - 1)))
    if len(table) > 20 and not whole and first[1:] == [str(table.width)] and reading.format is None:
        doubt = f"this row promises {first[0]} points, but the file has {len(rest)}."
        raise table.ask(table.line_numbers[0], doubt, ({"format": "points"}, "if it is a point"))
    steps = set(np.diff(numbers).tolist())
    numbering = steps == {1} and numbers[0] < 2
    years = len(steps) == 1 and 1900 <= min(numbers) <= max(numbers) <= 2100
    if (numbering or years) and (not first[0] or (not whole and len(table) > 20 and table.width > 2)):
        return rest
    named = not is_count(first[0]) and known.is_known_title(first[0])
    if (numbering or years) and (
        (not whole and len(rest) > 3) or (named and years) or first[0].lower() == "name"
    ):
        choices = ({"header": "yes"}, "if they are titles"), ({"header": "no"}, "if they are a point")
        raise table.ask(table.line_numbers[0], f"are {', '.join(first[:4])} titles, or a point?", *choices)
    return table


def _unpacked(table: Table, reading: Reading) -> Table:
    """A column of `POINT (x y)` or of `lat, lon` becomes two."""
    columns = [] if table.is_all_numbers or titled_coordinates(table, reading) else range(table.width)
    for column in columns:
        cells = table.sample(column)
        if all(map(_PACKED_POINT.fullmatch, cells)) and not all(map(is_grouped, cells)):
            found = [_PACKED_POINT.fullmatch(cell) for cell in table.texts(column)]
            if None in found:
                raise table.fault(found.index(None), "this row has no position")
            pairs = [each.groups()[1:] for each in found if each]
            title = table.titles([column])[0]
            order = [match[0].lower() for match in re.finditer("(?i)lat|lon|lng", title)]
            axes = order if len(order) == 2 else ["x", "y"]
            degrees = np.abs(np.array(pairs, float)).max() <= 180
            if axes == ["x", "y"] and degrees and not reading.distance:
                choices = (
                    ({"distance": "great-circle"}, "for degrees"),
                    ({"distance": "euclidean"}, "for a plane"),
                )
                raise table.ask(
                    None, f"does {title!r} hold degrees on the globe, or positions in a plane?", *choices
                )
            if found[0] and found[0][1] and reading.distance == "great-circle":
                axes = ["lon", "lat"]
            rows = (
                [*(cells := table.row(row))[:column], *pairs[row], *cells[column + 1 :]]
                for row in range(len(table))
            )
            return table.with_cells(rows, [*table.heads[:column], *axes, *table.heads[column + 1 :]])
    return table


def _coordinates(table: Table, roles: PointRoles) -> Array:
    if roles.geographic and not all(
        is_number(cell) for each in roles.coordinates for cell in table.texts(each)
    ):
        sides = zip(roles.coordinates, ("NS", "EW"))
        cells = ([in_degrees(cell, *letters) for cell in table.texts(column)] for column, letters in sides)
        return table.with_cells(zip(*cells), None).floats([0, 1], "coordinate")
    coordinates = table.floats(roles.coordinates, "coordinate")
    if roles.geographic and any("rad" in known.unit_in(title) for title in table.titles(roles.coordinates)):
        return np.degrees(coordinates)
    return coordinates


def _refuse_other_tables(table: Table, coordinates: Array, roles: PointRoles, reading: Reading) -> None:
    """Totals without a label, or a matrix with a row or column too many, would pass for points."""
    if not reading.totals and len(table) > 3 and not table.counts:
        last, others = coordinates[-1], coordinates[:-1]
        gap = any(not cell and table.row(0)[at] for at, cell in enumerate(table.row(len(table) - 1)))
        telling = len(table) > 5 or (table.header is not None and others.min() > 0)
        stands_out = telling and len(last) > 1 and (last > 1.25 * others.max(axis=0)).all()
        if (gap or stands_out) and last.all() and np.allclose(others.sum(axis=0), last, rtol=1e-6, atol=0):
            raise totals_question(table, len(table) - 1)
    if roles.name is not None and table.header and not reading.columns:
        names = table.texts(roles.name)
        if len(set(table.titles(roles.coordinates)).intersection(names[: table.width + 1])) > max(
            2, len(names) / 2
        ):
            cause = "its rows and columns have the same names, but it is no square matrix"
            raise table.error(
                table.header_line, f"{cause}; for points, choose the coordinates with --columns"
            )


def points_of(
    table: Table, reading: Reading, numeric: list[int] | None = None
) -> tuple[PointData, PointRoles]:
    if not len(table):
        raise table.error(None, "it holds no points")
    if numeric is None:
        table = _unpacked(table, reading)
        numeric = list(filter(table.is_numeric, range(table.width)))
    if not reading.columns and not reading.format and titled_ends(table) and not has_coordinate_titles(table):
        ends = " and ".join(table.titles(titled_ends(table)[0]))
        doubt = f"{ends} seem to be the ends of edges, and not coordinates."
        if any(map(table.is_numeric, titled_ends(table)[0])):
            raise table.ask(table.header_line, doubt, ({"format": "points"}, "if each row is a point"))
    roles = point_roles(table, reading, numeric)
    coordinates = _coordinates(table, roles)
    if table.units and not reading.columns and titled_coordinates(table, replace(reading, distance=None)):
        table.check_one_unit(roles.coordinates)
    _refuse_other_tables(table, coordinates, roles, reading)
    chosen = roles.name, roles.opening, None if reading.problem == "tsp" else roles.weight
    named, opening, weight = ([] if each is None else [each] for each in chosen)
    weights = table.exact(weight, "weight")[:, 0] if weight else None
    places = {"with coordinates": roles.coordinates}
    if roles.geographic:
        places = {"at latitude": roles.coordinates[:1], "longitude": roles.coordinates[1:]}
    costs = table.exact(opening, "opening cost")[:, 0] if opening else None
    notes = account_of(
        table,
        f"{len(table)} points",
        {"named by": named, **places, "weighted by": weight, "opening cost": opening},
    )
    notes["columns"] = table.titles(roles.coordinates)
    names = Names.numbered(len(table))
    if named:
        names = Names(list(map(unguarded, table.texts(named[0]))), from_file=True)
        notes["names_from"] = table.titles(named)[0]
    distance = "great-circle" if roles.geographic else None
    points = PointData(
        names=names,
        coordinates=coordinates,
        distance=distance,
        weights=weights,
        opening_costs=costs,
        notes=notes,
        fault=table.fault,
    )
    return points, roles


def frame_table(source: Source) -> Table:
    frame = source.value.to_frame() if source.value.ndim == 1 else source.value
    columns = [frame.iloc[:, column].to_numpy() for column in range(frame.shape[1])]
    titles = [f"{title}" for title in frame.columns]
    return value_table(
        titles,
        columns,
        len(frame),
        lambda row, cause: source.error(None, cause if row is None else f"row {row}: {cause}"),
    )


def _read_frame(source: Source, reading: Reading) -> PointData:
    """A frame's own index names the points, unless it merely counts them."""
    if reading.totals == "skip":
        source = Source(source.value.iloc[:-1])
    table, index = frame_table(source), source.value.index
    if not reading.totals and len(table) > 2:
        last = [str(index[-1]), *table.row(len(table) - 1)]
        if any(map(is_totals_label, set(last) - {str(index[-2]), *table.row(len(table) - 2)})):
            raise totals_question(table, len(table) - 1)
    points, roles = points_of(table, reading)
    if (
        roles.name is not None
        and (type(index).__name__ == "RangeIndex" or reading.names)
        and table.width == source.value.shape[-1]
    ):
        points.names = Names(source.value.iloc[:, roles.name].to_numpy())
    else:
        points.names = Names(index.to_numpy() if index.is_unique else range(len(index)))
    return points


def read_points(source: Source, reading: Reading) -> PointData:
    if source.is_from("pandas"):
        return _read_frame(source, reading)
    if (array := source.array) is None:
        return points_of(_body(source, reading), reading)[0]
    if array.ndim not in (1, 2) or not array.size:
        raise source.error(None, "points must be a non-empty array with a row for each")
    array, notes = array.reshape(len(array), -1), {}
    if isinstance(reading.weights, str) and reading.weights != "none":
        numbered = value_table([""] * array.shape[1], list(array.T), len(array), source.fault)
        points = points_of(replace(numbered, header=None), replace(reading, names="none"))[0]
        return replace(points, names=Names(range(len(array)), from_file=source.is_file))
    if reading.columns:
        table = Table([], (), source.error, columns=range(array.shape[1]))
        used = table.select(reading.columns)
        notes = account_of(table, f"{len(array)} points", {"with coordinates": used})
        array, notes["columns"] = array[:, used], table.titles(used)
    names = Names(range(len(array)), from_file=source.is_file)
    return PointData(names=names, coordinates=numeric_array(source, array), notes=notes)


def _sniff(source: Source, reading: Reading) -> int:
    if source.array is not None:
        return POSSIBLE if source.array.ndim in (1, 2) else NO
    if not (source.is_table or source.is_from("pandas")):
        return NO
    table = frame_table(source) if source.is_from("pandas") else source.table
    placed = not titled_ends(table) and not reading.columns and titled_coordinates(table, Reading())
    square = len(table) in (table.width, table.width - 1)
    return (
        LIKELY
        if table.counts == [len(table), table.width] or (placed and not square and reading.problem)
        else POSSIBLE
    )


POINTS = Format(
    ("points",),
    _sniff,
    read_points,
    parses_to_sniff=True,
    holds="a point in each row, whose numbers are its coordinates",
)
