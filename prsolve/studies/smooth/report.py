"""A smoothed analysis in tables and in words."""

from collections import Counter
from collections.abc import Iterator

from prsolve.core.result import Record
from prsolve.report.tables import Column, Listing, counted, short
from prsolve.studies.runner.solvers import Configuration
from prsolve.studies.smooth.analysis import Analysis

_POOR_FIT = 1.5
SYMBOLS = {"sigma": "σ", "phi": "φ", "1/sigma": "1/σ", "n": "n"}
_TITLES = {
    "delta_min": "Δmin",
    "smallest_improvement": "least gain",
    "smallest_linked_improvement": "least pair gain",
}


def title_of(measure: str) -> str:
    return _TITLES.get(measure, measure.replace("_", " "))


def name_of(search: Configuration) -> str:
    rules = (f"{rule} {search.options[rule]}" for rule in ("pivot", "init") if rule in search.options)
    return ", ".join([search.label, *rules])


def _four_digits(value: float) -> str:
    return f"{value:#.4g}" if value < 1000 else short(value)


def _interval(low: float | None, high: float | None) -> str | None:
    return None if low is None or high is None else f"{low:.2f} to {high:.2f}"


def noise_column(noise: str) -> Column:
    return Column(noise, SYMBOLS[noise], "{:g}".format)


def measure_columns(analysis: Analysis) -> list[Column]:
    """Those after the steps and the ratio."""
    shown = ("steps", "ratio", "ratio_to_best", "seconds")
    return [Column(key, title_of(key), short) for key in analysis.measures if key not in shown]


def listings(analysis: Analysis) -> list[tuple[str, Listing]]:
    plan = analysis.plan
    columns = [
        *(Column("n", "n"), noise_column(plan.noise), Column("steps", "steps", short)),
        *(Column("radius", "±", short), Column("most_steps", "most"), Column("ratio", "ratio", _four_digits)),
        *(Column("worst_ratio", "worst", _four_digits), Column("reference_is", "over", str)),
        *measure_columns(analysis),
        *(Column("stopped", "stopped"), Column("failed", "failed")),
    ]
    tables = [
        (f"{plan.name}: {name_of(search)}", Listing(columns, list(map(_shown, cells))))
        for search in plan.searches
        if (cells := analysis.summary_of(search))
    ]
    fit_columns = [
        *(Column(key, key, str) for key in ("solver", "pivot", "init")),
        *(Column("title", "measure", str), Column("symbol", "in", str)),
        *(Column("exponent", "exponent", "{:.2f}".format), Column("interval", "95% interval", str)),
        Column("misfit", "misfit", "×{:.2f}".format),
        Column("worst_case_bound", "upper bound on the worst case", str),
    ]
    fits = [
        {
            **fit,
            "title": title_of(fit.measure),
            "symbol": SYMBOLS[fit.variable],
            "interval": _interval(fit.low, fit.high),
        }
        for fit in analysis.fits
    ]
    return tables + [("Fitted exponents", Listing(fit_columns, fits))] * bool(fits)


def _shown(cell: Record) -> Record:
    radius = None if cell.get("steps_high") is None else cell.steps_high - cell.steps
    return Record(cell, radius=radius, stopped=cell.stopped or None, failed=cell.failed or None)


def findings(analysis: Analysis) -> list[str]:
    told = [
        sentence for search in analysis.plan.searches if (sentence := " ".join(_of_search(analysis, search)))
    ]
    if stopped := sum(row.status == "stopped" for row in analysis.rows):
        told.append(
            f"{counted(stopped, 'run')} stopped at the limit, short of a local optimum. "
            "Their steps are lower bounds, and their cells are left out of the fits."
        )
    notes = Counter((row.solver, row.status) for row in analysis.rows if row.note)
    for (solver, status), count in notes.items():
        note = next(
            row.note for row in analysis.rows if row.note and (row.solver, row.status) == (solver, status)
        )
        told.append(f"{solver}, {counted(count, 'run')} ({status}): {note}")
    return told


def _of_search(analysis: Analysis, search: Configuration) -> Iterator[str]:
    plan, symbol = analysis.plan, SYMBOLS[analysis.plan.noise]
    if cells := [cell for cell in analysis.summary_of(search) if cell.get("steps") is not None]:
        yield from _of_steps(analysis, search, cells)
    elif any(cell.failed < cell.runs for cell in analysis.summary_of(search)):
        yield f"{name_of(search)} does not count its steps."
    if rated := [cell for cell in analysis.summary_of(search) if cell.worst_ratio is not None]:
        worst = max(rated, key=lambda cell: cell.worst_ratio)
        what = "the optimum" if worst.reference_is == "optimum" else "a bound on the optimum"
        where = f"n = {worst.n}, {symbol} = {worst[plan.noise]:g}"
        factor = _four_digits(worst.worst_ratio)
        yield f"The worst local optimum found is a factor of {factor} from {what} ({where})."


def _of_steps(analysis: Analysis, search: Configuration, cells: list[Record]) -> Iterator[str]:
    plan, symbol = analysis.plan, SYMBOLS[analysis.plan.noise]
    largest = [cell for cell in cells if cell.n == cells[-1].n]
    ends = [
        f"{'at least ' * bool(cell.stopped)}{short(cell.steps)} at {symbol} = {cell[plan.noise]:g}"
        for cell in ([largest[0], largest[-1]] if len(largest) > 1 else largest)
    ]
    yield f"{name_of(search)}: for n = {largest[0].n}, the mean number of steps is {' and '.join(ends)}."
    if fits := [fit for fit in analysis.fits_of(search) if fit.measure == "steps"]:
        powers = (
            f"{'(1/σ)' if fit.variable == '1/sigma' else SYMBOLS[fit.variable]}^{fit.exponent:.2f}"
            for fit in fits
        )
        law, misfit = " · ".join(powers), fits[0].misfit
        if misfit > _POOR_FIT:
            yield f"It follows no power law: the nearest, {law}, is off by a factor of up to {short(misfit)}."
        else:
            yield f"It fits {law}."
        if bound := fits[0].worst_case_bound:
            yield f"The upper bound on the worst case is {bound}."
    last = largest[-1]
    if tail := plan.tail_bound(search, last.n, last[plan.noise]):
        yield (
            f"At {symbol} = {last[plan.noise]:g} the longest run took {counted(last.most_steps, 'step')}, "
            f"and the chance of t or more is at most {tail.formula} ({tail.source})"
            + (
                f", which is below 1 from t = {short(tail.constant ** (1 / tail.exponent))}."
                if tail.constant
                else "."
            )
        )
