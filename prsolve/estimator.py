"""A scikit-learn estimator. It needs the extra `sklearn`."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

import prsolve
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.distances import distance_named
from prsolve.core.errors import InputError, one_of
from prsolve.core.numbers import Array

_PROBLEMS = ("kmeans", "kmeans-discrete", "kmedian", "kcenter")
_ROWS_AT_ONCE = 4096


class ResilientClustering(ClusterMixin, BaseEstimator):
    """Clustering with a lower bound on the optimum and, given `gamma`, a verdict on its resilience.

    `metric` is a distance's name or "precomputed"; free k-means takes only "euclidean". `options` go to the
    solver. Without them, the default k-means solver leaves out the semidefinite bound, which takes seconds.

    After `fit` there are `labels_`, `cluster_centers_` (and `medoid_indices_` if centres are points),
    `objective_`, `bound_`, `status_`, `proof_` and `result_`. With `gamma` there are also `verdict_`,
    `threshold_` (a lower and an upper bound) and `stable_` (a mask of the points proven to keep their cluster).
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        problem: str = "kmeans",
        metric: str = "euclidean",
        gamma: float | None = None,
        solver: str = "auto",
        options: dict[str, Any] | None = None,
        time_limit: float = DEFAULT_TIME_LIMIT,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.problem = problem
        self.metric = metric
        self.gamma = gamma
        self.solver = solver
        self.options = options
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _settings(self) -> dict[str, Any]:
        if self.problem not in _PROBLEMS:
            raise InputError(f"problem must be {one_of(_PROBLEMS)}, not {self.problem!r}")
        quick = {"bound": "quick"} if self.solver == "auto" else None
        return {
            "problem": self.problem,
            "k": self.n_clusters,
            "format": "matrix" if self.metric == "precomputed" else "points",
            "distance": None if self.metric in ("euclidean", "precomputed") else self.metric,
            "solver": self.solver,
            "options": quick if self.options is None else self.options,
            "time_limit": self.time_limit,
            "threads": None if self.n_jobs == -1 else self.n_jobs,
            "seed": int(check_random_state(self.random_state).randint(2**31 - 1)),
        }

    def fit(self, X: Any, y: Any = None) -> "ResilientClustering":
        X = validate_data(self, X, dtype=np.float64, order="C")
        if len(X) < self.n_clusters:
            raise InputError(f"n_samples={len(X)} should be >= n_clusters={self.n_clusters}")
        result: Any
        if self.gamma is None:
            result = prsolve.solve(X, **self._settings())
        else:
            result = prsolve.certify(X, self.gamma, **self._settings())
            self.verdict_, self.threshold_ = result.verdict, (result.threshold.lower, result.threshold.upper)
            self.stable_ = np.zeros(len(X), bool) if result.stable is None else result.stable
        self.result_, self.status_, self.proof_ = result, result.status, result.proof
        self.objective_, self.bound_ = float(result.objective), float(result.bound or 0)
        self.labels_ = result.instance.labels(result.raw_solution)
        if self.problem == "kmeans":
            self.cluster_centers_, self.inertia_ = result.instance.means(self.labels_), self.objective_
        else:
            self.medoid_indices_ = np.unique(result.raw_solution)
            self.cluster_centers_ = None if self.metric == "precomputed" else X[self.medoid_indices_]
        return self

    def predict(self, X: Any) -> Array:
        """The nearest centre of each row; if precomputed, a row holds distances to the fitted points."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        if self.cluster_centers_ is None:
            return X[:, self.medoid_indices_].argmin(axis=1)
        distance, starts = distance_named(self.metric), range(0, len(X), _ROWS_AT_ONCE)
        blocks = (
            distance.matrix(X[start : start + _ROWS_AT_ONCE], self.cluster_centers_) for start in starts
        )
        return np.concatenate([block.argmin(axis=1) for block in blocks])
