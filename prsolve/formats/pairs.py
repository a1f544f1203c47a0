"""Two-column files of `name,label`: seeds and solutions."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from prsolve.core.data import Fault, unlocated
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_text
from prsolve.core.names import Names
from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result, jsonable
from prsolve.formats.source import Source
from prsolve.formats.text.writing import csv_text, unguarded

_LABEL_TITLES = ("label", "terminal", "side", "cluster", "value", "class")
_NAME_TITLES = ("vertex", "node", "name", "point", "variable", "city", "id")


@dataclass(frozen=True)
class Pairs:
    positions: list[int]
    labels: list[Any]
    fault: Fault

    @classmethod
    def in_order(cls, source: Source, values: Array, names: Names) -> "Pairs":
        """From an array that has a value for each name."""
        if values.size != len(names):
            raise source.error(None, f"it holds {values.size} values, and {len(names)} are needed")
        return cls(list(range(len(names))), values.ravel().tolist(), source.fault)


def listed_solutions(given: Any) -> Any:
    """A dimod SampleSet as a `solution` and its `count` for each sample, the best first; anything else as it is."""
    if not (hasattr(given, "vartype") and hasattr(given, "record")):
        return given
    return [{"solution": dict(each.sample), "count": each.num_occurrences} for each in given.data()]


def stored_solution(given: Any) -> Any:
    """The key `solution` of a `.json` file or of a result; anything else comes back as it is."""
    if isinstance(given, Result | Certification):
        return given.solution
    if (listed := listed_solutions(given)) is not given:
        return listed[0]["solution"]
    if not isinstance(given, str | os.PathLike) or suffix_of(given) != ".json":
        return given
    source = Source(given)
    content = source.json
    content = content.get("solution") if isinstance(content, dict) and "problem" in content else content
    if not isinstance(content, dict | list):
        raise source.error(None, "it holds no solution")
    return content


def read_pairs(given: Any, names: Names, what: str = "vertex") -> Pairs:
    """From a mapping, a result, a JSON file or a table. A name may repeat only with the same label."""
    source = Source(stored_solution(given))
    fault: Callable[[int, str], InputError]
    if source.is_file:
        table = source.table
        if table.width < 2:
            raise source.error(None, f"expected rows of {what},label")
        if table.header is None and len(table) > 1 and _is_header(table.row(0), names):
            table = table.with_first_row_as("header")
        if table.header and not _is_header(table.header, names):
            raise source.error(table.header_line, f"the label {table.header[1]!r} is unlike the others")
        named, labelled = table.find(*_NAME_TITLES), table.find(*_LABEL_TITLES)
        columns = (0, 1) if named is None or labelled is None else (named, labelled)
        keys, labels = ([unguarded(cell) for cell in table.texts(column)] for column in columns)
        fault = table.fault
    elif hasattr(source.value, "items"):
        keys, labels = [key for key, _ in source.value.items()], [label for _, label in source.value.items()]
        fault = unlocated
    else:
        raise InputError(f"expected a file, or a mapping from {what} to label")
    seen: dict[int, Any] = {}
    positions = []
    for row, (key, label) in enumerate(zip(keys, labels)):
        if (position := names.find(key)) is None:
            raise fault(row, f"the {what} {str(key)!r} is not in the instance")
        if seen.setdefault(position, label) != label:
            raise fault(row, f"the {what} {str(key)!r} has two labels, {seen[position]} and {label}")
        positions.append(position)
    return Pairs(positions, labels, fault)


def _is_header(cells: list[str], names: Names) -> bool:
    words = [cell.lower().lstrip("#") for cell in cells]
    titled = any(title in word for word in words for title in _LABEL_TITLES)
    if names.find(unguarded(cells[0])) is not None:
        return words[0] in _NAME_TITLES and words[1] in _LABEL_TITLES
    return titled or any(title in words[0] for title in _NAME_TITLES) or words[0] == ""


def write_pairs(path: PathLike, labels: Mapping[Any, Any], header: tuple[str, str]) -> None:
    """JSON if the name says so, else CSV."""
    as_json = suffix_of(path) == ".json"
    write_text(path, json.dumps(jsonable(labels)) + "\n" if as_json else csv_text(header, labels.items()))
