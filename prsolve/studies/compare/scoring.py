"""From the records of one instance's runs to rows, and from rows to a summary per solver."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from prsolve.core.result import Record, present
from prsolve.report.summary import number
from prsolve.studies.compare.resilience import threshold_in, verdicts_in
from prsolve.studies.runner.journal import Fields

COLUMNS = (
    *("instance", "solver", "seed", "status", "objective", "bound", "gap", "seconds"),
    *("problem", "kind", "proof", "best_bound", "known", "gap_to_known", "integral", "success"),
    *("seconds_to_best", "steps", "note", "threshold_lower", "threshold_upper"),
)
ANSWERED = ("optimal", "feasible")
_NOISE = 1e-9
_REPORTING_NOISE = 1e-7
"""Solvers report their progress from running sums of floats."""


class Entry(NamedTuple):
    solver: str
    kind: str
    seed: int
    record: Fields


def seconds_to_99(success_rate: float, seconds: float | None) -> float | None:
    """The time that independent runs need, one after another, for a 99% chance that one succeeds."""
    if seconds is None or success_rate == 0:
        return None
    return seconds if success_rate >= 0.99 else seconds * math.log(0.01) / math.log(1 - success_rate)


def _median(values: Sequence[float]) -> float | None:
    return statistics.median(values) if values else None


def _mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None


class Scoreboard:
    """One instance's runs. A bound that another run's solution beats is a lie, and counts for nothing."""

    def __init__(
        self,
        name: str,
        facts: Fields,
        entries: Sequence[Entry],
        target_gap: float,
        certified: Mapping[str, Fields] | None = None,
    ) -> None:
        """`certified` has the runs of `certify` by γ, and under the empty text the one for the threshold."""
        self.threshold, self.verdicts = threshold_in(certified or {}), verdicts_in(name, certified or {})
        self.name, self.facts, self.entries, self.target_gap = name, facts, entries, target_gap
        self.sign = -1 if facts["maximize"] else 1
        self.known = facts.get("known")
        records = [entry.record for entry in entries]
        self.best = self.best_of(present(records, "objective"))
        sound = [each for each in records if each.get("bound") is not None and not self._refuted(each)]
        strongest = max(sound, key=lambda r: (self.sign * r["bound"], r["proof"] == "verified"), default={})
        self.bound, self.proof = strongest.get("bound"), strongest.get("proof")
        self.proven = any(each["status"] == "optimal" for each in sound) or (
            self.bound is not None and self.gap(self.best) == 0
        )

    @property
    def title(self) -> str:
        value = f", {'optimum' if self.proven else 'best'} {number(self.best)}" * (self.best is not None)
        known = f", known {number(self.known['value'])}" if self.known else ""
        threshold = f", {self.threshold}" * self.threshold.is_known
        return f"{self.name} ({self.facts['problem']}{value}{known}{threshold})"

    @property
    def _threshold_columns(self) -> dict[str, float | None]:
        ends = self.threshold._asdict().items()
        return {f"threshold_{end}": value if self.threshold.is_known else None for end, value in ends}

    def best_of(self, objectives: Iterable[Any]) -> Any:
        return min(objectives, key=lambda objective: self.sign * objective, default=None)

    def beats(self, one: float, other: float, rounding: float = 0.0) -> bool:
        whole = isinstance(one, int) and isinstance(other, int)
        return self.sign * (other - one) > (0 if whole else max(rounding, _NOISE * abs(other)))

    def _refuted(self, record: Fields) -> bool:
        return record.get("bound") is not None and self.beats(self.best, record["bound"])

    def excess(self, objective: float, reference: float) -> float:
        """How much worse than the reference, as a share of it."""
        return self.sign * (objective - reference) / (abs(reference) or abs(objective) or 1) + 0.0

    def gap(self, objective: float) -> float | None:
        if self.bound is None:
            return None
        return abs(objective - self.bound) / (max(abs(objective), abs(self.bound)) or 1)

    @cached_property
    def target(self) -> Any:
        """The best value found, or the known one if that is better by more than its rounding."""
        if self.known and (
            self.best is None or self.beats(self.known["value"], self.best, self.known["rounding"])
        ):
            return self.known["value"]
        return self.best

    def _reaches_target(self, objective: float) -> bool:
        return (
            not self.beats(self.target, objective) or self.excess(objective, self.target) <= self.target_gap
        )

    def _seconds_until(self, record: Fields, gap: float, value: float) -> float | None:
        """When the run first came within a gap of a value that it ended within."""
        within = (
            seconds
            for seconds, objective, _ in record.get("trace", ())
            if objective is not None and self.excess(objective, value) <= gap + _REPORTING_NOISE
        )
        return next(within, record.get("seconds"))

    def seconds_to_target(self, row: Record, record: Fields) -> float | None:
        return self._seconds_until(record, self.target_gap, self.target) if row.success else None

    def _row(self, entry: Entry) -> Record:
        record, objective = entry.record, entry.record.get("objective")
        row = Record({key: record.get(key) for key in COLUMNS})
        row.update(instance=self.name, solver=entry.solver, seed=entry.seed, kind=entry.kind, success=False)
        row.update(
            problem=self.facts["problem"], best_bound=self.bound, known=self.known and self.known["value"]
        )
        row.update(self._threshold_columns)
        if objective is not None and self._refuted(record):
            note = f"its bound {record['bound']} is beaten by a solution of {self.best}"
            row.update(status="invalid", bound=None, proof=None, integral=None, note=note)
        elif objective is not None:
            row.update(gap=self.gap(objective), success=self._reaches_target(objective))
            row.update(seconds_to_best=self._seconds_until(record, 0, objective))
            if self.known:
                value, rounding = self.known["value"], self.known["rounding"]
                differs = self.beats(value, objective, rounding) or self.beats(objective, value, rounding)
                row.update(gap_to_known=self.excess(objective, value) if differs else 0.0)
        return row

    @cached_property
    def rows(self) -> list[Record]:
        return [self._row(entry) for entry in self.entries]

    @cached_property
    def by_solver(self) -> dict[str, list[tuple[Record, Fields]]]:
        grouped: dict[str, list] = {}
        for row, entry in zip(self.rows, self.entries):
            grouped.setdefault(entry.solver, []).append((row, entry.record))
        return grouped

    @cached_property
    def summary(self) -> list[Record]:
        return [self._summary(solver, runs) for solver, runs in self.by_solver.items()]

    def _summary(self, solver: str, runs: list[tuple[Record, Fields]]) -> Record:
        rows = [row for row, _ in runs]
        good = [row for row in rows if row.status in ANSWERED]
        failures = [row.status for row in rows if row.status not in ANSWERED]
        optimal = [row for row in good if row.status == "optimal"]
        objectives, integral = present(good, "objective"), present(good, "integral")
        rate = sum(row.success for row in rows) / len(rows)
        hits = [self.seconds_to_target(row, record) for row, record in runs]
        status = "optimal" if optimal else "feasible" if good else failures[0]
        return Record(
            instance=self.name,
            solver=solver,
            kind=rows[0].kind,
            status=f"{status}, {len(failures)} failed" if good and failures else status,
            runs=len(rows),
            failures=len(failures),
            proof=max(present(optimal, "proof"), default=None),
            best=self.best_of(objectives),
            mean=_mean(objectives),
            bound=max(present(good, "bound"), key=lambda bound: self.sign * bound, default=None),
            gap=_mean(present(good, "gap")),
            gap_to_known=_mean(present(good, "gap_to_known")),
            gap_to_target=_mean([self.excess(objective, self.target) for objective in objectives]),
            integral=any(integral) if integral else None,
            seconds=_median(present(good, "seconds")),
            seconds_to_best=_median(present(good, "seconds_to_best")),
            seconds_to_target=_median([hit for hit in hits if hit is not None]),
            steps=_median(present(good, "steps")),
            target=self.target,
            success_rate=rate,
            seconds_to_99=seconds_to_99(rate, _mean(present(rows, "seconds"))),
            **self._threshold_columns,
        )
