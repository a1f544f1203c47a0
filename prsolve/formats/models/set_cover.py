"""Set cover in OR-Library's layout: `rows columns`, each column's cost, then each row's count and columns."""

import math
import re

from prsolve.core.data import Reading
from prsolve.formats.models.data import ModelData
from prsolve.formats.source import LIKELY, NO, Format, Source


def _parts(source: Source) -> tuple[list[int], list[list[int]]] | None:
    """The costs and the rows, if all the counts match."""
    if not re.fullmatch(r"[0-9\s]+", source.text) or re.search(r"[0-9]{19}", source.text):
        return None
    numbers = list(map(int, source.text.split()))
    if len(numbers) < 2:
        return None
    place, rows = 2 + numbers[1], list[list[int]]()
    while place < len(numbers) and len(rows) < numbers[0]:
        rows.append(row := numbers[place + 1 : place + 1 + numbers[place]])
        if not row or len(set(row)) < len(row) or not 1 <= min(row) <= max(row) <= numbers[1]:
            return None
        place += 1 + numbers[place]
    return (numbers[2 : 2 + numbers[1]], rows) if (place, len(rows)) == (len(numbers), numbers[0]) else None


def _read(source: Source, reading: Reading) -> ModelData:
    if (parts := _parts(source)) is None:
        raise source.error(None, "its numbers do not match the counts of an OR-Library set cover file")
    model = ModelData()
    for number, cost in enumerate(parts[0], 1):
        model.cost[model.column(f"x{number}", 0, 1, True)] = cost
    for number, row in enumerate(parts[1], 1):
        model.add_row(f"cover{number}", {column - 1: 1 for column in row}, 1, math.inf)
    return model


def _sniff(source: Source, reading: Reading) -> int:
    """Only on request, since a stream of whole numbers could be many things."""
    asked = reading.problem == "milp" and source.is_file and source.head
    return LIKELY if asked and _parts(source) else NO


SET_COVER = Format(("model",), _sniff, _read, holds="a set cover problem")
