"""`prsolve.compare`."""

import logging
import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Unpack

from prsolve.api.running import check_limits
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.data import Input, ReadingOptions
from prsolve.core.errors import InputError, one_of
from prsolve.core.files import PathLike, check_writable, paths_in
from prsolve.core.instance import Instance
from prsolve.core.plugins import solvers_for
from prsolve.parallel.scheduling import Placement, Progress, Trial
from prsolve.studies.compare.cases import known_values, named_sources, read_cases
from prsolve.studies.compare.resilience import THRESHOLD_SECONDS, gammas_in, resilience_trials
from prsolve.studies.compare.result import Comparison
from prsolve.studies.compare.samples import scored_samples
from prsolve.studies.compare.trials import run_once, stored
from prsolve.studies.runner.files import check_outputs
from prsolve.studies.runner.journal import Fields, Journal, Key, Runner
from prsolve.studies.runner.solvers import (
    Configuration,
    Names,
    Numbers,
    check_options_apply,
    check_repeats,
    configured,
    listed,
    name_in,
    with_warm_up,
)

DEFAULT_REPEATS = 3


def compare(
    *sources: Input | Instance | Iterable[Input | Instance],
    solvers: Names | None = None,
    repeats: int = DEFAULT_REPEATS,
    known: PathLike | Mapping[str, float] | None = None,
    samples: Input | Iterable[Input] | None = None,
    target_gap: float = 0.0,
    gamma: Numbers | None = None,
    certify_time: float | None = None,
    backend: str | None = None,
    options: Mapping[str, object] | None = None,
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
    **reading: Unpack[ReadingOptions],
) -> Comparison:
    """Run solvers on instances with equal budgets and repeated seeds, and say who did how well.

    Ctrl-C returns the runs finished so far.

    Parameters
    ----------
    *sources
        Files, folders, anything else that `read` takes, lists of those, or mappings from names to
        them. With none, the runs in `store` are reported again.
    solvers
        Names such as `flip`, or `flip:pivot=best` with an option. By default, all that apply.
    repeats
        How many seeds each solver gets on each instance.
    known
        Optima or best known values: a table of instance and value, or a mapping.
    samples
        Another tool's solutions, or a list of files with one tool's each, to score as solvers.
    target_gap
        A run within this share of the best value counts as a success.
    gamma
        One factor or several. At each, every instance gets its verdict, its regret and the shares of its core.
    certify_time
        Seconds for each instance's threshold, and again for each `gamma`; 0 leaves them out. By
        default it is `time_limit`, but at most 2 if no `gamma` is given.
    backend
        `highs`, `pyomo:NAME` or `cvxpy:NAME`, for the solvers that take one.
    options
        Options for every solver that has them.
    time_limit
        Seconds for each run.
    max_steps
        The most steps that a local search may make.
    seed
        The first seed; the repeats count up from it.
    threads
        Threads for each run.
    jobs
        Runs at a time. By default, as many as the cores allow.
    scheduler
        A Dask scheduler's address, or any executor, to run on in place of this machine.
    store
        A file that keeps every run. Those that it has already are not made again.
    csv
        A file for the rows, one per run.
    html
        A file for a page with tables and charts.
    progress
        Called with the number of runs finished and the number in all.
    **reading
        The options of `read`, for every source.
    """
    named = list(named_sources(sources))
    tools = samples if isinstance(samples, list | tuple) else [samples]
    inputs = (known, *tools, *paths_in(reading))
    check_outputs(store if named else None, csv, html, inputs=(*inputs, *(source for _, source in named)))
    check_writable(csv, html, inputs=(store,))
    check_limits(time_limit, max_steps, seed, threads)
    check_repeats(repeats)
    if not 0 <= target_gap < math.inf:
        raise InputError("the target gap is a share of at least 0, such as 0.01")
    gammas = gammas_in(gamma)
    if certify_time is None:
        certify_time = time_limit if gammas else min(time_limit, THRESHOLD_SECONDS)
    if not certify_time >= 0 or (gammas and not certify_time):
        raise InputError("the time to certify must be at least 0, and above 0 with --gamma")
    if not named:
        if known is not None or samples is not None or gammas:
            raise InputError("--known, --samples and --gamma need the instances too")
        return _reopened(store, target_gap).written(csv, html)

    runner = Runner(Placement(jobs, scheduler, threads), store, csv, html, progress)
    cases, skipped = read_cases(named, reading, (*inputs, store, csv, html))
    for reason in skipped:
        logging.getLogger("prsolve").warning("Skipped %s", reason)
    chosen = _chosen({instance.problem for instance in cases.values()}, solvers, options or {}, backend)
    limits = {"time_limit": float(time_limit), "max_steps": max_steps, "threads": threads}
    trials = {
        trial.key: (trial, each)
        for name, instance in cases.items()
        for each in chosen[instance.problem]
        for trial in _trials(name, instance, each, range(seed, seed + repeats), limits, backend)
    }
    certifying = list(resilience_trials(cases, gammas, certify_time, threads))
    given = _given_records(cases, known, samples)
    if not trials and samples is None:
        raise InputError("name a solver, or give --samples")
    shared = {key: str(value) for key, value in (options or {}).items()}
    journal = Journal("compare", {**limits, "backend": backend, "options": shared})
    keeper = _Keeper({key: each.solver.kind for key, (_, each) in trials.items()}, cases)

    everything = [*certifying, *(trial for trial, _ in trials.values())]
    keys = {*given, *(trial.key for trial in everything)}
    return runner.run(
        journal, everything, partial(Comparison, journal, keys, cases, target_gap, skipped), given, keeper
    )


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


def _chosen(
    problems: set[str], solvers: Names | None, options: Mapping[str, object], backend: str | None
) -> dict[str, list[Configuration]]:
    """By problem, the solvers asked for that accept it."""
    labels = None if solvers is None else listed(solvers)
    chosen: dict[str, list[Configuration]] = {}
    for problem in problems:
        found = [
            (label, solver)
            for label in (solvers_for(problem) if labels is None else labels)
            for solver in solvers_for(problem, name_in(label)).values()
        ]
        chosen[problem] = [configured(label, solver, options) for label, solver in found]
    everyone = [each for several in chosen.values() for each in several]
    for label in set(labels or ()) - {each.label for each in everyone}:
        choices = sorted({name for problem in problems for name in solvers_for(problem)})
        raise InputError(f"no solver {label!r} for {one_of(sorted(problems))}: choose {one_of(choices)}")
    check_options_apply(options, everyone)
    if backend is not None and not any(each.solver.backends for each in everyone):
        raise InputError("none of these solvers takes a backend")
    return chosen


def _trials(
    name: str, instance: Instance, each: Configuration, seeds: range, limits: Fields, backend: str | None
) -> Iterable[Trial]:
    backend = backend if each.solver.backends else None
    run = partial(run_once, **limits, solver=name_in(each.label), options=each.options, backend=backend)
    for seed in seeds:
        key = "run", name, instance.digest, each.label, seed
        yield Trial(key, instance, partial(run, seed=seed), with_warm_up(limits["time_limit"]))


def _given_records(cases: Mapping[str, Instance], known: object, samples: object) -> dict[Key, Fields]:
    """What the journal holds besides runs: the instances, and other tools' solutions."""
    values = known_values(known, cases)
    if known is not None and (unlisted := [name for name in cases if name not in values]):
        logging.getLogger("prsolve").warning("No known value fits %s.", one_of(unlisted[:5]))
    records: dict[Key, Fields] = {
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
    """Adds the solver's kind to a record, and keeps a solution only if it is that solver's best so far."""

    def __init__(self, kinds: Mapping[Key, str], cases: Mapping[str, Instance]) -> None:
        self._kinds, self._cases = kinds, cases
        self._best: dict[Key, float] = {}

    def __call__(self, trial: Trial, record: Fields) -> Fields:
        if trial.key not in self._kinds:
            return record
        if (solution := record.pop("solution", None)) is not None:
            cost = -record["objective"] if self._cases[str(trial.key[1])].maximize else record["objective"]
            if cost < self._best.get(trial.key[:-1], math.inf):
                self._best[trial.key[:-1]], record["solution"] = cost, stored(solution)
        return {"kind": self._kinds[trial.key], **record}
