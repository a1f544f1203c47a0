"""The k-means method on perturbed points, and swaps on perturbed points or distances."""

from dataclasses import replace

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals
from prsolve.core.result import Result
from prsolve.core.smoothing import Measures, Smoothing, WorstCaseBound, in_unit_cube, least_positive, redrawn
from prsolve.problems.clustering.instance import KMeans, Sited

_COST_ERROR = 1e-14
"""A gain is the difference of two costs, so one below this share of them is lost in rounding."""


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
    worst_cases = {"lloyd-trap": {"init": "first"}, "lloyd-exponential": {"init": "first"}}

    def scaled(self, instance: KMeans, noise: str, distance: str | None) -> KMeans:
        if distance is not None:
            raise InputError("--distance does not apply to kmeans")
        return KMeans(
            instance.names, in_unit_cube(instance.coordinates), instance.k, weights=instance.weights
        )

    def perturbed(self, scaled: KMeans, noise: str, amount: float, rng: np.random.Generator) -> KMeans:
        return replace(scaled, coordinates=rng.normal(scaled.coordinates, amount))

    def measure(self, result: Result) -> Measures:
        instance, details = result.instance, result.details
        assert isinstance(instance, KMeans)
        if "first_labels" not in details:
            return super().measure(result)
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
            "smallest_improvement": least_positive(-np.diff(details.costs), _COST_ERROR * details.costs[0]),
            "dense_iterations": dense,
            "sparse_iterations": len(details.costs) - 1 - dense,
            "epochs": epochs,
            "longest_epoch": max(lengths),
        }

    def bounds(self, scaled: KMeans, search: str, noise: str) -> list[WorstCaseBound]:
        if search != "lloyd" or scaled.coordinates.shape[1] < 2 or scaled.weights is not None:
            return []
        return [WorstCaseBound("steps", "O(2^k n^(14k+12)/σ²)", "Theorem 1.21", 14 * scaled.k + 12, 2)]


class SitedSmoothing(Smoothing):
    """The instance keeps its units, since opening costs are in them too. The noise is scaled to it instead."""

    searches = {"swap": {}}

    def scaled(self, instance: Sited, noise: str, distance: str | None) -> Sited:
        if noise == "sigma" and instance.coordinates is None:
            raise InputError("this instance is a matrix, with no points: use --phi")
        if noise == "phi" and instance.entries is None:
            raise InputError("this instance has points, and no matrix: use --sigma")
        return instance

    def perturbed(self, scaled: Sited, noise: str, amount: float, rng: np.random.Generator) -> Sited:
        if scaled.entries is None:
            points = scaled.rescaling.original if scaled.rescaling else scaled.coordinates
            return scaled.displaced(amount * (float(np.ptp(np.asarray(points), axis=0).max()) or 1.0), rng)
        entries = scaled.entries
        drawn = redrawn(Rationals(entries.units.ravel(), entries.unit), 0, amount, rng)
        units = drawn.units.reshape(entries.units.shape)
        if scaled.is_mirrored:
            units = np.triu(units, 1) + np.triu(units, 1).T
        elif scaled.self_served:
            units = np.where(np.eye(scaled.size, dtype=bool), 0, units)
        return replace(scaled, entries=Rationals(units, drawn.unit))


SMOOTHING, SITED_SMOOTHING = MeansSmoothing(), SitedSmoothing()
