"""The roles in a table with a row per point: coordinates, a name, a weight and an opening cost."""

import re
from dataclasses import dataclass, replace

import numpy as np

from prsolve.core.data import Reading
from prsolve.core.distances import distance_named
from prsolve.formats.roles import titles as known
from prsolve.formats.roles.edges import UNWEIGHTED
from prsolve.formats.roles.titles import has_word, is_identifier_title, is_opening_title, paired, words_of
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table

NUMBERED = "none"
"""For `--names`: number the points."""


@dataclass(frozen=True)
class PointRoles:
    coordinates: list[int]
    geographic: bool = False
    """Whether the coordinates are a latitude and then a longitude."""
    name: int | None = None
    weight: int | None = None
    opening: int | None = None


def point_roles(table: Table, reading: Reading, numeric: list[int]) -> PointRoles:
    """`numeric` are the columns that hold numbers."""
    costs = [at for at, title in enumerate(table.heads) if is_opening_title(title)]
    if reading.problem == "facility" and not costs and reading.opening_costs is None:
        costs = [at for at, title in enumerate(table.heads) if words_of(title) == ("cost",)]
    free = [column for column in range(table.width) if column not in costs]
    given = (
        table.select([reading.weights])
        if isinstance(reading.weights, str) and reading.weights != UNWEIGHTED
        else []
    )
    free = [column for column in free if column not in given]
    if reading.columns:
        roles = _chosen(table, table.select(reading.columns), reading)
    elif roles_by_title := titled_coordinates(table, reading):
        spare = [each for each in numeric if each in free and each not in roles_by_title.coordinates]
        roles = replace(roles_by_title, weight=weight_among(table, reading, spare))
    else:
        roles = _features(table, reading, [column for column in numeric if column in free])
    if reading.weights is not None:
        roles = replace(roles, weight=given[0] if given else None)
    spare = [column for column in free if column not in (*roles.coordinates, roles.weight)]
    opening = None if not costs or costs[0] in roles.coordinates else costs[0]
    return replace(roles, name=_name(table, reading, spare, numeric), opening=opening)


def weight_among(table: Table, reading: Reading, spare: list[int]) -> int | None:
    """The column whose title says that it weighs the points. A radius is seldom meant to be weighted."""
    found = [column for column in spare if _is_weight(table.heads[column])]
    if reading.weights is not None or reading.problem == "tsp" or not found:
        return None
    if len(found) > 1 or reading.problem == "kcenter":
        choices = (
            ({"weights": table.listed([each])}, "to multiply each point's distance by it") for each in found
        )
        raise table.ask(
            table.header_line,
            "which column weighs the points, if any?",
            *choices,
            ({"weights": UNWEIGHTED}, "for none"),
        )
    return found[0]


def _is_weight(title: str) -> bool:
    return has_word(title, known.POINT_WEIGHT) and not has_word(
        title, frozenset({"density", "growth", "per"})
    )


def _on_a_sphere(reading: Reading) -> bool:
    return reading.distance is not None and distance_named(reading.distance).radius is not None


def _chosen(table: Table, columns: list[int], reading: Reading) -> PointRoles:
    """Titles say which is the latitude, in whatever order the two were named."""
    places = [pair for pair in _places(table) if set(pair) == set(columns)]
    planar = reading.distance and not _on_a_sphere(reading)
    return PointRoles(list(places[0]), geographic=True) if places and not planar else PointRoles(columns)


def _places(table: Table) -> list[tuple[int, int]]:
    """Pairs of a latitude and a longitude, those with the shortest titles first."""
    titles = table.header or []
    squashed = ["".join(words_of(title)) for title in titles]
    pairs = {
        (column, squashed.index(partner))
        for column, title in enumerate(squashed)
        for old, new in (("latitude", "longitude"), ("lat", "lon"), ("lat", "lng"), ("lat", "long"))
        if old in title and (partner := title.replace(old, new)) in squashed
    }
    latitudes, longitudes = (
        [column for column, title in enumerate(titles) if has_word(title, words)]
        for words in (known.LATITUDE, known.LONGITUDE)
    )
    if not pairs:
        pairs = {(one, other) for one in latitudes for other in longitudes if one != other}
    return sorted(pairs, key=lambda pair: len(words_of(titles[pair[0]])))


def _planes(table: Table) -> list[list[int]]:
    """Columns of x, y and perhaps z, those with the shortest titles first."""
    titles, found = table.header or [], []
    for first, second, third in known.PLANE_AXES:
        heights = dict(paired(titles, first, third))
        found += [[x, y, *([heights[x]] if x in heights else [])] for x, y in paired(titles, first, second)]
    return sorted(found, key=lambda axes: len(set(words_of(titles[axes[0]])) - known.POSITION))


def has_coordinate_titles(table: Table) -> bool:
    return bool(_places(table) or _planes(table))


def titled_coordinates(table: Table, reading: Reading) -> PointRoles | None:
    """The coordinates, if their titles tell."""
    titles = table.header or []
    places = [list(pair) for pair in _places(table)]
    planes = [axes for axes in _planes(table) if any(map(table.is_numeric, axes))]
    geographic = bool(places) and (not planes or not reading.distance or _on_a_sphere(reading))
    if not (sets := places if geographic else planes):
        return None
    extra = [len(set(words_of(titles[axes[0]])) - known.POSITION) for axes in sets]
    rivals = [axes for axes, words in zip(sets, extra) if words == extra[0] and table.is_numeric(axes[0])]
    if geographic:
        _refuse_split_angles(table, sets)
    if len(rivals) > 1 and len({tuple(table.texts(axes[0])) for axes in rivals}) > 1:
        if not geographic and reading.problem != "tsp" and extra[0] > 1:
            return None  # features, such as the axes of several sensors
        choices = (({"columns": table.listed(axes)}, "for these") for axes in rivals)
        raise table.ask(table.header_line, "which columns hold the points' positions?", *choices)
    axes = (rivals or sets)[0]
    if not geographic and _on_a_sphere(reading):
        return _x_or_y_north(table, axes[:2])
    units = {known.unit_in(titles[column]) for column in axes} - {""}
    if not geographic and len(units) > 1:
        raise table.error(
            table.header_line, f"the coordinates are in {' and '.join(sorted(units))}; use one unit"
        )
    return PointRoles(axes, geographic)


def _refuse_split_angles(table: Table, places: list[list[int]]) -> None:
    """Minutes or a hemisphere in a column of their own would be lost."""
    for column, title in enumerate(table.header or []):
        parts = has_word(title, frozenset({"min", "minutes", "sec", "seconds"})) and any(
            column in each for each in places[1:]
        )
        sides = not table.is_numeric(column) and set(table.texts(column)) in ({"N", "S"}, {"E", "W"})
        if parts or (
            sides and not any(cell.startswith("-") for each in places[0] for cell in table.texts(each))
        ):
            cause = (
                f"{title!r} seems to hold a part of each angle; write the angles as signed decimal degrees"
            )
            raise table.error(table.header_line, f"{cause}, or choose them with --columns")


def _x_or_y_north(table: Table, axes: list[int]) -> PointRoles:
    """Maps put the longitude in x, and many people the latitude."""
    possible = np.abs(table.floats(axes, "coordinate")).max(axis=0) <= 90
    if possible.all():
        choices = (
            ({"columns": table.listed(each)}, f"if it is {table.titles(each)[0]}")
            for each in (axes[::-1], axes)
        )
        raise table.ask(table.header_line, "which column is the latitude?", *choices)
    return PointRoles(axes if possible[0] else axes[::-1], geographic=True)


def _features(table: Table, reading: Reading, numeric: list[int]) -> PointRoles:
    """With no known titles, every column of numbers is a coordinate, but for identifiers and classes."""
    weight = next(
        (each for each in numeric if words_of(table.titles([each])[0]) == ("sample", "weight")), None
    )
    used = [each for each in numeric if each != weight and not _is_label(table, each)]
    if not used:
        raise table.fault(0, "no column holds coordinates; choose them with --columns")
    if not table.counts and len(used) > 1:
        for column in used:
            if _may_be_label(table, column, used):
                others = [each for each in used if each != column]
                raise table.ask(
                    table.header_line or table.line_numbers[0],
                    f"does column {table.titles([column])[0]!r} label the rows, or is it a coordinate?",
                    ({"columns": table.listed(others)}, "to leave it out"),
                    ({"columns": table.listed(used)}, "to measure along it"),
                )
    if len(used) == 2 and not reading.distance and _hints_at_degrees(table, used):
        choices = (
            (
                {"distance": "great-circle", "columns": table.listed(each)},
                f"if {table.titles(each)[0]} is the latitude",
            )
            for each in (used, used[::-1])
        )
        doubt = "are the coordinates degrees on the globe, or positions in a plane?"
        raise table.ask(table.header_line, doubt, *choices, ({"distance": "euclidean"}, "for a plane"))
    return PointRoles(used, weight=weight)


def _hints_at_degrees(table: Table, used: list[int]) -> bool:
    words = {word for title in table.titles(used) for word in words_of(title)}
    return bool(words & (known.LATITUDE | known.LONGITUDE - {"long"})) or words == {"breite", "lange"}


def _whole_numbers(table: Table, column: int) -> bool:
    return all(re.fullmatch(r"-?\d+(\.0*)?", cell) for cell in table.sample(column))


def _is_label(table: Table, column: int) -> bool:
    """Whether a column of numbers is, beyond doubt, an identifier or a class."""
    if not table.header:
        return column == 0 and table.width > 2 and len(table) > 3 and _counts_the_rows(table)
    title = table.header[column]
    words = words_of(title)
    if words[-1:] and words[-1] in known.CLASS | known.NAME or has_word(title, known.IDENTIFIER):
        return len(words) == 1 or _whole_numbers(table, column)
    if not _whole_numbers(table, column):
        return False
    if is_identifier_title(title):
        return words[1:][-1:] != ("index",) and words[:1] != ("number",) or len(words) == 1
    run_together = len(words) == 1 and words[0].removesuffix("id") in known.ENTITY
    return run_together and (words[0].endswith("id") or len(set(table.texts(column))) == len(table))


def _counts_the_rows(table: Table) -> bool:
    first = table.row(0)[0]
    if first not in ("0", "1") or table.row(len(table) - 1)[0] != str(int(first) + len(table) - 1):
        return False
    return table.texts(0) == list(map(str, range(int(first), int(first) + len(table))))


def _may_be_label(table: Table, column: int, used: list[int]) -> bool:
    """Whether a column that would be a coordinate looks like an identifier, by its title or by its values."""
    words = words_of(table.header[column]) if table.header else ()
    if table.header and len(words) < 2 and is_identifier_title(table.header[column]):
        return True
    if words == ("y",) and all(re.fullmatch(r"(?i)x_?\d+", title) for title in table.titles(used[:-1])):
        return True
    if (
        not all(map(is_count, table.sample(column)))
        or len(table) < 4
        or (len(used) == 2 and not table.header)
    ):
        return False
    if len(set(table.sample(column))) < len(table.sample(column)) or set(words) & (
        known.MEASURE | {"x", "y"}
    ):
        return False
    values = table.floats([column])[:, 0]
    steps = np.diff(np.sort(values))
    if not steps.all():
        return False
    numbering = (steps == 1).all() or (len(used) > 2 and len(set(np.diff(values))) == 1)
    others_differ = not any(_whole_numbers(table, each) for each in used if each != column)
    long_or_rising = values.min() >= 1000 or (len(table) > 7 and (np.diff(values) > 0).all())
    if words and column == used[0] and values.min() > max(10_000, 100 * np.abs(table.floats(used[1:])).max()):
        return True
    run_together = bool(words) and words[-1].endswith(("id", "no", "nr"))
    return bool(
        numbering
        or run_together
        or (column == used[0] and len(used) > 2 and others_differ and long_or_rising)
    )


def _name(table: Table, reading: Reading, spare: list[int], numeric: list[int]) -> int | None:
    """The column without repeats that is most like a name."""
    if reading.names is not None:
        if reading.names == NUMBERED and table.find(NUMBERED) is None:
            return None
        (column,) = table.select([reading.names])
        if not _names_each_row(table, column):
            raise table.error(
                None, f"the column {reading.names!r} cannot name the points: it repeats or has gaps"
            )
        return column

    def rank(column: int) -> int | None:
        title = table.heads[column]
        if has_word(title, known.NOTE | known.TIME) or (
            words_of(title)[-1:] and words_of(title)[-1] in known.CLASS - {"label"}
        ):
            return None
        naming = has_word(title, known.NAME | known.ENTITY) or is_identifier_title(title)
        if column not in numeric:
            return 0 if naming else 2
        postal = has_word(title, frozenset({"zip", "zipcode", "postcode", "plz", "phone"}))
        return 3 if naming and not postal and _is_label(table, column) else None

    ranked = sorted((found, column) for column in spare if (found := rank(column)) is not None)
    return next((column for _, column in ranked if _names_each_row(table, column)), None)


def _names_each_row(table: Table, column: int) -> bool:
    return len({*table.texts(column), ""}) > len(table)
