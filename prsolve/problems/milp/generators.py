"""Models with a known threshold."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.data import Reading
from prsolve.core.errors import InputError
from prsolve.formats.models.data import ModelData
from prsolve.problems.milp.from_data import build
from prsolve.problems.milp.instance import Milp


def planted(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> Milp:
    """A knapsack that k items fill exactly, each worth at least γ times as much per weight as any other item."""
    gamma, k = gamma or Fraction(2), k or n // 2
    if not 1 <= k < n:
        raise InputError("a planted knapsack needs at least 2 items, and k from 1 to n - 1")
    order, weights = rng.permutation(n), rng.integers(10, 100, n)
    chosen = np.isin(np.arange(n), order[:k])
    rates = np.where(chosen, rng.integers(100, 150, n), rng.integers(50, 101, n))
    twins = order[[0, -1]]  # exchanging these two attains γ
    weights[twins], rates[twins] = weights[twins[0]], 100
    model = ModelData(maximize=True)
    for item in range(n):
        factor = gamma.numerator if chosen[item] else gamma.denominator
        model.cost[model.column(f"take{item + 1}", 0, 1, True)] = int(weights[item] * rates[item]) * factor
    model.add_row("capacity", dict(enumerate(weights.tolist())), -math.inf, int(weights[chosen].sum()))
    return build(model, Reading())
