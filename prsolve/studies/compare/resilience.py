"""How resilient each instance of a comparison is: a run of `certify` for its threshold, and one for each γ."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from prsolve.api.certifying import certify
from prsolve.core.errors import InputError
from prsolve.core.instance import Instance
from prsolve.core.numbers import fraction, plain
from prsolve.core.plugins import problem_named
from prsolve.core.result import Record, jsonable
from prsolve.parallel.scheduling import Trial
from prsolve.studies.runner.journal import Fields
from prsolve.studies.runner.solvers import Numbers, listed

THRESHOLD_SECONDS = 2.0
"""Nobody who asks for no γ should wait long for the thresholds."""
_FIELDS = (
    *("verdict", "proof", "regret_lower", "regret_upper", "regret_share"),
    *("stable", "fragile", "undecided", "stopped", "note"),
)


class Threshold(NamedTuple):
    lower: float = 1
    upper: float = math.inf

    @property
    def is_known(self) -> bool:
        return self != Threshold()

    def __str__(self) -> str:
        if self.lower == self.upper:
            return f"γ* = {spelled(self.lower)}"
        lower, upper = spelled(self.lower, math.floor), spelled(self.upper, math.ceil)
        return f"γ* ≥ {lower}" if self.upper == math.inf else f"γ* from {lower} to {upper}"


def spelled(factor: float, rounding: Callable[[Fraction], int] = round) -> str:
    """To four places. The ends of a bracket round outward."""
    if factor == math.inf:
        return "∞"
    return f"{rounding(Fraction(str(factor)) * 10**4) / 10**4:.10g}"


def gammas_in(given: Numbers | None) -> list[Fraction]:
    gammas = sorted({fraction(each, "gamma") for each in ([] if given is None else listed(given))})
    if gammas and gammas[0] < 1:
        raise InputError("each gamma must be at least 1")
    return gammas


def resilience_trials(
    cases: Mapping[str, Instance], gammas: Sequence[Fraction], seconds: float, threads: int
) -> Iterator[Trial]:
    for name, instance in cases.items() if seconds else ():
        problem = problem_named(instance.problem)
        for gamma in [None] * bool(problem.margins and instance.has_threshold) + list(gammas):
            key = "resilience", name, instance.digest, str(gamma or ""), repr(float(seconds))
            run = partial(_certified, gamma=gamma, time_limit=seconds, threads=threads)
            yield Trial(key, instance, run, seconds)


def _certified(
    load: Callable[[], Instance], gamma: Fraction | None, time_limit: float, threads: int
) -> Fields:
    answer = certify(load(), gamma, draws=0, time_limit=time_limit, threads=threads)
    record: Fields = {"status": answer.status}
    if answer.objective is None:
        return {**record, "note": f"the status is {answer.status}"}
    record.update(verdict=answer.verdict, proof=answer.proof, stopped=answer.stopped, **answer.shares or {})
    record.update({f"threshold_{end}": answer.threshold[end] for end in ("lower", "upper")})
    record.update(
        {f"regret_{key}": answer.regret[key] for key in ("lower", "upper", "share") if answer.regret}
    )
    return jsonable(record)


def threshold_in(records: Mapping[str, Fields]) -> Threshold:
    """Every run brackets the same number."""
    return Threshold(
        max([1, *(_number(each.get("threshold_lower", 1)) for each in records.values())]),
        min([math.inf, *(_number(each.get("threshold_upper", "inf")) for each in records.values())]),
    )


def verdicts_in(name: str, records: Mapping[str, Fields]) -> list[Record]:
    rows = []
    for gamma in sorted(filter(None, records), key=Fraction):
        row = Record(instance=name, gamma=plain(Fraction(gamma)))
        row.update({key: records[gamma].get(key) for key in _FIELDS})
        row.update({key: math.inf for key in _FIELDS if row[key] == "inf"})
        rows.append(row)
    return rows


def _number(stored: float | str) -> float:
    """Whole numbers stay whole, as the tables show them."""
    return float(stored) if isinstance(stored, str) else stored
