"""The whole core at once, from a diagram of the tours that may be optimal."""

from collections.abc import Iterator

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.tsp.public import (
    CEILING,
    MAX_PROBED_ROUNDS,
    MAX_ROUNDS,
    Diagram,
    Legs,
    Ranges,
    TourScenarios,
    after_round,
    first_diagram,
    following_in,
    in_tour,
    inward_ends,
    reduced,
)
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.core.uncertainty import Uncertainty
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.sweeping import Swept, quick_sweep, thorough_sweep
from prsolve.problems.tsp.resilience.paths import Paths
from prsolve.resilience.margins import Finding

MAX_SWEPT = 1200
_PROBE_ROUNDS = 5


class Listing:
    def __init__(self, scenarios: TourScenarios, legs: Legs, reduction: Evidence) -> None:
        self.scenarios, self.legs, self.reduction = scenarios, legs, reduction
        self.found = reduced(scenarios, Fields(reduction), list(reduction["references"]))
        self.own = self.found.priced.edges.find(legs.tails, legs.heads)
        self.paths: Paths | None = None
        self._optima: list[Array] = []
        self._changed, self._kept = np.zeros((2, legs.count), bool)

    def finding(self, run: Run) -> Finding:
        """With no diagram, only the legs that the dual forces are stable."""
        if (swept := self._sweep(run.part(schedule.SWEEP))) is None:
            return Finding({"kind": "stable", "reduction": self.reduction})
        reduction = {**self.reduction, "order": swept.order}
        stages = [first_diagram(self.found, swept.layers)]
        self.scenarios.swept = reduction, stages
        rounds, seconds = run.part(schedule.DOMINANCE).budget, 0.0
        while len(stages) <= MAX_ROUNDS and rounds.remaining > 2 * seconds:
            started = rounds.elapsed
            stages.append(after_round(stages[-1], stages[-1], len(stages) - 1))
            seconds = rounds.elapsed - started
            if stages[-1].arcs > 0.9 * stages[-2].arcs and (len(stages) > 4 or stages[-1].arcs < 2000):
                break
        diagram = stages[-1]
        self.paths = Paths(diagram, *inward_ends(self.found))
        stable = np.r_[diagram.always(), False][self.own]
        self._witness(stable, 6, run.part(schedule.WITNESSES))
        probed = self._probe(diagram, stable, run.part(schedule.PROBES))
        stable[list(probed)] = True
        self._witness(stable, 200, run.part(schedule.WITNESSES))
        evidence = {
            "kind": "stable",
            "reduction": reduction,
            "rounds": len(stages) - 1,
            "probed": np.array(list(probed), np.int64),
            "probe_rounds": np.array(list(probed.values()), np.int64),
            "optima": np.array(self._optima, np.int64).reshape(-1, len(swept.order)),
        }
        return Finding(evidence, optima=tuple(sorted(self._optima, key=self.legs.moves)))

    def rivals(self) -> Iterator[Finding]:
        """The optima of the given distances and of the worst scenario, which meet the diagram's bounds."""
        if (paths := self.paths) is None:
            return
        pairs = paths.tails, paths.heads
        worst = np.where(in_tour(following_in(self.legs.solution), *pairs), paths.high[:-1], paths.low[:-1])
        given = Ranges(self.scenarios.view, Uncertainty(), self.found.ranges.scale).low(*pairs)
        for costs in (np.minimum(given, CEILING), worst):
            rival = paths.tour(paths.shortest(np.r_[costs, 0]))
            yield Finding({"kind": "loss", "solution": rival}, rival=rival)

    def _sweep(self, run: Run) -> Swept | None:
        priced = self.found.priced
        if priced.edges.size > MAX_SWEPT or run.budget.expired:
            return None
        return quick_sweep(priced, run) or thorough_sweep(priced, run)

    def _witness(self, stable: Array, tries: int, run: Run) -> None:
        """For each other leg, a possible optimum without it and one with it."""
        assert self.paths is not None
        for seen, wanted in ((self._changed, False), (self._kept, True)):
            for leg in np.flatnonzero(~stable).tolist():
                if seen[leg] or run.budget.expired or (wanted and self.own[leg] < 0):
                    continue
                if (used := self.paths.possible_optimum(self.own[leg], wanted, tries, run.rng)) is not None:
                    self._optima.append(self.paths.tour(used))
                    self._kept |= used[self.own]
                    self._changed |= ~used[self.own]

    def _probe(self, diagram: Diagram, stable: Array, run: Run) -> dict[int, int]:
        """For each leg whose own comparisons show it stable, how many rounds that takes."""
        probed: dict[int, int] = {}
        for leg in np.flatnonzero(~stable & ~self._changed).tolist():
            if run.budget.expired or sum(probed.values()) + len(probed) + _PROBE_ROUNDS >= MAX_PROBED_ROUNDS:
                break
            rest = diagram.without(self.own[leg])
            for number in range(_PROBE_ROUNDS):
                before, rest = rest.arcs, after_round(rest, diagram, number)
                if not rest.arcs:
                    probed[leg] = number + 1
                if not rest.arcs or run.budget.expired or (rest.arcs > 0.9 * before and number > 1):
                    break
        return probed
