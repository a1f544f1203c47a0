"""A Potts model as a multiway cut: each label gets a terminal, joined to the vertices that prefer it."""

from typing import Any

import numpy as np

from prsolve.check.multiway.assembling import assemble, check_not_negative
from prsolve.check.multiway.view import FREE, MultiwayView
from prsolve.core.data import GraphData, Reading
from prsolve.core.graph import simplify
from prsolve.core.numbers import Rationals, joined


def build(data: Any, reading: Reading) -> MultiwayView:
    check_not_negative(data.pairs)
    (size, k), pairs = data.unary.units.shape, simplify(data.pairs)
    dearest = data.unary.units.max(axis=1, keepdims=True)
    vertices, labels = np.nonzero(data.unary.units < dearest)
    savings = Rationals.reduced(
        (dearest - data.unary.units.astype(dearest.dtype))[vertices, labels], data.unary.unit
    )
    weights, savings = joined(pairs.add_up(data.pairs.weights), savings)
    graph = GraphData(
        names=data.pairs.names,
        tails=np.r_[pairs.tails, vertices],
        heads=np.r_[pairs.heads, size + labels],
        weights=Rationals(np.concatenate([weights.units, savings.units]), weights.unit),
        held=np.r_[np.zeros(len(weights), bool), np.full(len(savings), not reading.free_unaries)],
    )
    instance = assemble(graph, list(range(k)), np.r_[np.full(size, FREE), np.arange(k)], reading)
    instance.offset = int(dearest.sum()) * data.unary.unit - savings.total()
    instance.shape = data.shape
    instance.tolerance = max(instance.tolerance, data.tolerance)
    instance.perturbs = "the pairwise weights" + (
        ", and each label's saving over its vertex's dearest label, max(U[v]) - U[v, i]"
        if reading.free_unaries
        else "; the unary costs are held"
    )
    unconstrained = {"vertices_with_no_preference": size - instance.size} if instance.size < size else {}
    instance.input = {"vertices": size, "edges": len(weights), "labels": k, **pairs.notes, **unconstrained}
    return instance
