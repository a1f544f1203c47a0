"""Weka's ARFF files. Numeric attributes are coordinates."""

import re

from prsolve.core.data import PointData, Reading
from prsolve.formats.geometry.points import points_of
from prsolve.formats.source import CERTAIN, NO, Format, Source
from prsolve.formats.text.table import Table

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_QUOTED = re.compile(r"'((?:[^'\\]|\\.)*)'")


def _sniff(source: Source, reading: Reading) -> int:
    declared = source.is_text and re.search(r"^[ \t]*@attribute\s", source.head, re.MULTILINE)
    return CERTAIN if declared or source.suffix == ".arff" else NO


def _read(source: Source, reading: Reading) -> PointData:
    titles, numeric, lines, numbers, in_data = [], [], [], [], False
    for number, line in enumerate(map(str.strip, source.lines), 1):
        if not line or line.startswith("%"):
            continue
        if in_data and line.startswith("{"):
            raise source.error(number, "sparse ARFF rows are not read; save the data in dense form")
        if in_data:
            lines.append(_QUOTED.sub(r'"\1"', line) if "'" in line else line)
            numbers.append(number)
        elif attribute := _ATTRIBUTE.match(line):
            titles.append(attribute[1].strip("'\""))
            numeric.append(attribute[2].lower().startswith(("numeric", "real", "integer")))
        else:
            in_data = line.lower().startswith("@data")
    if not titles or not lines:
        raise source.error(None, "expected @attribute lines, then @data and a row for each point")
    separator = "," if "," in lines[0] else None
    return points_of(
        Table(lines, numbers, source.error, separator, range(len(titles)), titles), reading, numeric
    )


ARFF = Format(("points",), _sniff, _read)
