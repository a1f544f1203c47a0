"""Narrowing the bounds of possible optima, one watched variable at a time.

A probe searches the points that change a variable and satisfy every dominance cut so far. If there are none, the
variable is fixed, which helps all later probes. A point that turns up is a possible optimum, or yields a new cut.
"""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.milp.public import Narrowing, inner_columns, pushing, under_ceiling
from prsolve.core.budget import Budget
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.milp.exact.branching import Goal, Tree
from prsolve.problems.milp.exact.engine import Prover
from prsolve.problems.milp.exact.root import Root
from prsolve.problems.milp.resilience.optima import Mean, Optima, Optimum
from prsolve.search.branch_and_bound import Stop

_CUT_ROUNDS = 12
_MAX_ADDED_COLUMNS = 600
_MAX_PROOF_NUMBERS = 3_000_000
_REFIXING_SHARE = 0.1


class Probing:
    @classmethod
    def of(cls, optima: Optima, run: Run) -> "Probing | None":
        """None if a free variable has an uncertain cost, or the numbers are too long for a solver."""
        try:
            narrowing = Narrowing(optima.program, optima.solution, optima.ends)
        except Refused:
            return None
        fits = under_ceiling(narrowing.start, narrowing.ceiling).fits_floats
        return cls(optima, narrowing, run) if fits else None

    def __init__(self, optima: Optima, narrowing: Narrowing, run: Run) -> None:
        self.optima, self.solution, self.width = optima, optima.solution, optima.program.width
        self.narrowing = narrowing
        start = narrowing.start
        self.goal = Goal(self.narrowing.level, start.has_whole_cost, strict=True)
        self.root = Root(start, self.goal.ceiling, run.budget)
        self.finished = self.limited = False
        """Whether the last sweep reached its end; and whether a probe was stopped by its limit on nodes."""
        self._added: set[tuple[int, bool]] = set()
        self._numbers = self._checks = 0
        self.root.fix_by_reduced_costs(run.budget)

    @property
    def steps(self) -> list[Evidence]:
        return self.root.steps

    @property
    def fixed(self) -> Array:
        program = self.root.program
        return (program.lower[: self.width] == self.solution) & (program.upper[: self.width] == self.solution)

    @property
    def checking_seconds(self) -> float:
        return self._checks * (8e-5 + 1.5e-7 * self.root.program.width)

    def _spare(self, run: Run) -> Budget:
        return run.budget.part(
            at_most=run.budget.remaining - min(self.checking_seconds, 0.2 * run.budget.seconds)
        )

    def _may_go_on(self, run: Run) -> bool:
        usable = not self.root.empty and self.root.value is not None and self._numbers < _MAX_PROOF_NUMBERS
        return usable and not self._spare(run).expired

    def sweep(self, wanted: Callable[[], Array], done: Array, nodes: int, run: Run) -> Iterator[Optimum]:
        """Probe the columns in the mask `wanted()` with trees of up to so many nodes, or by the relaxation alone.

        It skips those marked in `done`, and marks each that has had its turn.
        """
        self.finished = False
        for winner in self.optima.winners:
            self._add([(winner, 1)], exact=False, run=run, reload=False)
        self.root.reload(run.budget)
        if nodes > 1:
            self.root.cut(_CUT_ROUNDS, run.rng, run.budget, 0.15)
        if self.root.empty:
            return
        columns, unfixed = self._easiest_first(wanted() & ~self.fixed & ~done), len(self.root.lp.columns)
        for column in columns.tolist():
            if self.root.program.lower[column] == self.root.program.upper[column]:
                continue
            for side in (0, 1):
                for _ in range(1 if nodes == 1 else 2 + nodes.bit_length()):
                    if not self._may_go_on(run):
                        return
                    if not wanted()[column] or not (yield from self._try(column, side, nodes, run)):
                        break
                else:
                    self.limited = True
            done[column] = True
            if (left := int((self.root.lp.lower != self.root.lp.upper).sum())) < (
                1 - _REFIXING_SHARE
            ) * unfixed:
                unfixed = left
                self.root.reload(run.budget)
                self.root.fix_by_reduced_costs(run.budget)
        self.finished = True

    def _easiest_first(self, mask: Array) -> Array:
        """By reduced cost."""
        costs, lp = np.zeros(self.root.program.width), self.root.lp
        if self.root.open:
            costs[lp.columns] = np.abs(lp.highs.solver.getSolution().col_dual)
        columns = np.flatnonzero(mask)
        return columns[np.argsort(-costs[columns], kind="stable")]

    def _try(self, column: int, side: int, nodes: int, run: Run) -> Generator[Optimum, None, bool]:
        """Whether this side of the variable is worth another try."""
        program, value = self.root.program, self.solution[column]
        if (program.upper[column] <= value) if side else (program.lower[column] >= value):
            return False
        if (program.lower[column] > value) if side else (program.upper[column] < value):
            return False  # S itself is no possible optimum here
        probe = self._probe if program.integer[column] else self._limit
        if (point := probe(column, side, nodes, run)) is None:
            return False
        if nodes == 1:
            return True
        optima, candidate = self.optima, point[: self.width]
        winners, means = len(optima.winners), len(optima.means)
        yield from optima.examine(candidate, run.part(0.5), tries=3)
        cuts = [([(winner, 1)], False) for winner in optima.winners[winners:]]
        cuts += [(mean, True) for mean in optima.means[means:]]
        if not cuts and (beater := optima.beater_of(candidate)) is not None:
            cuts = [([(beater, 1)], True)]  # its secant let the candidate through
        return sum(self._add(mean, exact, run) for mean, exact in cuts) > 0

    def _probe(self, column: int, side: int, nodes: int, run: Run) -> Array | None:
        root, at = self.root, self.solution[column] - (1 - side)
        found: list[Array] = []

        def stop_at(point: Array) -> None:
            found.append(point)
            raise Stop

        path = ((int(root.lp.columns.searchsorted(column)), side, at + side),)
        tree = Tree(root, self.goal, stop_at, "plunging", path)
        tree.search(self._spare(run), nodes)
        if tree.complete and (stated := tree.stated_nodes(run.budget)):
            if len(stated) == 1:
                step = root.fixing_step(stated[0])
                root.advance(self.narrowing.after(root.program, Fields(step)), step)
            else:
                bounds = root.program.lower.copy(), root.program.upper.copy()
                bounds[side][column] = self.solution[column]
                root.advance(
                    root.program.with_bounds(*bounds), {"probe": [column, at, side], "nodes": stated}
                )
            self._numbers, self._checks = self._numbers + tree.proof_numbers, self._checks + len(stated)
        self.limited |= bool(tree.open_count and not found)
        return found[0] if found else None

    def _limit(self, column: int, side: int, nodes: int, run: Run) -> Array | None:
        """A continuous variable has no next value to refute, so it is pushed as far as it goes."""
        sign = 1 - 2 * side
        prover = Prover(
            pushing(self.root.program, column, sign), sign * self.solution[column], found=lambda _: False
        )
        if prover.prove(replace(run, max_steps=nodes), cuts=False):
            step = {"limit": [column, sign], "proof": prover.proof(run.budget)}
            self.root.advance(self.narrowing.after(self.root.program, Fields(step)), step)
            self._checks += 2 * prover.nodes + 10
        self.limited |= not prover.complete and prover.nodes >= nodes
        return prover.best

    def _add(self, mean: Mean, exact: bool, run: Run, reload: bool = True) -> bool:
        """The dominance cut of a mean of solutions, unless it is there already or is too large."""
        case, total = self.root.program, sum(weight for _, weight in mean)
        point = (
            sum((each * Fraction(weight, total) for each, weight in mean), 0) if len(mean) > 1 else mean[0][0]
        )
        inner = len(inner_columns(case, np.asarray(point), self.optima.ends))
        key = hash(tuple(np.asarray(point).tolist())), exact and inner > 0
        room = _MAX_ADDED_COLUMNS - (case.width - self.narrowing.start.width)
        if key in self._added or inner * (4 if exact else 1) > room:
            return False
        self._added.add(key)
        divisor = math.gcd(*(weight for _, weight in mean))
        step: Evidence = {"winner": [self._stated(each, weight // divisor) for each, weight in mean]}
        step |= {"exact": True} if key[1] else {}
        try:
            narrowed = self.narrowing.after(case, Fields(step))
        except Refused:  # it changes a stable variable, or a free one
            return False
        if not narrowed.fits_floats:
            return False
        self.root.advance(narrowed, step)
        self._checks += 10
        if reload:
            self.root.reload(run.budget)
        return True

    def _stated(self, point: Array, weight: int) -> Evidence:
        columns = np.flatnonzero(point != self.solution)
        return {"columns": columns.tolist(), "values": point[columns].tolist(), "weight": weight}
