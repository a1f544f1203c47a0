"""The k-means method and its lazy variant on perturbed points."""

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.result import Result
from prsolve.core.smoothing import Measures, Smoothing, WorstCaseBound, in_unit_cube, least_positive
from prsolve.problems.clustering.instance import KMeans


def _clusters_left(first_labels: Array, points: Array, joined: Array) -> Array:
    """For each move, the cluster that its point joined last."""
    order = np.argsort(points, kind="stable")
    left = first_labels[points].astype(np.int64)
    again = np.diff(points[order]) == 0
    left[order[1:][again]] = joined[order[:-1][again]]
    return left


def epoch_lengths(sets: Array) -> Array:
    """From each clustering on, how many pass before a cluster takes a third set. `sets[t, i]` names a set."""
    lengths, second = np.ones(len(sets), np.int64), sets.copy()
    running = np.arange(len(sets))
    while (running := running[running + lengths[running] < len(sets)]).size:
        first, following = sets[running], sets[running + lengths[running]]
        second[running] = np.where(second[running] == first, following, second[running])
        running = running[((following == first) | (following == second[running])).all(axis=1)]
        lengths[running] += 1
    return lengths


class MeansSmoothing(Smoothing):
    searches = {"lloyd": {"trace": True}, "lazy-lloyd": {"trace": True}}
    noises = ("sigma",)
    worst_starts = {"lloyd-trap": "first"}

    def scaled(self, instance: KMeans, noise: str, distance: str | None) -> KMeans:
        if distance is not None:
            raise InputError("--distance does not apply to kmeans")
        return KMeans(instance.names, in_unit_cube(instance.coordinates), instance.k)

    def perturbed(self, scaled: KMeans, noise: str, amount: float, rng: np.random.Generator) -> KMeans:
        return KMeans(scaled.names, rng.normal(scaled.coordinates, amount), scaled.k)

    def measure(self, result: Result) -> Measures:
        instance, details = result.instance, result.details
        assert isinstance(instance, KMeans)
        steps, points, joined = details.moves.T
        left = _clusters_left(details.first_labels, points, joined)
        exchanged = np.zeros((len(details.costs), instance.k), np.int64)
        # A set is named by the exclusive or of random tags: those of the points that have joined or left.
        changes, tags = np.zeros_like(exchanged), np.random.default_rng(0).integers(2**63, size=instance.size)
        for clusters in (left, joined):
            np.add.at(exchanged, (steps + 1, clusters), 1)
            np.bitwise_xor.at(changes, (steps + 1, clusters), tags[points])
        dense = int((exchanged.max(axis=1) >= 2 * instance.k * instance.coordinates.shape[1]).sum())
        lengths = epoch_lengths(np.bitwise_xor.accumulate(changes)).tolist()
        epochs = position = 0
        while position < len(lengths):
            epochs, position = epochs + 1, position + lengths[position]
        return {
            "smallest_improvement": least_positive(-np.diff(details.costs)),
            "dense_iterations": dense,
            "sparse_iterations": len(details.costs) - 1 - dense,
            "epochs": epochs,
            "longest_epoch": max(lengths),
        }

    def bounds(self, scaled: KMeans, search: str, noise: str) -> list[WorstCaseBound]:
        if search != "lloyd" or scaled.coordinates.shape[1] < 2:
            return []
        return [WorstCaseBound("steps", "O(2^k n^(14k+12)/σ²)", "Theorem 1.21", 14 * scaled.k + 12, 2)]


SMOOTHING = MeansSmoothing()
