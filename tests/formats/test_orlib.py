import pytest

import prsolve

PMED = " 4 5 1\n 1 2 1\n 2 3 2\n 3 4 3\n 4 1 50\n 2 1 10\n"
CAP = " 2 3\n capacity 7.\n 100 0.\n 5\n 1.25 9.\n 5\n 2 9\n 5\n 9 3\n"


def test_pmed_keeps_the_last_of_repeated_edges(write):
    result = prsolve.solve(write("pmed.txt", PMED))
    assert (result.problem, result.objective, result.input.repeated_edges_last_kept) == ("kmedian", 17, 1)
    assert prsolve.solve(write("pmed.txt", PMED), problem="kcenter", k=2).objective == 3


def test_cap_files_and_their_solutions(write):
    result = prsolve.certify(write("cap.txt", CAP), solution=write("cap.txt.opt", "0 0 1 13.25\n"))
    assert (result.problem, result.objective, result.audit.optimal) == ("facility", 13.25, True)


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (PMED.replace(" 3 4 3", " 3 5 3"), "pmed", "line 4: vertex 5"),
        (PMED.replace(" 2 1 10\n", ""), "pmed", "line 1: the header promises 5 edges"),
        (PMED.replace(" 4 5 1", " 5 5 1"), "pmed", "no path joins the vertices 1 and 5"),
        (PMED.replace(" 4 5 1", " 99999999 5 1"), "pmed", "more than the limit"),
        (PMED.replace("50", "-50"), "pmed", "line 5: a length is negative"),
        (CAP.replace(" 2 9", " 2 nan"), "cap", "line 7: the cost 'nan'"),
        (CAP.replace(" 2 3", " 2 999999999999"), "cap", "but the file has 15"),
    ],
)
def test_refusals_name_the_cause(text, name, cause, write):
    with pytest.raises(prsolve.InputError, match=cause):
        prsolve.read(write("in.txt", text), format=name)
