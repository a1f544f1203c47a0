"""From edges as listed, and pinned labels, to a multiway cut instance."""

from dataclasses import replace

import numpy as np

from prsolve.check.multiway.view import FREE, MultiwayView
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.graph import components, simplify
from prsolve.core.numbers import Array, Rationals, joined
from prsolve.formats.held import edge_ranges


def assemble(
    graph: GraphData, labels: list[object], pinned: Array, reading: Reading | None = None
) -> MultiwayView:
    """`pinned` may run past the names, to cover a Potts model's added vertices."""
    if len(labels) < 2:
        found = f"only {labels[0]}" if labels else "none"
        raise InputError(f"multiway cut needs at least two terminals or seed labels, and there is {found}")
    check_not_negative(graph)
    hold, leaders = reading.hold if reading else None, None
    simple = simplify(graph, reading.undirected if reading else None)
    if graph.infinite is not None:
        leaders, pinned = _contracted(graph, graph.infinite, labels, pinned)
        ends = np.sort([leaders[graph.tails], leaders[graph.heads]], axis=0)
        counted = np.isin(np.arange(len(graph.tails)), simple.rows)
        simple = simplify(replace(graph, tails=ends[0], heads=np.where(counted, ends[1], ends[0])), "sum")
        simple.notes.clear()
    ranges, resolved = edge_ranges(graph, simple, hold)
    present = ranges.high.units != 0
    roots = components(len(pinned), simple.tails[present], simple.heads[present])
    reached = np.zeros(len(pinned), bool)
    reached[roots[pinned != FREE]] = True
    reached = reached[roots]
    edges, number = np.flatnonzero(present & reached[simple.tails]), np.cumsum(reached) - 1
    notes = {
        "zero_weights_ignored": int((~present).sum()),
        "vertices_without_terminal": int((~reached if leaders is None else ~reached[leaders]).sum()),
        "vertices_merged_along_infinite_weights": 0 if leaders is None else len(leaders) - len(set(leaders)),
        "weights_held": int(ranges.held[edges].sum()),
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
        **ranges.only(edges),
        shape=(len(graph.names),),
        perturbs=scaled + (", from lo to γ times hi" if ranges.has_ranges else ""),
        input={
            "vertices": len(graph.names),
            "edges": int(present.sum()),
            "terminals": len(labels),
            **simple.notes,
            **{key: count for key, count in notes.items() if count},
        },
        resolved_options=resolved,
    )


def with_unaries(
    pairs: GraphData, unary: Rationals, labels: list[object], pinned: Array, reading: Reading
) -> MultiwayView:
    """Each label gets a terminal, joined to the vertices by what they save with it over their dearest label."""
    size, dearest = len(pinned), unary.units.max(axis=1, keepdims=True)
    vertices, preferred = np.nonzero(unary.units < dearest)
    savings = Rationals.reduced(
        (dearest - unary.units.astype(dearest.dtype))[vertices, preferred], unary.unit
    )
    weights, savings = joined(pairs.weights, savings)
    graph = GraphData(
        names=pairs.names,
        tails=np.r_[pairs.tails, vertices],
        heads=np.r_[pairs.heads, size + preferred],
        weights=Rationals(np.concatenate([weights.units, savings.units]), weights.unit),
        held=np.r_[np.zeros(len(weights), bool), np.full(len(savings), not reading.free_unaries)],
    )
    instance = assemble(graph, labels, np.r_[pinned, np.arange(len(labels))], reading)
    instance.offset = int(dearest.sum()) * unary.unit - savings.total()
    return instance


def _contracted(
    graph: GraphData, infinite: Array, labels: list[object], pinned: Array
) -> tuple[Array, Array]:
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
    if graph.intervals and (negative := graph.intervals[0].units < 0).any():
        raise graph.fault(int(negative.argmax()), "an interval needs 0 ≤ lo ≤ weight ≤ hi")
