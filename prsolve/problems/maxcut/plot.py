"""The picture of a cut and of its weakest spot."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.problems.maxcut.resilience.rivals import moved_by, weakest_move
from prsolve.report.graphs import draw_edges, draw_vertices, layout
from prsolve.report.plots import resilience_colours

_SIDES = np.array(["#8fbfe8", "#f5c26b"])
_SATISFIED, _FRUSTRATED, _WEAKEST = "#8a8a8a", "#d7301f", "#111111"
_MAX_NAMED = 60
_EDGES_PER_VERTEX = 4
_VALUES = {"maxcut": ("side 0", "side 1"), "qubo": ("x = 0", "x = 1"), "ising": ("spin +1", "spin -1")}


def plot(result: Result | Certification, axes: Any) -> None:
    instance, sides = result.instance, result.raw_solution
    assert isinstance(instance, MaxCut)
    graph, size = instance.graph, instance.size
    shown = graph.heads < size
    tails, heads, frustrated = graph.tails[shown], graph.heads[shown], graph.frustrated(sides)[shown]
    positions = layout(size, tails, heads, np.abs(instance.weights.floats()[shown]))
    if isinstance(result, Certification) and result.statuses is not None:
        return _core(result, instance, positions, axes)
    weakest = _weakest_spot(result, instance)
    border = weakest[tails] != weakest[heads]
    for edges, colour in ((~frustrated, _SATISFIED), (frustrated, _FRUSTRATED)):
        opacity = float(np.clip((12 if colour == _SATISFIED else 16) / np.sqrt(len(tails) + 1), 0.08, 0.9))
        draw_edges(axes, positions, tails[edges], heads[edges], colors=colour, linewidths=0.7, alpha=opacity)
        if border.sum() < 200:
            marked = edges & border
            draw_edges(axes, positions, tails[marked], heads[marked], colors=colour, linewidths=2, zorder=3)
    colours = _SIDES[sides[:size] ^ (sides[-1] if instance.rooted else 0)]
    draw_vertices(axes, positions, colours, instance.names.texts() if size <= _MAX_NAMED else None)
    area = float(np.clip(20_000 / size, 60 if weakest.sum() < 50 else 6, 480))
    axes.scatter(
        *positions[weakest[:size]].T, s=area, facecolors="none", edgecolors=_WEAKEST, linewidths=1.6, zorder=4
    )
    dot: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": 9}
    key = [
        Line2D([], [], color=colour, label=label, **dot)
        for colour, label in zip(_SIDES, _VALUES[instance.problem])
    ]
    key += [
        Line2D([], [], color=_SATISFIED, label="satisfied"),
        Line2D([], [], color=_FRUSTRATED, label="frustrated"),
    ]
    if weakest.any():
        key.append(Line2D([], [], color=_WEAKEST, markerfacecolor="none", label="weakest spot found", **dot))
    axes.figure.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)


def _core(result: Certification, instance: MaxCut, positions: Array, axes: Axes) -> None:
    """The items by status. Of a dense graph only the heaviest edges are drawn."""
    items = instance.items(result.raw_solution)
    size = instance.size
    colours = resilience_colours(result, axes)
    assert colours is not None
    graph, names = instance.graph, instance.names.texts() if size <= _MAX_NAMED else None
    width = float(np.clip(25 / np.sqrt(size), 0.4, 2))
    edges = np.flatnonzero(graph.heads < size)
    edges = edges[np.argsort(-np.abs(instance.weights.floats()[edges]))[: _EDGES_PER_VERTEX * size]]
    if instance.has_fields:
        draw_edges(
            axes, positions, graph.tails[edges], graph.heads[edges], colors="0.8", linewidths=width / 2
        )
    else:
        if len(edges) < len(graph.tails):
            axes.text(0, 0, f"the {len(edges):,} heaviest edges", transform=axes.transAxes, fontsize=8)
        ends = [
            tails * size + heads for tails, heads in ((items.tails, items.heads), (graph.tails, graph.heads))
        ]
        shown = np.flatnonzero(~np.isin(ends[0], np.delete(ends[1], edges)))
        draw_edges(
            axes, positions, items.tails[shown], items.heads[shown], colors=colours[shown], linewidths=width
        )
        colours = _SIDES[result.raw_solution[:size]]
    draw_vertices(
        axes, positions, colours, names, **({} if names or instance.has_fields else {"s": 12 * width})
    )


def _weakest_spot(result: Result | Certification, instance: MaxCut) -> Array:
    """What the closest rival flips; after a plain solve, the closest among moves of one or two vertices."""
    sides, rival = result.raw_solution, getattr(result, "raw_rival", None)
    if rival is None:
        rival = sides.copy()
        if (move := weakest_move(instance.graph, sides)) is not None:
            rival[move] ^= 1
    return moved_by(instance, sides, rival)
