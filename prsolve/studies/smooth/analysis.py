"""A row per run, their means, and the exponents fitted to those."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from prsolve.core.instance import Instance
from prsolve.core.result import Record, present
from prsolve.core.smoothing import Smoothing, TailBound, WorstCaseBound
from prsolve.studies.runner.journal import Fields, Journal, Key, Study
from prsolve.studies.runner.solvers import Configuration
from prsolve.studies.smooth.estimates import mean_of, power_law, survival

RULES = ("pivot", "init")
FITTED = ("steps", "ratio", "smallest_improvement", "delta_min")


@dataclass(frozen=True)
class Plan:
    name: str
    smoothing: Smoothing
    instances: Sequence[Instance]
    noise: str
    amounts: Sequence[float]
    searches: Sequence[Configuration]
    repeats: int

    @staticmethod
    def key_of(search: Configuration) -> str:
        return ":".join(
            [search.solver.name, *(f"{key}={search.options[key]}" for key in sorted(search.options))]
        )

    def key(self, instance: Instance, amount: float, search: Configuration | None, repeat: int) -> Key:
        """A trial's key in the journal; without a search, that of the instance's optimum."""
        return "trial", instance.digest, repr(amount), self.key_of(search) if search else "reference", repeat

    def density(self, amount: float) -> float:
        """1/σ or φ: what the theory's bounds grow with."""
        return amount if self.noise == "phi" else 1 / amount if amount else math.inf

    @property
    def density_name(self) -> str:
        return "φ" if self.noise == "phi" else "1/σ"

    def bounds(self, search: Configuration, measure: str) -> list[WorstCaseBound]:
        found = self.smoothing.bounds(self.instances[-1], search.solver.name, self.noise)
        return [bound for bound in found if bound.measure == measure]

    def tail_bound(self, search: Configuration, size: int, amount: float) -> TailBound | None:
        if not math.isfinite(self.density(amount)):
            return None
        instance = next(each for each in self.instances if each.size == size)
        return self.smoothing.tail_bound(instance, search.solver.name, self.noise, amount)


def identity(search: Configuration) -> dict[str, object]:
    return {"solver": search.label, **{rule: search.options.get(rule) for rule in RULES}}


def _ratio(local: float, reference: float | None, maximize: bool) -> float | None:
    """At least 1, whichever way the problem points; None where a quotient would mean nothing."""
    if reference is None or min(local, reference) <= 0:
        return 1.0 if local == reference else None
    return max(1.0, reference / local if maximize else local / reference)


class Analysis(Study):
    def __init__(self, plan: Plan, journal: Journal) -> None:
        self.plan = plan
        self.settings = Record(journal.settings, repeats=plan.repeats)
        self.settings["start"] = self.settings.start and "given"
        self._cells = [
            (search, rows)
            for search, instance, amount in product(plan.searches, plan.instances, plan.amounts)
            if (rows := list(self._rows(journal.records, search, instance, amount)))
        ]
        self.rows = [row for _, rows in self._cells for row in rows]
        keys = ("instance", "n", plan.noise, "solver", *RULES, *(key for row in self.rows for key in row))
        self.columns = [*dict.fromkeys(key for key in keys if key != "note"), "note"]
        for row in self.rows:
            row.update({key: row.pop(key, None) for key in self.columns})

    def _rows(
        self, records: Mapping[Key, Fields], search: Configuration, instance: Instance, amount: float
    ) -> Iterator[Record]:
        plan = self.plan
        head = {"instance": plan.name, "n": instance.size, plan.noise: amount, **identity(search)}
        for repeat in range(plan.repeats):
            if (run := records.get(plan.key(instance, amount, search, repeat))) is None:
                continue
            row = Record(
                head, repeat=repeat, status=run["status"], steps=None, most_steps=run.get("most_steps")
            )
            best = records.get(plan.key(instance, amount, None, repeat), {})
            optimal = best.get("status") == "optimal"
            reference = best["objective"] if optimal else best.get("bound")
            row.update(objective=run.get("objective"), reference=reference, ratio=None)
            row.update(reference_is=None if reference is None else "optimum" if optimal else "bound")
            row.update(reference_proof=best.get("proof"), ratio_to_best=None, delta_min=best.get("delta_min"))
            if run["status"] == "converged" and "objective" in best:
                found = (max if instance.maximize else min)(best["objective"], run["best_objective"])
                row["ratio"] = _ratio(run["objective"], reference, instance.maximize)
                row["ratio_to_best"] = _ratio(run["objective"], found, instance.maximize)
            failed = f"finding the optimum failed: {best['note']}" if "note" in best else None
            row.update(run.get("measures", {}), note=run.get("note", failed))
            yield row

    @cached_property
    def measures(self) -> list[str]:
        """The columns that are averaged."""
        own = self.columns[self.columns.index("delta_min") :] if self.rows else []
        return [
            key
            for key in ("steps", "ratio", "ratio_to_best", *own)
            if key != "note" and present(self.rows, key)
        ]

    @cached_property
    def summary(self) -> list[Record]:
        return [self._summary(rows) for _, rows in self._cells]

    def summary_of(self, search: Configuration) -> list[Record]:
        return [cell for cell, (each, _) in zip(self.summary, self._cells) if each is search]

    def _summary(self, rows: list[Record]) -> Record:
        statuses = [row.status for row in rows]
        cell = Record({key: rows[0][key] for key in ("instance", "n", self.plan.noise, "solver", *RULES)})
        cell.update(runs=len(rows), stopped=statuses.count("stopped"))
        cell["failed"] = len(rows) - cell.stopped - statuses.count("converged")
        for measure in self.measures:
            estimate = mean_of(values) if (values := present(rows, measure)) else None
            low, high = estimate.interval if estimate else (None, None)
            cell.update(
                {measure: estimate and estimate.value, f"{measure}_low": low, f"{measure}_high": high}
            )
        cell["most_steps"] = max(present(rows, "most_steps"), default=None)
        cell["worst_ratio"] = max(present(rows, "ratio"), default=None)
        cell["reference_is"] = min(present(rows, "reference_is"), default=None)
        return cell

    @cached_property
    def tails(self) -> list[Record]:
        return [point for search in self.plan.searches for point in self.tails_of(search)]

    def tails_of(self, search: Configuration) -> Iterator[Record]:
        """For each cell and each length t seen in it, the share of perturbations with a run of t steps or more."""
        noise = self.plan.noise
        for rows in (rows for each, rows in self._cells if each is search):
            cell = {key: rows[0][key] for key in ("n", noise)}
            bound = self.plan.tail_bound(search, *cell.values())
            for steps, share, high in survival(present(rows, "most_steps")):
                yield Record(
                    {**identity(search), **cell},
                    steps=steps,
                    share=share,
                    share_high=high,
                    bound=bound and bound.at(steps),
                    tail_bound=bound and f"{bound.formula} ({bound.source})",
                )

    @cached_property
    def fits(self) -> list[Record]:
        return [fit for search in self.plan.searches for fit in self.fits_of(search)]

    def fits_of(self, search: Configuration) -> Iterator[Record]:
        """Power laws through the means of the cells in which every run converged.

        The unperturbed instance lies at 1/σ = ∞, so it is fitted only when nothing else was run.
        """
        plan = self.plan
        noisy = any(math.isfinite(plan.density(amount)) for amount in plan.amounts)
        whole = [
            rows
            for each, rows in self._cells
            if each is search and all(r.status == "converged" for r in rows)
        ]
        for measure in (each for each in FITTED if each in self.measures):
            points = [
                ((rows[0].n, density if noisy else 1.0), mean)
                for rows in whole
                if math.isfinite(density := plan.density(rows[0][plan.noise])) or not noisy
                if (values := present(rows, measure)) and (mean := mean_of(values)).value > 0
            ]
            law = power_law(np.array([at for at, _ in points]).reshape(-1, 2), [mean for _, mean in points])
            bound = next(iter(plan.bounds(search, measure)), None)
            limits = (bound.n_exponent, bound.noise_exponent) if bound else (None, None)
            variables = "n", "1/sigma" if plan.noise == "sigma" else "phi"
            for variable, estimate, limit in zip(variables, law.exponents, limits):
                if estimate:
                    low, high = estimate.interval
                    yield Record(
                        identity(search),
                        measure=measure,
                        variable=variable,
                        exponent=estimate.value,
                        low=low,
                        high=high,
                        misfit=law.misfit,
                        worst_case_exponent=limit,
                        worst_case_bound=bound and f"{bound.formula} ({bound.source})",
                    )
