import json
import math
import os
from fractions import Fraction

import numpy as np
import pyomo.environ as pyo
import pytest
from click.testing import CliRunner

import prsolve
from prsolve.check.certificate import dumps
from prsolve.check.checker import Fields
from prsolve.check.milp.tree import proven_cost
from prsolve.cli.commands import certify, solve
from prsolve.core.budget import Budget
from prsolve.core.solver import Run
from prsolve.problems.milp.exact import engine
from tests.problems.milp.brute import KINDS, dot, tiny

SEEDS = range(int(os.environ.get("PRSOLVE_SEEDS", 15)))


def written(tmp_path, text):
    (path := tmp_path / "model.lp").write_text(text.replace(";", "\n") + "\nend\n")
    return path


def verified(path, result):
    verification = prsolve.verify(path, json.loads(dumps(result.certificate)))
    assert verification.valid, verification.reason
    return verification.claims


@pytest.mark.parametrize("kind", KINDS)
def test_against_enumeration(kind, tmp_path):
    for seed in SEEDS:
        model = tiny(kind, seed)
        path, best = model.write(tmp_path / "model.lp"), model.optimum()
        result = prsolve.solve(path)
        assert (result.status, result.proof) == ("infeasible" if best is None else "optimal", "verified"), (
            seed
        )
        claims = verified(path, result)
        assert claims == (
            {"status": "infeasible"} if best is None else {**claims, "bound": str(best), "optimal": True}
        )
        assert prsolve.solve(path, solver="highs").status == result.status
        for solver in ("highs", "lp", "local-search") if best is not None else ():
            other, sign = prsolve.solve(path, solver=solver, max_steps=3000), -1 if model.maximize else 1
            if solver != "local-search" or other.solution:
                value = dot(model.cost, other.raw_solution) + model.offset
                assert model.admits(other.raw_solution) and (other.status != "optimal" or value == best), seed
                assert other.bound is None or sign * other.bound <= sign * best + 1e-12


@pytest.mark.parametrize("kind", KINDS[:3])
def test_cuts_and_fixing_keep_the_optimum(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_NODES_WITHOUT_CUTS", 0)
    cuts = 0
    for seed in SEEDS:
        model = tiny(kind, seed)
        instance, best = prsolve.read(model.write(tmp_path / "model.lp")), model.optimum()
        prover = engine.Prover(instance.program)
        assert prover.prove(Run()), seed
        bound, _ = proven_cost(instance.program, Fields(proof := prover.proof(Budget())))
        assert bound == math.inf if best is None else instance.value_of(bound) == best, seed
        cuts += sum(len(node.get("cuts", ())) for node in proof["nodes"])
    assert cuts


@pytest.mark.parametrize(
    ("text", "status", "objective"),
    [
        ("max; x + y;st; x + y <= 0.9999999;binary; x y", "optimal", 0),
        ("min; x + 1000 y;st; x - 1e9 y <= 0; x >= 0.5;binary; y", "optimal", 1000.5),
        (
            "max; 1000000000000001 x + 1000000000000000 y + z;st; x + y <= 1;binary; x y z",
            "optimal",
            10**15 + 2,
        ),
        ("max; x + y;st; 1000000000001 x + 1000000000000 y <= 2000000000000;binary; x y", "optimal", 1),
        ("max; 2e-12 x + 3e-12 y;st; 1e-11 x + 1e-11 y <= 1e-11;binary; x y", "optimal", 3e-12),
        ("min; x;st; 3 x - y = 0; 7 y >= 1;bounds; x free; y free", "optimal", 1 / 21),
        ("min; z;st; z - 3 x >= -4; z + 3 x >= 4;bounds; z free; x free;general; x", "optimal", 1),
        ("min; x + 5;bounds; x = 2", "optimal", 7),
        ("min;st; x + y >= 1", "optimal", 0),
        ("min; x;st; x + y >= 1.0000000001; x + y <= 1", "infeasible", None),
        ("min; x;st; 2 x + 4 y = 7;general; x y", "infeasible", None),
        ("min; x;st; 0 x >= 1", "infeasible", None),
        ("min; x;bounds; 0.2 <= x <= 0.8;general; x", "infeasible", None),
        ("min; x;st; 3 x - 7 y >= 1; 3 x - 7 y <= 0;bounds; x free; y free", "infeasible", None),
        ("max; z;st; 2 x + 2 y = 1;binary; x y", "infeasible", None),
        ("max; x + y;st; 3 x - 7 y = 1;general; x y", "unbounded", None),
        ("min; x;bounds; x free", "unbounded", None),
    ],
)
def test_awkward_numbers_and_statuses(text, status, objective, tmp_path):
    result = prsolve.solve(path := written(tmp_path, text), time_limit=10)
    assert (result.status, result.objective, result.proof) == (status, objective, "verified")
    assert verified(path, result).get("status", "optimal") == status
    for solver in ("highs", "lp", "local-search"):
        other = prsolve.solve(path, solver=solver, max_steps=1000, time_limit=10)
        assert other.status in (status, "unknown", "feasible")
        assert other.status != "optimal" or other.objective == objective


@pytest.mark.parametrize("command", [solve, certify])
def test_no_optimum_is_an_answer(command, tmp_path):
    path = written(tmp_path, "min; x;st; x >= 2; x <= 1")
    files = ["--certificate", str(tmp_path / "proof"), "-o", str(tmp_path / "out.csv")]
    done = CliRunner().invoke(command, [str(path), *files])
    assert done.exit_code == 0 and "infeasible" in done.stdout and not (tmp_path / "out.csv").exists()
    answer = json.loads(CliRunner().invoke(command, [str(path), "--json"]).stdout)
    assert [answer[key] for key in ("status", "proof", "objective", "solution")] == [
        "infeasible",
        "verified",
        None,
        None,
    ]
    assert prsolve.verify(path, tmp_path / "proof").claims == {"status": "infeasible"}
    assert not prsolve.verify(written(tmp_path, "min; x;st; x >= 1; x <= 1"), tmp_path / "proof")


def test_floats_that_do_not_quite_balance():
    rng, model = np.random.default_rng(1), pyo.ConcreteModel()
    supply, demand, cost = rng.random(4), rng.random(5), rng.random((4, 5))
    demand *= supply.sum() / demand.sum()
    model.x = pyo.Var(range(4), range(5), domain=pyo.NonNegativeReals)
    model.out = pyo.Constraint(range(4), rule=lambda m, i: sum(m.x[i, :]) == supply[i])
    model.into = pyo.Constraint(range(5), rule=lambda m, j: sum(m.x[:, j]) == demand[j])
    model.cost = pyo.Objective(expr=sum(cost[key] * x for key, x in model.x.items()))
    result = prsolve.solve(model)
    pyo.SolverFactory("highs").solve(model)
    assert (result.status, result.proof) == ("optimal", "numerical") and "nine digits" in result.details.note
    assert result.objective == pytest.approx(model.cost())
    regret = prsolve.certify(model, error="20%", time_limit=3, draws=2).regret
    assert regret.proof == "numerical" and 0 <= regret.lower <= regret.upper < result.objective / 2


def test_a_rounded_solution_reads_back_exactly(tmp_path):
    path = written(tmp_path, "min; x + y + z;st; 3 x + z >= 1; 7 y = 2;general; z")
    prsolve.solve(path, output=tmp_path / "out.csv")
    (tmp_path / "other.sol").write_text("# Objective value = 0.62\nx 0.333333\ny 0.285714\n")
    instance = prsolve.read(path)
    for name in ("out.csv", "other.sol"):
        assert instance.parse_solution(tmp_path / name).tolist() == [Fraction(1, 3), Fraction(2, 7), 0]
    with pytest.raises(prsolve.InputError, match="violates the constraint R1"):
        instance.parse_solution({"x": 0.3, "y": 2 / 7})
    with pytest.raises(prsolve.InputError, match="z = 0.5 is not a whole number"):
        instance.parse_solution({"x": 1, "y": 2 / 7, "z": 0.5})


def test_a_stopped_tree_still_proves_a_bound():
    rng, model = np.random.default_rng(0), pyo.ConcreteModel()
    model.x, weights = pyo.Var(range(25), domain=pyo.Binary), rng.integers(1, 99, (4, 25)).tolist()
    model.rows = pyo.Constraint(range(4), rule=lambda m, i: dot(weights[i], m.x.values()) <= 500)
    model.value = pyo.Objective(expr=dot(np.sum(weights, 0) + 40, model.x.values()), sense=pyo.maximize)
    result = prsolve.solve(model, max_steps=5)
    assert (result.status, result.proof) == ("optimal", "numerical")
    assert (
        result.objective
        < Fraction(verified(model, result)["bound"])
        <= prsolve.solve(model, solver="lp").bound
    )


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize("problem", ["multiway", "kmedian", "facility", "kcenter", "tsp"])
def test_an_exported_model_has_the_same_optimum(problem, suffix, tmp_path):
    instance = prsolve.generate(problem, 8, seed=2)
    prsolve.export(instance, path := tmp_path / f"model{suffix}", integer=True)
    result = prsolve.solve(path)
    assert result.status == "optimal" and result.objective == pytest.approx(prsolve.solve(instance).objective)


def test_compare_sets_the_relaxation_against_local_search(tmp_path):
    path = written(tmp_path, "max; 5 x + 4 y + 3 z + w;st; 2 x + 3 y + z + 3 w <= 5; w <= 0.5;binary; x y z")
    study = prsolve.compare(path, solvers="lp,local-search,auto", time_limit=5, html=tmp_path / "page.html")
    rows = {row.solver: row for row in study.rows}
    assert rows["lp"].integral is False and rows["lp"].bound > 9 == rows["auto"].objective
    assert rows["local-search"].status == "feasible" and "<img" in (tmp_path / "page.html").read_text()
