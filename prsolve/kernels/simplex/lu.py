"""A sparse LU factorisation (Markowitz, 1957), kept as one list of steps `x[target] -= factor * x[source]`.

Run forward, the steps solve with the matrix; run backward with their ends exchanged, with its transpose. Neither
loop has a branch, which at a few thousand rows is worth more than skipping zeros.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.casts import index, wide
from prsolve.kernels.jit import kernel

NO_ROOM = -1
_BUCKETS = 48
_THRESHOLD = 0.1
_ZERO = 1e-11
_ELBOW = 4


class Sparse(NamedTuple):
    """Compressed rows or columns."""

    first: Array
    places: Array
    values: Array


class Steps(NamedTuple):
    ends: Array
    """A source and a target for each."""
    factors: Array


class Active(NamedTuple):
    """What is left of the matrix. Lines 0 to m - 1 are its rows, and the next m its columns, which hold no values."""

    start: Array
    stop: Array
    limit: Array
    places: Array
    values: Array
    counts: Array
    """A column's entries, since its line may still list some that are gone. -1 once it is done."""
    queue: Array
    """Pairs of a column and a link, in stacks by count. Stale pairs are skipped."""
    tops: Array
    pivot_rows: Array
    pivot_columns: Array
    pivots: Array
    row_of: Array
    """Each column's pivot row, or -1 if it depends on the others."""
    spread: Array
    marks: Array
    hits: Array
    """The rows in which the pivot column has entries, whose values are in `amounts`."""
    amounts: Array


def active(size: int, room: int) -> Active:
    def whole(*shape: int) -> Array:
        return np.zeros(shape, np.int32)

    lines = whole(2 * size), whole(2 * size), whole(2 * size), whole(room), np.empty(room)
    pivots = whole(size), whole(size), np.empty(size), whole(size)
    queues = whole(size), whole(room, 2), whole(_BUCKETS + 2)
    return Active(*lines, *queues, *pivots, np.zeros(size), whole(size), whole(size), np.empty(size))


@kernel(forceinline=True)
def _enqueue(work: Active, column: int, bucket: int) -> None:
    """The last two of `tops` count the pairs and the entries in use. A full queue shows in `factorise`."""
    pair = work.tops[_BUCKETS] = min(work.tops[_BUCKETS] + 1, len(work.queue) - 1)
    work.queue[pair, 0], work.queue[pair, 1] = column, work.tops[min(bucket, _BUCKETS - 1)]
    work.tops[min(bucket, _BUCKETS - 1)] = pair


@kernel(forceinline=True)
def _append(work: Active, line: int, place: int, value: float) -> None:
    start, stop = work.start[line], work.stop[line]
    if stop == work.limit[line]:
        moved = work.tops[_BUCKETS + 1]
        work.tops[_BUCKETS + 1] = end = min(moved + 2 * (stop - start) + _ELBOW, len(work.places))
        if end == len(work.places):
            return
        for entry in range(stop - start):
            work.places[moved + entry] = work.places[start + entry]
            work.values[moved + entry] = work.values[start + entry]
        work.start[line], stop, work.limit[line] = moved, moved + stop - start, end
    work.places[stop], work.values[stop], work.stop[line] = place, value, stop + 1


@kernel
def _load(columns: Sparse, basis: Array, work: Active) -> None:
    size, used = len(basis), 0
    for line in range(2 * size):
        work.stop[line] = 0
    for bucket in range(_BUCKETS + 1):
        work.tops[bucket] = 0
    for column in range(size):
        first, last = columns.first[basis[column]], columns.first[basis[column] + 1]
        work.stop[size + column] = work.counts[column] = last - first
        work.row_of[column] = -1
        _enqueue(work, column, last - first)
        for entry in range(first, last):
            work.stop[columns.places[entry]] += 1
    for line in range(2 * size):
        work.start[line], used = used, used + work.stop[line] + _ELBOW
        work.stop[line], work.limit[line] = work.start[line], used
    work.tops[_BUCKETS + 1] = used
    for column in range(size):
        for entry in range(columns.first[basis[column]], columns.first[basis[column] + 1]):
            row = columns.places[entry]
            work.places[work.stop[row]], work.values[work.stop[row]] = column, columns.values[entry]
            work.places[work.stop[size + column]] = row
            work.stop[row] += 1
            work.stop[size + column] += 1


@kernel
def factorise(columns: Sparse, basis: Array, work: Active, steps: Steps) -> int:
    """Return the number of steps. In a solution, each column of the basis has the place of its pivot row."""
    _load(columns, basis, work)
    start, stop, _, places, values, counts, queue, tops = work[:8]
    size, done, made, bucket = len(basis), 0, 0, 0
    while bucket < _BUCKETS:
        if not tops[bucket]:
            bucket += 1
            continue
        column, tops[bucket] = queue[tops[bucket], 0], queue[tops[bucket], 1]
        if counts[column] < 0 or (bucket and min(counts[column], _BUCKETS - 1) != bucket):
            continue
        counts[column], found, largest, bucket = -1, 0, 0.0, 0
        for row in places[start[size + column] : stop[size + column]]:
            for entry in range(index(start[row]), index(stop[row] if work.limit[row] else 0)):
                if places[entry] == column:
                    work.hits[found] = row
                    work.amounts[found] = values[entry]
                    largest = max(largest, abs(values[entry]))
                    found, stop[row] = found + 1, stop[row] - 1
                    places[entry], values[entry] = places[stop[row]], values[stop[row]]
                    break
        if largest < 1e-8:
            continue
        chosen, least = 0, np.inf
        for hit in range(found):
            length = stop[work.hits[hit]] - start[work.hits[hit]] - 0.5 * abs(work.amounts[hit]) / largest
            if length < least and abs(work.amounts[hit]) >= _THRESHOLD * largest:
                chosen, least = hit, length
        if (
            made + found > len(steps.factors)
            or tops[_BUCKETS] + size >= len(queue)
            or tops[_BUCKETS + 1] == len(places)
        ):
            return NO_ROOM
        own, pivot = wide(work.hits[chosen]), work.amounts[chosen]
        work.pivot_rows[done] = own
        work.pivot_columns[done] = column
        work.pivots[done] = pivot
        work.row_of[column] = own
        work.limit[own], done = 0, done + 1
        for entry in range(start[own], stop[own]):
            work.spread[places[entry]] = values[entry]
        for hit in range(found):
            if hit != chosen:
                steps.ends[made, 0] = own
                steps.ends[made, 1] = work.hits[hit]
                steps.factors[made] = work.amounts[hit] / pivot
                _subtract(work, own, wide(work.hits[hit]), steps.factors[made])
                made += 1
        for other in places[start[own] : stop[own]]:
            work.spread[other] = 0
            counts[other] -= 1
            _enqueue(work, other, counts[other])
    for turn in range(done - 1, -1, -1):
        own = wide(work.pivot_rows[turn])
        if made + stop[own] - start[own] >= len(steps.factors):
            return NO_ROOM
        for entry in range(start[own], stop[own]):
            steps.ends[made, 0] = work.row_of[places[entry]]
            steps.ends[made, 1] = own
            steps.factors[made] = values[entry]
            made += work.row_of[places[entry]] >= 0
        steps.ends[made, 0], steps.ends[made, 1], steps.factors[made] = own, own, 1 - 1 / work.pivots[turn]
        made += work.pivots[turn] != 1
    return made if tops[_BUCKETS + 1] < len(places) and tops[_BUCKETS] + 1 < len(queue) else NO_ROOM


@kernel(forceinline=True)
def _subtract(work: Active, own: int, row: int, factor: float) -> None:
    """A multiple of the pivot row, which is spread out, from another row."""
    start, stop, places, values, marks = work.start, work.stop, work.places, work.values, work.marks
    if stop[own] > start[own]:
        kept = index(start[row])
        for entry in range(index(start[row]), index(stop[row])):
            column = index(places[entry])
            value = values[entry] - factor * work.spread[column]
            places[kept], values[kept], marks[column] = column, value, work.spread[column] != 0
            kept = index(kept + (abs(value) > _ZERO))
            work.counts[column] -= abs(value) <= _ZERO
        stop[row] = kept
    for entry in range(start[own], stop[own]):
        other = places[entry]
        if not marks[other]:
            _append(work, row, other, -factor * values[entry])
            _append(work, len(marks) + other, row, 0.0)
            work.counts[other] += 1
        marks[other] = 0
    if stop[row] == start[row] + 1:
        _enqueue(work, places[start[row]], 0)


@kernel
def interleave(steps: Steps, count: int, work: Active, ordered: Steps) -> None:
    """Put each step as early as those that share an end allow, so that neighbours need not wait for each other."""
    last, times, offsets = work.hits, work.places, work.queue[:, 0]
    for place in range(len(last)):
        last[place] = 0
    latest = offsets[0] = 0
    for step in range(count):
        source, target = steps.ends[step, 0], steps.ends[step, 1]
        time = times[step] = max(last[source], last[target])
        last[source] = last[target] = time + 1
        if time == latest:
            latest += 1
            offsets[latest] = 0
        offsets[time + 1] += 1
    for time in range(latest):
        offsets[time + 1] += offsets[time]
    for step in range(count):
        place = offsets[times[step]]
        offsets[times[step]] += 1
        ordered.ends[place, 0], ordered.ends[place, 1] = steps.ends[step, 0], steps.ends[step, 1]
        ordered.factors[place] = steps.factors[step]
