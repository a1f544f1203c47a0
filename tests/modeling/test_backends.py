"""Other people's solvers, and what they make of our models."""

import re
import shutil
import subprocess
import time
from itertools import product

import cvxpy
import numpy as np
import pytest

import prsolve
from prsolve.core.budget import Budget
from prsolve.core.solver import Run
from prsolve.modeling import highs, pyomo_backend
from prsolve.modeling.conic import solve_conic
from prsolve.modeling.export import write_model
from prsolve.modeling.linear import LinearModel, solve_linear


def needs(program):
    return shutil.which(program) or pytest.skip(f"needs {program} on the PATH")


def small(offset=7.5):
    """The relaxation's optimum is the offset less 3.5, and the integer one the offset less 2."""
    model = LinearModel("small", offset=offset)
    names = ["a b" * 50, "é"]
    x = model.add_variables("x", (2,), cost=[-1, -2], upper=[1, np.inf], integer=True, labels=lambda: [names])
    rows = model.add_constraints("r", (2,), lower=[1, -np.inf], upper=[3.5, 3])
    model.add_terms(rows[0], x, 2)
    return model


def market_split():
    """Cornuéjols and Dawande's equations: easy as an LP, and hopeless to branch on."""
    model, weights = LinearModel("split"), np.random.default_rng(0).integers(0, 100, (7, 60))
    x = model.add_variables("x", (60,), cost=1, upper=1, integer=True)
    half = weights.sum(axis=1) // 2
    model.add_terms(model.add_constraints("r", (7,), lower=half, upper=half)[:, None], x, weights)
    return model


def optimum_by(program, path):
    answer = path.with_suffix(".answer")
    answer.unlink(missing_ok=True)
    reading = "--lp" if path.suffix == ".lp" else "--freemps"
    arguments = [path, "solve", "solu", answer] if program == "cbc" else [reading, path, "-o", answer]
    subprocess.run([needs(program), *arguments], check=True, capture_output=True)
    return float(
        re.search(r"(?:Optimal - objective value|OPTIMAL\s+Objective:.*=) +(\S+)", answer.read_text())[1]
    )


@pytest.mark.parametrize(("program", "suffix"), list(product(["cbc", "glpsol"], [".lp", ".mps"])))
def test_exports_mean_the_same_to_other_solvers(program, suffix, tmp_path):
    path = tmp_path / f"model{suffix}"
    for offset, (integer, value) in product([7.5, 0, -3], [(False, -3.5), (True, -2)]):
        write_model(small(offset), path, integer)
        assert optimum_by(program, path) == offset + value
    points = np.random.default_rng(0).integers(0, 50, (8, 2))
    for instance in (
        prsolve.generate("multiway-fractional", 21),
        prsolve.read(points, problem="kmedian", k=2),
        prsolve.read(points, problem="kcenter", k=2),
        prsolve.read(points[:4] @ points[4:].T - 1000, problem="qubo"),
    ):
        prsolve.export(instance, path, integer=True)
        assert optimum_by(program, path) == pytest.approx(prsolve.solve(instance).objective)


def test_a_model_cut_short_by_a_full_disk_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("highspy.Highs.writeModel", lambda _, path: type(tmp_path)(path).write_text("min\n"))
    with pytest.raises(prsolve.InputError, match="written whole"):
        write_model(small(), tmp_path / "model.lp", True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "program"), [("cbc", "cbc"), ("glpk", "glpsol")])
def test_solver_programs_through_pyomo(name, program):
    needs(program)
    instance = prsolve.generate("multiway-fractional", 21)
    assert prsolve.solve(instance, solver="ckr-lp", backend=f"pyomo:{name}").bound == 150
    assert prsolve.solve(instance, solver="milp", backend=f"pyomo:{name}").objective == 160
    found = pyomo_backend.solve_with_pyomo(market_split(), name, True, 1, Budget(1.5))
    assert (found.status, found.values) == ("stopped", None)


def test_a_backend_without_duals_is_refused(monkeypatch):
    needs("cbc")
    monkeypatch.setattr(pyomo_backend.pyo.Suffix, "IMPORT", pyomo_backend.pyo.Suffix.LOCAL)
    with pytest.raises(prsolve.InputError, match="gives no duals"):
        solve_linear(market_split(), Run(backend="pyomo:cbc"))


def test_a_solver_program_that_pyomo_kills_has_stopped(monkeypatch):
    class Overrunning:
        def solve(self, *_, **__):
            raise subprocess.TimeoutExpired("cbc", 2)

    monkeypatch.setattr(pyomo_backend, "_solver_named", lambda _: Overrunning())
    assert solve_linear(market_split(), Run(Budget(60), backend="pyomo:cbc")).status == "stopped"


def test_each_solve_gives_highs_its_own_thread_count(monkeypatch):
    seen, solve = [], highs.Highs.solve

    def spy(self, *arguments):
        seen.append(self.solver.getOptionValue("threads")[1])
        return solve(self, *arguments)

    monkeypatch.setattr(highs.Highs, "solve", spy)
    for threads, (integer, value) in product([1, 3, 2], [(False, 4), (True, 5.5)]):
        assert solve_linear(small(), Run(threads=threads), integer=integer).objective == value
        assert seen[-1] == threads


class Endless(cvxpy.Problem):
    def get_problem_data(self, *_, **__):
        time.sleep(600)


def test_any_cvxpy_solver_returns_its_values_or_is_stopped():
    x = cvxpy.Variable(2)
    parts = cvxpy.Minimize(x[0] + 2 * x[1]), [x >= 1]
    assert solve_conic(problem := cvxpy.Problem(*parts), Run(backend="cvxpy:SCIPY"))
    assert [problem.value, *x.value, *problem.constraints[0].dual_value] == pytest.approx([3, 1, 1, 1, 2])
    assert not solve_conic(Endless(*parts), Run(Budget(0.2), backend="cvxpy:SCIPY"))
