"""What a solver is given, and what it hands back."""

import inspect
import math
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, one_of
from prsolve.core.instance import Instance, Solution

Kind = Literal["heuristic", "relaxation", "exact"]
Evidence = dict[str, Any]
"""One item of a certificate: a `kind`, and the arrays and fractions that its checker asks for."""


def _unheard(objective: object = None, bound: object = None) -> None:
    """Nobody is listening."""


@dataclass(frozen=True)
class Run:
    """The circumstances of one solve."""

    budget: Budget = field(default_factory=Budget)
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    threads: int = 1
    max_steps: int | None = None
    start: Solution | None = None
    backend: str | None = None
    report: Callable[..., None] = _unheard
    """Call it as `report(objective=..., bound=...)`, in the user's units, when either improves."""

    @property
    def is_heard(self) -> bool:
        return self.report is not _unheard

    def part(self, share: float = 1.0, at_most: float = math.inf) -> "Run":
        """The same run on a share of the remaining time."""
        return replace(self, budget=self.budget.part(share, at_most))

    def inner(self, start: Solution | None = None) -> "Run":
        """A run for a subproblem, whose values and steps mean nothing to the user."""
        return replace(self, start=start, max_steps=None, report=_unheard)


@dataclass(frozen=True)
class Relaxation:
    value: float
    integral: bool | None
    """None when the relaxation was not solved far enough to tell."""
    rejects: Fraction | None = None
    """The least γ that a fractional optimum rules out."""
    fractional: Any = None


@dataclass(frozen=True)
class Outcome:
    """A solver's answer. It holds no objective: the instance scores the solution."""

    solution: Solution
    evidence: tuple[Evidence, ...] = ()
    """Handed to the checker; the bound that it accepts is reported as `verified`."""
    bound: Fraction | None = None
    """A bound on the solver's word alone, reported as `numerical` if it beats the evidence."""
    relaxation: Relaxation | None = None
    steps: int | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class NoOptimum(Exception):
    """Raised by a solver that has no solution to return, or none that is best."""

    status: Literal["infeasible", "unbounded", "unknown"]
    evidence: Evidence | None = None
    """Of the status's kind, for the checker's `no_optimum_rules`. Without it, the status is `numerical`."""
    bound: Fraction | None = None
    details: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Solver:
    name: str
    problems: tuple[str, ...]
    kind: Kind
    function: Callable[..., Outcome]
    backends: bool = False
    """Whether it honours `--backend`."""

    def __call__(self, instance: Instance, run: Run, **options: object) -> Outcome:
        return self.function(instance, run, **options)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, object]:
        """The default of each option."""
        return {name: option.default for name, option in _keyword_parameters(self.function).items()}


def solver(
    name: str, problems: tuple[str, ...], kind: Kind, *, backends: bool = False
) -> Callable[[Callable[..., Outcome]], Solver]:
    """Make a plugin of `function(instance, run, *, option=default)`. Its docstring is the summary."""
    return lambda function: Solver(name, problems, kind, function, backends)


@lru_cache
def _keyword_parameters(function: Callable[..., object]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: each for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY}


def typed_options(function: Callable[..., object], given: Mapping[str, object], owner: str) -> dict[str, Any]:
    """`given`, checked against the function's keyword-only parameters and converted to their types."""
    known = _keyword_parameters(function) if given else {}
    typed = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in known:
            hint = f"choose {one_of(known)}" if known else "it has none"
            raise InputError(f"{owner} has no option {key!r}: {hint}")
        typed[name] = _converted(value, known[name].annotation, key)
    return typed


def _converted(value: object, annotation: object, key: str) -> object:
    choices = typing.get_args(annotation)
    if typing.get_origin(annotation) is Literal:
        if value not in choices:
            raise InputError(f"option {key} must be {one_of(map(str, choices))}, not {value!r}")
        return value
    wanted = next((kind for kind in (bool, int, float) if kind in (annotation, *choices)), None)
    if wanted is None or not isinstance(value, str):
        return value
    try:
        if wanted is bool:
            return {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}[
                value.lower()
            ]
        return wanted(value)
    except (KeyError, ValueError):
        raise InputError(f"option {key} must be of type {wanted.__name__}, not {value!r}") from None
