import numpy as np
import pandas as pd
import pytest

import prsolve

MATRIX = [[0, 1.5, 9], [1.5, 0, 7], [9, 7, 0]]


@pytest.mark.parametrize(
    ("text", "centres"),
    [
        ("0 1.5 9\n1.5 0 7\n9 7 0\n", ["2"]),
        ("3\n0 1.5 9\n1.5 0 7\n9 7 0\n", ["2"]),
        ("a,b,c\n0,1.5,9\n1.5,0,7\n9,7,0\n", ["b"]),
        (",a,b,c\na,0,1.5,9\nb,1.5,0,7\nc,9,7,0\n", ["b"]),
        (";c;a;b\na;9;0;1,5\nb;7;1,5;0\nc;0;9;7\n", ["b"]),
        (",10,20,30\n10,0,1.5,9\n20,1.5,0,7\n30,9,7,0\n", ["20"]),
        ("from,a,b,c\na,-,1.5,9\nb,1.5,-,7\nc,9,7,-\n", ["b"]),
        ("a 0 1.5 9\nb 1.5 0 7\nc 9 7 0\n", ["b"]),
    ],
)
def test_matrices_as_people_save_them(text, centres, write):
    result = prsolve.solve(write("m.csv", text), problem="kmedian", k=1)
    assert (result.input.format, result.objective, result.solution.centers) == ("matrix", 8.5, centres)
    result.instance.write(path := write("copy.csv", ""))
    assert prsolve.read(path, problem="kmedian", k=1).digest == result.instance.digest


def test_arrays_and_frames():
    frame = pd.DataFrame(MATRIX, index=list("abc"), columns=list("abc"))
    assert prsolve.solve(frame, problem="kcenter", k=1).solution.centers == ["b"]
    assert prsolve.solve(np.array(MATRIX) / 3**0.5, problem="kcenter", k=1).objective == 7 / 3**0.5


def test_rows_are_clients_in_an_asymmetric_matrix():
    result = prsolve.solve([[0, 1, 9], [8, 0, 9], [8, 2, 0]], problem="kcenter", k=1)
    assert (result.objective, result.solution.centers) == (2, [1])


def test_a_row_of_opening_costs_means_facility_location(write):
    result = prsolve.solve(write("f.csv", ",north,south\nopening cost,5,0.5\na,1,9\nb,9,1\nc,2,3\n"))
    assert (result.problem, result.objective, result.solution.centers) == (
        "facility",
        9.5,
        ["north", "south"],
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 2\n1 0 -3\n2 3 0\n", "line 2: a distance is negative"),
        ("0 1 2\n1 0 x\n2 3 0\n", "line 2: the entry 'x' is not a number"),
        (",a,b\na,0,1\na,1,0\n", "line 3: the name 'a' occurs twice"),
    ],
)
def test_refusals_name_the_cause(text, cause, write):
    with pytest.raises(prsolve.InputError, match=cause):
        prsolve.read(write("m.txt", text), problem="kmedian", k=1, format="matrix")
