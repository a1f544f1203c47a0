"""Local search on a model whose uncertain coefficients have bounded density."""

from dataclasses import replace

import numpy as np

from prsolve.core.numbers import Rationals
from prsolve.core.smoothing import Smoothing, redrawn
from prsolve.problems.milp.instance import Milp


class ModelSmoothing(Smoothing):
    searches = {"local-search": {}}
    noises = ("phi",)

    def perturbed(self, scaled: Milp, noise: str, amount: float, rng: np.random.Generator) -> Milp:
        """Coefficients keep their signs, so that a bounded model seldom turns unbounded."""
        cost = scaled.program.cost
        free = scaled.uncertain & (cost != 0)
        sizes = redrawn(Rationals.of_exact(np.abs(cost[free]).tolist()), 0, amount, rng)
        top, bottom = sizes.unit.as_integer_ratio()
        drawn = cost * bottom
        drawn[free] = np.sign(cost[free]) * sizes.units.astype(object) * top
        return replace(scaled, program=replace(scaled.program, cost=drawn), unit=scaled.unit / bottom)


SMOOTHING = ModelSmoothing()
