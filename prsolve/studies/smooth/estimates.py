"""Means, tails and power laws, with 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array


class Estimate(NamedTuple):
    value: float
    variance: float | None
    """Of the estimate itself; None if one sample cannot tell."""
    freedom: float

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        if self.variance is None:
            return None, None
        radius = _student_quantile(self.freedom) * math.sqrt(self.variance) if self.variance else 0.0
        return self.value - radius, self.value + radius


@cache
def _student_quantile(freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def mean_of(values: Sequence[float]) -> Estimate:
    if len(values) > 1 and min(values) == max(values):
        return Estimate(float(values[0]), 0.0, len(values) - 1)
    variance = float(np.var(values, ddof=1)) / len(values) if len(values) > 1 else None
    return Estimate(statistics.fmean(values), variance, len(values) - 1)


def survival(counts: Sequence[int]) -> list[tuple[int, float, float]]:
    """Each value, the share that is at least as large, and the top of that share's Clopper-Pearson interval."""
    from scipy.special import betaincinv

    values, ties = np.unique(np.array(counts, np.int64), return_counts=True)
    reached, total = np.cumsum(ties[::-1])[::-1], len(counts)
    highs = np.where(reached < total, betaincinv(reached + 1, np.maximum(total - reached, 1), 0.975), 1.0)
    return list(zip(values.tolist(), (reached / max(total, 1)).tolist(), highs.tolist()))


class PowerLaw(NamedTuple):
    exponents: list[Estimate | None]
    """One per factor; None where it cannot be told."""
    misfit: float
    """The largest factor between a mean and the law."""


def power_law(factors: Array, means: Sequence[Estimate]) -> PowerLaw:
    """Least squares on the logarithms of positive means, with a column of `factors` per variable.

    The means' own variances carry over by the delta method, with Welch-Satterthwaite degrees of freedom,
    so an interval covers sampling error and not a poor fit.
    """
    varying = [column for column in range(factors.shape[1]) if len(set(factors[:, column])) > 1]
    design = np.column_stack([np.ones(len(factors)), np.log(factors[:, varying])])
    found: list[Estimate | None] = [None] * factors.shape[1]
    if not varying or np.linalg.matrix_rank(design) < design.shape[1]:
        return PowerLaw(found, 1.0)
    inverse, logs = np.linalg.pinv(design), np.log([mean.value for mean in means])
    for column, weights in zip(varying, inverse[1:]):
        found[column] = _weighted_logs(weights, means)
    return PowerLaw(found, float(np.exp(np.abs(design @ (inverse @ logs) - logs).max())))


def _weighted_logs(weights: Array, means: Sequence[Estimate]) -> Estimate:
    value = float(weights @ np.log([mean.value for mean in means]))
    if any(mean.variance is None for mean in means):
        return Estimate(value, None, 0)
    parts = weights**2 * [(mean.variance or 0) / mean.value**2 for mean in means]
    spread = float((parts**2 / [mean.freedom for mean in means]).sum())
    return Estimate(value, float(parts.sum()), float(parts.sum()) ** 2 / spread if spread else 1)
