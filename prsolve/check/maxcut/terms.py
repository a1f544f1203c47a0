"""The uncertain numbers of an instance, as the user wrote them, and the graph that they add up to."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.maxcut.graph import Graph, merged
from prsolve.core.numbers import Array, Rationals, narrowed, times
from prsolve.core.uncertainty import ListedWeights

_EDGE_UNITS = {"maxcut": Fraction(1), "ising": Fraction(2), "qubo": Fraction(1, 2)}


@dataclass(eq=False)
class Terms(ListedWeights):
    """A term is its weight times [the edge is cut], sᵢ·sⱼ or xᵢ·xⱼ. A linear term has tail = head."""

    problem: str
    maximize: bool
    order: int
    tails: Array
    heads: Array
    constant: Fraction = Fraction(0)

    @classmethod
    def of_edges(cls, graph: Graph, weights: Rationals) -> "Terms":
        return cls("maxcut", True, graph.size, graph.tails, graph.heads, **cls.plain(weights))

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        """The two vertices of each term, where those of a linear one are its variable and the root."""
        return self.tails, np.where(self.tails == self.heads, self.order - 1, self.heads)

    @cached_property
    def skeleton(self) -> Graph:
        """The pairs of vertices that share a term."""
        return merged(self.order, *self.ends, np.ones(len(self.tails), np.int64))

    def uses(self, sides: Array) -> Array:
        """Whether the objective grows with each weight."""
        if self.problem == "qubo":
            return (sides[self.tails] != sides[-1]) & (sides[self.heads] != sides[-1])
        return (sides[self.ends[0]] != sides[self.ends[1]]) == (self.problem == "maxcut")

    def frustrated(self, sides: Array) -> Array:
        """The terms whose growth in size counts against the cut."""
        return self.uses(sides) != ((self.weights.units > 0) == self.maximize)

    def spread(self, units: Array) -> tuple[Array, Array, Array]:
        """What the terms add to the edges of the graph, before repeats are added up."""
        units = units if self.maximize == (self.problem != "ising") else -units
        if self.problem != "qubo":  # s·t = 1 - 2·cut
            return *self.ends, units
        # x·y = (x + y - cut) / 2, where x is the cut towards the root
        roots = np.full(2 * len(units), self.order - 1)
        return (
            np.r_[self.tails, self.tails, self.heads],
            np.r_[self.heads, roots],
            narrowed(np.r_[-units, units, units]),
        )

    def graph(self, units: Array) -> Graph:
        """For these weights, counted in any unit."""
        if self.problem == "maxcut" and units.all():
            return Graph(self.order, self.tails, self.heads, units)
        return merged(self.order, *self.spread(units))

    def instance(self, weights: Rationals) -> tuple[Array, Array, Rationals, Fraction]:
        """The tails, heads, weights and offset of the instance with these weights."""
        graph = self.graph(weights.units)
        scale = _EDGE_UNITS[self.problem]
        offset = self.constant + (weights.total() if self.problem == "ising" else 0)
        return graph.tails, graph.heads, Rationals.reduced(graph.weights, weights.unit * scale), offset

    def stretched(self, terms: Array, factor: Fraction) -> Graph:
        """Some weights times p/q, in whole numbers: unless held they are multiplied by p, and the others by q."""
        units = self.weights.units
        return self.graph(
            narrowed(
                np.where(terms & ~self.held, times(units, factor.numerator), times(units, factor.denominator))
            )
        )

    def at_margin(self, sides: Array, factor: Fraction) -> Graph:
        """From 1 up, the perturbation that is hardest on a cut; below 1, the kindest one by 1 / factor."""
        frustrated = self.frustrated(sides)
        return self.stretched(frustrated, factor) if factor >= 1 else self.stretched(~frustrated, 1 / factor)
