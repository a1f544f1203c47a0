"""Regret, cores and verdicts of tiny instances, against a listing of all solutions that uses none of the product."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.check.checker import Fields
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.rules import all_solutions
from prsolve.core.errors import Refused

SEEDS = int(os.environ.get("PRSOLVE_SEEDS", "3"))
UNCERTAINTIES = {
    "gamma": {"gamma": "1.5"},
    "error": {"error": "25%"},
    "large-error": {"error": "120%"},
    "absolute": {"error_abs": "1.5"},
    "ranges": {},
    "ranges-and-error": {"error": "10%"},
    "held": {"gamma": "2"},
    "held-error": {"error": "30%"},
}


@dataclass
class Case:
    problem: str
    rows: list
    """Of two names, a weight, lo, hi and whether it is held."""
    options: dict
    maximize: bool

    @classmethod
    def random(cls, problem, kind, rng, size):
        signed, model = problem != "multiway", problem in ("qubo", "ising")
        pairs = [pair for pair in combinations(range(size), 2) if rng.random() < 0.55]
        if problem == "multiway":
            pairs = sorted({*pairs, *((int(rng.integers(v)), v) for v in range(1, size))})
        pairs = pairs or [(0, 1)]
        if model:
            fields = rng.choice([0, 0.4, 1])
            pairs += [(v, v) for v in range(size) if rng.random() < fields]
            pairs += [pair[::-1] for pair in pairs if pair[0] != pair[1] and rng.random() < 0.15]
        rows = []
        for u, v in pairs:
            weight = int(rng.integers(1, 10)) * (int(rng.choice([-1, 1])) if signed else 1)
            below, above = rng.integers(0, 4, 2).tolist() if "ranges" in kind else (0, 0)
            low = weight - below if signed else max(weight - below, 0)
            held = low == weight + above if "ranges" in kind else "held" in kind and rng.random() < 0.4
            rows.append((f"v{u}", f"v{v}", weight, low, weight + above, held))
        maximize = problem == "maxcut" or (model and rng.random() < 0.3)
        return cls(problem, rows, UNCERTAINTIES[kind], maximize)

    @property
    def names(self):
        return sorted({name for row in self.rows for name in row[:2]})

    def read(self, path, kind):
        extra = slice(3, 5) if "ranges" in kind else slice(5, 6) if "held" in kind else slice(0)
        lines = [
            ("source", "target", "weight", "lo", "hi", "fixed"),
            *((*row[:5], int(row[5])) for row in self.rows),
        ]
        path.write_text("".join(",".join(map(str, (*line[:3], *line[extra]))) + "\n" for line in lines))
        options = {"terminals": "v0,v1,v2"} if self.problem == "multiway" else {}
        options |= {"maximize": True} if self.maximize and self.problem != "maxcut" else {}
        return prsolve.read(path, problem=self.problem, **options)

    def range_of(self, row):
        """In fortieths."""
        _, _, _, low, high, held = row
        if not held:
            gamma, amount = (Fraction(self.options.get(*each)) for each in (("gamma", 1), ("error_abs", 0)))
            error = Fraction(self.options.get("error", "0%")[:-1]) / 100
            low = min(low, gamma * low) - error * abs(low) - amount
            high = max(high, gamma * high) + error * abs(high) + amount
        return int(40 * (max(low, 0) if self.problem == "multiway" else low)), int(40 * high)

    def solutions(self):
        values = {"multiway": ("v0", "v1", "v2"), "ising": (-1, 1)}.get(self.problem, (0, 1))
        choices = [
            (name,) if self.problem == "multiway" and name in values else values for name in self.names
        ]
        return [dict(zip(self.names, each)) for each in product(*choices)]

    def factors(self, x):
        """What multiplies each weight in a cost to minimise."""
        if self.problem in ("multiway", "maxcut"):
            found = [x[u] != x[v] for u, v, *_ in self.rows]
        else:
            found = [x[u] if u == v else x[u] * x[v] for u, v, *_ in self.rows]
        return np.array(found, np.int64) * (-1 if self.maximize else 1)

    def items(self, x):
        if self.problem == "maxcut" or (
            self.problem == "ising" and all(row[0] != row[1] for row in self.rows)
        ):
            return {frozenset(row[:2]): x[row[0]] != x[row[1]] for row in self.rows}
        return x


def truth(case, own):
    """The regret, the worst share of the optimum at two corners, and the items of each possible optimum."""
    solutions, (low, high) = case.solutions(), np.array([case.range_of(row) for row in case.rows]).T
    table, mine = np.array([case.factors(x) for x in solutions]), case.factors(own)

    def most_lost(row):
        return np.maximum((row - table) * low, (row - table) * high).sum(axis=1)

    possible = []
    for x, row in zip(solutions, table):
        kindest = (
            np.where(row > table.min(axis=0), low, high)
            if case.problem != "multiway"
            else np.where(row, low, high)
        )
        if (table @ kindest).min() == row @ kindest:
            possible.append(case.items(x))
    corners = [np.where(mine > table[most_lost(mine).argmax()], high, low), low, high]
    shares = [Fraction(int(mine @ c - (table @ c).min()), abs(int((table @ c).min())) or 1) for c in corners]
    return Fraction(int(most_lost(mine).max()), 40), max(shares), possible


def keys(names):
    return {frozenset(name) if isinstance(name, list) else name for name in names}


def compare(case, result, complete):
    regret, share, possible = truth(case, result.solution)
    assert result.regret.lower == result.regret.upper == pytest.approx(float(regret), rel=1e-12)
    assert result.regret.share is None or result.regret.share >= float(share)
    own = case.items(result.solution)
    stable = {item for item in own if all(x[item] == own[item] for x in possible)}
    fragile = {item for item in own if len({x[item] for x in possible}) > 1}
    found = keys(result.core.stable), keys(result.core.fragile)
    assert found == (stable, fragile) if complete else found[0] <= stable and found[1] <= fragile
    assert result.verdict in ("not-resilient" if fragile else "resilient", *["undecided"] * (not complete))
    for name, value in result.replacements:
        assert isinstance(name, list) or (value != own[name] and any(x[name] == value for x in possible))
    assert not result.refusals and result.regret.proof == result.core.proof == "verified"
    verification = prsolve.verify(result.instance, json.loads(dumps(result.certificate)))
    assert verification, verification.reason
    assert Fraction(verification.claims["regret"]["upper"]) == regret
    assert len(verification.claims.get("core", {}).get("stable", ())) == len(found[0])


@pytest.mark.parametrize("kind", UNCERTAINTIES)
@pytest.mark.parametrize("problem", ["multiway", "maxcut", "qubo", "ising"])
@pytest.mark.parametrize("listing", [True, False], ids=["listing", "own-methods"])
def test_the_regret_is_exact_and_the_core_complete(problem, kind, listing, tmp_path, monkeypatch):
    if not listing:
        monkeypatch.setattr(all_solutions, "MAX_SOLUTIONS", 0)
    for seed in range(SEEDS):
        rng = np.random.default_rng([seed, len(kind), listing])
        case = Case.random(problem, kind, rng, int(rng.integers(4, 9)))
        result = prsolve.certify(case.read(tmp_path / "edges.csv", kind), **case.options, draws=0, threads=1)
        complete = listing or problem != "multiway"
        compare(case, result, complete)
        assert result.stopped == "settled" or not complete


@pytest.mark.parametrize("kind", ["gamma", "absolute", "ranges-and-error", "held-error"])
@pytest.mark.parametrize("problem", ["multiway", "maxcut", "qubo", "ising"])
def test_the_regret_of_any_solution(problem, kind, tmp_path):
    for seed in range(SEEDS):
        rng = np.random.default_rng([seed, len(kind)])
        case = Case.random(problem, kind, rng, 6)
        own = case.solutions()[rng.integers(len(case.solutions()))]
        result = prsolve.certify(
            case.read(tmp_path / "edges.csv", kind), **case.options, solution=own, draws=0
        )
        assert case.items(result.solution) == case.items(own)
        compare(case, result, complete=False)


@pytest.mark.parametrize("kind", ["gamma", "held"])
@pytest.mark.parametrize("problem", ["maxcut", "qubo", "ising"])
def test_the_threshold_is_where_a_second_optimum_appears(problem, kind, tmp_path):
    for seed in range(3 * SEEDS):
        rng = np.random.default_rng([seed, 1])
        case = Case.random(problem, kind, rng, int(rng.integers(2, 7)))
        result = prsolve.certify(case.read(tmp_path / "edges.csv", kind))
        weights, held = (np.array([row[column] for row in case.rows]) for column in (2, 5))
        ratios = [np.inf]
        for x in case.solutions():
            if case.items(x) != case.items(result.solution):
                changes = (case.factors(x) - case.factors(result.solution)) * weights
                gain = -int(changes[(changes < 0) & ~held].sum())
                loss = int(changes.sum()) + gain
                ratios.append(Fraction(loss, gain) if gain else np.inf if loss else 1)
        assert (result.threshold.exact, result.proof) == (str(min(ratios)), "verified")


@pytest.mark.parametrize("kind", ["gamma", "absolute", "held-error"])
def test_anchors_are_stable_whatever_cuts_they_are_compared_with(kind, tmp_path):
    accepted = 0
    for seed in range(10 * SEEDS):
        rng = np.random.default_rng([seed, 2])
        case = Case.random("multiway", kind, rng, 7)
        instance = case.read(tmp_path / "edges.csv", kind)
        result = prsolve.certify(instance, **case.options, draws=0)
        own, vertex = {"solution": result.raw_solution}, rng.integers(instance.size)
        rivals = [own, *({"solution": cut} for cut, _ in result.alternatives[: rng.integers(3)])]
        evidence = {
            "kind": "stable",
            "vertices": [int(vertex)],
            "bonus": int(rng.integers(1, 30)),
            "against": rivals,
        }
        checker = MultiwayChecker.under(instance, Fields(own), result.uncertainty)
        with suppress(Refused):
            checker.check(Fields(evidence | own | {"proofs": [{"kind": "bound"}]}))
            assert result.stable[vertex]
            accepted += instance.pinned[vertex] < 0
    assert accepted
