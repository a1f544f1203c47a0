"""Perturbed weights, and the enumeration of small instances."""

from fractions import Fraction

import numpy as np

from prsolve.check.multiway.view import MultiwayView
from prsolve.core.numbers import Array, Rationals, joined

MAX_ENUMERATED = 2_000_000
"""The limit on labellings times edges."""


def worst_case(instance: MultiwayView, cut: Array, factor: Fraction) -> Rationals:
    """From 1 up, the perturbation that is hardest on a cut; below 1, the kindest one by 1 / factor."""
    if factor == 1 and not instance.has_ranges:
        return instance.weights
    raised = (cut if factor >= 1 else ~cut) & ~instance.held
    top = Rationals(np.where(raised, instance.high.units, 0), instance.high.unit * max(factor, 1 / factor))
    top, bottom = joined(top, Rationals(np.where(raised, 0, instance.low.units), instance.low.unit))
    return Rationals.reduced(top.units + bottom.units, top.unit)


def can_enumerate(instance: MultiwayView) -> bool:
    free = int((instance.pinned < 0).sum())
    return free < 64 and instance.k**free * (len(instance.tails) + free + instance.k) <= MAX_ENUMERATED


def enumerate_cuts(instance: MultiwayView, weights: Rationals) -> tuple[Array, Array]:
    """Every labelling, a column each, and its cost in the weights' units."""
    free = np.flatnonzero(instance.pinned < 0)
    count = instance.k ** len(free)
    labellings = np.repeat(instance.pinned[:, None], count, axis=1)
    labellings[free] = np.arange(count) // instance.k ** np.arange(len(free))[:, None] % instance.k
    return labellings, weights.units @ (labellings[instance.tails] != labellings[instance.heads])
