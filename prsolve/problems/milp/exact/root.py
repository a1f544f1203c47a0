"""The steps of a proof before it branches: narrower bounds, and rounds of cuts."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import vstack

from prsolve.check.checker import Fields
from prsolve.check.milp.public import Program, ProgramTree, is_empty, objects, propagated, under_ceiling
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.formats.models.data import Limit
from prsolve.problems.milp.arrays import floats, row_of_entries
from prsolve.problems.milp.exact.leaves import Duals, rounded, stated
from prsolve.problems.milp.relaxations.aggregation import aggregations
from prsolve.problems.milp.relaxations.node_lp import NodeLp
from prsolve.problems.milp.relaxations.split_cuts import SplitCuts

_SWEEPS = 6
_CUTS_PER_ROUND = 60
_STALLED_ROUNDS = 3


class Root:
    """`program` is the case that `steps` lead to. It holds every solution that costs at most the ceiling."""

    def __init__(self, given: Program, ceiling: Limit, budget: Budget) -> None:
        self.ceiling, self.given_rows = ceiling, len(given.rows)
        self.program = given if isinstance(ceiling, float) else under_ceiling(given, ceiling)
        self.first_cut = len(self.program.rows)
        self.is_cut = np.zeros(self.first_cut, bool)
        self.pseudo_costs = np.zeros((2, 2, given.width))
        """The sum of the gains per unit and their count, by side and column, which trees from here share."""
        self._unloaded = list(range(self.given_rows))
        self.steps: list[Evidence] = []
        self.value: float | None = None
        self.duals = Duals(np.empty(0, np.int64), np.empty(0))
        self._propagate(np.flatnonzero(~self.is_cut), budget)
        if not self.empty:
            self._bound_the_endless(budget)
        self._load(np.empty(0, np.int64), budget)

    @property
    def empty(self) -> bool:
        return is_empty(self.program)

    @property
    def open(self) -> bool:
        """Whether there is a gap for cuts to work on."""
        return not self.empty and self.value is not None and self.value < min(self.ceiling + 1e-6, math.inf)

    def _load(self, rows: Array, budget: Budget) -> None:
        if not self.empty:
            self.lp = NodeLp(self.program, np.r_[rows, self._unloaded].astype(np.int64), self.is_cut)
            self._unloaded = []
            self.refresh(budget)

    def reload(self, budget: Budget) -> None:
        """Rebuild the relaxation, with the rows and columns that are new and without those now fixed."""
        if not self.empty:
            self._load(self.lp.rows, budget)

    def advance(self, program: Program, step: Evidence) -> None:
        """Take a step from outside. If it adds rows, `reload` must follow before the next solve."""
        added = range(len(self.program.rows), len(program.rows))
        self._unloaded += added
        self.is_cut = np.r_[self.is_cut, np.zeros(len(added), bool)]
        if program.width > self.program.width:
            self.pseudo_costs = np.pad(
                self.pseudo_costs, ((0, 0), (0, 0), (0, program.width - self.program.width))
            )
        self.program = program
        self.steps.append(step)
        self.lp.narrow(program)

    def refresh(self, budget: Budget) -> None:
        self.value = self.lp.solve(self.lp.lower, self.lp.upper, budget)
        if self.value is not None:
            self.duals = self.lp.duals(self.value)

    def _propagate(self, rows: Array, budget: Budget) -> None:
        useful: list[int] = []
        for _ in range(_SWEEPS):
            count = len(useful)
            if not self.empty and not budget.expired:
                self.program = propagated(self.program, rows[self._may_tighten()[rows]].tolist(), useful)
            if len(useful) == count:
                break
        self.steps += [{"propagate": useful}] if useful else []

    def _may_tighten(self) -> Array:
        """A quick test in floats, which spares most rows the exact one."""
        rows = self.program.rows
        owners, values = row_of_entries(rows), floats(rows.values)
        ends = (
            values
            * np.array([floats(self.program.lower), floats(self.program.upper)]).clip(-1e30, 1e30)[
                :, rows.columns
            ]
        )
        least, most = (np.bincount(owners, each, len(rows)) for each in (ends.min(axis=0), ends.max(axis=0)))
        slack = np.minimum(most - floats(rows.lower), floats(rows.upper) - least)
        reach = np.ptp(ends, axis=0)
        return np.bincount(owners, (reach > slack[owners]) | (reach > 1e29), len(rows)) > 0

    def _fix(self, duals: Duals) -> None:
        step = {"fix": stated(rounded(self.program, duals._replace(is_ray=True), 40))}
        narrowed = ProgramTree().tighten(self.program, Fields(step))
        if (
            narrowed
            and ((narrowed.lower != self.program.lower) | (narrowed.upper != self.program.upper)).any()
        ):
            self.program = narrowed
            self.steps.append(step)

    def _bound_the_endless(self, budget: Budget) -> None:
        """One LP bounds the sum of all one-sided variables. Finite bounds let leaves do with rounded multipliers."""
        outward = (self.program.upper == math.inf).astype(int) - (self.program.lower == -math.inf)
        if outward.any() and self.program.integer.any():
            lp = NodeLp(
                replace(self.program, cost=objects((-outward).tolist())),
                np.arange(self.first_cut),
                self.is_cut,
            )
            if (value := lp.solve(lp.lower, lp.upper, budget.part(0.3))) is not None and value < math.inf:
                self._fix(lp.duals(value))

    def fix_by_reduced_costs(self, budget: Budget) -> None:
        if self.open and self.first_cut > self.given_rows:
            before = self.program
            self._fix(
                Duals(
                    np.r_[self.duals.rows, self.given_rows],
                    np.r_[self.duals.values, -1 / self._ceiling_factor],
                )
            )
            if self.program is not before:
                self._propagate(np.flatnonzero(~self.is_cut), budget)
                self.reload(budget)

    def fixing_step(self, leaf: Evidence) -> Evidence:
        """A leaf that exceeds the ceiling, as an inequality that may narrow many variables."""
        weights = [weight * self._ceiling_factor for weight in leaf["weights"]]
        return {
            "fix": {"rows": [*leaf["rows"], self.given_rows], "weights": [*weights, -leaf.get("scale", 0)]}
        }

    @property
    def _ceiling_factor(self) -> int:
        return 1 if isinstance(self.ceiling, float) else self.ceiling.denominator

    def cut(self, rounds: int, rng: np.random.Generator, budget: Budget, share: float) -> None:
        """Until the bound stalls or this share of the time is spent. Fixing makes the cuts shorter."""
        values, allowed = list[float](), budget.part(share)
        for turn in range(rounds):
            if turn % 4 == 0:
                self.fix_by_reduced_costs(budget)
            if not self.open or self.value is None or allowed.expired or not len(self.lp.rows):
                break
            values.append(self.value)
            gap = min(self.ceiling - values[0], abs(values[0]) + values[-1] - values[0] + 1)
            if len(values) > _STALLED_ROUNDS and values[-1] - values[-1 - _STALLED_ROUNDS] < 0.005 * gap:
                break
            if not self._round(rng, budget):
                break
        if self.open:
            self.lp.drop_idle_cuts()
            self.refresh(budget)
            self.fix_by_reduced_costs(budget)

    def _round(self, rng: np.random.Generator, budget: Budget) -> bool:
        lp, point = self.lp, self.lp.point()
        if not (tableau := lp.tableau_rows(point, 2 * _CUTS_PER_ROUND)).shape[0]:
            return False
        candidates = SplitCuts(lp, point, vstack([tableau, aggregations(lp, point, rng)], format="csr"))
        found = list(candidates.best(_CUTS_PER_ROUND, 500))
        if found:
            first = len(self.program.rows)
            self.program = self.program.with_rows(row for _, row in found)
            self.steps.append({"cuts": [cut for cut, _ in found]})
            lp.drop_idle_cuts()
            self.is_cut = np.r_[self.is_cut, np.ones(len(found), bool)]
            lp.add_rows(self.program, first + np.arange(len(found)), self.is_cut)
            self.refresh(budget)
        return bool(found)

    def needed_steps(self, leaves: list[Evidence]) -> list[Evidence]:
        """The steps without the cuts that nothing uses. The rows of the leaves are renumbered in place."""
        used = np.arange(len(self.program.rows)) < self.first_cut
        for leaf in leaves:
            used[leaf["rows"]] = True
        holders, steps, end = list(leaves), [], len(used)
        for step in reversed(self.steps):
            if "cuts" in step:
                end -= len(step["cuts"])
                kept = [cut for row, cut in enumerate(step["cuts"], end) if used[row]]
                step = {"cuts": [{**cut, "sides": list(map(dict, cut["sides"]))} for cut in kept]}
                own = [side for cut in step["cuts"] for side in cut["sides"]]
            else:
                step = {"fix": dict(step["fix"])} if "fix" in step else step
                own = [step["fix"]] if "fix" in step else []
            for holder in own:
                used[holder["rows"]] = True
            holders += own
            steps += [step] if any(step.values()) else []
        numbers = used.cumsum() - 1
        for holder in holders:
            holder["rows"] = numbers[holder["rows"]].tolist()
        return steps[::-1]
