"""The HTML page of a smoothed analysis."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from prsolve.core.result import Record
from prsolve.core.smoothing import WorstCaseBound
from prsolve.report.charts import BOUND_COLOUR, Line, chart, colour, marker, plain_ticks
from prsolve.report.page import Page, picture
from prsolve.report.summary import listing
from prsolve.report.tables import Column, Listing, short
from prsolve.studies.runner.solvers import Configuration
from prsolve.studies.smooth.analysis import Analysis, Plan
from prsolve.studies.smooth.report import (
    SYMBOLS,
    findings,
    listings,
    measure_columns,
    name_of,
    noise_column,
    title_of,
)

_CHARTED = {
    "steps": "Mean number of steps",
    "ratio": "The worst local optimum found, over the optimum or its bound",
    "smallest_improvement": "A run's smallest improvement",
    "delta_min": "Δmin, the smallest improvement of any possible step",
}
_KEY = (
    "Values are means over the perturbations, and ± and the bands are 95% confidence intervals. The bounds "
    "are from Manthey's “Smoothed Analysis of Local Search”. They are upper bounds on the worst case over "
    "all instances, starts and pivot rules, with no stated constant: each is drawn just above the means, "
    "so only its slope has meaning."
)


def smooth_page(analysis: Analysis) -> Page:
    plan = analysis.plan
    page = Page(f"Smoothed analysis of {plan.name}")
    page.paragraph(f"{listing(analysis.settings).capitalize()}." + " Interrupted." * analysis.interrupted)
    page.heading("Findings")
    page.bullets(findings(analysis))
    page.paragraph(_KEY)
    studied = [search for search in plan.searches if analysis.summary_of(search)]
    if len(studied) > 1:
        page.heading("Searches side by side")
        page.figures(_side_by_side(analysis, studied))
    for position, (title, table) in enumerate(listings(analysis)):
        page.heading(title)
        page.table(table)
        if position < len(studied):
            page.figures([*_of_search(analysis, studied[position]), *_tail(analysis, studied[position])])
    columns = [
        *(Column("n", "n"), noise_column(plan.noise), Column("repeat", "repeat")),
        *(Column(key, key, str) for key in ("solver", "pivot", "init", "status")),
        *(Column("steps", "steps", short), Column("objective", "objective"), Column("ratio", "ratio")),
        *(*measure_columns(analysis), Column("note", "note", str)),
    ]
    page.table(Listing(columns, analysis.rows), folded_as="Every run")
    return page


def _x(plan: Plan, cell: Record, by_size: bool) -> float:
    return cell.n if by_size else plan.density(cell[plan.noise])


def _line(
    plan: Plan, cells: Sequence[Record], measure: str, by_size: bool, label: str, position: int
) -> Line:
    """An interval that reaches 0 has no lower end on a logarithmic axis, and is cut off."""
    shown = [cell for cell in cells if cell.get(measure) and math.isfinite(_x(plan, cell, by_size))]
    shown.sort(key=lambda cell: _x(plan, cell, by_size))
    means = [cell[measure] for cell in shown]
    lows = [max(cell[f"{measure}_low"] or mean, mean / 5) for cell, mean in zip(shown, means)]
    highs = [cell[f"{measure}_high"] or mean for cell, mean in zip(shown, means)]
    style = {"color": colour(position), "marker": marker(position)}
    return Line(label, [_x(plan, cell, by_size) for cell in shown], means, style, (lows, highs))


def _guides(
    plan: Plan, bounds: Sequence[WorstCaseBound], cells: Sequence[Record], by_size: bool
) -> Iterator[Line]:
    """Each bound's slope, as low as it can lie above the perturbed instances' means."""
    noisy = [cell for cell in cells if math.isfinite(plan.density(cell[plan.noise]))]
    for bound in bounds:
        exponent = bound.n_exponent if by_size else bound.noise_exponent
        points = [(_x(plan, cell, by_size), cell[bound.measure]) for cell in noisy if cell.get(bound.measure)]
        if exponent is not None and points:
            log_xs, log_ys = np.log(points).T
            grid = np.linspace(log_xs.min(), log_xs.max(), 200)
            ys = np.exp(np.minimum((log_ys - exponent * log_xs).max() + exponent * grid, 200))
            label = f"slope of the upper bound on the worst case, {bound.formula}"
            style = {"color": BOUND_COLOUR, "linestyle": "--"}
            yield Line(label, np.exp(grid).tolist(), ys.tolist(), style, is_guide=True)


def _picture(plan: Plan, lines: Sequence[Line], measure: str, by_size: bool, remark: str) -> Iterator[str]:
    measured = [line for line in lines if line.xs and not line.is_guide]
    if any(len(line.xs) > 1 for line in measured):
        x_title = "n" if by_size else plan.density_name
        figure = chart([line for line in lines if line.xs], x_title, title_of(measure), yscale="log")
        ticks = sorted({x for line in measured for x in line.xs})
        plain_ticks(figure.axes[0].xaxis, ticks[:: -(-len(ticks) // 8)])
        plain_ticks(figure.axes[0].yaxis)
        yield picture(figure, f"{_CHARTED[measure]}, against {x_title}{remark}.")


def _of_search(analysis: Analysis, search: Configuration) -> Iterator[str]:
    plan, cells = analysis.plan, analysis.summary_of(search)
    for measure in _CHARTED:
        for by_size, key in ((True, plan.noise), (False, "n")):
            groups = {
                value: [cell for cell in cells if cell[key] == value] for value in (c[key] for c in cells)
            }
            lines = [
                _line(plan, group, measure, by_size, f"{SYMBOLS[key]} = {value:g}", position)
                for position, (value, group) in enumerate(groups.items())
            ]
            bounds = plan.bounds(search, measure)
            guides = list(_guides(plan, bounds, cells, by_size))
            remark = f". The bound is that of {bounds[0].source}" if guides else ""
            yield from _picture(plan, [*lines, *guides], measure, by_size, remark)


def _tail(analysis: Analysis, search: Configuration) -> Iterator[str]:
    plan, size = analysis.plan, analysis.plan.instances[-1].size
    points = [point for point in analysis.tails_of(search) if point.n == size and point.steps]
    curves = {amount: [point for point in points if point[plan.noise] == amount] for amount in plan.amounts}
    if all(len(curve) < 2 for curve in curves.values()):
        return
    lines, remark = [], ""
    for position, (amount, curve) in enumerate(curves.items()):
        style = {"color": colour(position), "marker": marker(position), "drawstyle": "steps-pre"}
        label = f"{SYMBOLS[plan.noise]} = {amount:g}"
        lines.append(Line(label, [point.steps for point in curve], [point.share for point in curve], style))
    if bound := plan.tail_bound(search, size, plan.amounts[-1]):
        curve = curves[plan.amounts[-1]] or points
        height = max(point.share * point.steps**bound.exponent for point in curve)
        grid = np.geomspace(curve[0].steps, 10 * max(point.steps for point in points), 100)
        label, style = f"slope of the tail bound, {bound.formula}", {"color": BOUND_COLOUR, "linestyle": "--"}
        lines.append(
            Line(label, grid.tolist(), (height / grid**bound.exponent).tolist(), style, is_guide=True)
        )
        remark = f" The bound is that of {bound.source}."
    figure = chart([line for line in lines if line.xs], "t", "share with t steps or more", yscale="log")
    for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis):
        plain_ticks(axis)
    yield picture(figure, f"The tail of the number of steps, at n = {size}.{remark}")


def _side_by_side(analysis: Analysis, searches: Sequence[Configuration]) -> Iterator[str]:
    plan = analysis.plan
    middle = plan.amounts[len(plan.amounts) // 2]
    for by_size, key, value in (True, plan.noise, middle), (False, "n", plan.instances[-1].size):
        lines = []
        for position, search in enumerate(searches):
            cells = [cell for cell in analysis.summary_of(search) if cell[key] == value]
            lines.append(_line(plan, cells, "steps", by_size, name_of(search), position))
        yield from _picture(plan, lines, "steps", by_size, f", at {SYMBOLS[key]} = {value:g}")
