"""Line charts for studies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b", "#999933")
_MARKERS = "os^Dv<>P"
BOUND_COLOUR = "#444444"


def colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def dashes(position: int) -> str:
    """Tells apart the lines whose colours repeat."""
    return ("-", "--", ":", "-.")[position // len(_COLOURS) % 4]


def marker(position: int) -> str:
    return _MARKERS[position % len(_MARKERS)]


@dataclass(frozen=True)
class Line:
    label: str | None
    xs: Sequence[float]
    ys: Sequence[float]
    style: dict[str, Any]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    """The ends of each point's confidence interval."""
    is_guide: bool = False
    """It leaves the frame rather than flatten the other lines."""


def chart(lines: Iterable[Line], x_title: str, y_title: str, **settings: object) -> Figure:
    """Logarithmic in x. The settings go to `Axes.set`."""
    figure = Figure(figsize=(5.6, 4.2), dpi=100, layout="constrained")
    axes = figure.add_subplot()
    axes.set(xlabel=x_title, ylabel=y_title, **{"xscale": "log", **settings})
    axes.grid(color="#e3e7ec", linewidth=0.7)
    axes.spines[["top", "right"]].set_visible(False)
    handles = {}
    for line in sorted(lines, key=lambda line: line.is_guide):
        if line.is_guide:
            axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
        (handle,) = axes.plot(line.xs, line.ys, **{"linewidth": 1.6, "markersize": 4.5, **line.style})
        if line.band:
            axes.fill_between(line.xs, *line.band, color=handle.get_color(), alpha=0.16, linewidth=0)
        if line.label:
            handles[line.label] = handle
    if handles:
        columns = max(1, min(4, 76 // (max(map(len, handles)) + 8)))
        key = figure.legend(
            handles.values(), handles, loc="outside lower center", ncols=columns, frameon=False, fontsize=9
        )
        for text in key.get_texts():
            text.set_parse_math(False)
    return figure


def plain_ticks(axis: Axis, ticks: Sequence[float] | None = None, unit: str = "") -> None:
    """`0.1` and `20` in place of powers of ten."""
    if ticks is not None:
        axis.set_ticks(ticks)
        axis.set_ticks([], minor=True)
    elif axis.get_scale() == "log" and (ends := axis.get_view_interval())[1] < 100 * ends[0]:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if ends[1] > 5 * ends[0] else MaxNLocator(6))
    axis.set_minor_formatter(NullFormatter())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.5g}{unit}"))
