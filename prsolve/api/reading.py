"""From a file or a Python object to an instance."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, Unpack, cast

from prsolve.core.data import SHORTEST_PATH, Data, Input, Reading, ReadingOptions
from prsolve.core.errors import InputError, LocatedError, Question, flag, one_of
from prsolve.core.instance import Instance, View
from prsolve.core.plugins import Problem, plugin, plugin_if_any, plugins, problem_named
from prsolve.formats.source import CERTAIN, NO, Format, Source
from prsolve.formats.text.cells import quoted_cells

READING_OPTIONS = tuple(option.name for option in fields(Reading))
_UNIVERSAL = ("problem", "format", "columns", "encoding", "sheet", "header", "totals", "names")
_CHOICES = {"header": ("yes", "no"), "totals": ("skip", "keep"), "undirected": ("sum", "once", "no")}


def read(source: Input | Instance, **options: Unpack[ReadingOptions]) -> Instance:
    """Read an instance once, to solve or certify it many times.

    Parameters
    ----------
    source
        A file, a NetworkX graph, a SciPy matrix, a NumPy array, a data frame or a model.
    problem, format
        Which problem and which file format, where the input leaves them open.
    encoding
        The encoding of a text that is not UTF-8, UTF-16 or Windows-1252.
    sheet
        The sheet of a workbook that has several.
    header
        `"yes"` or `"no"`: whether the first row holds titles.
    totals
        `"skip"` or `"keep"`: what to do with a row that looks like totals.
    columns
        The coordinates of points, or an edge's two ends and its weight, by title or by number from 1.
    names
        The column that names the points, or `"none"` to number them. For a graph, `"exact"` keeps apart
        names that differ only in letter case.
    undirected
        `"sum"` or `"once"`: how to count an edge that is listed in both directions. For a list of roads,
        `"once"` makes every road two-way and `"no"` one-way.
    terminals, seeds
        For multiway cut: the vertices to separate, or labels for some vertices or pixels.
    hold
        The pairs whose weights are certain, as a file or a list.
    free_unaries
        Whether a Potts model's unary costs are uncertain too.
    contrast, neighbourhood
        How sharply a picture's weights fall at edges, and how many neighbours a pixel has.
    colour_weight
        How much a pixel's likeness to each label's scribbles counts. With 0, only the edges between pixels do.
    mask, spacing
        A picture that is 0 where pixels are to be left out, and the size of a pixel along each axis.
    k
        The number of clusters.
    distance
        The distance between points, such as `"euclidean"` or `"great-circle"`.
    weights
        The points' weights: a column's title, an array, or `"none"`.
    sites
        Candidate sites other than the points, as a file, an array or a data frame.
    standardize
        Whether to give each coordinate the mean 0 and the standard deviation 1.
    path, first, last
        For the TSP: an open path in place of a round trip, and the cities at its ends.
    opening_costs
        What opening a facility costs: one number, or one for each site.
    maximize
        Whether to maximise a QUBO, an Ising model, or a model whose file does not say.
    watch, uncertain
        Patterns such as `"open[*]"`: a model's decisions, and the variables whose costs may be off.
    ranges
        Rows of variable, lo, hi, or a mapping from names to pairs: the ranges of a model's costs.
        For distances, rows of two names, lo and hi.
    """
    return cast(Instance, read_view(source, reading_of(options), for_checker=False))


def reading_of(options: Mapping[str, Any]) -> Reading:
    if unknown := [name for name in options if name not in READING_OPTIONS]:
        raise InputError(f"unknown option {unknown[0]!r}; a solver's own options go in `options`")
    reading = Reading(**options)
    for option, choices in _CHOICES.items():
        if options.get(option) not in (None, *choices):
            raise InputError(f"{flag(option)} must be {one_of(choices)}")
    if (columns := options.get("columns")) is not None:
        titles = quoted_cells(columns, ",") if isinstance(columns, str) else map(str, columns)
        reading = replace(reading, columns=list(titles))
    return reading


def read_view(given: Input | Instance | Source, reading: Reading, for_checker: bool = True) -> View:
    """For the checker, it leaves out all that only solvers need."""
    if isinstance(given, Instance):
        if reading.given() not in ({}, {"problem": given.problem}):
            raise InputError("an instance has been read already, and takes no reading options")
        return given
    source = given if isinstance(given, Source) else Source(given, reading)
    if reading.sheet and not source.is_workbook:
        raise source.error(None, "--sheet applies to workbooks only")
    problems = _problems_for(reading)
    if len(problems) == 1:
        reading = replace(reading, problem=problems[0].name)
    format_name = reading.format or _format_of(source, reading, problems)
    chosen: Format = plugin("formats", format_name)
    data = chosen.read(source, reading)
    problem = _problem_of(source, format_name, data, problems)
    reading = replace(reading, problem=problem.name, format=format_name)
    try:
        instance: View = problem.load("view" if for_checker and problem.view else "build")(data, reading)
    except InputError as error:
        located = isinstance(error, LocatedError) or not source.is_file
        raise (error if located else source.error(None, str(error))) from None
    holds = chosen.holds or data.kind
    understood = holds if holds == format_name else f"{holds} ({format_name})"
    instance.input = {"format": format_name, "understood": understood, **instance.input, **data.notes}
    if source.is_workbook:
        instance.input["understood"] = f"sheet {source.grid.sheet!r}: {instance.input['understood']}"
    instance.reading = {**reading.given(), **getattr(instance, "resolved_options", {})}
    return instance


def _problems_for(reading: Reading) -> list[Problem]:
    """The problems that understand every option given."""
    problems = [problem_named(reading.problem)] if reading.problem else list(plugins("problems").values())
    for option in reading.given():
        fitting = [problem for problem in problems if option in (*_UNIVERSAL, *problem.options)]
        if not fitting:
            raise InputError(f"{flag(option)} does not apply to {one_of(each.name for each in problems)}")
        problems = fitting
    if reading.distance == SHORTEST_PATH or reading.undirected == "no":
        problems = [problem for problem in problems if problem.name == "tsp"]
        if not problems:
            raise InputError(f"--distance {SHORTEST_PATH} and --undirected no apply to tsp only")
    return problems


def _format_of(source: Source, reading: Reading, problems: list[Problem]) -> str:
    namesake: Format | None = plugin_if_any("formats", source.suffix[1:])
    if namesake and not namesake.parses_to_sniff and namesake.sniff(source, reading) == CERTAIN:
        return source.suffix[1:]  # without loading every other format
    kinds = {kind for problem in problems for kind in problem.accepts}
    formats: dict[str, Format] = plugins("formats")
    scores, failure = {}, None
    for name, each in sorted(formats.items(), key=lambda pair: pair[1].parses_to_sniff):
        if each.parses_to_sniff and not kinds.intersection(each.kinds):
            continue
        try:
            scores[name] = each.sniff(source, reading)
        except InputError as error:
            failure = error
        if scores.get(name) == CERTAIN:
            return name
    scores = {name: score for name, score in scores.items() if kinds.intersection(formats[name].kinds)}
    best = [name for name, score in scores.items() if NO < score == max(scores.values())]
    if len(best) == 1:
        return best[0]
    if not best:
        suitable = [name for name, each in formats.items() if kinds.intersection(each.kinds)]
        raise failure or source.error(None, f"its format is not recognised; try --format {one_of(suitable)}")
    if len({formats[name].kinds for name in best}) > 1 and len({problem.family for problem in problems}) > 1:
        raise _which_problem(
            source, [p for p in problems if any(set(p.accepts) & set(formats[f].kinds) for f in best)]
        )
    choices = (({"format": name}, f"if it holds {formats[name].holds or name}") for name in best)
    raise Question(f"{source.name}: it can be read in several ways.", *choices)


def _problem_of(source: Source, format_name: str, data: Data, problems: list[Problem]) -> Problem:
    fitting = [problem for problem in problems if data.kind in problem.accepts]
    if len(problems) == 1 and data.kind in problems[0].converts:
        return problems[0]
    if not fitting:
        raise source.error(None, f"{format_name} input does not fit {one_of(each.name for each in problems)}")
    chosen = [problem for problem in fitting if problem.name == data.made_for] or fitting
    if len(chosen) > 1:
        raise _which_problem(source, chosen)
    return chosen[0]


def _which_problem(source: Source, problems: list[Problem]) -> InputError:
    return source.error(
        None, f"which problem is it? Choose with --problem {one_of(p.name for p in problems)}"
    )
