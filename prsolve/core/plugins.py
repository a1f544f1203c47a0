"""Problems, solvers and formats, found by entry point and loaded only when needed."""

import pkgutil
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from prsolve.core.errors import InputError, one_of
from prsolve.core.solver import Solver


@dataclass(frozen=True)
class Problem:
    """A problem's parts, each as `module:name`, so that only the parts in use are imported."""

    name: str
    family: str
    """The prefix of its solvers' entry points, as in `multiway.auto`."""
    accepts: tuple[str, ...]
    """The kinds of `Data` that it is built from."""
    options: tuple[str, ...]
    """The fields of `Reading` that it understands, besides problem, format and columns."""
    build: str
    """`(data, reading) -> Instance`"""
    checker: str | None = None
    """A `check.checker.Checker` subclass."""
    margins: str | None = None
    """A `resilience.margins.Margins` subclass."""
    model: str | None = None
    """`(instance, integer) -> LinearModel`, or a CVXPY problem."""
    plot: str | None = None
    """`(result, axes) -> None`, for a `Result` or a `Certification`."""
    smoothing: str | None = None
    """A `core.smoothing.Smoothing`, if `smooth` should perturb or measure it in a way of its own."""
    generators: Mapping[str, str] = field(default_factory=dict)
    """By family name: `(n, gamma, k, rng, *, options) -> Instance`; gamma and k may be None."""
    view: str | None = None
    """`(data, reading) -> View`, if `verify` can do with less than `build` makes."""
    suffixes: tuple[str, ...] = ()
    """The kinds of file that `generate` can write. If none is named, the instance is handed any path."""
    cores: str | None = None
    """A `resilience.cores.Cores` subclass."""
    vipr: str | None = None
    """`(instance, certificate) -> str`, for a certificate whose name ends in `.vipr`."""
    converts: tuple[str, ...] = ()
    """Further kinds of `Data` that it takes when it is asked for, and that do not count in recognising a format."""

    def load(self, part: str) -> Any:
        reference = getattr(self, part)
        if reference is None:
            raise InputError(f"the problem {self.name} has no {part}")
        return pkgutil.resolve_name(reference)


_installed = cache(entry_points)


@cache
def _entries(group: str) -> tuple[EntryPoint, ...]:
    return tuple(_installed().select(group=f"prsolve.{group}"))


@cache
def _load(entry: EntryPoint) -> Any:
    try:
        return entry.load()
    except Exception as error:
        warnings.warn(f"the plugin {entry.name} failed to load: {error}", stacklevel=1)
        return None


def plugins(group: str) -> dict[str, Any]:
    """Every plugin of a group that loads, by entry-point name."""
    return {entry.name: plugin for entry in _entries(group) if (plugin := _load(entry))}


def plugin_if_any(group: str, name: str) -> Any:
    return next((found for entry in _entries(group) if entry.name == name and (found := _load(entry))), None)


def plugin(group: str, name: str) -> Any:
    if found := plugin_if_any(group, name):
        return found
    raise InputError(f"unknown {group[:-1]} {name!r}: choose {one_of(plugins(group))}")


def problem_named(name: str) -> Problem:
    return plugin("problems", name)


def solvers_for(problem: str, only: str | None = None) -> dict[str, Solver]:
    """The solvers that accept a problem. An entry point is named `family.solver`, or just `solver`."""
    family = problem_named(problem).family
    found = {}
    for entry in _entries("solvers"):
        prefix, _, name = entry.name.rpartition(".")
        wanted = prefix in ("", family) and only in (None, name)
        if wanted and (loaded := _load(entry)) and problem in loaded.problems:
            found[name] = loaded
    return found


def solver_named(name: str, problem: str) -> Solver:
    if found := solvers_for(problem, name):
        return found[name]
    raise InputError(f"no solver {name!r} for {problem}: choose {one_of(solvers_for(problem) or ['none'])}")
