"""Escaping Lloyd's local optima by moving centres from where they are spare to where they are needed."""

import numpy as np

from prsolve.check.clustering.public import geometry
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.heuristics.hartigan import Clusters, relocate_randomly
from prsolve.problems.clustering.heuristics.lloyd import Descent, first_centres
from prsolve.problems.clustering.instance import KMeans

_SAMPLE_PER_CENTRE = 400
_MIN_SAMPLE = 20_000
_FEW_POINTS = 400
_FURTHER_WORK = 150_000_000
_SLICE = 30_000_000
_MAX_RELOCATED_CENTRES = 2000


def _roughly(descent: Descent) -> Descent:
    descent.converge(25, len(descent.state.labels) // 500)
    return descent


def _with_more(descent: Descent, count: int, run: Run) -> Descent:
    """Split the costliest clusters, each toward a point drawn by its squared distance."""
    state, squares = descent.state, descent.weighted(descent.squares())
    costs = np.bincount(state.labels, squares, len(state.centres))
    split = np.argsort(-costs * run.rng.uniform(0.8, 1, len(costs)))[:count]
    new = np.empty((count, state.centres.shape[1]))
    for row, cluster in enumerate(split):
        members = np.flatnonzero(state.labels == cluster)
        running = np.cumsum(squares[members])
        point = members[np.searchsorted(running, run.rng.random() * running[-1])]
        new[row] = 0.9 * state.centres[cluster] + 0.1 * state.points[point]
    return _roughly(descent.restarted(np.vstack([state.centres, new]), state.labels))


def _with_fewer(descent: Descent, count: int) -> Descent:
    """Drop the centres whose points would lose least, but no two that are each other's fallback."""
    state = descent.state
    near, k = np.sqrt(descent.squares()), len(state.centres)
    margins = descent.fresh_margins()
    losses = np.bincount(state.labels, descent.weighted(margins * (margins + 2 * near)), k)
    spared, successors = np.zeros(k, bool), np.arange(k)
    for cluster in np.argsort(losses):
        if count and not spared[cluster]:
            squares = np.square(state.centres - state.centres[cluster]).sum(axis=1)
            squares[(successors != np.arange(k)) | (np.arange(k) == cluster)] = np.inf
            successors[cluster], count = squares.argmin(), count - 1
            spared[successors[cluster]] = True
    kept = successors == np.arange(k)
    guess = (np.cumsum(kept) - 1)[successors][state.labels]
    return _roughly(descent.restarted(state.centres[kept], guess))


def _breathe(descent: Descent, run: Run, effort: float) -> Descent:
    """Add some centres, then drop as many, fewer after each failure (breathing k-means: Fritzke, 2020)."""
    size, k = len(descent.state.labels), len(descent.state.centres)
    cost, depth, spare = descent.cost(), min(max(5, k // 12), k, size - k), round(effort)
    while depth and cost and not run.budget.expired:
        trial = _with_fewer(_with_more(descent, depth, run), depth)
        found = trial.cost()
        if found > cost * (1 - 1e-4):
            depth, spare = (depth - 1, spare) if depth > 1 or not spare else (1, spare - 1)
        if found < cost:
            descent, cost = trial, found
    return descent


def _by_single_moves(descent: Descent, run: Run, work: int, patience: int) -> Array:
    state = descent.state
    points, centres = state.points - state.origin, state.centres - state.origin
    best = Clusters(
        descent.labels,
        centres,
        state.counts.copy(),
        state.masses.copy(),
        descent.weighted(descent.squares()),
        descent.weighted(np.ones(len(points))),
    )
    current, trial = (Clusters(*(array.copy() for array in best)) for _ in range(2))
    idle, fresh = 0, True
    while work > 0 and idle < patience and not run.budget.expired:
        draws, allowed = run.rng.random((min(patience - idle, 200), 3)), min(work, _SLICE)
        trials, improved, left = relocate_randomly(points, best, current, trial, draws, allowed, fresh)
        idle, work, fresh = idle + trials if improved < 0 else trials - improved, work - allowed + left, False
        run.report(objective=best.squares.sum())
    return best.labels


def _numbered(labels: Array) -> Array:
    """In the order in which the clusters first appear."""
    firsts = np.empty(labels.max() + 1, np.int64)
    firsts[labels[::-1]] = np.arange(len(labels))[::-1]
    return np.argsort(np.argsort(firsts))[labels]


def improved(instance: KMeans, labels: Array, run: Run, effort: float, hints: Array | None = None) -> Array:
    """A further search, from the labels and from centres that a relaxation hints at, in the checker's geometry."""
    points, k, found, (whole, unit) = instance.coordinates, instance.k, [labels], geometry(instance)
    hinted = [] if hints is None else [(hints - whole[0]) * float(unit) + points[0]]
    for centres in (instance.means(labels), *hinted):
        descent = _roughly(Descent(points, centres, run, weights=instance.masses))
        if len(descent.state.centres) == k:
            descent = _breathe(descent, run.part(schedule.BREATHING_AGAIN), effort)
            descent.converge(300)
            work = round(effort * _FURTHER_WORK)
            few = k < _MAX_RELOCATED_CENTRES and 40 * points.size < work
            found.append(
                _by_single_moves(descent, run, work, round(effort * 30 * k) + 1) if few else descent.labels
            )
    return _numbered(min(found, key=instance.evaluate))


def best_labels(instance: KMeans, run: Run, effort: float = 1.0) -> Array:
    """Work grows with the effort. Large inputs are searched on a sample, then finished on all points."""
    points, k = instance.coordinates, instance.k
    centres = first_centres(instance, run, "k-means++")
    wanted = round(max(_MIN_SAMPLE, _SAMPLE_PER_CENTRE * k) * max(effort, 1))
    sampled = len(points) > 2 * wanted
    weights = instance.masses
    shares = None if weights is None else weights / weights.sum()
    sample = (
        points[np.sort(run.rng.choice(len(points), wanted, shares is not None, shares))]
        if sampled
        else points
    )
    descent = _roughly(Descent(sample, centres, run, weights=None if sampled else weights))
    if k > 1 and run.max_steps != 0:
        descent = _breathe(
            descent, run.part(schedule.BREATHING_ON_A_SAMPLE if sampled else schedule.BREATHING), effort
        )
    descent = Descent(
        points, descent.state.centres, run, None if sampled else descent.labels, weights=weights
    )
    descent.converge(
        run.max_steps if run.max_steps is not None else round(300 * max(effort, 1)), len(points) // 20_000
    )
    run.report(objective=descent.cost())
    labels = descent.labels
    work, patience = (400_000_000, 40 + 6 * k * k) if len(points) <= _FEW_POINTS else (8_000_000, 10 + k)
    work = round(effort * work)
    if 1 < k < min(len(points), _MAX_RELOCATED_CENTRES) and 40 * points.size < work and run.max_steps != 0:
        patience = min(round(effort * patience) + 1, run.max_steps or work)
        labels = _by_single_moves(descent, run, work, patience)
    return _numbered(labels) if run.start is None else min(labels, run.start, key=instance.evaluate)
