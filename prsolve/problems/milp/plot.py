"""The watched variables of a solution, as bars."""

import numpy as np
from matplotlib.axes import Axes

from prsolve.core.result import Certification, Result
from prsolve.problems.milp.instance import Milp
from prsolve.report.plots import resilience_colours

_MAX_BARS = 45


def plot(result: Result | Certification, axes: Axes) -> None:
    instance = result.instance
    assert isinstance(instance, Milp)
    values, colours = result.raw_solution[instance.watched].astype(float), None
    interest = (values != 0) * 2.0
    if isinstance(result, Certification):
        colours = resilience_colours(result, axes)
        interest += result.item_values() < 0
    shown = np.sort(np.argsort(-interest, kind="stable")[:_MAX_BARS])
    colour, rows = "#4c78a8" if colours is None else colours[shown], np.arange(len(shown))
    axes.barh(rows, values[shown], color=colour, height=0.5)
    axes.scatter(values[shown], rows, color=colour, zorder=3, clip_on=False)
    axes.set_yticks(rows, instance.names.at(shown), fontsize=8, parse_math=False)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    some = f" ({len(shown)} of {instance.size} watched variables, nonzero ones first)"
    axes.set_xlabel("value" + some * (len(shown) < instance.size))
