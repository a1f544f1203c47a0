"""From a file or a Python object to an instance."""

from dataclasses import fields, replace
from typing import Any, cast

from prsolve.core.data import Data, Reading
from prsolve.core.errors import InputError, LocatedError, one_of
from prsolve.core.instance import Instance, View
from prsolve.core.plugins import Problem, plugin, plugins, problem_named
from prsolve.formats.source import CERTAIN, NO, Format, Source

READING_OPTIONS = tuple(option.name for option in fields(Reading))
_UNIVERSAL = ("problem", "format", "columns")


def read(source: Any, **options: Any) -> Instance:
    """Read a file, a NetworkX graph, a SciPy matrix, a NumPy array or a data frame.

    The options are the command line's: `problem`, `format`, `terminals`, `seeds`, `k`, `columns`,
    `distance`, `opening_costs`, `maximize`, `hold`, `free_unaries`, `contrast` and `neighbourhood`.
    """
    return cast(Instance, _read(source, options, for_checker=False))


def read_view(source: Any, **options: Any) -> View:
    """What `read` gives, less all that only solvers need."""
    return _read(source, options, for_checker=True)


def _read(source: Any, options: dict[str, Any], for_checker: bool) -> View:
    if unknown := [name for name in options if name not in READING_OPTIONS]:
        raise InputError(f"unknown option {unknown[0]!r}; a solver's own options go in `options`")
    reading = Reading(**options)
    if isinstance(source, Instance):
        if reading.given() not in ({}, {"problem": source.problem}):
            raise InputError("an instance has been read already, and takes no reading options")
        return source
    if isinstance(reading.columns, str):
        reading = replace(reading, columns=[title.strip() for title in reading.columns.split(",")])
    source = source if isinstance(source, Source) else Source(source)
    problems = _problems_for(reading)
    format_name = reading.format or _format_of(source, reading, problems)
    data = plugin("formats", format_name).read(source, reading)
    problem = _problem_of(source, format_name, data, problems)
    reading = replace(reading, problem=problem.name, format=format_name)
    try:
        instance: View = problem.load("view" if for_checker and problem.view else "build")(data, reading)
    except InputError as error:
        located = isinstance(error, LocatedError) or not source.is_file
        raise (error if located else source.error(None, str(error))) from None
    instance.input = {"format": format_name, **instance.input, **data.notes}
    instance.reading = {**reading.given(), **instance.self_contained()}
    return instance


def flag(option: str) -> str:
    return ("-" if len(option) == 1 else "--") + option.replace("_", "-")


def _problems_for(reading: Reading) -> list[Problem]:
    """The problems that understand every option given."""
    problems = [problem_named(reading.problem)] if reading.problem else list(plugins("problems").values())
    for option in reading.given():
        fitting = [problem for problem in problems if option in (*_UNIVERSAL, *problem.options)]
        if not fitting:
            raise InputError(f"{flag(option)} does not apply to {one_of(each.name for each in problems)}")
        problems = fitting
    return problems


def _format_of(source: Source, reading: Reading, problems: list[Problem]) -> str:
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
        if source.is_file and "\0" in source.text:
            raise source.error(
                source.text.count("\n", 0, source.text.index("\0")) + 1, "it holds a NUL character"
            )
        suitable = [name for name, each in formats.items() if kinds.intersection(each.kinds)]
        raise failure or source.error(None, f"its format is not recognised; try --format {one_of(suitable)}")
    if len({formats[name].kinds for name in best}) > 1 and len({problem.family for problem in problems}) > 1:
        raise _which_problem(
            source, [p for p in problems if any(set(p.accepts) & set(formats[f].kinds) for f in best)]
        )
    raise source.error(None, f"it can be read in several ways; choose with --format {one_of(best)}")


def _problem_of(source: Source, format_name: str, data: Data, problems: list[Problem]) -> Problem:
    fitting = [problem for problem in problems if data.kind in problem.accepts]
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
