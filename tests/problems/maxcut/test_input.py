from fractions import Fraction
from itertools import product

import dimod
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import prsolve
from prsolve import InputError

Q = np.array([[-3, 2.5, 0, 1], [0, -1, -4, 0], [0, 0, 2, 0.25], [0, 0, 0, -0.5]])
ROWS = "".join(f"{i} {j} {Q[i, j]}\n" for i, j in zip(*np.nonzero(Q)))
FROM_ONE = "".join(f"{i + 1} {j + 1} {Q[i, j]}\n" for i, j in zip(*np.nonzero(Q)))
TERMS = {(int(i), int(j)): Q[i, j] for i, j in zip(*np.nonzero(Q))}


def energy(matrix, values, problem):
    values = np.array(values)
    linear = np.diag(matrix) @ values
    return values @ matrix @ values + (linear - np.trace(matrix) if problem == "ising" else 0)


def optimum(matrix, problem="qubo", best=min):
    levels = (0, 1) if problem == "qubo" else (-1, 1)
    return best(energy(matrix, values, problem) for values in product(levels, repeat=len(matrix)))


@pytest.mark.parametrize("problem", ["qubo", "ising"])
@pytest.mark.parametrize("maximize", [False, True])
def test_models_against_brute_force(problem, maximize, tmp_path):
    rng = np.random.default_rng(0)
    for size in [1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8]:
        matrix = rng.integers(-9, 10, (size, size)) * (rng.random((size, size)) < 0.6) / 4
        result = prsolve.solve(matrix, problem=problem, maximize=maximize)
        assert result.objective == result.bound == optimum(matrix, problem, max if maximize else min)
        assert energy(matrix, list(result.solution.values()), problem) == result.objective
        result.instance.write(tmp_path / "model")
        assert prsolve.read(tmp_path / "model", maximize=maximize).digest == result.instance.digest


@pytest.mark.parametrize(
    "model",
    [Q, Q.T, (Q + Q.T) / 2, Q.tolist(), sparse.csr_array(Q), TERMS, (TERMS, 0), pd.DataFrame(Q)],
    ids=lambda each: type(each).__name__,
)
def test_a_qubo_is_the_same_however_it_is_given(model):
    assert prsolve.read(model, problem="qubo").digest == prsolve.read(Q, problem="qubo").digest


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rows.txt", ROWS),
        ("rows.csv", "i,j,q\r\n" + ROWS.replace(" ", ",")),
        ("counted.txt", "4 8\n" + ROWS),
        ("from_one.txt", "4 8\n" + FROM_ONE),
        ("dimod.coo", "# vartype=BINARY\n" + ROWS),
        ("model.qubo", "c a comment\np qubo 0 9 4 4\nc more\n" + ROWS),
        ("matrix.csv", "\n".join(",".join(map(str, row)) for row in Q)),
        ("titled.csv", pd.DataFrame(Q, columns=list("abcd")).to_csv(index=False)),
        ("labelled.csv", pd.DataFrame(Q, list("abcd"), list("abcd")).to_csv()),
        ("model.mtx", "%%MatrixMarket matrix coordinate real general\n4 4 8\n" + FROM_ONE),
    ],
)
def test_qubo_files(write, cli, name, text):
    answer = cli("solve", write(name, text), "--problem", "qubo", "--json")
    assert (answer["objective"], answer["proof"]) == (optimum(Q), "verified")
    assert energy(Q, list(answer["solution"].values()), "qubo") == optimum(Q)


def test_a_symmetric_matrix_market_entry_stands_for_two(write):
    path = write("q.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 1\n2 2 1\n2 1 -3\n")
    assert prsolve.solve(path, problem="qubo").objective == 1 + 1 - 2 * 3


@pytest.mark.parametrize("vartype", ["BINARY", "SPIN"])
def test_dimod_models_keep_their_offset_and_their_variables(vartype):
    couplings = {("a", "b"): 1.5, ("b", (1, 2)): -2, ("a", (1, 2)): 0.25}
    model = dimod.BQM({"a": 1, "b": -0.5, "lonely": 0}, couplings, 10.125, vartype)
    result = prsolve.solve(model)
    assert result.problem == {"BINARY": "qubo", "SPIN": "ising"}[vartype]
    assert result.objective == model.energy(result.solution) == dimod.ExactSolver().sample(model).first.energy
    with pytest.raises(InputError, match=f"--problem {result.problem}"):
        prsolve.read(model, problem="ising" if vartype == "BINARY" else "qubo")


def test_ising_fields_and_couplings():
    assert prsolve.solve(({"a": 1}, {("a", "b"): 2}, 5), problem="ising").solution == {"a": -1, "b": 1}
    assert prsolve.solve(([1, 0], {(0, 1): 2}, 5), problem="ising").objective == 5 - 1 - 2


def test_three_rows_of_three_numbers(write):
    assert prsolve.solve(write("rows", "0 0 -1\n1 1 -2\n0 1 4\n"), problem="qubo").objective == -2
    assert prsolve.solve(write("matrix", "-1 0 4\n0 -2 0\n0 0 -1\n"), problem="qubo").objective == -3
    assert (
        prsolve.solve(write("titled", "x,y,z\n-1,0,4\n0,-2,0\n0,0,-1\n"), problem="qubo").solution["y"] == 1
    )
    both = write("both", "1 2 3\n0 1 -9\n0 0 1\n")
    with pytest.raises(InputError, match="--format"):
        prsolve.read(both, problem="qubo")
    assert prsolve.solve(both, problem="qubo", format="qubo").objective == 1 - 9 + 1
    assert prsolve.solve(both, problem="qubo", format="edgelist").objective == -9 + 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p qubo 0 2 2 1\n0 0 1\n1 1 1\n", "line 1: the header promises 1 couplers"),
        ("p qubo 0 2 1 0\n2 2 1\n", "line 2: variable 2"),
        ("p qubo 0 99999999999 1 0\n0 0 1\n", "line 1: .* more than the limit"),
        ("p qubo 0 2\n", "line 1: expected"),
        ("p qubo 0 0 0 0\n", "no vertices or variables"),
        ("0 0 1\n0 1 nan\n1 1 2\n1 2 3\n", "line 2"),
        ("3 5\n0 0 1\n0 1 2\n", "line 1: the header promises 5"),
        ("i,j,q\n0,0,(3)\n0,1,(2)\n1,1,(4)\n1,2,5\n", "line [12]: "),
        ("i,j\n0,0\n0,1\n1,1\n", "line 1: no column holds the coefficients"),
        ("1 2 3 4\n5 6 7 8\n", "line 1: expected rows"),
    ],
)
def test_bad_files_name_the_line(write, text, message):
    with pytest.raises(InputError, match=message):
        prsolve.read(write("bad.txt", text), problem="qubo")


def test_bad_dictionaries_name_the_term():
    with pytest.raises(InputError, match=r"term \(0, 1\)"):
        prsolve.read({(0, 1): float("nan")}, problem="qubo")
    with pytest.raises(InputError, match="ising or qubo"):
        prsolve.read({(0, 1): 1})


def test_repeats_loops_and_zeros_are_reported(write):
    result = prsolve.solve(write("g.txt", "4 5\n1 2 1\n2 1 2\n3 3 7\n2 3 -1\n1 3 0\n"))
    assert (result.problem, result.objective, len(result.solution)) == ("maxcut", 3, 4)
    assert (
        result.input.repeats_added_up
        == result.input.self_loops_ignored
        == result.input.zero_weights_dropped
        == 1
    )
    assert "--problem qubo" in result.input.hint
    assert prsolve.solve(write("both.csv", "a,b,2\nb,a,2\nb,c,1\nc,b,1\n"), problem="maxcut").objective == 3


def test_names_and_extreme_weights_survive(write, tmp_path):
    path = write("g.csv", "source,target,weight\n007,NA,1e15\nNA,Zoë,2e-9\nZoë,007,1e-9\n=1+1,007,0\n")
    result = prsolve.solve(path, problem="maxcut", output=tmp_path / "cut.csv")
    instance, sides = result.instance, result.solution
    assert sides["007"] == sides["Zoë"] != sides["NA"]
    assert instance.evaluate(instance.parse_solution(tmp_path / "cut.csv")) == 10**15 + Fraction(2, 10**9)
    instance.write(tmp_path / "again.csv")
    assert prsolve.solve(tmp_path / "again.csv", problem="maxcut").solution.keys() == sides.keys()


def test_solutions_are_checked(write):
    instance = prsolve.generate("maxcut", 4)
    assert instance.parse_solution(write("spins", "1\n-1\n-1\n1\n")).tolist() == [0, 1, 1, 0]
    with pytest.raises(InputError, match="line 3: a value must be 0 or 1"):
        instance.parse_solution(write("bad.csv", "vertex,side\n1,0\n2,2\n3,1\n4,1\n"))
    with pytest.raises(InputError, match="vertex 4 no value"):
        instance.parse_solution({1: 0, 2: 1, 3: 1})


def test_a_held_penalty_keeps_its_constraint(write):
    """At most one of a and b. If the penalty could shrink with the rest, both might be taken."""
    model = {("a", "a"): -5, ("b", "b"): -2, ("a", "b"): 4}
    free, held = (
        prsolve.certify(model, error="40%", problem="qubo", hold=hold) for hold in (None, [("b", "a")])
    )
    assert (free.core.fragile, held.verdict) == (["b"], "resilient")
    with pytest.raises(InputError, match="no entry a - a to hold"):
        prsolve.read({("a", "b"): 1}, problem="qubo", hold=[("a", "a")])
    with pytest.raises(InputError, match="lo ≤ weight ≤ hi"):
        prsolve.read(write("g.csv", "u,v,weight,lo,hi\na,b,3,1,2\nb,c,1,1,3\n"), problem="maxcut")
