"""A Potts model as a multiway cut."""

from dataclasses import replace

import numpy as np

from prsolve.check.multiway.appearance import likeness
from prsolve.check.multiway.assembling import check_not_negative, with_unaries
from prsolve.check.multiway.pictures import rounded, strength
from prsolve.check.multiway.view import FREE, PROHIBITIVE, MultiwayView
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.graph import simplify
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals, joined, narrowed
from prsolve.formats.energy.potts import PottsData


def _priced_out(unary: Rationals, barred: Array, pairs: GraphData) -> Rationals:
    costs, weights = joined(unary, pairs.weights)
    around = np.zeros(len(barred), object)
    for ends in (pairs.tails, pairs.heads):
        np.add.at(around, ends, weights.units.astype(object))
    least = np.where(barred, costs.units.max(), costs.units).min(axis=1, keepdims=True)
    alone = barred.sum(axis=1, keepdims=True) == barred.shape[1] - 1  # such a vertex is a seed
    # Solvers round the weights, so even a vertex with no edges needs a surcharge that shows beside the others.
    visible = max(int(np.ptp(np.where(barred, least, costs.units), axis=1).max()), around.max(), 1)
    surcharge = np.where(alone, 0, PROHIBITIVE * around[:, None] + visible)
    return Rationals(narrowed(np.where(barred, least + surcharge, costs.units)), costs.unit)


def build(data: PottsData, reading: Reading) -> MultiwayView:
    listed, unary, barred = data.pairs, data.unary, data.forbidden
    check_not_negative(listed)
    if data.guide is not None:
        alike = likeness(data.guide, listed.tails, listed.heads, strength(reading.contrast, "--contrast"))
        listed = replace(listed, weights=rounded(listed.weights.floats() * alike / 100))
    elif reading.contrast is not None:
        raise InputError("--contrast applies to a Potts model only if it has a guide picture")
    (size, k), pairs = unary.units.shape, simplify(listed, reading.undirected)
    graph = GraphData(
        names=listed.names, tails=pairs.tails, heads=pairs.heads, weights=pairs.add_up(listed.weights)
    )
    pinned = np.full(size, FREE)
    if barred is not None:
        if reading.free_unaries:
            raise InputError("--free-unaries does not go with infinite unary costs")
        if barred.all(axis=1).any():
            raise InputError(
                f"every label of the vertex {listed.names[int(barred.all(axis=1).argmax())]} is infinite"
            )
        pinned = np.where(barred.sum(axis=1) == k - 1, barred.argmin(axis=1), FREE)
        unary = _priced_out(unary, barred, graph)
    instance = with_unaries(graph, unary, list(range(k)), pinned, reading)
    instance.shape, instance.forbidden = data.shape, None if barred is None else barred[instance.kept]
    instance.tolerance = max(instance.tolerance, data.tolerance, FLOAT_TOLERANCE * (data.guide is not None))
    instance.perturbs = "the pairwise weights" + (
        ", and each label's saving over its vertex's dearest label, max(U[v]) - U[v, i]"
        if reading.free_unaries
        else "; the unary costs are held"
    )
    unconstrained = {"vertices_with_no_preference": size - instance.size} if instance.size < size else {}
    instance.input = {
        "vertices": size,
        "edges": len(pairs.tails),
        "labels": k,
        **pairs.notes,
        **unconstrained,
    }
    return instance
