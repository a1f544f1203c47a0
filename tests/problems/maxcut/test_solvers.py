import csv
import runpy
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import prsolve
from prsolve.core.budget import Budget
from prsolve.problems.maxcut.exact import branching as tree
from prsolve.problems.maxcut.exact import clique_bounder
from prsolve.problems.maxcut.from_data import from_edges
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.heuristics.tempering import Tempering
from prsolve.problems.maxcut.relaxations import leaves
from prsolve.problems.maxcut.relaxations.short_cycles import by_short_cycles
from tests.problems.maxcut.brute import WEIGHTS, Truth, claims_of, random_instance


@pytest.fixture
def no_enumeration(monkeypatch):
    """Small instances then take the paths that large ones do."""
    monkeypatch.setattr(leaves, "MAX_ENUMERATED", 5)


@pytest.mark.parametrize("kind", WEIGHTS)
def test_small_instances_are_solved_exactly(kind):
    rng = np.random.default_rng(1)
    for _ in range(15):
        instance = random_instance(rng, kind)
        result = prsolve.solve(instance)
        assert instance.evaluate(result.raw_solution) == Truth(instance).optimum
        assert Fraction(claims_of(result).bound) == Truth(instance).optimum


@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("method", ["auto", "cycles", "sdp"])
def test_exact_against_brute_force(no_enumeration, kind, method):
    rng = np.random.default_rng(2)
    for seed in range(12):
        instance = random_instance(rng, kind, (4, 13))
        optimum = Truth(instance).optimum
        result = prsolve.solve(instance, solver="exact", options={"method": method}, seed=seed)
        assert (result.status, result.proof) == ("optimal", "verified")
        assert optimum - instance.evaluate(result.raw_solution) <= instance.tolerance * optimum
        assert Fraction(claims_of(result).bound) >= optimum


def test_short_cycles_prove_the_bound_that_they_claim():
    rng = np.random.default_rng(0)
    for heaviest in (1, 1, 9, 10**9) * 10:
        ends, sizes = rng.integers(0, 12, (2, 40)), rng.integers(1, heaviest + 1, 40)
        graph = from_edges(12, *np.sort(ends, 0), sizes * rng.choice((-1, 1), 40)).graph
        leaf = by_short_cycles(graph, Budget())
        assert graph.every_cut().max() <= leaf.bound < graph.positive_weight
        assert leaves.confirmed(graph, leaf.node, Budget()).bound == leaf.bound


@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("solver", ["gw-sdp", "gw-triangles", "anneal", "flip"])
def test_bounds_hold_and_cuts_are_local_optima(kind, solver):
    rng = np.random.default_rng(3)
    for _ in range(8):
        instance = random_instance(rng, kind)
        optimum, result = Truth(instance).optimum, prsolve.solve(instance, solver=solver, threads=1)
        value = instance.evaluate(result.raw_solution)
        assert value <= optimum <= Fraction(claims_of(result).get("bound", optimum))
        flipped = [instance.evaluate(result.raw_solution ^ row) for row in np.eye(instance.size, dtype=int)]
        assert max(flipped) - value <= (
            0 if solver == "flip" else instance.tolerance * instance.weights.unit * instance.graph.total
        )
        if result.relaxation and result.relaxation.integral:
            assert result.relaxation.value == pytest.approx(
                float(optimum), rel=1e-4, abs=1e-9 * float(instance.weights.unit)
            )


def test_trees_cut_short_still_prove_their_bounds(no_enumeration, monkeypatch):
    monkeypatch.setattr(clique_bounder, "_MAX_ROUNDS", 1)
    rng, branched = np.random.default_rng(4), 0
    for steps in range(1, 40):
        instance = from_edges(13, *np.triu_indices(13, 1), rng.integers(5, 20, 78))
        options = {"method": ("sdp", "cycles")[steps % 2]}
        result = prsolve.solve(
            instance, solver="exact", options=options, max_steps=steps, threads=1 + steps % 3
        )
        assert Fraction(claims_of(result).bound) >= Truth(instance).optimum
        branched += len(result.certificate["evidence"][0]["trees"][0]["nodes"]) > 1
    assert branched > 20


def test_a_tree_too_large_to_keep_is_numerical(monkeypatch):
    monkeypatch.setattr(tree, "MAX_NUMBERS", 0)
    instance = prsolve.generate("maxcut-random", 24, options={"degree": 14})
    result = prsolve.solve(instance, solver="exact", options={"method": "cycles"})
    assert (result.status, result.proof) == ("optimal", "numerical")
    assert "optimal" not in claims_of(result)
    assert result.objective == prsolve.solve(instance).objective


def test_a_chain_of_cliques_is_split_into_blocks():
    graph = nx.Graph()
    for start in range(0, 120, 6):
        graph.add_edges_from(nx.complete_graph(range(start, start + 7)).edges)
    graph.add_edges_from([(200, 201), (201, 202), (200, 202)])
    result = prsolve.solve(graph, problem="maxcut")
    assert (result.objective, result.proof, result.details.blocks) == (20 * 3 * 4 + 2, "verified", 20)
    assert claims_of(result).optimal


@pytest.mark.parametrize("family", ["maxcut-torus", "maxcut-random"])
def test_both_trees_agree_beyond_brute_force(family):
    instance = prsolve.generate(
        family, 49, options={"weights": "gaussian", **({"degree": 6} if "random" in family else {})}
    )
    results = [
        prsolve.solve(instance, solver="exact", options={"method": each}) for each in ("cycles", "sdp")
    ]
    assert {(each.status, each.objective) for each in results} == {("optimal", results[0].objective)}


def test_the_five_cycle_has_its_known_values():
    cycle = nx.cycle_graph(5)
    plain = prsolve.solve(cycle, problem="maxcut", solver="gw-sdp")
    assert plain.relaxation.value == pytest.approx(2.5 * (1 + np.cos(np.pi / 5)), rel=1e-5)
    assert (plain.relaxation.integral, plain.objective, plain.bound) == (False, 4, 4)
    assert plain.details.expected_rounded == pytest.approx(4, rel=1e-3)  # five angles of 4π/5
    assert plain.details.best_rounded == 4
    assert prsolve.solve(cycle, problem="maxcut", solver="gw-triangles").relaxation.value == pytest.approx(
        4, rel=1e-4
    )
    clique = prsolve.solve(nx.complete_graph(5), problem="maxcut", solver="gw-triangles")
    assert (clique.relaxation.value, clique.relaxation.integral) == (pytest.approx(6.25, rel=1e-4), False)


@pytest.mark.parametrize("solver", ["gw-sdp", "gw-triangles"])
@pytest.mark.parametrize(("weights", "degree"), [("unit", 14), ("gaussian", 20), ("signs", 4)])
def test_the_fast_path_matches_cvxpy(solver, weights, degree):
    instance = prsolve.generate("maxcut-random", 28, options={"weights": weights, "degree": degree})
    fast, slow = (prsolve.solve(instance, solver=solver, backend=each) for each in (None, "cvxpy:SCS"))
    assert fast.details.converged and slow.details.converged
    assert fast.relaxation.value == pytest.approx(slow.relaxation.value, rel=1e-4)
    assert fast.bound == pytest.approx(slow.bound, rel=1e-4)
    assert claims_of(slow).bound


@pytest.mark.parametrize("problem", ["maxcut", "qubo", "ising"])
def test_the_models_are_in_the_users_units(problem):
    from pyomo.environ import SolverFactory, value

    matrix = np.random.default_rng(0).integers(-9, 10, (9, 9))
    matrix = matrix + matrix.T if problem == "maxcut" else matrix
    expected = prsolve.solve(
        matrix, problem=problem, solver="gw-sdp", backend="cvxpy:CLARABEL"
    ).relaxation.value
    assert prsolve.model(matrix, problem=problem).solve(solver="CLARABEL") == pytest.approx(
        expected, rel=1e-5
    )
    exact = prsolve.model(matrix, problem=problem, integer=True)
    SolverFactory("appsi_highs").solve(exact)
    optimum = prsolve.solve(matrix, problem=problem).objective
    assert value(exact.objective) == pytest.approx(-optimum if problem == "maxcut" else optimum)


def test_triangles_make_a_planted_instance_integral():
    instance = prsolve.generate("maxcut", 60, gamma=1.05, options={"degree": 4, "frustrated": 0.25})
    assert prsolve.solve(instance, solver="gw-sdp").relaxation.integral is False
    result = prsolve.solve(instance, solver="gw-triangles")
    assert (result.relaxation.integral, result.status) == (True, "optimal")


@pytest.mark.parametrize("pivot", ["first", "best", "least", "random"])
@pytest.mark.parametrize("kind", ["signs", "small", "float"])
def test_flip_follows_its_pivot_rule(pivot, kind):
    instance = random_instance(np.random.default_rng(5), kind, (25, 26))
    result = prsolve.solve(instance, solver="flip", options={"pivot": pivot, "init": "zeros", "trace": True})
    sides = np.zeros(25, int)
    assert result.steps == len(result.details.flipped) > 3
    for vertex, gain in zip(result.details.flipped, result.details.gains):
        gains = [instance.evaluate(sides ^ row) - instance.evaluate(sides) for row in np.eye(25, dtype=int)]
        improving = [each for each in range(25) if gains[each] > 0]
        rules = {
            "first": improving[0],
            "best": max(improving, key=gains.__getitem__),
            "least": min(improving, key=gains.__getitem__),
        }
        assert vertex in improving and vertex == rules.get(pivot, vertex)
        assert gain == pytest.approx(float(gains[vertex]))
        sides[vertex] ^= 1
    assert (sides == result.raw_solution).all() and result.details.local_optimum


def test_flip_honours_its_start_and_its_step_limit():
    instance = prsolve.generate("maxcut-random", 100)
    short = prsolve.solve(instance, solver="flip", start=np.zeros(100, int), max_steps=7)
    assert (short.steps, short.raw_solution.sum(), short.details.local_optimum) == (7, 7, False)
    settled = prsolve.solve(instance, solver="flip", start=short)
    assert prsolve.solve(instance, solver="flip", start=settled).steps == 0


@pytest.mark.parametrize("weights", [(1, 2), (-1, 2), (-300, 300), (10**6, 2 * 10**6)])
@pytest.mark.parametrize("seed", range(3))
def test_tempering_finds_the_optimum(weights, seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(14, 0.5, seed)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(*weights)) for edge in graph.edges}, "weight")
    graph = prsolve.read(graph, problem="maxcut").graph
    sides = np.arange(2**graph.size)[:, None] >> np.arange(graph.size) & 1
    optimum = ((sides[:, graph.tails] != sides[:, graph.heads]) @ graph.weights).max()
    tempering = Tempering(Incumbent(graph, None, Budget()).annealer)
    found, value, sweeps = tempering.run(rng, 200, Budget())
    assert tempering.applies and sweeps == 200
    assert value == optimum == graph.weights[graph.cut(found)].sum()


def test_annealing_finds_the_optimum_and_repeats_itself():
    instance = prsolve.generate("maxcut-torus", 225)
    first, second = (prsolve.solve(instance, solver="anneal", threads=2, max_steps=20_000) for _ in range(2))
    assert first.solution == second.solution and first.steps <= 20_000
    assert first.objective == prsolve.solve(instance).bound


def test_methods_that_would_not_fit_say_so():
    instance = prsolve.generate("maxcut-random", 4000)
    with pytest.raises(prsolve.InputError, match="at most 3000"):
        prsolve.solve(instance, solver="gw-triangles")
    with pytest.raises(prsolve.InputError, match="would not fit"):
        prsolve.solve(instance, solver="gw-sdp", backend="cvxpy:SCS")


def test_no_bound_falls_below_a_published_value(instances):
    with (instances / "known.csv").open() as file:
        rows = [
            row for row in csv.DictReader(file) if row["problem"] == "maxcut" and row["kind"] != "sdp-bound"
        ]
    for row in rows:
        result = prsolve.solve(instances / row["file"], time_limit=0.5, threads=1)
        assert result.bound >= int(row["value"]), row
        assert row["kind"] != "optimal" or result.objective <= int(row["value"]), row


@pytest.mark.parametrize(
    ("name", "line"), [("gw_sdp", "by CVXPY: 109.23"), ("gw_triangles", "106.000, 0 triangles")]
)
def test_the_examples_run(name, line, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(Path(__file__).parents[3] / "models" / f"{name}.py"))
    assert line in capsys.readouterr().out
