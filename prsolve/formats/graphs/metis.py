"""METIS graphs: a header, then each vertex's neighbours on a line. An empty line is an isolated vertex."""

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals
from prsolve.formats.graphs.numbered import check_count, declared
from prsolve.formats.source import CERTAIN, LIKELY, NO, Format, Source
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import fixed_table


def _rows(source: Source) -> list[tuple[int, str]]:
    rows = [(number, line) for number, line in enumerate(source.lines, 1) if not line.startswith("%")]
    return rows[next((position for position, (_, line) in enumerate(rows) if line.strip()), len(rows)) :]


def _sniff(source: Source, reading: Reading) -> int:
    first = next((line.split() for line in source.head.split("\n") if line.strip() and line[0] != "%"), [])
    if not (source.is_text and 2 <= len(first) <= 4 and all(map(is_count, first))):
        return NO
    if source.suffix in (".graph", ".metis"):
        return CERTAIN
    if len(first) > 3 or not int(first[0]) <= source.content.count(b"\n") <= int(first[0]) + 50:
        return NO
    body = [line.split() for _, line in _rows(source)[1:]]
    if any(body[int(first[0]) :]):
        return NO
    per_edge = 4 if first[2:] and first[2].endswith("1") else 2
    ragged = len({len(words) for words in body[: int(first[0])]}) > 1
    return NO if sum(map(len, body)) != per_edge * int(first[1]) else CERTAIN if ragged else LIKELY


def _read(source: Source, reading: Reading) -> GraphData:
    (line, header), *rows = _rows(source) or [(1, "")]
    words = header.split()
    if not 2 <= len(words) <= 4 or (code := "".join(words[2:3]).zfill(3)).strip("01") or len(code) > 3:
        raise source.error(line, "expected the header `vertices edges [format [constraints]]`")
    size = declared(source, line, words[0], "vertices")
    while len(rows) > size and not rows[-1][1].strip():
        rows.pop()
    check_count(source, line, size, len(rows), "vertex lines")
    vertex_weights = max(1, declared(source, line, words[3] if words[3:] else 1, "vertex weights"))
    leading, stride = (code[0] == "1") + (code[1] == "1") * vertex_weights, 1 + (code[2] == "1")
    lists = [text.split()[leading:] for _, text in rows]
    degrees, odd = np.divmod(np.array(list(map(len, lists)), np.int64), stride)
    if odd.any():
        raise source.error(rows[odd.argmax()][0], "a neighbour has no weight")
    cells = [cell for cells in lists for cell in cells]
    lines = np.repeat([number for number, _ in rows], degrees).tolist()
    table = fixed_table(cells[::stride], lines, source.error, (1,))
    tails, heads = np.repeat(np.arange(size), degrees), table.indices([0], 1, size)[:, 0]
    weights = Rationals.ones(len(heads))
    if stride == 2:
        weights = fixed_table(cells[1::2], lines, source.error, (1,)).exact([0], "weight")[:, 0]
    there, back = np.lexsort((heads, tails)), np.lexsort((tails, heads))
    unmatched = (tails[there] != heads[back]) | (heads[there] != tails[back])
    if (unmatched := unmatched | (weights.units[there] != weights.units[back])).any():
        raise table.fault(there[unmatched.argmax()], "an edge is not listed alike at both of its ends")
    once = np.flatnonzero(tails <= heads)
    check_count(source, line, words[1], len(once), "edges")
    return GraphData(
        names=Names.numbered(size),
        tails=tails[once],
        heads=heads[once],
        weights=weights[once],
        fault=lambda row, cause: table.fault(once[row], cause),
    )


METIS = Format(("graph",), _sniff, _read)
