"""Potts models and UAI files, against enumeration in the user's own energy."""

import math
from itertools import product

import numpy as np
import pytest

import prsolve

EDGES = np.array([(0, 1), (1, 2), (2, 3), (3, 4), (0, 2), (1, 4)])


def energy(unary, weights, labels):
    labels = np.array(labels)
    return unary[np.arange(5), labels].sum() + weights[labels[EDGES[:, 0]] != labels[EDGES[:, 1]]].sum()


def optima(unary, weights):
    energies = {labels: energy(unary, weights, labels) for labels in product(range(3), repeat=5)}
    least = min(energies.values())
    return least, [labels for labels, value in energies.items() if value < least + 1e-9]


@pytest.mark.parametrize("seed", range(8))
def test_energy_core_and_witness_with_unaries_held(seed):
    rng = np.random.default_rng(seed)
    unary = rng.integers(-6, 9, (5, 3)) / 2 if seed % 2 else rng.normal(size=(5, 3)) * 2
    weights = rng.integers(1, 5, 6) / 2
    result = prsolve.certify(prsolve.Potts(unary, EDGES, weights), 2)
    assert (result.objective, result.status) == (pytest.approx(optima(unary, weights)[0]), "optimal")
    seen = [labels for raised in product((1, 2), repeat=6) for labels in optima(unary, weights * raised)[1]]
    moving = {vertex for vertex in range(5) if len({labels[vertex] for labels in seen}) > 1}
    assert set(result.core.fragile) <= moving <= set(range(5)) - set(result.core.stable)
    assert result.verdict == ("not-resilient" if moving else "resilient")
    if moving:
        witness = result.witness
        factors = [
            witness.factor if [str(tail), str(head)] in witness.scaled_edges else 1 for tail, head in EDGES
        ]
        for labels, cost in (
            (result.solution, witness.cost),
            (result.solution | witness.moves, witness.rival_cost),
        ):
            assert energy(unary, weights * factors, list(labels.values())) == pytest.approx(cost)


def test_freed_unaries_are_named_and_lower_the_threshold(tmp_path):
    np.savez(tmp_path / "model.npz", unary=[[0, 9], [3, 0], [0, 9]], edges=[(0, 1), (1, 2)], weights=2)
    held, freed = (prsolve.certify(tmp_path / "model.npz", free_unaries=free) for free in (False, True))
    assert (held.objective, held.threshold.exact, freed.threshold.exact) == (3, "inf", "4/3")
    assert "held" in held.perturbs and "max(U[v]) - U[v, i]" in freed.perturbs


def test_a_grid_of_unaries(tmp_path):
    unary = np.stack([np.eye(3), 1 - np.eye(3)], axis=-1)
    result = prsolve.solve(prsolve.Potts(unary, weights=0.1), output=tmp_path / "labels.npy")
    assert result.objective == 0.8 and result.solution["1,1"] == 1
    assert (np.load(tmp_path / "labels.npy") == np.eye(3)).all()


def uai(k, tables):
    scopes = "".join(f"{len(scope)} {' '.join(map(str, scope))}\n" for scope, _ in tables)
    entries = "".join(f"\n{np.size(table)}\n{' '.join(map(str, np.ravel(table)))}\n" for _, table in tables)
    return f"MARKOV\n3\n{k} {k} {k}\n{len(tables)}\n{scopes}{entries}"


@pytest.mark.parametrize(("k", "pair"), [(2, [[0.9, 0.3], [0.2, 1.0]]), (3, 0.4 + 0.5 * np.eye(3))])
@pytest.mark.parametrize("seed", range(3))
def test_uai_energies(k, pair, seed, write):
    unaries = np.random.default_rng(seed).uniform(0.05, 1, (3, k))
    tables = [
        *(((v,), row) for v, row in enumerate(unaries)),
        *((s, np.array(pair)) for s in [(0, 1), (1, 0), (2, 1)]),
    ]
    energies = {
        labels: -sum(math.log(table[tuple(labels[v] for v in scope)]) for scope, table in tables)
        for labels in product(range(k), repeat=3)
    }
    result = prsolve.solve(write("model.uai", uai(k, tables)))
    assert result.objective == pytest.approx(min(energies.values()), abs=1e-10)
    assert tuple(result.solution.values()) == min(energies, key=energies.get)


@pytest.mark.parametrize(
    ("k", "scope", "table", "message"),
    [
        (2, (0, 1), [[0.1, 1], [1, 0.1]], "not attractive"),
        (3, (0, 1), [[1, 0.5, 0.2], [0.5, 1, 0.5], [0.2, 0.5, 1]], "line 8: not a Potts model"),
        (2, (0, 1, 2), np.ones(8), "joins 3 variables"),
        (2, (0,), [0, 1], "above 0"),
    ],
)
def test_other_uai_models_are_refused(k, scope, table, message, write):
    with pytest.raises(prsolve.InputError, match=message):
        prsolve.read(write("model.uai", uai(k, [(scope, table)])))


@pytest.mark.parametrize("uncertainty", [{"gamma": 10**5}, {"error_abs": 10**5}])
def test_no_uncertainty_makes_a_forbidden_label_pay(uncertainty):
    model = prsolve.Potts([[0, 1, np.inf], [np.inf, np.inf, 0]], edges=[(0, 1)], weights=1)
    with pytest.raises(ValueError, match="4096 times"):
        prsolve.certify(model, **uncertainty)
    assert prsolve.certify(model, 4096).verdict == "resilient"


def test_a_forbidden_label_stays_dear_at_a_lone_vertex_among_floats():
    unary = [[2, 4, 3, np.inf], [np.inf, 3, np.inf, np.inf], [3, 1, 1, 0], [np.inf, np.inf, 5, 5]]
    weights = [0.07174087416263397, 5.510082871907085, 2.522887048199734]
    result = prsolve.solve(prsolve.Potts(unary, edges=[(0, 1), (0, 2), (1, 2)], weights=weights))
    assert (result.status, result.objective) == ("optimal", pytest.approx(13))
