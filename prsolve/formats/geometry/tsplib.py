"""TSPLIB files: coordinates with a distance type, or a matrix in any of the nine layouts."""

import re
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from prsolve.core.data import MAX_ITEMS, MatrixData, PointData, Reading
from prsolve.core.distances import DISTANCES
from prsolve.core.errors import InputError, one_of
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.source import CERTAIN, NO, Format, Source
from prsolve.formats.text.cells import question
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table, fixed_table

_KEYWORD_LINE = re.compile(r"\n[ \t]*(?!(?:nan|inf|infinity)\s)([A-Za-z_]+)[ \t]*:?(.*)", re.IGNORECASE)
_SIGNATURE = re.compile(
    r"^[ \t]*(edge_weight_type[ \t]*[: ]|(node_coord|edge_weight|tour)_section[ \t:]*$)", re.MULTILINE
)
_SECTIONS = (
    "NODE_COORD_SECTION",
    "EDGE_WEIGHT_SECTION",
    "FIXED_EDGES_SECTION",
    "DISPLAY_DATA_SECTION",
    "COMMENT",
)
_TRIANGLES = {
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), (np.triu_indices, 1)),
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), (np.tril_indices, -1)),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), (np.triu_indices, 0)),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), (np.tril_indices, 0)),
}


@dataclass(frozen=True)
class Entry:
    """A keyword's line, the rest of that line, and the text up to the next keyword."""

    line: int
    value: str
    body: str

    def rows(self, source: Source, widths: tuple[int, ...] | None) -> Table:
        """With no `widths`, rows of any one width from 2."""
        lines = (self.value + self.body).split("\n")
        numbers = [number for number, line in enumerate(lines, self.line) if line.strip()]
        lines = [lines[number - self.line] for number in numbers]
        widths = widths or (max(2, len("".join(lines[:1]).split())),)
        return fixed_table(lines, numbers, source.error, widths)

    def tokens(self, source: Source) -> Table:
        """One row per number, however the lines wrap."""
        lines = (self.value + self.body).split("\n")
        numbers = np.repeat(self.line + np.arange(len(lines)), [len(line.split()) for line in lines])
        return fixed_table(" ".join(lines).split(), numbers, source.error, (1,))  # type: ignore[arg-type]

    def terminated(self, source: Source) -> Table:
        """The tokens before the -1 that ends a list."""
        table = self.tokens(source)
        end = table.lines.index("-1") if "-1" in table.lines else len(table)
        return fixed_table(table.lines[:end], table.line_numbers[:end], source.error, (1,))


def entries_of(source: Source) -> dict[str, Entry]:
    """By keyword, in upper case, up to `EOF`."""
    text = re.sub(r"\n[ \t]*[#%].*", "\n", "\n" + source.text.replace("\x1a", ""))
    preamble, *parts = _KEYWORD_LINE.split(text)
    entries: dict[str, Entry] = {}
    line = preamble.count("\n") + 1
    for word, value, body in zip(parts[::3], parts[1::3], parts[2::3]):
        keyword = "FIXED_EDGES_SECTION" if word.upper() == "FIXED_EDGES" else word.upper()
        if keyword == "EOF":
            break
        if keyword in entries and (keyword.endswith("_SECTION") or keyword == "DIMENSION"):
            raise source.error(line, f"{keyword} appears twice")
        entries[keyword] = Entry(line, value.strip(), body)
        line += body.count("\n") + 1
    return entries


def _word(entries: dict[str, Entry], keyword: str) -> str:
    return entries[keyword].value.upper().partition(" ")[0][:40] if keyword in entries else ""


def _sniff(source: Source, reading: Reading) -> int:
    return CERTAIN if source.is_text and _SIGNATURE.search(source.head.replace("\r", "\n")) else NO


def _read(source: Source, reading: Reading) -> PointData | MatrixData:
    entries = entries_of(source)
    kind, weight_type = _word(entries, "TYPE") or "TSP", _word(entries, "EDGE_WEIGHT_TYPE")
    if kind == "TOUR" or "TOUR_SECTION" in entries:
        raise source.error(None, "this is a tour, not an instance; give it with --start or --solution")
    if kind == "CVRP" and reading.problem != "tsp":
        doubt = "this is a vehicle routing problem, and prsolve plans for one vehicle with no capacity."
        raise question(source.error, entries["TYPE"].line, doubt, ({"problem": "tsp"}, "to read it as that"))
    if kind not in ("TSP", "ATSP", "CVRP"):
        raise source.error(entries["TYPE"].line, f"the type {kind} is not supported, only TSP and ATSP")
    if "EDGE_DATA_SECTION" in entries:
        raise source.error(entries["EDGE_DATA_SECTION"].line, "graphs with missing edges are not supported")
    if weight_type == "EXPLICIT" or (not weight_type and "EDGE_WEIGHT_SECTION" in entries):
        data: PointData | MatrixData = _matrix(source, entries)
    else:
        data = _points(source, entries, weight_type, reading)
    if "FIXED_EDGES_SECTION" in entries:
        data.fixed_edges = _fixed_edges(source, entries["FIXED_EDGES_SECTION"], data.names)
    if kind == "CVRP":
        data.notes["understood"] = "a CVRP file as its TSP, ignoring the demands, the capacity and the depot"
        entries = {
            key: entry for key, entry in entries.items() if key not in ("DEMAND_SECTION", "DEPOT_SECTION")
        }
    for keyword, entry in entries.items():
        if keyword not in _SECTIONS and re.match(r"\s*[-+]?\d", entry.body):
            raise source.error(entry.line, f"the numbers under {keyword[:40]} would be left unread")
    data.made_for = "tsp"
    return data


def _section(source: Source, entries: dict[str, Entry], keyword: str) -> Entry:
    if keyword not in entries:
        raise source.error(None, f"{keyword} is missing")
    return entries[keyword]


def _dimension(source: Source, entries: dict[str, Entry]) -> int:
    entry = _section(source, entries, "DIMENSION")
    if not is_count(entry.value) or not 1 <= int(entry.value) <= MAX_ITEMS:
        raise source.error(entry.line, f"DIMENSION must be a whole number from 1 to {MAX_ITEMS}")
    return int(entry.value)


def _miscounted(source: Source, entries: dict[str, Entry], section: Entry, cause: str) -> InputError:
    """A word among the numbers ends a section early, and is then the real fault."""
    for keyword, entry in entries.items():
        if entry.line > section.line and not keyword.endswith("_SECTION") and entry.body.strip():
            return source.error(entry.line, f"{keyword[:40]!r} is not a number")
    return source.error(entries.get("DIMENSION", section).line, cause)


def _points(source: Source, entries: dict[str, Entry], weight_type: str, reading: Reading) -> PointData:
    known = {name.upper(): each for name, each in DISTANCES.items()}
    if weight_type not in known and reading.distance is None:
        line = _section(source, entries, "EDGE_WEIGHT_TYPE").line
        raise source.error(line, f"EDGE_WEIGHT_TYPE must be {one_of([*known, 'EXPLICIT'])}")
    section = _section(source, entries, "NODE_COORD_SECTION")
    dimensions = known[weight_type].dimensions if weight_type in known else None
    table = section.rows(source, (dimensions + 1,) if dimensions else None)
    size = _dimension(source, entries) if "DIMENSION" in entries else max(len(table), 1)
    if len(table) != size:
        raise _miscounted(source, entries, section, f"{size} cities are declared, but {len(table)} follow")
    numbers = table.indices([0], 1, size, "city")[:, 0]
    rows = np.argsort(numbers, kind="stable")
    if (repeated := np.flatnonzero(np.diff(numbers[rows]) == 0)).size:
        row = rows[repeated[0] + 1]
        raise table.fault(row, f"city {numbers[row] + 1} is listed twice")
    return PointData(
        names=Names.numbered(size),
        coordinates=table.floats(range(1, table.width), "coordinate")[rows],
        distance=known[weight_type].name if weight_type in known else None,
        fault=lambda city, cause: table.fault(rows[city], cause),
    )


def _matrix(source: Source, entries: dict[str, Entry]) -> MatrixData:
    size, layout = _dimension(source, entries), _word(entries, "EDGE_WEIGHT_FORMAT")
    if layout != "FULL_MATRIX" and layout not in _TRIANGLES:
        line = _section(source, entries, "EDGE_WEIGHT_FORMAT").line
        raise source.error(line, f"EDGE_WEIGHT_FORMAT must be {one_of(['FULL_MATRIX', *_TRIANGLES])}")
    section = _section(source, entries, "EDGE_WEIGHT_SECTION")
    table = section.tokens(source)
    count = size * size if layout == "FULL_MATRIX" else size * (size + (1 if "DIAG" in layout else -1)) // 2
    if len(table) != count:
        cause = f"{layout} needs {count} distances for {size} cities, but {len(table)} follow"
        raise _miscounted(source, entries, section, cause)
    values = table.exact([0], "distance") if count else Rationals(np.zeros((0, 1), np.int64))
    units = np.zeros((size, size), values.units.dtype)
    if layout == "FULL_MATRIX":
        units[:] = values.units.reshape(size, size)
        rows = np.arange(size).repeat(size)
    else:
        indices, diagonal = _TRIANGLES[layout]
        rows, columns = indices(size, diagonal)
        units[rows, columns] = units[columns, rows] = values.units[:, 0]
    if (negative := np.flatnonzero(values.units < 0)).size and (units - np.diag(units.diagonal())).min() < 0:
        raise table.fault(negative[0], f"the distance {table.lines[negative[0]]} is negative")
    np.fill_diagonal(units, 0)
    firsts = np.minimum(np.searchsorted(rows, np.arange(size)), count - 1)
    return MatrixData(
        names=Names.numbered(size),
        entries=Rationals.reduced(units, values.unit),
        fault=lambda row, cause: table.fault(firsts[row], cause),
    )


def _fixed_edges(source: Source, section: Entry, names: Names) -> Array:
    table = section.terminated(source)
    if len(table) % 2:
        raise table.fault(len(table) - 1, "a fixed edge needs two cities")
    return table.indices([0], 1, len(names), "city").reshape(-1, 2)


def _text(size: int, header: str, section: str, fixed_edges: Array) -> str:
    pairs = "".join(f"{tail} {head}\n" for tail, head in (fixed_edges + 1).tolist())
    fixed = f"FIXED_EDGES_SECTION\n{pairs}-1\n" if pairs else ""
    return f"NAME: tsp{size}\nTYPE: TSP\nDIMENSION: {size}\n{header}\n{fixed}{section}\nEOF\n"


def points_text(coordinates: Array, distance: str, fixed_edges: Array) -> str:
    rows = (
        " ".join([str(city), *(f"{Decimal(repr(value)).normalize():f}" for value in point)])
        for city, point in enumerate(coordinates.tolist(), 1)
    )
    section = "\n".join(["NODE_COORD_SECTION", *rows])
    return _text(len(coordinates), f"EDGE_WEIGHT_TYPE: {distance.upper()}", section, fixed_edges)


def matrix_text(entries: Rationals, fixed_edges: Array) -> str:
    rows = (" ".join(entries[row, : row + 1].texts()) for row in range(len(entries)))
    header = "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: LOWER_DIAG_ROW"
    return _text(len(entries), header, "\n".join(["EDGE_WEIGHT_SECTION", *rows]), fixed_edges)


TSPLIB = Format(("points", "matrix"), _sniff, _read)
