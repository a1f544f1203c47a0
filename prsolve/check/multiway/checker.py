"""The checker of multiway cut, in integer arithmetic."""

from fractions import Fraction

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.multiway.scenarios import CutScenarios
from prsolve.check.multiway.view import MultiwayView
from prsolve.core.numbers import Array


class MultiwayChecker(Checker[CutScenarios]):
    instance: MultiwayView
    rules = rules_in(__name__, "bound", "margin", "rival", "fractional", "core", "stable")
    scenarios_type = CutScenarios

    def score(self, holder: Fields) -> Fraction:
        self.labels = self.labelling_in(holder)
        self.cut = self.instance.cut(self.labels)
        self.pinned = self.instance.pinned >= 0
        return self.instance.weights.total(self.cut) + self.instance.offset

    def labelling_in(self, holder: Fields) -> Array:
        pinned = self.instance.pinned
        labels = holder.indices("solution", (len(pinned),), self.instance.k)
        require(((pinned < 0) | (labels == pinned)).all(), "a terminal has lost its label")
        require(not self.instance.is_barred(labels), "a label has an infinite cost")
        return labels
