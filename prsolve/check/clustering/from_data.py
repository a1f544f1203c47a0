"""From points or a matrix to an instance."""

from typing import Any

import numpy as np

from prsolve.check.clustering.view import MeansView, SitedView
from prsolve.core.data import MatrixData, PointData, Reading
from prsolve.core.distances import check_range, distance_named
from prsolve.core.errors import InputError, Question
from prsolve.core.numbers import Array, Rationals, fraction


def _cluster_count(k: Any, rows: Array) -> int:
    if k is None:
        raise InputError("how many clusters? Say so with -k")
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k must be a whole number from 1 up, not {k!r}")
    distinct: set[bytes] = set()
    for start in range(0, len(rows), step := min(k + 8, 4096)):
        distinct.update(row.tobytes() for row in rows[start : start + step] + 0.0)
        if len(distinct) >= k:
            return int(k)
        if start > 8 * k + 4096:
            distinct = {row.tobytes() for row in np.unique(rows, axis=0)}
            break
    if len(distinct) < k:
        raise InputError(f"k is {k}, but there are only {len(distinct)} distinct points")
    return int(k)


def build_means(data: PointData, reading: Reading) -> MeansView:
    if reading.distance is None and data.distance == "great-circle":
        raise Question(
            "k-means averages coordinates in a plane, but these are latitudes and longitudes.",
            ({"problem": "kmeans-discrete"}, "to use great-circle distances to centres among the points"),
            ({"distance": "euclidean"}, "to take degrees for a plane"),
        )
    if distance_named(reading.distance or "euclidean").name != "euclidean":
        raise InputError(
            "kmeans takes only the euclidean distance; for another, use --problem kmeans-discrete"
        )
    points = np.ascontiguousarray(data.coordinates, np.float64)
    check_range(points, 2)
    k = _cluster_count(reading.k, points)
    return MeansView(data.names, points, k, {"points": len(points), "dimensions": points.shape[1], "k": k})


def _opening_costs(data: PointData | MatrixData, given: Any, sites: int) -> Rationals:
    costs = data.opening_costs
    if isinstance(given, list | tuple) or hasattr(given, "__array__") and np.ndim(given):
        costs = Rationals.of(np.asarray(given))
    elif given is not None:
        costs = Rationals.reduced(np.ones(sites, np.int64), fraction(given, "the opening cost"))
        costs = costs if costs.unit > 0 else Rationals(costs.units * (-1 if costs.unit else 0))
    if costs is None:
        raise InputError("facility location needs --opening-costs, or a column or row named opening_cost")
    if costs.units.shape != (sites,):
        raise InputError(f"there are {costs.units.size} opening costs for {sites} facilities")
    if (negative := costs.units < 0).any():
        located = data.fault if given is None and isinstance(data, PointData) else lambda _, c: InputError(c)
        raise located(int(negative.argmax()), "an opening cost is negative")
    return costs


def _checked_entries(data: MatrixData, problem: str, notes: dict[str, Any]) -> tuple[Rationals, Array]:
    entries = data.entries
    values = entries.floats() if entries.tolerance else entries.units
    if problem != "facility":
        square, diagonal = values.shape[0] == values.shape[1], values.diagonal()
        one_way = square and bool((values != values.T).any())
        own_sites = data.column_names is not None and (one_way or diagonal.any())
        if not square or own_sites or (one_way and (diagonal != diagonal[0]).any()):
            cause = f"its rows are clients and its columns are other sites, which {problem} does not support"
            raise InputError(f"{cause}; --problem facility does")
        if values.diagonal().any():
            entries = Rationals.reduced(
                np.where(np.eye(len(values), dtype=bool), 0, entries.units), entries.unit
            )
            values, notes["diagonal_ignored"] = entries.units, True
    if values.min() < 0:
        raise data.fault(int((values < 0).any(axis=1).argmax()), "a distance is negative")
    return entries, entries.floats() if values.dtype == object else values


def build_sited(data: PointData | MatrixData, reading: Reading) -> SitedView:
    problem = str(reading.problem)
    notes: dict[str, Any] = {}
    parts: dict[str, Any]
    if isinstance(data, PointData):
        rows, k = np.ascontiguousarray(data.coordinates, np.float64), reading.k
        distance = distance_named(reading.distance or data.distance or "euclidean")
        distance.check(rows)
        parts = {"site_names": data.names, "coordinates": rows, "distance": distance}
        notes.update(points=len(rows), dimensions=rows.shape[1], distance=distance.name)
    else:
        if reading.distance:
            raise InputError("--distance does not apply to a matrix")
        notes["points"], k = len(data.names), data.k if reading.k is None else reading.k
        entries, rows = _checked_entries(data, problem, notes)
        own_sites = problem == "facility" and data.column_names is not None
        parts = {"site_names": data.column_names if own_sites else data.names, "entries": entries}
    if problem == "facility":
        given, sites = reading.opening_costs, len(parts["site_names"])
        parts["opening_costs"], k, notes["facilities"] = _opening_costs(data, given, sites), None, sites
        if given is not None:
            texts = parts["opening_costs"].texts()
            parts["resolved_options"] = {"opening_costs": texts if np.ndim(given) else str(fraction(given))}
    else:
        k = notes["k"] = _cluster_count(k, rows)
    return SitedView(problem, data.names, k=k, input=notes, **parts)
