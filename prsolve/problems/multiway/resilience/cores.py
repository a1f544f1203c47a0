"""The core of a multiway cut: persistency proves vertices stable, and witnesses on the rest prove them fragile."""

from collections.abc import Iterator

from prsolve.check.facts import Facts
from prsolve.core.solver import Evidence, Run
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.arrays import Frame
from prsolve.problems.multiway.instance import FREE, MultiwayCut
from prsolve.problems.multiway.resilience.core import Box, core_evidence, stable_part
from prsolve.problems.multiway.resilience.fragility import Witnesses
from prsolve.resilience.cores import Cores
from prsolve.resilience.margins import Finding


class MultiwayCores(Cores[MultiwayCut]):
    efforts = 2
    _persistent: Evidence | None = None
    _witnesses: Witnesses | None = None

    def fragile(self, effort: int, run: Run) -> Iterator[Finding]:
        if self._witnesses is not None:
            self._witnesses.search(run)
            yield self._finding()
            yield from super().fragile(effort, run)

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        assert self.uncertainty is not None
        if self._persistent is not None:
            return
        if run.budget.expired:
            yield Finding(facts=Facts(stable=self.instance.pinned[: self.instance.size] != FREE))
            return
        frame = Frame(self.instance)
        box = Box(frame, self.uncertainty)
        state = stable_part(frame, self.solution, box, run.budget)
        self._persistent = core_evidence(frame, state, box)
        if not state.holds.all():
            self._witnesses = Witnesses(frame, self.solution, state, box)
        yield self._finding()

    def weak(self, allowed: int, run: Run) -> Iterator[Finding]:
        if self._witnesses and self._witnesses.move_more_than(allowed, run.part(schedule.FAR_OPTIMA)):
            yield self._finding()

    def _finding(self) -> Finding:
        found, optima = (self._witnesses.found, self._witnesses.optima) if self._witnesses else ([], [])
        return Finding(
            {"kind": "core", **(self._persistent or {}), "witnesses": list(found)}, optima=tuple(optima)
        )
