"""The pivot rule that takes exponentially many 2-opt steps on `two-opt-exponential`.

The cities come in gadgets of eight, the largest first, and a gadget has two blocks A, B, C, D. A block is long in the
order A C B D and short in the order A B C D. Seven improving steps shorten a long block while they lengthen both
blocks of the next gadget, which then has to do the same twice (Englert, Röglin and Vöcking, 2014).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.problems.tsp.instance import Tsp

MAX_GADGETS = 30
LONG = (0, 2, 1, 3, 4, 6, 5, 7)
"""The first gadget is numbered in this order, so that the cities in order are the start."""
_RESET = (
    *((0, 2, 10, 11), (9, 8, 3, 1), (9, 3, 6, 7), (5, 4, 2, 11)),
    *((0, 10, 1, 8), (6, 9, 4, 11), (2, 5, 3, 7)),
)
"""Over a block's cities and then the next gadget's. A step a, b, c, d trades ab and cd for ac and bd."""
_SHORTEN = ((0, 2, 1, 3),)


class Step(NamedTuple):
    cities: tuple[int, int, int, int]
    gain: float
    order: list[int]
    """The tour after it."""


def gadget_steps(instance: Tsp, start: Array) -> Iterator[Step]:
    """Where noise has spoilt one of the seven steps, the block is shortened in one, and the next gadget rests."""
    count, rest = divmod(instance.size, 8)
    if rest or count > MAX_GADGETS or not instance.is_plain_tour:
        raise InputError("pivot=gadgets is for the family two-opt-exponential")
    cities = np.arange(instance.size)
    lengths, numbers = instance.lengths(cities[:, None], cities).tolist(), [*LONG, *range(8, instance.size)]
    order: list[int] = start.tolist()

    def unwind(gadget: int) -> Iterator[Step]:
        nonlocal order
        following = numbers[8 * gadget + 8 : 8 * gadget + 16]
        for first in (8 * gadget, 8 * gadget + 4):
            own = numbers[first : first + 4] + following
            reset = _tried(_RESET, own, order, lengths) if following else []
            for step in reset or _tried(_SHORTEN, own, order, lengths):
                order = step.order
                yield step
            if reset:
                yield from unwind(gadget + 1)

    return unwind(0)


def _tried(
    script: tuple[tuple[int, ...], ...], cities: list[int], order: list[int], lengths: list[list[float]]
) -> list[Step]:
    """All the steps, or none if one of them is impossible or gains nothing."""
    steps = []
    for roles in script:
        a, b, c, d = (cities[role] for role in roles)
        order = order[(at := order.index(a)) :] + order[:at]
        if order[1] != b:
            order = [a, *order[:0:-1]]
        end = order.index(c)
        gain = (lengths[a][b] + lengths[c][d]) - (lengths[a][c] + lengths[b][d])
        if order[1] != b or order[end + 1 : end + 2] != [d] or gain <= 0:
            return []
        order = [a, *order[end:0:-1], *order[end + 1 :]]
        steps.append(Step((a, b, c, d), gain, order))
    return steps
