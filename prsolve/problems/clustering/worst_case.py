"""Points on which the k-means method ends arbitrarily far from the optimum."""

from fractions import Fraction

import numpy as np

from prsolve.core.data import PointData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.problems.clustering.from_data import build_means
from prsolve.problems.clustering.instance import KMeans

_PLACES = 6


def lloyd_trap(
    n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator, *, separation: float = 1000.0
) -> KMeans:
    """k groups in a row, each within a unit square. From `init=first` the cost grows as separation².

    The first k points put two centres in the first group and none in the last, which then shares a centre
    with its neighbour. Every other group is three times as far, so noise well below the separation
    leaves the trap intact.
    """
    k = 3 if k is None else k
    if not 3 <= k < n or gamma is not None or not 2 <= separation <= 1e7:
        raise InputError("lloyd-trap takes no gamma, and needs 3 ≤ k < n and a separation from 2 to 1e7")
    groups = np.r_[0, np.arange(n - 1) % k]
    points = rng.random((n, 2))
    points[:, 0] += separation * (3 * groups - 2 * (groups == k - 1))
    names = Names(range(1, n + 1), from_file=True)
    instance = build_means(PointData(names=names, coordinates=points.round(_PLACES)), Reading(k=k))
    instance.input["hint"] = "run lloyd with --option init=first"
    return instance
