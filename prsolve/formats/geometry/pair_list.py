"""Distances in long form: a row of `from, to, distance` for each pair."""

import numpy as np

from prsolve.core.data import SHORTEST_PATH, MatrixData, PairRanges, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.geometry.matrix import completed
from prsolve.formats.roles.edges import EdgeRoles, edge_roles, flags, titled_ends
from prsolve.formats.roles.points import has_coordinate_titles
from prsolve.formats.roles.summary import account_of
from prsolve.formats.roles.titles import words_of
from prsolve.formats.source import LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.numerals import is_count, is_infinite
from prsolve.formats.text.table import Table

_MAX_PLACES = 20_000
_ONE_WAY = ("oneway", "isoneway", "directed")


def _sniff(source: Source, reading: Reading) -> int:
    frame = source.is_from("pandas") and (source.value.ndim == 2 or source.value.index.nlevels == 2)
    roads = reading.distance == SHORTEST_PATH
    if (reading.distance and not roads) or not (source.is_table or (frame and _has_two_ends(source))):
        return NO
    table = source.table
    if table.width < 3 or table.counts:
        return NO
    if titled_ends(table) and not has_coordinate_titles(table):
        chosen = table.select(reading.columns)[:2] if reading.columns else None
        return LIKELY if chosen is None or tuple(chosen) in titled_ends(table) else NO
    if table.width != 3 or not table.is_numeric(2) or has_coordinate_titles(table):
        return NO
    if roads:
        return LIKELY if len(table) > 3 or not table.is_numeric(0) else POSSIBLE
    if not table.is_numeric(0) and not table.is_numeric(1):
        return LIKELY if set(table.texts(0)) & set(table.texts(1)) else NO
    return POSSIBLE if _numbers_pairs(table) else NO


def _has_two_ends(source: Source) -> bool:
    """Spares a large frame of points its conversion to text."""
    frame = source.value
    if frame.ndim == 1 or (frame.shape[1] == 3 and len(frame) < 10**5):
        return True
    return bool(titled_ends(Source(frame.head(20)).table))


def _numbers_pairs(table: Table) -> bool:
    """Whether two columns of whole numbers list distinct pairs of all the numbers from 0 or 1 up."""
    if len(table) < 5 or not all(is_count(cell) for column in (0, 1) for cell in table.sample(column)):
        return False
    try:
        ends, lengths = table.floats([0, 1]), table.floats([2])[:, 0]
    except InputError:
        return False
    places = np.unique(ends)
    numbered = places[0] < 2 and len(places) == places[-1] - places[0] + 1 <= len(table)
    return bool(
        numbered and not lengths[ends[:, 0] == ends[:, 1]].any() and len(np.unique(ends, axis=0)) == len(ends)
    )


def _read(source: Source, reading: Reading) -> MatrixData:
    table = source.records
    roles = edge_roles(table, reading)
    if roles.weight is None:
        raise source.error(table.header_line, "no column holds the distances")
    cells = table.texts(roles.weight)
    infinite = np.array(list(map(is_infinite, cells)))
    finite = table.with_cells(zip(np.where(infinite, "0", cells).tolist()), None) if infinite.any() else None
    lengths = (finite.exact([0], "distance") if finite else table.exact([roles.weight], "distance"))[:, 0]
    names, ends = table.names(roles.ends, "place")
    sites = None
    if reading.problem != "tsp" and not np.intersect1d(ends[:, 0], ends[:, 1]).size:  # clients and sites
        (names, rows), (sites, columns) = (table.names([end], "place") for end in roles.ends)
        ends = np.c_[rows, columns]
    heads = sites or names
    if max(len(names), len(heads)) > _MAX_PLACES:
        raise source.error(None, f"it names more than the limit of {_MAX_PLACES} places")
    listed = np.full((len(names), len(heads)), -1)
    roads = reading.distance == SHORTEST_PATH
    longest_first = (
        np.lexsort((np.argsort(np.argsort(lengths.units)), infinite))[::-1]
        if roads
        else np.arange(len(table))
    )
    listed[tuple(ends[longest_first].T)] = longest_first
    if (
        not roads
        and (
            differing := (lengths.units[last := listed[tuple(ends.T)]] != lengths.units)
            | (infinite[last] != infinite)
        ).any()
    ):
        tail, head = ends[row := int(differing.argmax())]
        raise table.fault(
            row, f"the way from {names[tail]} to {heads[head]} is listed again with another length"
        )
    if sites is None:
        two_way = _two_way(table, listed, names, reading) if reading.problem == "tsp" else listed >= 0
        listed = np.where((listed < 0) & two_way.T, listed.T, listed)
    absent = ((listed < 0) | infinite[listed]) & (sites is not None or ~np.eye(len(names), dtype=bool))
    units = np.where(listed < 0, 0, lengths.units[listed])
    used = {"between": roles.ends, "given by": [roles.weight], "ranging between": roles.bounds}
    used["held where"] = [] if roles.held is None else [roles.held]
    used["one-way where"] = (
        _one_way_column(table) if reading.problem == "tsp" and not reading.undirected else []
    )
    data = MatrixData(
        names=names,
        column_names=sites,
        entries=Rationals.reduced(units, lengths.unit),
        absent=absent if absent.any() else None,
        ranges=_ranges(table, roles, listed, lengths),
        notes=account_of(table, f"{len(table)} distances", used),
        fault=lambda row, cause: table.fault(int(listed[row].max(initial=0)), cause),
    )
    return completed(data, reading)


def _one_way_column(table: Table) -> list[int]:
    return [at for at, title in enumerate(table.header or ()) if "".join(words_of(title)) in _ONE_WAY][:1]


def _two_way(table: Table, listed: Array, names: Names, reading: Reading) -> Array:
    """The listed pairs that hold for the way back too, unless that has a row of its own."""
    if reading.undirected == "sum":
        raise InputError("the two directions of a road are not added; give --undirected once, or no")
    given = (listed >= 0) & ~np.eye(len(listed), dtype=bool)
    if reading.undirected:
        return given & (reading.undirected == "once")
    if column := _one_way_column(table):
        return given & ~flags(table, column[0])[listed]
    if not (given & given.T).any() or not (single := np.argwhere(given & ~given.T)).size:
        return given
    tail, head = single[0]
    raise table.ask(
        table.line_numbers[listed[tail, head]],
        f"some roads are listed in both directions, but {names[tail]} to {names[head]} only in one.",
        ({"undirected": "no"}, "if such a road is one-way"),
        ({"undirected": "once"}, "if it can be driven both ways"),
    )


def _ranges(table: Table, roles: EdgeRoles, listed: Array, lengths: Rationals) -> PairRanges | None:
    held = np.zeros(len(table), bool) if roles.held is None else flags(table, roles.held)
    if not roles.bounds and not held.any():
        return None
    return PairRanges.of_rows(
        listed, lengths, [table.exact([at], "bound")[:, 0] for at in roles.bounds], held
    )


PAIRS = Format(
    ("matrix",), _sniff, _read, parses_to_sniff=True, holds="two places and their distance in each row"
)
