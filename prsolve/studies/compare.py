"""`prsolve.compare`."""

import logging
import math
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np

from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.errors import InputError, WrongAnswer, one_of
from prsolve.core.files import PathLike, check_writable
from prsolve.core.instance import Instance
from prsolve.core.numbers import plain
from prsolve.core.plugins import solvers_for
from prsolve.studies import contenders
from prsolve.studies.cases import is_path, known_values, named_sources, read_cases
from prsolve.studies.comparison import Comparison
from prsolve.studies.contenders import Contender
from prsolve.studies.execution import Placement, Progress, Trial
from prsolve.studies.journal import Journal, complete, saving
from prsolve.studies.samples import scored_samples

DEFAULT_REPEATS = 3
_MOST_TRACE_POINTS = 100
_REPORTING_ERROR = 1e-6


def compare(
    *sources: Any,
    solvers: Any = None,
    repeats: int = DEFAULT_REPEATS,
    known: Any = None,
    samples: Any = None,
    target_gap: float = 0.0,
    backend: str | None = None,
    options: Mapping[str, Any] | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: int | None = None,
    seed: int = 0,
    threads: int = 1,
    jobs: int | None = None,
    scheduler: str | Executor | None = None,
    store: PathLike | None = None,
    csv: PathLike | None = None,
    html: PathLike | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Comparison:
    """Run solvers on instances with equal budgets and repeated seeds, and say who did how well.

    A source is a file, a folder, anything that `read` takes, a list of those, or a mapping from names to
    them. With no source, the runs in `store` are reported again. Ctrl-C returns the runs finished so far.
    """
    named = list(named_sources(sources))
    tools = samples if isinstance(samples, list | tuple) else [samples]
    inputs = (known, *filter(is_path, tools), reading.get("seeds"), reading.get("hold"))
    check_writable(store if named else None, csv, html, inputs=(*inputs, *(source for _, source in named)))
    check_writable(csv, html, inputs=(store,))
    contenders.check_limits(repeats, time_limit, max_steps, seed)
    if not 0 <= target_gap < math.inf:
        raise InputError("the target gap is a share of at least 0, such as 0.01")
    if not named:
        if known is not None or samples is not None:
            raise InputError("--known and --samples need the instances too")
        return _written(_reopened(store, target_gap), csv, html)

    placement = Placement(jobs, scheduler, threads)
    cases, skipped = read_cases(named, reading, (*inputs, store, csv, html))
    for reason in skipped:
        logging.getLogger("prsolve").warning("Skipped %s", reason)
    field = _field({instance.problem for instance in cases.values()}, solvers, options or {}, backend)
    limits = {"time_limit": float(time_limit), "max_steps": max_steps, "threads": threads}
    trials = {
        trial.key: (trial, each)
        for name, instance in cases.items()
        for each in field[instance.problem]
        for trial in _trials(name, instance, each, range(seed, seed + repeats), limits, backend)
    }
    given = _given_records(cases, known, samples)
    if not trials and samples is None:
        raise InputError("name a solver, or give --samples")
    shared = {key: str(value) for key, value in (options or {}).items()}
    journal = Journal("compare", {**limits, "backend": backend, "options": shared})
    keeper = _Keeper(journal, {key: each.solver.kind for key, (_, each) in trials.items()})

    def so_far() -> Comparison:
        return Comparison(journal, {*given, *trials}, cases, target_gap)

    with saving(journal, store, csv, html) as saved:
        for key, record in given.items():
            journal.add(key, record)
        finished = complete(
            journal, [trial for trial, _ in trials.values()], placement, progress, so_far, csv, keeper
        )
        comparison = so_far()
        comparison.skipped, comparison.interrupted = skipped, not finished
        _written(comparison, csv, html)
        if finished:
            saved()
    return comparison


def _reopened(store: PathLike | None, target_gap: float) -> Comparison:
    if store is None:
        raise InputError("name the files or folders to compare on, or a --store to report again")
    try:
        comparison = Comparison(Journal.read("compare", store), target_gap=target_gap)
        comparison.to_dict()
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{store}: a record is damaged ({error!r})") from None
    return comparison


def _written(comparison: Comparison, csv: PathLike | None, html: PathLike | None) -> Comparison:
    if csv is not None:
        comparison.write_csv(csv)
    if html is not None:
        comparison.write_html(html)
    return comparison


def _field(
    problems: set[str], solvers: Any, options: Mapping[str, Any], backend: str | None
) -> dict[str, list[Contender]]:
    """By problem, the solvers asked for that accept it."""
    labels = None if solvers is None else contenders.listed(solvers)
    field: dict[str, list[Contender]] = {}
    for problem in problems:
        found = [
            (label, solver)
            for label in (solvers_for(problem) if labels is None else labels)
            for solver in solvers_for(problem, contenders.name_in(label)).values()
        ]
        field[problem] = [contenders.contender(label, solver, options) for label, solver in found]
    everyone = [each for listed in field.values() for each in listed]
    for label in set(labels or ()) - {each.label for each in everyone}:
        choices = sorted({name for problem in problems for name in solvers_for(problem)})
        raise InputError(f"no solver {label!r} for {one_of(sorted(problems))}: choose {one_of(choices)}")
    contenders.check_options_apply(options, everyone)
    if backend is not None and not any(each.solver.backends for each in everyone):
        raise InputError("none of these solvers takes a backend")
    return field


def _trials(
    name: str, instance: Instance, each: Contender, seeds: range, limits: dict[str, Any], backend: str | None
) -> list[Trial]:
    arguments = {**limits, "solver": contenders.name_in(each.label), "options": each.options}
    arguments["backend"] = backend if each.solver.backends else None
    seconds = contenders.with_warm_up(limits["time_limit"])
    return [
        Trial(
            ("run", name, instance.digest, each.label, seed),
            instance,
            run_once,
            {**arguments, "seed": seed},
            seconds,
        )
        for seed in seeds
    ]


def _given_records(cases: Mapping[str, Instance], known: Any, samples: Any) -> dict[tuple, dict[str, Any]]:
    """What the journal holds besides runs: the instances, and other tools' solutions."""
    values = known_values(known, cases)
    if known is not None and (unlisted := [name for name in cases if name not in values]):
        logging.getLogger("prsolve").warning("No known value fits %s.", one_of(unlisted[:5]))
    records: dict[tuple, dict[str, Any]] = {
        ("instance", name): {
            **{"problem": instance.problem, "sha256": instance.digest, "size": instance.size},
            **{"maximize": bool(instance.maximize), "known": values.get(name)},
        }
        for name, instance in cases.items()
    }
    for (name, label), runs in scored_samples(samples, cases).items():
        records["samples", name, cases[name].digest, label] = {"runs": runs}
    return records


class _Keeper:
    """Files each run, with its solution only if that is the solver's best so far on the instance."""

    def __init__(self, journal: Journal, kinds: Mapping[tuple, str]) -> None:
        self._journal, self._kinds = journal, kinds
        self._best: dict[tuple, float] = {}

    def __call__(self, trial: Trial, record: dict[str, Any]) -> None:
        if (solution := record.pop("solution", None)) is not None:
            cost = -record["objective"] if trial.instance.maximize else record["objective"]
            if cost < self._best.get(trial.key[:-1], math.inf):
                self._best[trial.key[:-1]], record["solution"] = cost, solution.tolist()
        self._journal.add(trial.key, {"kind": self._kinds[trial.key], **record})


def run_once(load: Callable[[], Instance], **arguments: Any) -> dict[str, Any]:
    """One timed run, scored again on a copy of the instance that the solver has never touched."""
    result = contenders.warm_solve(load, load(), **arguments)
    instance = load()
    if plain(instance.evaluate(result.raw_solution)) != result.objective:
        raise WrongAnswer("the solver changed the instance")
    sign, slack = -1 if instance.maximize else 1, _REPORTING_ERROR * abs(result.objective)
    trace = [
        [
            seconds,
            objective,
            bound if bound is not None and sign * (bound - result.objective) <= slack else None,
        ]
        for seconds, objective, bound in result.trace
        if objective is None or sign * (result.objective - objective) <= slack
    ]
    integral = result.relaxation and result.relaxation.integral
    return {
        **{key: getattr(result, key) for key in ("status", "objective", "bound", "proof", "seconds")},
        "integral": None if integral is None else bool(integral),
        "steps": None if result.steps is None else int(result.steps),
        "trace": _thinned([[_finite(value) for value in point] for point in trace]),
        "solution": result.raw_solution,
    }


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _thinned(trace: list[list[Any]]) -> list[list[Any]]:
    """Points at even intervals, and the first with the final objective."""
    if len(trace) <= _MOST_TRACE_POINTS:
        return trace
    first_best = next(position for position, point in enumerate(trace) if point[1] == trace[-1][1])
    kept = np.linspace(0, len(trace) - 1, _MOST_TRACE_POINTS).astype(int).tolist()
    return [trace[position] for position in sorted({*kept, first_best})]
