"""Another tool's solutions, in the shapes that tools write them."""

import json

import dimod
import numpy as np
import pandas as pd
import pytest

import prsolve

PATH = "4 3\n1 2 1\n2 3 10\n3 4 100\n"
"""The sides 0101 cut 111, and 0011 cut 10."""


def scored(sources, samples, **reading):
    comparison = prsolve.compare(sources, solvers=[], samples=samples, **{"problem": "maxcut", **reading})
    return comparison.rows


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rows.txt", "0 1 0 1\n0 0 1 1\n"),
        ("bits.txt", "0101\n0011\n"),
        ("spins.csv", "1,-1,1,-1\n1,1,-1,-1\n"),
        ("named.csv", "4,2,3,1,remark\n1,1,0,0,a\n1,0,1,0,b\n"),
        ("from-zero.csv", "3,1,2,0\n1,1,0,0\n1,0,1,0\n"),
        ("titled.csv", "x1;x2;x3;x4\r\n0;1;0;1\r\n0;0;1;1\r\n"),
        ("pandas.csv", ",1,2,3,4,energy,num_occurrences\n0,0,1,0,1,-999,1\n1,0,0,1,1,-999,1\n"),
        ("counts.csv", "bitstring,count\n0101,1\n0011,1\n"),
        ("lists.json", "[[0,1,0,1],[0,0,1,1]]"),
        ("bits.json", '["0101","0011"]'),
        ("records.jsonl", '{"solution":{"1":0,"2":1,"3":0,"4":1}}\n{"solution":[0,0,1,1]}\n'),
    ],
)
def test_files_of_several_samples(name, text, write):
    rows = scored(write("path.txt", PATH), write(name, text))
    assert [(row.solver, row.seed, row.objective, row.success) for row in rows] == [
        (name, 0, 111, True),
        (name, 1, 10, False),
    ]


def test_python_objects_and_arrays(write, tmp_path):
    path, sides = write("path.txt", PATH), np.array([[0, 1, 0, 1], [0, 0, 1, 1]])
    np.save(tmp_path / "sides.npy", sides)
    sample_set = dimod.SampleSet.from_samples((sides, list("1234")), "BINARY", energy=[0, 1])
    frame = pd.DataFrame(sides, columns=list("1234"))
    for samples in (sides, sides.tolist(), tmp_path / "sides.npy", sample_set, frame):
        assert [row.objective for row in scored(path, samples)] == [111, 10]
    assert [row.objective for row in scored(path, sides[0])] == [111]


def test_a_solution_that_prsolve_wrote(write, tmp_path):
    path = write("path.txt", PATH)
    result = prsolve.solve(path, problem="maxcut", solver="flip", output=tmp_path / "one.csv")
    tools = [tmp_path / "one.csv", write("two.json", result.to_json())]
    assert [(row.solver, row.objective) for row in scored(path, tools)] == [
        ("one.csv", 111),
        ("two.json", 111),
    ]


def test_counts_times_and_infeasible_samples(write):
    path = write("path.txt", PATH)
    samples = write("s.csv", "1,2,3,4,count,seconds\n0,1,0,1,1,2\n0,0,1,1,2,2\n0,7,1,1,1,2\n")
    comparison = prsolve.compare(path, problem="maxcut", solvers="flip", samples=samples, jobs=1)
    summary = comparison.summary[-1]
    assert (summary.runs, summary.failures, summary.success_rate) == (4, 1, 0.25)
    assert summary.seconds_to_99 == pytest.approx(2 * np.log(0.01) / np.log(0.75))
    assert comparison.rows[-1].status == "invalid" and "s.csv, line 4" in comparison.rows[-1].note


def test_samples_find_their_instances(write, tmp_path):
    paths = [write("path.txt", PATH), write("path_b.txt", PATH.replace("100", "200"))]
    (tmp_path / "tool").mkdir()
    for name in ("path.sol", "path_b.1.sol", "path_b.2.sol"):
        write(f"tool/{name}", "0\n1\n0\n1\n")
    assert [row.objective for row in scored(paths, tmp_path / "tool")] == [111, 211, 211]
    records = [{"instance": name, "solution": [0, 1, 0, 1]} for name in ("path_b", "absent", "path.txt")]
    assert [row.objective for row in scored(paths, write("all.json", json.dumps(records)))] == [111, 211]
    table = write("all.csv", "instance,sample\npath,0011\npath_b,0101\n")
    assert [row.objective for row in scored(paths, table)] == [10, 211]
    with pytest.raises(prsolve.InputError, match="say which instance"):
        scored(paths, write("unnamed.txt", "0101\n0011\n"))


def test_tours_and_clusterings(write):
    square = np.array([[0, 0], [0, 3], [4, 3], [4, 0]])
    tours = write("tours.txt", "0 1 2 3\n0 2 1 3\n0 1 1 3\n")
    assert [row.objective for row in scored(square, tours, problem="tsp")] == [14, 18, None]
    labels = write("labels.txt", "0 0 1 1\n0 1 1 0\n0 0 0 0\n")
    assert [row.objective for row in scored(square, labels, problem="kmeans", k=2)] == [9, 16, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0\n1\n0\n", "3 values, and 4 are needed"),
        ("0 2 0 2\n0 0 2 2\n", "line 1: .*must be 0 or 1"),
        ("1,2,3,4,seconds\n0,1,0,1,soon\n", "line 2: seconds must be a finite number"),
        ("1,2,3,4,count\n0,1,0,1,1e12\n", "at most 200000 samples"),
    ],
)
def test_a_file_with_no_usable_sample_is_refused(text, message, write):
    with pytest.raises(prsolve.InputError, match=f"samples.txt.*{message}"):
        scored(write("path.txt", PATH), write("samples.txt", text))
