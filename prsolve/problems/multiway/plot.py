"""Cuts and resilience maps: over the picture where there is one, and as a graph otherwise."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result
from prsolve.problems.multiway.instance import FREE, MultiwayCut
from prsolve.report.graphs import draw_edges, draw_vertices, layout
from prsolve.report.plots import label_colours, resilience_colours

MAX_NAMED = 60


def plot(result: Result | Certification, axes: Axes) -> None:
    instance, labels = result.instance, result.raw_solution[: result.instance.size]
    assert isinstance(instance, MultiwayCut)
    colours = resilience_colours(result, axes) if isinstance(result, Certification) else None
    colours = label_colours(labels) if colours is None else colours
    (_over_picture if len(instance.shape) in (2, 3) else _as_graph)(instance, labels, colours, axes)


def _over_picture(instance: MultiwayCut, labels: Array, colours: Array, axes: Axes) -> None:
    """A volume shows its middle slice."""
    view = instance.shape[0] // 2 if len(instance.shape) == 3 else slice(None)
    tint = np.stack([instance.spread(channel, 1)[view] for channel in colours.T[:3]], axis=-1)
    grid, seeds = instance.spread(labels, -1)[view], instance.spread(instance.pinned, FREE)[view]
    if instance.picture is not None:
        grey = instance.picture.pixels[view].mean(axis=-1, keepdims=True)
        low, high = np.quantile(grey, (0.005, 0.995))
        tint = 0.5 * tint + 0.5 * np.clip((grey - low) / ((high - low) or 1), 0, 1)
        ink = instance.picture.colours
        ink = ink / 255 if ink.shape[1] == 3 else label_colours(np.arange(instance.k))[:, :3]
        tint[seeds != FREE] = ink[seeds[seeds != FREE]]
    axes.imshow(tint, interpolation="nearest" if max(grid.shape) < 400 else "antialiased")
    borders = []
    for axis, half in ((0, (0.5, 0)), (1, (0, 0.5))):
        middles = np.argwhere(np.diff(grid, axis=axis))[:, ::-1] + half[::-1]
        borders.append(np.stack([middles - half, middles + half], axis=1))
    lines = LineCollection(
        list(np.concatenate(borders)), colors="white", linewidths=1.1, capstyle="projecting"
    )
    axes.add_collection(lines)
    axes.set_axis_off()


def _as_graph(instance: MultiwayCut, labels: Array, colours: Array, axes: Axes) -> None:
    own = instance.heads < instance.size
    tails, heads = instance.tails[own], instance.heads[own]
    cut = labels[tails] != labels[heads]
    positions = layout(instance.size, tails, heads, np.where(cut, 0.02, 1.0))
    width = 1.2 if instance.size <= 300 else 0.3
    inside = label_colours(labels[tails[~cut]])
    draw_edges(axes, positions, tails[~cut], heads[~cut], colors=inside, linewidths=width, alpha=0.55)
    dashes = "dashed" if instance.size <= 300 else "solid"
    draw_edges(
        axes, positions, tails[cut], heads[cut], colors="0.25", linewidths=0.6 * width, linestyles=dashes
    )
    names = (
        list(map(str, instance.item_names(np.arange(instance.size)))) if instance.size <= MAX_NAMED else None
    )
    draw_vertices(axes, positions, colours, names)
    terminals = np.flatnonzero(instance.pinned[: instance.size] != FREE)
    style: dict[str, Any] = {"marker": "s", "edgecolors": "black", "linewidths": 1.2, "zorder": 4}
    area = 330 if names else float(np.clip(2000 / max(len(terminals), 1), 4, 90))
    draw_vertices(axes, positions[terminals], label_colours(labels[terminals]), s=area, **style)
