"""From edges as listed, and pinned labels, to a multiway cut instance."""

from dataclasses import replace
from typing import Any

import numpy as np

from prsolve.check.multiway.view import FREE, MultiwayView
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.graph import components, simplify
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals, joined
from prsolve.formats.roles.edges import with_header
from prsolve.formats.source import Source


def assemble(
    graph: GraphData, labels: list[Any], pinned: Array, reading: Reading | None = None
) -> MultiwayView:
    """`pinned` may run past the names, to cover a Potts model's added vertices."""
    if len(labels) < 2:
        found = f"only {labels[0]}" if labels else "none"
        raise InputError(f"multiway cut needs at least two terminals or seed labels, and there is {found}")
    listed = _listed_values(graph)
    hold, leaders = reading.hold if reading else None, None
    simple = simplify(graph, reading.undirected if reading else None)
    if graph.infinite is not None:
        leaders, pinned = _contracted(graph, graph.infinite, labels, pinned)
        ends = np.sort([leaders[graph.tails], leaders[graph.heads]], axis=0)
        counted = np.isin(np.arange(len(graph.tails)), simple.rows)
        simple = simplify(replace(graph, tails=ends[0], heads=np.where(counted, ends[1], ends[0])), "sum")
        simple.notes.clear()
    weights, *interval = (simple.add_up(values) for values in listed)
    marked = graph.held if graph.held is not None else np.zeros(len(graph.tails), bool)
    held_rows = simple.add_up(Rationals(marked.astype(np.int64))).units
    if (mixed := (held_rows > 0) & (held_rows < np.diff(simple.starts, append=len(simple.rows)))).any():
        raise graph.fault(simple.rows[simple.starts[mixed.argmax()]], "a repeated edge is only partly fixed")
    held, resolved = held_rows > 0, {}
    if hold is not None:
        resolved["hold"] = _hold_pairs(hold)
        held[_edges_named(resolved["hold"], graph.names, simple.tails, simple.heads)] = True
    low, high = [Rationals(np.where(held, weights.units, end.units), end.unit) for end in interval] or [
        weights
    ] * 2
    if interval:
        held = low.units == high.units

    present = high.units != 0
    roots = components(len(pinned), simple.tails[present], simple.heads[present])
    reached = np.zeros(len(pinned), bool)
    reached[roots[pinned != FREE]] = True
    reached = reached[roots]
    edges, number = np.flatnonzero(present & reached[simple.tails]), np.cumsum(reached) - 1
    weights, low, high = (Rationals.reduced(each.units[edges], each.unit) for each in (weights, low, high))
    notes = {
        "zero_weights_ignored": int((~present).sum()),
        "vertices_without_terminal": int((~reached if leaders is None else ~reached[leaders]).sum()),
        "vertices_merged_along_infinite_weights": 0 if leaders is None else len(leaders) - len(set(leaders)),
        "weights_held": int(held[edges].sum()),
        "seeds": int((pinned != FREE).sum()) if (pinned != FREE).sum() > len(labels) else 0,
    }
    scaled = "every edge weight" + (f" but the {notes['weights_held']} held" if notes["weights_held"] else "")
    return MultiwayView(
        names=graph.names,
        kept=np.flatnonzero(reached[: len(graph.names)]),
        leaders=leaders,
        labels=labels,
        pinned=pinned[reached],
        tails=number[simple.tails[edges]],
        heads=number[simple.heads[edges]],
        weights=weights,
        low=low if interval else weights,
        high=high if interval else weights,
        held=held[edges],
        shape=(len(graph.names),),
        perturbs=scaled + (", from lo to γ times hi" if interval else ""),
        input={
            "vertices": len(graph.names),
            "edges": int(present.sum()),
            "terminals": len(labels),
            **simple.notes,
            **{key: count for key, count in notes.items() if count},
        },
        resolved_options=resolved,
    )


def _contracted(graph: GraphData, infinite: Array, labels: list[Any], pinned: Array) -> tuple[Array, Array]:
    """The vertex that stands for each group joined by infinite weights, and the groups' pinned labels."""
    leaders = components(len(pinned), graph.tails[infinite], graph.heads[infinite])
    seeds, merged = np.flatnonzero(pinned != FREE), np.full(len(pinned), FREE)
    merged[leaders[seeds]] = pinned[seeds]
    if (clashes := seeds[merged[leaders[seeds]] != pinned[seeds]]).size:
        one, other = labels[pinned[clashes[0]]], labels[merged[leaders[clashes[0]]]]
        raise InputError(f"no cut separates {one} from {other}: a path of infinite weights joins them")
    return leaders, merged


def check_not_negative(graph: GraphData) -> None:
    if (negative := graph.weights.units < 0).any():
        raise graph.fault(int(negative.argmax()), "multiway cut takes no negative weight")


def _listed_values(graph: GraphData) -> list[Rationals]:
    """The weights, then any lower and upper ends, all in one unit."""
    listed = joined(graph.weights, *graph.intervals) if graph.intervals else [graph.weights]
    check_not_negative(graph)
    if graph.intervals:
        weights, low, high = (each.units for each in listed)
        if (outside := (low < 0) | (low > weights) | (weights > high)).any():
            raise graph.fault(int(outside.argmax()), "an interval needs 0 ≤ lo ≤ weight ≤ hi")
    return listed


def _hold_pairs(hold: Any) -> list[list[str]]:
    source = Source(hold)
    if not source.is_file:
        return [[str(tail), str(head)] for tail, head in hold]
    table = source.table
    if table.width < 2:
        raise source.error(None, "expected rows of u,v")
    return list(map(list, zip(*map(with_header(table).texts, (0, 1)))))


def _edges_named(pairs: list[list[str]], names: Names, tails: Array, heads: Array) -> Array:
    ends = np.sort(
        names.positions((name for pair in pairs for name in pair), "the held vertex").reshape(-1, 2)
    )
    keys, wanted = np.append(tails * 2**32 + heads, 2**62), ends[:, 0] * 2**32 + ends[:, 1]
    edges = np.searchsorted(keys, wanted)
    if (absent := keys[edges] != wanted).any():
        raise InputError(f"there is no edge {' - '.join(pairs[absent.argmax()])} to hold")
    return edges
