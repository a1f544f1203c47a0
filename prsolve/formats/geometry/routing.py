"""The JSON tables of routing services: OSRM, Mapbox, openrouteservice, GraphHopper, Valhalla and Google."""

import math
from typing import Any

from prsolve.core.data import MatrixData, Reading
from prsolve.formats.geometry.matrix import completed, from_values
from prsolve.formats.source import CERTAIN, NO, Format, Source
from prsolve.formats.text.cells import question

_MEASURES = (
    "distances",
    "distance",
    "durations",
    "duration",
    "times",
    "time",
    "weights",
    "matrix",
    "distance_matrix",
)
_PLACES = (("origin_addresses", "destination_addresses"), ("sources", "destinations"), ("sources", "targets"))


def _tables(answer: object) -> dict[str, list[list[Any]]]:
    """By measure, whether the answer has a table for each, or one table whose cells hold them all."""
    if not isinstance(answer, dict):
        return {}
    rows = answer.get("sources_to_targets", answer.get("rows"))
    if isinstance(rows, list):
        cells: Any = [row.get("elements") if isinstance(row, dict) else row for row in rows]
        if not _is_table(cells) or not all(isinstance(cell, dict) for row in cells for cell in row):
            return {}
        measures = [key for key in _MEASURES if key in cells[0][0]]
        return {key: [[_value(cell.get(key)) for cell in row] for row in cells] for key in measures}
    holder = rows if isinstance(rows, dict) else answer
    return {key: holder[key] for key in _MEASURES if _is_table(holder.get(key))}


def _is_table(rows: object) -> bool:
    return (
        isinstance(rows, list)
        and bool(rows)
        and all(isinstance(row, list) and row and len(row) == len(rows[0]) for row in rows)
    )


def _value(cell: object) -> object:
    return cell.get("value") if isinstance(cell, dict) else cell


def _names(places: Any, count: int) -> list[str] | None:
    """Street names repeat, so only a list of distinct texts names the places."""
    texts = isinstance(places, list) and all(isinstance(place, str) for place in places)
    return places if texts and len(set(places)) == count else None


def _read(source: Source, reading: Reading) -> MatrixData:
    tables = _tables(answer := source.json)
    if not tables:
        cause = "this JSON holds no table of distances or durations; save points or edges as CSV"
        raise source.error(None, cause)
    wanted = [key for key in tables if not reading.columns or [key] == reading.columns]
    if len(wanted) != 1:
        choices = (({"columns": key}, f"for the {key.removesuffix('s')}s") for key in tables)
        raise question(source.error, None, "which of its tables is meant?", *choices)
    rows = tables[wanted[0]]
    if not all(type(cell) in (int, float, type(None)) for cells in rows for cell in cells):
        raise source.error(None, f"its {wanted[0]!r} must be numbers, or null where there is no route")
    rows = [[math.inf if cell is None else cell for cell in cells] for cells in rows]
    origins, ends = next(
        ((answer[one], answer[other]) for one, other in _PLACES if one in answer and other in answer),
        (None, None),
    )
    names = _names(origins, len(rows)), _names(ends, len(rows[0]))
    if not all(names) and _spots(origins) != _spots(ends):
        names = (
            [f"source {row + 1}" for row in range(len(rows))],
            [f"destination {at + 1}" for at in range(len(rows[0]))],
        )
    data = completed(from_values(source, rows, *names), reading)
    data.notes["understood"] = f"a routing service's {wanted[0]!r}: {data.notes['understood']}"
    return data


def _spots(places: object) -> Any:
    return (
        [place.get("location", place) if isinstance(place, dict) else place for place in places]
        if isinstance(places, list)
        else None
    )


def _sniff(source: Source, reading: Reading) -> int:
    return CERTAIN if source.is_json and source.array is None else NO


ROUTING = Format(("matrix",), _sniff, _read)
