"""Clusterings as files and objects hold them, ours and other tools'."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from prsolve.core.distances import DISTANCES
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_array, write_text
from prsolve.core.instance import Instance
from prsolve.core.names import Names
from prsolve.core.numbers import Array
from prsolve.core.result import jsonable
from prsolve.formats.geometry.points import numeric_array
from prsolve.formats.pairs import read_pairs, stored_solution
from prsolve.formats.source import Source
from prsolve.formats.text.table import Table
from prsolve.formats.text.writing import csv_text, unguarded

_LABEL_TITLES = ("label", "labels", "cluster", "class", "facility")


@dataclass(frozen=True)
class Labelling:
    fault: Callable[[str], InputError]
    labels: Any = None
    sites: list[Any] | None = None
    """The name of each point's centre."""
    positions: Array | None = None
    """The position of each point's facility."""
    centres: Any = None
    """Coordinates, given in place of labels."""


def read_labels(given: object, names: Names, centres_shape: tuple[int, int] | None = None) -> Labelling:
    given = stored_solution(getattr(given, "labels_", given))
    source = Source(given)

    def fault(cause: str) -> InputError:
        return source.error(None, cause) if source.is_file else InputError(cause)

    def counted(labels: Any) -> Any:
        if np.ndim(labels) != 1 or len(labels) != len(names):
            raise fault(f"the solution holds {np.size(labels)} labels for {len(names)} points")
        return labels

    if isinstance(given, Mapping) and isinstance(given.get("labels"), list | tuple | np.ndarray):
        labels, centres = counted(np.asarray(given["labels"], object)), given.get("centers")
        if centres is None or centres_shape:
            return Labelling(fault, labels)
        if not isinstance(centres, list | np.ndarray) or not all(
            isinstance(label, int) and 0 <= label < len(centres) for label in labels
        ):
            raise fault("each label must be a position in `centers`")
        return Labelling(fault, labels, [centres[label] for label in labels])
    array = np.asarray(given) if source.is_from("pandas") else source.array
    if array is not None:
        if array.shape == centres_shape and array.shape != (len(names), 1):
            return Labelling(fault, centres=numeric_array(source, array))
        return Labelling(fault, counted(array[:, 0] if array.shape[1:] == (1,) else array))
    table = source.table if source.is_file else None
    if table is not None and len(table) == 1 < len(names) and table.width >= len(names):
        if source.suffix == ".opt":
            return Labelling(fault, positions=table.indices(range(len(names)), 0, 2**31, "facility")[0])
        return Labelling(fault, counted(table.row(0)))
    if table is not None and (len(table), table.width) == centres_shape and len(table) != len(names):
        return Labelling(fault, centres=table.floats(range(table.width), "coordinate"))
    if table is not None and table.width == 1:
        return Labelling(fault, counted(table.texts(0)[len(table) == len(names) + 1 :]))
    return _by_name(source, table, names, fault)


def _by_name(
    source: Source, table: Table | None, names: Names, fault: Callable[[str], InputError]
) -> Labelling:
    if table is not None and len(table) == len(names) and (column := table.find(*_LABEL_TITLES)) is not None:
        # Rows that do not name the points, such as the data with a column added, are in the points' order.
        named = column != 0 and set(map(unguarded, table.texts(0))) == set(names.texts())
        if not named and table.find("point", "name") is None:
            return Labelling(fault, table.texts(column))
    pairs = read_pairs(source.name if source.is_file else source.value, names, "point")
    rows = np.full(len(names), -1)
    rows[pairs.positions] = np.arange(len(pairs.positions))
    if rows.min() < 0:
        raise fault(f"the solution gives the point {names[int(rows.argmin())]} no label")
    labels = [pairs.labels[row] for row in rows.tolist()]
    if table is None or (column := table.find("center", "centre", "medoid", "facility")) is None:
        return Labelling(fault, labels)
    sites = table.texts(column)
    return Labelling(fault, labels, [unguarded(sites[row]) for row in rows.tolist()])


def cluster_numbers(found: Labelling, k: int) -> Array:
    """Labels from 0 to k - 1, which stay as they are if they were that already."""
    labels = np.asarray(found.labels)
    if labels.dtype.kind not in "iu":
        labels = labels.astype(str)
        if np.isin(np.strings.lower(labels), ["", "nan", "none"]).any():
            raise found.fault("a point has no label")
        if np.strings.isdecimal(labels).all() and labels.dtype.itemsize <= 4 * 18:
            labels = labels.astype(np.int64)
    numbered = labels.dtype.kind in "iu" and labels.min() == 0 and labels.max() == k - 1
    if numbered and np.bincount(labels := labels.astype(np.int64)).all():
        return labels
    distinct, numbers = np.unique(labels, return_inverse=True)
    if len(distinct) != k:
        raise found.fault(f"the solution has {len(distinct)} clusters, but k is {k}")
    return numbers


def nearest_labels(found: Labelling, points: Array) -> Array:
    """Each point's nearest of the centres that were given in place of labels."""
    batches = np.array_split(points, 1 + len(points) * len(found.centres) // 2**16)
    labels = np.concatenate(
        [DISTANCES["sqeuclidean"].matrix(each, found.centres).argmin(axis=1) for each in batches]
    )
    if not (counts := np.bincount(labels, minlength=len(found.centres))).all():
        raise found.fault(f"the centre in row {counts.argmin() + 1} is nearest to no point")
    return labels


def write_labels(
    path: PathLike, instance: Instance, solution: Array, labels: Array, sites: list[object] | None = None
) -> None:
    """JSON or .npy if the name says so, else rows of `point,label` with the centre if it is a site."""
    if suffix_of(path) == ".json":
        return write_text(path, json.dumps(jsonable(instance.describe(solution))) + "\n")
    if suffix_of(path) == ".npy":
        return write_array(path, np.array(sites) if instance.problem == "facility" else labels)
    columns = {"point": instance.names.all(), "label": labels.tolist()} | ({"center": sites} if sites else {})
    write_text(path, csv_text(list(columns), zip(*columns.values())))
