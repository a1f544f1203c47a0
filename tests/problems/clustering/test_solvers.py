import csv
from fractions import Fraction
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import check_estimator

import prsolve
from prsolve.estimator import ResilientClustering
from prsolve.problems.clustering.exact import covering
from prsolve.problems.clustering.heuristics import swap as swapping
from prsolve.problems.clustering.relaxations import means_bounds
from tests.problems.clustering.brute import canonical

SITED = ("kmeans-discrete", "kmedian", "kcenter")


def blobs(n, d, k, apart=3.0, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(k, d))[rng.integers(k, size=n)] * apart + rng.normal(size=(n, d))


@pytest.mark.parametrize(("n", "d", "k"), [(300, 1, 4), (3000, 2, 60), (1500, 9, 12), (9000, 40, 300)])
@pytest.mark.parametrize("threads", [1, 2])
def test_lloyd_ends_where_scikit_learn_does(n, d, k, threads):
    points = blobs(n, d, k, 1.0)
    theirs = KMeans(k, init=points[:k], n_init=1, tol=0, max_iter=1000).fit(points)
    ours = prsolve.solve(
        points, problem="kmeans", k=k, solver="lloyd", options={"init": "first"}, threads=threads
    )
    assert ours.solution.labels == theirs.labels_.tolist()
    assert ours.objective == pytest.approx(theirs.inertia_, rel=1e-10)


@pytest.mark.parametrize("apart", [300, 1e6])
def test_lloyd_is_exact_where_single_precision_cannot_tell(apart):
    points = blobs(2000, 20, 4, apart)
    result = prsolve.solve(points, problem="kmeans", k=12, solver="lloyd", options={"init": "first"})
    assert cdist(points, result.solution.centers).argmin(axis=1).tolist() == result.solution.labels


@pytest.mark.parametrize("d", [2, 12])
@pytest.mark.parametrize(("offset", "dtype"), [(1e4, np.float32), (1e9, np.float64)])
@pytest.mark.parametrize("solver", ["lloyd", "lazy-lloyd", "auto"])
def test_an_offset_changes_nothing(d, offset, dtype, solver):
    points = np.round(blobs(1200, d, 5) * 64) / 64
    quick = {"bound": "quick"} if solver == "auto" and d > 2 else None
    near, far = (
        prsolve.solve((points + shift).astype(dtype), problem="kmeans", k=5, solver=solver, options=quick)
        for shift in (0, offset)
    )
    assert canonical(far.raw_solution) == canonical(near.raw_solution)
    assert far.objective == pytest.approx(near.objective, rel=1e-9)


@pytest.mark.parametrize("solver", ["lloyd", "lazy-lloyd"])
def test_emptied_clusters_are_refilled_and_labels_match_the_centres(solver):
    points = np.r_[np.zeros((4, 2)), blobs(60, 2, 3)]
    result = prsolve.solve(
        points, problem="kmeans", k=4, solver=solver, options={"init": "first", "trace": True}
    )
    assert cdist(points, result.solution.centers).argmin(axis=1).tolist() == result.solution.labels
    assert len(set(result.solution.labels)) == 4
    assert len(result.details.costs) == result.steps + 1 and (np.diff(result.details.costs) < 0).all()
    labels = result.details.first_labels.copy()
    labels[result.details.moves[:, 1]] = result.details.moves[:, 2]
    assert labels.tolist() == result.solution.labels
    assert solver == "lloyd" or len(result.details.moves) == result.steps


def test_given_centres_start_lloyd_and_steps_are_limited():
    points = blobs(500, 3, 6, 1.0)
    result = prsolve.solve(points, problem="kmeans", k=6, solver="lloyd", start=points[:6], max_steps=0)
    assert result.solution.labels == cdist(points, points[:6]).argmin(axis=1).tolist()
    assert (
        prsolve.solve(points, problem="kmeans", k=6, solver="lloyd", start=points[:6], max_steps=2).steps == 2
    )


@pytest.mark.parametrize(("k", "optimum"), [(3, 78.8514), (10, 25.8340)])
def test_relocation_reaches_the_published_optima_of_iris(k, optimum):
    result = prsolve.solve(load_iris().data, problem="kmeans", k=k, options={"bound": "quick"})
    assert result.objective == pytest.approx(optimum, abs=1e-4)


def test_cuts_close_the_gap_that_the_plain_sdp_leaves_on_iris():
    result = prsolve.solve(load_iris().data, problem="kmeans", k=3, solver="peng-wei")
    assert (
        result.proof == "verified" and 0.999 * 78.8514 < result.bound <= 78.8515
    )  # the plain SDP gives 75.54


def test_bounds_for_many_points(monkeypatch):
    monkeypatch.setattr(means_bounds, "MAX_SDP_POINTS", 40)
    monkeypatch.setattr(means_bounds, "_MAX_GROUP", 40)
    points = blobs(130, 6, 3, 1.0)
    grouped = prsolve.solve(points, problem="kmeans", k=3, solver="peng-wei")
    spectral = prsolve.solve(points, problem="kmeans", k=3, options={"bound": "quick"})
    assert spectral.bound == pytest.approx(np.linalg.eigvalsh(np.cov(points.T) * 129)[:-2].sum())
    assert spectral.bound < grouped.bound < grouped.objective and grouped.proof == "verified"


@pytest.mark.parametrize("problem", [*SITED[:2], "facility"])
@pytest.mark.parametrize("streamed", [False, True])
def test_swap_ends_at_a_local_optimum(problem, streamed, monkeypatch):
    monkeypatch.setattr(swapping, "_STORED_POINTS", 50 if streamed else 3000)
    points, options = blobs(200, 2, 6), {"opening_costs": 9} if problem == "facility" else {"k": 5}
    result = prsolve.solve(points, problem=problem, solver="swap", **options)
    matrix, centres = cdist(points, points) ** (1 + ("means" in problem)), set(result.solution.centers)
    changes = [{out, new} for out in centres for new in set(range(200)) - centres]
    for change in changes + [{site} for site in range(200)] * (problem == "facility"):
        cost = matrix[:, list(centres ^ change)].min(axis=1).sum()
        assert cost + options.get("opening_costs", 0) * len(centres ^ change) >= result.objective * (
            1 - 1e-11
        )


@pytest.mark.parametrize("problem", [*SITED, "facility"])
@pytest.mark.parametrize("seed", range(4))
def test_branching_agrees_with_trying_every_choice(problem, seed):
    """Random matrices have a wide relaxation gap, so these trees have many nodes."""
    rng = np.random.default_rng(seed)
    matrix = rng.integers(100, 200, (30, 13 if problem == "facility" else 30)) / (1 if seed % 2 else np.pi)
    if problem == "facility":
        options, choices = (
            {"opening_costs": 60},
            [c for k in range(1, 14) for c in combinations(range(13), k)],
        )
    else:
        np.fill_diagonal(matrix, 0)
        options, choices = {"k": 3}, combinations(range(30), 3)
    fold, paid = np.max if problem == "kcenter" else np.sum, matrix ** (1 + ("means" in problem))
    optimum = min(
        fold(paid[:, list(c)].min(axis=1)) + options.get("opening_costs", 0) * len(c) for c in choices
    )
    result = prsolve.solve(matrix, problem=problem, format="matrix", solver="exact", **options)
    assert (result.objective, result.status, result.proof) == (pytest.approx(optimum), "optimal", "verified")
    relaxed = prsolve.solve(matrix, problem=problem, format="matrix", solver="lp", **options)
    assert relaxed.bound == pytest.approx(relaxed.relaxation.value, abs=1) and relaxed.bound <= optimum
    assert relaxed.relaxation.integral == (relaxed.status == "optimal") or problem == "kcenter"


def test_covering_by_sample_and_by_highs_agree_with_trees(monkeypatch):
    points = blobs(400, 2, 5)
    proven = prsolve.solve(points, problem="kcenter", k=6)
    monkeypatch.setattr(covering, "_POOL", 40)
    monkeypatch.setattr(covering, "_MAX_TREE_CELLS", 0)
    trusted = prsolve.solve(points, problem="kcenter", k=6)
    assert (trusted.objective, trusted.status, trusted.proof) == (proven.objective, "optimal", "numerical")


def test_farthest_first_is_within_twice_its_bound():
    result = prsolve.solve(blobs(2000, 3, 8), problem="kcenter", k=8, solver="farthest-first")
    assert result.proof == "verified" and result.bound <= result.objective <= 2 * result.bound


@pytest.mark.parametrize("problem", SITED)
@pytest.mark.parametrize("seed", range(6))
def test_mst_dp_is_as_good_as_every_split_of_the_tree(problem, seed):
    points = np.random.default_rng(seed).random((16, 2))
    matrix, fold = (
        cdist(points, points) ** (1 + ("means" in problem)),
        np.max if problem == "kcenter" else np.sum,
    )
    tree, best = minimum_spanning_tree(matrix).toarray(), np.inf
    for cut in combinations(np.argwhere(tree), 3):
        forest = tree.copy()
        forest[tuple(np.transpose(cut))] = 0
        labels = connected_components(forest, directed=False)[1]
        best = min(best, fold([fold(matrix[labels == each], axis=0).min() for each in range(4)]))
    assert prsolve.solve(points, problem=problem, k=4, solver="mst-dp").objective <= best * (1 + 1e-12)


def test_mst_dp_beats_pruning_the_dendrogram():
    """Single linkage would split off 18 alone, at a cost of 20."""
    result = prsolve.solve([0, 0, 3, 10, 10, 18], problem="kmedian", k=2, solver="mst-dp")
    assert (result.objective, result.status) == (11, "feasible")


def test_weights_beyond_floats_stay_exact():
    big = 10**17
    matrix = np.array([[0, big, big + 1], [big, 0, big + 2], [big + 1, big + 2, 0]])
    result = prsolve.certify(matrix, problem="kmedian", k=2)
    assert (result.objective, result.status) == (big, "optimal")
    assert Fraction(result.threshold.exact) == Fraction(big + 1, big)


@pytest.mark.parametrize("solver", ["lp", "mst-dp", "exact"])
def test_a_method_that_would_not_fit_says_so(solver, monkeypatch):
    instance = prsolve.read(np.arange(40_000), problem="kmedian", k=20_000)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=2**34))
    with pytest.raises(prsolve.InputError, match="GB"):
        prsolve.solve(instance, solver=solver)


def test_the_models():
    import pyomo.environ as pyo

    points = [[0, 0], [0, 3], [4, 0], [40, 0], [43, 4]]
    for problem, optimum in (("kmedian", 12), ("kcenter", 5), ("kmeans-discrete", 50)):
        model = prsolve.model(points, problem=problem, k=2, integer=True)
        pyo.SolverFactory("highs").solve(model)
        assert pyo.value(model.objective) == pytest.approx(optimum)
    assert prsolve.model(points, problem="kmeans", k=2).solve(eps=1e-7, solver="SCS") == pytest.approx(
        175 / 6, 1e-3
    )


@pytest.mark.parametrize("problem", ["kmeans", "kmedian"])
def test_the_estimator_passes_scikit_learns_checks(problem):
    check_estimator(ResilientClustering(3, problem=problem), on_skip=None)


def test_the_estimator_exposes_bound_and_resilience():
    points = prsolve.generate("kmedian", 60, seed=2).coordinates
    for metric, data in (("manhattan", points), ("precomputed", cdist(points, points))):
        fitted = ResilientClustering(3, problem="kmedian", metric=metric, gamma=2).fit(data)
        assert (fitted.verdict_, fitted.status_) == ("resilient", "optimal")
        assert fitted.stable_.all() and fitted.threshold_[0] >= 2 and fitted.bound_ == fitted.objective_
        assert canonical(fitted.predict(data)) == canonical(fitted.labels_) == canonical(np.arange(60) % 3)


@pytest.mark.parametrize("problem", ["kmeans", "kmedian", "kcenter", "facility"])
def test_published_optima(problem, instances):
    with (instances / "known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["problem"] == problem]
    for row in rows:
        k = int(row["k"]) if row["k"] else None
        result = prsolve.solve(instances / row["file"], problem=problem, k=k, options={"bound": "quick"})
        if problem == "kmeans":
            assert result.objective == pytest.approx(float(row["value"]), rel=1e-3), row
        else:
            assert result.objective == pytest.approx(float(row["value"]), abs=1e-3), row
            assert (result.status, result.proof) == ("optimal", "verified"), row
