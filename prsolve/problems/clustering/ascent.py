"""Subgradient ascent on the Lagrangian relaxation that prices each client's need to be served.

Bounds are computed in the checker's integers, so both always agree. A client's list holds its sites by rising
cost, each packed as `cost << SITE_BITS | site`, and only those cheaper than its price are ever read.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.clustering.tree import FREE, LARGEST, OPEN
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel

SITE_BITS = 16
_SITE_MASK = 2**SITE_BITS - 1
_HUGE = 2**62


class Ascent(NamedTuple):
    prices: Array
    direction: Array
    best_prices: Array
    best_values: Array
    """Each site's opening cost less its savings, at the best prices."""
    shares: Array
    """How often each site has been chosen lately: an estimate of the linear relaxation's solution."""
    best_choice: Array
    progress: Array
    """The step length, and the iterations since the bound last rose."""
    records: Array
    """The best bound, and the cost of the best choice."""


@kernel
def narrowed(lists: Array, status: Array, width: int) -> Array:
    """The lists without the closed sites."""
    out, row = np.empty((len(lists), width), np.int64), np.empty(width + 1, np.int64)
    for client in range(len(lists)):
        count = 0
        for entry in lists[client]:
            row[count] = entry
            count += status[entry & _SITE_MASK] != 0
        for place in range(width):
            out[client, place] = row[place]
    return out


@kernel
def _select(values: Array, rank: int) -> int:
    """The value of that rank, by Hoare's method. It reorders the array."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while pivot < values[right]:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high
    return values[rank]


@kernel
def _choose(values: Array, status: Array, active: Array, k: int, chosen: Array, scratch: Array) -> int:
    """Mark the relaxation's sites, and return the sum of their values. k is -1 if any number may open."""
    free, wanted, total, threshold = 0, k, 0, 0
    for site in active:
        scratch[free] = values[site]
        free += status[site] == FREE
        wanted -= status[site] == OPEN
    if k >= 0:
        threshold = _select(scratch[:free], wanted - 1) if wanted > 0 else -_HUGE
        for place in range(free):
            wanted -= scratch[place] < threshold
    for site in active:
        tied = status[site] == FREE and values[site] == threshold and wanted > 0
        wanted -= tied
        chosen[site] = status[site] == OPEN or values[site] < threshold or tied
        total = max(total + chosen[site] * values[site], -_HUGE)
    return total


@kernel
def _cheapest(lists: Array, wanted: Array, out: Array) -> None:
    """Each client's cost to the cheapest of the wanted sites."""
    for client in range(len(lists)):
        out[client] = LARGEST
        for entry in lists[client]:
            if wanted[entry & _SITE_MASK]:
                out[client] = entry >> SITE_BITS
                break


@kernel
def _price_sites(lists: Array, prices: Array, values: Array, reach: Array) -> int:
    """Take each client's savings off the sites' values. Returns the entries read."""
    total = 0
    for client in range(len(lists)):
        row, price, count = lists[client], prices[client], 0
        for entry in row:
            saving = price - (entry >> SITE_BITS)
            if saving <= 0:
                break
            values[np.uint64(entry & _SITE_MASK)] -= saving
            count += 1
        reach[client] = count
        total += count
    return total


@kernel
def _serve(costs: Array, active: Array, chosen: Array, prices: Array, needs: Array, paid: Array) -> None:
    """1 less the chosen sites that undercut each client's price, and its cost to the cheapest of them all."""
    needs[:], paid[:] = 1, LARGEST
    for site in active:
        if chosen[site]:
            row = costs[site]
            for client in range(len(row)):
                needs[client] -= row[client] < prices[client]
                paid[client] = min(paid[client], row[client])


@kernel
def _serve_by_lists(lists: Array, reach: Array, chosen: Array, needs: Array) -> None:
    for client in range(len(lists)):
        row, need = lists[client], 1
        for place in range(reach[client]):
            need -= chosen[np.uint64(row[place] & _SITE_MASK)]
        needs[client] = need


@kernel
def ascend(
    lists: Array,
    costs: Array,
    opening: Array,
    status: Array,
    k: int,
    state: Ascent,
    cutoff: int,
    aim: float,
    patience: int,
    shortest: float,
    iterations: int,
    work: int,
    momentum: float,
) -> bool:
    """Raise the bound toward the aim. Returns whether to stop: it passed the cutoff, or the step is too short."""
    sites, clients = costs.shape
    prices, direction, progress, records = state.prices, state.direction, state.progress, state.records
    active, count, k_like = np.empty(sites, np.int64), 0, k
    chosen, scratch, values = (
        np.zeros(sites, np.uint8),
        np.empty(sites + 1, np.int64),
        np.empty(sites, np.int64),
    )
    whole, needs, paid = np.empty(clients, np.int64), np.empty(clients, np.int64), np.empty(clients, np.int64)
    floor, ceiling, reach = (
        np.empty(clients, np.int64),
        np.empty(clients, np.int64),
        np.empty(clients, np.int64),
    )
    for site in range(sites):
        active[count], chosen[site] = site, status[site] != 0
        count += status[site] != 0
    active = active[:count]
    _cheapest(lists, chosen, floor)
    for site in range(sites):
        chosen[site] = status[site] == OPEN
    _serve(costs, active, chosen, floor, needs, ceiling)
    for iteration in range(iterations):
        bound = 0
        for client in range(clients):
            prices[client] = min(max(prices[client], floor[client]), ceiling[client])
            whole[client] = np.int64(prices[client] + 0.5)
            bound += whole[client]
        for site in range(sites):
            values[site] = opening[site]
        read = _price_sites(lists, whole, values, reach)
        bound += _choose(values, status, active, k, chosen, scratch)
        cost, k_like = 0, 0
        for site in active:
            state.shares[site] += 0.05 * (chosen[site] - state.shares[site])
            cost, k_like = cost + chosen[site] * opening[site], k_like + chosen[site]
        progress[1] += 1
        improved = bound > records[0]
        if improved:
            records[0], progress[1] = bound, 0
            for client in range(clients):
                state.best_prices[client] = whole[client]
            for site in active:
                state.best_values[site] = values[site]
        elif progress[1] >= patience:
            progress[0], progress[1] = progress[0] / 2, 0
        dense = k_like * clients < 4 * read
        if not dense:
            _serve_by_lists(lists, reach, chosen, needs)
        if dense or (improved and iteration % 4 == 0) or not needs.any():
            _serve(costs, active, chosen, whole, needs, paid)
            cost += paid.sum()
            if cost < records[1] and k_like:
                records[1] = cost
                for site in range(sites):
                    state.best_choice[site] = chosen[site]
        norm = 0.0
        for client in range(clients):
            need = needs[client]
            if (need < 0 and whole[client] <= floor[client]) or (
                need > 0 and whole[client] >= ceiling[client]
            ):
                need = 0
            direction[client] = need + momentum * direction[client]
            norm += direction[client] ** 2
        if bound > cutoff or records[1] <= cutoff or progress[0] < shortest or norm < 1e-9:
            return True
        length = progress[0] * (aim - bound) / max(norm, 1.0)
        for client in range(clients):
            prices[client] += length * direction[client]
        work -= read + 20 * (clients + sites)
        if work < 0:
            break
    return False
