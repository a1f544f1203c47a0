"""The relaxation of Călinescu, Karloff and Rabani as a linear model."""

from dataclasses import dataclass

import numpy as np

from prsolve.core.numbers import Array
from prsolve.modeling.linear import Labels, LinearModel
from prsolve.problems.multiway.instance import FREE, MultiwayCut


@dataclass(frozen=True)
class Formulation:
    model: LinearModel
    shares: Array
    """The column of each vertex and label."""
    drops: Array
    crossings: Array
    """The row of each edge and label; its multiplier is that label's flow."""


def formulate(
    tails: Array,
    heads: Array,
    weights: Array,
    costs: Array,
    allowed: Array | float = 1.0,
    names: tuple[Labels, Labels, Labels] | tuple[None, None, None] = (None, None, None),
) -> Formulation:
    """Shares add up to 1 at both ends, so an edge's length is the sum of the shares that drop along it."""
    (size, k), per_edge = costs.shape, (len(tails), costs.shape[1])
    model = LinearModel("multiway_cut")
    shares = model.add_variables("x", (size, k), cost=costs, upper=allowed, integer=True, labels=names[0])
    drops = model.add_variables("cut", per_edge, cost=weights[:, None], labels=names[1])
    model.add_terms(
        model.add_constraints("one_label", (size,), lower=1, upper=1, labels=names[2])[:, None], shares
    )
    crossings = model.add_constraints("crossing", per_edge, lower=0, labels=names[1])
    for columns, sign in ((drops, 1), (shares[tails], -1), (shares[heads], 1)):
        model.add_terms(crossings, columns, sign)
    return Formulation(model, shares, drops, crossings)


def model(instance: MultiwayCut, integer: bool) -> LinearModel:
    """The whole instance under the user's names, terminals included."""
    pinned = instance.pinned[:, None]
    allowed = (pinned == FREE) | (pinned == np.arange(instance.k))
    vertices = [
        str(name) if isinstance(name, tuple) else name
        for name in instance.vertex_names(np.arange(len(pinned)))
    ]
    labels = [str(label) if isinstance(label, tuple) else label for label in instance.labels]
    edges = [
        (vertices[tail], vertices[head])
        for tail, head in zip(instance.tails.tolist(), instance.heads.tolist())
    ]
    names = (lambda: (vertices, labels), lambda: (edges, labels), lambda: (vertices,))
    weights = instance.weights.floats()
    built = formulate(instance.tails, instance.heads, weights, np.zeros(allowed.shape), allowed, names).model
    built.offset = float(instance.offset)
    return built
