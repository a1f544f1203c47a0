"""DIMACS graphs (`p edge n m`, `e u v w`), and the 0-based `DIMACS2` variant that lists terminals."""

import re

from prsolve.core.data import GraphData, Reading
from prsolve.formats.graphs.numbered import check_count, declared, numbered_graph, split_tagged
from prsolve.formats.source import CERTAIN, NO, Format, Source
from prsolve.formats.text.table import fixed_table


def _sniff(source: Source, reading: Reading) -> int:
    return (
        CERTAIN
        if re.search(r"^\s*p\s+(edges?|col|sp|cut|mc)\s+\d+\s+\d+\s*$", source.head, re.MULTILINE)
        else NO
    )


def _read(source: Source, reading: Reading) -> GraphData:
    edges, others = split_tagged(source, "ea", (2, 3))
    others = [(line, words) for line, words in others if words[0] != "c" and words[0][0] not in "#%"]
    listed = None
    if len(others) > 1 and others[0][1] == ["dimacs2"]:
        _, listed, *others = others
    if not others or len(others[0][1]) != 4 or others[0][1][0] != "p":
        raise source.error(others[0][0] if others else None, "expected the line `p edge vertices edges`")
    (line, (_, _, vertices, promised)), *rest = others
    if rest:
        raise source.error(rest[0][0], f"unexpected {rest[0][1][0][:40]!r}")
    size = declared(source, line, vertices, "vertices")
    check_count(source, line, promised, len(edges), "edges")
    graph = numbered_graph(edges, size, first=0 if listed else 1)
    if listed:
        line, (count, *terminals) = listed
        check_count(source, line, count, len(terminals), "terminals")
        table = fixed_table(terminals, [line] * len(terminals), source.error, (1,))
        graph.terminals, graph.made_for = table.indices([0], 0, size, "terminal")[:, 0], "multiway"
    return graph


DIMACS = Format(("graph",), _sniff, _read)
