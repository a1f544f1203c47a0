"""Edge lists: tables with any names, and G-set files with a first row of counts."""

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.formats.graphs.numbered import check_count, declared, numbered_graph
from prsolve.formats.roles.edges import edge_roles, graph_of, titled_ends, with_header
from prsolve.formats.source import LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table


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
    if not source.is_table or source.table.width < 2:
        return NO
    table = _with_counts(source.table)
    if table.counts and len(table.counts) == table.width:
        could_be_edge = table.counts[1] <= table.counts[0] and (table.width == 3 or table.separator)
        return LIKELY if could_be_edge else NO
    if table.counts and len(table.counts) == 2:
        return NO
    return LIKELY if titled_ends(table) else POSSIBLE


def _read_edgelist(source: Source, reading: Reading) -> GraphData:
    table = with_header(source.records, reading.header)
    if table.counts or table.width < 2:
        raise source.error(table.counts_line, "this row is narrower than an edge; is it --format gset?")
    roles = edge_roles(table, reading)
    names, ends = table.names(roles.ends, "vertex name")
    if table.header and not reading.header and not titled_ends(table):
        if any(names.find(table.header[column]) is not None for column in roles.ends) and source.is_file:
            doubt = f"is this row a header, or an edge whose weight {table.header[-1]!r} is not a number?"
            raise table.ask(table.header_line, doubt, ({"header": "yes"}, "if it is a header"))
    return graph_of(table, roles, names, ends)


def _sniff_gset(source: Source, reading: Reading) -> int:
    if not source.is_table or source.table.width not in (2, 3):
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


EDGELIST = Format(
    ("graph",), _sniff_edgelist, _read_edgelist, parses_to_sniff=True, holds="an edge in each row"
)
GSET = Format(
    ("graph",), _sniff_gset, _read_gset, parses_to_sniff=True, holds="a row of counts, then numbered edges"
)
