"""`lagrangian`: with prices λ, k-means costs at least Σ w·λ - k·max ρ(c), where ρ(c) = Σ w·(λ - |p - c|²)₊."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.savings import Savings
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array


def check(checker: MeansChecker, evidence: Fields) -> Facts:
    prices, level, tolerance = priced(evidence, len(checker.points))
    savings = Savings(checker.points, checker.instance.masses, prices)
    with np.errstate(all="ignore"):
        proven = lagrangian_bound(savings, checker.instance.k, savings.ceiling(level, tolerance))
    return checker.stated_bound(evidence, proven)


def priced(evidence: Fields, size: int) -> tuple[Array, float, float]:
    """The prices, the level at which the search for a ceiling starts, and its tolerance."""
    prices, (level, tolerance) = evidence.floats("prices", (size,)), evidence.floats("ceiling", (2,))
    require(
        min(prices.min(), level, tolerance) >= 0 and max(prices.max(), level) < 1e250,
        "a price is out of range",
    )
    return prices, float(level), float(tolerance)


def lagrangian_bound(savings: Savings, k: int, ceiling: float) -> float:
    return float(np.nan_to_num(savings.total - k * ceiling - savings.rounding, nan=-np.inf))
