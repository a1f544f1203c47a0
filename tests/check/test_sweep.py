"""The sweep and the dominance rounds, against lists of tours."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest

from prsolve.check.checker import Fields
from prsolve.check.tsp.cuts import counts, is_valid
from prsolve.check.tsp.duals import Dual
from prsolve.check.tsp.possible_tours import (
    Reduced,
    after_round,
    all_edges,
    first_diagram,
    mixed_weights,
    reduced,
)
from prsolve.check.tsp.scenarios import TourScenarios
from prsolve.check.tsp.sweep import priced_for, swept
from prsolve.core.solver import Run
from prsolve.core.uncertainty import Uncertainty
from prsolve.problems.tsp.exact.ordering import sweep_order
from prsolve.problems.tsp.from_data import from_points
from prsolve.problems.tsp.resilience.averaging import Averaging
from prsolve.problems.tsp.resilience.guessing import Guesser

TOURS = np.array([(0, *rest) for rest in permutations(range(1, 8)) if rest[0] < rest[-1]])


def scenarios_of(size, seed, gamma):
    instance = from_points(np.random.default_rng(seed).integers(0, 60, (size, 2)), "EUC_2D")
    scenarios = TourScenarios(instance, Uncertainty(Fraction(gamma)))
    scenarios.tour = np.arange(size)
    return scenarios


def tours_in(diagram):
    """Each as its set of edges."""
    paths = {0: [frozenset()]}
    for layer in diagram.layers:
        longer = {}
        for source, target, edges in zip(layer.sources, layer.targets, layer.edges[layer.choices].tolist()):
            pairs = {
                (diagram.tails[edge], diagram.heads[edge]) for edge in edges if edge < len(diagram.tails)
            }
            longer.setdefault(target, []).extend(path | pairs for path in paths[source])
        paths = longer
    return set(paths.get(0, ()))


@pytest.mark.parametrize("seed", range(25))
def test_any_dual_and_order_keep_every_light_tour_and_every_possible_optimum(seed):
    rng, scenarios = np.random.default_rng(seed), scenarios_of(8, seed, "3/2")
    ranges, heads = scenarios.ranges(TOURS[0], 16, 16), np.roll(TOURS, -1, axis=1)
    edges = all_edges(ranges, TOURS[0])
    uses = np.zeros((len(TOURS), len(edges.keys)))
    np.put_along_axis(uses, edges.find(TOURS, heads), 1, axis=1)
    low, high = ranges.low(edges.tails, edges.heads), ranges.high(edges.tails, edges.heads)
    edges.weights, target = mixed_weights(
        ranges, edges, low, list(TOURS[np.argsort(uses @ low)[: 1 + seed % 3]])
    )
    cuts = []
    for cities in (rng.permutation(8) for _ in range(4)):
        cut = np.zeros((4, 8), np.int8)
        cut[0, cities[:3]] = 1
        for row in (1, 2, 3):
            # The third city often belongs to another domino too.
            cut[row, cities[[rng.integers(8), row - 1, row + 2]]] = rng.integers(1, 3), 1, 2
        cuts += [cut, cut[:1]]
    assert all(map(is_valid, cuts))
    dual = Dual(
        rng.integers(0, target // 25, 8), np.arange(8), rng.integers(0, target // 80, 8), np.empty(0), False
    )
    found = Reduced(ranges, priced_for(edges, dual, cuts, target), target)
    diagram = first_diagram(found, swept(found.priced, rng.permutation(8)))

    def sets_of(rows):
        return {frozenset(zip(edges.tails[row > 0], edges.heads[row > 0])) for row in uses[rows]}

    light = np.flatnonzero(uses @ edges.weights < target)
    assert sets_of(light) <= tours_in(diagram) <= sets_of(slice(None))
    costs = np.where(uses[light], low, high) @ uses.T
    possible = sets_of(light[costs[np.arange(len(light)), light] == costs.min(axis=1)])
    rest = after_round(diagram, diagram, 0)
    assert possible <= tours_in(rest) and (rest.arcs < diagram.arcs or len(light) < 2 * len(possible))

    # Where the weights are a cut's counts, its slack alone decides which tours are dropped.
    edges.weights = counts(cuts[0], edges.tails, edges.heads)
    dual = Dual(np.zeros(8, int), np.array([0]), np.array([1]), np.empty(0), False)
    target = int((uses @ edges.weights).min()) + 1
    tight = Reduced(ranges, priced_for(edges, dual, cuts, target), target)
    diagram = first_diagram(tight, swept(tight.priced, rng.permutation(8)))
    assert sets_of(uses @ edges.weights < target) <= tours_in(diagram)


def test_the_slack_of_real_combs_drops_only_heavy_tours():
    combs = saved = 0
    for seed in range(6):
        scenarios, run = scenarios_of(40, seed, "1.03"), Run()
        guesser = Guesser(scenarios)
        proof = Averaging(
            scenarios, guesser, guesser.best_in(guesser.low, [scenarios.tour], run, 200), run
        ).reduction(run)
        found = reduced(scenarios, Fields(proof), list(proof["references"]))
        order, uncounted = (
            sweep_order(found.priced, 1, 4, run),
            found.priced._replace(cuts=[], multipliers=np.empty(0, int)),
        )
        fewer, more = swept(found.priced, order), swept(uncounted, order)
        assert first_diagram(found, fewer).arcs == first_diagram(found, more).arcs
        combs += sum(len(cut) > 1 for cut in found.priced.cuts)
        saved += sum(len(one.sources) - len(other.sources) for one, other in zip(more, fewer))
    assert combs > 5 and saved > 0
