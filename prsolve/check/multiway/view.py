"""The multiway cut instance, as its checker sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.core.instance import Solution, View
from prsolve.core.items import Items
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.core.uncertainty import ListedWeights
from prsolve.formats.solutions.label_pictures import Picture

FREE = -1
PROHIBITIVE = 2**12
"""A forbidden label costs this many times its vertex's weights. No solution may use it."""


class Vertices(Items):
    loss_words = ("dearer than the best cut", "weights")
    label_names: list[object]

    def labels(self, solution: Array, positions: Array) -> list[object]:
        return [self.label_names[label] for label in solution[positions].tolist()]


@dataclass(eq=False, repr=False)
class MultiwayView(ListedWeights, View):
    """A solution gives each vertex a label from 0 to k - 1.

    The vertices are the user's, less the components without a terminal. A Potts model adds one per label
    at the end, and its unary costs are the edges to those.
    """

    problem = "multiway"
    items_fix_cost = has_threshold = True
    names: Names
    kept: Array
    """Where each vertex stands among the user's names."""
    labels: list[Any]
    pinned: Array
    """Each terminal's or seed's label, and FREE for the other vertices."""
    tails: Array
    heads: Array
    shape: tuple[int, ...]
    """How the user's vertices are laid out: a list, or a grid."""
    offset: Fraction = Fraction(0)
    perturbs: str = "every edge weight"
    input: dict[str, Any] = field(default_factory=dict)
    resolved_options: dict[str, Any] = field(default_factory=dict)
    picture: Picture | None = None
    """The `Picture`, if the vertices are pixels."""
    leaders: Array | None = None
    """For each of the user's vertices, the one that stands for it, where infinite weights join some."""
    forbidden: Array | None = None
    """By vertex and label: the unary costs that are infinite."""

    def __post_init__(self) -> None:
        self.tolerance = self.weights.tolerance
        self.default_gamma = Fraction(1) if self.has_ranges else None
        self.has_exceptions = self.is_exceptional

    @property
    def k(self) -> int:
        return len(self.labels)

    @property
    def size(self) -> int:
        return len(self.kept)

    def item_names(self, positions: Array) -> list[object]:
        return self.names.at(self.kept[positions])

    def items(self, solution: Solution) -> Vertices:
        items = Vertices(solution, self.size, self.item_names)
        items.label_names = self.labels
        return items

    def cut(self, solution: Solution) -> Array:
        return solution[self.tails] != solution[self.heads]

    def is_barred(self, solution: Solution) -> bool:
        return self.forbidden is not None and bool(
            self.forbidden[np.arange(self.size), solution[: self.size]].any()
        )

    @property
    def certificate_room(self) -> int:
        return min(10_000 * self.k * len(self.tails), 2**29) + 200 * self.k * (len(self.tails) + self.size)

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield from (f"{len(self.names)} {self.k} {self.offset}", self.names.spelled(), self.kept)
        yield from (self.pinned, self.tails, self.heads, self.weights, np.flatnonzero(self.held))
        if self.has_ranges:
            yield from (self.low, self.high)
        if self.leaders is not None:
            yield self.leaders
        if self.forbidden is not None:
            yield from ("forbidden", np.flatnonzero(self.forbidden))
