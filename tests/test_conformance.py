"""What every registered solver owes, on every problem that it accepts."""

import json
import pickle
from functools import cache

import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.core.plugins import plugins

PAIRS = [(problem, each.name) for each in plugins("solvers").values() for problem in each.problems]


@cache
def sample(problem):
    instance = prsolve.generate(problem, 12, seed=1)
    return instance, prsolve.solve(instance, time_limit=3)


@pytest.mark.parametrize(("problem", "name"), PAIRS)
def test_solver(problem, name, tmp_path):
    instance, best = sample(problem)
    digest, sign = instance.digest, -1 if instance.maximize else 1
    result = prsolve.solve(
        instance, solver=name, time_limit=3, max_steps=1000, threads=1, output=tmp_path / "out"
    )
    assert result.objective == pytest.approx(float(instance.evaluate(result.raw_solution)))
    assert sign * result.objective >= sign * best.bound - 1e-9 * abs(best.bound)
    if result.bound is not None:
        assert sign * result.bound <= sign * best.objective + 1e-9 * abs(best.objective)
    if result.status == "optimal":
        assert result.proof in ("verified", "numerical")
        assert result.objective == pytest.approx(best.objective, rel=2e-9)

    verification = prsolve.verify(instance, json.loads(dumps(result.certificate)))
    assert verification.valid, verification.reason
    assert result.proof != "verified" or verification.claims.get("optimal", False) == (
        result.status == "optimal"
    )

    for stored in (result.solution, json.loads(result.to_json())["solution"], tmp_path / "out"):
        assert instance.evaluate(instance.parse_solution(stored)) == instance.evaluate(result.raw_solution)

    copy = pickle.loads(pickle.dumps(instance))
    del copy.digest
    assert copy.digest == digest
    again = prsolve.solve(copy, solver=name, time_limit=3, max_steps=1000, threads=1)
    assert max(result.seconds, again.seconds) > 1 or again.solution == result.solution


@pytest.mark.parametrize(("problem", "name"), PAIRS)
def test_solver_answers_with_no_time(problem, name):
    instance, best = sample(problem)
    result = prsolve.solve(instance, solver=name, time_limit=1e-9)
    assert result.status == "feasible" or result.objective == pytest.approx(best.objective, rel=2e-9)


@pytest.mark.parametrize("problem", plugins("problems"))
def test_problem(problem, tmp_path):
    instance = prsolve.generate(problem, 12, seed=1, output=tmp_path / "instance")
    k = {"k": instance.k} if "k" in plugins("problems")[problem].options else {}
    result = prsolve.certify(
        tmp_path / "instance",
        1.1,
        problem=problem,
        certificate=tmp_path / "proof",
        plot=tmp_path / "plot.png",
        **k,
    )
    assert result.objective == pytest.approx(sample(problem)[1].objective)
    assert (result.verdict, result.proof) == ("resilient", "verified")
    assert prsolve.verify(tmp_path / "instance", tmp_path / "proof").claims["verdict"] == "resilient"
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
