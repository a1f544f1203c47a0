"""Rivals and their perturbations, in the user's terms."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prsolve.check.clustering.public import (
    Partition,
    as_factor,
    geometry,
    matched,
    only_paid_by,
    shared_costs,
    square_distances,
    touched,
)
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio
from prsolve.problems.clustering.instance import KMeans, Sited
from prsolve.report.summary import some_of
from prsolve.resilience.witness import Witness, factor_text, moves_text, witness_of

_MAX_COMPARED = 300
"""Triangles are checked among at most this many points."""
_MAX_CHECKED_MATRIX = 700
_MAX_RECENTRED = 10**8
_NOISE = 1e-12
_Costs = tuple[Fraction | float, Fraction | float]
_METRIC = {True: "; this perturbation is a metric", False: "; this perturbation is not a metric", None: ""}


@dataclass(frozen=True)
class Proximity:
    """The point whose second centre is the least times farther than its own."""

    factor: Ratio
    point: int
    centre: int

    def applied_to(self, solution: Solution) -> Solution:
        moved = solution.copy()
        moved[self.point] = self.centre
        return moved


def proximity_of(instance: Sited, solution: Solution) -> Proximity | None:
    costs, centres, best = instance.costs, np.unique(solution), (math.inf, 0, 0)
    movable = np.flatnonzero(solution != costs.clients) if instance.self_served else costs.clients
    for part, block in costs.strips(movable, centres):
        points = movable[part]
        with np.errstate(all="ignore"):
            ratios = np.nan_to_num(
                block / costs.pairs(points, solution[points])[:, None], nan=1.0, posinf=np.inf
            )
        ratios[(solution[points, None] == centres) | (block >= costs.prohibitive)] = np.inf
        row, column = np.unravel_index(ratios.argmin(), ratios.shape)
        best = min(best, (ratios[row, column], int(points[row]), int(centres[column])))
    least, point, centre = best
    if least == math.inf:
        return None
    other, own = map(Fraction, costs.pairs(np.array([point]), np.array([centre, solution[point]])).tolist())
    ratio = other / own * (1 + 3 * Fraction(costs.error + costs.input_error)) if own else Fraction(1)
    return Proximity(as_factor(ratio, instance.power, True, not costs.error), point, centre)


def _closure(matrix: Array) -> Array:
    """All shortest paths."""
    paths = matrix.copy()
    for middle in range(len(paths)):
        np.minimum(paths, paths[:, middle, None] + paths[middle], out=paths)
    return paths


def _is_metric(matrix: Array) -> bool:
    return np.array_equal(matrix, matrix.T) and bool((_closure(matrix) >= matrix * (1 - _NOISE)).all())


def _input_is_metric(instance: Sited) -> bool:
    """False also where that is not known."""
    if instance.weights is not None:
        return False
    if instance.coordinates is not None:
        return instance.distance.metric
    if instance.input.get("format") == "pmed":
        return True
    return instance.size <= _MAX_CHECKED_MATRIX and _is_metric(
        instance.costs.matrix() ** (1 / instance.power)
    )


def _sample(size: int, foremost: Array) -> Array:
    if size <= _MAX_COMPARED:
        return np.arange(size)
    return np.union1d(
        foremost[: _MAX_COMPARED // 2], np.linspace(0, size - 1, _MAX_COMPARED // 2).astype(int)
    )


def _witness(
    change: str, factor: Ratio, moves: dict[Hashable, object], costs: _Costs, metric: bool | None
) -> Witness:
    change, move = "" if factor == 1 else change, moves_text(moves, "point", "points")
    return witness_of(
        change, move, factor, costs, weight="distance", remark=_METRIC[metric], moves=moves, metric=metric
    )


def _best_cost(matrix: Array, partition: Partition) -> float:
    fold = np.max if partition.by_radius else np.sum
    return float(fold([fold(matrix[np.ix_(each, each)], axis=0).min() for each in partition.members]))


def _stretched(instance: Sited, partition: Partition, rival: Solution, factor: float, points: Array) -> Array:
    """The distances among some points, with all but the rival's own pairs multiplied by the factor."""
    distances = instance.costs.block(points, points) ** (1 / instance.power)
    used = rival[points, None] == points
    used = used | used.T if instance.costs.symmetric else used
    cap = factor * partition.paid.max() ** (1 / instance.power) if instance.by_radius else 0.0
    return np.where(used, np.clip(cap, distances, factor * distances), factor * distances)


def _general_costs(instance: Sited, partition: Partition, rival: Solution, factor: Fraction) -> _Costs:
    """The partition's cost, with its best centres, and the rival's."""
    costs, objective = instance.costs, instance.evaluate(partition.assignment)
    if instance.by_radius:
        return factor * objective, min(
            factor * instance.evaluate(rival), max(factor * objective, instance.evaluate(rival))
        )
    on_costs = factor**instance.power
    if np.square(partition.sizes).sum() > _MAX_RECENTRED and "totals" not in vars(partition):
        stretched = partition.paid[rival != partition.assignment].sum()
        return objective + (on_costs - 1) * Fraction(stretched) * costs.unit, instance.evaluate(rival)
    held = shared_costs(partition, rival[None], costs.pairs(costs.clients, rival)[None])[0]
    totals = held + float(on_costs) * (partition.totals - held)
    centres = [members[totals[members].argmin()] for members in partition.members]
    kept, whole = Fraction(held[centres].sum()), Fraction(partition.totals[centres].sum())
    return (kept + on_costs * (whole - kept)) * costs.unit, instance.evaluate(rival)


def sited_witness(
    instance: Sited, partition: Partition, rival: Solution, factor: Ratio, near: Proximity | None
) -> Witness:
    """A metric perturbation where one is known: the lecture's, or the shortest paths of the worst one."""
    factor, solution, names = Fraction(factor), partition.assignment, instance.names
    times, metric_input = factor_text(factor), _input_is_metric(instance)
    if near is not None and 1 < near.factor <= factor and metric_input:
        point, centre, own = names.at(np.array([near.point, near.centre, solution[near.point]]))
        change = f"scale all distances by {times}, cut d({point}, {centre}) to d({point}, {own}), take shortest paths"
        cost = factor**instance.power * instance.evaluate(solution)
        found = _witness(change, factor, {point: centre}, (cost, cost), True)
        return {**found, "perturbation": "shortcut", "rival": instance.describe(near.applied_to(solution))}
    moved = np.flatnonzero(partition.is_left_by(rival))
    points = _sample(instance.size, np.r_[moved[:20], np.unique(rival)])
    stretched = _stretched(instance, partition, rival, float(factor), points)
    costs = _general_costs(instance, partition, rival, factor)
    metric: bool | None = _is_metric(stretched)
    kind = "stretch"
    if factor == 1 and metric_input:
        metric = True
    elif len(points) < instance.size:
        metric = metric and None
    elif metric_input and not metric:
        paths = _closure(stretched) ** (1 if instance.by_radius else instance.power)
        paid = paths[np.arange(instance.size), rival]
        own, theirs = _best_cost(paths, partition), float(paid.max() if instance.by_radius else paid.sum())
        if theirs <= own:
            worth = float(instance.costs.unit) ** (1 / instance.power if instance.by_radius else 1)
            kind, metric, costs = "stretch-and-close", True, (own * worth, theirs * worth)
    exception = "only up to the stretched radius for" if instance.by_radius else "except for"
    change = f"scale distances by {times}, {exception} the rival's point-centre pairs"
    change += ", and take shortest paths" * (kind != "stretch")
    found = _witness(change, factor, dict(zip(names.at(moved), names.at(rival[moved]))), costs, metric)
    return {**found, "perturbation": kind, "rival": instance.describe(rival)}


def facility_witness(instance: Sited, solution: Solution, rival: Solution, factor: Ratio) -> Witness:
    costs, moved = instance.costs.precise, np.flatnonzero(solution != rival)
    closed = instance.site_names.at(np.setdiff1d(solution, rival))
    if instance.by_radius:
        cost = Fraction(factor) * instance.evaluate(solution)
        change = (
            f"scale by {factor_text(factor)} every distance, but the rival's only up to the stretched radius"
        )
    else:
        stretched = Fraction(only_paid_by(costs, solution, rival)) * costs.unit
        cost = instance.evaluate(solution) + (Fraction(factor) ** instance.degree - 1) * stretched
        change = f"scale by {factor_text(factor)} what the moved points pay now"
        if closed and instance.k is None:
            change += f", and the opening of {some_of(closed, 'facility', 'facilities')}"
    moves = dict(zip(instance.names.at(moved), instance.site_names.at(rival[moved])))
    found = _witness(
        change, factor, moves, (cost, max(instance.evaluate(rival), cost * instance.by_radius)), None
    )
    return {**found, "closed": closed, "rival": instance.describe(rival)}


def means_witness(instance: KMeans, labels: Solution, rival: Solution, factor: Ratio) -> Witness:
    rival, (points, _) = matched(labels, rival, instance.k), geometry(instance)
    moved = np.flatnonzero(labels != rival)
    sizes, rival_sizes = (np.bincount(each, instance.masses) for each in (labels, rival))
    chosen = _sample(instance.size, moved)
    mine, theirs = (
        (each[chosen, None] == each[chosen]) / counts[each[chosen]]
        for each, counts in ((labels, sizes), (rival, rival_sizes))
    )
    stretched = np.sqrt(square_distances(points[chosen])) * np.where(mine > theirs, float(factor), 1.0)
    metric = True if factor == 1 else _is_metric(stretched) and (len(chosen) == instance.size or None)
    extra = [float(Fraction(factor) ** 2 - 1) * each for each in _stretched_parts(instance, labels, rival)]
    costs = float(instance.evaluate(labels)) + extra[0], float(instance.evaluate(rival)) + extra[1]
    change = f"scale by {factor_text(factor)} the distances that weigh less in the rival"
    found = _witness(
        change, factor, dict(zip(instance.names.at(moved), rival[moved].tolist())), costs, metric
    )
    return {**found, "perturbation": "stretch", "rival": {"labels": rival.tolist()}}


def _stretched_parts(instance: KMeans, labels: Array, rival: Array) -> tuple[float, float]:
    """What each of the two partitions pays for the pairs that weigh more in the first."""

    weights = np.ones(instance.size) if instance.masses is None else instance.masses

    def pair_sum(members: Array) -> float:
        chosen, shares = instance.coordinates[members], weights[members]
        squares = np.square(chosen - np.average(chosen, axis=0, weights=shares)).sum(axis=1)
        return float(shares.sum() * (squares @ shares))

    sizes, rival_sizes = (np.bincount(each, weights).tolist() for each in (labels, rival))
    mine = theirs = 0.0
    for cluster in np.unique(labels[touched(labels, rival)]):
        members = np.flatnonzero(labels == cluster)
        mine += pair_sum(members) / sizes[cluster]
        for other in np.unique(rival[members]):
            cell = pair_sum(members[rival[members] == other])
            if rival_sizes[other] > sizes[cluster]:
                theirs += cell / rival_sizes[other]
            else:
                mine -= cell / sizes[cluster]
    return mine, theirs
