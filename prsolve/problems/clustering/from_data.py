"""Clustering instances, made from the checker's view."""

from prsolve.check.clustering import public
from prsolve.core.data import MatrixData, PointData, Reading
from prsolve.problems.clustering.instance import KMeans, Sited


def build_means(data: PointData, reading: Reading) -> KMeans:
    return KMeans.from_view(public.build_means(data, reading))


def build_sited(data: PointData | MatrixData, reading: Reading) -> Sited:
    return Sited.from_view(public.build_sited(data, reading))
