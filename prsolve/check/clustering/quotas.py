"""Quotas on where the means of a partition lie, and the partitions that prices and tolls cannot rule out.

Each quota has a toll τ ≥ 0, which a centre earns by lying on the quota's side. Let a cluster's value be its tolls
plus Σ w·(λ - |p - mean|²) over its points, and let M be at least every value. A partition that meets the quotas
then costs at least Σ w·λ + Σ τ·quota - k·M, plus what each of its clusters falls short of M.
"""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import require
from prsolve.check.clustering.savings import Boxes, Savings, half_widths
from prsolve.check.rounding import EPSILON
from prsolve.core.numbers import Array

_MAX_SUBSETS = 4096
_WORK_PER_STEP, _WORK_PER_PARTITION = 2000, 200_000


class Quotas(NamedTuple):
    """At least `counts` means lie inside each box, or else outside it. A box lacks its upper faces."""

    boxes: Array
    """By quota, corner and axis."""
    inside: Array
    counts: Array

    @classmethod
    def none(cls, dimensions: int) -> "Quotas":
        return cls(np.zeros((0, 2, dimensions)), np.zeros(0, bool), np.zeros(0, np.int64))

    def child(self, box: Array, count: int, k: int, side: int) -> "Quotas":
        """Side 0 has at most so many means in the box, and side 1 has more."""
        added = box, bool(side), count + 1 if side else k - count
        return Quotas._make(np.concatenate([old, [new]]) for old, new in zip(self, added))

    def met(self, low: Array, high: Array) -> tuple[Array, Array]:
        """For each quota and box, whose corners are columns: whether all of it counts, and whether some may."""
        start, end, inside = self.boxes[:, 0, :, None], self.boxes[:, 1, :, None], self.inside[:, None]
        within = ((start <= low) & (high <= end)).all(axis=1)
        apart = ((high <= start) | (end <= low)).any(axis=1)
        return np.where(inside, within, apart), ~np.where(inside, apart, within)


class Tolled(Savings):
    def __init__(self, points: Array, weights: Array, prices: Array, quotas: Quotas, tolls: Array) -> None:
        super().__init__(points, weights, prices)
        self.quotas, self.tolls, self.borders = quotas, tolls, np.vstack([*quotas.boxes, points[:0]])
        self.total, self.is_plain = self.total + float(tolls @ quotas.counts), not len(tolls)

    def surcharges(self, boxes: Boxes, tops: Array, bends: Array) -> tuple[Array, Array]:
        surely, possibly = self.quotas.met(boxes.low, boxes.high)
        return self.tolls @ surely, self.tolls @ possibly

    def _clusters(self, floor: float, room: float) -> dict[int, float]:
        """Every cluster whose value may reach the floor, as a set of bits, and a bound on that value."""
        found: dict[int, float] = {}
        peaks: list[tuple[Array, Array, float, float]] = []
        for boxes, bounds, values, tolls, _, _, unfinished in self.searched():
            final = (bounds - values <= room) | (
                (boxes.counts <= 3) & (bounds <= floor + room) & np.equal(*tolls)
            )
            unfinished[:], high = ~(bounds < floor) & ~final, ~(bounds < floor) & final
            peaks += zip(boxes.low.T[high], boxes.high.T[high], bounds[high] - floor, tolls[1][high])
        for low, high, spare, toll in peaks:
            middle, weights = (low + high) / 2, self.weights
            offsets, half = self.axes.T - middle, half_widths(low, middle, high)
            least = self.prices - np.square(np.abs(offsets) + half).sum(axis=1)
            most = self.prices - np.square(np.maximum(np.abs(offsets) - half, 0)).sum(axis=1)
            # With its mean in this box, a cluster loses this much by not treating a point as ρ does.
            losses = weights * np.maximum(np.maximum(least, -most), 0)
            near = np.flatnonzero((most > 0) | (losses <= spare))
            members, lost = (least > 0)[None, near], np.zeros(1)
            for place in np.flatnonzero(losses[near] <= spare):
                cheap = lost + losses[near[place]] <= spare
                members = np.vstack([members, members[cheap] ^ (np.arange(len(near)) == place)])
                lost = np.r_[lost, lost[cheap] + losses[near[place]]]
                require(len(lost) <= _MAX_SUBSETS, "there are too many clusters to list")
            self.spend(4 * offsets.size + members.size + _WORK_PER_STEP * (len(lost) + 2))
            shares = members * weights[near]
            mass, pull = shares.sum(axis=1, keepdims=True), shares @ offsets[near]
            best = np.clip(pull / np.maximum(mass, 1e-300), -half, half)
            values = shares @ (self.prices[near] - np.square(offsets[near]).sum(axis=1) * (1 - 1e-11))
            values += ((2 * pull - mass * best) * best).sum(axis=1) + toll + self.rounding
            for row in np.flatnonzero(~(values < floor) & members.any(axis=1)):
                bits = sum(1 << point for point in near[members[row]].tolist())
                found[bits] = max(found.get(bits, floor), values[row])
        return found

    def partitions(self, k: int, ceiling: float, room: float) -> Iterator[Array]:
        """The labels of every partition whose k clusters fall short of the ceiling by at most the room in all."""
        # The evidence can set the ceiling so far above the prices that its rounding outweighs theirs.
        size, room = len(self.prices), room + 4 * k * k * EPSILON * ceiling
        listed = [
            (bits, max(ceiling - value, 0)) for bits, value in self._clusters(ceiling - room, room).items()
        ]
        waiting: list[tuple[tuple[int, ...], int, float, list[tuple[int, float]]]] = [((), 0, room, listed)]
        while waiting:
            chosen, covered, left, listed = waiting.pop()
            self.spend(_WORK_PER_STEP // 4 + 5 * len(listed))
            listed = [each for each in listed if each[1] <= left and not each[0] & covered]
            if reduce(or_, (bits for bits, _ in listed), covered).bit_count() < size:
                continue
            if len(chosen) < k:
                first = ~covered & (covered + 1)
                waiting += [
                    ((*chosen, bits), covered | bits, left - lost, listed)
                    for bits, lost in listed
                    if bits & first
                ]
            elif covered.bit_count() == size:
                self.spend(_WORK_PER_PARTITION)
                rows = np.array([list(bits.to_bytes(size // 8 + 1, "little")) for bits in chosen], np.uint8)
                yield np.unpackbits(rows, axis=1, count=size, bitorder="little").argmax(axis=0)
