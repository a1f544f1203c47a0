"""`near`: a perturbed optimum flips a set that gains in the worst case for S, and such sets are small."""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.maxcut.bound_proof import cut_bound
from prsolve.check.maxcut.checker import MAX_WEIGHT_BITS, MaxCutChecker
from prsolve.check.maxcut.contraction import with_bonus
from prsolve.check.maxcut.graph import Graph
from prsolve.check.maxcut.leaf import Meter, enumerated
from prsolve.core.graph import components, grouped
from prsolve.core.numbers import Array, times

LARGEST_COMPLETE = 2500
"""The most vertices of a component whose distance from S is bounded through a complete graph."""


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    meter, proofs = Meter(), evidence.parts("components")
    pieces = pieces_of(checker)
    require(len(proofs) == len(pieces), "every component with a frustrated edge needs an entry")
    moves = sum(most_moved(gains, rooted, proof, meter) for (gains, _, rooted), proof in zip(pieces, proofs))
    return Facts(moves_from_solution=moves)


def pieces_of(checker: MaxCutChecker) -> list[tuple[Graph, Array, bool]]:
    """Where weights can vanish or cancel, the components of one scenario say nothing of another."""
    terms, sides, (low, high) = checker.terms, checker.sides, checker.ranges
    worst = terms.graph(np.where(terms.uses(sides) == terms.maximize, low, high))
    if checker.gamma is None or checker.ties_can_hide or len(worst.tails) < len(terms.tails):
        return [(worst.with_weights(worst.gains(sides)), np.arange(worst.size), checker.instance.has_fields)]
    return open_components(worst, sides, checker.instance.rooted)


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
    return with_bonus(gains.with_weights(times(gains.weights, price.denominator)), tails, heads, spread)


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
    require(bits <= MAX_WEIGHT_BITS, "the price has too many digits")
    meter.charge(100 * bits)
    bound = cut_bound(with_spread(gains, rooted, price), proof, meter)
    return moves_within(bound // price.numerator, size, rooted)
