"""The default path."""

from typing import Literal

import numpy as np

from prsolve.check.clustering.public import (
    MAX_CLOSE_RIVALS,
    MAX_ENUMERATED_POINTS,
    Clusters,
    close_partitions,
    geometry,
    loss_and_gain,
    sure_points,
)
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering.instance import SITED, KMeans, Sited

_DEFAULT_SDP_POINTS = 350
_MAX_SEPARATED = 30_000_000
"""Points times clusters times dimensions, up to which a proof by separation costs little beside the search."""
_MAX_SPECTRAL = 2_000_000


def _enumerated(instance: KMeans, labels: Array) -> Outcome | None:
    if instance.k not in (1, instance.size):
        if instance.size > MAX_ENUMERATED_POINTS:
            return None
        points = geometry(instance)[0]
        rivals = close_partitions(points, labels, 1.0)
        if rivals is None or len(rivals) > MAX_CLOSE_RIVALS:
            return None
        for rival in rivals:
            loss, gain = loss_and_gain(points, labels, rival)
            if loss < gain:
                return _enumerated(instance, rival)
    return Outcome(labels, ({"kind": "enumeration", "factor": 1},))


def _free_centres(instance: KMeans, run: Run, effort: float, bound: str) -> Outcome:
    from prsolve.problems.clustering.heuristics.relocation import best_labels
    from prsolve.problems.clustering.relaxations.means_bounds import spectral_evidence
    from prsolve.problems.clustering.solvers.peng_wei import bounded

    labels, numbers = best_labels(instance, run, effort), instance.coordinates.size
    if run.budget.expired:
        return Outcome(labels)
    if found := _enumerated(instance, labels):
        return found
    if numbers * instance.k <= _MAX_SEPARATED and instance.k <= 1000:
        clusters = Clusters(geometry(instance)[0], labels, instance.k)
        if np.all(sure_points(clusters, 1.0, lambda: run.budget.expired)):
            return Outcome(labels, ({"kind": "separation", "factor": 1},))
    if bound == "sdp" or (bound == "by-size" and instance.size <= _DEFAULT_SDP_POINTS):
        return bounded(instance, labels, run)
    spectral = spectral_evidence(instance) if numbers <= _MAX_SPECTRAL else None
    return Outcome(labels, (spectral,) if spectral else ())


@solver("auto", ("kmeans", *SITED), "exact")
def auto(
    instance: KMeans | Sited,
    run: Run,
    *,
    effort: float = 1.0,
    bound: Literal["by-size", "quick", "sdp"] = "by-size",
) -> Outcome:
    """Swaps, then branching. For free k-means, relocation of centres, then the bounds that its size allows."""
    if not 0 <= effort <= 1e6:
        raise InputError("the option effort must be from 0 to 1000000")
    if isinstance(instance, KMeans):
        return _free_centres(instance, run, effort, bound)
    from prsolve.problems.clustering.solvers.exact import optimise

    return optimise(instance, run)
