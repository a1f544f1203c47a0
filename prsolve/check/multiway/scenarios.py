"""A multiway cut under other weights."""

from dataclasses import replace

import numpy as np

from prsolve.check.multiway.view import FREE, PROHIBITIVE, MultiwayView
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals
from prsolve.core.scenarios import ListedScenarios, Restriction


class CutScenarios(ListedScenarios[MultiwayView]):
    def given(self) -> tuple[Rationals, Rationals, Array]:
        if self.view.forbidden is not None:
            self._check_prohibitive(self.view.forbidden)
        return self.view.low, self.view.high, self.view.held

    def _check_prohibitive(self, forbidden: Array) -> None:
        """A forbidden label has a price, which the weights at its vertex must not outgrow."""
        view, rule = self.view, self.uncertainty
        ends = np.c_[view.tails, view.heads][~view.held].ravel()
        totals = np.bincount(ends, view.weights.floats()[~view.held].repeat(2), view.size)
        added = float(rule.error_abs) * np.bincount(ends, minlength=view.size)
        priced = forbidden.any(axis=1) & (view.pinned[: view.size] == FREE)
        if (priced & (added > float(PROHIBITIVE - rule.stretch) * totals)).any():
            raise InputError(
                f"the weights at a vertex with an infinite unary cost may grow at most {PROHIBITIVE} times; "
                "give a smaller uncertainty, or large finite costs"
            )

    def uses(self, solution: Array) -> Array:
        return self.view.cut(solution)

    def reweighted(self, weights: Rationals) -> MultiwayView:
        return replace(self.view, **self.view.plain(weights))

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
