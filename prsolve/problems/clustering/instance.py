"""The clustering instances."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from prsolve.check.clustering.public import (
    EXACT_ROOM,
    ClusteringView,
    Clusters,
    MeansView,
    SitedView,
    geometry,
)
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_array, write_text
from prsolve.core.graph import grouped
from prsolve.core.instance import Instance, Solution
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.core.result import Record
from prsolve.formats.solutions.clusters import cluster_numbers, nearest_labels, read_labels, write_labels
from prsolve.formats.text.writing import csv_text

SITED = ("kmeans-discrete", "kmedian", "kcenter", "facility")


def _write_points(
    path: PathLike,
    names: Names,
    coordinates: Array,
    weights: Rationals | None,
    opening: Rationals | None = None,
) -> None:
    if suffix_of(path) == ".npy" and opening is None:
        if weights is not None:
            raise InputError("a .npy file holds no weights; write a .csv")
        return write_array(path, coordinates)
    dimensions = coordinates.shape[1]
    titles = list("xyz"[:dimensions]) if dimensions <= 3 else [f"x{axis + 1}" for axis in range(dimensions)]
    whole = (coordinates == np.rint(coordinates)).all() and np.abs(coordinates).max() < EXACT_ROOM
    columns = (coordinates.astype(np.int64) if whole else coordinates).T.tolist()
    if weights is not None:
        title = "weight" if dimensions in (2, 3) else "sample_weight"  # beside features, `weight` is one more
        titles, columns = [*titles, title], [*columns, weights.texts()]
    if opening is not None:
        titles, columns = [*titles, "opening_cost"], [*columns, opening.texts()]
    write_text(path, csv_text(["point", *titles], zip(names.texts(), *columns)))


class Clustering(ClusteringView, Instance):
    solution_suffixes = (".csv", ".json", ".npy")
    k: Any
    """The number of clusters; None in facility location."""
    coordinates: Any
    """A row per point; None for a matrix."""

    def __repr__(self) -> str:
        return f"<{self.problem}: {self.size} points{'' if self.k is None else f', k = {self.k}'}>"

    def labels(self, solution: Solution) -> Array:
        """Each point's cluster, from 0."""
        return solution

    def displaced(self, sigma: float, rng: np.random.Generator) -> Self:
        if self.coordinates is None:
            return super().displaced(sigma, rng)
        points = self.rescaling.original if self.rescaling else self.coordinates
        points = points + sigma * rng.standard_normal(points.shape)
        if isinstance(self, Sited) and self.distance.radius:
            points[:, 0] = points[:, 0].clip(-90, 90)
        moved = self.rescaling.applied(points) if self.rescaling else points
        return replace(self, coordinates=moved, exceptions=None)  # type: ignore[type-var]

    def _check_plain(self) -> None:
        if (
            (self.weights and self.coordinates is None)
            or self.rescaling
            or self.exceptions
            or getattr(self, "site_coordinates", None) is not None
        ):
            raise InputError("a weighted matrix, held distances, rescaling and --sites cannot be written")

    def _check_indices(self, solution: Solution, count: int) -> None:
        if solution.shape != (self.size,) or solution.dtype.kind not in "iu":
            raise InputError("a solution needs one whole number per point")
        if not 0 <= solution.min() <= solution.max() < count:
            raise InputError("a point's cluster is out of range")


class KMeans(MeansView, Clustering):
    def evaluate(self, solution: Solution) -> Fraction:
        self._check_indices(solution, self.k)
        solution = solution.astype(np.int64, copy=False)
        if not np.bincount(solution, minlength=self.k).all():
            raise InputError("a cluster is empty")
        return self.cost(solution)

    def centres_of(self, labels: Solution) -> Array:
        """In the user's own coordinates."""
        return (replace(self, coordinates=self.rescaling.original) if self.rescaling else self).means(labels)

    def clusters(self, labels: Solution) -> Clusters:
        return Clusters(geometry(self)[0], labels, self.k, self.masses)

    def describe(self, solution: Solution) -> Record:
        return Record(labels=solution.tolist(), centers=self.centres_of(solution).tolist())

    def parse_solution(self, given: object) -> Solution:
        """Labels, or k centres, which take their nearest points."""
        found = read_labels(given, self.names, (self.k, self.coordinates.shape[1]))
        return (
            nearest_labels(found, self.rescaling.original if self.rescaling else self.coordinates)
            if found.labels is None
            else cluster_numbers(found, self.k)
        )

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_labels(path, self, solution, solution)

    def write(self, path: PathLike) -> None:
        self._check_plain()
        _write_points(path, self.names, self.coordinates, self.weights)


class Sited(SitedView, Clustering):
    def labels(self, solution: Solution) -> Array:
        return (np.cumsum(np.bincount(solution) > 0) - 1)[solution]

    def assign(self, centres: Array) -> Solution:
        """Each point to its cheapest centre."""
        solution = centres[self.costs.nearest(centres)[0]]
        if self.self_served:
            solution[centres] = centres
        return solution

    def filled_up(self, centres: Array) -> Array:
        """With unused sites added, up to k."""
        return np.r_[centres, np.setdiff1d(self.costs.sites[: self.k or 0], centres)][
            : max(self.k or 0, len(centres))
        ]

    def centred(self, labels: Array) -> Solution:
        """The clusters, each with the member that serves it best."""
        solution, costs = np.empty(self.size, np.int64), self.costs.precise
        for members in grouped(labels, int(labels.max()) + 1):
            solution[members] = costs.best_centre(
                members, costs.member_totals(members, self.by_radius), self.by_radius
            )
        return solution

    def evaluate(self, solution: Solution) -> Fraction:
        self._check_indices(solution, len(self.site_names))
        solution = solution.astype(np.int64, copy=False)
        if fault := self.fault_in(solution):
            raise InputError(fault)
        return self.cost(solution)

    def describe(self, solution: Solution) -> Record:
        return Record(labels=self.labels(solution).tolist(), centers=self.site_names.at(np.unique(solution)))

    def parse_solution(self, given: object) -> Solution:
        """Labels, with their centres or else with the best ones. A facility's label is its name."""
        found = read_labels(given, self.names)
        if found.positions is not None:
            solution = found.positions
        elif found.sites is not None or not self.self_served:
            sites = found.labels if found.sites is None else found.sites
            solution = self.site_names.positions(sites, "the centre" if self.self_served else "the facility")
        else:
            solution = self.centred(cluster_numbers(found, self.k))
        self.evaluate(solution)
        return solution

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_labels(path, self, solution, self.labels(solution), self.site_names.at(solution))

    def write(self, path: PathLike) -> None:
        self._check_plain()
        if self.entries is None:
            return _write_points(path, self.names, self.coordinates, self.weights, self.opening_costs)  # type: ignore[arg-type]
        texts = np.array(self.entries.texts(), object).reshape(self.costs.shape)
        texts = (texts if self.forbidden is None else np.where(self.forbidden, "inf", texts)).tolist()
        rows = [[name, *row] for name, row in zip(self.names.texts(), texts)]
        if self.opening_costs is not None:
            rows.append(["opening_cost", *self.opening_costs.texts()])
        write_text(path, csv_text(["", *(name or "-" for name in self.site_names.texts())], rows))
