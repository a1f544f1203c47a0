"""Every objective, bound, verdict and threshold on tiny instances, against a list of all tours."""

import json
import math
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.core.numbers import Rationals
from prsolve.problems.tsp.exact import engine as bounding
from prsolve.problems.tsp.from_data import from_matrix, from_points
from prsolve.problems.tsp.resilience import margins

SEEDS = range(6)


def symmetric(values):
    upper = np.triu(values, 1)
    return upper + upper.T


def ring(rng, n):
    angles = np.sort(rng.random(n)) * 2 * np.pi
    return np.c_[np.cos(angles), np.sin(angles)]


MATRICES = {
    "ties": lambda rng, n: rng.integers(1, 4, (n, n)),
    "zeros": lambda rng, n: rng.integers(0, 3, (n, n)) * rng.integers(0, 5, (n, n)),
    "spread": lambda rng, n: rng.integers(1, 100, (n, n)),
    "decimals": lambda rng, n: rng.integers(1, 10**8, (n, n)) / 10**6,
    "tiny": lambda rng, n: rng.integers(1, 50, (n, n)).astype(object) * Fraction(1, 10**9),
    "huge": lambda rng, n: 10**15 + rng.integers(0, 20, (n, n)),
    "forbidden": lambda rng, n: np.where(rng.random((n, n)) < 0.4, 10**15, rng.integers(1, 30, (n, n))),
    "wide": lambda rng, n: (
        rng.integers(1, 30, (n, n)).astype(object)
        * rng.choice([Fraction(1, 10**9), Fraction(10**15)], (n, n))
    ),
    "floats": lambda rng, n: rng.random((n, n)),
}
POINTS = {
    "EUC_2D": lambda rng, n: rng.integers(0, 12, (n, 2)),
    "ATT": lambda rng, n: ring(rng, n).round(2) * 100,
    "manhattan": lambda rng, n: rng.integers(0, 6, (n, 3)) / 10,
    "sqeuclidean": lambda rng, n: 10**9 + rng.integers(0, 40, (n, 2)) / 10,
    "euclidean": lambda rng, n: ring(rng, n) if n % 2 else rng.integers(0, 4, (n, 2)),
}


def true_distance(kind, one, other):
    """Independent of the product: decimals exactly, and roots to 60 digits."""
    gaps = [abs(Fraction(repr(a)) - Fraction(repr(b))) for a, b in zip(one, other)]
    if any(len(repr(abs(value))) > 16 for value in (*one, *other)):
        gaps = [abs(Fraction(a) - Fraction(b)) for a, b in zip(one, other)]
    squared = sum(gap * gap for gap in gaps)
    if kind in ("manhattan", "sqeuclidean"):
        return sum(gaps) if kind == "manhattan" else squared
    squared /= 10 if kind == "ATT" else 1
    with localcontext(prec=60):
        root = Fraction((Decimal(squared.numerator) / squared.denominator).sqrt())
    return (
        root
        if kind == "euclidean"
        else math.ceil(root)
        if kind == "ATT"
        else math.floor(root + Fraction(1, 2))
    )


class Truth:
    def __init__(self, kind, seed):
        rng = np.random.default_rng([seed, len(kind), ord(kind[0])])
        n = 4 + seed % 4
        path = rng.permutation(n)
        fixed = np.array([path[:2], path[n - 2 :]][: rng.integers(1, 3)]) if seed % 3 == 2 else None
        if kind in MATRICES:
            entries = Rationals.of(symmetric(MATRICES[kind](rng, n)))
            self.instance = from_matrix(entries, fixed=fixed)
            self.lengths = {pair: entries.value(pair) for pair in combinations(range(n), 2)}
        else:
            points = POINTS[kind](rng, n).astype(float)
            self.instance = from_points(points, kind, fixed=fixed)
            self.lengths = {
                (a, b): Fraction(true_distance(kind, points[a].tolist(), points[b].tolist()))
                for a, b in combinations(range(n), 2)
            }
        needed = set() if fixed is None else {tuple(sorted(edge)) for edge in fixed.tolist()}
        tours = {self.edges((0, *rest)) for rest in permutations(range(1, n))}
        self.tours = [tour for tour in tours if needed <= tour]
        best = min(self.tours, key=self.length)
        self.optimum, self.threshold = self.length(best), self.margin(best)

    @staticmethod
    def edges(tour):
        return frozenset(tuple(sorted((int(a), int(b)))) for a, b in zip(tour, [*tour[1:], tour[0]]))

    def length(self, edges):
        return sum(self.lengths[edge] for edge in edges)

    def margin(self, tour):
        pairs = [
            (self.length(rival - tour), self.length(tour - rival)) for rival in self.tours if rival != tour
        ]
        return min(
            (loss / gain if gain else math.inf if loss else 1 for loss, gain in pairs), default=math.inf
        )


@pytest.fixture
def without_enumeration(monkeypatch):
    """Tiny instances then take the same path as large ones."""
    monkeypatch.setattr(bounding, "MAX_ENUMERATED", 0)
    monkeypatch.setattr(margins, "MAX_ENUMERATED", 0)


def verified_claims(truth, result):
    verification = prsolve.verify(truth.instance, json.loads(dumps(result.certificate)))
    assert verification.valid, verification.reason
    claims, slack = verification.claims, Fraction(1, 10**50)
    if "bound" in claims:
        assert Fraction(claims.bound) <= truth.optimum * (1 + truth.instance.tolerance / 10**5)
    if "threshold" in claims:
        lower, upper = (math.inf if text == "inf" else Fraction(text) for text in claims.threshold.values())
        assert lower - slack <= truth.threshold <= upper + slack
    return claims


@pytest.mark.parametrize("kind", [*MATRICES, *POINTS])
def test_objectives_and_bounds(kind, without_enumeration):
    for seed in SEEDS:
        truth = Truth(kind, seed)
        for solver in ("auto", "exact", "held-karp", "subtour-lp", "lin-kernighan", "or-opt", "two-opt"):
            result = prsolve.solve(truth.instance, solver=solver, seed=seed, time_limit=5)
            tour = truth.edges(result.raw_solution)
            assert tour in truth.tours
            assert result.objective == pytest.approx(float(truth.length(tour)), rel=1e-13)
            verified_claims(truth, result)
            if result.status == "optimal":
                assert truth.length(tour) <= truth.optimum * (1 + truth.instance.tolerance)
            if solver in ("auto", "exact") and kind not in ("huge", "forbidden"):
                assert (result.status, result.proof) == ("optimal", "verified")


@pytest.mark.parametrize("kind", [*MATRICES, *POINTS])
def test_verdicts(kind, without_enumeration):
    for seed in SEEDS:
        truth = Truth(kind, seed)
        at_threshold = [truth.threshold] if truth.instance.exact and truth.threshold < math.inf else []
        for gamma in (Fraction(1), Fraction(11, 10), *at_threshold):
            for solver in ("auto", "two-opt"):
                result = prsolve.certify(truth.instance, gamma, solver=solver, seed=seed, time_limit=5)
                expected = "resilient" if gamma < truth.threshold - Fraction(1, 10**50) else "not-resilient"
                assert verified_claims(truth, result).get("verdict", "undecided") == result.verdict
                assert result.verdict in (expected, "undecided")
                if solver == "auto" and abs(gamma - truth.threshold) > 1e-6:
                    assert result.verdict == expected
                if result.verdict == "not-resilient":
                    assert result.witness.rival_cost <= result.witness.cost * (1 + 1e-14)
                    assert result.witness.factor == pytest.approx(float(gamma)) or result.witness.factor == 1


@pytest.mark.parametrize("kind", [*MATRICES, *POINTS])
def test_thresholds(kind):
    for seed in SEEDS:
        truth = Truth(kind, seed)
        result = prsolve.certify(truth.instance, seed=seed, time_limit=5)
        verified_claims(truth, result)
        assert (result.status, result.proof) == ("optimal", "verified")
        if truth.instance.exact:
            assert result.threshold.exact == str(truth.threshold)
        else:
            expected = pytest.approx(float(truth.threshold), rel=1e-8)
            assert (result.threshold.lower, result.threshold.upper) == (expected, expected)


@pytest.mark.parametrize("kind", ["spread", "zeros", "euclidean"])
def test_an_audited_tour_is_never_flattered(kind):
    for seed in (0, 1, 3, 7):
        truth = Truth(kind, seed)
        tour = np.random.default_rng(seed).permutation(truth.instance.size)
        result = prsolve.certify(truth.instance, 1.2, solution=truth.instance.describe(tour))
        verified_claims(truth, result)
        assert result.audit.optimal == (
            truth.length(truth.edges(tour)) <= truth.optimum * (1 + Fraction(1, 10**12))
        )
