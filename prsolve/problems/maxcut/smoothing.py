"""Flip on weights of bounded density."""

from dataclasses import replace

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Rationals
from prsolve.core.smoothing import (
    Smoothing,
    TailBound,
    WorstCaseBound,
    at_most_one,
    with_bounded_density,
)
from prsolve.problems.maxcut.instance import MaxCut

MAX_LISTED_STEPS = 2**21


class CutSmoothing(Smoothing):
    searches = {"flip": {"trace": True}}
    noises = ("phi",)
    worst_cases = {"flip-exponential": {"init": "alternating"}}

    def scaled(self, instance: MaxCut, noise: str, distance: str | None) -> MaxCut:
        if distance is not None:
            raise InputError("--distance does not apply to maxcut")
        return replace(instance, weights=at_most_one(instance.weights))

    def perturbed(self, scaled: MaxCut, noise: str, amount: float, rng: np.random.Generator) -> MaxCut:
        weights = with_bounded_density(scaled.weights, -1, amount, rng)
        kept = weights.units != 0
        nonzero = Rationals.reduced(weights.units[kept], weights.unit)
        return MaxCut(scaled.names, scaled.tails[kept], scaled.heads[kept], nonzero)

    def can_list_steps(self, instance: MaxCut) -> bool:
        degrees = np.bincount(np.r_[instance.tails, instance.heads])
        return bool(np.exp2(np.minimum(degrees, 64)).sum() <= MAX_LISTED_STEPS)

    def delta_min(self, instance: MaxCut) -> float | None:
        """A flip gains a sum of its vertex's weights, each with a sign that the neighbour's side sets."""
        ends, units = np.r_[instance.tails, instance.heads], np.tile(instance.weights.units, 2)
        degrees = np.bincount(ends, minlength=1)
        units, firsts = units[np.argsort(ends, kind="stable")], np.cumsum(degrees) - degrees
        least = []
        for degree in np.unique(degrees[degrees > 0]):
            gains = units[firsts[degrees == degree], None]
            for edge in range(1, degree):
                weights = units[firsts[degrees == degree] + edge, None]
                gains = np.hstack([gains + weights, gains - weights])
            least.append(np.abs(gains[gains != 0]).min())
        return float(int(min(least)) * instance.weights.unit) if least else None

    def bounds(self, scaled: MaxCut, search: str, noise: str) -> list[WorstCaseBound]:
        bound = WorstCaseBound("steps", "O(2^Δ n³ Δ φ) at degree Δ", "Exercise 1.9", 3, 1)
        return [bound] if search == "flip" else []

    def tail_bound(self, scaled: MaxCut, search: str, noise: str, amount: float) -> TailBound | None:
        if search != "flip":
            return None
        degree = int(np.bincount(np.r_[scaled.tails, scaled.heads], minlength=1).max())
        constant = 2.0**degree * scaled.size * len(scaled.tails) * amount if degree < 900 else None
        return TailBound("2^Δ n m φ/t", "Exercise 1.9", 1, constant)


class ModelSmoothing(Smoothing):
    """A QUBO's or an Ising model's own coefficients are drawn, and not the weights of its graph."""

    searches = CutSmoothing.searches
    noises = ("phi",)


SMOOTHING, MODEL_SMOOTHING = CutSmoothing(), ModelSmoothing()
