"""TSP instances, made from the checker's view."""

from prsolve.check.tsp import public
from prsolve.core.data import Data, MatrixData, PointData, Reading
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.geometry.matrix import values_of
from prsolve.problems.tsp.instance import Tsp


def build(data: Data, reading: Reading) -> Tsp:
    return Tsp.from_view(public.build(data, reading))


def from_points(
    coordinates: Array, distance: str = "euclidean", names: Names | None = None, fixed: Array | None = None
) -> Tsp:
    names = names or Names.numbered(len(coordinates))
    return build(
        PointData(names=names, coordinates=coordinates, distance=distance, fixed_edges=fixed), Reading()
    )


def from_matrix(entries: Rationals, names: Names | None = None, fixed: Array | None = None) -> Tsp:
    names = names or Names.numbered(len(values_of(entries)))
    return build(MatrixData(names=names, entries=entries, fixed_edges=fixed), Reading())
