"""Distances between points, by name, in plain NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from prsolve.core.errors import InputError, one_of
from prsolve.core.numbers import Array

EARTH_RADIUS = 6371.0088
"""The mean radius in kilometres."""
TSPLIB_RADIUS = 6378.388
TSPLIB_PI = 3.141592


@dataclass(frozen=True)
class Distance:
    name: str
    between: Callable[[Array, Array], Array]
    """Floats from two arrays of points that broadcast; the last axis holds the coordinates."""
    norm: float = 2
    """The distance never falls as this norm of the difference of two `embedded` points grows."""
    rounded: bool = False
    """Whether every distance is a whole number."""
    metric: bool = True
    """Whether the triangle inequality holds."""
    dimensions: int | None = None
    radius: float | None = None
    """Set if the points are a latitude and a longitude on a sphere."""

    def check(self, points: Array) -> None:
        """Refuse points that this distance does not apply to."""
        if self is COSINE:
            raise InputError("the cosine distance applies to clustering only")
        if self.dimensions not in (None, points.shape[1]):
            what = "latitude and longitude" if self.radius else f"{self.dimensions} coordinates"
            raise InputError(f"the distance {self.name} needs {what}, not {points.shape[1]} columns")
        if self.radius and (np.abs(points) > (90, 360)).any():
            raise InputError(
                f"{self.name} distance needs degrees: a latitude within ±90, then a longitude within ±360"
            )

    def matrix(self, rows: Array, columns: Array) -> Array:
        return self.between(rows[:, None], columns[None])

    def embedded(self, points: Array) -> Array:
        """Points of a sphere in three dimensions, where chords are shorter than arcs; others as they are."""
        if self.radius is None:
            return points
        latitude, longitude = (geo_radians(points) if self.rounded else np.radians(points)).T
        ring = np.cos(latitude)
        return self.radius * np.c_[ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]


def check_range(points: Array, power: int) -> None:
    """Refuse points so close that this power of their distance could underflow."""
    least = 1e-300 ** (1 / power)
    if points[(points < least * 2**53) & (points > -least * 2**53)].any():
        gaps = np.diff(np.sort(points, axis=0), axis=0)
        if (gaps < least).any(where=gaps > 0):
            raise InputError(
                "some points differ by too little to measure beside the others; scale or round them"
            )


def _folded(one: Array, other: Array, term: np.ufunc, fold: np.ufunc) -> Array:
    """Axis by axis, so that the rounding is the same on every machine."""
    total = term(one[..., 0] - other[..., 0])
    for axis in range(1, one.shape[-1]):
        total = fold(total, term(one[..., axis] - other[..., axis]))
    return total


_squared = partial(_folded, term=np.square, fold=np.add)


def _euclidean(one: Array, other: Array) -> Array:
    return np.sqrt(_squared(one, other))


_manhattan = partial(_folded, term=np.abs, fold=np.add)
_maximum = partial(_folded, term=np.abs, fold=np.maximum)


def _cosine(one: Array, other: Array) -> Array:
    return _squared(*(each / np.linalg.norm(each, axis=-1, keepdims=True) for each in (one, other))) / 2


def great_circle(one: Array, other: Array, degree: float = 1) -> Array:
    """The haversine and its complement, each a sum of squares, so that no digits cancel.

    `degree` is the size of a degree in the unit of the coordinates.
    """

    def sine(angle: Array) -> Array:
        return np.sin(np.radians(angle if degree == 1 else angle / degree))

    rings = sine(90 * degree - np.abs(one[..., 0])) * sine(90 * degree - np.abs(other[..., 0]))
    turn = np.abs(one[..., 1] - other[..., 1]) % (360 * degree)
    half_turn = np.radians(np.minimum(turn, 360 * degree - turn) / degree) / 2
    near = sine((one[..., 0] - other[..., 0]) / 2) ** 2 + rings * np.sin(half_turn) ** 2
    far = sine((one[..., 0] + other[..., 0]) / 2) ** 2 + rings * np.cos(half_turn) ** 2
    return 2 * EARTH_RADIUS * np.arctan2(np.sqrt(near), np.sqrt(far))


def geo_radians(points: Array) -> Array:
    """From TSPLIB's DDD.MM, whose degrees are truncated toward zero."""
    degrees = np.trunc(points)
    return TSPLIB_PI * (degrees + 5 * (points - degrees) / 3) / 180


def _geo(one: Array, other: Array) -> Array:
    one, other = geo_radians(one), geo_radians(other)
    turn = np.cos(one[..., 1] - other[..., 1])
    apart, together = np.cos(one[..., 0] - other[..., 0]), np.cos(one[..., 0] + other[..., 0])
    cosine = 0.5 * ((1 + turn) * apart - (1 - turn) * together)
    return np.floor(TSPLIB_RADIUS * np.arccos(np.clip(cosine, -1, 1)) + 1)


def _nearest(between: Callable[[Array, Array], Array], one: Array, other: Array) -> Array:
    return np.floor(between(one, other) + 0.5)


def _upward(divisor: int, one: Array, other: Array) -> Array:
    return np.ceil(np.sqrt(_squared(one, other) / divisor))


DISTANCES = {
    each.name: each
    for each in (
        Distance("euclidean", _euclidean),
        Distance("sqeuclidean", _squared, metric=False),
        Distance("manhattan", _manhattan, norm=1),
        Distance("great-circle", great_circle, dimensions=2, radius=EARTH_RADIUS),
        *(
            Distance(f"{name}_{axes}D", partial(_nearest, between), norm, True, False, axes)
            for name, between, norm in (
                ("EUC", _euclidean, 2),
                ("MAN", _manhattan, 1),
                ("MAX", _maximum, np.inf),
            )
            for axes in (2, 3)
        ),
        Distance("CEIL_2D", partial(_upward, 1), rounded=True, dimensions=2),
        Distance("ATT", partial(_upward, 10), rounded=True, dimensions=2),
        Distance("GEO", _geo, rounded=True, dimensions=2, radius=TSPLIB_RADIUS),
    )
}
COSINE = Distance("cosine", _cosine, metric=False)
"""For clustering, which measures it as a squared distance between directions."""
_OTHER_NAMES = {
    "l2": "euclidean",
    "squared": "sqeuclidean",
    "squared-euclidean": "sqeuclidean",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "haversine": "great-circle",
    "greatcircle": "great-circle",
}


def distance_named(name: str) -> Distance:
    """In any letter case, and by the names that SciPy and scikit-learn use too."""
    key = str(name).lower().replace("_", "-").replace(" ", "-")
    for each in (*DISTANCES.values(), COSINE):
        if each.name.lower().replace("_", "-") == _OTHER_NAMES.get(key, key):
            return each
    raise InputError(f"unknown distance {str(name)[:40]!r}: choose {one_of([*DISTANCES, COSINE.name])}")
