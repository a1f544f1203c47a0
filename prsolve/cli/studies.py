"""The commands that make many runs."""

from typing import Any

import click

import prsolve
from prsolve.cli import options

_placement = options.group(
    click.option("--jobs", type=int, metavar="N", help="Runs at a time.  [default: one per core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
)
_outputs = options.group(
    click.option("--store", metavar="FILE", help="Keep every run here, and skip those that it has."),
    click.option("--csv", metavar="FILE", help="Write a row per run."),
    click.option("--html", metavar="FILE", help="Write a page with tables and charts."),
    options.as_json,
)


def _study(
    activity: str, function: Any, sources: tuple[str, ...], as_json: bool, given: dict[str, Any]
) -> None:
    from prsolve.report import tables, terminal

    terminal.show_notices()
    with tables.progress_bar(activity) as progress:
        study = function(*sources, progress=progress, **options.given(given))
    if as_json:
        click.echo(study.to_json())
    else:
        for title, listing in study.listings():
            tables.print_listing(title, listing)
        tables.print_sentences(study.findings)
    if study.interrupted:
        saved = any(given[name] for name in ("store", "csv", "html"))
        click.echo("Interrupted." + " The same command resumes." * saved, err=True)
        raise KeyboardInterrupt


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option(
    "--solvers", "--solver", metavar="A,B", help="Such as flip,flip:pivot=best.  [default: all that apply]"
)
@click.option("--repeats", type=int, metavar="N", help="Seeds per solver.  [default: 3]")
@click.option("--known", metavar="CSV", help="Rows of instance,value: optima or best known values.")
@click.option("--samples", metavar="FILE", multiple=True, help="Another tool's solutions; may be repeated.")
@click.option(
    "--target-gap", type=float, metavar="SHARE", help="Count a run this near the best as a success."
)
@click.option(
    "--gamma", metavar="LIST", help="Also give each instance's verdict, regret and core at these factors."
)
@click.option(
    "--certify-time",
    type=float,
    metavar="S",
    help="Seconds for each threshold and each γ; 0 skips them.  [default: 2, or the time limit with --gamma]",
)
@options.group(_outputs, _placement, options.reading, options.limits)
def compare(files: tuple[str, ...], as_json: bool, **given: object) -> None:
    """Compare relaxations with heuristics, on files and folders."""
    _study("comparing", prsolve.compare, files, as_json, {**given, "samples": given["samples"] or None})


@click.command()
@click.argument("source", metavar="FILE|FAMILY")
@click.option(
    "--sigma", metavar="LIST", help="Gaussian noise on points in the unit cube, such as 0.001,0.01."
)
@click.option("--phi", metavar="LIST", help="Bounds on the density of weights, such as 1,100,inf.")
@click.option("-n", metavar="LIST", help="A family's sizes.")
@click.option("--gamma", metavar="G", help="The threshold that a family plants.")
@click.option(
    "--solver", "--solvers", metavar="A,B", help="Any heuristics.  [default: the plainest local search]"
)
@click.option("--pivot", metavar="LIST", help="Pivot rules, or all.")
@click.option("--init", metavar="LIST", help="Kinds of start, or all.")
@click.option("--start", metavar="FILE", help="A solution to start every run from.")
@click.option("--repeats", type=int, metavar="N", help="Perturbations per size and noise.  [default: 10]")
@click.option("--starts", type=int, metavar="N", help="Runs per perturbation.  [default: 1]")
@click.option(
    "--bound-time", type=float, metavar="S", help="Seconds for each optimum; 0 skips it.  [default: 0.5]"
)
@options.group(_outputs, _placement, options.reading, options.limits)
def smooth(source: str, as_json: bool, backend: str | None, **given: object) -> None:
    """Measure local search under random noise."""
    if backend is not None:
        raise click.UsageError("local searches take no --backend")
    _study("smoothing", prsolve.smooth, (source,), as_json, given)


COMMANDS = (compare, smooth)
