"""GraphML, through NetworkX."""

import io

from prsolve.core.data import GraphData, Reading
from prsolve.formats.graphs.networkx_graph import from_networkx
from prsolve.formats.source import CERTAIN, NO, Format, Source


def _read(source: Source, reading: Reading) -> GraphData:
    import networkx

    try:
        graph = networkx.read_graphml(io.BytesIO(source.content))
    except (SyntaxError, networkx.NetworkXError, ValueError, LookupError, TypeError) as error:
        raise source.error(getattr(error, "lineno", None), f"not valid GraphML ({error})") from None
    return from_networkx(graph, source, reading)


GRAPHML = Format(("graph",), lambda source, _: CERTAIN if "<graphml" in source.head else NO, _read)
