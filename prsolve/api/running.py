"""What `solve` and `certify` share: the run, its progress, and the common part of their results."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.data import Input
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_text
from prsolve.core.instance import Instance
from prsolve.core.numbers import Ratio, plain
from prsolve.core.plugins import Problem, problem_named, solver_named
from prsolve.core.result import Certification, Record, Result
from prsolve.core.solver import NoOptimum, Run, Solver, typed_options
from prsolve.core.threads import all_cores, blas_threads
from prsolve.resilience.cores import Resolver
from prsolve.resilience.ledger import Ledger

Progress = Callable[[float, float | None, float | None], None]
"""Called with the seconds so far, the best objective and the best bound."""


class Trace:
    """The best objective and bound over time."""

    def __init__(self, budget: Budget, maximize: bool, progress: Progress | None) -> None:
        self.points: list[tuple[float, float | None, float | None]] = []
        self._budget, self._sign, self._progress = budget, -1 if maximize else 1, progress

    def __call__(self, objective: Ratio | None = None, bound: Ratio | None = None) -> None:
        last = self.points[-1][1:] if self.points else (None, None)
        best = _better(last[0], objective, self._sign), _better(last[1], bound, -self._sign)
        if best != last:
            self.points.append((self._budget.elapsed, *best))
            if self._progress:
                self._progress(*self.points[-1])


def _better(old: float | None, new: Ratio | None, sign: int) -> float | None:
    return float(new) if new is not None and (old is None or sign * new < sign * old) else old


@dataclass(frozen=True)
class Session:
    problem: Problem
    solver: Solver
    solve: Resolver
    run: Run
    trace: Trace


@dataclass
class Unsolved(Exception):
    """A solver's `NoOptimum`, on its way to `api.no_optimum`."""

    instance: Instance
    session: Session
    report: NoOptimum


def check_limits(time_limit: float, max_steps: int | None, seed: int, threads: int | None) -> None:
    if not time_limit > 0:
        raise InputError("the time limit must be above 0 seconds")
    for what, value, least in (("max-steps", max_steps, 0), ("the seed", seed, 0), ("threads", threads, 1)):
        if value is not None and value < least:
            raise InputError(f"{what} must be at least {least}")


@contextmanager
def session(
    instance: Instance,
    solver: str,
    backend: str | None,
    options: Mapping[str, object] | None,
    time_limit: float,
    max_steps: int | None,
    seed: int,
    threads: int | None,
    progress: Progress | None,
    start: Input | None = None,
) -> Iterator[Session]:
    """Check the options, load the solver, start the clock and catch Ctrl-C."""
    check_limits(time_limit, max_steps, seed, threads)
    chosen = solver_named(solver, instance.problem)
    if backend is not None and not chosen.backends:
        raise InputError(f"the solver {solver} takes no backend")
    typed = typed_options(chosen.function, options or {}, f"the solver {solver}")
    first = None if start is None else instance.parse_solution(start)
    budget = Budget(time_limit)
    trace = Trace(budget, instance.maximize, progress)
    run = Run(budget, np.random.default_rng(seed), threads or all_cores(), max_steps, first, backend, trace)
    current = Session(problem_named(instance.problem), chosen, Resolver(solver, typed), run, trace)
    with budget.catching_interrupt(), blas_threads(run.threads):
        try:
            yield current
        except NoOptimum as report:
            raise Unsolved(instance, current, report) from None


def common_fields(session: Session, ledger: Ledger) -> dict[str, Any]:
    known, relaxation = ledger.known, ledger.outcome.relaxation
    outward = None if known.gap == 0 else math.inf if ledger.instance.maximize else -math.inf
    session.trace(ledger.question.objective, known.bound)
    return {
        "instance": ledger.instance,
        "raw_solution": ledger.solution,
        "solver": session.solver.name,
        "status": "optimal" if known.optimal else "feasible",
        "objective": plain(ledger.question.objective),
        "bound": None if known.bound is None else plain(known.bound, outward),
        "seconds": session.run.budget.elapsed,
        "relaxation": relaxation
        and Record(
            value=relaxation.value,
            integral=relaxation.integral,
            rejects=relaxation.rejects and plain(relaxation.rejects, math.inf),
        ),
        "fractional": relaxation and relaxation.fractional,
        "interrupted": session.run.budget.interrupted,
        "refusals": ledger.refusals,
        "make_certificate": ledger.certificate_maker(),
    }


def check_extras(instance: Instance, certificate: PathLike | None, plot: PathLike | None) -> None:
    if certificate and suffix_of(certificate) == ".vipr" and problem_named(instance.problem).vipr is None:
        raise InputError(
            f"{certificate}: only a model's proof can be written as VIPR; export the model first"
        )
    if plot is not None:
        from prsolve.report.plots import check_picture_path

        check_picture_path(plot)
        problem_named(instance.problem).load("plot")


def write_extras(result: Result | Certification, certificate: PathLike | None, plot: PathLike | None) -> None:
    if certificate is not None and suffix_of(certificate) == ".vipr":
        try:
            text = problem_named(result.problem).load("vipr")(result.instance, result.certificate)
        except InputError as error:  # the answer itself is still worth having
            logging.getLogger("prsolve").warning("%s is not written: %s.", certificate, error)
        else:
            write_text(certificate, text)
    elif certificate is not None:
        from prsolve.check.certificate import dumps

        write_text(certificate, dumps(result.certificate))
    if plot is not None:
        from prsolve.report.plots import save_plot

        save_plot(result, plot)
