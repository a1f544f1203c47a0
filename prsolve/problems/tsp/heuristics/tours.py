"""A tour as an array, with each city's place in it."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.casts import index, wide
from prsolve.kernels.jit import kernel


class Tour(NamedTuple):
    order: Array
    place: Array


def tour_of(order: Array) -> Tour:
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order))
    return Tour(order.astype(np.int32), place)


@kernel(_nrt=False, forceinline=True)
def wrapped(place: int, size: int) -> int:
    """For a place less than one lap out of range."""
    return place + size if place < 0 else place - size if place >= size else place


@kernel(_nrt=False, forceinline=True)
def beside(tour: Tour, city: int, direction: int) -> int:
    return wide(tour.order[index(wrapped(tour.place[index(city)] + direction, len(tour.order)))])


@kernel(_nrt=False)
def reverse(tour: Tour, first: int, count: int) -> None:
    """Reverse `count` places from `first`, which may run past the end."""
    order, place, size = tour.order, tour.place, len(tour.order)
    last, swaps = wrapped(first + count - 1, size), count // 2
    while swaps > 0:
        stretch = min(swaps, size - first, last + 1)
        for step in range(stretch):
            left, right = index(first + step), index(last - step)
            one, other = order[left], order[right]
            order[left], order[right] = other, one
            place[index(one)], place[index(other)] = right, left
        first, last, swaps = wrapped(first + stretch, size), wrapped(last - stretch, size), swaps - stretch


@kernel(_nrt=False, forceinline=True)
def draw(state: Array, count: int) -> int:
    """A number below `count`, from a linear congruential generator's upper bits."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return wide((state[0] >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))


def random_state(rng: np.random.Generator) -> Array:
    return rng.integers(2**63, size=1, dtype=np.uint64)
