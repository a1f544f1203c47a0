"""The relaxation of Călinescu, Karloff and Rabani (2000) as a linear model."""

import math
from dataclasses import dataclass

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.modeling.linear import Labels, LinearModel, solve_linear
from prsolve.problems.multiway.arrays import Network
from prsolve.problems.multiway.instance import FREE, MultiwayCut

_SOLVER_PRECISION = 2.0**-36
"""Of the largest cost: 200 times HiGHS's absolute tolerance once the costs are scaled."""


@dataclass(frozen=True)
class Formulation:
    model: LinearModel
    shares: Array
    """The column of each vertex and label."""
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
    return Formulation(model, shares, crossings)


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


@dataclass(frozen=True)
class Relaxed:
    shares: Array
    """A row per vertex."""
    flows: Array
    value: float


def solve_relaxation(network: Network, run: Run) -> Relaxed | None:
    """The LP by the run's back end, or None if time ran out."""
    form = formulate(network.tails, network.heads, network.weights, network.costs.T)
    if not form.shares.size:
        return Relaxed(np.zeros(form.shares.shape), np.zeros(form.crossings.T.shape, np.int64), 0)
    found = solve_linear(form.model, run)
    if found.status != "optimal" or found.values is None or found.duals is None:
        return None
    flows = np.rint(found.duals[form.crossings].T).astype(np.int64, order="C")
    return Relaxed(found.values[form.shares], np.clip(flows, 0, network.weights), found.objective)


def solve_exactly(
    network: Network, start: Array, run: Run, allowed: Array | float = 1.0
) -> tuple[Array, float]:
    """The best labels found by branching, and a lower bound that allows for the solver's tolerances."""
    least = network.costs.min(axis=0)
    costs = (network.costs - least).T * allowed
    form = formulate(network.tails, network.heads, network.weights, costs, allowed)
    if not form.shares.size:
        return start, 0
    shares = network.shares(start).astype(np.float64)
    drops = np.maximum(shares[network.tails] - shares[network.heads], 0)
    found = solve_linear(form.model, run, integer=True, start=np.r_[shares.ravel(), drops.ravel()])
    labels = start if found.values is None else found.values[form.shares].argmax(axis=1).astype(np.int32)
    labels = min(labels, start, key=network.cost)
    bound = network.cost(labels) if found.status == "optimal" else -math.inf
    if found.status == "stopped" and math.isfinite(found.bound):
        bound = min(math.floor(found.bound) + int(least.sum()), network.cost(labels))
    return labels, bound - int(form.model.cost.max() * _SOLVER_PRECISION)
