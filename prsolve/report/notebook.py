"""How a result shows itself in a notebook."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.plugins import problem_named
from prsolve.core.result import Certification, Result
from prsolve.report import summary
from prsolve.report.item_table import item_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def html_of(result: Result | Certification) -> str:
    lines = "".join(f"<div>{escape(line)}</div>" for line in summary.opening(result))
    cell = '<td style="text-align:left">{}</td>'.format
    rows = "".join(
        f"<tr>{cell(escape(name))}{cell(escape(text))}</tr>" for name, text in summary.rows_of(result)
    )
    return f"<div><b>{lines}</b><table>{rows}</table></div>"


def _check_solved(result: Result | Certification) -> None:
    if result.objective is None:
        raise InputError(f"there is no solution to show: the status is {result.status}")


def frame_of(result: Result | Certification) -> "DataFrame":
    import pandas

    _check_solved(result)
    if isinstance(result, Certification) and (result.margins is None or result.sensitivity is not None):
        return pandas.DataFrame(result.sensitivity or item_columns(result, np.arange(result.items.total)))
    instance = result.instance
    frame = pandas.DataFrame({instance.item_word: instance.names.all(), "label": result.labels.ravel()})
    if isinstance(result, Certification):
        margins = dict(zip(instance.item_names(np.arange(instance.size)), np.ravel(result.margins)))  # type: ignore[arg-type]
        frame["gamma"] = frame[instance.item_word].map(margins)
    return frame


def plot_on(result: Result | Certification, axes: "Axes | None") -> "Axes":
    _check_solved(result)
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.figure(figsize=(7.5, 7), layout="constrained").add_subplot()
    axes.set_title(summary.headline(result), fontsize=11, parse_math=False, wrap=True)
    problem_named(result.problem).load("plot")(result, axes)
    return axes
