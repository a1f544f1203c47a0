"""Clusters in the plane, coloured by cluster or by each point's resilience."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result
from prsolve.problems.clustering.instance import KMeans
from prsolve.report.plots import keep_proportions, label_colours, resilience_colours

_MAX_DRAWN = 50_000
_MAX_NAMED = 40
_MAX_LANDMARKS = 200


def _flattened(features: Array) -> Array:
    centred = features - features.mean(axis=0)
    centred /= np.abs(centred).max() or 1
    axes = np.linalg.svd(centred[:: len(centred) // 2000 + 1], full_matrices=False)[2][:2]
    flat = centred @ axes.T
    return np.pad(flat, ((0, 0), (0, 2 - flat.shape[1])))


def _positions(instance: Any) -> tuple[Array, str]:
    """Of the points, and then of any sites with coordinates of their own."""
    points = instance.coordinates
    if getattr(instance, "site_coordinates", None) is not None:
        points = np.vstack([points, instance.site_coordinates])
    if points is None:
        landmarks = instance.costs.sites[:: instance.costs.shape[1] // _MAX_LANDMARKS + 1]
        costs = instance.costs.block(instance.costs.clients, landmarks)
        barred = costs >= instance.costs.prohibitive
        costs = np.where(barred, 2 * costs[~barred].max(initial=0), costs)
        squares = (costs / (costs.max() or 1)) ** (2 / instance.power)
        return _flattened(squares - squares.mean(axis=1, keepdims=True)), "laid out from the matrix"
    if points.shape[1] > 2:
        return _flattened(points), f"the first two principal components of {points.shape[1]}"
    if points.shape[1] == 1:
        return np.c_[points, np.zeros(len(points))], ""
    return points[:, ::-1] if _on_a_sphere(instance) else points, ""


def _on_a_sphere(instance: Any) -> bool:
    return not isinstance(instance, KMeans) and bool(instance.distance and instance.distance.radius)


def plot(result: Result | Certification, axes: Any) -> None:
    instance: Any = result.instance
    (positions, caption), solution = _positions(instance), result.raw_solution
    labels = instance.labels(solution)
    positions, sites = (
        positions[: instance.size],
        positions[-len(getattr(instance, "site_names", positions)) :],
    )
    if isinstance(instance, KMeans) or (instance.coordinates is None and not instance.self_served):
        centres = (
            np.column_stack([np.bincount(labels, column) for column in positions.T])
            / np.bincount(labels)[:, None]
        )
    else:
        centres = sites[np.unique(solution)]
        if instance.site_coordinates is not None:
            axes.scatter(
                *sites.T, marker="s", facecolors="none", edgecolors="#555555", s=45, zorder=3, label="site"
            )
    drawn = np.arange(0, len(labels), len(labels) // _MAX_DRAWN + 1)
    colours, many = label_colours(labels[drawn]), len(drawn) > 2000
    area = float(np.clip(6000 / len(drawn), 2, 60))
    if instance.weights is not None:
        area = np.clip(area * (weights := instance.weights.floats())[drawn] / weights.mean(), 2, 12 * area)
    if isinstance(result, Certification) and (by_resilience := resilience_colours(result, axes)) is not None:
        spokes = drawn[:: len(drawn) // 3000 + 1]
        lines = np.stack([positions[spokes], centres[labels[spokes]]], axis=1)
        axes.add_collection(
            LineCollection(list(lines), colors="#999999", linewidths=0.4, alpha=0.4, rasterized=many)
        )
        colours = by_resilience[drawn]
    axes.scatter(*positions[drawn].T, c=colours, s=area, linewidths=0, zorder=2, rasterized=many)
    axes.scatter(*centres.T, marker="+", c="black", s=70, linewidths=1.2, zorder=4, label="centre")
    if isinstance(result, Certification) and result.witness:
        moved = instance.names.positions(list(result.witness.moves)[:200], "the point")
        style = {"facecolors": "none", "edgecolors": "black", "zorder": 5}
        axes.scatter(*positions[moved].T, s=np.mean(area) + 110, label="moved by the witness", **style)
    if len(labels) <= _MAX_NAMED:
        _name(axes, instance.names.texts(), positions, (4, 4))
    if getattr(instance, "site_coordinates", None) is not None and len(sites) <= _MAX_NAMED:
        _name(axes, instance.site_names.texts(), sites, (5, -10), weight="bold")
    if caption:
        axes.set(xticks=[], yticks=[], xlabel=caption)
    keep_proportions(axes, positions[:, 1] if _on_a_sphere(instance) else None)
    axes.legend(loc="upper right", fontsize=8)


def _name(axes: Any, names: Iterable[str], positions: Array, offset: tuple[int, int], **style: str) -> None:
    for name, position in zip(names, positions):
        axes.annotate(
            name[:12], position, offset, textcoords="offset points", fontsize=7, parse_math=False, **style
        )
