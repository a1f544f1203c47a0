"""Solvers with their options, as a study names and runs them."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from prsolve.api.solving import solve
from prsolve.core.errors import InputError, WrongAnswer, one_of
from prsolve.core.instance import Instance
from prsolve.core.result import Result
from prsolve.core.solver import Solver, typed_options

WARM_UP_SECONDS = 1.0

Names = str | Iterable[str]
Numbers = float | str | Iterable[float | str]
"""One value, several, or a text with commas between them."""


@dataclass(frozen=True)
class Configuration:
    label: str
    """As the user wrote it, such as `flip:pivot=best`."""
    solver: Solver
    options: dict[str, object]


def listed(given: object) -> list[Any]:
    """`"a,b"`, a single value or several, without repeats."""
    if isinstance(given, str):
        given = [part.strip() for part in given.split(",") if part.strip()]
    return list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]


def name_in(label: str) -> str:
    return label.partition(":")[0]


def configured(label: str, solver: Solver, shared: Mapping[str, object]) -> Configuration:
    """The label's own options must exist; the shared ones apply where they do."""
    own = label.split(":")[1:]
    if any("=" not in pair for pair in own):
        raise InputError(f"write {label!r} as SOLVER:KEY=VALUE")
    given = {key: value for key, value in shared.items() if key.replace("-", "_") in solver.options}
    given.update(pair.partition("=")[::2] for pair in own)
    return Configuration(label, solver, typed_options(solver.function, given, f"the solver {solver.name}"))


def check_options_apply(options: Mapping[str, object], chosen: Iterable[Configuration]) -> None:
    known = sorted({name for each in chosen for name in each.solver.options})
    for key in options:
        if key.replace("-", "_") not in known:
            hint = f"choose {one_of(known)}" if known else "they have none"
            raise InputError(f"none of these solvers has an option {key!r}: {hint}")


def with_warm_up(time_limit: float) -> float:
    return time_limit + min(time_limit, WARM_UP_SECONDS)


def check_repeats(repeats: int) -> None:
    if not 1 <= repeats <= 1_000_000:
        raise InputError("repeats must be from 1 to 1000000")


_warmed_up: set[tuple[str, str]] = set()


def warm_solve(load: Callable[[], Instance], instance: Instance, **arguments: Any) -> Result:
    """`solve` in a trial's process. The first time there, an untimed run loads the solver's code."""
    run: Callable[..., Result] = partial(solve, **arguments)
    path = instance.problem, repr([arguments.get(name) for name in ("solver", "backend", "options")])
    if path not in _warmed_up:
        _warmed_up.add(path)
        with suppress(Exception):
            run(load(), time_limit=min(arguments["time_limit"], WARM_UP_SECONDS))
    result = run(instance)
    if result.refusals:
        raise WrongAnswer(f"The checker refused a solver's evidence: {result.refusals[0]}")
    return result
