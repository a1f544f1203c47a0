"""SteinLib and PACE files: a graph section and a terminals section."""

from prsolve.core.data import GraphData, Reading
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.graphs.numbered import check_count, declared, numbered_graph, split_tagged
from prsolve.formats.source import Format, Source, by_keyword
from prsolve.formats.text.table import fixed_table


def _read(source: Source, reading: Reading) -> GraphData:
    edges, others = split_tagged(source, "e", (2, 3))
    section = ""
    counts: dict[str, tuple[int, str]] = {}
    terminals: dict[int, str] = {}
    for line, (keyword, *values) in others:
        if keyword in ("section", "end"):
            section = " ".join(values)
        elif section in ("graph", "terminals") and not keyword.startswith("#"):
            if keyword in ("nodes", "edges", "terminals") and len(values) == 1:
                counts[keyword] = line, values[0]
            elif keyword == "t":
                terminals[line] = " ".join(values)
            elif keyword in ("a", "arcs"):
                raise source.error(line, "directed graphs are not supported")
            elif keyword not in ("root", "eof"):
                raise source.error(line, f"unexpected {keyword[:40]!r} in the {section} section")
    if "nodes" not in counts:
        raise source.error(None, "the line `Nodes n` is missing")
    size = declared(source, *counts["nodes"], "vertices")
    for what, found in (("edges", len(edges)), ("terminals", len(terminals))):
        if what in counts:
            check_count(source, *counts[what], found, what)
    graph = numbered_graph(edges, size)
    if terminals:
        listed = fixed_table(list(terminals.values()), list(terminals), source.error, (1,))
        graph.terminals, graph.made_for = listed.indices([0], 1, size, "terminal")[:, 0], "multiway"
    return graph


def steinlib_text(size: int, tails: Array, heads: Array, weights: Rationals, terminals: Array) -> str:
    edges = map("E {} {} {}\n".format, (tails + 1).tolist(), (heads + 1).tolist(), weights.texts())
    marks = map("T {}\n".format, (terminals + 1).tolist())
    return (
        f"SECTION Graph\nNodes {size}\nEdges {len(tails)}\n{''.join(edges)}END\n\n"
        f"SECTION Terminals\nTerminals {len(terminals)}\n{''.join(marks)}END\n\nEOF\n"
    )


STEINLIB = Format(("graph",), by_keyword(r"^\s*section\s+graph\b|^33d32945"), _read)
