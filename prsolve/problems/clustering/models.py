"""The formulations that users can inspect, extend and export."""

from collections.abc import Sequence

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.modeling.linear import LinearModel
from prsolve.problems.clustering.instance import KMeans, Sited
from prsolve.problems.clustering.memory import require_memory

BYTES_PER_PAIR = 1200
"""About what HiGHS takes for a variable and its row."""


def linear_model(instance: Sited, integer: bool = False) -> LinearModel:
    """`open[site]` and `assign[point, site]`, with the strong linking rows; k-center adds `radius`."""
    clients, sites = instance.costs.shape
    require_memory(BYTES_PER_PAIR * clients * sites, "the linear model")
    barred = instance.costs.matrix() >= instance.costs.prohibitive
    costs = np.where(barred, 0, instance.costs.matrix()) * float(instance.costs.unit)
    points, places = instance.names.all, instance.site_names.all

    def pairs() -> list[Sequence[object]]:
        return [points(), places()]

    model, opening = LinearModel(instance.problem), instance.costs.opening * float(instance.costs.unit)
    opened = model.add_variables(
        "open", (sites,), cost=opening, upper=1, integer=True, labels=lambda: [places()]
    )
    shares = model.add_variables(
        "assign",
        costs.shape,
        cost=0 if instance.by_radius else costs,
        upper=np.where(barred, 0, np.inf),
        labels=pairs,
    )
    served = model.add_constraints("served", (clients,), lower=1, upper=1, labels=lambda: [points()])
    model.add_terms(served[:, None], shares)
    linked = model.add_constraints("linked", costs.shape, upper=0, labels=pairs)
    model.add_terms(linked, shares)
    model.add_terms(linked, opened, -1)
    if instance.k is not None:
        model.add_terms(model.add_constraints("count", (1,), lower=instance.k, upper=instance.k), opened)
    if instance.by_radius:
        within = model.add_constraints("within", (clients,), upper=0, labels=lambda: [points()])
        model.add_terms(within[:, None], shares, costs ** (1 / instance.power))
        model.add_terms(within, model.add_variables("radius", (1,), cost=1), -1)
    return model


def cover_model(covers: Array, most: int | None = None) -> LinearModel:
    """The fewest sites (rows) that cover all clients."""
    model = LinearModel("cover")
    opened = model.add_variables(
        "open", (len(covers),), cost=1, upper=np.inf if most is None else 1, integer=True
    )
    covered = model.add_constraints("covered", (covers.shape[1],), lower=1)
    sites, clients = np.nonzero(covers)
    model.add_terms(covered[clients], opened[sites])
    if most is not None:
        model.add_terms(model.add_constraints("count", (1,), upper=most), opened)
    return model


def peng_wei_model(instance: KMeans, integer: bool = False) -> object:
    """The Peng-Wei SDP. Its variable `Z` stands for 1/|C| on the pairs within each cluster C."""
    if integer:
        raise InputError("free k-means has no exact linear model; kmeans-discrete has")
    if instance.weights is not None:
        raise InputError("the Peng-Wei model takes no point weights")
    require_memory(BYTES_PER_PAIR * instance.size**2, "the Peng-Wei model")
    import cvxpy

    from prsolve.check.clustering.public import square_distances

    sharing = cvxpy.Variable((instance.size, instance.size), symmetric=True, name="Z")
    rules = [sharing >> 0, sharing >= 0, cvxpy.sum(sharing, axis=1) == 1, cvxpy.trace(sharing) == instance.k]
    cost = cvxpy.sum(cvxpy.multiply(square_distances(instance.coordinates) / 2, sharing))
    return cvxpy.Problem(cvxpy.Minimize(cost), rules)
