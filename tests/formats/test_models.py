import gzip
import math
import random
from fractions import Fraction

import cvxpy as cp
import highspy
import numpy as np
import pyomo.environ as pyo
import pytest

import prsolve
from tests.mutation import damaged

MPS = """* every section
NAME example
OBJSENSE
    MAX
ROWS
 N profit
 N unused
 L a
 G b
 E c
 E d
COLUMNS
    M1 'MARKER' 'INTORG'
    007 profit 0.1 a 1
    n profit -2 b 1
    M2 'MARKER' 'INTEND'
    y[é,1] profit 1e0 c 1
    z d 1 profit 1
    w a 1 unused 4
RHS
    rhs profit -10 a 4
    rhs b 1 c 2.5
    rhs d 3
RANGES
    r a 2 b 3
    r c 0.2 d -1
BOUNDS
 LO bnd n -5
 UP bnd n 1e30
 FR bnd y[é,1]
 MI bnd z
 UP bnd z 7
 FX bnd w 2
ENDATA
"""
LP = r"""\ the same model
Maximize
 profit: 0.1 007x - 2 n + y[é,1]
   + z + 10
Subject To
 a: 2 <= 007x + w <= 4
 b: n >= 1
 n - 1 =< 3
 c: -y[é,1] >= -2.7  d: z + z < 6
Bounds
 -5 <= n <= +inf
 y[é,1] free
 -infinity <= z <= 7
 w = 2
Generals
 n
Binaries
 007x
End
""".replace("007x", "max")


def solved(tmp_path, name, text):
    content = text.encode()
    (path := tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return prsolve.solve(path)


@pytest.mark.parametrize("name", ["m.mps", "m.MPS.gz", "m.txt", "m.lp", "m.lp.gz"])
def test_every_section(name, tmp_path):
    result = solved(tmp_path, name, LP if ".lp" in name else MPS)
    assert result.certificate["claims"] == {"objective": "69/5", "bound": "69/5", "optimal": True}
    assert result.solution == {"max" if ".lp" in name else "007": 1, "n": 1, "y[é,1]": 2.7, "z": 3, "w": 2}


def test_fixed_columns_allow_spaces_and_no_set_name(tmp_path):
    def line(*fields):
        return " {:2} {:8}  {:8}  {:>12}".format(*fields)

    lines = ["*SENSE:Maximize", "NAME", "ROWS", " N  my cost", " L  my row", "COLUMNS"]
    lines += [
        line("", "my x", "my cost", "1."),
        line("", "my x", "my row", "3"),
        "RHS",
        line("", "", "my row", "1"),
    ]
    assert solved(tmp_path, "m.mps", "\r\n".join([*lines, "ENDATA"])).solution == {"my x": 1 / 3}


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("m.mps", "ENDATA", "QUADOBJ\n z z 1\nENDATA", "line 34: quadratic terms"),
        ("m.mps", "ENDATA", "SOS\n S1 SOS s 1\nENDATA", "SOS constraints"),
        ("m.mps", "ENDATA", "INDICATORS\n IF a n 1\nENDATA", "indicator constraints"),
        ("m.mps", "UP bnd z 7", "SC bnd z 7", "semi-continuous"),
        ("m.mps", "FX bnd w 2", "UP bnd w -2", "w has a negative upper bound"),
        ("m.mps", "ENDATA", "", "cut short"),
        ("m.mps", "z d 1", "z e 1", "line 18: the row e is not declared"),
        ("m.mps", "z d 1", "z d nan", "line 18: a coefficient must be a finite"),
        ("m.mps", "z d 1", "z profit 1", "two coefficients"),
        ("m.mps", "rhs d 3", "other d 3", "two sets"),
        ("m.lp", "+ z + 10", "+ [ z ^ 2 ] / 2", "line 4: quadratic terms"),
        ("m.lp", "b: n >= 1", "b: n * z >= 1", "quadratic terms"),
        ("m.lp", "b: n >= 1", "b: max = 1 -> n >= 1", "indicator constraints"),
        ("m.lp", "b: n >= 1", "b: n >= 1 + z", "line 7: expected the row to end"),
        ("m.lp", "b: n >= 1", "b: n >= z", "line 7: expected a number"),
        ("m.lp", "End", "SOS\n s: S1:: n:1 z:2\nEnd", "SOS constraints"),
        ("m.lp", "End", "", "cut short"),
        ("m.lp", "Maximize", "max: 3 x;", "lp_solve"),
    ],
)
def test_refusals(name, old, new, message, tmp_path):
    with pytest.raises(prsolve.InputError, match=message):
        solved(tmp_path, name, (LP if name == "m.lp" else MPS).replace(old, new))


@pytest.mark.parametrize(("name", "text"), [("m.lp", LP), ("m.mps", MPS)], ids=["lp", "mps"])
def test_damage_is_read_or_refused(name, text, tmp_path):
    rng, refused = random.Random(0), 0
    for _ in range(300):
        (tmp_path / name).write_bytes(damaged(text.encode(), rng))
        try:
            prsolve.read(tmp_path / name)
        except prsolve.InputError:
            refused += 1
    assert 100 < refused < 300


def test_set_cover(tmp_path):
    (path := tmp_path / "scp.txt").write_text(" 3 4\n 2 3 4\n 1\n 2 1 2\n 2 2 3 2\n 3 4\n")
    assert prsolve.solve(path, problem="milp").solution == {"x1": 0, "x2": 1, "x3": 0, "x4": 1}


def depots():
    model = pyo.ConcreteModel()
    model.open = pyo.Var(["Ulm", "Bad Ems"], domain=pyo.Binary)
    model.ship = pyo.Var(["Ulm", "Bad Ems"], [1, 2], bounds=(0, None))
    model.rate, model.idle = pyo.Var(initialize=2), pyo.Var()
    model.rate.fix()
    model.meet = pyo.Constraint([1, 2], rule=lambda m, c: sum(x / 3 for x in m.ship[:, c]) == 0.1 * 3)
    model.room = pyo.Constraint(
        ["Ulm", "Bad Ems"], rule=lambda m, d: (None, sum(m.ship[d, :]) - 2 * m.open[d], 0)
    )
    cost = 5 * model.open["Ulm"] + 4 * model.open["Bad Ems"] + model.rate * model.ship["Bad Ems", 1]
    model.profit = pyo.Objective(expr=7 - cost, sense=pyo.maximize)
    return model


def test_pyomo(tmp_path):
    result = prsolve.solve(model := depots())
    assert (result.objective, result.proof, result.solution["ship[Ulm,2]"]) == (2, "verified", 0.9)
    assert model.open["Ulm"].value is None and "idle" not in result.solution
    result.load_into(model)
    assert model.profit() == 2 and model.open["Ulm"].value == 1
    assert prsolve.verify(depots(), result.certificate)
    with pytest.raises(prsolve.InputError, match="another model"):
        result.load_into(pyo.ConcreteModel())
    for name in ("m.lp", "m.mps"):
        model.write(str(tmp_path / name), io_options={"symbolic_solver_labels": True})
        assert prsolve.solve(tmp_path / name).objective == pytest.approx(2)


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda m: pyo.Constraint(expr=m.idle * m.open["Ulm"] <= 1), "nonlinear term in extra"),
        (lambda m: pyo.SOSConstraint(var=m.ship, sos=1), "SOS constraint extra"),
        (lambda m: pyo.Objective(expr=m.idle), "2 active objectives"),
    ],
)
def test_pyomo_refusals(add, message):
    model = depots()
    model.extra = add(model)
    with pytest.raises(prsolve.InputError, match=message):
        prsolve.read(model)


def test_cvxpy():
    x, y = cp.Variable((2, 3), boolean=True, name="x"), cp.Variable(name="y", bounds=[-1, 2.5])
    z, gains = cp.Variable(3, integer=True, nonneg=True, name="z"), np.array([[1, 5, 2], [4, 3, 7]])
    rate = cp.Parameter(value=2.0)
    rows = [cp.sum(x, axis=1) == 1, x[0] + z <= [2.5, 1, 3], x[:, 1:] <= np.array([[1, 1], [1, 0]]), y >= -5]
    problem = cp.Problem(cp.Maximize(cp.sum(cp.multiply(gains, x)) + rate * y + cp.sum(z) + 1), rows)
    result = prsolve.solve(problem)
    assert (result.objective, result.proof, x.value) == (20, "verified", None)
    result.load_into(problem)
    assert x.value.tolist() == [[0, 1, 0], [1, 0, 0]] and result.solution["x[0,1]"] == 1
    assert problem.objective.value == 20 == pytest.approx(problem.solve(solver="HIGHS"))
    with pytest.raises(prsolve.InputError, match="nonlinear term"):
        prsolve.read(cp.Problem(cp.Minimize(cp.square(y))))
    some = cp.Variable(3, boolean=[(0, 2)], name="s")
    assert prsolve.solve(cp.Problem(cp.Maximize(cp.sum(some)), [some <= 1.5])).objective == 3.5


def test_highspy(tmp_path):
    highs = highspy.Highs()
    highs.silent()
    x, y = highs.addIntegral(ub=9, obj=3, name="x"), highs.addVariable(ub=math.inf, obj=1)
    highs.addConstr(2 * x + y <= 7.5)
    highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
    assert prsolve.solve(highs).solution == prsolve.solve(highs.getLp()).solution == {"x": 3, "c1": 1.5}


def test_patterns_and_ranges(tmp_path):
    def watched(patterns):
        return prsolve.read(depots(), watch=patterns).names.all()

    assert (
        watched("open[*]") == watched("open") == watched("open(*)") == watched(depots().open) == watched(None)
    )
    assert watched("ship[*,2], open[U?m]") == ["open[Ulm]", "ship[Ulm,2]", "ship[Bad Ems,2]"]
    with pytest.raises(prsolve.InputError, match="--watch ope matches no variable"):
        watched("ope")
    (path := tmp_path / "ranges.csv").write_text('variable,lo,hi\nopen[Ulm],-6,-4.5\n"ship[Ulm,1]",0,0.1\n')
    assert prsolve.read(depots(), ranges=path).ranges == {0: (-6, -4.5), 2: (0, Fraction(1, 10))}
    with pytest.raises(prsolve.InputError, match="must hold its coefficient, -5"):
        prsolve.read(depots(), ranges={"open[Ulm]": (4, 6)})
