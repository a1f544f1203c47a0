"""What runs on one perturbed instance. Each trial draws the noise again from its seed."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from prsolve.core.instance import Instance
from prsolve.core.result import Result
from prsolve.core.smoothing import Measures, smoothing_of
from prsolve.studies.runner.journal import Fields, failure
from prsolve.studies.runner.solvers import warm_solve


class Draw(NamedTuple):
    noise: str
    amount: float
    seed: int
    repeat: int

    def rng(self, size: int) -> np.random.Generator:
        """Independent between sizes, amounts and repeats, whichever others the study has."""
        return np.random.default_rng(
            [self.seed, size, int(np.float64(self.amount).view(np.uint64)), self.repeat]
        )


class _Perturbed:
    def __init__(self, scaled: Instance, draw: Draw) -> None:
        self.smoothing = smoothing_of(scaled.problem)
        self.rng = draw.rng(scaled.size)
        self.instance = self.smoothing.perturbed(scaled, draw.noise, draw.amount, self.rng)

    def solve(self, **arguments: object) -> Result:
        return warm_solve(
            lambda: self.instance, self.instance, seed=int(self.rng.integers(2**63)), **arguments
        )


def search(load: Callable[[], Instance], draw: Draw, starts: int, **arguments: Any) -> Fields:
    """One local search, from several starts."""
    perturbed = _Perturbed(load(), draw)
    results = [perturbed.solve(**arguments) for _ in range(starts)]
    if lost := next((each for each in results if each.objective is None), None):
        return failure(lost.status, "the search returned no solution")
    stopped = any(
        each.seconds >= arguments["time_limit"] or (each.steps or 0) >= arguments["max_steps"]
        for each in results
    )
    objectives = sorted((each.objective for each in results), reverse=perturbed.instance.maximize)
    measures = [
        {"steps": each.steps, "seconds": each.seconds, **perturbed.smoothing.measure(each)}
        for each in results
    ]
    return {
        "status": "stopped" if stopped else "converged",
        "objective": objectives[-1],
        "best_objective": objectives[0],
        "most_steps": max((int(each.steps) for each in results if each.steps is not None), default=None),
        "measures": {name: _combined(name, measures) for name in measures[0]},
    }


def _combined(name: str, measures: Sequence[Measures]) -> float | None:
    values = [np.asarray(each[name]).item() for each in measures if each[name] is not None]
    if len(values) < 2:
        return values[0] if values else None
    rules: dict[str, Callable[[list[float]], float]] = {"smallest": min, "longest": max}
    return rules.get(name.partition("_")[0], statistics.fmean)(values)


def reference(load: Callable[[], Instance], draw: Draw, time_limit: float, threads: int) -> Fields:
    """What concerns the instance and no search: its optimum or a bound on it, and Δmin."""
    perturbed = _Perturbed(load(), draw)
    record: Fields = {}
    if perturbed.smoothing.can_list_steps(perturbed.instance):
        record["delta_min"] = perturbed.smoothing.delta_min(perturbed.instance)
    if time_limit:
        result = perturbed.solve(time_limit=time_limit, threads=threads)
        record.update({key: getattr(result, key) for key in ("status", "objective", "bound", "proof")})
    return record
