"""Edge lists: CSV and its relatives with any names, and G-set files with a first row of counts."""

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.formats.graphs.numbered import check_count, declared, numbered_graph, unit_weights
from prsolve.formats.source import LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table

_END_TITLES = (
    *(("source", "target"), ("from", "to"), ("u", "v"), ("tail", "head"), ("src", "dst"), ("i", "j")),
    *(("node1", "node2"), ("vertex1", "vertex2"), ("start", "end"), ("origin", "destination")),
    *(("source", "destination"), ("node_1", "node_2"), ("v1", "v2")),
)
_WEIGHT_TITLES = ("weight", "w", "cost", "capacity", "value", "length", "weights")
_TRUTH = {"1": True, "true": True, "yes": True, "x": True, "0": False, "false": False, "no": False, "": False}


def _titled_ends(table: Table) -> list[int] | None:
    pairs = ((table.find(tail), table.find(head)) for tail, head in _END_TITLES)
    return next(([tail, head] for tail, head in pairs if tail is not None and head is not None), None)


def with_header(table: Table) -> Table:
    """Without a column of numbers, only its words tell a header from an edge."""
    if table.header is None and _titled_ends(headed := table.with_first_row_as("header")):
        titles = set(headed.header or ())
        if not any(titles.intersection(headed.texts(column)) for column in range(table.width)):
            return headed
    return table


def _with_counts(table: Table) -> Table:
    """A first row as wide as the rest is a header if its counts match the body."""
    if table.counts or table.header or table.width not in (2, 3) or not all(map(is_count, table.row(0))):
        return table
    counted = table.with_first_row_as("counts")
    size, edges = map(int, table.row(0)[:2])
    try:
        if edges == len(counted) > 0 and counted.indices([0, 1], 0, size + 1).size:
            return counted
    except InputError:
        pass
    return table


def _sniff_edgelist(source: Source, reading: Reading) -> int:
    if source.is_from("pandas"):
        return POSSIBLE
    if not source.is_text or source.table.width < 2:
        return NO
    table = _with_counts(source.table)
    if table.counts and len(table.counts) == table.width:
        could_be_edge = table.counts[1] <= table.counts[0] and (table.width == 3 or table.separator)
        return LIKELY if could_be_edge else NO
    if table.counts and len(table.counts) == 2:
        return NO
    return LIKELY if _titled_ends(table) else POSSIBLE


def _read_edgelist(source: Source, reading: Reading) -> GraphData:
    if source.is_from("pandas"):
        source.lines = source.value.to_csv(index=False).split("\n")
    table = with_header(source.table)
    if table.counts or table.width < 2:
        raise source.error(table.counts_line, "this row is narrower than an edge; is it --format gset?")
    bounds = [column for title in ("lo", "hi") if (column := table.find(title)) is not None]
    if len(bounds) == 1:
        raise source.error(table.header_line, "intervals need both columns, lo and hi")
    flag = table.find("fixed", "hold", "held")
    columns = table.select(reading.columns) if reading.columns else _guess_columns(table, {*bounds, flag})
    if len(columns) not in (2, 3):
        raise InputError("--columns must name an edge's two ends and, optionally, its weight")
    names, ends = table.names(columns[:2], "vertex name")
    if table.header and not _titled_ends(table) and table.find(*_WEIGHT_TITLES) is None:
        if any(names.find(table.header[column]) is not None for column in columns[:2]):
            raise source.error(table.header_line, f"the weight {table.header[columns[-1]]!r} is not a number")
    intervals = tuple(table.exact([column], "bound")[:, 0] for column in bounds)
    weights = intervals[0] if intervals else unit_weights(len(table))
    if len(columns) == 3:
        weights = table.exact(columns[2:], "weight")[:, 0]
    notes: dict[str, object] = {"columns": table.titles(columns + bounds)} if table.header else {}
    if table.skipped:
        notes["title_rows_skipped"] = len(table.skipped)
    return GraphData(
        names=names,
        tails=ends[:, 0],
        heads=ends[:, 1],
        weights=weights,
        intervals=(intervals[0], intervals[1]) if intervals else None,
        held=None if flag is None else _flags(table, flag),
        fault=table.fault,
        notes=notes,
    )


def _guess_columns(table: Table, taken: set[int | None]) -> list[int]:
    titled = [column for column in range(table.width) if not table.header or table.header[column]]
    if (weight := table.find(*_WEIGHT_TITLES)) is not None:
        titled.remove(weight)
    ends = _titled_ends(table) or titled[:2]
    rest = [column for column in titled if column not in {*ends, *taken}]
    if weight is not None and (len(rest) == 0 or _titled_ends(table)):
        return [*ends, weight]
    candidates = [column for column in rest if not table.header or _holds_digits(table, column)]
    if weight is not None and not candidates:
        return [*ends, weight]
    if len(candidates) > 1 or weight is not None:
        cause = f"which of its {table.width} columns are the ends and the weight? Choose with --columns"
        raise table.error(table.header_line or table.line_numbers[0], cause)
    return ends + candidates


def _holds_digits(table: Table, column: int) -> bool:
    """`3 km` or `(3)` may be meant as a weight, so it is refused rather than passed over."""
    return any(
        character.isdigit() for row in range(min(len(table), 50)) for character in table.row(row)[column]
    )


def _flags(table: Table, column: int) -> Array:
    cells = [cell.lower() for cell in table.texts(column)]
    for row, cell in enumerate(cells):
        if cell not in _TRUTH:
            raise table.fault(row, f"{table.titles([column])[0]} must be yes or no, not {cell!r}")
    return np.array([_TRUTH[cell] for cell in cells], bool)


def _sniff_gset(source: Source, reading: Reading) -> int:
    if not source.is_text or source.table.width not in (2, 3):
        return NO
    table = _with_counts(source.table)
    if not table.counts or len(table.counts) < 2:
        return NO
    return LIKELY if table.counts[1] == len(table) or table.counts[0] != len(table) else POSSIBLE


def _read_gset(source: Source, reading: Reading) -> GraphData:
    table = source.table
    if not table.counts and all(map(is_count, table.row(0))):
        table = table.with_first_row_as("counts")
    if not table.counts or len(table.counts) < 2 or table.width not in (2, 3):
        raise source.error(table.line_numbers[0], "expected a row `vertices edges`, then rows `u v weight`")
    size = declared(source, table.counts_line, table.counts[0], "vertices")
    check_count(source, table.counts_line, table.counts[1], len(table), "edges")
    graph = numbered_graph(table, size)
    graph.made_for = "maxcut"
    return graph


EDGELIST = Format(("graph",), _sniff_edgelist, _read_edgelist, parses_to_sniff=True)
GSET = Format(("graph",), _sniff_gset, _read_gset, parses_to_sniff=True)
