"""From points and matrices to TSP instances."""

from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.tsp.roads import roads_of, shortest_ways
from prsolve.check.tsp.routes import routed
from prsolve.check.tsp.view import TspView
from prsolve.core.data import SHORTEST_PATH, Data, GraphData, MatrixData, PointData, Reading
from prsolve.core.distances import DISTANCES, Distance, distance_named
from prsolve.core.errors import InputError
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals, magnitude
from prsolve.formats.geometry.matrix import BinaryFloats, values_of

SMALLEST_COORDINATE = 1e-130
"""Below this, the square of a difference could underflow."""


def build(data: Data, reading: Reading) -> TspView:
    data = roads_of(data) if isinstance(data, GraphData) else data
    assert isinstance(data, PointData | MatrixData)
    if data.opening_costs is not None:
        raise InputError("a tour has no use for opening costs")
    if isinstance(data, PointData):
        if reading.distance == SHORTEST_PATH:
            raise InputError(f"--distance {SHORTEST_PATH} needs roads, and these are points")
        if (rule := distance_named(reading.distance or data.distance or "euclidean")).name not in DISTANCES:
            raise InputError(f"a tour takes no {rule.name} distance between points; give the matrix instead")
        return routed(TspView(**_common(data, rule.name), **measured(data.coordinates, rule)), reading)
    _check_matrix(data)
    if reading.distance is None:
        return routed(_in_matrix(data, data.entries, data.absent), reading, data.ranges)
    if reading.distance != SHORTEST_PATH:
        raise InputError(f"this is a matrix, and the only --distance for one is {SHORTEST_PATH}")
    if data.ranges is not None:
        raise InputError(
            "shortest ways have no ranges of their own; remove those of the roads, or give --error"
        )
    distances, unreached, before = shortest_ways(data)
    cities = _in_matrix(data, distances, unreached)
    cities.before, cities.input["distance"] = before, SHORTEST_PATH
    return routed(cities, reading)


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


def _in_matrix(data: MatrixData, entries: Rationals, missing: Array | None) -> TspView:
    values = values_of(entries).copy()
    np.fill_diagonal(values, 0)
    floating = isinstance(entries, BinaryFloats)
    matrix = BinaryFloats(values) if floating else Rationals.reduced(values, entries.unit)
    exact = not floating and not matrix.wide
    return TspView(
        **_common(data, "matrix"),
        unit=matrix.unit if exact else Fraction(1),
        exact=exact,
        tolerance=matrix.tolerance,
        matrix=matrix,
        missing=missing,
    )


def _check_matrix(data: MatrixData) -> None:
    units, names = values_of(data.entries), data.names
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


def _common(data: PointData | MatrixData, distance: str) -> dict[str, Any]:
    if not len(data.names):
        raise InputError("there are no cities")
    fixed = np.empty((0, 2), np.int64) if data.fixed_edges is None else data.fixed_edges
    return {
        "names": data.names,
        "fixed_edges": fixed,
        "input": {"cities": len(data.names), "distance": distance},
    }
