"""A scikit-learn estimator. It needs the extra `sklearn`."""

from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

import prsolve
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.distances import EARTH_RADIUS, distance_named
from prsolve.core.errors import InputError, one_of
from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result

_PROBLEMS = ("kmeans", "kmeans-discrete", "kmedian", "kcenter")
_ROWS_AT_ONCE = 4096


class ResilientClustering(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Clustering with a lower bound on the optimum and, given `gamma`, a verdict on its resilience.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    problem
        `kmeans`, `kmeans-discrete`, `kmedian` or `kcenter`.
    metric
        A distance's name or `precomputed`; `kmeans` takes only `euclidean`. As in scikit-learn,
        `haversine` takes latitude and longitude in radians, and measures on the unit sphere.
        `great-circle` takes degrees, and measures in kilometres.
    gamma
        The factor at which to certify resilience, or None for no verdict.
    solver
        The solver's name.
    options
        The solver's options. Without them, `auto` takes only the bounds that are quick.
    time_limit
        Seconds for `fit`.
    n_jobs
        Threads, as in scikit-learn: None is 1, -1 is all cores, and -2 is all but one.
    random_state
        A seed or a `RandomState`.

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
        options: dict[str, object] | None = None,
        time_limit: float = DEFAULT_TIME_LIMIT,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _settings(self) -> dict[str, object]:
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
            "threads": effective_n_jobs(self.n_jobs),
            "seed": int(check_random_state(self.random_state).randint(2**31 - 1)),
        }

    def _in_our_units(self, points: Array) -> Array:
        return np.degrees(points) if self.metric == "haversine" else points

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`, which are points, or distances if precomputed. `y` is ignored.

        A row whose `sample_weight` is 0 plays no part, and is labelled with its nearest centre.
        """
        given = validate_data(self, X, dtype=np.float64, order="C")
        weights = _checked_weights(sample_weight, len(given))
        kept, X = np.flatnonzero(weights), self._in_our_units(given)
        if len(kept) < len(given):
            X = X[np.ix_(kept, kept)] if self.metric == "precomputed" else X[kept]
        if len(X) < self.n_clusters:
            raise InputError(f"n_samples={len(X)} should be >= n_clusters={self.n_clusters}")
        settings: dict[str, Any] = self._settings() | (
            {} if (weights[kept] == 1).all() else {"weights": weights[kept]}
        )
        result: Result | Certification
        if self.gamma is None:
            result = prsolve.solve(X, **settings)
        else:
            result = prsolve.certify(X, self.gamma, **settings)
            self.verdict_, self.threshold_ = result.verdict, (result.threshold.lower, result.threshold.upper)
            self.stable_ = np.zeros(len(given), bool)
            self.stable_[kept] = False if result.stable is None else result.stable[: len(kept)]
        self.result_, self.status_, self.proof_ = result, result.status, result.proof
        unit = EARTH_RADIUS if self.metric == "haversine" else 1.0
        unit **= 2 if self.problem == "kmeans-discrete" else 1
        self.objective_, self.bound_ = result.objective / unit, (result.bound or 0) / unit
        instance: Any = result.instance  # of a family that the public API does not name
        labels = instance.labels(result.raw_solution)
        medoids = None if self.problem == "kmeans" else kept[np.unique(result.raw_solution)]
        centres = instance.means(labels) if medoids is None else given[medoids]
        # Sorted centres make the numbering independent of the order of the rows.
        order = np.arange(len(centres)) if self.metric == "precomputed" else np.lexsort(centres.T[::-1])
        labels = np.argsort(order)[labels]
        self.cluster_centers_ = None if self.metric == "precomputed" else centres[order]
        if medoids is None:
            self.inertia_ = self.objective_
        else:
            self.medoid_indices_ = medoids[order]
        self._n_features_out = self.n_clusters
        self.labels_ = labels if len(kept) == len(given) else self._distances(given).argmin(axis=1)
        self.labels_[kept] = labels
        return self

    def _distances(self, rows: Array) -> Array:
        if self.cluster_centers_ is None:
            return rows[:, self.medoid_indices_]
        distance, centres = distance_named(self.metric), self._in_our_units(self.cluster_centers_)
        blocks = np.split(self._in_our_units(rows), range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        unit = EARTH_RADIUS if self.metric == "haversine" else 1.0
        return np.concatenate([distance.matrix(block, centres) for block in blocks]) / unit

    def _checked_distances(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self._distances(validate_data(self, X, dtype=np.float64, reset=False))

    def transform(self, X: ArrayLike) -> Array:
        """The distance from each row to each centre; if precomputed, a row holds distances to the fitted points."""
        return self._checked_distances(X)

    def predict(self, X: ArrayLike) -> Array:
        """The nearest centre of each row."""
        return self._checked_distances(X).argmin(axis=1)

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The objective of the fitted centres on these rows, negated so that more is better."""
        paid = self._checked_distances(X).min(axis=1) ** (2 if self.problem.startswith("kmeans") else 1)
        paid *= _checked_weights(sample_weight, len(paid))
        return -float(paid.max() if self.problem == "kcenter" else paid.sum())


def _checked_weights(given: ArrayLike | None, count: int) -> Array:
    if given is None or np.isscalar(given):
        given = np.full(count, 1.0 if given is None else given)
    weights = check_array(
        given, ensure_2d=False, dtype=np.float64, ensure_non_negative=True, input_name="sample_weight"
    )
    if weights.shape != (count,) or not weights.any():
        raise InputError(f"sample_weight needs one weight for each of the {count} rows, not all of them zero")
    return weights
