"""Checks for multiway cut, in integer arithmetic. docs/certificates.md states each rule."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.facts import Facts
from prsolve.core.errors import Refused
from prsolve.core.numbers import INT64_ROOM, Array, Ratio, Rationals, joined, magnitude, narrowed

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


@dataclass(frozen=True)
class _Balance:
    """What flows say about a labelling, in their own unit."""

    slack: Array
    """Per vertex inside, the least height of another label, less the height of its own."""
    loose: int
    """What the flows fail to charge to the cut edges."""

    @property
    def gap(self) -> int:
        return self.loose - int(self.slack[self.slack < 0].sum())

    def holds(self, least_slack: int) -> bool:
        return self.loose == 0 and bool((self.slack >= least_slack).all())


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

    def _balance(
        self, proof: Fields, labels: Array, fixed: Array, inside: Array, low: Rationals, high: Rationals
    ) -> _Balance:
        """Flows run on the edges within `inside`; `fixed` vertices keep their labels; the rest is unknown."""
        tails, heads, k = self.instance.tails, self.instance.heads, self.instance.k
        unit = proof.fraction("unit")
        require(unit > 0, "the unit is not positive")
        in_tail, in_head = inside[tails], inside[heads]
        inner = np.flatnonzero(in_tail & in_head)
        flows = proof.integers("flows", (k, len(inner)))
        used = np.flatnonzero(in_tail | in_head)
        cautious = self._cut(labels) | ~((in_tail | fixed[tails]) & (in_head | fixed[heads]))
        up, down = used[cautious[used]], used[~cautious[used]]
        parts = high[up].ceil(unit), low[down].floor(unit)
        exact_type: type = np.int64 if sum(int(part.sum()) for part in parts) < INT64_ROOM // 2 else object
        weights = np.zeros(len(tails), exact_type)
        weights[up], weights[down] = parts
        capacity = weights[inner]
        require(flows.min(initial=0) >= 0 and (flows <= capacity).all(), "a flow exceeds its edge's weight")
        flows = flows.astype(exact_type, copy=False)

        heights = np.zeros((k, len(labels)), exact_type)
        inner_tails, inner_heads = tails[inner], heads[inner]
        for height, flow in zip(heights, flows):
            np.add.at(height, inner_tails, flow)
            np.subtract.at(height, inner_heads, flow)
        for here, there, leaving in ((tails, heads, in_tail & ~in_head), (heads, tails, in_head & ~in_tail)):
            vertex, other, weight = here[leaving], there[leaving], weights[leaving]
            label = np.where(fixed[other], labels[other], labels[vertex])
            np.add.at(
                heights.reshape(-1), label * len(labels) + vertex, np.where(fixed[other], -weight, weight)
            )
        everyone = np.arange(len(labels))
        own = heights[labels, everyone]
        heights[labels, everyone] = heights[labels - 1, everyone]  # so that only other labels count
        slack = heights.min(axis=0) - own
        crossing = np.flatnonzero(cautious[inner])
        charged = (
            flows[labels[inner_tails[crossing]], crossing] - flows[labels[inner_heads[crossing]], crossing]
        )
        return _Balance(narrowed(slack[inside]), int((capacity[crossing] - charged).sum()))

    def _least_cost(self, proof: Fields, weights: Rationals) -> tuple[Fraction, bool]:
        """A lower bound on every cut under these weights, and whether S is proven the only best one."""
        if "flows" not in proof:
            require(can_enumerate(self.instance), "the instance is too large to enumerate")
            costs = enumerate_cuts(self.instance, weights)[1]
            return int(costs.min()) * weights.unit, (costs <= weights.units[self.cut].sum()).sum() == 1
        balance = self._balance(proof, self.labels, self.pinned, ~self.pinned, weights, weights)
        bound = weights.total(self.cut) - balance.gap * proof.fraction("unit")
        return max(math.ceil(bound / weights.unit), 0) * weights.unit, balance.holds(1)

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
        stable = self.pinned | self._partial(evidence, self.labels, self.pinned, instance.low, top, 1)
        seen, fragile, moved = np.where(stable, self.labels, -1), np.zeros(len(stable), bool), 0
        for witness in evidence.parts("witnesses"):
            labels = self._labelling(witness)
            require((labels == self.labels)[stable].all(), "a witness moves a stable vertex")
            raised = np.zeros(len(self.cut), bool)
            raised[witness.indices("raised", (None,), len(raised))] = True
            weights = corner(instance, raised, gamma)
            proven = self._partial(witness, labels, stable, weights, weights, 0)
            fragile |= proven & (seen >= 0) & (seen != labels)
            seen = np.where(proven, labels, seen)
            moved = max(moved, int((proven & (labels != self.labels)).sum()))
        whole = gamma if stable.all() else Fraction(0)
        size = instance.size
        return Facts(margin_above=whole, stable=stable[:size], fragile=fragile[:size], moves_at_least=moved)

    def _partial(
        self, proof: Fields, labels: Array, fixed: Array, low: Rationals, high: Rationals, least_slack: int
    ) -> Array:
        """The vertices that take these labels in every optimum (slack 1) or in some optimum (slack 0)."""
        inside = np.zeros(len(labels), bool)
        inside[proof.indices("vertices", (None,), len(labels))] = True
        require(not (inside & fixed).any(), "a fixed vertex is listed")
        require(
            self._balance(proof, labels, fixed, inside, low, high).holds(least_slack), "a vertex can move"
        )
        return inside


def rival_ratio(instance: Any, cut: Array, other: Array) -> Ratio:
    """The least factor at which the other cut ties or wins; below 1 if it wins anyway."""
    gained = cut & ~other
    loss = instance.low.total(other & ~cut) - instance.high.total(gained & instance.held)
    gain = instance.high.total(gained & ~instance.held)
    if gain == 0:
        return math.inf if loss > 0 else Fraction(loss == 0)
    return max(loss / gain, Fraction(0))
