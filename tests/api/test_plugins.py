"""A package from outside brings a solver and a problem, and the command line uses both."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import prsolve
from prsolve.core.errors import WrongAnswer
from prsolve.core.solver import Outcome
from prsolve.resilience.ledger import Ledger

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    shutil.copytree(ROOT / "docs/example-plugin", folder / "source")
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, folder / "site", folder / "source"], check=True)
    broken = folder / "site/broken-1.dist-info"
    broken.mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text("[prsolve.formats]\nbroken = missing_module:FORMAT\n")

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(folder / "site")}
        command = [sys.executable, "-m", "prsolve", *arguments, "--json"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        assert "the plugin broken failed to load" in done.stderr or arguments[0] == "verify"
        return json.loads(done.stdout)

    return run


def test_a_new_solver(run):
    answer = run("solve", ROOT / "instances/fractional.stp", "--solver", "one-label", "--option", "label=1")
    assert (answer["objective"], answer["status"], answer["solution"]["5"]) == (8, "feasible", "2")


def test_a_new_problem(run, write):
    answer = run("solve", write("star.txt", "a b\na c\na d\nd e\n"), "--problem", "cover")
    assert (answer["objective"], answer["bound"], answer["proof"]) == (2, 2, "verified")
    assert "a" in answer["solution"]


def test_scenarios_give_a_new_problem_regret_and_a_core(run, write, tmp_path):
    star, proof = write("star.txt", "a b\na c\na d\nd e\n"), tmp_path / "proof.json"
    answer = run("certify", star, "--problem", "cover", "--error", "10%", "--certificate", proof)
    assert answer["core"] == {"stable": ["a", "b", "c"], "fragile": ["d", "e"], "proof": "verified"}
    assert (answer["verdict"], answer["regret"]["lower"], answer["regret"]["upper"]) == (
        "not-resilient",
        0.2,
        0.2,
    )
    assert run("verify", star, proof)["valid"]


def test_new_solvers_and_problems_are_smoothed(run, write):
    quick = "--phi", "2", "--repeats", "2", "--jobs", "1"
    rows = run("smooth", write("star.txt", "a b\na c\na d\nd e\n"), "--problem", "cover", *quick)["rows"]
    assert [row["status"] for row in rows] == ["converged"] * 2
    assert 1 < rows[0]["objective"] != rows[1]["objective"] < 4
    answer = run("smooth", ROOT / "instances/fractional.stp", "--solver", "one-label", *quick)
    assert answer["summary"][0]["ratio"] >= 1 and "does not count its steps" in answer["findings"][0]


def test_a_wrong_solver_is_caught(no_refused_evidence):
    instance = prsolve.generate("multiway", 12)
    best = prsolve.solve(instance)
    worse = best.raw_solution.copy()
    worse[-1] = (worse[-1] + 1) % 3
    with pytest.raises(WrongAnswer, match="infeasible"):
        Ledger(instance, Outcome(best.raw_solution * 0))
    with pytest.raises(WrongAnswer, match="beaten by its own solution"):
        Ledger(instance, Outcome(worse, bound=10**6))
    evidence = best.certificate["evidence"][0]
    assert not Ledger(instance, Outcome(worse, (evidence,))).known.optimal
    assert Ledger(instance, Outcome(worse, ({**evidence, "unit": 10**6},))).known.bound is None
    assert "exceeds its edge's weight" in no_refused_evidence.pop()
