"""Mixtures and facility location instances with a planted threshold."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from prsolve.core.data import MatrixData, PointData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals
from prsolve.problems.clustering.from_data import build_means, build_sited
from prsolve.problems.clustering.instance import Clustering
from prsolve.problems.clustering.memory import require_memory

_DEVIATION = 100
_HEADROOM = 1.05
"""The stray point's ratio exceeds γ by this, which the spread of the clusters does not use up."""


def _mixture_of(problem: str) -> Callable[..., Clustering]:
    def mixture(
        n: int,
        gamma: Fraction | None,
        k: int | None,
        rng: np.random.Generator,
        *,
        dimensions: int = 2,
        spacing: float | None = None,
    ) -> Clustering:
        """k Gaussian clusters on a lattice, `spacing` standard deviations apart, with whole coordinates.

        With γ, the last point strays between two clusters, a little over γ times nearer to its own.
        """
        k = min(3, n) if k is None else k
        if not 1 <= k <= n or not 1 <= dimensions <= 10_000 or not 0 <= (spacing or 0) <= 1e9:
            raise InputError("a mixture needs k from 1 to n, 1 to 10000 dimensions and a spacing up to 1e9")
        if gamma is not None and (k < 2 or n < 3 * k or gamma > 1000):
            raise InputError(
                "to plant a threshold, k must be at least 2, n at least 3k and gamma at most 1000"
            )
        require_memory(32 * n * dimensions, "this mixture")
        if spacing is None:
            spacing = (30 + 4 * k if gamma is None else (400 + 4 * k) * float(gamma)) * math.sqrt(dimensions)
        side = next(side for side in range(2, k + 2) if side ** min(dimensions, 64) >= k)
        centres = np.zeros((k, dimensions))
        for axis in range(min(dimensions, k.bit_length())):
            centres[:, axis] = np.arange(k) // side**axis % side * spacing
        points = centres[np.arange(n) % k] + rng.normal(size=(n, dimensions)).clip(-3, 3)
        if gamma is not None:
            points[-1] = centres[1] / (1 + float(gamma) * _HEADROOM)
        data = PointData(names=Names.numbered(n), coordinates=np.rint(points * _DEVIATION) + 0.0)
        return (build_means if problem == "kmeans" else build_sited)(data, Reading(problem=problem, k=k))

    return mixture


kmeans, kmeans_discrete, kmedian, kcenter = map(
    _mixture_of, ("kmeans", "kmeans-discrete", "kmedian", "kcenter")
)


def facility(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> Clustering:
    """n clients of k facilities, and k more facilities that serve nobody. The threshold is exactly γ (2).

    Any other facility costs a client over γ times what its own does and that one's opening together,
    except that the first client has a second choice at exactly γ times its cost.
    """
    gamma, k = gamma or Fraction(2), 3 if k is None else k
    if not 2 <= k < n:
        raise InputError("this family needs k from 2 to n - 1")
    require_memory(200 * n * k, "this instance")
    top, bottom = gamma.as_integer_ratio()
    own, opening = rng.integers(10, 21, n).astype(object), rng.integers(10, 21, 2 * k).astype(object)
    costs = rng.integers(61, 121, (n, 2 * k)).astype(object) * top
    costs[np.arange(n), np.arange(n) % k] = own * bottom
    costs[0, 1] = own[0] * top
    data = MatrixData(
        names=Names.numbered(n),
        column_names=Names([f"f{site + 1}" for site in range(2 * k)], from_file=True),
        entries=Rationals.reduced(costs),
        opening_costs=Rationals.reduced(opening * bottom),
    )
    return build_sited(data, Reading(problem="facility"))
