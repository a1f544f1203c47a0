"""A tour, with each leg's status and what can replace it, or with what a rival would exchange first."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from prsolve.check.tsp.public import Legs
from prsolve.core.distances import geo_radians
from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result
from prsolve.problems.tsp.instance import Tsp
from prsolve.report.plots import STATUS_COLOURS, keep_proportions

_NAMED_UP_TO = 60
_TOUR, _ENTERING = "#44546a", "#1f78d1"


class _Stroke(NamedTuple):
    pairs: Array
    colour: str
    weight: float
    style: str
    label: str


def _layout(instance: Tsp, tour: Array) -> tuple[Array, str]:
    """A point for each city, and what the picture is."""
    points, rule = instance.coordinates, instance.distance
    if rule is None or points.shape[1] == 1:
        angles = 2 * np.pi * np.argsort(tour) / instance.size
        return np.c_[np.sin(angles), np.cos(angles)], "cities in the order of the tour"
    if rule.radius:
        return (np.degrees(geo_radians(points)) if rule.rounded else points)[
            :, ::-1
        ], "longitude and latitude"
    if points.shape[1] == 2:
        return points, ""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1], "first two principal components"


def plot(result: Result | Certification, axes: Axes) -> None:
    instance, tour = result.instance, result.raw_solution
    assert isinstance(instance, Tsp)
    points, caption = _layout(instance, instance.route(tour))
    width, legs = float(np.clip(25 / np.sqrt(instance.size), 0.15, 1.5)), instance.items(tour)

    def cities(of: Legs, chosen: Array | slice = slice(None)) -> Array:
        return np.c_[of.tails, of.heads][chosen] % instance.stops

    own = cities(legs)
    strokes = [_Stroke(own, _TOUR, 1, "solid", "path" if instance.is_path else "tour")]
    statuses = result.statuses if isinstance(result, Certification) else None
    others = [] if not isinstance(result, Certification) or result.raw_rival is None else [result.raw_rival]
    if isinstance(result, Certification) and statuses is not None:
        others = [other for other, _ in result.alternatives]
        strokes = [
            _Stroke(
                own[statuses == value],
                STATUS_COLOURS[name],
                1.6,
                "solid",
                f"{name} {(statuses == value).mean():.1%}",
            )
            for name, value in (("stable", 1), ("undecided", 0), ("fragile", -1))
            if len(own)
        ]
    elif others:
        strokes.append(
            _Stroke(own[legs.changed(others[0])], STATUS_COLOURS["fragile"], 2, "solid", "leave first")
        )
    if others:
        entering = [cities(theirs, theirs.changed(tour)) for theirs in map(instance.items, others)]
        label = "enter instead" if statuses is None else "can enter instead"
        strokes.append(
            _Stroke(np.unique(np.sort(np.concatenate(entering)), axis=0), _ENTERING, 0.8, "dashed", label)
        )

    def draw(on: Axes, width: float) -> None:
        for pairs, colour, weight, style, label in strokes:
            on.add_collection(
                LineCollection(list(points[pairs]), color=colour, lw=weight * width, ls=style, label=label)
            )
        on.plot(*points.T, color=_TOUR, ls="", marker="o", ms=2.2 * width, mew=0)

    draw(axes, width)
    if instance.is_one_way or instance.is_path:
        _mark_direction(axes, points[own[:: 1 + len(own) // _NAMED_UP_TO]])
    if instance.size <= _NAMED_UP_TO:
        for name, point in zip(instance.names.texts(), points):
            axes.annotate(
                name[:20], point, xytext=(3, 3), textcoords="offset points", fontsize=7, parse_math=False
            )
    keep_proportions(axes, points[:, 1] if instance.distance and instance.distance.radius else None)
    axes.set_xlabel(caption)
    if instance.distance is None or instance.coordinates.shape[1] == 1:
        axes.set(xticks=[], yticks=[])
    if len(strokes) > 1:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=4, frameon=False, fontsize=9)
    if others and len(touched := points[strokes[-1].pairs.ravel()]):
        centre, reach = (touched.min(axis=0) + touched.max(axis=0)) / 2, np.ptp(touched, axis=0).max()
        if 0 < reach < 0.04 * np.ptp(points, axis=0).max():
            draw(_close_up(axes, centre, 1.5 * reach, centre > points.mean(axis=0)), 1.2)


def _mark_direction(axes: Axes, segments: Array) -> None:
    for start, end in segments:
        style = {"arrowstyle": "-|>", "color": _TOUR, "lw": 0, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", 0.4 * start + 0.6 * end, 0.5 * (start + end), arrowprops=style)


def _close_up(axes: Axes, centre: Array, reach: float, beyond_middle: Array) -> Axes:
    """An inset in the corner away from a small exchange."""
    left, bottom = np.where(beyond_middle, 0.02, 0.68).tolist()
    inset = axes.inset_axes((left, bottom, 0.3, 0.3), xticks=[], yticks=[])
    inset.set(**{f"{axis}lim": (middle - reach, middle + reach) for axis, middle in zip("xy", centre)})
    axes.indicate_inset_zoom(inset, edgecolor="black", alpha=0.8)
    return inset
