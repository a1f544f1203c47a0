"""What `compare` says about resilience."""

import csv
import math

import pytest

import prsolve
from prsolve.studies.compare.resilience import Threshold


def test_thresholds_verdicts_and_cores_are_those_of_certify(folder, tmp_path, cli):
    outputs = "--store", tmp_path / "store", "--csv", tmp_path / "rows.csv", "--html", tmp_path / "page.html"
    arguments = "compare", folder, "--solvers", "ckr-lp", "--repeats", 1, "--jobs", 1, *outputs
    answer = cli(*arguments, "--gamma", "3,1.1", "--json")
    assert [row["gamma"] for row in answer["resilience"]] == [1.1, 3] * 2
    for row in answer["resilience"]:
        alone = prsolve.certify(row["instance"], row["gamma"], draws=0)
        assert (row["verdict"], row["regret_upper"]) == (alone.verdict, alone.regret.upper)
        assert (row["stable"], row["fragile"]) == (alone.shares.stable, alone.shares.fragile)
    fractional, planted = csv.DictReader((tmp_path / "rows.csv").read_text().splitlines())
    assert (fractional["threshold_upper"], planted["threshold_lower"], planted["threshold_upper"]) == tuple(
        "122"
    )
    assert (
        "fractional only where γ* ≤ 1. It was integral on the 1 instance with γ* ≥ 2."
        in answer["findings"][0]
    )
    assert "At γ = 1.1, of 2 instances: 1 not resilient, 1 resilient." in answer["findings"][1]
    assert "Each instance at its threshold" in (tmp_path / "page.html").read_text()
    assert cli("compare", "--store", tmp_path / "store", "--json")["resilience"] == answer["resilience"]
    assert "γ* = 2" in cli("compare", "--store", tmp_path / "store").stdout


def test_an_instance_with_no_rival_has_an_infinite_threshold(write, tmp_path):
    triangle = write("triangle.csv", "x,y\n0,0\n0,1\n1,0\n")
    prsolve.compare(triangle, problem="tsp", solvers="two-opt", jobs=1, store=tmp_path / "store")
    again = prsolve.compare(store=tmp_path / "store", html=tmp_path / "page.html")
    assert again.summary[0].threshold_lower == math.inf and "γ* = ∞" in again.listings()[0][0]


def test_the_thresholds_can_be_left_out(folder):
    rows = prsolve.compare(folder, solvers="flip", certify_time=0, jobs=1).rows
    assert {(row.threshold_lower, row.threshold_upper) for row in rows} == {(None, None)}


def test_a_bracket_is_rounded_outward():
    assert str(Threshold(1.99999, 2.00001)) == "γ* from 1.9999 to 2.0001"


@pytest.mark.parametrize("options", [{"gamma": [0.5]}, {"gamma": "x"}, {"gamma": 2, "certify_time": 0}])
def test_bad_factors_are_refused(options, folder):
    with pytest.raises(prsolve.InputError, match="gamma"):
        prsolve.compare(folder, **options)
