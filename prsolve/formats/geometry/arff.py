"""Weka's ARFF files. Numeric attributes are coordinates."""

import re

from prsolve.core.data import PointData, Reading
from prsolve.formats.geometry.points import points_of
from prsolve.formats.source import Format, Source, by_keyword
from prsolve.formats.text.cells import JOINER
from prsolve.formats.text.table import Table

_ATTRIBUTE = re.compile(
    r"""@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(.*)""", re.IGNORECASE
)
_CELL = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|\{[^}]*\}|[^\s,%]+(?: +[^\s,%{]+)*(?= *,)|[^\s,%]+"""
)


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[0] in "'\"" else cell


def _cells(source: Source, number: int, line: str, width: int) -> list[str]:
    """A row may end in a comment, and in its weight between braces."""
    cells = [cell for cell in _CELL.findall(line) if cell[0] != "%"]
    weight = cells.pop().strip("{ }") if cells[-1][0] == "{" else "1"
    if len(cells) != width:
        raise source.error(number, f"this row has {len(cells)} values, but there are {width} attributes")
    return [*map(_unquoted, cells), weight]


def _read(source: Source, reading: Reading) -> PointData:
    titles: list[str] = []
    numeric, lines, weights, numbers, in_data = [], [], [], [], False
    for number, line in enumerate(map(str.strip, source.lines), 1):
        if not line or line.startswith("%"):
            continue
        if in_data and line.startswith("{"):
            raise source.error(number, "sparse ARFF rows are not read; save the data in dense form")
        if in_data:
            plain = line.count(",") == len(titles) - 1 and not re.search("['\"%{]", line)
            *cells, weight = (
                (line.replace(",", JOINER), "1") if plain else _cells(source, number, line, len(titles))
            )
            lines.append(JOINER.join(cells))
            weights.append(weight)
            numbers.append(number)
        elif attribute := _ATTRIBUTE.match(line):
            titles.append(_unquoted(attribute[1]))
            numeric.append(attribute[2].lower().startswith(("numeric", "real", "integer")))
        else:
            in_data = line.lower().startswith("@data")
    if not titles or not lines:
        raise source.error(None, "expected @attribute lines, then @data and a row for each point")
    table = Table(lines, numbers, source.error, JOINER, range(len(titles)), titles)
    points = points_of(table, reading, [column for column, declared in enumerate(numeric) if declared])[0]
    if set(weights) != {"1"} and reading.weights is None:
        points.weights = table.with_cells(zip(weights), None).exact([0], "instance weight")[:, 0]
        points.notes["understood"] += "; weighted by the instance weights"
    return points


ARFF = Format(("points",), by_keyword(r"^[ \t]*@attribute\s", ".arff"), _read)
