"""TSP instances, made from the checker's view."""

from prsolve.check.tsp import public
from prsolve.core.data import Data, Reading
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.problems.tsp.instance import Tsp


def build(data: Data, reading: Reading) -> Tsp:
    return Tsp.from_view(public.build(data, reading))


def from_points(
    coordinates: Array, distance: str = "euclidean", names: Names | None = None, fixed: Array | None = None
) -> Tsp:
    return Tsp.from_view(public.from_points(coordinates, distance, names, fixed))


def from_matrix(entries: Rationals, names: Names | None = None, fixed: Array | None = None) -> Tsp:
    return Tsp.from_view(public.from_matrix(entries, names, fixed))
