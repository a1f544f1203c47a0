"""A tour, and the edges that a rival would exchange first."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from prsolve.check.tsp.public import edges_outside
from prsolve.core.distances import geo_radians
from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result
from prsolve.problems.tsp.instance import Tsp
from prsolve.report.plots import STATUS_COLOURS

_NAMED_UP_TO = 60
_TOUR, _ENTERING = "#44546a", "#1f78d1"


def _layout(instance: Tsp, tour: Array) -> tuple[Array, str]:
    """A point for each city, and what the picture is."""
    points, rule = instance.coordinates, instance.distance
    if rule is None or points.shape[1] == 1:
        angles = 2 * np.pi * np.argsort(tour) / instance.nodes
        return np.c_[np.sin(angles), np.cos(angles)], "cities in the order of the tour"
    if rule.radius:
        return (np.degrees(geo_radians(points)) if rule.rounded else points)[
            :, ::-1
        ], "longitude and latitude"
    if points.shape[1] == 2:
        return points, ""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1], "first two principal components"


def plot(result: Result | Certification, axes: Any) -> None:
    instance, tour, rival = result.instance, result.raw_solution, getattr(result, "raw_rival", None)
    assert isinstance(instance, Tsp)
    points, caption = _layout(instance, tour)
    width = float(np.clip(25 / np.sqrt(instance.nodes), 0.15, 1.5))
    exchanged = None if rival is None else (edges_outside(tour, rival), edges_outside(rival, tour))

    def draw(on: Any, width: float) -> None:
        on.plot(
            *points[np.r_[tour, tour[0]]].T,
            color=_TOUR,
            lw=width,
            marker="o",
            ms=2.2 * width,
            mew=0,
            label="tour",
        )
        if exchanged:
            leaving, entering = (points[np.column_stack(edges)] for edges in exchanged)
            on.add_collection(
                LineCollection(
                    list(leaving), color=STATUS_COLOURS["fragile"], lw=3, zorder=3, label="leave first"
                )
            )
            on.add_collection(
                LineCollection(
                    list(entering), color=_ENTERING, lw=2, ls=(0, (2, 1)), zorder=3, label="enter instead"
                )
            )

    draw(axes, width)
    if instance.nodes <= _NAMED_UP_TO:
        for name, point in zip(instance.names.texts(), points):
            axes.annotate(
                name[:20], point, xytext=(3, 3), textcoords="offset points", fontsize=7, parse_math=False
            )
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_xlabel(caption)
    if instance.distance is None or instance.coordinates.shape[1] == 1:
        axes.set(xticks=[], yticks=[])
    if exchanged:
        axes.figure.legend(
            *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
        )
        touched = points[np.concatenate(exchanged[0])]
        centre, reach = (touched.min(axis=0) + touched.max(axis=0)) / 2, np.ptp(touched, axis=0).max()
        if 0 < reach < 0.04 * np.ptp(points, axis=0).max():
            draw(_close_up(axes, centre, 1.5 * reach, centre > points.mean(axis=0)), 1.2)


def _close_up(axes: Any, centre: Array, reach: float, beyond_middle: Array) -> Any:
    """An inset in the corner away from a small exchange."""
    limits = {f"{axis}lim": (middle - reach, middle + reach) for axis, middle in zip("xy", centre)}
    inset = axes.inset_axes([*np.where(beyond_middle, 0.02, 0.68), 0.3, 0.3], xticks=[], yticks=[], **limits)
    axes.indicate_inset_zoom(inset, edgecolor="black", alpha=0.8)
    return inset
