"""Optimum, regret and core of every kind of route, against a list of all routes that uses none of the product."""

import json
import math
import os
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.problems.tsp.resilience import listing

SEEDS = int(os.environ.get("PRSOLVE_SEEDS", "1"))
ROUTES = [
    "tour",
    "one-way",
    "missing",
    "one-way missing",
    "path",
    "path first",
    "one-way path last",
    "missing path first last",
    "one-way missing path first last",
]
UNCERTAINTIES = {
    "gamma": {"gamma": "1.3"},
    "ties": {"gamma": "1"},
    "error": {"error": "15%"},
    "large-error": {"error": "110%"},
    "absolute": {"error_abs": "2.5"},
    "ranges": {},
    "ranges-and-error": {"error": "10%"},
    "held": {"error": "25%"},
}


class Case:
    def __init__(self, route, uncertainty, seed, size=None):
        rng, words = np.random.default_rng([seed, len(route), len(uncertainty)]), route.split()
        self.size = n = size or int(rng.integers(4, 8))
        self.one_way, self.path = "one-way" in words, "path" in words
        table = rng.integers(0, rng.choice([4, 12, 30]), (n, n)).astype(float)
        table[rng.random((n, n)) < 0.3 * ("missing" in words)] = np.inf
        table = table if self.one_way else np.triu(table, 1) + np.triu(table, 1).T
        if self.one_way and n > 1:
            table[0, 1], table[1, 0] = 3, 5
        np.fill_diagonal(table, 0)
        self.table, self.asked = table, UNCERTAINTIES[uncertainty]
        self.options = {"path": self.path} | {
            end: at for end, at in (("first", 1 % n), ("last", 0)) if end in words
        }
        pairs = [
            pair for pair in permutations(range(n), 2) if table[pair] < np.inf and self.leg(*pair) == pair
        ]
        chosen = [pair for pair in pairs if rng.random() < 0.5] or pairs
        self.ranges = {pair: (Fraction(table[pair]),) * 2 for pair in pairs}
        self.held = chosen if uncertainty == "held" else []
        if "ranges" in uncertainty:
            for pair in chosen:
                low, high = self.ranges[pair]
                self.ranges[pair] = (
                    max(low - Fraction(int(rng.integers(7)), 2), 0),
                    high + int(rng.integers(1, 4)),
                )
            self.options["ranges"] = [(*pair, *self.ranges[pair]) for pair in chosen]
        if self.held:
            self.options["hold"] = self.held
        orders = (order for order in permutations(range(n)) if self.path or not order[0])
        ends = (self.options.get("first"), self.options.get("last"))
        orders = (order for order in orders if ends[0] in (None, order[0]) and ends[1] in (None, order[-1]))
        self.routes = list({legs for legs in map(self.legs, orders) if legs <= self.ranges.keys()})

    def leg(self, tail, head):
        return (tail, head) if self.one_way or tail < head else (head, tail)

    def legs(self, order):
        return frozenset(map(self.leg, order, order[1:] if self.path else [*order[1:], order[0]]))

    def length(self, legs):
        return sum(self.table[leg] for leg in legs)

    def ends(self, leg):
        (low, high), asked = self.ranges[leg], self.asked
        error, amount = Fraction(asked.get("error", "0%")[:-1]) / 100, Fraction(asked.get("error_abs", 0))
        if leg in self.held:
            return low, high
        return max(low * (1 - error) - amount, 0), high * (Fraction(asked.get("gamma", 1)) + error) + amount

    def possible_optima_and_regret(self, reported):
        legs = list(self.ranges)
        low, high = (np.array([[int(200 * end) for end in self.ends(leg)] for leg in legs])).T
        uses = np.array([[leg in route for leg in legs] for route in self.routes])
        costs = np.where(uses, low, high).astype(float) @ uses.T
        worst = uses @ np.where([leg in reported for leg in legs], high, low)
        possible = [route for route, wins in zip(self.routes, costs.diagonal() == costs.min(axis=1)) if wins]
        return possible, Fraction(int(worst[self.routes.index(reported)] - worst.min()), 200)

    def read(self):
        return prsolve.read(self.table, problem="tsp", format="matrix", **self.options)


def verified(instance, result):
    verification = prsolve.verify(instance, json.loads(dumps(result.certificate)))
    assert verification.valid, verification.reason
    return verification.claims


@pytest.mark.parametrize("route", ROUTES)
def test_every_solver(route):
    for seed in range(3 * SEEDS):
        case = Case(route, "gamma", seed)
        instance = case.read()
        for solver in ("auto", "exact", "held-karp", "subtour-lp", "lin-kernighan", "or-opt", "two-opt"):
            result = prsolve.solve(instance, solver=solver, seed=seed, time_limit=5)
            claims = verified(instance, result)
            if not case.routes:
                assert (result.status, result.proof, claims["status"]) == (
                    "infeasible",
                    "verified",
                    "infeasible",
                )
                continue
            optimum, legs = min(map(case.length, case.routes)), case.legs(result.solution)
            assert legs in case.routes and result.objective == case.length(legs) >= optimum >= (
                result.bound or 0
            )
            assert case.options.get("first", result.solution[0]) == result.solution[0]
            assert case.options.get("last", result.solution[-1]) == result.solution[-1]
            if solver in ("auto", "exact"):
                assert (result.status, result.proof, result.objective) == ("optimal", "verified", optimum)


def compare_core(case, complete=True, **options):
    instance = case.read()
    result = prsolve.certify(instance, **case.asked, draws=5, time_limit=10, **options)
    claims, reported = verified(instance, result), case.legs(result.solution)
    possible, regret = case.possible_optima_and_regret(reported)
    assert Fraction(claims["regret"]["lower"]) == regret == Fraction(claims["regret"]["upper"])
    assert result.draws.regret.max <= regret + 1e-9 and result.draws.proven == 5
    stable, fragile = ({case.leg(*leg) for leg in result.core[key]} for key in ("stable", "fragile"))
    always, ever = frozenset.intersection(*possible) & reported, frozenset.union(*possible) & reported
    assert list(map(len, claims.get("core", {1: [], 2: []}).values())) == [len(stable), len(fragile)]
    assert stable <= always and fragile <= ever - always
    assert not complete or (stable, fragile) == (always, ever - always)
    if "solution" not in options and (complete or result.verdict != "undecided"):
        assert result.verdict == ("resilient" if possible == [reported] else "not-resilient")
    assert all(case.legs(instance.describe(other)) in possible for other, _ in result.alternatives)
    return len(fragile)


@pytest.mark.parametrize("uncertainty", UNCERTAINTIES)
@pytest.mark.parametrize("route", ROUTES)
def test_the_regret_is_exact_and_the_core_complete(route, uncertainty):
    for seed in range(SEEDS):
        if (case := Case(route, uncertainty, seed)).routes:
            compare_core(case)


@pytest.mark.parametrize("uncertainty", ["gamma", "absolute", "held"])
def test_without_a_sweep_fragile_legs_come_from_solves(uncertainty, monkeypatch):
    monkeypatch.setattr(listing, "MAX_SWEPT", 0)
    cases = [Case(route, uncertainty, seed) for route in ROUTES[:2] for seed in range(3 * SEEDS)]
    assert sum(compare_core(case, complete=False) for case in cases if case.routes) > 0


@pytest.mark.parametrize("route", ["tour", "one-way path"])
def test_the_users_own_route(route):
    for seed in range(SEEDS):
        case = Case(route, "error", seed)
        compare_core(case, solution=list(range(case.size)))


@pytest.mark.parametrize("route", ["one-way", "path first last", "missing"])
def test_thresholds(route):
    for case in filter(
        lambda case: len(case.routes) > 1, (Case(route, "gamma", seed) for seed in range(2 * SEEDS))
    ):
        best = min(case.routes, key=case.length)
        pairs = [
            (int(case.length(each - best)), int(case.length(best - each)))
            for each in case.routes
            if each != best
        ]
        threshold = min(Fraction(loss, gain) if gain else math.inf if loss else 1 for loss, gain in pairs)
        assert prsolve.certify(case.read()).threshold.exact == str(threshold)


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("route", ["one-way", "path", "one-way path first"])
def test_the_smallest_routes(route, size):
    case = Case(route, "error", 0, size)
    result = prsolve.certify(case.read(), error="10%")
    assert result.objective == min(map(case.length, case.routes), default=0) and result.stopped == "settled"
    verified(result.instance, result)


@pytest.mark.parametrize(
    "options", [{}, {"path": True}, {"first": 2, "last": 5}, {"hold": [(0, 1), (2, 3), (4, 5)]}]
)
def test_irrational_lengths(options):
    for seed in range(SEEDS):
        points = np.random.default_rng(seed).random((7, 2))
        case = Case("path" * ("path" in options or "last" in options) or "tour", "error", seed, 7)
        case.table = np.linalg.norm(points[:, None] - points, axis=2)
        result = prsolve.certify(points, error="15%", problem="tsp", **options)
        verified(result.instance, result)
        if "last" in options:
            case.routes = [case.legs((2, *rest, 5)) for rest in permutations((0, 1, 3, 4, 6))]

        def cost(legs, error, case=case):
            return sum(case.table[leg] * (1 if leg in options.get("hold", ()) else 1 + error) for leg in legs)

        def lead(one, other):
            return max(cost(one - other, 0.15) - cost(other - one, -0.15), 0)

        reported = case.legs(result.solution)
        near = [route for route in case.routes if route == reported or lead(reported, route)]
        possible = [x for x in near if all(cost(x - y, -0.15) <= cost(y - x, 0.15) for y in near)]
        assert {case.leg(*leg) for leg in result.core.stable} == frozenset.intersection(*possible)
        assert not result.shares["undecided"]
        regret = pytest.approx(max(lead(reported, route) for route in near), abs=1e-8)
        assert (result.regret.lower, result.regret.upper) == (regret, regret)


def test_the_petersen_graph_has_a_path_and_no_tour():
    import networkx

    graph = networkx.petersen_graph()
    result = prsolve.solve(graph, problem="tsp")
    assert (result.status, result.proof) == ("infeasible", "verified")
    assert verified(result.instance, result) == {"status": "infeasible"}
    assert prsolve.solve(graph, problem="tsp", path=True).objective == 9
    revisiting = prsolve.solve(graph, problem="tsp", distance="shortest-path")
    walk = revisiting.details.walk
    assert revisiting.objective == 11 == len(walk) - 1 and all(map(graph.has_edge, walk, walk[1:]))


def test_a_large_tour_gets_a_verified_bracket_without_a_matrix():
    instance = prsolve.generate("tsp-uniform", 3000)
    result = prsolve.certify(instance, error_abs="0.001", time_limit=3, draws=0)
    assert 0 < result.regret.lower <= result.regret.upper < 0.15 * result.objective
    assert Fraction(verified(instance, result)["regret"]["upper"]) == pytest.approx(result.regret.upper)


def test_noise_on_the_coordinates():
    square = np.array([(0, 0), (1, 0), (2, 0), (2, 9), (1, 9), (0, 9)], float)
    small, large = (
        prsolve.certify(square, problem="tsp", sigma=sigma, draws=20).draws for sigma in (0.001, 3)
    )
    assert (small.proven, small.regret.max) == (20, 0) and large.regret.mean > 0
