"""Held weights and ranges, as an input's columns and `--hold` give them."""

from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np

from prsolve.core.data import GraphData, Path
from prsolve.core.errors import InputError
from prsolve.core.graph import SimpleGraph
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals, joined
from prsolve.core.uncertainty import ListedWeights
from prsolve.formats.roles.edges import with_header
from prsolve.formats.source import Source

Hold = Path | Iterable[Sequence[object]]


def held_pairs(hold: Hold) -> list[list[str]]:
    """From a file with rows of two names, or from the pairs themselves."""
    source = Source(hold)
    if not source.is_file:
        pairs = [[str(name) for name in pair] for pair in cast(Iterable[Sequence[object]], hold)]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError("hold takes pairs of names")
        return pairs
    if source.table.width < 2:
        raise source.error(None, "expected rows of u,v")
    return list(map(list, zip(*map(with_header(source.table).texts, (0, 1)))))


def edge_ranges(
    graph: GraphData, edges: SimpleGraph, hold: Hold | None, word: str = "edge"
) -> tuple[ListedWeights, dict[str, list[list[str]]]]:
    """For each of the edges that the listed ones add up to; and the option `hold`, as a certificate stores it."""
    listed = joined(graph.weights, *graph.intervals) if graph.intervals else [graph.weights]
    if (
        graph.intervals
        and (outside := (listed[1].units > listed[0].units) | (listed[0].units > listed[2].units)).any()
    ):
        raise graph.fault(int(outside.argmax()), "an interval needs lo ≤ weight ≤ hi")
    weights, *interval = (edges.add_up(values) for values in listed)
    marked = graph.held if graph.held is not None else np.zeros(len(graph.tails), bool)
    held_rows = edges.add_up(Rationals(marked.astype(np.int64))).units
    if (mixed := (held_rows > 0) & (held_rows < np.diff(edges.starts, append=len(edges.rows)))).any():
        raise graph.fault(edges.rows[edges.starts[mixed.argmax()]], "a repeated edge is only partly fixed")
    held, resolved = held_rows > 0, {}
    if hold is not None:
        resolved["hold"] = held_pairs(hold)
        held |= _named(resolved["hold"], graph.names, edges, word)
    if not interval:
        return ListedWeights(weights=weights, low=weights, high=weights, held=held), resolved
    low, high = (Rationals(np.where(held, weights.units, end.units), end.unit) for end in interval)
    return ListedWeights(weights=weights, low=low, high=high, held=low.units == high.units), resolved


def _named(pairs: list[list[str]], names: Names, edges: SimpleGraph, word: str) -> Array:
    ends = np.sort(
        names.positions((name for pair in pairs for name in pair), "the held vertex").reshape(-1, 2)
    )
    keys, wanted = edges.tails * 2**32 + edges.heads, ends[:, 0] * 2**32 + ends[:, 1]
    if (absent := ~np.isin(wanted, keys)).any():
        raise InputError(f"there is no {word} {' - '.join(pairs[absent.argmax()])} to hold")
    return np.isin(keys, wanted)
