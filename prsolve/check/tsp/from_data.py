"""From points and matrices to TSP instances."""

from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.tsp.view import TspView
from prsolve.core.data import Data, MatrixData, PointData, Reading
from prsolve.core.distances import Distance, distance_named
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals, decimal_text, magnitude
from prsolve.formats.geometry.matrix import BinaryFloats, values_of

SMALLEST_COORDINATE = 1e-130
"""Below this, the square of a difference could underflow."""


def build(data: Data, reading: Reading) -> TspView:
    assert isinstance(data, PointData | MatrixData)
    if data.opening_costs is not None:
        raise InputError("a tour has no use for opening costs")
    if isinstance(data, PointData):
        distance = reading.distance or data.distance or "euclidean"
        return from_points(data.coordinates, distance, data.names, data.fixed_edges)
    if reading.distance is not None:
        raise InputError("--distance applies to points, and this is a matrix")
    _check_matrix(data)
    return from_matrix(data.entries, data.names, data.fixed_edges)


def from_points(
    coordinates: Array, distance: str = "euclidean", names: Names | None = None, fixed: Array | None = None
) -> TspView:
    rule = distance_named(distance)
    return TspView(**_common(len(coordinates), names, fixed, rule.name), **measured(coordinates, rule))


def measured(coordinates: Array, rule: Distance) -> dict[str, Any]:
    """The fields of a view that depend on the coordinates."""
    coordinates = np.ascontiguousarray(coordinates, np.float64)
    rule.check(coordinates)
    points, unit, whole = coordinates, Fraction(1), rule.rounded
    if not rule.rounded and rule.radius is None:
        decimals = Rationals.of(coordinates)
        if not decimals.tolerance and magnitude(decimals.units) < 2**53:
            points, whole = decimals.units.astype(np.float64), rule.name != "euclidean"
            unit = decimals.unit ** (2 if rule.name == "sqeuclidean" else 1)
        elif (np.abs(coordinates[coordinates != 0]) < SMALLEST_COORDINATE).any():
            raise InputError(f"a coordinate is below {SMALLEST_COORDINATE:g} but not 0; scale the points")
    exact = whole and bool(rule.between(points.min(axis=0), points.max(axis=0)) < 2**53)
    precision = {"unit": unit, "exact": exact, "tolerance": Fraction(0) if exact else FLOAT_TOLERANCE}
    return {"distance": rule, "coordinates": coordinates, "points": points, **precision}


def from_matrix(entries: Rationals, names: Names | None = None, fixed: Array | None = None) -> TspView:
    """From symmetric distances that are not negative. The diagonal is ignored."""
    values = values_of(entries).copy()
    np.fill_diagonal(values, 0)
    floating = isinstance(entries, BinaryFloats)
    matrix = BinaryFloats(values) if floating else Rationals.reduced(values, entries.unit)
    exact = not floating and not matrix.wide
    return TspView(
        **_common(len(values), names, fixed, "matrix"),
        unit=matrix.unit if exact else Fraction(1),
        exact=exact,
        tolerance=matrix.tolerance,
        matrix=matrix,
    )


def _check_matrix(data: MatrixData) -> None:
    units, names = values_of(data.entries), data.names
    if data.absent is not None:
        row, column = np.argwhere(data.absent)[0]
        raise data.fault(
            row, f"there is no distance from {names[row]} to {(data.column_names or names)[column]}"
        )
    if data.ranges is not None:
        raise InputError("a tour takes no ranges or held distances")
    if units.shape[0] != units.shape[1]:
        raise InputError(f"a distance matrix is square, but this one is {len(units)} by {units.shape[1]}")
    if data.column_names is not None and data.column_names.texts() != names.texts():
        row, column = next(
            pair for pair in zip(names.texts(), data.column_names.texts()) if len(set(pair)) > 1
        )
        raise InputError(f"the rows and the columns must name the same cities, but {row!r} faces {column!r}")
    if (negative := np.argwhere((units < 0) & ~np.eye(len(units), dtype=bool))).size:
        row, column = negative[0]
        raise data.fault(row, f"the distance from {names[row]} to {names[column]} is negative")
    if (unequal := np.argwhere(units != units.T)).size:
        row, column = unequal[0]
        there, back = (decimal_text(data.entries.value(pair))[:30] for pair in ((row, column), (column, row)))
        raise data.fault(
            row,
            f"the asymmetric TSP is not supported: from {names[row]} to {names[column]} is {there}, "
            f"but the way back is {back}",
        )


def _common(size: int, names: Names | None, fixed: Array | None, distance: str) -> dict[str, Any]:
    if size == 0:
        raise InputError("there are no cities")
    names = Names(range(1, size + 1), from_file=True) if names is None else names
    edges = np.empty((0, 2), np.int64) if fixed is None else np.unique(np.sort(fixed, axis=1), axis=0)
    _check_fixed(edges, names)
    summary = {"cities": size, "distance": distance, **({"fixed_edges": len(edges)} if len(edges) else {})}
    return {"names": names, "fixed_edges": edges, "input": summary}


def _check_fixed(edges: Array, names: Names) -> None:
    if len(edges) and (degrees := np.bincount(edges.ravel())).max() > 2:
        raise InputError(f"the city {names[int(degrees.argmax())]} has more than two fixed edges")
    other_end: dict[int, int] = {}
    for count, (tail, head) in enumerate(edges.tolist(), 1):
        first, last = other_end.get(tail, tail), other_end.get(head, head)
        if first == head and count < len(names):
            raise InputError(f"the fixed edges close a cycle at the city {names[tail]} that is not a tour")
        other_end[first], other_end[last] = last, first
