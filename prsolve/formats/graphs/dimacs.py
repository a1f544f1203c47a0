"""DIMACS graphs (`p edge`) and flow networks (`p max`), and the 0-based `DIMACS2` with its terminals."""

from prsolve.core.data import GraphData, Reading
from prsolve.core.graph import simplify
from prsolve.formats.graphs.numbered import check_count, declared, numbered_graph, split_tagged
from prsolve.formats.source import Format, Source, by_keyword
from prsolve.formats.text.cells import question
from prsolve.formats.text.table import fixed_table


def _read(source: Source, reading: Reading) -> GraphData:
    edges, others = split_tagged(source, "ea", (2, 3))
    others = [(line, words) for line, words in others if words[0] != "c" and words[0][0] not in "#%"]
    listed = None
    if len(others) > 1 and others[0][1] == ["dimacs2"]:
        _, listed, *others = others
    if not others or len(others[0][1]) != 4 or others[0][1][0] != "p":
        raise source.error(others[0][0] if others else None, "expected the line `p edge vertices edges`")
    (line, (_, kind, vertices, promised)), *rest = others
    ends = {
        words[2]: (at, words[1])
        for at, words in rest
        if kind == "max" and len(words) == 3 and words[0] == "n"
    }
    if kind == "max" and (set(ends) != {"s", "t"} or len(rest) < 2):
        raise source.error(line, "a flow network needs the lines `n vertex s` and `n vertex t`")
    rest = rest[len(ends) :]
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
    graph.directed = kind in ("max", "sp")
    if ends:
        lines, names = [ends[end][0] for end in "st"], [ends[end][1] for end in "st"]
        graph.terminals = fixed_table(names, lines, source.error, (1,)).indices([0], 1, size)[:, 0]
        graph.made_for, graph.notes["understood"] = "multiway", "a flow network, its arcs taken as undirected"
        if not reading.undirected and not _direction_is_idle(graph, *graph.terminals):
            doubt = (
                "prsolve cuts undirected graphs, and the directions of these arcs may change the minimum cut."
            )
            raise question(source.error, None, doubt, ({"undirected": "sum"}, "to ignore the directions"))
    return graph


def _direction_is_idle(graph: GraphData, source: int, sink: int) -> bool:
    """Whether the maximum flow stays the same when every arc may be used both ways."""
    from scipy.sparse import csgraph, csr_array

    capacities, shape = graph.weights.units, (len(graph.names),) * 2
    if graph.weights.wide or capacities.min(initial=0) < 0 or source == sink:
        return not graph.weights.wide
    arcs = csr_array((capacities, (graph.tails, graph.heads)), shape)
    if not (arcs != arcs.T).nnz or 2 * capacities.sum() >= 2**31:  # SciPy's flows wrap at 32 bits
        return not (arcs != arcs.T).nnz
    edges = simplify(graph)
    one_way = csr_array((edges.add_up(graph.weights).units, (edges.tails, edges.heads)), shape)
    flows = (csgraph.maximum_flow(each.astype("int32"), source, sink) for each in (arcs, one_way + one_way.T))
    return len({flow.flow_value for flow in flows}) == 1


DIMACS = Format(("graph",), by_keyword(r"^\s*p\s+(edges?|col|sp|cut|mc|max)\s+\d+\s+\d+\s*$"), _read)
