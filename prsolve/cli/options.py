"""Groups of options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Any], Any]


def group(*options: Decorator) -> Decorator:
    def apply(command: object) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _key_values(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write it as KEY=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


def given(options: dict[str, object]) -> dict[str, Any]:
    """Without the options left out, so that the API's defaults apply."""
    return {name: value for name, value in options.items() if value is not None and value is not False}


reading = group(
    click.option("--problem", metavar="P", help="The problem, where the file and the options leave it open."),
    click.option("--format", metavar="F", help="The file's format, where it is ambiguous."),
    click.option("--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", metavar="NAME", help="The sheet, in a workbook that has several."),
    click.option("--header", metavar="yes|no", help="Whether the first row holds titles."),
    click.option("--totals", metavar="skip|keep", help="What to do with a row that looks like totals."),
    click.option("--names", metavar="COLUMN", help="The column that names the points, `none` or `exact`."),
    click.option("--undirected", metavar="sum|once|no", help="How to count an edge's two directions."),
    click.option("--terminals", metavar="A,B,C", help="The vertices to separate."),
    click.option("--seeds", metavar="FILE", help="Rows of vertex,label, or a scribble picture."),
    click.option("-k", type=int, help="The number of clusters."),
    click.option("--columns", metavar="A,B", help="The columns to use, by title or by number from 1."),
    click.option("--distance", metavar="D", help="The distance between points, or shortest-path."),
    click.option("--path", is_flag=True, help="An open path in place of a round trip."),
    click.option("--first", metavar="CITY", help="The city where the path starts."),
    click.option("--last", metavar="CITY", help="The city where the path ends."),
    click.option("--weights", metavar="COLUMN", help="The column that weighs the points, or `none`."),
    click.option("--sites", metavar="FILE", help="Candidate sites other than the points."),
    click.option("--standardize", is_flag=True, help="Give each coordinate the same spread."),
    click.option("--opening-costs", metavar="X", help="What opening a facility at a point costs."),
    click.option("--maximize", is_flag=True, help="Maximise a QUBO, an Ising model or an MPS model."),
    click.option(
        "--watch", metavar="PATTERNS", help="A model's decisions, such as 'open[*]'.  [default: integers]"
    ),
    click.option(
        "--uncertain", metavar="PATTERNS", help="The variables whose costs may be off.  [default: all]"
    ),
    click.option("--ranges", metavar="FILE", help="Rows of variable,lo,hi, or of from,to,lo,hi."),
    click.option(
        "--hold", metavar="FILE", help="Rows of u,v: the edges or entries whose weights are certain."
    ),
    click.option("--free-unaries", is_flag=True, help="Perturb a Potts model's unary costs too."),
    click.option(
        "--contrast", type=float, help="How sharply a picture's weights fall at edges.  [default: 1]"
    ),
    click.option("--colour-weight", type=float, help="How much the scribbles' colours count.  [default: 1]"),
    click.option("--mask", metavar="FILE", help="A picture that is 0 where pixels are to be left out."),
    click.option("--spacing", metavar="A,B,C", help="The size of a pixel or voxel along each axis."),
    click.option("--neighbourhood", type=int, help="A pixel's neighbours: 4 or 8; a voxel's: 6, 18 or 26."),
)
option = click.option(
    "--option", "options", metavar="KEY=VALUE", multiple=True, callback=_key_values, help="May be repeated."
)
seed = click.option("--seed", type=int, help="The random seed.  [default: 0]")
limits = group(
    click.option("--backend", metavar="NAME", help="highs, pyomo:NAME or cvxpy:NAME."),
    option,
    click.option("--time-limit", type=float, metavar="S", help="Seconds.  [default: 30]"),
    click.option("--max-steps", type=int, metavar="N", help="Stop a local search after this many steps."),
    seed,
    click.option("--threads", type=int, metavar="N", help="Threads per solve."),
)
solving = group(
    click.option("--solver", metavar="NAME", help="See `prsolve solvers`.  [default: auto]"), limits
)
proof_and_plot = group(
    click.option("--certificate", metavar="FILE", help="Write the proof, for `prsolve verify`."),
    click.option("--plot", metavar="FILE", help="Draw the answer (.png, .svg or .pdf)."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
