"""A label for each vertex of a multiway cut. Labels are numbered, and -1 stands for none."""

from typing import Any

import numpy as np

from prsolve.core.files import PathLike, suffix_of, write_array
from prsolve.core.names import Names
from prsolve.core.numbers import Array
from prsolve.formats.pairs import read_pairs, write_pairs
from prsolve.formats.solutions.label_pictures import Picture
from prsolve.formats.source import Source


def read_labelling(given: object, names: Names, labels: list[Any], picture: Picture | None) -> Array:
    number, source = {str(label): position for position, label in enumerate(labels)}, Source(given)
    array = source.array if picture is None else picture.labels_in(source, labels)
    if array is not None:
        if array.size != len(names):
            raise source.error(None, f"it holds {array.size} labels for {len(names)} vertices")
        distinct, positions = np.unique(array.ravel(), return_inverse=True)
        return np.array([number.get(str(label), -1) for label in distinct.tolist()])[positions]
    pairs, numbers = read_pairs(given, names), np.full(len(names), -1)
    for row, (position, label) in enumerate(zip(pairs.positions, pairs.labels)):
        if label not in (None, "") and str(label) not in number:
            raise pairs.fault(row, f"{str(label)!r} is not the name of a terminal or a label")
        numbers[position] = number.get(str(label), -1)
    return numbers


def labels_by_name(numbers: Array, names: Names, labels: list[object]) -> dict[object, object]:
    return dict(zip(names.all(), map([*labels, None].__getitem__, numbers.ravel().tolist())))


def label_array(numbers: Array, labels: list[Any]) -> Array:
    """Whole numbers, with -1 for none, if the labels are such; else text."""
    numbered = all(str(label).isdecimal() and str(int(str(label))) == str(label) for label in labels)
    return np.array([*map(int, labels), -1] if numbered else [*map(str, labels), ""])[numbers]


def write_labelling(
    path: PathLike, numbers: Array, names: Names, labels: list[object], picture: Picture | None
) -> None:
    if suffix_of(path) == ".npy":
        write_array(path, label_array(numbers, labels))
    elif picture is not None and picture.can_write(path):
        picture.write_labels(numbers, path)
    else:
        write_pairs(path, labels_by_name(numbers, names, labels), ("vertex", "label"))
