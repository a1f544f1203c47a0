"""Checks for k-center. Radii are in the costs' own unit, and squared for Euclidean points."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.common import as_factor, factor_of, unmoved
from prsolve.check.clustering.sited import MOST_PAIRS, Partition, SitedChecker, centre_sets, is_small
from prsolve.check.clustering.tree import MOST_CLIENTS, Grid, least_cost
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array, Ratio

COVER_STEP = 2**14
MOST_COVER_CELLS = 400_000_000
_MOST_ROUNDS = 12
_MOST_RECENTRED = 30_000_000


def cover_grid(covers: Array, k: int) -> Grid:
    """A client that no open site covers costs one step. `covers` has a row per site."""
    return Grid(
        ~covers * np.int64(COVER_STEP), np.zeros(len(covers), np.int64), min(k, len(covers)), COVER_STEP
    )


def coverage(costs: Any, clients: Array, radius: float, required: Array | None = None) -> Array:
    """Which sites (rows) are nearer than the radius to which clients; `required` is one more column."""
    covers = np.empty((costs.shape[1], len(clients) + (required is not None)), bool)
    for part, block in costs.strips(clients, costs.sites):
        covers[:, : len(clients)][:, part] = (block < radius).T
    if required is not None:
        covers[:, -1] = required
    return covers


def crossings(partition: Partition) -> tuple[Array, Array]:
    """Each site's least cost from a point of another cluster, and each point's to a site of another."""
    costs, size = partition.costs, len(partition.labels)
    require(size**2 <= MOST_PAIRS, "there are too many points")
    inward, outward = np.full((2, size), np.inf)
    for cluster, members in enumerate(partition.members):
        others = np.flatnonzero(partition.labels != cluster)
        least = inward[others]
        for part, block in costs.strips(members, others):
            np.minimum(least, block.min(axis=0), out=least)
            outward[members[part]] = block.min(axis=1, initial=np.inf)
        inward[others] = least
    return inward, outward


def best_other(partition: Partition) -> tuple[Any, Array]:
    """The least radius of another partition, and its centres, by trying every choice of them."""
    matrix, labels = partition.costs.matrix(), partition.labels
    beyond = 2 * matrix.max() + 1
    crossing = np.where(labels[:, None] != labels, matrix, beyond)
    (chosen,) = centre_sets(len(labels), len(partition.centres), 10**7)
    leaving = crossing.T[chosen].min(axis=1)
    np.put_along_axis(leaving, chosen, beyond, axis=1)
    radii = np.maximum(matrix.T[chosen].min(axis=1).max(axis=1), leaving.min(axis=1))
    return math.inf if radii.min() == beyond else radii.min(), chosen[radii.argmin()]


def anchored_points(partition: Partition, outward: Array, reach: float) -> Array:
    """The points that keep their cluster in every partition whose radius is at most the reach."""
    costs, labels = partition.costs, partition.labels
    sure, candidates = outward > reach, partition.members
    if not np.bincount(labels, sure).all():
        return np.zeros(len(labels), bool)
    for _ in range(_MOST_ROUNDS):
        kept = []
        for members, sites in zip(partition.members, candidates):
            strips = costs.strips(members[sure[members]], sites)
            kept.append(sites[np.logical_and.reduce([(block <= reach).all(axis=0) for _, block in strips])])
        candidates, before = kept, int(sure.sum())
        sites, unsure = np.concatenate(candidates), np.flatnonzero(~sure)
        for part, block in costs.strips(unsure, sites):
            sure[unsure[part]] = ~((block <= reach) & (labels[unsure[part], None] != labels[sites])).any(
                axis=1
            )
        if sure.sum() == before:
            break
    return sure


def reach_of(partition: Partition, factor: Fraction) -> float:
    """At least the factor (on costs) times the partition's radius."""
    exact = Fraction(partition.paid.max()) * factor
    if partition.costs.error:
        exact *= 1 + 4 * Fraction(partition.costs.error)
    return math.inf if exact > 1e308 else float(exact)


class CenterChecker(SitedChecker):
    def _over_radius(self, partition: Partition, other: Any, up: bool) -> Ratio:
        """Another radius over the partition's, as a factor on distances."""
        radius, error = Fraction(partition.paid.max()), Fraction(partition.costs.error)
        if other == math.inf or not radius:
            return math.inf if other else Fraction(1)
        ratio = Fraction(other) / radius * (1 + (4 if up else -4) * error)
        return as_factor(ratio, self.instance.power, up, not error)

    def _uncovered_radius(self, proof: Fields, required: Any = None) -> float:
        """A radius below which no k sites cover the clients, and include a required one."""
        radius, size = float(proof.floats("radius", (1,))[0]), len(self.assignment)
        require(radius >= 0 and (self.costs.error or radius == int(radius)), "the radius is not a cost")
        if radius == 0 or (required is not None and not (required < radius).any()):
            return radius
        clients = proof.indices("clients", (None,), size)
        require(len(clients) < MOST_CLIENTS and len(clients) * size <= MOST_COVER_CELLS, "too many clients")
        covers = coverage(self.costs, clients, radius, None if required is None else required < radius)
        stand_ins = proof.indices("stand_ins", (size,), size)
        require(covers.size and (covers <= covers[stand_ins]).all(), "a site covers more than its stand-in")
        grid = cover_grid(covers[np.unique(stand_ins)], self.instance.k)
        require(least_cost(grid, proof, COVER_STEP) == COVER_STEP, "a smaller radius is not ruled out")
        return radius

    def check_cover(self, evidence: Fields) -> Facts:
        radius = self._uncovered_radius(evidence)
        bound = self.instance.value(Fraction(radius) * (1 - Fraction(self.costs.error)) * self.costs.unit)
        # A rival's ratio is to S's radius, which speaks of S's partition only if no better centres exist.
        small = np.square(self.partition.sizes).sum() <= _MOST_RECENTRED
        if radius < self.partition.paid.max() and not (small and self.precise.is_centred):
            return Facts(bound=bound)
        ratio = self._over_radius(self.partition, radius, False)
        return Facts(bound=bound, margin_at_least=min(ratio, Fraction(1)))

    def check_second_cover(self, evidence: Fields) -> Facts:
        require(self.precise.is_centred, "a centre is not the best")
        if self.instance.k in (1, len(self.assignment)):
            return Facts(margin_at_least=math.inf)
        radius = self._uncovered_radius(evidence, crossings(self.partition)[0])
        return Facts(
            margin_at_least=self._over_radius(self.partition, radius, False) if radius else Fraction(0)
        )

    def check_enumeration(self, evidence: Fields) -> Facts:
        require(is_small(self.instance), "the instance is too large to enumerate")
        require(self.precise.is_centred, "a centre is not the best")
        return Facts(margin_at_least=self._over_radius(self.precise, best_other(self.precise)[0], False))

    def check_rival(self, evidence: Fields) -> Facts:
        rival, partition = self._assignment(evidence), self.precise
        require(partition.is_left_by(rival).any(), "the rival is the same partition")
        radius = max(partition.costs.pairs(self.costs.clients, rival).max(), partition.paid.max())
        return Facts(margin_at_most=self._over_radius(partition, radius, True))

    def check_separation(self, evidence: Fields) -> Facts:
        factor, partition = factor_of(evidence), self.partition
        require(factor >= 1 and self.precise.is_centred, "the factor is below 1, or a centre is not the best")
        reach = reach_of(partition, factor**self.instance.power)
        return unmoved(anchored_points(partition, crossings(partition)[1], reach), factor, self.gamma)

    def check_moves(self, evidence: Fields) -> Facts:
        other, least = self._assignment(evidence), self._uncovered_radius(evidence.part("base"))
        radius = max(self.costs.pairs(self.costs.clients, other).max(), self.partition.paid.max())
        allowed = (
            self._gamma() ** self.instance.power * Fraction(least) * (1 - 4 * Fraction(self.costs.error))
        )
        require(Fraction(radius) <= allowed, "a partition's radius is above γ times the least")
        return self._moves(other)
