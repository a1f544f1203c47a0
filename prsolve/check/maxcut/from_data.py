"""From edges, or from a quadratic model's terms, to an instance."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from prsolve.check.maxcut.terms import Terms
from prsolve.check.maxcut.view import MaxCutView
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.graph import SimpleGraph, simplify
from prsolve.core.uncertainty import ListedWeights
from prsolve.formats.energy.qubo import QuadraticData
from prsolve.formats.held import edge_ranges


def build(graph: GraphData, reading: Reading) -> MaxCutView:
    if not len(graph.names):
        raise InputError("there are no vertices or variables")
    if graph.infinite is not None:
        raise graph.fault(int(graph.infinite.argmax()), "the weight is infinite or missing")
    return (
        _from_terms(graph, reading) if reading.problem in ("qubo", "ising") else _from_edges(graph, reading)
    )


def _from_edges(graph: GraphData, reading: Reading) -> MaxCutView:
    simple = simplify(graph, reading.undirected)
    ranges, resolved = edge_ranges(graph, simple, reading.hold)
    terms = _kept("maxcut", True, len(graph.names), simple, ranges)
    summary = {"vertices": len(graph.names), "edges": len(terms.tails), **simple.notes}
    if dropped := len(simple.tails) - len(terms.tails):
        summary["zero_weights_dropped"] = dropped
    if "self_loops_ignored" in summary:
        summary["hint"] = "if the loops are linear terms, use --problem qubo"
    return _view(graph, terms, summary, resolved)


def _from_terms(terms: GraphData, reading: Reading) -> MaxCutView:
    """Each entry (i, j, q) adds q·xᵢ·xⱼ as written, and an entry (i, i, q) adds q·xᵢ."""
    problem, offset = str(reading.problem), Fraction(0)
    if isinstance(terms, QuadraticData):
        offset = terms.offset
        if terms.made_for not in (None, problem):
            raise InputError(f"this model says that it is --problem {terms.made_for}, not {problem}")
    root = len(terms.names)
    tails, heads = np.sort([terms.tails, terms.heads], axis=0).astype(np.int64)
    rows = np.r_[np.arange(len(tails)), np.flatnonzero((tails != heads) & terms.one_triangle)]
    entries = SimpleGraph(tails[rows], heads[rows], rows, np.arange(len(rows)), {})
    ranges, resolved = edge_ranges(terms, entries, reading.hold, "entry")
    written = replace(_kept(problem, reading.maximize, root + 1, entries, ranges), constant=offset)
    view = _view(terms, written, {"variables": root}, resolved)
    view.input |= {
        "couplings": int((view.heads < root).sum()),
        "sense": "maximize" if reading.maximize else "minimize",
    }
    if repeats := len(tails) - len(np.unique(tails * root + heads)):
        view.input["repeats_added_up"] = repeats
    return view


def _kept(problem: str, maximize: bool, order: int, edges: SimpleGraph, ranges: ListedWeights) -> Terms:
    """A weight of 0 is no term, unless it has a range."""
    kept = (ranges.low.units != 0) | (ranges.high.units != 0)
    return Terms(problem, maximize, order, edges.tails[kept], edges.heads[kept], **ranges.only(kept))


def _view(graph: GraphData, terms: Terms, summary: dict[str, object], resolved: dict) -> MaxCutView:
    tails, heads, weights, offset = terms.instance(terms.weights)
    if held := int(terms.held.sum()):
        summary["weights_held"] = held
    plain = terms.problem == "maxcut" and not terms.is_exceptional
    view = MaxCutView(graph.names, tails, heads, weights, terms.problem, terms.maximize, offset, summary)
    return replace(view, written=None if plain else terms, resolved_options=resolved)
