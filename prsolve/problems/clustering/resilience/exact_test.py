"""The integer programme that decides a k-median partition's resilience at small n."""

from fractions import Fraction

import numpy as np

from prsolve.check.clustering.public import Partition
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.modeling.linear import LinearModel, solve_linear

MAX_POINTS = 400
_MAX_PAIRS = 4000
_MAX_FACTOR = 1000
_SIZE = 1e4
"""What the partition costs in the model."""
_PRECISION = 1e-7
"""The share of the cost within which the back end's bound is not trusted."""


def is_sharp(partition: Partition, factor: Fraction) -> bool:
    """Whether a rival that wins does so by more than the back end's precision, and no tie can hide."""
    matrix = partition.costs.matrix()
    coarse = not partition.costs.error and partition.paid.sum() * factor.numerator < 0.1 / _PRECISION
    return bool(coarse and np.count_nonzero(matrix) == matrix.size - len(matrix))


def _model(partition: Partition, allowed: Array, factor: float) -> tuple[LinearModel, Array, Array]:
    """A rival's cost, less the partition's when every pair that the rival does not use is stretched."""
    labels, size, cost = partition.labels, len(allowed), partition.paid.sum()
    matrix, totals = partition.costs.matrix() * (_SIZE / cost), partition.totals * (_SIZE / cost)
    points, sites = np.nonzero(allowed)
    model, inside, own = LinearModel("resilience"), labels[points] == labels[sites], points == sites
    chosen = model.add_variables("assign", points.shape, cost=matrix[points, sites], upper=1, integer=True)
    clusters = model.add_variables("cluster_cost", partition.centres.shape, cost=-1)
    opened = np.zeros(size, np.int64)
    opened[sites[own]] = chosen[own]
    model.add_terms(model.add_constraints("served", (size,), lower=1, upper=1)[points], chosen)
    linked = model.add_constraints("linked", (int(np.count_nonzero(~own)),), upper=0)
    model.add_terms(linked, chosen[~own])
    model.add_terms(linked, opened[sites[~own]], -1)
    model.add_terms(
        model.add_constraints("count", (1,), lower=len(clusters), upper=len(clusters)), chosen[own]
    )
    model.add_terms(model.add_constraints("differs", (1,), lower=1), chosen[~inside])
    # A centre that costs more than the whole stretched partition is never its cluster's best.
    useful = totals <= 2 * factor * _SIZE
    centred = model.add_constraints("centred", (size,), upper=np.where(useful, factor * totals, np.inf))
    model.add_terms(centred, clusters[labels])
    for ends in (sites, points) if partition.costs.symmetric else (sites,):
        shared = inside & ~own & useful[ends]
        model.add_terms(centred[ends[shared]], chosen[shared], (factor - 1) * matrix[points, sites][shared])
    return model, points, sites


def settle(
    partition: Partition, sure: Array, candidates: list[Array], factor: Fraction, sharp: bool, run: Run
) -> tuple[bool, Solution | None]:
    """Whether the margin is at least this factor on costs, on the back end's word, and the strongest rival."""
    labels, allowed = partition.labels, np.zeros((len(sure), len(sure)), bool)
    allowed[:, np.concatenate(candidates)] = ~sure[:, None] | (
        labels[:, None] == labels[np.concatenate(candidates)]
    )
    allowed &= partition.costs.matrix() <= 2 * float(factor) * partition.paid.sum()
    if sure.all() or allowed.sum() > _MAX_PAIRS or factor > _MAX_FACTOR or not partition.paid.any():
        return bool(sure.all()), None
    model, points, sites = _model(partition, allowed, float(factor))
    found, rival = solve_linear(model, run, integer=True), None
    if found.values is not None and found.objective < np.inf:
        used = found.values[: len(points)] > 0.5
        if np.array_equal(points[used], np.arange(len(sure))):
            rival = sites[used]
    least = -0.5 / factor.denominator / partition.paid.sum() if sharp else _PRECISION * float(factor)
    return found.bound > least * _SIZE, rival
