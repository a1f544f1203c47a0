"""The default path for free k-means: search, bound, and then search again and branch while the time allows."""

import math
from fractions import Fraction

from prsolve.check.clustering.public import (
    MAX_CLOSE_RIVALS,
    MAX_ENUMERATED_POINTS,
    close_partitions,
    geometry,
    loss_and_gain,
)
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.means_tree import MeansTree
from prsolve.problems.clustering.heuristics.relocation import best_labels, improved
from prsolve.problems.clustering.instance import KMeans
from prsolve.problems.clustering.relaxations.confining import Separator, lagrangian_evidence, suits_boxes
from prsolve.problems.clustering.relaxations.means_bounds import spectral_evidence
from prsolve.problems.clustering.relaxations.price_newton import NewtonAscent
from prsolve.problems.clustering.solvers.peng_wei import bounded

_MAX_QUICK_SEPARATION = 30_000_000
"""Points times clusters times dimensions, up to which a proof by separation costs little beside the search."""
_MAX_QUICK_SPECTRAL = 2_000_000
_MAX_PROVEN_POINTS, _MAX_PROVEN_CLUSTERS = 7999, 200
_FEW_POINTS, _MAX_ROOM = 2000, 10
"""With more points, branching pays only for a gap below what so many of them cost."""
_PATIENCE = 6
_FIRST_NODES = 15


def _enumerated(instance: KMeans, labels: Array) -> Outcome | None:
    if instance.k not in (1, instance.size):
        if instance.size > MAX_ENUMERATED_POINTS:
            return None
        rivals = close_partitions(instance.clusters(labels), 1.0)
        if rivals is None or len(rivals) > MAX_CLOSE_RIVALS:
            return None
        for rival in rivals:
            loss, gain = loss_and_gain(instance, labels, rival)
            if loss < gain:
                return _enumerated(instance, rival)
    return Outcome(labels, ({"kind": "enumeration", "factor": 1},))


def _separated(instance: KMeans, labels: Array, run: Run) -> Outcome | None:
    found = Separator(instance.clusters(labels)).at(Fraction(1), run, by_prices=False)
    return Outcome(labels, (found[1],)) if found and found[0].all() else None


def _searched(
    instance: KMeans, labels: Array, run: Run, effort: float, ascent: NewtonAscent | None = None
) -> Array:
    """Until several rounds in a row bring nothing."""
    cost, idle = instance.evaluate(labels), 0
    patience = 0 if run.max_steps is not None or not effort else _PATIENCE
    while idle < patience and not run.budget.expired:
        hints = ascent.hints(run.rng) if ascent else None
        labels, before = improved(instance, labels, run.inner(), effort, hints), cost
        cost = instance.evaluate(labels)
        idle = 0 if cost < before * Fraction(99999, 100000) else idle + 1
        run.report(objective=cost)
        if ascent and cost < before:
            ascent.improve_to(instance.clusters(labels).centres, float(cost / geometry(instance)[1] ** 2))
    return labels


def _by_prices(instance: KMeans, labels: Array, run: Run, effort: float) -> Outcome:
    clusters = instance.clusters(labels)
    small = instance.size <= _MAX_PROVEN_POINTS and instance.k <= _MAX_PROVEN_CLUSTERS
    ascent = NewtonAscent(clusters.points, clusters.weights, clusters.centres, labels)
    ascent.solve(run.part(schedule.ASCENT), 1e-4 if small else 1e-3, finest=3e-4 if small else 1e-4)
    before = run.budget.elapsed
    bound = lagrangian_evidence(clusters, ascent, run)
    checking = run.budget.elapsed - before
    run = run.part(at_most=max(run.budget.remaining - checking, 0))

    def suits_tree() -> bool:
        is_near = instance.size <= _FEW_POINTS or ascent.gap * instance.size < _MAX_ROOM
        return small and is_near and 10 * checking < run.budget.remaining

    if is_searched := not suits_tree() and (instance.size <= _MAX_PROVEN_POINTS or ascent.gap > 2e-3):
        labels = _searched(instance, labels, run.part(schedule.FURTHER_SEARCH), effort, ascent)
    if not suits_tree():
        return Outcome(labels, (bound,) if bound else ())
    tree = MeansTree(instance, labels, ascent, bound, run)
    first = run.budget.part(schedule.FIRST_NODES)
    tree.search(run.budget, _FIRST_NODES, until=lambda: first.expired)
    if not tree.complete and not is_searched:
        tree.offer(_searched(instance, tree.labels, run.part(schedule.FURTHER_SEARCH), effort, ascent))
    tree.search(run.budget, math.inf if run.max_steps is None else run.max_steps, on_round=tree.report)
    return Outcome(tree.labels, (tree.evidence(),))


def free_centres(instance: KMeans, run: Run, effort: float, bound: str) -> Outcome:
    quick, numbers = bound == "quick", instance.coordinates.size
    labels = best_labels(instance, run, effort)
    if run.budget.expired:
        return Outcome(labels)
    if found := _enumerated(instance, labels):
        return found
    if not quick or numbers * instance.k <= _MAX_QUICK_SEPARATION:
        if found := _separated(instance, labels, run):
            return found
    if bound == "by-size" and suits_boxes(instance.clusters(labels)):
        if (found := _by_prices(instance, labels, run, effort)).evidence:
            return found
        labels = found.solution
    if not quick:
        labels = _searched(instance, labels, run.part(schedule.SEARCH_BEFORE_SDP), effort / 4)
        if instance.weights is None:
            return bounded(instance, labels, run)
    spectral = spectral_evidence(instance) if numbers <= _MAX_QUICK_SPECTRAL or not quick else None
    return Outcome(labels, (spectral,) if spectral else ())
