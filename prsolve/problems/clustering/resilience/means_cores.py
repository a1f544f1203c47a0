"""Regret and draws for free k-means. Its stable points come from its margins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from prsolve.check.clustering.public import MAX_PAIRED_POINTS, distance_ends, sharing, touched
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.core.uncertainty import Uncertainty
from prsolve.kernels.jit import kernel
from prsolve.problems.clustering.instance import KMeans
from prsolve.problems.clustering.relaxations.means_bounds import single_move_terms
from prsolve.problems.clustering.resilience.cores import ClusteringCores
from prsolve.resilience.cores import Draw, Sampler
from prsolve.resilience.margins import Finding

_MAX_DRAWN_POINTS = 6000
_MAX_PASSES = 50
_EXACT_NUMBERS_PER_SECOND = 3e5


@kernel
def _settle_by_pairs(squares: Array, weights: Array, labels: Array, k: int) -> None:
    """Hartigan's moves where only the squared distances are known."""
    size = len(labels)
    links, masses, sums, counts = np.zeros((k, size)), np.zeros(k), np.zeros(k), np.zeros(k)
    for point in range(size):
        for other in range(size):
            links[labels[point], other] += weights[point] * squares[point, other]
    for point in range(size):
        masses[labels[point]] += weights[point]
        counts[labels[point]] += 1
        sums[labels[point]] += weights[point] * links[labels[point], point] / 2
    for _ in range(_MAX_PASSES):
        moved = False
        for point in range(size):
            old, weight = labels[point], weights[point]
            if counts[old] < 2:
                continue
            new = old
            least = (
                sums[old] / masses[old] - (sums[old] - weight * links[old, point]) / (masses[old] - weight)
            ) * (1 - 1e-9)
            for other in range(k):
                cost = (sums[other] + weight * links[other, point]) / (masses[other] + weight) - sums[
                    other
                ] / masses[other]
                if other != old and cost < least:
                    new, least = other, cost
            if new != old:
                for cluster, sign in ((old, -1.0), (new, 1.0)):
                    sums[cluster] += sign * weight * links[cluster, point]
                    masses[cluster] += sign * weight
                    counts[cluster] += sign
                    for other in range(size):
                        links[cluster, other] += sign * weight * squares[point, other]
                labels[point], moved = new, True
        if not moved:
            break


def _settled(instance: KMeans, squares: Array, labels: Solution) -> Solution:
    labels = labels.astype(np.int64)
    _settle_by_pairs(
        squares, np.ones(instance.size) if instance.masses is None else instance.masses, labels, instance.k
    )
    return labels


@dataclass(eq=False)
class _PairSampler(Sampler):
    """Perturbed distances belong to no points, so a draw is a local search from S, and never proven."""

    uncertainty: Uncertainty | None = None

    def __call__(self, run: Run) -> Draw:
        instance = cast(KMeans, self.instance)
        if "_ends" not in vars(self):
            self._ends = distance_ends(instance, self.uncertainty or Uncertainty(), np.arange(instance.size))
        (low, high), shares = self._ends, np.triu(run.rng.random((instance.size, instance.size), np.float32))
        squares = np.square(low + (shares + shares.T) * (high - low))
        found = _settled(instance, squares, self.solution)
        if not (changed := np.flatnonzero(touched(self.solution, found))).size:
            return Draw(self.solution, 0.0, False)
        weights = None if instance.masses is None else instance.masses[changed]
        change = sharing(self.solution[changed], weights) - sharing(found[changed], weights)
        return Draw(found, max(float((change * squares[np.ix_(changed, changed)]).sum() / 2), 0.0), False)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_ends"}


class MeansCores(ClusteringCores[KMeans]):
    _enveloped = 0

    def _tempted(self) -> Solution:
        """S with every point moved that would gain, were it the only one to move and the distances all against S."""
        rule, rival = self.uncertainty or Uncertainty(), self.solution.copy()
        clusters = self.instance.clusters(self.solution)
        typical = float(self.ledger.question.objective / self.instance.total_weight) ** 0.5 or 1.0
        top = float(rule.stretch + rule.error_abs / typical)
        bottom = max(float(rule.shrink - rule.error_abs / typical), 0)
        for part, joining, staying, gain in single_move_terms(clusters):
            lead = top**2 * gain - bottom**2 * np.nan_to_num(joining + staying, posinf=1e300)
            lead[np.arange(len(part)), self.solution[part]] = 0
            rival[part] = np.where(lead.max(axis=1) > 0, lead.argmax(axis=1), rival[part])
        return rival

    def regret(self, run: Run) -> Iterator[Finding]:
        instance, rule = self.instance, self.uncertainty or Uncertainty()
        yield from self.envelope()
        if not 1 < instance.k < instance.size or run.budget.expired:
            return
        rival = self._tempted()
        moved = int(touched(self.solution, rival).sum())
        quick = moved * instance.coordinates.shape[1] < _EXACT_NUMBERS_PER_SECOND * (
            run.budget.remaining + 0.1
        )
        listed = moved <= MAX_PAIRED_POINTS or not (rule.error_abs or instance.has_exceptions)
        if moved and quick and listed and len(np.unique(rival)) == instance.k:
            yield Finding({"kind": "loss", "solution": rival}, rival=rival)

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        yield from super().stable(effort, run)
        if (
            self._enveloped < (count := int(self.proven_stable.sum())) < self.instance.size
            and not run.budget.expired
        ):
            self._enveloped = count
            for finding in self.envelope():
                yield Finding({**(finding.evidence or {}), "restricted": True}, tentative=True)

    def sampler(self, sigma: float | None) -> Sampler | None:
        if sigma is not None or self.instance.size > _MAX_DRAWN_POINTS:
            return super().sampler(sigma)
        return _PairSampler(
            self.instance, self.solution, None, None, self.proven_stable, self.solve, self.uncertainty
        )
