"""A proven lower bound for free k-means."""

from fractions import Fraction

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.heuristics.lloyd import Descent
from prsolve.problems.clustering.heuristics.relocation import best_labels
from prsolve.problems.clustering.heuristics.seeding import plus_plus
from prsolve.problems.clustering.instance import KMeans
from prsolve.problems.clustering.relaxations.means_bounds import (
    overlap_proof,
    overlap_weight,
    peng_wei_evidence,
    spectral_evidence,
)


def _rounded(instance: KMeans, denoised: Array, run: Run) -> Array:
    """Cluster the points as the relaxation has averaged them, then descend on the points themselves."""
    first = Descent(denoised, plus_plus(denoised, instance.k, run), run)
    first.converge(50)
    second = Descent(instance.coordinates, instance.means(first.labels), run)
    second.converge()
    return second.labels


def bounded(instance: KMeans, labels: Array, run: Run) -> Outcome:
    """The labels or better ones, with the SDP's bound and, if that is tight, a proof that they are optimal."""
    spectral = spectral_evidence(instance)
    if run.budget.expired or not 1 < instance.k < instance.size:
        return Outcome(labels, (spectral,) if spectral else ())
    bound, relaxation, denoised = peng_wei_evidence(instance, labels, run)
    evidence = [bound, *filter(None, [spectral])]
    if relaxation is not None and not relaxation.integral:
        labels = min(labels, _rounded(instance, denoised, run), key=instance.evaluate)
    elif relaxation is not None:
        clusters = instance.clusters(labels)
        if proof := overlap_proof(
            instance, clusters, Fraction(1), overlap_weight(clusters, 1.0), 0, run.budget
        ):
            evidence.append({"kind": "overlap", **proof})
    return Outcome(labels, tuple(evidence), relaxation=relaxation)


@solver("peng-wei", ("kmeans",), "relaxation")
def peng_wei(instance: KMeans, run: Run) -> Outcome:
    """The Peng-Wei SDP with cuts; for many points, on groups of them, and the spectral bound."""
    if instance.weights is not None:
        raise InputError("peng-wei takes no point weights; the solver auto gives a bound for them")
    return bounded(instance, np.asarray(best_labels(instance, run.part(schedule.SEARCH_BEFORE_SDP))), run)
