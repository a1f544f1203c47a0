"""OR-Library p-median files: `n m p`, then m edges. Distances are shortest paths."""

import numpy as np

from prsolve.core.data import MatrixData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals
from prsolve.formats.graphs.numbered import check_count, declared
from prsolve.formats.source import CERTAIN, LIKELY, NO, POSSIBLE, Format, Source
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table

MAX_VERTICES = 20_000


def _counted(source: Source) -> Table | None:
    table = source.table
    if table.width != 3 or table.counts or table.header or not all(map(is_count, table.row(0))):
        return None
    return table.with_first_row_as("counts")


def _sniff(source: Source, reading: Reading) -> int:
    if not source.is_table or not (table := _counted(source)) or not table.counts:
        return NO
    size, edges, k = table.counts
    try:
        table.indices([0, 1], 1, size)
    except InputError:
        return NO
    if edges == len(table) and 1 <= k <= size <= edges + 1:
        return CERTAIN if edges > size else LIKELY
    # A first row that could not be an edge of the rest is the header of a truncated file.
    return POSSIBLE + (reading.k is None) if edges > size >= k >= 1 and len(table) > 20 else NO


def _read(source: Source, reading: Reading) -> MatrixData:
    from scipy.sparse import csgraph, csr_array

    if not (table := _counted(source)) or not table.counts:
        raise source.error(None, "expected a row `vertices edges p`, then rows `u v length`")
    size = declared(source, table.counts_line, table.counts[0], "vertices", MAX_VERTICES)
    check_count(source, table.counts_line, table.counts[1], len(table), "edges")
    ends, lengths = np.sort(table.indices([0, 1], 1, size)), table.exact([2], "length")[:, 0]
    if (negative := lengths.units < 0).any():
        raise table.fault(int(negative.argmax()), "a length is negative")
    if lengths.units.sum() >= 2**53:
        raise source.error(None, "its lengths have too many digits for exact shortest paths")
    last = len(ends) - 1 - np.unique((ends @ [size, 1])[::-1], return_index=True)[1]
    graph = csr_array((lengths.units[last].astype(np.float64), tuple(ends[last].T)), shape=(size, size))
    if (apart := csgraph.connected_components(graph, directed=False)[1] != 0).any():
        raise source.error(None, f"no path joins the vertices 1 and {apart.argmax() + 1}")
    distances = csgraph.dijkstra(graph, directed=False).astype(np.int64)
    return MatrixData(
        names=Names.numbered(size),
        entries=Rationals.reduced(distances, lengths.unit),
        k=table.counts[2],
        made_for="kmedian",
        notes={"repeated_edges_last_kept": len(ends) - len(last)} if len(last) < len(ends) else {},
    )


PMED = Format(("matrix",), _sniff, _read, parses_to_sniff=True)
