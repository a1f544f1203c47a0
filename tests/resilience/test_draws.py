"""Draws, against probabilities that can be worked out by hand."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import prsolve
from prsolve.problems.maxcut.resilience.cores import MaxCutCores
from prsolve.resilience import draws

PATH = nx.Graph([("a", "x", {"weight": 11}), ("x", "b", {"weight": 10}), ("b", "y", {"weight": 1})])


def certified(**options):
    return prsolve.certify(PATH, terminals=["a", "b"], error_abs=1, **options)


def test_the_shares_and_losses_match_uniform_weights(tmp_path):
    """x goes over to b when a weight from [9, 11] exceeds one from [10, 12]: one time in 8, by 1/3 on average."""
    result = certified(draws=400, seed=1, threads=1, output=tmp_path / "items.csv")
    found = json.loads(result.to_json())["draws"]
    kept, (low, high) = dict(found["kept"]), found["intervals"][1]
    assert (found["count"], found["proven"], kept["a"], kept["y"]) == (400, 400, 1, 1)
    assert low < min(kept["x"], 7 / 8) <= max(kept["x"], 7 / 8) < high < low + 0.08
    assert found["regret"]["mean"] == pytest.approx(1 / 24, abs=0.015)
    assert 0 < found["regret"]["p95"] < found["regret"]["max"] <= result.regret.upper == 1
    assert "y" in result.core.fragile, "its only weight can be 0, which no draw shows"
    row = list(csv.DictReader((tmp_path / "items.csv").open()))[1]
    assert (row["vertex"], row["status"], row["replacement"], float(row["kept"])) == (
        "x",
        "fragile",
        "b",
        kept["x"],
    )


def test_the_same_draws_are_made_anywhere(monkeypatch):
    here = certified(draws=30, threads=1).draws
    with ThreadPoolExecutor(1) as executor:
        assert certified(draws=30, scheduler=executor).draws.kept == here.kept
    monkeypatch.setattr(draws, "_SECONDS_TO_SPREAD", 0)
    assert certified(draws=30, threads=2).draws.regret.max == here.regret.max
    assert certified(draws=30, threads=1, seed=1).draws.regret.max != here.regret.max


def test_draws_are_made_unasked_only_while_items_are_undecided(monkeypatch):
    assert (certified().stopped, certified().draws) == ("settled", None)
    monkeypatch.setattr(MaxCutCores, "stable", lambda *_: iter(()))
    monkeypatch.setattr(MaxCutCores, "efforts", 1)
    glass = prsolve.generate("maxcut-torus", 64)
    result = prsolve.certify(glass, 1.1, threads=1)
    assert (result.stopped, result.draws.count) == ("no-method", 100) and result.shares.undecided > 0
    assert sum(share == 1 for _, share in result.draws.kept) > len(result.core.stable)
    assert prsolve.certify(glass, 1.1, draws=0).draws is None


def test_the_time_limit_is_named_as_the_reason_and_the_regret_still_has_a_bracket():
    result = prsolve.certify(prsolve.generate("maxcut-random", 400), error="5%", time_limit=1, threads=1)
    assert result.stopped == "time-limit" and result.regret.proof == "verified"
    assert 0 <= result.regret.lower < result.regret.upper < result.objective
    assert prsolve.verify(result.instance, result.certificate)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"draws": 5}, "something to draw"),
        ({"draws": -1, "gamma": 2}, "not be negative"),
        ({"sigma": 0.1}, "no coordinates"),
        ({"sigma": 0}, "above 0"),
    ],
)
def test_what_cannot_be_drawn(options, complaint):
    with pytest.raises(prsolve.InputError, match=complaint):
        prsolve.certify(PATH, terminals=["a", "b"], **options)


@pytest.mark.parametrize("family", ["maxcut-random", "multiway"])
def test_with_no_time_at_all_there_is_still_a_bracket(family):
    result = prsolve.certify(prsolve.generate(family, 60), error="15%", time_limit=1e-6)
    assert result.regret.proof == "verified" and prsolve.verify(result.instance, result.certificate)
