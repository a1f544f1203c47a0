"""Bounds on the margin of a k-median or discrete k-means partition."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.clustering.public import (
    MAX_CELLS,
    MAX_CLOSE_RIVALS,
    MAX_PAIRS,
    Separation,
    as_factor,
    can_enumerate,
    close_assignments,
    median_ratio,
)
from prsolve.check.facts import Facts
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.engine import pass_seconds
from prsolve.problems.clustering.resilience import exact_test, rivals
from prsolve.problems.clustering.resilience.margins import finite, just_below
from prsolve.problems.clustering.resilience.occupancy import Occupancy
from prsolve.problems.clustering.resilience.sums import SumMargins
from prsolve.resilience.margins import Finding
from prsolve.resilience.witness import Witness

_SHIFT_TRIALS = 7
_MAX_REGROUPED = 1500


class MedianMargins(SumMargins):
    def differs(self, other: Solution) -> bool:
        return bool(self.partition.is_left_by(other).any())

    def ratio_of(self, rival: Solution) -> Ratio:
        ratio = median_ratio(self.partition.precise, rival, True)
        return as_factor(ratio, self.instance.power, True, not self.partition.precise.costs.error)

    def witness(self, rival: Solution, factor: Ratio) -> Witness:
        return rivals.sited_witness(self.instance, self.partition, rival, factor, self.proximity)

    def _affords(self, run: Run, share: float) -> bool:
        """Whether there is time for this share of a pass over all pairs, and for the checker's."""
        pairs = share * self.instance.size**2
        return pairs <= MAX_PAIRS and share * pass_seconds(self.instance) < run.budget.remaining + 0.2

    @property
    def _within_share(self) -> float:
        return float(np.square(self.partition.sizes / self.instance.size).sum())

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if not self.first_time("challenge") or (near := self.proximity) is None:
            return
        defection = near.applied_to(self.solution)
        if not self._affords(run, self._within_share):
            facts = Facts(margin_at_most=max(near.factor, Fraction(1)))
            yield Finding(None, facts, defection, lambda factor: self.witness(defection, factor))
            return
        if not self.partition.precise.is_centred:
            yield Finding(rival=self.instance.centred(self.partition.labels))
        yield from self.rival(defection)
        yield from self._shifted_centres(run)
        yield from self._moved_centres(run)

    def _shifted_centres(self, run: Run) -> Iterator[Finding]:
        """A rival may use any centre that costs its cluster at most the factor more, and so tempt one point."""
        partition, costs = self.partition, self.instance.costs
        labels, own = partition.labels, partition.totals[self.solution]
        low, high = 1.0, float(finite(self.best_ratio)) ** self.instance.power
        for _ in range(_SHIFT_TRIALS):
            trial = math.sqrt(low * high)
            sites = np.union1d(np.flatnonzero(partition.totals <= trial * own), partition.centres)
            if high <= 1 or run.budget.expired or not self._affords(run, len(sites) / len(labels)):
                return
            best = (math.inf, 0, 0, 0)
            for part, block in costs.strips(costs.clients, sites):
                inside, rows = labels[part, None] == labels[sites], np.arange(len(block))
                far, near = np.where(inside, block, -1).argmax(1), np.where(inside, np.inf, block).argmin(1)
                with np.errstate(all="ignore"):
                    ratios = np.nan_to_num(block[rows, near] / block[rows, far], nan=np.inf, posinf=np.inf)
                row = ratios.argmin()
                best = min(best, (ratios[row], part.start + row, sites[far[row]], sites[near[row]]))
            pull, point, home, away = best
            if pull < math.inf:
                centres = partition.centres.copy()
                centres[labels[[home, away]]] = home, away
                rival = centres[labels]
                rival[point] = away
                yield from self.rival(rival)
            low, high = (low, trial) if pull <= trial else (trial, high)

    def _moved_centres(self, run: Run) -> Iterator[Finding]:
        """Rivals that give up a cluster's centre for the best site in another cluster."""
        partition, costs = self.partition, self.instance.costs
        if self.instance.size > _MAX_REGROUPED:
            return
        matrix = costs.matrix()
        gains = np.maximum(partition.paid[:, None] - matrix, 0).sum(axis=0)
        gains[partition.centres] = -1
        losses = np.bincount(
            partition.labels, np.partition(matrix[:, partition.centres], 1, axis=1)[:, 1] - partition.paid
        )
        for cluster in np.argsort(losses)[:4]:
            offers = np.where(partition.labels == cluster, -1, gains)
            if offers.max() >= 0 and not run.budget.expired:
                centres = np.r_[np.delete(partition.centres, cluster), offers.argmax()]
                yield from self.rival(self.instance.assign(centres))

    @cached_property
    def _occupancy(self) -> Occupancy:
        return Occupancy(self.instance, Separation(self.partition))

    def _narrowed(self, factor: Fraction, run: Run) -> tuple[Array, list[Array]]:
        occupancy, on_costs = self._occupancy, float(factor**self.instance.power)
        occupancy.raise_above(occupancy.separation.budget(on_costs), run.budget.part(schedule.OCCUPANCY))
        return occupancy.separation.narrowed(on_costs, occupancy.bounds, lambda: run.budget.expired)

    def separate(self, factor: Fraction, run: Run) -> tuple[Array, Evidence] | None:
        too_large = self.instance.size * self.instance.k > MAX_CELLS
        if too_large or not self._affords(run, 1) or not self.partition.precise.is_centred:
            return None
        sure = self._narrowed(factor, run)[0]
        return sure, {"kind": "separation", "factor": factor, **self._occupancy.evidence()}

    def _by_enumeration(self, factor: Fraction) -> list[Finding] | None:
        """A stronger rival, or else the proof that there is none; None if there are too many to go through."""
        if not can_enumerate(self.instance.size, self.instance.k) or not self.partition.precise.is_centred:
            return None
        rivals = close_assignments(self.partition, float(factor**self.instance.power))
        if rivals is None:
            return None
        found = [finding for rival in rivals[:30] for finding in self.rival(rival)]
        if found or len(rivals) > MAX_CLOSE_RIVALS:
            return found or None
        if all(median_ratio(self.partition.precise, rival, False) >= 1 for rival in rivals):
            self.is_optimal = True
            return [Finding({"kind": "enumeration", "factor": factor})]
        return []

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        if self.instance.k in (1, self.instance.size):
            if self._affords(run, self._within_share) and self.partition.precise.is_centred:
                yield Finding({"kind": "enumeration", "factor": 1})
        elif factor < 1:
            yield from self.by_tree(Fraction(factor), run)
        elif finding := self.by_separation(finite(factor), run):
            yield finding
        elif strict and self.instance.size <= 40:
            yield from self._by_enumeration(finite(factor)) or ()
        elif not strict and not self.is_optimal:
            if self.first_time("optimality"):
                yield from self.by_tree(Fraction(1), run.part(schedule.OPTIMALITY))
            # Rounded costs cannot confirm a tie, but a slightly kinder perturbation bounds γ* as well.
            if not self.is_optimal and self.first_time(f"optimality within {self.best_ratio}"):
                yield from self.by_tree(1 / max(finite(self.best_ratio), Fraction(10001, 10000)), run)

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if self.instance.k in (1, self.instance.size):
            return
        if (found := self._by_enumeration(finite(ratio))) is not None:
            yield from found
        elif (
            self.instance.size <= exact_test.MAX_POINTS
            and ratio < math.inf
            and self.partition.precise.is_centred
        ):
            yield from self._by_milp(Fraction(ratio), run)

    def _by_milp(self, ratio: Fraction, run: Run) -> Iterator[Finding]:
        power = self.instance.power
        factor = ratio if exact_test.is_sharp(self.partition, ratio**power) else just_below(ratio, 1e-5)
        if factor < 1:
            return
        sure, candidates = self._narrowed(factor, run)
        holds, rival = exact_test.settle(
            self.partition, sure, candidates, factor**power, factor == ratio, run
        )
        if rival is not None:
            yield from self.rival(rival)
        if holds:
            yield Finding(facts=Facts(margin_at_least=factor))
