"""The tuned path on instances too large for brute force, against HiGHS and published values."""

import csv
from fractions import Fraction

import networkx as nx
import numpy as np
import pyomo.environ as pyo
import pytest

import prsolve
from prsolve.problems.multiway.exact import branching


def random_potts(seed, side=12, k=5):
    rng = np.random.default_rng(seed)
    return prsolve.read(prsolve.Potts(rng.integers(0, 100, (side, side, k)), weights=25))


def test_branching_trees_agree_with_the_milp_and_are_verified():
    trees = 0
    for seed in range(20):
        instance = random_potts(seed)
        result = prsolve.solve(instance)
        assert (result.objective, result.proof) == (
            prsolve.solve(instance, solver="milp").objective,
            "verified",
        )
        assert result.status == "optimal"
        trees += "patches" in result.certificate["evidence"][0]
    assert trees >= 2


def test_highs_takes_over_when_the_tree_is_too_large(monkeypatch):
    instance = prsolve.generate("multiway-fractional", 15)
    expected = prsolve.solve(instance)
    monkeypatch.setattr(branching, "MAX_NODES", 1)
    result = prsolve.solve(instance)
    assert (result.objective, result.status, result.proof) == (expected.objective, "optimal", "numerical")
    assert expected.proof == "verified" and not prsolve.verify(instance, result).claims.get("optimal")


@pytest.mark.parametrize("weights", ["unit", "floats", "wide"])
def test_meshes_are_proven(weights):
    rng, graph = np.random.default_rng(3), nx.triangular_lattice_graph(24, 44)
    for _, _, attributes in graph.edges(data=True):
        attributes["weight"] = {
            "unit": 1,
            "floats": rng.random(),
            "wide": rng.choice([1e-9, 3e-9, 1e15], p=[0.48, 0.48, 0.04]),
        }[weights]
    centres = [(4, 4), (18, 5), (11, 12), (4, 20), (18, 20)]
    seeds = {v: label for label, centre in enumerate(centres) for v in nx.ego_graph(graph, centre, 3)}
    instance = prsolve.read(graph, seeds=seeds)
    result = prsolve.solve(instance)
    assert (result.status, result.proof) == ("optimal", "verified")
    assert result.objective == pytest.approx(
        prsolve.solve(instance, solver="milp").objective, rel=1e-9, abs=0
    )


@pytest.mark.parametrize("gamma", ["1", "11/10", "7/4", "12"])
@pytest.mark.parametrize(("n", "k"), [(3, 2), (12, 3), (600, 11)])
def test_planted_thresholds(n, k, gamma, tmp_path):
    instance = prsolve.generate("multiway", n, gamma=gamma, k=k, seed=n, output=tmp_path / "planted.stp")
    assert prsolve.read(tmp_path / "planted.stp").digest == instance.digest
    result = prsolve.certify(instance, gamma)
    assert (result.threshold.exact, result.verdict, result.proof) == (gamma, "not-resilient", "verified")
    if gamma != "1":
        below = prsolve.certify(instance, Fraction(gamma) - Fraction(1, 10**12))
        assert (below.verdict, below.proof, below.relaxation.integral) == ("resilient", "verified", True)
    if Fraction(gamma) > 2 - Fraction(2, k):
        for name in ("ckr-lp", "ckr-certified", "expansion"):
            assert prsolve.solve(instance, solver=name).solution == result.solution


@pytest.mark.parametrize("backend", ["highs", "pyomo:highs"])
def test_a_fractional_lp_rejects_resilience(backend):
    """The six-vertex instance of Călinescu, Karloff and Rabani has an integrality gap of 16/15."""
    instance = prsolve.generate("multiway-fractional", 6)
    result = prsolve.solve(instance, solver="ckr-lp", backend=backend)
    assert result.relaxation == {"value": 7.5, "integral": False, "rejects": pytest.approx(4 / 3)}
    assert result.objective == 8 and (result.fractional[3:].max(axis=1) == 0.5).all()
    assert prsolve.verify(instance, result).claims["threshold"]["upper"] == "4/3"
    assert prsolve.solve(instance, solver="milp", backend=backend).status == "optimal"
    certified = prsolve.certify(instance, 1.5, solver="ckr-lp", backend=backend)
    assert (certified.verdict, certified.proof) == ("not-resilient", "verified")


def test_the_pyomo_model_and_exported_files(tmp_path):
    import highspy

    instance = prsolve.generate("multiway-fractional", 6)
    model = prsolve.model(instance)
    pyo.SolverFactory("highs").solve(model)
    assert (pyo.value(model.objective), model.x["4", "1"].value) == (7.5, 0.5)
    for name, integer, value in (("m.lp", False, 7.5), ("m.mps", False, 7.5), ("exact.lp", True, 8)):
        prsolve.export(instance, tmp_path / name, integer=integer)
        solver = highspy.Highs()
        solver.silent()
        solver.readModel(str(tmp_path / name))
        solver.run()
        assert solver.getObjectiveValue() == pytest.approx(value) and "x(4,1)" in solver.getLp().col_names_


@pytest.mark.parametrize("name", ["auto", "milp", "ckr-lp"])
def test_a_solver_stopped_by_its_limit_claims_no_optimum(name):
    instance = random_potts(0, side=40)
    result = prsolve.solve(instance, solver=name, time_limit=1e-3)
    assert result.status == "feasible"
    assert result.bound is None or result.bound <= prsolve.solve(instance, solver="expansion").objective


@pytest.mark.parametrize("limit", [1e-9, 0.005, 0.02])
def test_a_core_cut_short_is_still_true(limit):
    instance = prsolve.read(prsolve.Potts(np.random.default_rng(1).integers(0, 100, (40, 40, 3)), weights=15))
    whole, short = prsolve.certify(instance, 1.2), prsolve.certify(instance, 1.2, time_limit=limit)
    assert not (short.stable & whole.fragile).any() and not (short.fragile & whole.stable).any()
    assert prsolve.verify(instance, short).valid


def test_published_optima(instances):
    with (instances / "known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["problem"] == "multiway"]
    for row in rows:
        result = prsolve.solve(instances / row["file"])
        assert (result.status, result.proof) == ("optimal", "verified")
        assert result.objective == int(row["value"]) or (
            row["kind"] == "best-known" and result.objective < int(row["value"])
        )
