"""`prsolve.smooth`."""

import inspect
import math
import os
import pkgutil
import typing
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Unpack

from prsolve.api.generating import families, generate
from prsolve.api.reading import read
from prsolve.api.running import check_limits
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.data import Input, Reading, ReadingOptions
from prsolve.core.errors import InputError, flag, one_of
from prsolve.core.files import PathLike, paths_in
from prsolve.core.instance import Instance
from prsolve.core.numbers import fraction
from prsolve.core.plugins import plugins, solver_named, solvers_for
from prsolve.core.result import jsonable
from prsolve.core.smoothing import Smoothing, smoothing_of
from prsolve.core.solver import Solver
from prsolve.parallel.scheduling import Placement, Progress, Trial
from prsolve.studies.runner.files import check_outputs, is_path, text_of
from prsolve.studies.runner.journal import Fields, Journal, Runner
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
from prsolve.studies.smooth.analysis import Plan
from prsolve.studies.smooth.result import SmoothedAnalysis
from prsolve.studies.smooth.trials import Draw, reference, search

DEFAULT_REPEATS = 10
DEFAULT_BOUND_TIME = 0.5
DEFAULT_MAX_STEPS = 2_000_000
"""Every step is recorded, and an exponential run would fill the memory before its time was up."""
_SPECIAL = ("given", "in-order", "gadgets")
"""`all` leaves out the rules that only make sense for one start or one family."""


def smooth(
    source: Input | Instance,
    *,
    sigma: Numbers | None = None,
    phi: Numbers | None = None,
    n: int | str | Iterable[int] | None = None,
    gamma: float | str | Fraction | None = None,
    solver: Names | None = None,
    pivot: Names | None = None,
    init: Names | None = None,
    start: Input | None = None,
    repeats: int = DEFAULT_REPEATS,
    starts: int = 1,
    bound_time: float = DEFAULT_BOUND_TIME,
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
) -> SmoothedAnalysis:
    """Measure local search on random perturbations of an instance, or of a family at each size in `n`.

    `sigma`, `phi`, `n`, `solver`, `pivot` and `init` take one value or several.

    Parameters
    ----------
    source
        The name of a family of instances, an instance, or anything that `read` takes.
    sigma
        The standard deviation of Gaussian noise on points, which are scaled to the unit cube.
    phi
        The bound on the density of each weight. Give either this or `sigma`.
    n
        The family's sizes.
    gamma
        The threshold that the family plants.
    solver
        Any heuristics of the problem, plugins included. By default its plainest local search.
    pivot
        Their pivot rules, or `all`.
    init
        Their kinds of start, or `all`.
    start
        A solution that every run starts from, in place of `init`.
    repeats
        Perturbations for each size and amount of noise.
    starts
        Runs on each perturbation.
    bound_time
        Seconds for each perturbed instance's optimum; 0 leaves it out.
    options
        Options of the family and, where it lacks them, of the searches.
    time_limit, max_steps, threads
        The seconds, the steps and the threads that each run may take.
    jobs, scheduler
        How many runs to make at a time, and a Dask address or an executor to make them on.
    store, csv, html
        Where to keep the runs for a later call, to write a row per run, and to write a page with charts.
    progress
        Called with the number of runs finished and the number in all.
    seed
        The seed of the instances, the noise and the starts.
    **reading
        The options of `read`.
    """
    check_outputs(store, csv, html, inputs=(source, start, *paths_in(reading)))
    check_limits(time_limit, max_steps, seed, threads)
    check_repeats(repeats)
    if starts < 1 or not bound_time >= 0:
        raise InputError("starts must be at least 1, and the bound time at least 0")
    runner = Runner(Placement(jobs, scheduler, threads), store, csv, html, progress)
    noise, amounts = _noise(sigma, phi)
    family = _family_named(source, noise)
    for_solvers = dict(options or {})
    if family:
        originals = _generated(family, n, gamma, seed, for_solvers, reading)
    else:
        originals = [_read(source, n, gamma, reading)]
    problem = originals[0].problem
    smoothing = _smoothing_of(problem, noise)
    if originals[0].has_exceptions:
        raise InputError("smooth perturbs every weight, so it takes no held weights or ranges")
    by_size = {each.size: smoothing.scaled(each, noise, reading.get("distance")) for each in originals}
    scaled = [by_size[size] for size in sorted(by_size)]
    for amount in amounts:
        smoothing.perturbed(scaled[0], noise, amount, Draw(noise, amount, seed, 0).rng(0))
    if start is not None and (init is not None or len(originals) > 1):
        raise InputError("--start takes the place of --init, and fits one size only")
    first = None if start is None else jsonable(originals[0].describe(originals[0].parse_solution(start)))
    rules = {"pivot": pivot, "init": init} if start is None else {"pivot": pivot}
    searches = _searches(problem, smoothing, solver, rules, for_solvers, family)
    name = family or (text_of(source) if is_path(source) else problem)
    plan = Plan(name, smoothing, scaled, noise, amounts, searches, repeats)

    max_steps = DEFAULT_MAX_STEPS if max_steps is None else max_steps
    limits = {"time_limit": float(time_limit), "max_steps": max_steps, "threads": threads, "start": first}
    journal = Journal(
        "smooth", {**limits, "noise": noise, "seed": seed, "starts": starts, "bound_time": float(bound_time)}
    )
    trials = list(_trials(plan, seed, starts, bound_time, limits))
    return runner.run(journal, trials, partial(SmoothedAnalysis, plan, journal))


def _noise(sigma: object, phi: object) -> tuple[str, list[float]]:
    """From the least noise to the most. σ = 0 and φ = ∞ leave the instance as it is."""
    noise, given = ("sigma", sigma) if phi is None else ("phi", phi)
    if (sigma is None) == (phi is None) or not listed(given):
        raise InputError("give either --sigma, for noise on points, or --phi, for noise on weights")
    unbounded = noise == "phi"
    amounts = {
        math.inf if unbounded and str(each).lower() == "inf" else float(fraction(each, noise))
        for each in listed(given)
    }
    if noise == "sigma" and not 0 <= min(amounts) <= max(amounts) <= 1e6:
        raise InputError("sigma must be from 0 to 1e6; the points lie in the unit cube")
    return noise, sorted(amounts, reverse=unbounded)


def _family_named(source: object, noise: str) -> str | None:
    if isinstance(source, str) and not os.path.isfile(source):
        for problem in plugins("problems").values():
            if source in problem.generators:
                return _smoothing_of(problem.name, noise).stand_ins.get((source, noise), source)
    return None


def _generated(
    family: str,
    sizes: object,
    gamma: float | str | Fraction | None,
    seed: int,
    options: dict[str, object],
    reading: ReadingOptions,
) -> list[Instance]:
    """One adversary's instance per size. The options that the family has are taken out of `options`."""
    if sizes is None or not listed(sizes):
        raise InputError(f"the family {family} needs its sizes, as in -n 50,100,200")
    for option, value in reading.items():
        if option not in ("k", "distance") and (option not in vars(Reading()) or value not in (None, False)):
            raise InputError(f"{flag(option)} does not apply to a family")
    if not all(str(size).isdecimal() for size in listed(sizes)):
        raise InputError(f"-n takes whole numbers, not {sizes!r}")
    parameters = inspect.signature(pkgutil.resolve_name(families()[family])).parameters
    own = {key: options.pop(key) for key in list(options) if key.replace("-", "_") in parameters}
    return [
        generate(family, int(size), gamma=gamma, k=reading.get("k"), seed=seed, options=own)
        for size in listed(sizes)
    ]


def _read(
    source: Input | Instance, sizes: object, gamma: float | str | Fraction | None, reading: ReadingOptions
) -> Instance:
    if is_path(source) and not os.path.exists(source):
        raise InputError(f"{source}: no such file or family; the families are {one_of(families())}")
    if sizes is not None or gamma is not None:
        raise InputError("-n and --gamma apply to a family; an instance has its own")
    if isinstance(source, Instance):
        reading = {**reading, "distance": None}
    return read(source, **reading)


def _smoothing_of(problem: str, noise: str) -> Smoothing:
    smoothing = smoothing_of(problem)
    if noise not in smoothing.noises:
        raise InputError(f"{problem} is perturbed with --{one_of(smoothing.noises)}, not --{noise}")
    return smoothing


def _searches(
    problem: str,
    smoothing: Smoothing,
    labels: object,
    rules: Mapping[str, object],
    options: dict[str, object],
    family: str | None,
) -> list[Configuration]:
    """Each solver under each pivot rule and start that it has."""
    found = []
    heuristics = [name for name, each in solvers_for(problem).items() if each.kind == "heuristic"]
    for label in (list(smoothing.searches)[:1] or heuristics) if labels is None else listed(labels):
        if (name := name_in(label)) not in heuristics:
            choice = f"choose {one_of(heuristics)}" if heuristics else "none is installed"
            raise InputError(f"smooth studies heuristics, and {name!r} is none for {problem}: {choice}")
        solver = solver_named(name, problem)
        worst = smoothing.worst_cases.get(family or "", {}) if name in smoothing.searches else {}
        tracing = smoothing.searches.get(name, {"trace": True} if "trace" in solver.options else {})
        choices = {key: _choices(solver, key, given) for key, given in rules.items() if key in solver.options}
        for values in product(*choices.values()):
            chosen = {key: value for key, value in zip(choices, values) if value is not None}
            each = configured(label, solver, {**options, **chosen})
            defaults = {key: worst.get(key, solver.options[key]) for key in choices}
            found.append(replace(each, options={**defaults, **each.options, **tracing}))
    check_options_apply({**options, **{key: 0 for key, given in rules.items() if given}}, found)
    if not found:
        raise InputError("no solver, pivot rule or start is named")
    return list({Plan.key_of(each): each for each in found}.values())


def _choices(solver: Solver, option: str, given: object) -> list[object]:
    if listed(given) != ["all"]:
        return listed(given)
    choices = typing.get_args(typing.get_type_hints(solver.function)[option])
    return [choice for choice in choices if choice not in _SPECIAL] or [None]


def _trials(plan: Plan, seed: int, starts: int, bound_time: float, limits: Fields) -> Iterator[Trial]:
    small = [each for each in plan.instances if plan.smoothing.can_list_steps(each)]
    for instance, amount in product(plan.instances, plan.amounts):
        draws = [Draw(plan.noise, amount, seed, repeat) for repeat in range(plan.repeats)]
        for each, draw in product(plan.searches, draws):
            run = partial(search, **limits, solver=each.solver.name, options=each.options, starts=starts)
            seconds = starts * with_warm_up(limits["time_limit"])
            yield Trial(
                plan.key(instance, amount, each, draw.repeat), instance, partial(run, draw=draw), seconds
            )
        for draw in draws if bound_time or instance in small else ():
            run = partial(reference, draw=draw, time_limit=bound_time, threads=limits["threads"])
            yield Trial(
                plan.key(instance, amount, None, draw.repeat), instance, run, with_warm_up(bound_time)
            )
