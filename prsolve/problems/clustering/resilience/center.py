"""Bounds on the margin of a k-center partition: the least radius of another partition, over its own."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.clustering.public import (
    MAX_PAIRS,
    anchored_points,
    as_factor,
    best_other,
    crossings,
    is_small,
    outward_factor,
    reach_of,
)
from prsolve.check.facts import Facts
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering.exact.covering import Covering
from prsolve.problems.clustering.exact.engine import pass_seconds
from prsolve.problems.clustering.resilience import rivals
from prsolve.problems.clustering.resilience.margins import AssignmentMargins, finite
from prsolve.resilience.margins import Finding
from prsolve.resilience.witness import Witness


class CenterMargins(AssignmentMargins):
    _rival_radius = math.inf

    @cached_property
    def crossings(self) -> tuple[Array, Array]:
        return crossings(self.partition)

    def ratio_of(self, rival: Solution) -> Ratio:
        costs, radius = self.instance.costs, Fraction(self.partition.precise.paid.max())
        self._rival_radius = min(self._rival_radius, costs.pairs(costs.clients, rival).max())
        return outward_factor(
            costs.precise.pairs(costs.clients, rival).max(), radius, self.instance.power, True
        )

    def witness(self, rival: Solution, factor: Ratio) -> Witness:
        return rivals.sited_witness(self.instance, self.partition, rival, factor, None)

    def _affords_all_pairs(self, run: Run) -> bool:
        quick = "crossings" in vars(self) or pass_seconds(self.instance) < run.budget.remaining + 0.2
        return quick and self.instance.size**2 <= MAX_PAIRS and self.partition.precise.is_centred

    def _other_partition(self, centres: Array) -> Iterator[Finding]:
        """The nearest assignment to these centres, with one point sent across if that is S."""
        costs, labels, rival = self.instance.costs, self.partition.labels, self.instance.assign(centres)
        if not self.partition.is_left_by(rival).any():
            best, movable = (math.inf, 0, 0), np.setdiff1d(costs.clients, centres)
            for part, block in costs.strips(movable, centres):
                block = np.where(labels[movable[part], None] != labels[centres], block, np.inf)
                row, column = np.unravel_index(block.argmin(), block.shape)
                best = min(best, (block[row, column], movable[part][row], centres[column]))
            if best[0] == math.inf:
                return
            rival[best[1]] = best[2]
        yield from self.rival(rival)

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if not self.first_time("challenge") or self.instance.k in (1, self.instance.size):
            return
        centres = self.partition.centres.copy()
        yield from self._other_partition(centres)
        if pass_seconds(self.instance) < run.budget.remaining and not self.partition.precise.is_centred:
            yield Finding(rival=self.instance.centred(self.partition.labels))
        if self.best_ratio > 1 and self._affords_all_pairs(run):
            site = self.crossings[0].argmin()
            centres[self.partition.labels[site]] = site
            yield from self._other_partition(centres)

    def separate(self, factor: Fraction, run: Run) -> tuple[Array, Evidence] | None:
        if not self._affords_all_pairs(run):
            return None
        reach = reach_of(self.partition, factor**self.instance.power)
        sure = anchored_points(self.partition, self.crossings[1], reach)
        return sure, {"kind": "separation", "factor": factor}

    def _radius_for(self, factor: Fraction, strict: bool) -> float:
        """The radius to rule out everything below, for a margin of the factor."""
        radius = Fraction(self.partition.paid.max()) * factor**self.instance.power
        if self.instance.costs.error:
            return min(
                float(radius) * (1 + 1e-10 + 8 * self.instance.input_error) or 1e-300, self._rival_radius
            )
        return min(float(max(math.floor(radius) + 1 if strict else math.ceil(radius), 1)), self._rival_radius)

    def _by_cover(self, factor: Fraction, strict: bool, run: Run, nodes: float) -> Iterator[Finding]:
        second, radius = factor >= 1, self._radius_for(factor, strict)
        kind, required = ("second-cover", self.crossings[0] < radius) if second else ("cover", None)
        if required is not None and not required.any():
            yield Finding({"kind": kind, "radius": [float(min(self.crossings[0].min(), self._rival_radius))]})
            return
        attempt = Covering(self.instance, self.partition.centres, run).attempt(
            radius, run.budget, nodes, required
        )
        if attempt.proof is not None:
            yield Finding({"kind": kind, **attempt.proof})
        elif attempt.impossible and self.partition.paid.any():
            ratio = (
                Fraction(radius)
                / Fraction(self.partition.paid.max())
                * (1 - 4 * Fraction(self.instance.costs.error + self.instance.input_error))
            )
            yield Finding(facts=Facts(margin_at_least=as_factor(ratio, self.instance.power, False)))
        elif attempt.centres is not None:
            yield Finding(rival=self.instance.assign(attempt.centres))
            yield from self._other_partition(attempt.centres)

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        if factor < 1:
            yield from self._by_cover(Fraction(factor), strict, run, math.inf)
        elif self.instance.k in (1, self.instance.size):
            if self.partition.precise.is_centred:
                yield Finding({"kind": "second-cover"})
        elif self._affords_all_pairs(run):
            yield from self._by_cover(finite(factor), strict, run, 50)

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if self.instance.k in (1, self.instance.size) or not self._affords_all_pairs(run):
            return
        if is_small(self.instance):
            yield from self._other_partition(best_other(self.partition.precise)[1])
            yield Finding({"kind": "enumeration"})
        else:
            yield from self._by_cover(finite(ratio), False, run, math.inf)

    def core(self, run: Run) -> Iterator[Finding]:
        """Any partition within γ times the least radius is optimal for some perturbation."""
        yield from super().core(run)
        costs, centres, gamma = self.instance.costs, self.partition.centres, self.gamma or 1
        base = next((item for item in self.outcome.evidence if item["kind"] == "cover"), None)
        if base is None or self.instance.k == 1:
            return
        exact = (
            gamma**self.instance.power
            * Fraction(base["radius"][0])
            * (1 - 4 * Fraction(costs.error + costs.input_error))
        )
        reach = float(min(exact, Fraction(1e300)))
        reach, other = reach if reach <= exact else math.nextafter(reach, 0), self.solution.copy()
        for part, block in costs.strips(costs.clients, centres):
            block = np.where(self.solution[part, None] == centres, np.inf, block)
            other[part] = np.where(block.min(axis=1) <= reach, centres[block.argmin(axis=1)], other[part])
        for members in self.partition.members:  # a cluster that keeps its majority keeps its identity
            leaving = members[other[members] != self.solution[members]]
            staying = leaving[
                np.argsort(self.partition.paid[leaving])[: max(len(leaving) - len(members) // 3, 0)]
            ]
            other[staying] = self.solution[staying]
        other[centres] = centres
        if self.partition.paid.max() <= reach and (other != self.solution).any():
            yield Finding({"kind": "moves", "solution": other, "base": base})
