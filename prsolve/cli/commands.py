"""The commands that concern one instance."""

import json
import os
import sys
import threading
from contextlib import redirect_stdout
from typing import Any

import click

import prsolve
from prsolve.cli import options


def _answer(activity: str, function: Any, file: str, as_json: bool, given: dict[str, Any]) -> None:
    from prsolve.report import summary, terminal

    terminal.show_notices()
    # Whatever a solver or its back end prints must stay out of the answer.
    with redirect_stdout(sys.stderr), terminal.live_progress(activity) as progress:
        result = function(file, progress=progress, **options.given(given))
    if as_json:
        click.echo(result.to_json())
    else:
        terminal.print_rows(summary.opening(result), summary.rows_of(result))
    if any(thread.name == "prsolve-highs" for thread in threading.enumerate()):
        os._exit(130 if result.interrupted else 0)  # HiGHS is overrunning its limit, and cannot be stopped
    if result.interrupted:
        raise KeyboardInterrupt


@click.command()
@click.argument("file")
@click.option("--start", metavar="FILE", help="A solution to start from.")
@click.option("-o", "--output", metavar="SOLUTION", help="Write the solution.")
@options.group(options.proof_and_plot, options.reading, options.solving, options.as_json)
def solve(file: str, as_json: bool, **given: object) -> None:
    """Solve an instance, with a bound and its proof."""
    _answer("solving", prsolve.solve, file, as_json, given)


@click.command()
@click.argument("file")
@click.option("--gamma", metavar="G", help="The factor by which each weight may grow, such as 1.1 or 7/4.")
@click.option("--error", metavar="P%", help="The share by which each weight may be off, such as 5%.")
@click.option("--error-abs", metavar="X", help="The amount by which each weight may be off.")
@click.option("--weak", metavar="DELTA", help="Also ask whether at most this share of the labels can change.")
@click.option("--solution", metavar="FILE", help="Audit this solution.")
@click.option("--draws", type=int, metavar="N", help="Solve again under this many sets of random weights.")
@click.option("--sigma", type=float, metavar="S", help="Draw Gaussian noise of this size on the coordinates.")
@click.option("--scheduler", metavar="ADDRESS", help="Make the draws on this Dask cluster.")
@click.option("-o", "--output", metavar="TABLE", help="Write each decision, and how far it can be trusted.")
@click.option("--html", metavar="FILE", help="Write the answer as one page.")
@options.group(options.proof_and_plot, options.reading, options.solving, options.as_json)
def certify(file: str, as_json: bool, **given: object) -> None:
    """Tell how much wrong weights can cost, and which decisions are safe."""
    _answer("certifying", prsolve.certify, file, as_json, given)


@click.command()
@click.argument("file")
@click.argument("certificate")
@options.group(options.reading, options.as_json)
def verify(file: str, certificate: str, as_json: bool, **given: Any) -> None:
    """Check a certificate, with no solver. Exits with 1 if it is refused."""
    from prsolve.report import summary, terminal

    verification = prsolve.verify(file, certificate, **options.given(given))
    if as_json:
        click.echo(verification.to_json())
    else:
        title = (
            "The certificate is valid"
            if verification
            else f"The certificate is refused: {verification.reason}"
        )
        terminal.print_rows(title, summary.verification_rows(verification))
    sys.exit(0 if verification else 1)


@click.command()
@click.argument("family")
@click.option("-n", type=int, required=True, help="The size.")
@click.option("--gamma", metavar="G", help="The threshold to plant.")
@click.option("-k", type=int, help="The number of terminals or clusters.")
@click.option("-o", "--output", metavar="FILE", required=True, help="Where to write the instance.")
@options.group(options.seed, options.option, options.as_json)
def generate(family: str, n: int, as_json: bool, **given: Any) -> None:
    """Make an instance. Each problem's name is a family of planted instances."""
    from prsolve.core.result import jsonable
    from prsolve.report import summary, terminal

    terminal.show_notices()
    instance = prsolve.generate(family, n, **options.given(given))
    if as_json:
        click.echo(
            json.dumps(
                jsonable({"problem": instance.problem, "file": given["output"], "input": instance.input})
            )
        )
    else:
        terminal.print_rows(f"Wrote {given['output']}", [(instance.problem, summary.listing(instance.input))])


@click.command()
@click.argument("file")
@click.option("-o", "--output", metavar="MODEL", required=True, help="A name that ends in .lp or .mps.")
@click.option("--integer", is_flag=True, help="Write the exact model, not its relaxation.")
@options.group(options.reading, options.as_json)
def export(file: str, as_json: bool, **given: Any) -> None:
    """Write the linear model for another solver."""
    prsolve.export(file, **options.given(given))
    click.echo(json.dumps({"file": given["output"]}) if as_json else f"Wrote {given['output']}")


@click.command()
@click.option("--problem", metavar="P", help="List this problem's solvers only.")
@options.as_json
def solvers(problem: str | None, as_json: bool) -> None:
    """List the installed solvers and their options."""
    from prsolve.core.plugins import plugins, solvers_for
    from prsolve.core.result import jsonable
    from prsolve.report import terminal

    found = list((solvers_for(problem) if problem else plugins("solvers")).values())
    if as_json:
        keys = ("name", "problems", "kind", "summary", "options")
        click.echo(
            json.dumps(jsonable({"solvers": [{key: getattr(each, key) for key in keys} for each in found]}))
        )
        return
    for problems in dict.fromkeys(each.problems for each in found):
        rows = []
        for each in (each for each in found if each.problems == problems):
            defaults = " ".join(f"{name}={default}" for name, default in each.options.items())
            rows.append(
                (each.name, f"{each.kind:<10}  {each.summary}" + (f" [{defaults}]" if defaults else ""))
            )
        terminal.print_rows(", ".join(problems), rows)


COMMANDS = (solve, certify, verify, generate, export, solvers)
