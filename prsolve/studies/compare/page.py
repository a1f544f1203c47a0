"""The HTML page of a comparison."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from prsolve.core.instance import Instance
from prsolve.core.plugins import problem_named
from prsolve.core.result import Record, Result
from prsolve.report.charts import Line, chart, colour, dashes, marker, plain_ticks
from prsolve.report.page import Page, picture
from prsolve.report.plots import figure_of
from prsolve.report.summary import listing, number
from prsolve.report.tables import Listing, counted
from prsolve.studies.compare.scoring import ANSWERED, Scoreboard
from prsolve.studies.compare.tables import RUNS, SUMMARY, VERDICTS
from prsolve.studies.compare.trials import restored
from prsolve.studies.runner.journal import Fields

MAX_CHARTED = 40
MAX_DRAWN = 10
_MAX_CURVES = 10
_LINEAR_BELOW = 0.01
"""Gaps are in percent, on a scale that is logarithmic beyond this and so can show 0."""
_STEPS = {"drawstyle": "steps-post"}
_KEY = (
    "Gaps are means over the runs; times and steps are medians. The gap is to the best proven bound of any "
    "solver. A run is a success if it reaches the best value found or known; “to 99%” is the seconds of "
    "repeated runs that give a 99% chance of one. Click a title to sort."
)
_RESILIENCE_KEY = (
    "An instance is γ-resilient if its optimum stays the only one when each weight grows by a factor of up to γ. "
    "That holds for every γ below its threshold γ*. The regret is the most that the solution can lose, and a "
    "stable decision is the same in every optimum."
)


def compare_page(
    boards: Sequence[Scoreboard],
    instances: Mapping[str, Instance],
    settings: Record,
    findings: Sequence[str],
    interrupted: bool,
) -> Page:
    runs = Listing(RUNS, [row for board in boards for row in board.rows])
    solvers = list(dict.fromkeys(solver for board in boards for solver in board.by_solver))
    page = Page(f"{counted(len(solvers), 'solver')} on {counted(len(boards), 'instance')}")
    budget = listing({**settings, **settings.get("options", {})})
    page.paragraph(f"{counted(len(runs.records), 'run')}: {budget}." + " Interrupted." * interrupted)
    page.heading("Findings")
    page.bullets(findings)
    if any(board.best is not None for board in boards):
        page.heading("Performance profiles")
        page.figures([_time_profile(boards, solvers), _quality_profile(boards, solvers)])
    verdicts = Listing(VERDICTS, [row for board in boards for row in board.verdicts])
    by_threshold = list(_by_threshold(boards, solvers))
    if verdicts.records or by_threshold:
        page.heading("Resilience")
        page.paragraph(_RESILIENCE_KEY)
        page.figures(by_threshold)
    if verdicts.records:
        page.table(verdicts)
    page.heading("Instances")
    page.paragraph(_KEY)
    if len(boards) > MAX_DRAWN:
        page.paragraph(f"The first {MAX_DRAWN} have solution pictures, and up to {MAX_CHARTED} have curves.")
    for position, board in enumerate(boards):
        page.heading(board.title, 3)
        page.table(Listing(SUMMARY, board.summary))
        pictures = list(_convergence(board, solvers)) if position < MAX_CHARTED else []
        if position < MAX_DRAWN and board.name in instances:
            pictures += _solutions(board, instances[board.name])
        page.figures(pictures, small=len(pictures) > 2)
    page.table(runs, folded_as="Every run")
    return page


def _profile(
    values: Mapping[str, list[float]], solvers: Sequence[str], least: float, most: float
) -> list[Line]:
    """For each solver, the share of its values that are at most x."""
    lines = []
    for solver, own in values.items():
        finite = sorted(value for value in own if value < math.inf)
        shares = [100 * count / len(own) for count in range(len(finite) + 1)]
        position = solvers.index(solver)
        # Unequal widths keep lines that coincide visible.
        style = {
            **_STEPS,
            "color": colour(position),
            "linewidth": 1.2 + 4 * (1 - (position + 1) / len(solvers)),
        }
        style["linestyle"] = dashes(position)
        lines.append(Line(solver, [least, *finite, most], [*shares, shares[-1]], style))
    return lines


def _largest(values: Mapping[str, list[float]], at_least: float) -> float:
    return 1.5 * max([at_least, *(value for own in values.values() for value in own if value < math.inf)])


def _time_profile(boards: Sequence[Scoreboard], solvers: Sequence[str]) -> str:
    ratios: dict[str, list[float]] = {}
    for board in boards:
        times = {
            solver: [board.seconds_to_target(row, record) or math.inf for row, record in runs]
            for solver, runs in board.by_solver.items()
            if any("seconds" in record for _, record in runs) or runs[0][0].kind != "samples"
        }
        fastest = min((min(own) for own in times.values()), default=math.inf)
        for solver, own in times.items():
            ratios.setdefault(solver, []).extend(time / fastest if time < math.inf else time for time in own)
    most = _largest(ratios, 8)
    lines = _profile(ratios, solvers, 1, most)
    figure = chart(
        lines, "time to the target, over the fastest run's", "runs", xlim=(0.95, most), ylim=(-3, 103)
    )
    plain_ticks(figure.axes[0].xaxis, unit="×")
    plain_ticks(figure.axes[0].yaxis, unit="%")
    return picture(figure, "Speed: the share of runs that reached the target within a factor of the fastest.")


def _quality_profile(boards: Sequence[Scoreboard], solvers: Sequence[str]) -> str:
    gaps: dict[str, list[float]] = {}
    for board in boards:
        for row in board.rows:
            gap = 100 * board.excess(row.objective, board.target) if row.status in ANSWERED else math.inf
            gaps.setdefault(row.solver, []).append(gap)
    most = _largest(gaps, 1)
    figure = chart(
        _profile(gaps, solvers, 0, most), "gap to the target", "runs", xscale="linear", ylim=(-3, 103)
    )
    axes = figure.axes[0]
    axes.set_xscale("symlog", linthresh=_LINEAR_BELOW)
    axes.set_xlim(-_LINEAR_BELOW / 20, most)
    for axis in (axes.xaxis, axes.yaxis):
        plain_ticks(axis, unit="%")
    return picture(
        figure, "Quality: the share of runs that ended within a gap of the best value found or known."
    )


def _by_threshold(boards: Sequence[Scoreboard], solvers: Sequence[str]) -> Iterator[str]:
    placed = [board for board in boards if board.threshold.is_known and board.threshold.lower < math.inf]
    if len({board.threshold.lower for board in placed}) < 2:
        return
    lines = []
    for position, solver in enumerate(solvers):
        own = [(board, each) for board in placed for each in board.summary if each.solver == solver]
        relaxed = any(each.kind == "relaxation" and each.integral is not None for _, each in own)
        measure, word = ("integral", "integral") if relaxed else ("success_rate", "at the target")
        points = [
            (board.threshold.lower, 100 * each[measure]) for board, each in own if each[measure] is not None
        ]
        size = 5 + 6 * (1 - position / len(solvers))
        style = {"color": colour(position), "marker": marker(position), "markersize": size}
        style |= {"linestyle": "", "fillstyle": "none"}
        lines += [Line(f"{solver} {word}", [x for x, _ in points], [y for _, y in points], style)] * bool(
            points
        )
    figure = chart(lines, "threshold γ*, or its proven lower end", "runs", ylim=(-5, 105))
    plain_ticks(figure.axes[0].xaxis)
    plain_ticks(figure.axes[0].yaxis, unit="%")
    yield picture(
        figure, "Each instance at its threshold: which relaxations were integral, and who reached the target."
    )


def _convergence(board: Scoreboard, solvers: Sequence[str]) -> Iterator[str]:
    lines = []
    for solver, runs in board.by_solver.items():
        position = solvers.index(solver)
        timed = [record for row, record in runs if row.status in ANSWERED and row.seconds]
        for record in timed[:_MAX_CURVES]:
            points: list[Any] = [
                *record.get("trace", ()),
                (record["seconds"], record["objective"], record.get("bound")),
            ]
            for column, label, stroke in ((1, solver, "-"), (2, None, "--")):
                seen = [point for point in points if point[column] is not None]
                times = [max(point[0], 1e-6) for point in seen]
                gaps = [100 * board.excess(point[column], board.target) for point in seen]
                style = {**_STEPS, "color": colour(position), "linestyle": stroke, "alpha": 0.8}
                style.update(marker=marker(position), markevery=[-1], fillstyle="full" if label else "none")
                lines += [Line(label, times, gaps, style)] if seen else []
    if lines:
        figure = chart(lines, "seconds", f"gap to {number(board.target)}")
        axes, gaps = figure.axes[0], [gap for line in lines for gap in line.ys]
        axes.set_yscale("symlog", linthresh=_LINEAR_BELOW)
        axes.set_ylim(min(-_LINEAR_BELOW / 2, 2 * min(gaps)), max(_LINEAR_BELOW * 10, 2 * max(gaps)))
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis, unit="%")
        yield picture(figure, "Convergence: each run's best solution (solid) and bound (dashed, below 0).")


def _solutions(board: Scoreboard, instance: Instance) -> Iterator[str]:
    """The best solution, and the best that the weakest solver found if that is worse."""
    if problem_named(instance.problem).plot is None:
        return
    bests: dict[str, tuple[Record, Fields]] = {}
    runs = [(row, entry.record) for row, entry in zip(board.rows, board.entries) if row.status in ANSWERED]
    for row, record in sorted(
        runs, key=lambda run: (board.sign * run[0].objective, run[0].status != "optimal")
    ):
        if "solution" in record:
            bests.setdefault(row.solver, (row, record))
    kept = list(bests.values())
    shown = kept[:1] + [run for run in kept[-1:] if board.beats(kept[0][0].objective, run[0].objective)]
    for (row, record), which in zip(shown, ("The best solution", "The weakest solver's best solution")):
        figure = figure_of(_as_result(instance, row, record))
        figure.set(size_inches=(5.4, 4.3), dpi=120)
        yield picture(figure, f"{which}, from {row.solver}.", "png")


def _as_result(instance: Instance, row: Record, record: Fields) -> Result:
    return Result(
        **{key: row[key] for key in ("solver", "status", "objective", "bound", "proof", "seconds", "steps")},
        instance=instance,
        raw_solution=restored(record["solution"]),
        relaxation=None,
        fractional=None,
        interrupted=False,
        make_certificate=dict,
        details=Record(),
        trace=[],
    )
