"""Multipliers for degrees, subtour cuts and combs bound every tour that keeps to some edges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.lengths import MAX_WEIGHT, Weights, following_in, in_tour
from prsolve.core.numbers import Array, magnitude

_LIMB = 28
Cut = Array
"""Rows of flags, a row for each set of cities: one set, or a comb's handle and then its teeth."""


class Dual(NamedTuple):
    potentials: Array
    cuts: Array
    multipliers: Array
    """For those cuts."""
    penalties: Array
    """For the first listed tours, with each of which any other tour shares at most n - 2 edges."""
    ray: bool
    """Whether it shows that there is no tour at all, whatever the weights."""


def is_valid(cut: Cut) -> bool:
    handle, teeth = cut[0], cut[1:]
    if not len(teeth):
        return bool(handle.any() and not handle.all())
    straddling = (teeth & handle).any(axis=1) & (teeth & ~handle).any(axis=1)
    return bool(len(teeth) >= 3 and len(teeth) % 2 and straddling.all() and teeth.sum(axis=0).max() == 1)


def least_crossings(cut: Cut) -> int:
    """How often every tour crosses the borders of the cut's sets."""
    return 2 if len(cut) == 1 else 3 * len(cut) - 2


def in_range(dual: Dual, cuts: Sequence[Cut]) -> bool:
    """Whether its reduced weights stay within 64 bits."""
    amounts = np.r_[dual.multipliers, dual.penalties]
    counts = [*(len(cuts[cut]) for cut in dual.cuts), *[1] * len(dual.penalties)]
    total = sum(amount * count for amount, count in zip(amounts.tolist(), counts))
    return (
        magnitude(dual.potentials) <= MAX_WEIGHT and amounts.min(initial=0) >= 0 and total <= 4 * MAX_WEIGHT
    )


class Edges:
    """The edges that a tour lighter than the target may still use; `forced` marks those that it must."""

    def __init__(self, weights: Weights) -> None:
        self.size = len(weights.tour)
        self.tails, self.heads = np.triu_indices(self.size, 1)
        if (missing := weights.instance.missing) is not None:
            self.tails, self.heads = np.nonzero(np.triu(~missing, 1))
        batches = (
            np.array_split(end, 1 + len(end) * (weights.instance.points.shape[1] + 1) // 2**18)
            for end in (self.tails, self.heads)
        )
        self.weights = np.concatenate([weights.between(*batch) for batch in zip(*batches)])
        self.keys = self.tails * self.size + self.heads
        self.forced = np.zeros(len(self.keys), bool)
        self.forced[self.find(*weights.instance.fixed_edges.T)] = True

    def find(self, tails: Array, heads: Array) -> Array:
        """Each edge's position, or -1 if it is gone."""
        keys = np.minimum(tails, heads) * self.size + np.maximum(tails, heads)
        found = np.searchsorted(self.keys, keys)
        present = found < len(self.keys)
        present[present] = self.keys[found[present]] == keys[present]
        return np.where(present, found, -1)

    def price(
        self, dual: Dual, cuts: Sequence[Cut], tours: Sequence[Array], low: Array, high: Array
    ) -> tuple[int, Array]:
        """A bound on the unlisted tours with the `low` edges and only `high` ones, and the reduced weights."""
        used = [cuts[cut] for cut in dual.cuts]
        reduced = (
            (0 if dual.ray else self.weights) - dual.potentials[self.tails] - dual.potentials[self.heads]
        )
        if used:
            reduced -= self._crossings(np.concatenate(used), dual.multipliers.repeat(list(map(len, used))))
        bound = 2 * integer_sum(dual.potentials)
        bound += sum(least_crossings(cut) * amount for cut, amount in zip(used, dual.multipliers.tolist()))
        for tour, penalty in zip(tours, dual.penalties.tolist()):
            if penalty:
                reduced[in_tour(following_in(tour), self.tails, self.heads)] += penalty
                bound -= penalty * (self.size - 2)
        return bound + integer_sum(reduced[low | (high & (reduced < 0))]), reduced

    def _crossings(self, sets: Array, amounts: Array) -> Array:
        """For each edge, the amounts of the sets that it leaves. In two limbs, floats add them exactly."""
        limbs = np.c_[amounts >> _LIMB, amounts & (2**_LIMB - 1)].astype(np.float64)
        if len(self.keys) <= 15 * self.size:
            members = np.ascontiguousarray(sets.T)
            batches = zip(
                *(np.array_split(end, 1 + len(end) * len(sets) // 2**17) for end in (self.tails, self.heads))
            )
            upper, lower = np.concatenate(
                [(members[one] ^ members[other]) @ limbs for one, other in batches]
            ).T
        else:
            flags = sets.astype(np.float64)
            leaving = (((flags.T * limb) @ (1 - flags)) for limb in limbs.T)
            upper, lower = (each[self.tails, self.heads] + each[self.heads, self.tails] for each in leaving)
        return (upper.astype(np.int64) << _LIMB) + lower.astype(np.int64)

    def reduce(self, gap: int, reduced: Array) -> Array:
        """Drop the edges whose use, and force those whose absence, would cost the gap. Return which are kept."""
        gap = min(gap, 2**62)
        kept = self.forced | (reduced < gap)
        self.forced = (self.forced | (reduced <= -gap))[kept]
        self.tails, self.heads = self.tails[kept], self.heads[kept]
        self.weights, self.keys = self.weights[kept], self.keys[kept]
        return kept
