"""`spectral`: k clusters explain no more of the scatter than its k - 1 largest eigenvalues."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.means_view import MeansView
from prsolve.check.clustering.partition import geometry
from prsolve.check.clustering.semidefinite import mirrored
from prsolve.check.definite import is_definite
from prsolve.check.facts import Facts
from prsolve.check.rounding import EPSILON
from prsolve.core.numbers import Array

MAX_DIMENSIONS = 4000


def check(checker: MeansChecker, evidence: Fields) -> Facts:
    return checker.stated_bound(evidence, spectral_bound(checker.instance, evidence))


def scatter_of(instance: MeansView) -> tuple[Array, float]:
    """The scatter matrix around a point near the mean, and a lower bound on the cost of one cluster."""
    points, weights = geometry(instance)[0], instance.masses
    offsets = points - np.average(points, axis=0, weights=weights)
    weighted, mass = (
        (offsets, len(points)) if weights is None else (offsets * weights[:, None], weights.sum())
    )
    scatter, slack = mirrored(weighted.T @ offsets), 4 * (len(points) + points.shape[1]) * EPSILON
    drift = np.square(weighted.sum(axis=0)).sum() / mass
    return scatter, float(scatter.trace() * (1 - 3 * slack) - drift * (1 + slack))


def spectral_bound(instance: MeansView, proof: Fields) -> float:
    (size, dimensions), k = instance.coordinates.shape, instance.k
    require(dimensions <= MAX_DIMENSIONS, "there are too many dimensions")
    shift, vectors = proof.floats("shift", (1,))[0], proof.floats("vectors", (None, dimensions))
    require(shift >= 0 and len(vectors) <= dimensions, "bad multipliers")
    scatter, total = scatter_of(instance)
    with np.errstate(all="ignore"):
        spent, slack = np.square(vectors).sum(), 4 * (size + dimensions**2) * EPSILON
        rest = mirrored(shift * np.eye(dimensions) + vectors.T @ vectors - scatter)
        if not is_definite(rest, slack * (scatter.trace() + spent + shift)):
            return -np.inf
        return float(total - ((k - 1) * shift + spent) * (1 + slack))
