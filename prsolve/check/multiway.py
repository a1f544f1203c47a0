"""Checks for multiway cut, in integer arithmetic. docs/certificates/multiway.md states each rule."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.facts import Facts
from prsolve.check.multiway_flows import gap_by_flows, holding
from prsolve.core.errors import Refused
from prsolve.core.graph import components
from prsolve.core.numbers import INT64_ROOM, Array, Ratio, Rationals, joined, magnitude

MOST_ENUMERATED = 2_000_000
"""The limit on labellings times edges."""


def worst_case(instance: Any, cut: Array, factor: Fraction) -> Rationals:
    """From 1 up, the perturbation that is hardest on a cut; below 1, the kindest one by 1 / factor."""
    raised, stretch = (cut, factor) if factor >= 1 else (~cut, 1 / factor)
    return corner(instance, raised, stretch)


def corner(instance: Any, raised: Array, gamma: Fraction) -> Rationals:
    """The raised edges at the top of their range, and the others at the bottom."""
    if gamma == 1 and not instance.has_intervals:
        return instance.weights
    raised = raised & ~instance.held
    top = Rationals(np.where(raised, instance.high.units, 0), instance.high.unit * gamma)
    top, bottom = joined(top, Rationals(np.where(raised, 0, instance.low.units), instance.low.unit))
    return Rationals.reduced(top.units + bottom.units, top.unit)


def can_enumerate(instance: Any) -> bool:
    free = int((instance.pinned < 0).sum())
    return free < 64 and instance.k**free * (len(instance.tails) + free + instance.k) <= MOST_ENUMERATED


def enumerate_cuts(instance: Any, weights: Rationals) -> tuple[Array, Array]:
    """Every labelling, a column each, and its cost in the weights' units."""
    free = np.flatnonzero(instance.pinned < 0)
    count = instance.k ** len(free)
    labellings = np.repeat(instance.pinned[:, None], count, axis=1)
    labellings[free] = np.arange(count) // instance.k ** np.arange(len(free))[:, None] % instance.k
    return labellings, weights.units @ (labellings[instance.tails] != labellings[instance.heads])


class MultiwayChecker(Checker):
    def score(self, holder: Fields) -> Fraction:
        self.labels = self._labelling(holder)
        self.cut = self._cut(self.labels)
        self.pinned = self.instance.pinned >= 0
        return self.instance.weights.total(self.cut) + self.instance.offset

    def _labelling(self, holder: Fields) -> Array:
        pinned = self.instance.pinned
        labels = holder.indices("solution", (len(pinned),), self.instance.k)
        require(((pinned < 0) | (labels == pinned)).all(), "a terminal has lost its label")
        return labels

    def _cut(self, labels: Array) -> Array:
        return labels[self.instance.tails] != labels[self.instance.heads]

    def _least_cost(self, proof: Fields, weights: Rationals) -> tuple[Fraction, bool]:
        """A lower bound on every cut under these weights, and whether S is proven the only best one."""
        if "flows" not in proof:
            require(can_enumerate(self.instance), "the instance is too large to enumerate")
            costs = enumerate_cuts(self.instance, weights)[1]
            return int(costs.min()) * weights.unit, (costs <= weights.units[self.cut].sum()).sum() == 1
        gap, bonus, unit = gap_by_flows(self.instance, self.labels, self.pinned, weights, proof)
        bound = weights.total(self.cut) - gap * unit
        return max(math.ceil(bound / weights.unit), 0) * weights.unit, gap < bonus

    def check_bound(self, evidence: Fields) -> Facts:
        return Facts(bound=self._least_cost(evidence, self.instance.weights)[0] + self.instance.offset)

    def check_margin(self, evidence: Fields) -> Facts:
        instance, factor = self.instance, evidence.fraction("factor")
        require(factor > 0, "the factor is not positive")
        weights = worst_case(instance, self.cut, factor)
        bound, strict = self._least_cost(evidence, weights)
        require(bound >= weights.total(self.cut), "the solution is not shown optimal under the perturbation")
        if factor < 1:
            return Facts(margin_at_least=factor)
        # With held or zero weights, a rival can tie at every factor.
        no_ties = strict or not (instance.held.any() or (instance.low.units == 0).any())
        if not no_ties and "unique" in evidence:
            no_ties = self._least_cost(evidence.part("unique"), worst_case(instance, self.cut, Fraction(1)))[
                1
            ]
        if not no_ties:
            return Facts(margin_at_least=Fraction(1))
        movable = ~(self.pinned[instance.tails] & self.pinned[instance.heads])
        if not (self.cut & movable & ~instance.held).any():
            return Facts(margin_at_least=math.inf)
        return Facts(margin_at_least=factor, margin_above=factor if strict else Fraction(0))

    def check_rival(self, evidence: Fields) -> Facts:
        other = self._cut(self._labelling(evidence))
        require((other != self.cut).any(), "the rival is the same cut")
        return Facts(margin_at_most=rival_ratio(self.instance, self.cut, other))

    def check_fractional(self, evidence: Fields) -> Facts:
        instance = self.instance
        require(not instance.held.any() and not instance.has_intervals, "the theorem needs every weight free")
        shares = evidence.integers("shares", (len(self.labels), instance.k))
        require(shares.min() >= 0 and magnitude(shares) * instance.k < INT64_ROOM, "a share is out of range")
        whole = int(shares[0].sum())
        require((shares.sum(axis=1) == whole).all(), "the shares do not add up alike")
        require((shares[self.pinned, instance.pinned[self.pinned]] == whole).all(), "a terminal is split")
        require((shares.max(axis=1) < whole).any(), "the point is integral")
        lengths = np.abs(shares[instance.tails] - shares[instance.heads]).sum(axis=1).astype(object)
        value = int(lengths @ instance.weights.units.astype(object)) * instance.weights.unit / (2 * whole)
        require(
            value <= self._least_cost(evidence, instance.weights)[0], "the point costs more than the bound"
        )
        return Facts(threshold_at_most=2 - Fraction(2, instance.k))

    def check_core(self, evidence: Fields) -> Facts:
        instance, gamma = self.instance, self.gamma
        if gamma is None:
            raise Refused("a core needs a gamma")
        top = corner(instance, np.ones(len(self.cut), bool), gamma)
        stable = self.pinned | holding(instance, self.labels, self.pinned, instance.low, top, 1, evidence)
        seen, fragile = np.where(stable, self.labels, -1), np.zeros(len(stable), bool)
        # Pieces that only stable vertices join can each take their own perturbation.
        loose = ~(stable[instance.tails] | stable[instance.heads])
        pieces = components(len(stable), instance.tails[loose], instance.heads[loose])
        moved = np.zeros(len(stable), np.int64)
        for witness in evidence.parts("witnesses"):
            labels, proven = self._witnessed(witness, stable, gamma)
            fragile |= proven & (seen >= 0) & (seen != labels)
            seen = np.where(proven, labels, seen)
            moved = np.maximum(
                moved, np.bincount(pieces[proven & (labels != self.labels)], minlength=len(moved))
            )
        whole = gamma if stable.all() else Fraction(0)
        size = instance.size
        return Facts(
            margin_above=whole, stable=stable[:size], fragile=fragile[:size], moves_at_least=int(moved.sum())
        )

    def _witnessed(self, witness: Fields, stable: Array, gamma: Fraction) -> tuple[Array, Array]:
        """Labels, and the vertices on which some optimum of the witness's perturbation has them."""
        instance, labels = self.instance, self.labels.copy()
        vertices = witness.indices("vertices", (None,), len(labels))
        require(not stable[vertices].any(), "a witness moves a stable vertex")
        labels[vertices] = witness.indices("labels", (len(vertices),), instance.k)
        raised = np.zeros(len(self.cut), bool)
        raised[witness.indices("raised", (None,), len(raised))] = True
        weights = corner(instance, raised, gamma)
        if "possible" in witness:
            return labels, holding(instance, labels, stable, weights, weights, 0, witness)
        gap, _, unit = gap_by_flows(instance, labels, stable, weights, witness)
        require(gap * unit < weights.unit, "a witness is not shown optimal")
        return labels, ~stable


def rival_ratio(instance: Any, cut: Array, other: Array) -> Ratio:
    """The least factor at which the other cut ties or wins; below 1 if it wins anyway."""
    gained = cut & ~other
    loss = instance.low.total(other & ~cut) - instance.high.total(gained & instance.held)
    gain = instance.high.total(gained & ~instance.held)
    if gain == 0:
        return math.inf if loss > 0 else Fraction(loss == 0)
    return max(loss / gain, Fraction(0))
