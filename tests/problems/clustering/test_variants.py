"""Weights, sites, forbidden pairs and rescaling, through every solver and from files."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import prsolve
from prsolve.check.checker import Fields
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.rules import infeasible
from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, Refused
from prsolve.problems.clustering.relaxations.means_bounds import overlap_proof, overlap_weight

SOLVERS = ("auto", "exact", "lp", "swap", "mst-dp")


def least(costs, k, fold=np.sum):
    return min(fold(costs[:, chosen].min(axis=1)) for chosen in combinations(range(costs.shape[1]), k))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("problem", ["kmedian", "kmeans-discrete", "kcenter"])
def test_every_solver_on_weighted_clients_and_sites(problem, seed):
    rng = np.random.default_rng(seed)
    clients, sites, weights, k = rng.random((9, 2)), rng.random((6, 2)), rng.integers(1, 9, 9), 1 + seed % 3
    distances, given = cdist(clients, sites), {"source": clients, "sites": sites}
    if seed % 2:
        distances = np.where(rng.random((9, 6)) < 0.4, np.inf, np.rint(50 * distances))
        given = {"source": distances, "format": "matrix"}
    optimum = least(
        weights[:, None] * distances ** (1 + ("means" in problem)),
        k,
        np.max if problem == "kcenter" else np.sum,
    )
    for solver in (*SOLVERS, *["farthest-first"] * (problem == "kcenter")):
        result = prsolve.solve(**given, problem=problem, k=k, weights=weights, solver=solver)
        assert prsolve.verify(given["source"], result)
        if optimum == np.inf:
            assert (result.status, result.proof) == ("infeasible", "verified")
        elif solver in ("auto", "exact"):
            assert (result.status, result.objective) == ("optimal", pytest.approx(optimum))
        else:
            assert (result.bound or 0) <= optimum * (1 + 1e-9) <= result.objective * (1 + 2e-9)


def test_a_feasible_instance_is_never_proven_infeasible():
    for costs, reason in (
        ([[1, np.inf, 2], [3, 4, 5]], "may serve everyone"),
        ([[1, 7, 2], [3, 4, 5]], "no pair"),
    ):
        with pytest.raises(Refused, match=reason):
            infeasible.check(
                prsolve.read(costs, problem="kmedian", k=1, format="matrix"), Fields({"nodes": [{}]})
            )


@pytest.mark.parametrize("solver", ["auto", "lloyd", "lazy-lloyd"])
def test_whole_weights_are_repeated_points(solver):
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(60, 2)) + 12 * np.eye(3, 2)[np.arange(60) % 3], rng.integers(1, 5, 60)
    weighted = prsolve.solve(points, problem="kmeans", k=3, weights=weights, solver=solver)
    repeated = prsolve.solve(np.repeat(points, weights, axis=0), problem="kmeans", k=3)
    assert weighted.objective == pytest.approx(repeated.objective)


def test_standardising_and_cosine():
    points = np.random.default_rng(0).normal(size=(12, 3)) * [1, 100, 0.01] + [3, 0, 0]
    scores = (points - points.mean(axis=0)) / points.std(axis=0)
    for options, distances in (
        ({"standardize": True}, cdist(scores, scores)),
        ({"distance": "cosine"}, cdist(points, points, "cosine")),
        ({"distance": "cosine", "standardize": True}, cdist(scores, scores, "cosine")),
    ):
        result = prsolve.solve(points, problem="kmedian", k=3, **options)
        assert result.objective == pytest.approx(least(distances, 3)) and prsolve.verify(points, result)
    solution = prsolve.solve(points, problem="kmeans", k=2, standardize=True).solution
    assert solution.centers[0] == pytest.approx(points[np.array(solution.labels) == 0].mean(axis=0))


def test_a_tie_survives_standardising():
    points = np.array([[0.1], [0.4], [0.7]])
    assert (
        prsolve.certify(points, 1, problem="kmedian", k=2, standardize=True, time_limit=2).verdict
        != "resilient"
    )


def test_files_of_clients_and_sites(write, tmp_path):
    towns = write("towns.csv", "town,lat,lon,population\nAsh,50,8,100\nElm,50.1,8,900\nOak,52,9,50\n")
    depots = write("depots.csv", "depot;lon;lat;opening cost\nSouth;8;50,1;10\nNorth;9;52;20\nFar;20;40;1\n")
    options = {
        "problem": "facility",
        "sites": depots,
        "certificate": tmp_path / "c.json",
        "plot": tmp_path / "p.png",
    }
    result = prsolve.certify(towns, error="5%", hold=[("opening_cost", "Far")], **options)
    assert (result.sites.open, result.sites.closed) == (["South", "North"], ["Far"])
    assert result.objective == pytest.approx(30 + 100 * 11.1195, abs=0.01)
    assert prsolve.verify(towns, tmp_path / "c.json").question["sites"] == "South, North, Far"
    with pytest.raises(InputError, match="--weights population .* --weights none"):
        prsolve.read(towns, problem="kcenter", k=1)


def test_a_matrix_with_demands_and_a_list_with_ranges(write):
    matrix = write("m.csv", "client,demand,Depot A,Depot B\nmill,2,1,inf\nfarm,3,5,2\nport,1,4,4\n")
    assert prsolve.solve(matrix, problem="kmedian", k=1, format="matrix").objective == 21
    pairs = write("p.csv", "client,site,cost,lo,hi\nmill,A,1,1,9\nmill,B,5,5,5\nfarm,B,2,2,2\nfarm,A,7,7,7\n")
    result = prsolve.certify(pairs, problem="kmedian", k=2)
    assert (result.core.fragile, result.regret.upper) == (["mill"], 4)


def test_the_checker_accepts_overlap_proofs_on_rescaled_points():
    labels = np.arange(30) % 3
    points = np.random.default_rng(0).normal(4 * np.eye(3)[labels])
    instance = prsolve.read(points, problem="kmeans", k=3, standardize=True)
    clusters, factor = instance.clusters(labels), Fraction(100, 101)
    proof = overlap_proof(instance, clusters, factor, overlap_weight(clusters, float(factor)), 0, Budget())
    checker = MeansChecker(instance, Fields({"solution": labels}), None)
    assert checker.check(Fields({"kind": "overlap", **proof})).margin_at_least == factor


@pytest.mark.parametrize(
    "options", [{"problem": "kmedian", "k": 3}, {"problem": "facility", "opening_costs": 0}]
)
def test_a_pair_on_the_diagonal_of_clients_and_sites_can_be_forbidden(options, write):
    costs = [[np.inf, 9, 7], [5, 2, 8], [4, 6, 3]]
    for source in (costs, write("costs.csv", "inf,9,7\n5,2,8\n4,6,3\n")):
        assert prsolve.solve(source, format="matrix", **options).objective == 12
