"""The Max-Cut instance, as its checker sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.maxcut.graph import Graph
from prsolve.check.maxcut.items import CutItems, Edges, Variables
from prsolve.check.maxcut.terms import Terms
from prsolve.core.graph import components
from prsolve.core.instance import View
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals


@dataclass(eq=False, repr=False)
class MaxCutView(View):
    """A solution puts each vertex on side 0 or 1. Edges have tail < head, are sorted, and never weigh 0.

    A QUBO or an Ising model has one more vertex, the root, at the end: a variable is 0, or a spin +1, when
    it is on the root's side. Solvers always maximise the cut; `objective` turns it into the user's value.
    """

    names: Names
    tails: Array
    heads: Array
    weights: Rationals
    problem: str = "maxcut"
    maximize: bool = True
    offset: Fraction = Fraction(0)
    input: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)
    written: Terms | None = None
    """The uncertain numbers, unless they are just the weights of the edges."""
    resolved_options: dict[str, Any] = field(default_factory=dict)
    items_fix_cost = True

    def __post_init__(self) -> None:
        self.tolerance = self.weights.tolerance
        self.item_word = "variable" if self.rooted else "vertex"
        if self.written is not None:
            self.has_exceptions = self.written.is_exceptional
            self.default_gamma = Fraction(1) if self.written.has_ranges else None
            self.tolerance = max(self.tolerance, self.written.low.tolerance, self.written.high.tolerance)

    @property
    def rooted(self) -> bool:
        return self.problem != "maxcut"

    @property
    def order(self) -> int:
        """The number of vertices, the root included."""
        return self.size + self.rooted

    @cached_property
    def graph(self) -> Graph:
        """The exact weights, counted in their own unit."""
        return Graph(self.order, self.tails, self.heads, self.weights.units)

    @cached_property
    def uncertain(self) -> Terms:
        return self.written or Terms.of_edges(self.graph, self.weights)

    @property
    def has_threshold(self) -> bool:
        return self.written is None or not self.written.has_ranges

    @cached_property
    def has_fields(self) -> bool:
        """Whether a solution differs from its mirror image."""
        return self.problem == "qubo" or (self.rooted and bool((self.uncertain.ends[1] == self.size).any()))

    @cached_property
    def ties_can_hide(self) -> bool:
        """Whether two different solutions can tie in every perturbation."""
        if self.problem == "qubo" or self.has_exceptions:
            return True
        return self.has_fields and bool(components(self.order, *self.uncertain.ends).any())

    def items(self, solution: Array) -> CutItems:
        if self.has_fields:
            return Variables(solution, self.names, self.problem)
        return Edges(
            solution, self.names, self.problem, self.graph if self.written is None else self.written.skeleton
        )

    def objective(self, cut: Fraction | int) -> Fraction:
        """The user's value for a cut of `graph`."""
        return self.offset + cut * self.weights.unit * (1 if self.maximize else -1)

    @property
    def certificate_room(self) -> int:
        return 2**27 + 400 * len(self.tails)

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {'max' if self.maximize else 'min'} {self.offset}"
        yield from (self.names.spelled(), self.tails, self.heads, self.weights)
        if self.has_exceptions:
            terms = self.uncertain
            yield from (terms.tails, terms.heads, terms.low, terms.high, np.flatnonzero(terms.held))
