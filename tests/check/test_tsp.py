import json
import random
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree

import prsolve
from prsolve.check.certificate import dumps
from prsolve.check.checker import Fields
from prsolve.check.rounding import exact_sum
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.cuts import counts, is_valid, least_count
from prsolve.check.tsp.duals import Dual, Edges, in_range
from prsolve.check.tsp.lengths import Weights
from prsolve.check.tsp.one_tree import Row, one_tree_bound, row_total
from prsolve.core.distances import DISTANCES
from prsolve.core.errors import Refused
from prsolve.core.numbers import Rationals
from prsolve.problems.tsp.from_data import from_matrix, from_points
from prsolve.problems.tsp.relaxations import separation
from tests.mutation import mutated


def prism():
    """Three tours tie at 10, and the subtour LP gives 9."""
    lengths = np.full((6, 6), 10)
    lengths[:3, :3] = lengths[3:, 3:] = 2
    lengths[np.arange(6), np.arange(6) - 3] = 1
    return from_matrix(Rationals.of(lengths))


def facts(instance, tour, evidence):
    return TspChecker(instance, Fields({"solution": np.array(tour)}), None).check(Fields(evidence))


def plain(certificate):
    return json.loads(dumps(certificate))


def test_sums_are_exact():
    assert exact_sum(np.full(1000, -(2**62) + 1)) == 1000 * (1 - 2**62)
    assert exact_sum(np.array([1e100, 1e-100, 0.1, 0.0])) == Fraction(1e100) + Fraction(1e-100) + Fraction(
        0.1
    )


@pytest.mark.parametrize("distance", DISTANCES)
def test_boxes_miss_no_shortcut(distance, monkeypatch):
    rng, size = np.random.default_rng(0), 301
    points = rng.uniform(-80, 80, (size, DISTANCES[distance].dimensions or 3))
    instance, cities = from_points(points.round(3), distance), np.arange(size)
    weights = Weights(instance, rng.permutation(size), Fraction(4), Fraction(1, 3))
    matrix = weights.between(cities[:, None], cities)
    typical = int(np.quantile(matrix, 0.02))
    potentials, links = rng.integers(-typical, typical, size) // 2, rng.integers(0, typical, size - 2)
    row = Row(potentials, rng.permutation(size), links)
    boxed = one_tree_bound(weights, row)
    monkeypatch.setattr("prsolve.check.tsp.one_tree._FEW_CITIES", size)
    assert boxed == one_tree_bound(weights, row) < row_total(weights, row)


@pytest.mark.parametrize("size", range(4, 12))
def test_no_row_beats_the_least_one_tree(size):
    rng, cities = np.random.default_rng(size), np.arange(size)
    weights = Weights(from_points(rng.integers(0, 30, (size, 2)), "EUC_2D"), cities, Fraction(1))
    for _ in range(100):
        row = Row(rng.integers(0, 9, size), rng.permutation(size), rng.integers(5, 25, size - 2))
        matrix = weights.between(cities[:, None], cities) + row.potentials[:, None] + row.potentials + 1
        special, rest = row.order[0], row.order[1:]
        tree = (
            minimum_spanning_tree(matrix[np.ix_(rest, rest)]).sum() + np.sort(matrix[special, rest])[:2].sum()
        )
        assert one_tree_bound(weights, row) <= tree - size - 2 * row.potentials.sum()


def random_cut(rng, size, dominoes):
    parts = rng.choice(3, (dominoes, size), p=[0.7, 0.15, 0.15])
    return np.vstack([rng.random(size) < 0.5, parts]).astype(np.int8)


def test_every_tour_satisfies_every_accepted_cut_and_some_just_do():
    rng, slacks = np.random.default_rng(0), []
    tours = np.array([(0, *rest) for rest in permutations(range(1, 7))])
    for _ in range(2000):
        if is_valid(cut := random_cut(rng, 7, rng.choice([0, 1, 2, 3, 3, 3, 5]))):
            totals = counts(cut, tours.ravel(), np.roll(tours, 1, axis=1).ravel()).reshape(-1, 7).sum(axis=1)
            slacks.append((len(cut), totals.min() - least_count(cut)))
    assert min(slack for _, slack in slacks) == 0 and {(1, 0), (2, 0), (4, 0)} <= set(slacks)


@pytest.mark.parametrize("size", [20, 140])
def test_reduced_weights_are_exact_for_few_and_for_many_edges(size):
    rng = np.random.default_rng(size)
    edges = Edges(Weights(from_points(rng.random((size, 2))), np.arange(size), Fraction(2**40)))
    cuts, amounts = [random_cut(rng, size, dominoes) for dominoes in (0, 3, 5) * 3], rng.integers(0, 2**50, 9)
    dual = Dual(rng.integers(-(2**53), 2**53, size), np.arange(9), amounts, np.empty(0, int), False)
    expected = edges.weights - dual.potentials[edges.tails] - dual.potentials[edges.heads]
    expected -= amounts @ np.array([counts(cut, edges.tails, edges.heads) for cut in cuts])
    assert edges.are_few == (size == 20)
    for _ in range(2):
        assert (edges.price(dual, cuts, [], edges.forced, ~edges.forced)[1] == expected).all()


def test_a_dual_bounds_the_tours_on_its_side_of_a_border():
    rng, tours = np.random.default_rng(0), np.array([(0, *rest) for rest in permutations(range(1, 7))])
    ends, cut = (tours.ravel(), np.roll(tours, 1, axis=1).ravel()), np.array([[0, 1, 1, 0, 1, 0, 0]], np.int8)
    crossings, raised = counts(cut, *ends).reshape(-1, 7).sum(axis=1), 0
    for _ in range(150):
        weights = Weights(from_points(rng.integers(0, 9, (7, 2)), "MAN_2D"), np.arange(7), Fraction(1))
        edges, lengths = Edges(weights), weights.between(*ends).reshape(-1, 7).sum(axis=1)
        dual = Dual(rng.integers(0, 4, 7), np.array([0]), rng.integers(-3, 4, 1), np.empty(0, int), False)
        for borders, kept in ({}, crossings > 0), ({0: False}, crossings == 2), ({0: True}, crossings > 2):
            if in_range(dual, [cut], borders):
                bound = edges.price(dual, [cut], [], edges.forced, ~edges.forced, borders)[0]
                assert bound <= lengths[kept].min()
                raised += bound > edges.price(dual, [cut], [], edges.forced, ~edges.forced)[0]
    assert raised


@pytest.fixture
def branched(monkeypatch):
    monkeypatch.setattr(separation, "_domino_parity", lambda *_: None)
    certificate = plain(prsolve.solve(prism(), solver="exact").certificate)
    assert len(certificate["evidence"][0]["nodes"]) > 1
    return certificate


def test_a_tree_must_be_whole_and_reach_its_target(branched):
    tour, (proof,) = branched["solution"], branched["evidence"]
    assert facts(prism(), tour, proof).bound == 10
    for change in (
        {"target": proof["target"] + int(proof["scale"])},
        {"nodes": proof["nodes"][:-1]},
        {"nodes": proof["nodes"][-1:]},
        {"nodes": []},
        {"nodes": [{**node, "ray": True} for node in proof["nodes"]], "target": 10**30},
        {
            "members": [0, 1, 2, 0, 3, 1, 4],
            "halves": [0, 0, 0, 0, 1, 0, 1],
            "set_sizes": [3, 2, 2],
            "cut_sizes": [3],
        },
    ):
        with pytest.raises(Refused):
            facts(prism(), tour, {**proof, **change})


def test_a_hidden_tie_on_zero_lengths_is_not_resilience():
    lengths = np.full((6, 6), 9)
    lengths[:4, :4] = 0
    lengths[[3, 4, 5], [4, 5, 0]] = lengths[[4, 5, 0], [3, 4, 5]] = 1
    instance = from_matrix(Rationals.of(lengths))
    row = {"potentials": [0] * 6, "order": [5, 0, 1, 2, 3, 4], "links": [0, 0, 0, 2], "penalty": 0}
    evidence = {"kind": "margin", "factor": 2, "scale": 1, "target": 6, **row}
    assert facts(instance, range(6), evidence).margin_at_least == 1
    assert prsolve.certify(instance).threshold.exact == "1"


@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        ({"kind": "rival", "solution": [5, 4, 3, 2, 1, 0]}, "same tour"),
        ({"kind": "rival", "solution": [0, 0, 1, 2, 3, 4]}, "repeats"),
        ({"kind": "twins", "cities": [0, 1]}, "not alike"),
        ({"kind": "twins", "cities": [1, 1]}, "two of"),
        ({"kind": "bound", "scale": "1/3", "target": 1}, "neither whole"),
        ({"kind": "margin", "factor": 10**40, "scale": "1/1024", "target": 1}, "too large"),
    ],
)
def test_refusals(evidence, reason):
    with pytest.raises(Refused, match=reason):
        facts(prism(), range(6), evidence)


def test_altered_certificates_never_prove_anything_false(branched):
    planted = prsolve.generate("tsp", 9, gamma="3/2")
    cases = [
        (prism(), branched, 10, 1),
        (prism(), plain(prsolve.solve(prism(), solver="exact").certificate), 10, 1),
        (planted, plain(prsolve.certify(planted, 1.2).certificate), prsolve.solve(planted).objective, 1.5),
    ]
    rng, refused = random.Random(0), 0
    for instance, certificate, optimum, threshold in cases:
        for _ in range(500):
            evidence = mutated(rng.choice(certificate["evidence"]), rng)
            try:
                found = facts(instance, certificate["solution"], evidence)
            except Refused:
                refused += 1
                continue
            assert (found.bound or 0) <= optimum
            assert found.margin_at_least <= threshold <= found.margin_at_most
            assert found.margin_above < threshold
    assert refused > 700


def test_a_scale_that_underflows_proves_nothing():
    instance = from_points(np.random.default_rng(0).random((5, 2)) * 1e-40)
    row = {"potentials": [0] * 5, "order": [0, 1, 2, 3, 4], "links": [0] * 3, "penalty": 0}
    with pytest.raises(Refused, match="not shown optimal"):
        facts(
            instance,
            range(5),
            {"kind": "margin", "factor": 9, "scale": Fraction(1, 2**1000), "target": 0, **row},
        )
