"""NetworkX graphs, and the files that NetworkX reads for us: GraphML, and its own lists of edges."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.formats.roles.edges import edge_roles, graph_of
from prsolve.formats.source import CERTAIN, NO, Format, Source, by_keyword
from prsolve.formats.text.values import value_table

_EDGE_WITH_ATTRIBUTES = re.compile(r"\s*\S+ \S+ \{.*\}\s*$", re.MULTILINE)


def from_networkx(graph: Any, source: Source, reading: Reading) -> GraphData:
    nodes = list(graph)
    if len(set(map(type, nodes))) > 1 and len(set(map(str, nodes))) < len(nodes):
        raise source.error(None, "two different vertices have the same name as text")
    position = dict(zip(nodes, range(len(nodes))))
    edges = list(graph.edges(data=True))
    ends = np.array([(position[tail], position[head]) for tail, head, _ in edges], np.int64).reshape(-1, 2)

    def error(row: int | None, cause: str) -> InputError:
        return source.error(
            None, cause if row is None else f"edge {edges[row][0]} - {edges[row][1]}: {cause}"
        )

    defaults = graph.graph.get("edge_default", {})
    keys = list({**dict.fromkeys(key for *_, attributes in edges for key in attributes), **defaults})
    columns = [
        np.fromiter((attributes.get(key, defaults.get(key)) for *_, attributes in edges), object, len(edges))
        for key in keys
    ]
    table = value_table(keys, columns, len(edges), error)
    roles = edge_roles(table, reading, has_ends=False)
    missing = [np.array([value is None for value in column], bool) for column in columns]
    infinite = np.zeros(len(edges), bool)
    if roles.weight is not None:
        # NetworkX takes a missing capacity for an infinite one, and any other missing weight for 1.
        weights = columns[roles.weight]
        weights[missing[roles.weight]] = np.inf if keys[roles.weight] == "capacity" else 1
        infinite = np.array([value == np.inf for value in weights], bool)
        weights[infinite] = 0
    for bound in roles.bounds:
        columns[bound][missing[bound]] = 1 if roles.weight is None else columns[roles.weight][missing[bound]]
        columns[bound][infinite] = 0
    data = graph_of(table, roles, Names(nodes), ends)
    data.notes["weight_attribute"] = None if roles.weight is None else keys[roles.weight]
    if roles.weight is not None and (absent := int(missing[roles.weight].sum())):
        data.notes["edges_without_weight"] = absent
    return replace(data, directed=graph.is_directed(), infinite=infinite if infinite.any() else None)


def _parsed(source: Source, reading: Reading) -> GraphData:
    if not source.is_file:
        return from_networkx(source.value, source, reading)
    import networkx

    kind = "GraphML" if "<graphml" in source.head or reading.format == "graphml" else "a NetworkX edge list"
    try:
        if kind == "GraphML":
            graph = networkx.read_graphml(io.BytesIO(source.content))
        else:
            graph = networkx.parse_edgelist(source.lines, create_using=networkx.MultiDiGraph)
    except (SyntaxError, networkx.NetworkXError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise source.error(getattr(error, "lineno", None), f"not valid {kind} ({error})") from None
    return from_networkx(graph, source, reading)


def _sniff(source: Source, reading: Reading) -> int:
    listed = not source.is_json and _EDGE_WITH_ATTRIBUTES.match(source.head[:2000])
    return CERTAIN if source.is_from("networkx") or listed else NO


NETWORKX = Format(("graph",), _sniff, _parsed, holds="a NetworkX graph")
GRAPHML = Format(("graph",), by_keyword("<graphml"), _parsed)
