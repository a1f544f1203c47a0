"""From a proof to a diagram that holds every possible optimum.

A possible optimum x is no longer than any tour y in y's worst scenario. So it is no longer than the `references` are
on average, under the average of their worst scenarios. A dual for those weights drops most edges, a sweep lists the
tours that are left, and rounds of comparisons remove those that are dominated.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.cuts import cuts_of
from prsolve.check.tsp.diagram import Diagram, Layer
from prsolve.check.tsp.duals import MAX_WORK, Edges
from prsolve.check.tsp.ranges import Ranges, WorstWeights
from prsolve.check.tsp.scenarios import CEILING, MAX_LISTED, TourScenarios
from prsolve.check.tsp.sweep import Priced, priced_for
from prsolve.check.tsp.tree import dual_of
from prsolve.core.numbers import Array

MAX_REFERENCES = 64
MAX_ROUNDS = 12


def round_work(number: int) -> int:
    """The pairs of arcs that a round compares. The first ones are cheap, and leave less for the others."""
    return min(1_000_000 << 2 * number, 30_000_000)


def mixed_weights(ranges: Ranges, edges: Edges, low: Array, tours: Sequence[Array]) -> tuple[Array, int]:
    """From the bottoms of the edges' ranges: the averaged weights, and a target that no possible optimum reaches."""
    tails, heads = np.concatenate(tours), np.concatenate([np.roll(tour, -1) for tour in tours])
    used, firsts, counts = np.unique(edges.find(tails, heads), return_index=True, return_counts=True)
    high = ranges.high(tails, heads)
    longest = max(map(integer_sum, np.split(high, len(tours))))
    require(longest < CEILING, "a reference tour is too long for the scale")
    weights = np.minimum(low, CEILING)
    weights[used] += (high[firsts] - low[used]) * counts // len(tours)
    return weights, integer_sum(high) // len(tours) + 1


def all_edges(ranges: Ranges, tour: Array) -> Edges:
    """With the bottoms of their ranges as weights."""
    require(len(tour) <= MAX_LISTED, "there are too many cities to list their pairs")
    weights = WorstWeights(ranges, tour)
    weights.own = ranges.low(np.arange(len(tour)), weights.following)
    return Edges(weights, MAX_WORK)


class Reduced(NamedTuple):
    ranges: Ranges
    priced: Priced
    target: int


def reduced(scenarios: TourScenarios, proof: Fields, tours: Sequence[Array]) -> Reduced:
    ranges = Ranges(scenarios.view, scenarios.uncertainty, proof.fraction("scale"))
    edges = all_edges(ranges, tours[0])
    edges.weights, target = mixed_weights(ranges, edges, edges.weights, tours)
    cuts = cuts_of(proof, edges.size)
    return Reduced(ranges, priced_for(edges, dual_of(proof, cuts, edges.size, 0), cuts, target), target)


def as_costs(weights: Array) -> Array:
    """For a diagram. A tour with an edge at the ceiling dominates none that is below the target."""
    return np.r_[np.minimum(weights, CEILING), 0]


def first_diagram(found: Reduced, layers: Sequence[Layer]) -> Diagram:
    ranges, edges = found.ranges, found.priced.edges
    ends = (end(edges.tails, edges.heads) for end in (ranges.low, ranges.high))
    low, high, weights = map(as_costs, (*ends, edges.weights))
    return (
        Diagram([], edges.tails, edges.heads, low, high, weights, found.target).on(layers).below(found.target)
    )


def after_round(diagram: Diagram, rivals: Diagram, number: int) -> Diagram:
    return diagram.undominated(rivals.lighter_part(diagram, round_work(number))) if diagram.arcs else diagram


def is_stable(diagram: Diagram, edge: int, rounds: int) -> bool:
    """The tours without one edge are fewer and more alike than all, so comparisons among them lose less."""
    rest = diagram.without(edge)
    for number in range(rounds):
        rest = after_round(rest, diagram, number)
    return not rest.arcs


def inward_ends(found: Reduced) -> tuple[Array, Array]:
    ranges, edges = found.ranges, found.priced.edges
    low, high = (as_costs(end(edges.tails, edges.heads, inward=True)) for end in (ranges.low, ranges.high))
    return low, high


def possible_in(found: Reduced, diagram: Diagram, tours: Sequence[Array]) -> list[bool]:
    """Whether each tour is the shortest in its own best scenario, with its own edges rounded up and the rest down."""
    edges, (low, high), answers = found.priced.edges, inward_ends(found), []
    for tour in tours:
        costs, own = high.copy(), edges.find(tour, np.roll(tour, -1))
        costs[own] = low[own]
        answers.append(bool(own.min() >= 0 and costs[own].sum() <= min(diagram.shortest(costs), CEILING - 1)))
    return answers
