"""Edge assembly crossover (Nagata and Kobayashi, 1997): a tour takes over the better parts of another.

The edges that only one of two tours has fall into cycles that alternate between the tours. Switching one
such cycle leaves every city with two edges, perhaps in several subtours, which 2-opt moves then join.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.casts import index, wide
from prsolve.kernels.jit import kernel
from prsolve.kernels.union_find import root_of
from prsolve.problems.tsp.arrays import Candidates, Geometry, length
from prsolve.problems.tsp.heuristics.tours import Tour, draw, wrapped

_MAX_CYCLE_LENGTH = 2000
_ROOM = 3 * _MAX_CYCLE_LENGTH
_STAMP, _EFFORT = range(2)
_MAX_EFFORT = 40_000_000
"""Cities and neighbours visited in one crossing, which keeps it near a tenth of a second."""


class Scratch(NamedTuple):
    spare: Array
    """For each city and each of the two tours, the edges that no cycle has used yet."""
    seen_at: Array
    """For each city, where the walk has passed it at an even and at an odd step."""
    walk: Array
    cycles: Array
    starts: Array
    """Cycle c is `cycles[starts[c] : starts[c + 1]]`; its first edge, and every other one, is our own."""
    ranking: Array
    cuts: Array
    """The places after which a cycle cuts the tour into stretches."""
    leaders: Array
    sizes: Array
    """The subtour of each stretch, and the cities in each subtour."""
    inside: Array
    changes: Array
    """Rows of a city, the neighbour it loses and the one it gets."""
    counts: Array
    random: Array


def scratch(size: int) -> Scratch:
    return Scratch(  # type: ignore[call-arg]
        np.empty((size, 2, 2), np.int32),
        np.full((size, 2), -1, np.int32),
        *(np.empty(2 * size + 2, np.int32) for _ in range(4)),
        *(np.empty(_MAX_CYCLE_LENGTH, np.int32) for _ in range(3)),
        np.zeros(size, np.int64),
        np.empty((_ROOM, 3), np.int32),
        np.zeros(2, np.int64),
        np.zeros(1, np.uint64),
    )


def links_of(order: Array) -> Array:
    links = np.empty((len(order), 2), np.int32)
    links[order, 0], links[order, 1] = np.roll(order, 1), np.roll(order, -1)
    return links


@kernel(_nrt=False, forceinline=True)
def _replace(pair: Array, row: int, old: int, new: int) -> None:
    pair[row, index(pair[row, 0] != old)] = new


@kernel(_nrt=False)
def _alternating_cycles(own: Array, other: Array, work: Scratch) -> int:
    spare, seen_at, walk = work.spare, work.seen_at, work.walk
    differing = 0
    for city in range(len(own)):
        a, b, c, d = own[city, 0], own[city, 1], other[city, 0], other[city, 1]
        has_a, has_b = (a == c) | (a == d), (b == c) | (b == d)
        if not (has_a & has_b):
            spare[city, 0, 0], spare[city, 0, 1] = -1 if has_a else a, -1 if has_b else b
            spare[city, 1, 0] = -1 if c in (a, b) else c
            spare[city, 1, 1] = -1 if d in (a, b) else d
            work.ranking[differing] = city
            differing += 1
    count = filled = work.starts[0] = 0
    for turn in range(differing):
        pick = turn + draw(work.random, differing - turn)
        city, work.ranking[pick] = work.ranking[pick], work.ranking[turn]
        step, walk[0], seen_at[city, 0] = 0, city, 0
        while step or max(spare[city, 0, 0], spare[city, 0, 1]) >= 0:
            whose = step & 1
            side = int(spare[city, whose, 0] < 0)
            if not side and spare[city, whose, 1] >= 0:
                side = draw(work.random, 2)
            following, spare[city, whose, side] = spare[city, whose, side], -1
            spare[following, whose, int(spare[following, whose, 0] != city)] = -1
            city, step = following, step + 1
            walk[step], earlier = city, wide(seen_at[city, step & 1])
            if earlier < 0:
                seen_at[city, step & 1] = step
                continue
            for position in range(earlier + 1, step):
                seen_at[walk[position], position & 1] = -1
            if step - earlier <= _MAX_CYCLE_LENGTH:
                for position in range(earlier, step):
                    work.cycles[filled] = walk[position + (earlier & 1)]
                    filled += 1
                count += 1
                work.starts[count] = filled
            step = earlier
        seen_at[city, 0] = -1
    return count


@kernel(_nrt=False, forceinline=True)
def _stretch_of(cuts: Array, count: int, place: int) -> int:
    """Stretch s ends at `cuts[s]`; the first one begins after the last cut."""
    low, high = 0, count
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if cuts[middle] < place else (low, middle)
    return 0 if low == count else low


@kernel(_nrt=False)
def _unite(tour: Tour, work: Scratch, stretches: int, one: int, other: int) -> None:
    first = root_of(work.leaders, _stretch_of(work.cuts, stretches, tour.place[one]))
    second = root_of(work.leaders, _stretch_of(work.cuts, stretches, tour.place[other]))
    if first != second:
        work.leaders[first] = second
        work.sizes[second] += work.sizes[first]


@kernel(_nrt=False, forceinline=True)
def _change(links: Array, work: Scratch, row: int, city: int, old: int, new: int) -> int:
    work.changes[row, 0], work.changes[row, 1], work.changes[row, 2] = city, old, new
    _replace(links, city, old, new)
    return row + 1


@kernel(_nrt=False)
def _switch(tour: Tour, links: Array, work: Scratch, cycle: int) -> int:
    """Change the links by a cycle and find its subtours. Return the changes, or 0 if it no longer fits."""
    size, start = len(links), work.starts[cycle]
    cities, cuts, stretches = work.cycles, work.cuts, (work.starts[cycle + 1] - start) // 2
    count = 2 * stretches
    for edge in range(stretches):
        one, other = cities[start + 2 * edge], cities[start + 2 * edge + 1]
        entering = cities[start + wrapped(2 * edge + 2, count)]
        if (links[one, 0] != other and links[one, 1] != other) or entering in (
            links[other, 0],
            links[other, 1],
        ):
            return 0
        cut = tour.place[one if wrapped(tour.place[one] + 1, size) == tour.place[other] else other]
        slot = edge
        while slot and cuts[slot - 1] > cut:
            cuts[slot] = cuts[slot - 1]
            slot -= 1
        cuts[slot] = cut
    for stretch in range(stretches):
        work.leaders[stretch] = stretch
        work.sizes[stretch] = wrapped(cuts[stretch] - cuts[wrapped(stretch - 1, stretches)], size)
    for step in range(count):
        side = -1 if step & 1 else 1
        city, new = cities[start + step], cities[start + wrapped(step - side, count)]
        _change(links, work, step, city, cities[start + step + side], new)
        if step & 1:
            _unite(tour, work, stretches, wide(city), wide(new))
    return count


@kernel(_nrt=False)
def _join_subtours(
    geometry: Geometry, near: Candidates, tour: Tour, links: Array, work: Scratch, changed: int
) -> int:
    """The smallest first, each by its cheapest 2-opt move. Return the changes, negated if it fails."""
    size, stretches = len(links), changed // 2
    while True:
        smallest = root_of(work.leaders, wide(0))
        for stretch in range(stretches):
            if work.leaders[stretch] == stretch and work.sizes[stretch] < work.sizes[smallest]:
                smallest = stretch
        if work.sizes[smallest] == size:
            return changed
        work.counts[_STAMP] += 1
        stamp, members = work.counts[_STAMP], 0
        for stretch in range(stretches):
            if root_of(work.leaders, stretch) == smallest:
                before = work.cuts[wrapped(stretch - 1, stretches)]
                for ahead in range(wrapped(work.cuts[stretch] - before, size)):
                    city = tour.order[wrapped(before + ahead + 1, size)]
                    work.inside[city], work.walk[members] = stamp, city
                    members += 1
        work.counts[_EFFORT] += members * near.cities.shape[1] + stretches
        least, move = _cheapest_join(geometry, near, links, work, stamp, members)
        if least == np.inf:
            return -changed
        for corner in range(4):
            changed = _change(links, work, changed, move[corner], move[corner ^ 1], move[corner ^ 2])
        _unite(tour, work, stretches, move[0], move[2])


@kernel(_nrt=False, forceinline=True)
def _cheapest_join(
    geometry: Geometry, near: Candidates, links: Array, work: Scratch, stamp: int, members: int
) -> tuple[float, tuple[int, int, int, int]]:
    """The 2-opt move that trades a-b inside the stamped subtour and c-d outside it for a-c and b-d."""
    least, move = np.inf, (0, 0, 0, 0)
    for member in range(members):
        a = index(work.walk[member])
        longest = -np.inf
        for slot in range(near.cities.shape[1]):
            c, entering = index(near.cities[a, slot]), near.lengths[a, slot]
            if work.inside[c] == stamp:
                continue
            if longest == -np.inf:
                longest = max(
                    length(geometry, a, index(links[a, 0])),
                    length(geometry, a, index(links[a, 1])),
                )
            if 2 * (entering - longest) >= least:
                break
            for sides in range(4):
                b, d = index(links[a, sides & 1]), index(links[c, sides >> 1])
                cost = entering + length(geometry, b, d) - length(geometry, a, b) - length(geometry, c, d)
                if cost < least:
                    least, move = cost, (wide(a), wide(b), wide(c), wide(d))
    return least, move


@kernel(_nrt=False)
def _renumber(tour: Tour, links: Array, changes: Array, count: int) -> int:
    """Bring the order in line with the links; return how many places that took."""
    size, first = len(links), tour.place[changes[0, 0]]
    low, high = 0, 0
    for row in range(count):
        offset = wrapped(tour.place[changes[row, 0]] - first + size // 2, size) - size // 2
        low, high = min(low, offset), max(high, offset)
    place = wrapped(first + low, size)
    previous, city = tour.order[wrapped(place - 1, size)], tour.order[place]
    if high - low + 1 == size:
        previous = links[city, 0]
    for _ in range(high - low + 1):
        tour.order[place], tour.place[city] = city, place
        previous, city = city, links[index(city), 0] + links[index(city), 1] - previous
        place = wrapped(place + 1, size)
    return high - low


@kernel(_nrt=False)
def cross(
    geometry: Geometry,
    near: Candidates,
    tour: Tour,
    links: Array,
    donor: Array,
    work: Scratch,
) -> float:
    """Switch, in a random order, each cycle that shortens the tour. Return the gain."""
    count, total = _alternating_cycles(links, donor, work), 0.0
    for turn in range(count):
        pick = draw(work.random, turn + 1)
        work.ranking[turn] = work.ranking[pick]
        work.ranking[pick] = turn
    changes, work.counts[_EFFORT] = work.changes, 0
    for turn in range(count):
        changed = _switch(tour, links, work, wide(work.ranking[turn]))
        changed = _join_subtours(geometry, near, tour, links, work, changed) if changed else 0
        lost = got = 0.0
        for row in range(changed):
            lost += length(geometry, index(changes[row, 0]), index(changes[row, 1]))
            got += length(geometry, index(changes[row, 0]), index(changes[row, 2]))
        if lost - got > 2.0**-40 * abs(lost):
            work.counts[_EFFORT] += _renumber(tour, links, changes, changed)
            total += (lost - got) / 2
        else:
            for row in range(abs(changed) - 1, -1, -1):
                _replace(links, changes[row, 0], changes[row, 2], changes[row, 1])
        if work.counts[_EFFORT] > _MAX_EFFORT:
            break
    return total
