"""The Max-Cut instance, as its checker sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from prsolve.check.maxcut.graph import Graph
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

    def __post_init__(self) -> None:
        self.tolerance = self.weights.tolerance
        self.item_word = "variable" if self.rooted else "vertex"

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

    def objective(self, cut: Fraction | int) -> Fraction:
        """The user's value for a cut of `graph`."""
        return self.offset + cut * self.weights.unit * (1 if self.maximize else -1)

    @property
    def certificate_room(self) -> int:
        return 2**27 + 400 * len(self.tails)

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {'max' if self.maximize else 'min'} {self.offset}"
        yield from (self.names.spelled(), self.tails, self.heads, self.weights)
