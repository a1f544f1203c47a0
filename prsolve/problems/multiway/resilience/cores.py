"""The core of a multiway cut: persistency and anchors prove vertices stable, and witnesses prove others fragile."""

from collections.abc import Iterator
from functools import cached_property
from typing import cast

import numpy as np

from prsolve.check.facts import Facts, padded
from prsolve.check.multiway.public import CutScenarios
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.arrays import Frame
from prsolve.problems.multiway.heuristics.sparse_expansion import can_afford_flows
from prsolve.problems.multiway.instance import FREE, MultiwayCut
from prsolve.problems.multiway.resilience.anchors import Anchors
from prsolve.problems.multiway.resilience.core import Box, core_evidence, stable_part
from prsolve.problems.multiway.resilience.far_cuts import FarCuts
from prsolve.problems.multiway.resilience.fragility import Witnesses
from prsolve.resilience.cores import Cores
from prsolve.resilience.margins import Finding

_MIXINGS = (0, 12)
_LARGE = 0.02
"""The share of the vertices that makes a solve of the whole instance worth while."""


class MultiwayCores(Cores[MultiwayCut]):
    efforts = 3
    shares = (schedule.FRAGILE_PART, schedule.STABLE_PART)
    _witnesses: Witnesses | None = None

    @cached_property
    def _labels(self) -> set[int]:
        """Those whose far cuts may still decide something."""
        return set(range(self.instance.k))

    @property
    def _open(self) -> Array:
        return padded(self.undecided & ~self.ledger.known.changed, len(self.solution))

    @property
    def _least(self) -> int:
        return max(int(_LARGE * self.instance.size), 1)

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        if effort:
            return
        if run.budget.expired or not can_afford_flows(self.instance, run.budget):
            yield Finding(facts=Facts(stable=self.instance.pinned[: self.instance.size] != FREE))
            return
        yield from self._persistent(run)
        yield from self._anchored(run.part(schedule.ANCHORS))

    def _persistent(self, run: Run) -> Iterator[Finding]:
        assert self.uncertainty is not None
        fixed = padded(self.proven_stable, len(self.solution))
        frame = Frame(self.instance, np.where(fixed, self.solution, self.instance.pinned))
        box = Box(frame, self.uncertainty)
        state = stable_part(frame, self.solution, box, run.budget)
        yield Finding({"kind": "stable", **core_evidence(frame, state, box), "witnesses": []})
        self._witnesses = None if state.holds.all() else Witnesses(frame, self.solution, state, box)

    def _anchored(self, run: Run) -> Iterator[Finding]:
        for rounds in _MIXINGS:
            if self._open.sum() < self._least or run.budget.expired:
                return
            anchors = Anchors(cast(CutScenarios, self.scenarios), self.solution, self.solve)
            anchors.compare_with_mix(self.proven_stable, self._open, rounds, run.part(schedule.MIXING))
            while self._open.sum() >= self._least and (
                evidence := anchors.batch(self.proven_stable, self._open, run)
            ):
                before = self.proven_stable.sum()
                yield Finding(evidence, tentative=True)
                if self.proven_stable.sum() > before:
                    yield from self._persistent(run)

    def fragile(self, effort: int, run: Run) -> Iterator[Finding]:
        if (witnesses := self._witnesses) is None:
            return
        self.suggested = [cut for cut in self.suggested if self._news(cut) >= self._least]
        yield from super().fragile(effort, run)
        if self._open.sum() >= 5 * self._least:
            yield from self._far(FarCuts(witnesses.frame, self.solution, witnesses.box), run)
        known, before = self.ledger.known, len(witnesses.found)
        witnesses.learn(padded(known.fragile, len(self.solution)), padded(known.kept, len(self.solution)))
        (witnesses.search if effort == 1 else witnesses.probe)(run.part(schedule.WITNESSES))
        if len(witnesses.found) > before:
            yield self._witnessed(witnesses, before)

    def _far(self, far: FarCuts, run: Run) -> Iterator[Finding]:
        """Of the labels' largest moves, the one that decides the most goes first."""
        while self._labels and not run.budget.expired:
            cuts = {
                label: list(far.gaining(label, self._open, self._least, run.budget)) for label in self._labels
            }
            pending, self._labels = [(cut, label) for label in cuts for cut in cuts[label]], set()
            while pending and not run.budget.expired:
                pending.sort(key=lambda each: self._news(each[0]))
                (cut, label), before = pending.pop(), self._open.sum()
                if self._news(cut) >= self._least <= self._news(cut := far.settled(cut, run.budget)):
                    yield from self.confirm(cut, run)
                if self._open.sum() < before:
                    self._labels.add(label)

    def _news(self, cut: Solution) -> int:
        return int((self._open & (cut != self.solution)).sum())

    def weak(self, allowed: int, run: Run) -> Iterator[Finding]:
        if self._witnesses and self._witnesses.move_more_than(allowed, run.part(schedule.FAR_OPTIMA)):
            yield self._witnessed(self._witnesses, 0)

    def _witnessed(self, witnesses: Witnesses, first: int) -> Finding:
        evidence = {"kind": "stable", "witnesses": witnesses.found[first:]}
        return Finding(evidence, optima=tuple(witnesses.optima[first:]))
