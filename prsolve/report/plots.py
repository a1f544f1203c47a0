"""Figures of results. Each problem draws on the axes that it is given."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, replacing
from prsolve.core.numbers import Array
from prsolve.core.result import Certification, Result

STATUS_COLOURS = {"stable": "#1b9e77", "undecided": "#f2c94c", "fragile": "#d7301f"}


def check_picture_path(path: PathLike) -> None:
    if Path(path).suffix.lower()[1:] not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: a plot's name must end in .png, .svg, .pdf or .jpg")


def figure_of(result: Result | Certification) -> Figure:
    figure = Figure(figsize=(7.5, 7), dpi=130, layout="constrained")
    result.plot(figure.add_subplot())
    return figure


def save_plot(result: Result | Certification, path: PathLike) -> None:
    with replacing(path) as scratch:
        figure_of(result).savefig(scratch)


def keep_proportions(axes: Axes, latitudes: Array | None = None) -> None:
    """On a map, a degree of longitude is as short as it is at the middle latitude."""
    middle = 0 if latitudes is None else np.clip((latitudes.min() + latitudes.max()) / 2, -80, 80)
    axes.set_aspect(1 / np.cos(np.radians(middle)), adjustable="datalim")


def label_colours(labels: Array) -> Array:
    """RGBA for labels from 0; neighbouring numbers get unlike colours."""
    palette = matplotlib.colormaps["tab20"](np.r_[0:20:2, 1:20:2])
    return palette[labels % len(palette)]


def resilience_colours(result: Certification, axes: Any) -> Array | None:
    """RGBA per item by margin or by status, with its key on the axes; None if there is neither."""
    if result.margins is not None:
        finite = result.margins[np.isfinite(result.margins)]
        top = float(
            np.clip(
                np.quantile(finite, 0.9) if finite.size else 2,
                1.1,
                max(4, 2 * result.threshold.lower) if finite.size else 2,
            )
        )
        colours = matplotlib.colormaps["viridis"].with_extremes(under=STATUS_COLOURS["fragile"])
        scale = matplotlib.cm.ScalarMappable(matplotlib.colors.LogNorm(1, top), colours)
        bar = axes.figure.colorbar(scale, ax=axes, shrink=0.7, extend="both", format="%.3g")
        bar.set_ticks(np.geomspace(1, top, 6))
        bar.minorticks_off()
        bar.set_label("largest γ at which the label is proven to hold (red: none)")
        return np.asarray(scale.to_rgba(np.clip(result.margins, 0.5, 2 * top)))
    if result.shares is None:
        return None
    key = [
        Patch(color=colour, label=f"{name} {result.shares[name]:.1%}")
        for name, colour in STATUS_COLOURS.items()
    ]
    axes.figure.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)
    by_value = [STATUS_COLOURS[name] for name in ("undecided", "stable", "fragile")]
    return matplotlib.colors.to_rgba_array(by_value)[result.item_values()]
