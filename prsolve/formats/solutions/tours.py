"""Tours: TSPLIB's `.tour` files, and plain lists of names."""

import json

import numpy as np

from prsolve.core.data import Fault
from prsolve.core.files import PathLike, suffix_of, write_array, write_text
from prsolve.core.names import Names
from prsolve.core.numbers import Array
from prsolve.core.result import jsonable
from prsolve.formats.geometry.tsplib import entries_of
from prsolve.formats.pairs import stored_solution
from prsolve.formats.source import Source
from prsolve.formats.text.cells import quoted_cells
from prsolve.formats.text.writing import csv_text, unguarded


def read_tour(given: object, names: Names) -> Array:
    """Each city's position among the names, in the order visited. The first may be repeated at the end."""
    source = Source(stored_solution(given))
    fault: Fault
    if source.is_text and "tour_section" in source.head:
        table = entries_of(source).get("TOUR_SECTION")
        if table is None:
            raise source.error(None, "TOUR_SECTION must start a line")
        cities = table.terminated(source)
        tour, fault = cities.indices([0], 1, len(names), "city")[:, 0], cities.fault
    else:
        listed, fault = _listed_in_text(source, names) if source.is_text else _listed_in_object(source)
        found = [names.find(name) for name in listed]
        if None in found:
            row = found.index(None)
            raise fault(row, f"the city {str(listed[row])[:60]!r} is not in the instance")
        tour = np.array(found, np.int64)
    if len(tour) > 1 and tour[0] == tour[-1]:
        tour = tour[:-1]
    rows = np.argsort(tour, kind="stable")
    if (repeats := rows[1:][np.diff(tour[rows]) == 0]).size:
        raise fault(repeats.min(), f"the city {names[tour[repeats.min()]]} is visited twice")
    if len(tour) < len(names):
        missing = np.bincount(tour, minlength=len(names)).argmin()
        raise source.error(None, f"the tour misses the city {names[int(missing)]}")
    return tour


def _listed_in_object(source: Source) -> tuple[list[object], Fault]:
    listed = source.array.tolist() if source.is_file and source.array is not None else source.value
    if isinstance(listed, dict | set) or not np.iterable(listed):
        raise source.error(None, "a tour is a list of cities")
    return list(listed), source.fault


def _listed_in_text(source: Source, names: Names) -> tuple[list[object], Fault]:
    """A table with a column `city`, a name on each line, or names between commas or spaces."""
    cells: list[tuple[int, str]] = []
    column = None
    for number, line in enumerate(source.lines, 1):
        separator = next((mark for mark in "\t;," if mark in line), None)
        whole = names.find(unguarded(line.strip())) is not None
        row = [unguarded(cell) for cell in ([line.strip()] if whole else quoted_cells(line, separator))]
        titles = [cell.lower() if names.find(cell) is None else "" for cell in row]
        if column is None and "city" in titles:
            column, cells = titles.index("city"), []  # anything above the header is a title
        elif not (line.startswith("#") and titles[0]):
            chosen = row if column is None or whole else row[column : column + 1]
            cells += [(number, cell) for cell in chosen if cell.strip("\x1a")]
    return [cell for _, cell in cells], lambda row, cause: source.error(cells[row][0], cause)


def write_tour(path: PathLike, tour: Array, names: Names) -> None:
    """Names in `.csv`, `.txt`, `.json` and `.npy`; otherwise TSPLIB's numbers, which count from 1."""
    suffix = suffix_of(path)
    if suffix == ".json":
        write_text(path, json.dumps(jsonable(names.at(tour))) + "\n")
    elif suffix == ".npy":
        texts = list(map(str, names.at(tour)))
        numbered = all(text.isdecimal() and len(text) < 19 and str(int(text)) == text for text in texts)
        write_array(path, np.array(texts).astype(np.int64 if numbered else str))
    elif suffix in (".csv", ".txt"):
        write_text(path, csv_text(("position", "city"), enumerate(names.at(tour), 1)))
    else:
        numbers = "\n".join(map(str, (tour + 1).tolist()))
        write_text(
            path, f"NAME: tour\nTYPE: TOUR\nDIMENSION: {len(tour)}\nTOUR_SECTION\n{numbers}\n-1\nEOF\n"
        )
