"""Bounds on the margin of a free k-means partition."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.clustering.public import (
    MAX_CLOSE_RIVALS,
    MAX_ENUMERATED_POINTS,
    MAX_SEEDS,
    Clusters,
    chains_reject,
    close_partitions,
    means_factor,
    touched,
)
from prsolve.check.facts import Facts
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.instance import KMeans
from prsolve.problems.clustering.relaxations import means_bounds
from prsolve.problems.clustering.relaxations.confining import Separator
from prsolve.problems.clustering.resilience import rivals
from prsolve.problems.clustering.resilience.margins import ClusteringMargins, finite
from prsolve.resilience.margins import Finding
from prsolve.resilience.witness import Witness

_EXACT_NUMBERS_PER_SECOND = 3e5
_CHAINED_PER_SECOND = 5e5


class MeansMargins(ClusteringMargins[KMeans]):
    first_share = schedule.MEANS_FIRST_SOLVE
    _tempted: int | None = None
    _kindest: Evidence | None = None
    _least_factor: Ratio = 0
    """The largest factor below 1 that is proven."""

    @cached_property
    def clusters(self) -> Clusters:
        return self.instance.clusters(self.solution)

    @property
    def _has_rivals(self) -> bool:
        return 1 < self.instance.k < self.instance.size

    def ratio_of(self, rival: Solution) -> Ratio:
        return means_factor(self.instance, self.solution, rival, True)

    def witness(self, rival: Solution, factor: Ratio) -> Witness:
        return rivals.means_witness(self.instance, self.solution, rival, factor)

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        """The best move of one point."""
        if not self.first_time("challenge") or not self._has_rivals:
            return
        best = (math.inf, 0, 0)
        for part, joining, staying, gain in means_bounds.single_move_terms(self.clusters):
            with np.errstate(all="ignore"):
                ratios = np.nan_to_num((joining + staying) / gain, nan=1.0, posinf=np.inf)
            row, cluster = np.unravel_index(ratios.argmin(), ratios.shape)
            best = min(best, (ratios[row, cluster], int(part[row]), int(cluster)))
            if run.budget.expired:
                break
        if best[0] == math.inf:
            return
        rival, self._tempted = self.solution.copy(), best[1]
        rival[best[1]] = best[2]
        numbers = self.clusters.sizes[[best[2], self.solution[best[1]]]].sum() * self.clusters.points.shape[1]
        if numbers < _EXACT_NUMBERS_PER_SECOND * (run.budget.remaining + 0.1):
            yield from self.rival(rival)
        else:
            self.best_ratio = Fraction(f"{max(math.sqrt(best[0]), 1) * (1 + 1e-6):.8g}")
            facts = Facts(margin_at_most=self.best_ratio)
            yield Finding(None, facts, rival, lambda factor: self.witness(rival, factor))
        if self.instance.size > MAX_ENUMERATED_POINTS and self.best_ratio < 2:
            yield from self._by_chains(run)

    def _by_chains(self, run: Run) -> Iterator[Finding]:
        """Seeds in the middle of each cluster, and one more where two clusters touch."""
        clusters, k = self.clusters, self.instance.k
        size, dimensions = clusters.points.shape
        seconds = size * dimensions**2 / _CHAINED_PER_SECOND
        if self._tempted is None or clusters.is_weighted or k >= MAX_SEEDS or seconds > run.budget.remaining:
            return
        order = np.lexsort((clusters.squares, self.solution))
        seeds = np.r_[order[np.cumsum(clusters.sizes) - clusters.sizes], self._tempted]
        edges, high = means_bounds.short_edges(clusters.points), finite(self.gamma or 8)
        if not chains_reject(clusters, float(high), seeds, edges):
            high = Fraction(8)
            if run.budget.expired or not chains_reject(clusters, float(high), seeds, edges):
                return
        low = Fraction(1)
        while high - low > low / 50 and run.budget.remaining > seconds:
            middle = Fraction(round((low + high) * 50), 100)
            low, high = (
                (low, middle) if chains_reject(clusters, float(middle), seeds, edges) else (middle, high)
            )
        yield Finding({"kind": "chains", "factor": high, "seeds": seeds, "edges": edges})

    def separate(self, factor: Fraction, run: Run) -> tuple[Array, Evidence] | None:
        return self._separator.at(factor, run)

    @cached_property
    def _separator(self) -> Separator:
        return Separator(self.clusters)

    def _by_enumeration(self, factor: Fraction) -> Iterator[Finding]:
        if self.instance.size > MAX_ENUMERATED_POINTS or float(factor) ** 2 * self.clusters.scatter >= 1e300:
            return
        rivals = close_partitions(self.clusters, float(factor))
        if rivals is None:
            return
        found = [finding for rival in rivals[:30] for finding in self.rival(rival)]
        yield from found
        if not found and len(rivals) <= MAX_CLOSE_RIVALS and all(self.ratio_of(r) >= 1 for r in rivals):
            self.is_optimal = True
            yield Finding({"kind": "enumeration", "factor": factor})

    def _by_overlap(self, factor: Fraction, run: Run) -> Iterator[Finding]:
        if factor <= self._least_factor or self.instance.size > means_bounds.MAX_SDP_POINTS:
            return
        weight = means_bounds.overlap_weight(self.clusters, float(factor))
        if proof := means_bounds.overlap_proof(self.instance, self.clusters, factor, weight, 0, run.budget):
            self._least_factor, self.is_optimal = factor, self.is_optimal or factor >= 1
            self._kindest = {"kind": "overlap", **proof}
            yield Finding(self._kindest)

    def core(self, run: Run) -> Iterator[Finding]:
        """The fragile points are those that move in a partition which some perturbation makes optimal."""
        yield from super().core(run)
        gamma, other = finite(self.gamma or 1), self.solution.copy()
        if self.instance.size > means_bounds.MAX_SDP_POINTS or not self.best_ratio < gamma:
            return
        if self._least_factor * gamma < 1:
            yield from self._by_overlap(1 / gamma, run.part(schedule.OPTIMUM_BEFORE_WITNESSES))
        for part, joining, staying, gain in means_bounds.single_move_terms(self.clusters):
            tempted = (joining + staying < min(float(gamma) ** 1.4, 3) * gain).any(axis=1)
            other[part[tempted]] = joining[tempted].argmin(axis=1)
        for labels in (other, self.best_rival) if self._kindest and self._least_factor * gamma >= 1 else ():
            if (
                labels is None
                or len(np.unique(labels)) < self.instance.k
                or not touched(labels, self.solution).any()
            ):
                continue
            clusters = self.instance.clusters(labels)
            weight = means_bounds.overlap_weight(clusters, float(1 / gamma))
            if proof := means_bounds.overlap_proof(
                self.instance, clusters, 1 / gamma, weight, 0, run.budget.part(schedule.OVERLAP_SDP)
            ):
                yield Finding({"kind": "moves", "solution": labels, "base": self._kindest, "proof": proof})
                return

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        if not self._has_rivals:
            yield Finding({"kind": "enumeration", "factor": 1})
        elif finding := self.by_separation(finite(factor), run):
            yield finding
        elif factor >= 1:
            yield from self._by_enumeration(finite(factor))
            if not self.is_optimal and (finding := self.by_separation(Fraction(1), run)):
                yield finding
        else:
            if self.first_time("optimality"):
                yield from self._by_enumeration(Fraction(1))
            if not self.is_optimal and self._least_factor * self.best_ratio < 1:
                yield from self._by_overlap(Fraction(factor), run)

    def weak(self, allowed: int, run: Run) -> Iterator[Finding]:
        """Meilă's bound, at a few weights around the one that would just show the budget's reach."""
        if not self._has_rivals or self.instance.size > means_bounds.MAX_SDP_POINTS or not allowed:
            return
        gamma, clusters, base = finite(self.gamma or 1), self.clusters, None
        if gamma > 1:
            weight = means_bounds.overlap_weight(clusters, 1.0)
            base = means_bounds.overlap_proof(
                self.instance, clusters, Fraction(1), weight, 0, run.budget.part(schedule.WEAK_OPTIMALITY)
            )
        moves = allowed if base else allowed // 2
        reach = (min(moves + 1, clusters.sizes.min())) / clusters.sizes.max()
        least = max(float(gamma**2 - 1), 1e-3) * clusters.scatter / reach
        for multiple in (2, 4, 1.3, 10):
            if proof := means_bounds.overlap_proof(
                self.instance, clusters, gamma, multiple * least, moves, run.budget.part(schedule.OVERLAP_SDP)
            ):
                yield Finding({"kind": "overlap", **proof, "base": base})
                return
