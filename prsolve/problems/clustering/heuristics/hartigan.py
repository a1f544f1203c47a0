"""Hartigan's single-point moves (1975), and random relocations of a centre that are settled by them."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.problems.clustering.heuristics.lloyd_kernels import squared_gap
from prsolve.problems.clustering.heuristics.seeding import drawn

_MAX_PASSES = 60


class Clusters(NamedTuple):
    labels: Array
    centres: Array
    counts: Array
    masses: Array
    squares: Array
    """Each point's squared distance to its centre, times its weight."""
    weights: Array


@kernel(_nrt=False, forceinline=True)
def _move(points: Array, point: int, new: int, state: Clusters) -> None:
    labels, centres, counts, masses, _, weights = state
    old, weight = labels[point], weights[point]
    labels[point], counts[old], counts[new] = new, counts[old] - 1, counts[new] + 1
    masses[old], masses[new] = masses[old] - weight if counts[old] else 0.0, masses[new] + weight
    leaving, joining = weight / masses[old] if masses[old] > 0 else 0.0, weight / masses[new]
    for axis in range(points.shape[1]):
        centres[old, axis] -= (points[point, axis] - centres[old, axis]) * leaving
        centres[new, axis] += (points[point, axis] - centres[new, axis]) * joining


@kernel(_nrt=False, forceinline=True)
def _best_cluster(points: Array, state: Clusters, point: int, nearby: Array, count: int) -> int:
    """Among its own and the first `count` near that, allowing for how the move shifts both centres."""
    labels, centres, _, masses, _, weights = state
    old = new = labels[point]
    weight = weights[point]
    least = squared_gap(points, point, centres, old) * masses[old] / (masses[old] - weight) * (1 - 1e-9)
    for place in range(count):
        other = nearby[old, place]
        square = squared_gap(points, point, centres, other) * masses[other]
        if square < least * (masses[other] + weight):
            new, least = other, square / (masses[other] + weight)
    return new


@kernel
def _settle(points: Array, state: Clusters, changed: Array, work: int) -> int:
    """Move points while that pays, looking only at clusters that have changed. Returns the work left."""
    labels, centres, counts, _, squares, weights = state
    k, dimensions = centres.shape
    listed, stale, nearby = np.empty(k, np.int64), np.empty(k, np.bool_), np.empty((k, k), np.int32)
    reach, lengths = np.empty(k), np.empty(k, np.int64)
    for _pass in range(_MAX_PASSES):
        count = 0
        for cluster in range(k):
            listed[count], stale[cluster] = cluster, changed[cluster]
            changed[cluster], reach[cluster] = False, 0.0
            count += stale[cluster]
        for point in range(len(labels)):
            if stale[labels[point]]:
                squares[point] = weights[point] * squared_gap(points, point, centres, labels[point])
            reach[labels[point]] = max(reach[labels[point]], squares[point] / weights[point])
        if not count or work < 0:
            break
        for cluster in range(k):
            lengths[cluster] = 0
            for place in range(k if stale[cluster] else count):
                other = place if stale[cluster] else listed[place]
                nearby[cluster, lengths[cluster]] = other
                gap = squared_gap(centres, cluster, centres, other)
                close = gap < (5 + 8 / counts[cluster]) * reach[cluster]
                lengths[cluster] += other != cluster and (close or counts[other] < 3)
        work -= 2 * count * k * dimensions + 3 * len(labels)
        for point in range(len(labels)):
            old = labels[point]
            if lengths[old] and counts[old] > 1:
                new = _best_cluster(points, state, point, nearby, lengths[old])
                work -= (lengths[old] + 1) * (dimensions + 2)
                if new != old:
                    _move(points, point, new, state)
                    changed[old] = changed[new] = True
    for point in range(len(labels)):
        if changed[labels[point]]:
            squares[point] = weights[point] * squared_gap(points, point, centres, labels[point])
    return work


@kernel
def _relocate(points: Array, state: Clusters, cluster: int, target: int, changed: Array) -> None:
    """Hand the cluster's points to their next centres, and start it again from the target point."""
    labels, centres, counts = state.labels, state.centres, state.counts
    changed[cluster] = changed[labels[target]] = True
    for point in range(len(labels)):
        if labels[point] == cluster:
            new, least = cluster, np.inf
            for other in range(len(counts)):
                square = squared_gap(points, point, centres, other)
                if other != cluster and square < least:
                    new, least = other, square
            _move(points, point, new, state)
            changed[new] = True
    _move(points, target, cluster, state)


@kernel
def _copy(source: Clusters, target: Clusters) -> None:
    for point in range(len(source.labels)):
        target.labels[point], target.squares[point] = source.labels[point], source.squares[point]
    for cluster in range(len(source.counts)):
        target.counts[cluster], target.masses[cluster] = source.counts[cluster], source.masses[cluster]
        for axis in range(source.centres.shape[1]):
            target.centres[cluster, axis] = source.centres[cluster, axis]


@kernel
def relocate_randomly(
    points: Array, best: Clusters, current: Clusters, trial: Clusters, draws: Array, work: int, fresh: bool
) -> tuple[int, int, int]:
    """A trial per row of draws. Returns the trials made, the last one to give a new best, and the work left.

    A slightly worse trial is accepted too, so that the search can cross plateaus.
    """
    k, improved = len(best.counts), -1
    changed = np.full(k, fresh)
    if fresh:
        work = _settle(points, best, changed, work)
        _copy(best, current)
    least, cost = best.squares.sum(), current.squares.sum()
    for step in range(len(draws)):
        if work < 0:
            return step, improved, work
        target, cluster = drawn(current.squares, draws[step, 0] * cost), int(draws[step, 1] * k)
        work -= 4 * len(points)
        if current.counts[current.labels[target]] < 2:
            continue
        _copy(current, trial)
        changed[:] = False
        _relocate(points, trial, cluster, target, changed)
        work = _settle(points, trial, changed, work)
        found = trial.squares.sum()
        if found < max(cost, least * (1 + 0.15 * draws[step, 2] ** 2 / k)):
            cost = found
            _copy(trial, current)
        if found < least * (1 - 1e-11):
            least, improved = found, step
            _copy(trial, best)
    return len(draws), improved, work
