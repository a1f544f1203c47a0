from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, floyd_warshall
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

import prsolve
from tests.problems.clustering.brute import Brute, canonical, random_case

WITH_K = ("kmeans", "kmeans-discrete", "kmedian", "kcenter")


@pytest.mark.parametrize("problem", WITH_K)
@pytest.mark.parametrize("gamma", [Fraction(3, 2), 3])
def test_generators_plant_a_threshold_just_above_gamma(problem, gamma):
    instance = prsolve.generate(problem, 300, gamma=gamma, k=4, seed=3)
    seconds = 3 if problem == "kcenter" else 10  # its core is not asked for, and takes all the time there is
    holds, fails = (
        prsolve.certify(instance, factor, time_limit=seconds, draws=0) for factor in (gamma, gamma * 1.2)
    )
    assert (holds.verdict, holds.proof, holds.status) == ("resilient", "verified", "optimal")
    assert (fails.verdict, fails.proof, list(fails.witness.moves)) == ("not-resilient", "verified", ["300"])
    assert problem == "kcenter" or fails.core.stable == [str(name) for name in range(1, 300)]


def test_the_planted_facility_threshold_is_exact():
    assert prsolve.certify(prsolve.generate("facility", 50, gamma="7/4", k=5)).threshold.exact == "7/4"


@pytest.mark.parametrize("problem", WITH_K)
def test_an_overlapping_mixture_is_not_resilient(problem):
    result = prsolve.certify(prsolve.generate(problem, 90, options={"spacing": 3}), 2, time_limit=3)
    assert (result.verdict, result.proof) == ("not-resilient", "verified")


def test_decimals_tie_exactly():
    """In floats 0.2 is nearer to 0.3 than to 0.1."""
    for problem in WITH_K:
        result = prsolve.certify([0.1, 0.1, 0.2, 0.3, 0.3], 1, problem=problem, k=2)
        assert (result.verdict, result.proof, result.threshold.exact) == ("not-resilient", "verified", "1")


def test_other_clusters_costs_do_not_count_toward_an_empty_one():
    """Adding them would call this 3/2-resilient, but at that factor a rival ties."""
    result = prsolve.certify([0, 2, 3, 6], 1.5, problem="kmedian", k=2)
    assert (result.verdict, result.threshold.exact) == ("not-resilient", "3/2")


def test_centre_proximity_and_the_lectures_metric_witness():
    points = np.array([0, 1, 1, 1, 5, 13, 13, 13, 14])
    result = prsolve.certify(points, 2, problem="kmedian", k=2, weak=0.2)
    assert result.details == {"center_proximity": 2, "nearest_to_defecting": 4}
    assert (result.verdict, result.weak, result.witness.metric) == ("not-resilient", "resilient", True)
    assert list(result.witness.moves) == [4]


@pytest.mark.parametrize("problem", WITH_K[1:])
def test_witnesses_do_what_they_say(problem):
    kinds = set()
    for seed in range(33):
        instance, distances, _ = random_case(problem, seed, (5, 8))
        result = prsolve.certify(instance, 1.8)
        if result.verdict != "not-resilient":
            continue
        witness, own = result.witness, result.raw_solution
        rival, everyone = instance.parse_solution(witness.rival), np.arange(len(own))
        perturbed, paid = witness.factor * distances, distances[everyone, rival]
        if witness.perturbation == "shortcut":
            paid = np.where(rival == own, witness.factor * paid, witness.factor * distances[everyone, own])
        elif problem == "kcenter":
            paid = np.clip(witness.factor * result.objective, paid, witness.factor * paid)
        perturbed[everyone, rival] = paid
        if instance.costs.symmetric:
            perturbed[rival, everyone] = paid
        paths = floyd_warshall(csgraph_from_dense(perturbed, null_value=np.inf))
        perturbed = perturbed if witness.perturbation == "stretch" else paths
        assert (distances * (1 - 1e-9) <= perturbed).all() and (
            perturbed <= distances * 1.8 * (1 + 1e-9)
        ).all()
        is_metric = np.allclose(paths, perturbed, rtol=1e-9, atol=0) and np.allclose(paths, paths.T, atol=0)
        assert witness.metric == is_metric, seed
        brute = Brute(instance, perturbed, None)
        cost, rival_cost = (
            min(cost for cost, key in zip(brute.costs, brute.keys) if key == canonical(each))
            for each in (own, rival)
        )
        assert witness.cost == pytest.approx(cost, rel=1e-9, abs=0) and rival_cost <= cost * (1 + 1e-9), seed
        kinds.add((witness.perturbation, witness.metric))
    assert {metric for _, metric in kinds} == {True, False}


def test_real_data_has_a_core_and_a_margin_for_each_point(tmp_path):
    result = prsolve.certify(
        load_iris().data, 1.05, problem="kmeans-discrete", k=3, margins=True, time_limit=10
    )
    assert result.verdict == "not-resilient" and result.stable[:50].all() and result.fragile.any()
    assert (result.margins[:50] >= 1.05).all() and (result.margins[result.fragile] < 1.05).all()


def test_free_kmeans_is_weakly_resilient_by_the_sdp():
    points = np.r_[np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0, 0], [5, 0]], 30, axis=0)]
    result = prsolve.certify(points, 1.05, problem="kmeans", k=2, weak=0.15, time_limit=10)
    assert (result.weak, result.weak_proof) == ("resilient", "verified")


def test_labels_from_other_tools_are_audited(write, tmp_path):
    data = write("data.csv", "name,x,y\na,0,0\nb,0,1\nc,1,0\nd,20,20\ne,20,21\nf,21,20\n")
    np.save(tmp_path / "labels.npy", [5, 5, 5, -1, -1, -1])
    right = [
        write("column.txt", "cluster\nu\nu\nu\nv\nv\nv\n"),
        write("row.txt", "1 1 1 2 2 2\n"),
        write("pairs.csv", "name,label\nf,2\ne,2\nd,2\nc,1\nb,1\na,1\n"),
        write("joined.csv", "x,y,cluster\n0,0,1\n0,1,1\n1,0,1\n20,20,0\n20,21,0\n21,20,0\n"),
        tmp_path / "labels.npy",
        dict(zip("abcdef", "xxxyyy")),
    ]
    for problem in WITH_K:
        for given in right:
            result = prsolve.certify(data, 2, problem=problem, k=2, solution=given)
            assert (result.verdict, result.audit.optimal) == ("resilient", True), given
        wrong = prsolve.certify(data, 2, problem=problem, k=2, solution=[0, 0, 1, 1, 1, 1])
        assert wrong.audit.better.objective == result.objective
    for given, cause in (([0, 1, 2, 0, 1, 2], "3 clusters, but k is 2"), ([0, 1], "2 labels for 6 points")):
        with pytest.raises(prsolve.InputError, match=cause):
            prsolve.certify(data, 2, problem="kmedian", k=2, solution=given)


@pytest.mark.parametrize("shape", [(30, 1), (30, 5), None])
def test_plots_of_any_dimension_and_of_matrices(shape, tmp_path):
    points = np.random.default_rng(0).random(shape or (30, 2))
    prsolve.solve(points if shape else cdist(points, points), problem="kmedian", k=3, plot=tmp_path / "a.svg")
    assert "<svg" in (tmp_path / "a.svg").read_text()
