"""From points or a matrix to an instance."""

from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.clustering.means_view import MeansView
from prsolve.check.clustering.rescaling import Rescaling
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.clustering.sites import sites_for, stored
from prsolve.core.data import MatrixData, PairRanges, PointData, Reading, unlocated
from prsolve.core.distances import COSINE, DISTANCES, Distance, check_range, distance_named
from prsolve.core.errors import InputError, Question
from prsolve.core.numbers import Array, Rationals, fraction
from prsolve.formats.pair_ranges import pair_exceptions
from prsolve.formats.text.values import exact_values


def _cluster_count(k: object, rows: Array, what: str = "distinct points") -> int:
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
        raise InputError(f"k is {k}, but there are only {len(distinct)} {what}")
    return int(k)


def _weights(data: PointData | MatrixData, reading: Reading, resolved: dict[str, Any]) -> Rationals | None:
    weights, given = data.weights, reading.weights
    if given is not None and not isinstance(given, str):
        weights = exact_values(np.ravel(np.asarray(given, object)).tolist(), unlocated)
        resolved["weights"] = weights.texts()
    elif weights is None and given not in (None, "none"):
        raise InputError(f"this input has no column {given!r} to weigh the points by")
    if weights is None:
        return None
    if len(weights) != len(data.names):
        raise InputError(f"there are {len(weights)} weights for {len(data.names)} points")
    if (unfit := weights.units <= 0).any():
        raise data.fault(int(unfit.argmax()), "a weight must be above 0; leave out the points that have none")
    if weights.floats().max() > 1e50 or weights.floats().min() < 1e-50:
        raise InputError("the weights must lie between 1e-50 and 1e50")
    return weights


def _rescaled(
    data: PointData, reading: Reading, notes: dict[str, object]
) -> tuple[Array, Rescaling | None, Distance]:
    points = np.ascontiguousarray(data.coordinates, np.float64)
    distance = distance_named(reading.distance or data.distance or "euclidean")
    if reading.standardize and (distance.radius or distance.rounded) and reading.problem != "kmeans":
        raise InputError(f"--standardize does not apply to the distance {distance.name}")
    notes.update(
        points=len(points),
        dimensions=points.shape[1],
        **({"standardized": True} if reading.standardize else {}),
    )
    rescaling = Rescaling.of(points, bool(reading.standardize), distance is COSINE)
    measured = DISTANCES["sqeuclidean"] if distance is COSINE else distance
    return rescaling.applied(points) if rescaling else points, rescaling, measured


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
    notes: dict[str, Any] = {}
    points, rescaling, _ = _rescaled(data, reading, notes)
    check_range(points, 2)
    k = notes["k"] = _cluster_count(reading.k, points)
    view = MeansView(data.names, points, k, notes, rescaling=rescaling)
    view.exceptions, view.resolved_options = pair_exceptions(
        reading,
        None,
        data.names,
        data.names,
        lambda keys: list(map(Fraction, view.plain(keys).tolist())),
        mirrored=True,
    )
    view.weights = _weights(data, reading, view.resolved_options)
    return view


def _opening_costs(data: PointData | MatrixData, given: object, sites: int) -> Rationals:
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


def _has_own_sites(data: MatrixData, values: Array) -> bool:
    """Whether the columns are other places than the rows."""
    if values.shape[0] != values.shape[1]:
        return True
    diagonal, one_way = values.diagonal(), bool((values != values.T).any())
    if data.column_names is not None:
        return one_way or bool(diagonal.any()) or data.absent is not None
    return one_way and bool((diagonal != diagonal[0]).any())


def _from_matrix(
    data: MatrixData, reading: Reading, notes: dict[str, object]
) -> tuple[dict[str, Any], Array]:
    """The parts of the view, and rows that tell distinct points apart."""
    for option in {"distance", "standardize", "sites"} & set(reading.given()):
        raise InputError(f"--{option} does not apply to a matrix")
    entries = data.entries
    values = entries.floats() if entries.tolerance else entries.units
    own_sites = reading.problem == "facility" or _has_own_sites(data, values)
    if not own_sites and values.diagonal().any():
        entries = Rationals.reduced(np.where(np.eye(len(values), dtype=bool), 0, entries.units), entries.unit)
        values, notes["diagonal_ignored"] = entries.units, True
    if values.min() < 0:
        raise data.fault(int((values < 0).any(axis=1).argmax()), "a distance is negative")
    notes.update(
        points=len(values), **({} if data.absent is None else {"forbidden_pairs": int(data.absent.sum())})
    )
    site_names = (data.column_names or data.names) if own_sites else data.names
    rows = entries.floats() if values.dtype == object else values
    parts = {"site_names": site_names, "entries": entries, "own_sites": own_sites, "forbidden": data.absent}
    return parts, rows if data.absent is None else np.where(data.absent, -1, rows)


def build_sited(data: PointData | MatrixData, reading: Reading) -> SitedView:
    problem, priced = str(reading.problem), data
    notes: dict[str, Any] = {}
    resolved: dict[str, Any] = {}
    parts: dict[str, Any]
    if isinstance(data, PointData):
        (rows, rescaling, distance), k = _rescaled(data, reading, notes), reading.k
        notes["distance"] = COSINE.name if rescaling and rescaling.to_directions else distance.name
        distance.check(rows)
        parts = {"site_names": data.names, "coordinates": rows, "distance": distance, "rescaling": rescaling}
        if reading.sites is not None:
            priced = sites = sites_for(data, reading)
            places = rescaling.applied(sites.coordinates) if rescaling else sites.coordinates
            distance.check(places)
            parts |= {"site_names": sites.names, "site_coordinates": places, "own_sites": True}
            resolved["sites"] = stored(sites)
            if "understood" in sites.notes and "understood" in data.notes:
                data.notes["understood"] += f"; the sites as {sites.notes['understood']}"
    else:
        (parts, rows), k = _from_matrix(data, reading, notes), data.k if reading.k is None else reading.k
    count = len(parts["site_names"])
    if problem == "facility":
        given = reading.opening_costs
        costs = parts["opening_costs"] = _opening_costs(priced, given, count)
        k = None
        notes["facilities"] = count
        if given is not None:
            resolved["opening_costs"] = costs.texts() if np.ndim(given) else str(fraction(given))
    elif parts.get("own_sites"):
        k = notes["k"] = _cluster_count(k, np.arange(count), "sites")
        notes["sites"] = count
    else:
        k = notes["k"] = _cluster_count(k, rows)
    weights = _weights(data, reading, resolved)
    view = SitedView(
        problem, data.names, k=k, input=notes, weights=weights, resolved_options=resolved, **parts
    )
    _add_exceptions(view, data.ranges if isinstance(data, MatrixData) else None, reading)
    return view


def _add_exceptions(view: SitedView, listed: PairRanges | None, reading: Reading) -> None:
    if listed is None and reading.hold is None and reading.ranges is None:
        return

    def value(client: int, site: int) -> Fraction:
        if client == view.size and view.opening_costs is not None:
            return view.opening_costs.value(site)
        if view.entries is not None:
            return view.entries.value((client, site))
        return Fraction(view.distances.pairs(np.array([client]), np.array([site]))[0]) * view.distances.unit

    def values(keys: Array) -> list[Fraction]:
        return [value(*divmod(key, len(view.site_names))) for key in keys.tolist()]

    mirrored, with_opening = view.self_served and view.distances.symmetric, view.opening_costs is not None
    view.exceptions, resolved = pair_exceptions(
        reading, listed, view.names, view.site_names, values, mirrored, with_opening
    )
    view.resolved_options.update(resolved)
