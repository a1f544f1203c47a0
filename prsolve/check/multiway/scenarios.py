"""A multiway cut under other weights."""

from dataclasses import replace

import numpy as np

from prsolve.check.multiway.view import FREE, PROHIBITIVE, MultiwayView
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals
from prsolve.core.scenarios import ListedScenarios, Restriction


class CutScenarios(ListedScenarios[MultiwayView]):
    def given(self) -> tuple[Rationals, Rationals, Array]:
        view, rule = self.view, self.uncertainty
        if view.forbidden is not None and not view.held.all():
            least = view.weights[~view.held]
            if rule.stretch + rule.error_abs / least.value(least.units.argmin()) > PROHIBITIVE:
                raise InputError(
                    f"beside infinite unary costs, no weight may grow more than {PROHIBITIVE} times; "
                    "give a smaller uncertainty, or large finite costs"
                )
        return view.low, view.high, view.held

    def uses(self, solution: Array) -> Array:
        return self.view.cut(solution)

    def reweighted(self, weights: Rationals) -> MultiwayView:
        free = np.zeros(len(weights), bool)
        return replace(self.view, weights=weights, low=weights, high=weights, held=free)

    def restricted(self, scenario: MultiwayView, solution: Array, stable: Array) -> Restriction:
        pinned = scenario.pinned.copy()
        pinned[np.flatnonzero(stable)] = solution[np.flatnonzero(stable)]
        restricted = replace(scenario, pinned=pinned)
        return Restriction(restricted, project=lambda labels: np.where(pinned == FREE, labels, pinned))

    def solutions(self, solution: Array, stable: Array, limit: int) -> Array | None:
        free, k = np.flatnonzero((self.view.pinned[: len(stable)] == FREE) & ~stable), self.view.k
        if len(free) >= limit.bit_length() or k ** len(free) > limit:
            return None
        rows = np.tile(solution, (k ** len(free), 1))
        rows[:, free] = np.arange(len(rows))[:, None] // k ** np.arange(len(free)) % k
        return rows
