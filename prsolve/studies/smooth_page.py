"""The HTML page of a smoothed analysis."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from prsolve.core.result import Record
from prsolve.core.smoothing import WorstCaseBound
from prsolve.report.charts import BOUND_COLOUR, Line, chart, colour, marker, plain_ticks
from prsolve.report.page import Page, picture
from prsolve.report.summary import listing
from prsolve.report.tables import Column, Listing, short
from prsolve.studies.contenders import Contender
from prsolve.studies.smooth_report import SYMBOLS, measure_columns, name_of, title_of

if TYPE_CHECKING:
    from prsolve.studies.smoothed import Plan, SmoothedAnalysis

_CHARTED = {
    "steps": "Mean number of steps",
    "ratio": "The worst local optimum found, over the optimum or its bound",
    "smallest_improvement": "A run's smallest improvement",
    "delta_min": "Δmin, the smallest improvement of any possible step",
}
_KEY = (
    "Values are means over the perturbations, and ± and the bands are 95% confidence intervals. The bounds "
    "are from Manthey's “Smoothed Analysis of Local Search”. They are upper bounds on the worst case over "
    "all instances, starts and pivot rules, with no stated constant: each is drawn through a measured point, "
    "so only its slope has meaning."
)


def smooth_page(analysis: "SmoothedAnalysis") -> Page:
    plan = analysis.plan
    page = Page(f"Smoothed analysis of {plan.name}")
    page.paragraph(f"{listing(analysis.settings).capitalize()}." + " Interrupted." * analysis.interrupted)
    page.heading("Findings")
    page.bullets(analysis.findings)
    page.paragraph(_KEY)
    studied = [search for search in plan.searches if analysis.summary_of(search)]
    if len(studied) > 1:
        page.heading("Searches side by side")
        page.figures(_side_by_side(analysis, studied))
    for position, (title, table) in enumerate(analysis.listings()):
        page.heading(title)
        page.table(table)
        if position < len(studied):
            page.figures(_of_search(analysis, studied[position]))
    columns = [
        *(Column("n", "n"), Column(plan.noise, SYMBOLS[plan.noise]), Column("repeat", "repeat")),
        *(Column(key, key, str) for key in ("solver", "pivot", "init", "status")),
        *(Column("steps", "steps", short), Column("objective", "objective"), Column("ratio", "ratio")),
        *(*measure_columns(analysis), Column("note", "note", str)),
    ]
    page.table(Listing(columns, analysis.rows), folded_as="Every run")
    return page


def _x(plan: "Plan", cell: Record, by_size: bool) -> float:
    return cell.n if by_size else plan.density(cell[plan.noise])


def _line(
    plan: "Plan", cells: Sequence[Record], measure: str, by_size: bool, label: str, position: int
) -> Line:
    """An interval that reaches 0 has no lower end on a logarithmic axis, and is cut off."""
    shown = [cell for cell in cells if cell.get(measure) and math.isfinite(_x(plan, cell, by_size))]
    shown.sort(key=lambda cell: _x(plan, cell, by_size))
    means = [cell[measure] for cell in shown]
    lows = [max(cell[f"{measure}_low"] or mean, mean / 5) for cell, mean in zip(shown, means)]
    highs = [cell[f"{measure}_high"] or mean for cell, mean in zip(shown, means)]
    style = {"color": colour(position), "marker": marker(position)}
    return Line(label, [_x(plan, cell, by_size) for cell in shown], means, style, (lows, highs))


def _guides(bounds: Sequence[WorstCaseBound], lines: Sequence[Line], by_size: bool) -> Iterator[Line]:
    anchor = max(lines, key=lambda line: (-line.xs[0], line.ys[0]))
    xs = np.geomspace(anchor.xs[0], max(line.xs[-1] for line in lines), 200)
    for bound in bounds:
        if (exponent := bound.n_exponent if by_size else bound.noise_exponent) is not None:
            label = f"upper bound on the worst case: {bound.formula}, slope only"
            ys = anchor.ys[0] * np.exp(np.minimum(exponent * np.log(xs / xs[0]), 200))
            yield Line(
                label, xs.tolist(), ys.tolist(), {"color": BOUND_COLOUR, "linestyle": "--"}, is_guide=True
            )


def _picture(
    plan: "Plan",
    lines: Sequence[Line],
    bounds: Sequence[WorstCaseBound],
    measure: str,
    by_size: bool,
    where: str = "",
) -> Iterator[str]:
    lines = [line for line in lines if line.xs]
    if any(len(line.xs) > 1 for line in lines):
        x_title = "n" if by_size else plan.density_name
        figure = chart([*lines, *_guides(bounds, lines, by_size)], x_title, title_of(measure), yscale="log")
        ticks = sorted({x for line in lines for x in line.xs})
        plain_ticks(figure.axes[0].xaxis, ticks[:: -(-len(ticks) // 8)])
        plain_ticks(figure.axes[0].yaxis)
        sources = "".join(f" The bound is {bound.source}." for bound in bounds)
        yield picture(figure, f"{_CHARTED[measure]}, against {x_title}{where}.{sources}")


def _of_search(analysis: "SmoothedAnalysis", search: Contender) -> Iterator[str]:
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
            yield from _picture(plan, lines, plan.bounds(search, measure), measure, by_size)


def _side_by_side(analysis: "SmoothedAnalysis", searches: Sequence[Contender]) -> Iterator[str]:
    plan = analysis.plan
    fixed = ((True, plan.noise, plan.amounts[0]), (False, "n", plan.instances[-1].size))
    for by_size, key, value in fixed:
        lines = [
            _line(
                plan,
                [c for c in analysis.summary_of(each) if c[key] == value],
                "steps",
                by_size,
                name_of(each),
                i,
            )
            for i, each in enumerate(searches)
        ]
        yield from _picture(plan, lines, [], "steps", by_size, f", at {SYMBOLS[key]} = {value:g}")
