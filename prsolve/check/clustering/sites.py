"""Candidate sites that are given apart from the clients."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from prsolve.core.data import PointData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals, fraction, in_range
from prsolve.formats.geometry.points import read_points
from prsolve.formats.source import Source


def sites_for(clients: PointData, reading: Reading) -> PointData:
    """With the same coordinates as the clients, in the same order."""
    if isinstance(reading.sites, Mapping):
        sites = _from_stored(reading.sites)
    else:
        own = Reading(
            problem=reading.problem, distance=reading.distance, weights="none", encoding=reading.encoding
        )
        source, titles = Source(reading.sites, own), clients.notes.get("columns")
        header = [title.casefold() for title in source.table.header or ()] if source.is_table else []
        if titles and header and {title.casefold() for title in titles} <= set(header):
            own = replace(own, columns=titles)
        sites = read_points(source, replace(own, opening_costs=reading.opening_costs))
        if sites.distance != clients.distance and not reading.distance:
            raise source.error(
                None, "the clients and the sites must both be latitudes and longitudes, or neither"
            )
    if sites.coordinates.shape[1] != clients.coordinates.shape[1]:
        counts = sites.coordinates.shape[1], clients.coordinates.shape[1]
        raise InputError("the sites have {} coordinates, but the clients have {}".format(*counts))
    return sites


def stored(sites: PointData) -> dict[str, Any]:
    costs = {} if sites.opening_costs is None else {"opening_costs": sites.opening_costs.texts()}
    return {"names": sites.names.texts(), "coordinates": sites.coordinates.tolist(), **costs}


def _from_stored(members: Mapping[str, Any]) -> PointData:
    try:
        coordinates, names = np.array(members["coordinates"], np.float64), list(map(str, members["names"]))
        costs = (
            Rationals.of_exact(map(fraction, members["opening_costs"]))
            if "opening_costs" in members
            else None
        )
        if (
            coordinates.ndim != 2
            or not 0 < len(coordinates) == len(set(names)) == len(names)
            or not in_range(coordinates).all()
        ):
            raise ValueError
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError("sites need distinct `names`, and `coordinates` with a row for each") from None
    return PointData(names=Names(names, from_file=True), coordinates=coordinates, opening_costs=costs)
