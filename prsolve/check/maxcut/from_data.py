"""From edges, or from a quadratic model's terms, to an instance."""

from fractions import Fraction

import numpy as np

from prsolve.check.maxcut.graph import merged
from prsolve.check.maxcut.view import MaxCutView
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.graph import simplify
from prsolve.core.numbers import Rationals, narrowed, times
from prsolve.formats.energy.qubo import QuadraticData


def build(graph: GraphData, reading: Reading) -> MaxCutView:
    if not len(graph.names):
        raise InputError("there are no vertices or variables")
    if graph.infinite is not None:
        raise graph.fault(int(graph.infinite.argmax()), "the weight is infinite or missing")
    if graph.intervals is not None or (graph.held is not None and graph.held.any()):
        raise InputError("weight intervals and held weights apply to multiway cut only")
    return (
        _from_terms(graph, reading) if reading.problem in ("qubo", "ising") else _from_edges(graph, reading)
    )


def _from_edges(graph: GraphData, reading: Reading) -> MaxCutView:
    simple = simplify(graph, reading.undirected)
    weights = simple.add_up(graph.weights)
    kept = weights.units != 0
    summary = {"vertices": len(graph.names), "edges": int(kept.sum()), **simple.notes}
    if not kept.all():
        summary["zero_weights_dropped"] = int((~kept).sum())
    if "self_loops_ignored" in summary:
        summary["hint"] = "if the loops are linear terms, use --problem qubo"
    exact = Rationals.reduced(weights.units[kept], weights.unit)
    return MaxCutView(graph.names, simple.tails[kept], simple.heads[kept], exact, input=summary)


def _from_terms(terms: GraphData, reading: Reading) -> MaxCutView:
    """Each entry (i, j, q) adds q·xᵢ·xⱼ as written, and an entry (i, i, q) adds q·xᵢ."""
    problem, offset = str(reading.problem), Fraction(0)
    if isinstance(terms, QuadraticData):
        offset = terms.offset
        if terms.made_for not in (None, problem):
            raise InputError(f"this model says that it is --problem {terms.made_for}, not {problem}")
    root = len(terms.names)
    tails, heads = terms.tails.astype(np.int64), terms.heads.astype(np.int64)
    linear = tails == heads
    units = times(terms.weights.units, 8) // 8  # leaves room for the sums below
    if terms.one_triangle:
        units = np.where(linear, units, 2 * units)
    if problem == "ising":  # s·t = 1 - 2·cut
        offset += int(units.sum()) * terms.weights.unit
        costs, unit = -units, 2 * terms.weights.unit
        heads = np.where(linear, root, heads)
    else:  # x·y = (x + y - cut) / 2, where x is the cut towards the root
        costs, unit = np.r_[-units, units, units], terms.weights.unit / 2
        tails, heads = np.r_[tails, tails, heads], np.r_[heads, np.full(2 * len(units), root)]
    graph = merged(root + 1, tails, heads, narrowed(costs if reading.maximize else -costs))
    summary = {
        "variables": root,
        "couplings": int((graph.heads < root).sum()),
        "sense": "maximize" if reading.maximize else "minimize",
    }
    pairs = np.minimum(terms.tails, terms.heads).astype(np.int64) * root + np.maximum(
        terms.tails, terms.heads
    )
    if repeats := len(pairs) - len(np.unique(pairs)):
        summary["repeats_added_up"] = repeats
    weights = Rationals.reduced(graph.weights, unit)
    return MaxCutView(
        terms.names, graph.tails, graph.heads, weights, problem, reading.maximize, offset, summary
    )
