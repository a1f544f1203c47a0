"""A Max-Cut instance or a model under other weights."""

from dataclasses import replace

import numpy as np

from prsolve.check.maxcut.graph import contracted
from prsolve.check.maxcut.view import MaxCutView
from prsolve.core.graph import components
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.core.scenarios import ListedScenarios, Restriction


class TermScenarios(ListedScenarios[MaxCutView]):
    signed = True

    def given(self) -> tuple[Rationals, Rationals, Array]:
        terms = self.view.uncertain
        return terms.low, terms.high, terms.held

    def uses(self, solution: Array) -> Array:
        return self.view.uncertain.uses(solution)

    def reweighted(self, weights: Rationals) -> MaxCutView:
        tails, heads, summed, offset = self.view.uncertain.instance(weights)
        return replace(self.view, tails=tails, heads=heads, weights=summed, offset=offset, written=None)

    def _classes(self, solution: Array, stable: Array) -> Array:
        """Of the vertices that stable items tie together, in the order of their least ones. A root's comes last."""
        items, order = self.view.items(solution), self.view.order
        least = components(order, items.tails[stable], items.heads[stable])
        if self.view.rooted:
            least[least == least[-1]] = order
        return np.unique(least, return_inverse=True)[1]

    def restricted(self, scenario: MaxCutView, solution: Array, stable: Array) -> Restriction:
        """A vertex for each class, which is on side 1 if the class has changed sides."""
        classes, sides = self._classes(solution, stable), solution.astype(np.int64)
        graph, constant = contracted(
            2 * classes + sides, scenario.tails, scenario.heads, scenario.weights.units
        )
        members = np.zeros(graph.size, np.int64)
        members[classes] = np.arange(len(classes))
        view = replace(
            scenario,
            names=Names(range(graph.size - scenario.rooted)),
            tails=graph.tails,
            heads=graph.heads,
            weights=Rationals.reduced(graph.weights, scenario.weights.unit),
            offset=scenario.objective(constant),
        )
        return Restriction(view, lambda flips: sides ^ flips[classes], lambda other: (other ^ sides)[members])

    def solutions(self, solution: Array, stable: Array, limit: int) -> Array | None:
        """One class of each component stays, unless mirroring it changes an item."""
        classes, items = self._classes(solution, stable), self.view.items(solution)
        count = int(classes.max()) + 1
        free = np.flatnonzero(
            components(count, classes[items.tails], classes[items.heads]) != np.arange(count)
        )
        if len(free) >= limit.bit_length():
            return None
        flips = np.zeros((2 ** len(free), count), np.int8)
        flips[:, free] = np.arange(len(flips))[:, None] >> np.arange(len(free)) & 1
        return solution.astype(np.int8) ^ flips[:, classes]
