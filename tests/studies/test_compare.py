import csv
import json
import math
import shutil
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import prsolve
from prsolve.core.plugins import solvers_for
from prsolve.studies.compare.scoring import Entry, Scoreboard

FIXED_COLUMNS = ["instance", "solver", "seed", "status", "objective", "bound", "gap", "seconds"]


def by_solver(records, instance=""):
    return {each.solver: each for each in records if instance in each.instance}


def test_rows_match_solve_and_the_findings_say_where_the_lp_proved_optimality(folder):
    comparison = prsolve.compare(folder, solvers="ckr-lp,isolating-cuts,flip", repeats=2, seed=5, jobs=1)
    assert len(comparison.rows) == 2 * 3 * 2
    for row in comparison.rows:
        alone = prsolve.solve(row.instance, solver=row.solver, seed=row.seed, threads=1)
        assert (row.status, row.objective, row.steps) == (alone.status, alone.objective, alone.steps)
        assert row.seed in (5, 6) and 0 < row.seconds_to_best <= row.seconds + 0.1

    planted, fractional = (by_solver(comparison.rows, name) for name in ("planted", "fractional"))
    assert (planted["ckr-lp"].integral, planted["ckr-lp"].proof, planted["ckr-lp"].gap) == (
        True,
        "verified",
        0,
    )
    assert (fractional["ckr-lp"].integral, fractional["ckr-lp"].bound) == (False, 150)
    # The heuristic's own bound is weaker: its gap is to the LP's.
    assert fractional["isolating-cuts"].gap == pytest.approx(1 - 150 / fractional["isolating-cuts"].objective)
    assert f"proved optimality on 1 of 2 instances ({folder / 'planted.stp'})" in comparison.findings[0]
    assert "integral on 1 and fractional on 1" in comparison.findings[0]
    assert all("as ckr-lp" in sentence for sentence in comparison.findings[1:])
    assert pd.DataFrame(comparison.rows).objective.sum() == sum(row.objective for row in comparison.rows)


def test_by_default_every_applicable_solver_runs(folder, cli, tmp_path):
    answer = cli(
        "compare", folder / "planted.stp", "--repeats", 1, "--jobs", 1, "--csv", tmp_path / "t.csv", "--json"
    )
    assert sorted(row["solver"] for row in answer["rows"]) == sorted(solvers_for("multiway"))
    table = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert list(table[0]) == list(answer["rows"][0]) and list(table[0])[:8] == FIXED_COLUMNS
    assert [int(row["objective"]) for row in table] == [row["objective"] for row in answer["rows"]]
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_python_objects_and_options_per_solver():
    graphs = {"ring": nx.cycle_graph(10), "clique": nx.complete_graph(4)}
    solvers = ["flip", "flip:init=alternating"]
    comparison = prsolve.compare(
        graphs, problem="maxcut", solvers=solvers, options={"init": "zeros"}, max_steps=0, jobs=1
    )
    best = {(each.instance, each.solver): each.best for each in comparison.summary}
    assert best == {
        **{("ring", "flip"): 0, ("ring", solvers[1]): 10},
        **{("clique", "flip"): 0, ("clique", solvers[1]): 4},
    }


def run(objective, seconds=2.0, bound=None, status="feasible", proof=None, trace=()):
    return {
        "status": status,
        "objective": objective,
        "bound": bound,
        "proof": proof,
        "seconds": seconds,
        "trace": trace,
    }


def board(maximize, runs, known=None, target_gap=0.0):
    entries = [Entry(solver, "heuristic", seed, record) for seed, (solver, record) in enumerate(runs)]
    return Scoreboard("x", {"problem": "p", "maximize": maximize, "known": known}, entries, target_gap)


def test_success_rate_and_time_to_99_percent():
    lucky = run(100, trace=[[0.1, 90, None], [0.5, 100, None], [1.5, 100, 120]])
    runs = [
        ("a", lucky),
        ("a", run(99)),
        ("a", run(90)),
        ("a", run(90)),
        ("b", run(100, 3.0)),
        ("c", run(80)),
    ]
    summary = by_solver(board(True, runs).summary)
    assert summary["a"].success_rate == 0.25
    assert 0.75 ** (summary["a"].seconds_to_99 / 2.0) == pytest.approx(0.01)
    assert (summary["a"].seconds_to_target, summary["a"].best, summary["a"].mean) == (0.5, 100, 94.75)
    assert (summary["b"].seconds_to_99, summary["c"].seconds_to_99) == (3.0, None)
    assert by_solver(board(True, runs, target_gap=0.01).summary)["a"].success_rate == 0.5
    known = {"value": 101, "rounding": 0.01, "optimal": True}
    assert not any(row.success for row in board(True, runs, known).rows)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_bound_that_a_solution_beats_counts_for_nothing(sign):
    huge = 10**17
    liar = run(sign * (huge + 1), bound=sign * (huge + 1), status="optimal", proof="numerical")
    honest = run(sign * huge, bound=sign * (huge - 5), proof="verified")
    scores = board(sign < 0, [("liar", liar), ("honest", honest)])
    assert [row.status for row in scores.rows] == ["invalid", "feasible"]
    assert (scores.bound, scores.proven) == (sign * (huge - 5), False)


@pytest.mark.parametrize(
    "text",
    [
        "fractional.stp,125\n",
        "instance,value\nfractional,125\nplanted,1\n",
        "\ufeffFile;Optimum\r\nelsewhere\\fractional.stp.gz;125,0\r\n",
        "file,problem,k,value,kind\nfractional.stp,maxcut,,1,optimal\nfractional.stp,multiway,5,2,optimal\n"
        "fractional.stp,multiway,6,3,lp-bound\nfractional.stp,multiway,6.0,125,best-known\nfractional.stp,,,170,\n",
    ],
)
def test_known_values(text, folder, write):
    comparison = prsolve.compare(
        folder / "fractional.stp", solvers="ckr-lp", repeats=1, known=write("k.csv", text)
    )
    (row,) = comparison.rows
    assert (row.known, row.success) == (125, False)
    assert row.gap_to_known == pytest.approx(row.objective / 125 - 1)
    assert "the known value 125 contradicts the verified bound 150" in comparison.findings[-1]


@pytest.mark.parametrize(("listed", "reached"), [("0.66666", True), ("0.666600", False), ("0.6", False)])
def test_a_known_value_is_as_exact_as_its_digits(listed, reached, write):
    points = write("points.csv", "x\n0\n0\n1\n")
    known = write("known.csv", f"points,{listed}\n")
    comparison = prsolve.compare(points, problem="kmeans", k=1, solvers="lloyd", repeats=1, known=known)
    assert (comparison.rows[0].objective, comparison.rows[0].success) == (pytest.approx(2 / 3), reached)


def test_a_folder_may_hold_other_files(folder, tmp_path, cli):
    shutil.copy(folder / "planted.stp", tmp_path)
    (tmp_path / "README.md").write_text("These are instances.\n")
    (tmp_path / "known.csv").write_text("planted,1\n")
    options = "--solvers", "flip", "--known", tmp_path / "known.csv", "--store", tmp_path / "store", "--json"
    prsolve.solve(folder / "planted.stp", output=tmp_path / "tool.csv")
    for _ in range(2):
        answer = cli("compare", tmp_path, "--samples", tmp_path / "tool.csv", *options)
        assert {Path(row["instance"]).name for row in answer["rows"]} == {"planted.stp"}
        assert len(answer["skipped"]) == 1 and "README.md" in answer["skipped"][0]


def test_a_store_is_extended_and_reopened(folder, tmp_path):
    store, path = tmp_path / "store", shutil.copy(folder / "planted.stp", tmp_path)
    first = prsolve.compare(path, solvers="flip", repeats=2, store=store)
    second = prsolve.compare(path, solvers="expansion,flip", repeats=3, store=store)
    assert [row.seconds for row in second.rows[3:5]] == [row.seconds for row in first.rows]
    assert prsolve.compare(store=store).rows == second.rows
    with pytest.raises(prsolve.InputError, match="its runs had time_limit 30.0, not 5.0"):
        prsolve.compare(path, solvers="flip", store=store, time_limit=5)

    shutil.copy(folder / "fractional.stp", path)
    changed = prsolve.compare(path, solvers="expansion", repeats=1, store=store)
    assert [row.objective for row in changed.rows] == [160]
    assert prsolve.compare(store=store).rows == changed.rows


def test_a_store_of_version_1_always_opens(cli, tmp_path):
    """The file follows the specification in docs/compare.md, and must never be changed."""
    answer = cli(
        "compare", "--store", Path(__file__).with_name("store-v1.jsonl"), "--html", tmp_path / "p", "--json"
    )
    assert [[row[key] for key in FIXED_COLUMNS[1:]] for row in answer["rows"]] == [
        ["gw-sdp", 0, "feasible", 96, 100, 0.04, 2.0],
        ["flip", 0, "feasible", 90, None, 0.1, 0.25],
        ["flip", 1, "crashed", None, None, None, None],
        ["annealer.csv", 0, "feasible", 98, None, 0.02, None],
    ]
    assert (answer["rows"][1]["seconds_to_best"], answer["rows"][1]["known"]) == (0.125, 98)
    assert "it was 8 times as fast as gw-sdp" in (tmp_path / "p").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1', '"version":2', "version 2; upgrade"),
        ("prsolve-compare", "other", "not a store"),
        ('"seconds":2.0', "seconds", "line 3: this record is damaged"),
        ('"objective":96', '"objective":"many"', "a record is damaged"),
    ],
)
def test_a_damaged_store_is_refused(old, new, message, write, cli):
    store = write("store", Path(__file__).with_name("store-v1.jsonl").read_text().replace(old, new))
    assert message in cli("compare", "--store", store, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--solvers", "two-opt"], "no solver 'two-opt' for multiway"),
        (["--solvers", "flip:best"], "SOLVER:KEY=VALUE"),
        (["--solvers", "flip:colour=red"], "has no option 'colour'"),
        (["--solvers", "flip", "--option", "colour=red"], "none of these solvers has an option 'colour'"),
        (["--solvers", "flip", "--backend", "highs"], "takes a backend"),
        (["--solvers", ""], "name a solver"),
        (["--repeats", 0], "repeats must be"),
        (["--jobs", 0], "at least 1"),
        (["--time-limit", math.nan], "above 0"),
        (["--target-gap", -1], "target gap"),
        (["--csv", "no/such/folder.csv"], "folder does not exist"),
        (["--known", "missing.csv"], "missing.csv"),
        (["missing.stp"], "missing.stp"),
    ],
)
def test_bad_usage_is_refused_before_any_run(arguments, message, folder, cli):
    assert message in cli("compare", folder, *arguments, status=2).stderr


def test_another_file_is_never_taken_for_a_store(folder, write, cli):
    precious = write("notes.txt", json.dumps({"my": "notes"}))
    assert "not a store" in cli("compare", folder, "--solvers", "flip", "--store", precious, status=2).stderr
    assert json.loads(precious.read_text()) == {"my": "notes"}
