"""Solving again under random weights. Draws estimate how often an item keeps its value, and prove nothing."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, SolverError
from prsolve.core.instance import Solution
from prsolve.core.items import Items
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.resilience.cores import Draw, Sampler

DEFAULT_DRAWS = 100
_LONGEST_DEFAULT_DRAW = 0.1
"""As a share of the time left. Unless a number of draws was asked for, fewer and better ones are preferred."""
_SECONDS_TO_SPREAD = 4.0
"""Work that is shorter is done before other processes would have started."""
_BATCH_SECONDS = 3.0
_REMOTE_JOBS = 32
_MAX_SUGGESTED = 200


@dataclass(frozen=True)
class Plan:
    count: int | None = None
    sigma: float | None = None
    scheduler: str | Executor | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 0:
            raise InputError("--draws must not be negative")
        if self.sigma is not None and not 0 < self.sigma < np.inf:
            raise InputError("--sigma must be above 0, in the units of the coordinates")

    @property
    def asked(self) -> bool:
        return bool(self.count) or (self.count is None and self.sigma is not None)


@dataclass
class Tally:
    items: Items
    regrets: list[float] = field(default_factory=list)
    proven: int = 0
    novel: list[Solution] = field(default_factory=list)
    """Solutions that were the first to change some item."""

    def __post_init__(self) -> None:
        self.changes = np.zeros(self.items.total, np.int64)

    @property
    def count(self) -> int:
        return len(self.regrets)

    def add(self, draw: Draw) -> None:
        changed = self.items.changed(draw.solution)
        if len(self.novel) < _MAX_SUGGESTED and (changed & (self.changes == 0)).any():
            self.novel.append(draw.solution)
        self.changes += changed
        self.proven += draw.proven
        self.regrets.append(draw.regret)

    @property
    def kept(self) -> Array:
        return 1 - self.changes / self.count


def _batch(numbers: range, seed: int, each: float, seconds: float, load: Callable[[], Sampler]) -> list[Draw]:
    """A draw's weights depend on its number and the seed alone, wherever it is solved."""
    sampler, budget = load(), Budget(seconds)
    return [
        sampler(Run(budget.part(at_most=each), np.random.default_rng([seed, number])))
        for number in numbers
        if not budget.expired
    ]


class _Interrupted(Exception):
    pass


def make_draws(sampler: Sampler, items: Items, plan: Plan, run: Run) -> Tally:
    """Here at first, which shows how long a draw takes, and then on other cores if that pays."""
    tally, budget, wanted = Tally(items), run.budget.part(), plan.count or DEFAULT_DRAWS
    jobs = run.threads if plan.scheduler is None else _REMOTE_JOBS

    def limit(jobs: int) -> float:
        even = budget.remaining * min(jobs / (wanted - tally.count), 1)
        return even if plan.count else max(even, _LONGEST_DEFAULT_DRAW * budget.remaining)

    while tally.count < wanted and not budget.expired:
        seconds = max(budget.elapsed / tally.count, 1e-4) if tally.count else 0.0
        left = min(seconds * (wanted - tally.count), budget.remaining)
        if tally.count and (plan.scheduler or (jobs > 1 and tally.count > 2 and left > _SECONDS_TO_SPREAD)):
            _spread(sampler, tally, plan, range(tally.count, wanted), jobs, seconds, limit, budget)
            break
        rng = np.random.default_rng([plan.seed, tally.count])
        tally.add(sampler(replace(run.part(at_most=limit(1)).inner(), rng=rng, threads=1)))
    return tally


def _spread(
    sampler: Sampler,
    tally: Tally,
    plan: Plan,
    numbers: range,
    jobs: int,
    seconds_each: float,
    limit: Callable[[int], float],
    budget: Budget,
) -> None:
    """In waves of one batch per job, so that none is begun after the time is up."""
    from prsolve.parallel.processes import Failure
    from prsolve.parallel.scheduling import Placement, Trial, run_trials

    def finish(_: Trial, value: list[Draw] | Failure) -> None:
        if isinstance(value, Failure):
            raise SolverError(f"a draw failed ({value.status}): {value.cause}")
        for draw in value:
            tally.add(draw)

    def tick() -> None:
        if budget.expired:
            raise _Interrupted

    placement = Placement(jobs if plan.scheduler is None else None, plan.scheduler)
    while numbers and not budget.expired:
        seconds = 0.9 * budget.remaining
        size = max(1, min(int(min(_BATCH_SECONDS, seconds) / seconds_each), -(-len(numbers) // jobs)))
        wave, numbers = numbers[: size * jobs], numbers[size * jobs :]
        each = limit(jobs)
        trials = [
            Trial((batch[0], 0), sampler, partial(_batch, batch, plan.seed, each, seconds), seconds)
            for batch in (wave[start : start + size] for start in range(0, len(wave), size))
        ]
        try:
            run_trials(trials, placement, finish, tick)
        except _Interrupted:
            return
