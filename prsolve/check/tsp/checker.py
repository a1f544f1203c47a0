"""The checker of the TSP, in integer arithmetic."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.tsp.legs import Legs
from prsolve.check.tsp.lengths import edges_outside, following_in, in_tour, outward_total, rival_ratio
from prsolve.check.tsp.scenarios import TourScenarios
from prsolve.check.tsp.view import TspView
from prsolve.core.numbers import Array, Ratio


class TspChecker(Checker[TourScenarios]):
    instance: TspView
    rules = rules_in(
        __name__, "bound", "margin", "rival", "twins", "all-tours", "regret", "loss", "stable", "optimum"
    )
    no_optimum_rules = rules_in(__name__, "infeasible")
    scenarios_type = TourScenarios

    def score(self, holder: Fields) -> Fraction:
        self.tour = self.tour_in(holder)
        return self.instance.total(self.tour, np.roll(self.tour, -1))

    @cached_property
    def legs(self) -> Legs:
        return self.instance.items(self.tour)

    @cached_property
    def scenarios(self) -> TourScenarios | None:
        if isinstance(scenarios := super().scenarios, TourScenarios):
            scenarios.tour = self.tour
            return scenarios
        return None

    def tour_in(self, holder: Fields) -> Array:
        return self.feasible(holder.indices("solution", (self.instance.nodes,), self.instance.nodes))

    def feasible(self, tour: Array) -> Array:
        require(np.bincount(tour).max() == 1, "a tour repeats a city")
        require(in_tour(following_in(tour), *self.instance.fixed_edges.T).all(), "a tour lacks a fixed edge")
        require(not self.instance.uses_missing(tour), "a tour takes a missing road")
        return tour

    def is_rival(self, tour: Array) -> bool:
        return len(edges_outside(tour, self.tour)[0]) > 0

    def lengths_from_below(self, tours: list[Array]) -> list[Fraction]:
        return [outward_total(self.instance, tour, np.roll(tour, -1), -1) for tour in tours]

    def least_ratio(self, tours: list[Array]) -> Ratio:
        ratios = (rival_ratio(self.instance, self.tour, tour, -1) for tour in tours if self.is_rival(tour))
        return min(ratios, default=math.inf)
