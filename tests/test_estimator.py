"""The estimator keeps to scikit-learn's conventions."""

from itertools import combinations

import numpy as np
import pytest
from joblib import cpu_count
from sklearn.metrics.pairwise import haversine_distances

import prsolve
from prsolve.estimator import ResilientClustering

PLACES = np.radians([[80, 0], [80, 170], [85, -90], [10, 5], [12, 9], [-3, 2], [40, 60]])


@pytest.mark.parametrize(("problem", "power"), [("kmedian", 1), ("kmeans-discrete", 2)])
def test_haversine_takes_radians(problem, power):
    fitted = ResilientClustering(2, problem=problem, metric="haversine").fit(PLACES)
    distances = haversine_distances(PLACES) ** power
    best = min(distances[list(pair)].min(axis=0).sum() for pair in combinations(range(len(PLACES)), 2))
    assert fitted.objective_ == pytest.approx(best)
    nearest = haversine_distances(PLACES, fitted.cluster_centers_).argmin(axis=1)
    assert fitted.predict(PLACES).tolist() == fitted.labels_.tolist() == nearest.tolist()


@pytest.mark.parametrize(("jobs", "threads"), [(None, 1), (-1, cpu_count()), (-2, max(1, cpu_count() - 1))])
def test_n_jobs(jobs, threads, monkeypatch):
    solve, seen = prsolve.solve, []
    monkeypatch.setattr(
        "prsolve.api.solving.solve", lambda X, **given: seen.append(given["threads"]) or solve(X, **given)
    )
    ResilientClustering(2, n_jobs=jobs).fit(PLACES)
    assert seen == [threads]


def test_a_system_without_sysconf(monkeypatch):
    monkeypatch.delattr("os.sysconf")
    assert ResilientClustering(2, problem="kmedian").fit(PLACES).status_ == "optimal"
