"""Checks for Max-Cut, QUBO and Ising. docs/certificates/maxcut.md states each rule."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.facts import Facts
from prsolve.check.maxcut_bound import Meter, enumerated, grouped, most_cut
from prsolve.check.maxcut_graph import Graph, merged, stretched
from prsolve.core.errors import Refused
from prsolve.core.graph import components
from prsolve.core.numbers import Array, Ratio, narrowed, times

LARGEST_COMPLETE = 2500
"""The most vertices of a component whose distance from S is bounded through a complete graph."""
_MOST_WEIGHT_BITS = 4e9


class MaxCutChecker(Checker):
    def score(self, holder: Fields) -> Fraction:
        instance = self.instance
        self.graph = Graph(instance.order, instance.tails, instance.heads, instance.weights.units)
        self.sides = self._sides(holder)
        self.frustrated = self.graph.frustrated(self.sides)
        return self._objective(self.graph.value(self.sides))

    def _sides(self, holder: Fields) -> Array:
        return holder.indices("solution", (self.graph.size,), 2)

    def _objective(self, cut: int) -> Fraction:
        instance = self.instance
        return instance.offset + cut * instance.weights.unit * (1 if instance.maximize else -1)

    def _stretched(self, edges: Array, factor: Fraction) -> Graph:
        require(factor > 0, "the factor is not positive")
        bits = max(factor.numerator, factor.denominator).bit_length()
        require(bits * len(edges) <= _MOST_WEIGHT_BITS, "the factor has too many digits")
        return stretched(self.graph, edges, factor.numerator, factor.denominator)

    def _gamma(self) -> Fraction:
        if self.gamma is None:
            raise Refused("this evidence needs a gamma")
        return self.gamma

    def check_bound(self, evidence: Fields) -> Facts:
        return Facts(bound=self._objective(most_cut(self.graph, evidence, Meter())))

    def check_margin(self, evidence: Fields) -> Facts:
        if not self.frustrated.any():
            return Facts(margin_at_least=math.inf)
        factor = evidence.fraction("factor")
        _require_optimal(self._stretched(self.frustrated, factor), self.sides, evidence, Meter())
        return Facts(margin_at_least=factor)

    def check_rival(self, evidence: Fields) -> Facts:
        other = self._sides(evidence)
        require((self.graph.frustrated(other) != self.frustrated).any(), "the rival is the same cut")
        return Facts(margin_at_most=rival_ratio(self.graph, self.sides, other))

    def check_far(self, evidence: Fields) -> Facts:
        other = self._sides(evidence)
        raised = np.zeros(len(self.frustrated), bool)
        raised[evidence.indices("raised", (None,), len(raised))] = True
        _require_optimal(self._stretched(raised, self._gamma()), other, evidence, Meter())
        return Facts(moves_at_least=distance(self.graph, self.sides, other, self.instance.rooted))

    def check_near(self, evidence: Fields) -> Facts:
        meter, proofs = Meter(), evidence.parts("components")
        pieces = open_components(
            self._stretched(self.frustrated, self._gamma()), self.sides, self.instance.rooted
        )
        require(len(proofs) == len(pieces), "every component with a frustrated edge needs an entry")
        moves = sum(
            most_moved(gains, rooted, proof, meter) for (gains, _, rooted), proof in zip(pieces, proofs)
        )
        if "optimal" not in evidence:
            return Facts(moves_at_most=2 * moves)
        _require_optimal(self.graph, self.sides, evidence.part("optimal"), meter)
        return Facts(moves_at_most=moves)


def _require_optimal(graph: Graph, sides: Array, proof: Fields, meter: Meter) -> None:
    require(most_cut(graph, proof, meter) <= graph.value(sides), "the cut is not shown to be optimal")


def rival_ratio(graph: Graph, sides: Array, other: Array) -> Ratio:
    """Loss over gain: the least factor at which the other cut ties or wins."""
    changes = graph.gains(sides)[graph.cut(sides ^ other)]
    loss, gain = -int(changes[changes < 0].sum()), int(changes[changes > 0].sum())
    return Fraction(loss, gain) if gain else math.inf


def moved(graph: Graph, sides: Array, other: Array, rooted: bool) -> Array:
    """The fewest vertices that turn one cut into the other. The root, the last vertex, stays."""
    roots, differs = components(graph.size, graph.tails, graph.heads), sides != other
    mirror = 2 * np.bincount(roots[differs], minlength=graph.size) > np.bincount(roots, minlength=graph.size)
    if rooted:
        mirror[roots[-1]] = differs[-1]
    return differs != mirror[roots]


def distance(graph: Graph, sides: Array, other: Array, rooted: bool) -> int:
    return int(moved(graph, sides, other, rooted).sum())


def open_components(worst: Graph, sides: Array, rooted: bool) -> list[tuple[Graph, Array, bool]]:
    """The components with a frustrated edge, each with its vertices and whether it holds the root.

    Their weights are gains, so the cut of a vertex set is what flipping it gains in the worst perturbation.
    """
    gains = worst.with_weights(worst.gains(sides))
    roots = components(worst.size, worst.tails, worst.heads)
    troubled = np.unique(roots[worst.tails[gains.weights > 0]])
    edges = np.flatnonzero(np.isin(roots[worst.tails], troubled))
    groups = grouped(np.searchsorted(troubled, roots[worst.tails[edges]]), len(troubled))
    return [
        (*gains.part(edges[group]), rooted and root == roots[-1]) for group, root in zip(groups, troubled)
    ]


def with_spread(gains: Graph, rooted: bool, price: Fraction) -> Graph:
    """The gains plus `price` times the spread: d for d flipped vertices if rooted, and else d·(n - d)."""
    others = np.arange(gains.size - 1)
    tails, heads = (others, np.full(len(others), len(others))) if rooted else np.triu_indices(gains.size, 1)
    spread = times(np.ones(len(tails), np.int64), price.numerator)
    weights = narrowed(np.r_[times(gains.weights, price.denominator), spread])
    return merged(gains.size, np.r_[gains.tails, tails], np.r_[gains.heads, heads], weights)


def moves_within(spread: int, size: int, rooted: bool) -> int:
    if rooted:
        return min(spread, size - 1)
    counts = np.arange(size // 2 + 1)
    return int(counts[counts * (size - counts) <= min(spread, size * size)][-1])


def most_moved(gains: Graph, rooted: bool, proof: Fields, meter: Meter) -> int:
    """A perturbed optimum flips a set whose gain is at least 0. How large can such a set be?"""
    size, method = gains.size, proof.text("method")
    if method == "enumeration":
        counts = np.bitwise_count(np.flatnonzero(enumerated(gains, meter) >= 0)).astype(np.int64)
        return int((counts if rooted else np.minimum(counts, size - counts)).max())
    if method == "none":
        return moves_within(size * size, size, rooted)
    require(method == "spread", "the method is unknown")
    require(rooted or size <= LARGEST_COMPLETE, "the component is too large")
    price = proof.fraction("price")
    require(price > 0, "the price is not positive")
    bits = max(price.numerator, price.denominator).bit_length() * (size if rooted else size * size)
    require(bits <= _MOST_WEIGHT_BITS, "the price has too many digits")
    meter.charge(100 * bits)
    bound = most_cut(with_spread(gains, rooted, price), proof, meter)
    return moves_within(bound // price.numerator, size, rooted)
