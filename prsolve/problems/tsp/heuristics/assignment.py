"""The assignment relaxation of one-way distances: its duals pick neighbours, and its cycles make a first tour."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array

_MAX_PASSES = 60


class Assignment(NamedTuple):
    following: Array
    """Each stop's next one. They form cycles."""
    leaving: Array
    entering: Array
    """The duals of each stop's exit and entrance."""


def assignment(lengths: Array) -> Assignment:
    """`lengths` has a row per exit and a column per entrance, and a prohibitive diagonal."""
    from scipy.optimize import linear_sum_assignment

    stops, following = linear_sum_assignment(lengths)
    extra, entering = lengths - lengths[stops, following, None], np.zeros(len(stops))
    changed = stops
    for _ in range(_MAX_PASSES):  # Bellman and Ford, over the exits whose dual has changed
        lower = (extra[changed] + entering[following[changed], None]).min(axis=0)
        fell = lower < entering - 1e-12 * np.abs(entering)
        entering[fell] = lower[fell]
        if not len(changed := np.flatnonzero(fell[following])):
            break
    return Assignment(following, lengths[stops, following] - entering[following], entering)


def patched(lengths: Array, following: Array) -> Array:
    """The stops in order, after joining each cycle to the largest by the cheapest exchange (Karp, 1979)."""
    following, seen, cycles = following.copy(), np.zeros(len(following), bool), []
    for stop in range(len(following)):
        if not seen[stop]:
            cycles.append(_cycle(following, stop))
            seen[cycles[-1]] = True
    joined, *rest = sorted(cycles, key=len, reverse=True)
    for cycle in rest:
        one, other = joined[:, None], cycle
        added = lengths[one, following[other]] + lengths[other, following[one]]
        change = added - lengths[one, following[one]] - lengths[other, following[other]]
        row, column = np.unravel_index(change.argmin(), change.shape)
        pair = [joined[row], cycle[column]]
        following[pair] = following[pair[::-1]]
        joined = np.r_[joined, cycle]
    return _cycle(following, 0)


def _cycle(following: Array, start: int) -> Array:
    stops = [start]
    while (stop := int(following[stops[-1]])) != start:
        stops.append(stop)
    return np.array(stops)
