"""NetworkX graphs. Edges may carry `weight`, `lo` and `hi`, and `fixed`."""

from typing import Any

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.formats.graphs.numbered import exact_weights
from prsolve.formats.source import CERTAIN, NO, Format, Source


def from_networkx(graph: Any, source: Source, reading: Reading) -> GraphData:
    nodes = list(graph)
    if len(set(map(type, nodes))) > 1 and len(set(map(str, nodes))) < len(nodes):
        raise source.error(None, "two different vertices have the same name as text")
    position = dict(zip(nodes, range(len(nodes))))
    tails, heads, attributes = [], [], []
    for tail, head, held in graph.edges(data=True):
        tails.append(position[tail])
        heads.append(position[head])
        attributes.append(held)

    def fault(row: int, cause: str) -> InputError:
        return source.error(None, f"edge {nodes[tails[row]]} - {nodes[heads[row]]}: {cause}")

    keys = {str(key).lower(): key for key in set().union(*attributes)}
    wanted = str(reading.columns[-1] if reading.columns else "weight").lower()
    if reading.columns and wanted not in keys:
        raise source.error(None, f"no edge has the attribute {wanted!r}")
    key, default = keys.get(wanted), graph.graph.get("edge_default", {}).get(keys.get(wanted), 1)
    weights = [each.get(key, default) for each in attributes]
    data = GraphData(
        names=Names(nodes),
        tails=np.array(tails, np.int64),
        heads=np.array(heads, np.int64),
        weights=exact_weights(weights, fault),
        fault=fault,
        notes={"weight_attribute": key},
    )
    if "lo" in keys and "hi" in keys:
        lo, hi = (
            [each.get(keys[end], own) for each, own in zip(attributes, weights)] for end in ("lo", "hi")
        )
        data.intervals = exact_weights(lo, fault), exact_weights(hi, fault)
        data.weights = data.weights if key else data.intervals[0]
    if "fixed" in keys:
        data.held = np.array([bool(each.get(keys["fixed"])) for each in attributes], bool)
    return data


NETWORKX = Format(
    ("graph",),
    lambda source, _: CERTAIN if source.is_from("networkx") else NO,
    lambda source, reading: from_networkx(source.value, source, reading),
)
