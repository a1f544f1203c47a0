"""The core of a cut. Stable items are contracted as they are proven, so every later search is on a smaller graph."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import cast

from prsolve.check.maxcut.public import MaxCutChecker
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.problems.maxcut.resilience.droplets import Droplets
from prsolve.problems.maxcut.resilience.persistency import Persistency
from prsolve.resilience.cores import Cores
from prsolve.resilience.margins import Finding


class MaxCutCores(Cores[MaxCut]):
    efforts = 10
    """Each allows trees of four times the size."""
    _dominance_known = False

    @property
    def _checker(self) -> MaxCutChecker:
        return cast(MaxCutChecker, self.ledger.checker)

    @cached_property
    def _persistency(self) -> Persistency:
        return Persistency(self._checker, self._open_pairs)

    @cached_property
    def _droplets(self) -> Droplets:
        return Droplets(self._checker, self._open_pairs)

    def _open_pairs(self) -> tuple[Array, Array]:
        """The two classes of each item that no possible optimum is known to change, unless they are one."""
        items, classes = self.instance.items(self.solution), self._checker.contraction.classes
        wanted = self.undecided & ~self.proven_stable & ~self.ledger.known.changed
        return classes[items.tails[wanted]], classes[items.heads[wanted]]

    @property
    def _solvable(self) -> bool:
        """All but dominance takes many exact solves, which are out of reach if the first two were."""
        return self.ledger.known.optimal or self.ledger.known.regret_is_exact

    def _dominance(self) -> Iterator[Finding]:
        if not self._dominance_known:
            self._dominance_known = True
            yield Finding({"kind": "stable"})

    def fragile(self, effort: int, run: Run) -> Iterator[Finding]:
        yield from self._dominance()
        if self._solvable:
            yield from super().fragile(effort, run)

    def candidates(self, effort: int, run: Run) -> Iterator[Solution]:
        return self._droplets.search(effort, run)

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        yield from self._dominance()
        for step in self._persistency.steps(effort, run) if self._solvable else ():
            if isinstance(step, dict):
                yield Finding(step)
            elif self.tells(step):
                cut = self._droplets.settled(step, run)
                yield from self.confirm(cut, run.part(schedule.PAIR_PROOF))

    def solve_scenario(self, scenario: MaxCut, run: Run) -> Outcome:
        return super().solve_scenario(scenario, replace(run, threads=1))

    def weak(self, allowed: int, run: Run) -> Iterator[Finding]:
        """The distance from S counts twice unless S is the only optimum."""
        from prsolve.problems.maxcut.resilience.weak import WeakSearch

        search, unique = WeakSearch(self._checker), self.ledger.known.lower > 1
        yield search.near(allowed if unique else allowed // 2, run.part(schedule.MOVE_BOUND))
        for cut in search.far_cuts(run):
            if not run.budget.expired:
                yield from self.confirm(
                    cut, run.part(schedule.FAR_SOLVE), lambda x: self.items.moves(x) > allowed
                )
