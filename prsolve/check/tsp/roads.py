"""Road graphs as matrices: of the roads themselves, or of the shortest ways along them."""

import numpy as np

from prsolve.core.data import GraphData, MatrixData, PairRanges
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.geometry.matrix import BinaryFloats, values_of

MAX_PLACES = 8000


def roads_of(graph: GraphData) -> MatrixData:
    """Of several roads between two places, the shortest counts."""
    if (size := len(graph.names)) > MAX_PLACES:
        raise InputError(f"a tour visits every place of a graph, and takes up to {MAX_PLACES}")
    if (negative := graph.weights.units < 0).any():
        raise graph.fault(int(negative.argmax()), "a road's length is negative")
    rows = np.flatnonzero(
        (graph.tails != graph.heads) & (True if graph.infinite is None else ~graph.infinite)
    )
    rows = rows[np.argsort(graph.weights.units[rows], kind="stable")[::-1]]
    ends = np.c_[graph.tails, graph.heads][rows]
    if not graph.directed:
        rows, ends = rows.repeat(2), np.c_[ends, ends[:, ::-1]].reshape(-1, 2)
    listed = np.full((size, size), -1, np.int32)
    listed[tuple(ends.T)] = rows
    ranges, absent = None, (listed < 0) & ~np.eye(size, dtype=bool)
    if graph.intervals or graph.held is not None:
        held = np.zeros(len(graph.tails), bool) if graph.held is None else graph.held
        ranges = PairRanges.of_rows(listed, graph.weights, graph.intervals or (), held)
    entries = Rationals(np.r_[graph.weights.units, 0][listed], graph.weights.unit)
    return MatrixData(
        names=graph.names, entries=entries, absent=absent if absent.any() else None, ranges=ranges
    )


def shortest_ways(roads: MatrixData) -> tuple[Rationals, Array | None, Array]:
    """The distances, the pairs with no way at all, and for each pair the place before the second on the way."""
    from scipy.sparse import csgraph

    units = values_of(roads.entries)
    exact = units.dtype.kind in "iu" and int(units.max(initial=0)) * len(units) < 2**53
    lengths = units.astype(np.float64) if exact else roads.entries.floats()
    graph = csgraph.csgraph_from_dense(
        lengths if roads.absent is None else np.where(roads.absent, np.inf, lengths), np.inf
    )
    found, before = csgraph.shortest_path(graph, "D", return_predecessors=True)
    unreached = np.isinf(found)
    found[unreached] = 0
    if (
        not exact
        and (lengths == lengths.T).all()
        and (roads.absent is None or (roads.absent == roads.absent.T).all())
    ):
        found = np.minimum(found, found.T)  # the two directions add the same floats in opposite orders
    distances = Rationals(found.astype(np.int64), roads.entries.unit) if exact else BinaryFloats(found)
    return distances, unreached if unreached.any() else None, before
