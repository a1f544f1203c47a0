"""Open paths, one-way distances and held ones, as a symmetric TSP over more nodes. `TspView` gives the layout."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from prsolve.check.tsp.view import TspView
from prsolve.core.data import PairRanges, Reading
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals
from prsolve.core.uncertainty import Exceptions
from prsolve.formats.geometry.matrix import values_of, with_values
from prsolve.formats.pair_ranges import pair_exceptions

MAX_TABULATED = 8000
"""The most nodes of a path or of one-way distances, which solvers hold as a full matrix."""


def routed(cities: TspView, reading: Reading, ranges: PairRanges | None = None) -> TspView:
    """`cities` has a node per city, and its matrix, missing roads and fixed edges may still have directions."""
    tables = [] if cities.matrix is None else [values_of(cities.matrix), cities.missing]
    one_way = any(table is not None and (table != table.T).any() for table in tables)
    first, last = (
        _city(cities, name, end) for name, end in ((reading.first, "first"), (reading.last, "last"))
    )
    is_path = (reading.path or (first, last) != (None, None)) and (first is None or first != last)
    view = replace(cities, is_path=is_path, is_one_way=one_way, ends=(first, last))
    if view.size < view.nodes > MAX_TABULATED:
        raise InputError(f"paths take up to {MAX_TABULATED - 1} cities, and one-way distances half as many")
    fixed = [cities.fixed_edges]
    if is_path:
        fixed += [np.array([pair]) for pair in ((view.size, first), (last, view.size)) if None not in pair]
    view.fixed_edges = _checked(view, np.concatenate(fixed))
    if cities.matrix is not None and view.nodes > view.size:
        view.matrix = with_values(cities.matrix, _spread(view, values_of(cities.matrix), 0))
        missing = np.zeros((view.size,) * 2, bool) if cities.missing is None else cities.missing
        view.missing = _spread(view, missing, True) if one_way or cities.missing is not None else None
    view.input = {**cities.input, **_summary(view, cities)}
    named = {name: str(view.names[end]) for name, end in zip(("first", "last"), view.ends) if end is not None}
    view.resolved_options = named | _take_exceptions(view, cities, reading, ranges)
    return view


def _city(cities: TspView, name: object, end: str) -> int | None:
    return None if name is None else int(cities.names.positions([name], f"the {end} city")[0])


def _summary(view: TspView, cities: TspView) -> dict[str, object]:
    ends = "".join(
        f" {word} {view.names[end]}" for word, end in zip(("from", "to"), view.ends) if end is not None
    )
    missing = 0 if cities.missing is None else int(cities.missing.sum()) // (2 - view.is_one_way)
    found = {
        "route": ("open path" if view.is_path else "round trip") + ends if view.is_path or ends else None,
        "directions": "one-way" if view.is_one_way else None,
        "missing_roads": missing,
        "fixed_edges": len(np.unique(np.sort(cities.fixed_edges, axis=1), axis=0)),
    }
    return {key: value for key, value in found.items() if value}


def _spread(view: TspView, table: Array, between_alike: int) -> Array:
    """A table over the cities as one over the nodes, with a value for two entrances or two exits."""
    padded = np.zeros((view.stops,) * 2, table.dtype)
    padded[: view.size, : view.size] = table
    if not view.is_one_way:
        return padded
    alike = np.full_like(padded, between_alike)
    np.fill_diagonal(alike, 0)
    return np.block([[alike, padded.T], [padded, alike]])


def _checked(view: TspView, arcs: Array) -> Array:
    """The fixed edges between nodes, for those from one stop to another."""
    if view.is_one_way:
        stops = np.arange(view.stops)
        arcs = np.r_[arcs + np.array([view.stops, 0]), np.c_[stops, stops + view.stops]]
    edges = np.unique(np.sort(arcs, axis=1), axis=0)

    def name(node: int) -> object:
        return view.names[node % view.stops] if node % view.stops < view.size else "at the path's end"

    if len(edges) and (degrees := np.bincount(edges.ravel())).max() > 2:
        raise InputError(f"the city {name(int(degrees.argmax()))} has more than two fixed edges")
    other_end: dict[int, int] = {}
    for count, (tail, head) in enumerate(edges.tolist(), 1):
        first, last = other_end.get(tail, tail), other_end.get(head, head)
        if first == head and count < view.nodes:
            raise InputError(f"the fixed edges close a cycle at the city {name(tail)} that is not a tour")
        other_end[first], other_end[last] = last, first
    return edges


def _take_exceptions(
    view: TspView, cities: TspView, reading: Reading, listed: PairRanges | None
) -> dict[str, list[list[str]]]:
    """Set the view's held pairs and ranges, and return the options as a certificate stores them."""
    if listed is None and reading.hold is None and reading.ranges is None:
        return {}

    def lengths(keys: Array) -> list[Fraction]:
        return [cities.total(*pair[:, None]) for pair in np.column_stack(np.divmod(keys, view.size))]

    found, resolved = pair_exceptions(reading, listed, view.names, view.names, lengths, not view.is_one_way)
    if found is None:
        return resolved
    tails, heads = np.divmod(found.keys, view.size)
    rows = np.flatnonzero(tails != heads if view.is_one_way else tails < heads)
    keys = (heads * view.nodes + tails + view.stops if view.is_one_way else tails * view.nodes + heads)[rows]
    rows, keys = rows[np.argsort(keys)], np.sort(keys)
    held = found.low.units[rows] == found.high.units[rows]
    view.held, rows = keys[held], rows[~held]
    if len(rows):
        # A range may miss its length by a rounding error.
        given = lengths(found.keys[rows])
        low, high = (
            map(fold, map(end.value, rows), given) for fold, end in ((min, found.low), (max, found.high))
        )
        ends = Rationals.of_exact([*low, *high])
        view.ranges = Exceptions(keys[~held], ends[: len(rows)], ends[len(rows) :])
    return resolved
