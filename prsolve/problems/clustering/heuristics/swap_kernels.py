"""The kernels of swap local search, after FasterPAM (Schubert and Rousseeuw, 2021).

A block of candidates is screened at once, with the inner loop across candidates so that it is vectorised.
The screening goes stale as swaps are made, so each promising candidate is scored again before it enters.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel

WIDTH = 128


class Medoids(NamedTuple):
    centres: Array
    """The site in each slot; the first `used[0]` are in use."""
    used: Array
    held: Array
    """Each slot's costs to all clients."""
    slots: Array
    """Two rows: each client's cheapest slot, and its second cheapest."""
    least: Array
    """The costs of those two."""
    opening: Array
    resizable: bool
    noise: float
    """A move must gain more than this share of the cost, so that rounding cannot make the search cycle."""


@kernel(forceinline=True)
def _offer(slots: Array, least: Array, client: int, slot: int, cost: float) -> None:
    if cost < least[0, client]:
        slots[1, client], least[1, client] = slots[0, client], least[0, client]
        slots[0, client], least[0, client] = slot, cost
    elif cost < least[1, client]:
        slots[1, client], least[1, client] = slot, cost


@kernel
def refresh(state: Medoids, changed: int, vacated: int) -> None:
    """Update each client's two cheapest slots after a change to one slot, or to all if it is -1."""
    held, slots, least, count = state.held, state.slots, state.least, state.used[0]
    for client in range(held.shape[1]):
        first, second = slots[0, client], slots[1, client]
        if changed < 0 or first in (changed, vacated) or second in (changed, vacated):
            least[0, client] = least[1, client] = np.inf
            for slot in range(count):
                _offer(slots, least, client, slot, held[slot, client])
        elif changed < count:
            _offer(slots, least, client, changed, held[changed, client])


@kernel
def _screen(matrix: Array, first: int, width: int, state: Medoids, gains: Array, losses: Array) -> None:
    """What adding each candidate saves, and what removing each slot then costs."""
    slots, least = state.slots, state.least
    gains[:], losses[: state.used[0]] = 0.0, 0.0
    for client in range(len(matrix)):
        row, loss = matrix[client, first : first + width], losses[slots[0, client]]
        near, second = least[0, client], least[1, client]
        for place in range(width):
            change = (row[place] if row[place] < second else second) - near
            saving = change if change < 0 else 0.0
            gains[place] += saving
            loss[place] += change - saving


@kernel
def _enter(matrix: Array, column: int, site: int, state: Medoids, losses: Array, enough: float) -> bool:
    """Make the best move that opens the site, if it gains enough."""
    slots = state.slots
    least = state.least
    opening = state.opening
    centres = state.centres
    count = state.used[0]
    gain = opening[site]
    for slot in range(count):
        losses[slot] = -opening[centres[slot]]
        if centres[slot] == site:
            return False
    for client in range(len(matrix)):
        cost = matrix[client, column]
        if cost < least[1, client]:
            change = cost - least[0, client]
            gain += min(change, 0.0)
            losses[slots[0, client]] += max(change, 0.0)
        else:
            losses[slots[0, client]] += least[1, client] - least[0, client]
    best, loss = count, 0.0 if state.resizable and count < len(centres) else np.inf
    for slot in range(count):
        if losses[slot] < loss:
            best, loss = slot, losses[slot]
    if not gain + loss < -enough:
        return False
    centres[best], state.used[0] = site, max(count, best + 1)
    for client in range(len(matrix)):
        state.held[best, client] = matrix[client, column]
    refresh(state, best, -1)
    return True


@kernel
def _close_one(state: Medoids, losses: Array, enough: float) -> bool:
    last, best = state.used[0] - 1, 0
    for slot in range(last + 1):
        losses[slot] = -state.opening[state.centres[slot]]
    for client in range(state.held.shape[1]):
        losses[state.slots[0, client]] += state.least[1, client] - state.least[0, client]
    for slot in range(last + 1):
        best = slot if losses[slot] < losses[best] else best
    if not losses[best] < -enough:
        return False
    state.centres[best], state.used[0] = state.centres[last], last
    for client in range(state.held.shape[1]):
        state.held[best, client] = state.held[last, client]
    refresh(state, best, last)
    return True


@kernel
def sweep(
    matrix: Array, sites: Array, state: Medoids, first: int, idle: int, columns: int, most: int
) -> tuple[int, int, int]:
    """Go round the matrix's columns, which are these sites, until all are idle or a limit is reached.

    Returns the next column, how many in a row have been idle, and the moves made.
    """
    gains, losses = np.empty(WIDTH), np.empty((len(state.centres), WIDTH))
    cheapest, scratch, moves = np.empty(WIDTH), np.empty(len(state.centres)), 0
    while columns > 0 and idle < len(sites) and moves < most:
        enough = state.noise * state.least[0].sum()
        for slot in range(state.used[0]):
            enough += state.noise * state.opening[state.centres[slot]]
        while state.resizable and moves < most and _close_one(state, scratch, enough):
            moves, idle = moves + 1, 0
        width = min(WIDTH, len(sites) - first)
        _screen(matrix, first, width, state, gains, losses)
        cheapest[:] = 0.0 if state.resizable else np.inf
        for slot in range(state.used[0]):
            refund, loss = state.opening[state.centres[slot]], losses[slot]
            for place in range(width):
                cheapest[place] = min(cheapest[place], loss[place] - refund)
        for place in range(width):
            cheapest[place] += gains[place] + state.opening[sites[first + place]]
        idle, misses = idle + width, 0
        while moves < most and misses < 2 + state.used[0] // 2:
            best = 0
            for place in range(width):
                best = place if cheapest[place] < cheapest[best] else best
            if not cheapest[best] < -enough:
                break
            cheapest[best] = np.inf
            if _enter(matrix, first + best, sites[first + best], state, scratch, enough):
                moves, idle = moves + 1, 0
            else:
                misses += 1
        first, columns = (first + width) % len(sites), columns - width
    return first, idle, moves


@kernel
def fill_euclidean(axes: Array, sites: Array, root: bool, out: Array) -> None:
    """The distances, or their squares, from all points (rows) to some."""
    chosen = np.empty((len(axes), len(sites)))
    for axis in range(len(axes)):
        for place in range(len(sites)):
            chosen[axis, place] = axes[axis, sites[place]]
    for point in range(len(out)):
        row = out[point]
        row[:] = 0.0
        for axis in range(len(axes)):
            origin, values = axes[axis, point], chosen[axis]
            for place in range(len(row)):
                row[place] += (origin - values[place]) ** 2
        for place in range(len(row) if root else 0):
            row[place] = np.sqrt(row[place])


@kernel
def nearest_euclidean(axes: Array, centres: Array) -> tuple[Array, Array]:
    """Each point's nearest among the centres, and the square of its distance."""
    size = axes.shape[1]
    slots, least, squares = np.zeros(size, np.int64), np.full(size, np.inf), np.empty(512)
    for start in range(0, size, 512):
        own, best = slots[start : start + 512], least[start : start + 512]
        for slot in range(len(centres)):
            squares[:] = 0.0
            for axis in range(len(axes)):
                origin, values = axes[axis, centres[slot]], axes[axis, start : start + 512]
                for place in range(len(values)):
                    squares[place] += (values[place] - origin) ** 2
            for place in range(len(best)):
                own[place] = slot if squares[place] < best[place] else own[place]
                best[place] = squares[place] if squares[place] < best[place] else best[place]
    return slots, least
