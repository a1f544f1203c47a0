"""Subgradient ascent on the Lagrangian relaxation that prices each client's need to be served.

Bounds are computed in the checker's integers, so both always agree. A client's list holds its sites by rising
cost, each packed as `cost << SITE_BITS | site`, and only those cheaper than its price are ever read.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.clustering.public import CLOSED, FREE, MAX_COST, OPEN
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel

SITE_BITS = 16
_SITE_MASK = 2**SITE_BITS - 1
_HUGE = 2**62
_MOMENTUM = 0.6
_ITERATIONS = 100
_SLICE = 40_000_000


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
    patience: int
    shortest: float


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
        out[client] = MAX_COST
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
    needs[:], paid[:] = 1, MAX_COST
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
def _steer(state: Ascent, needs: Array, floor: Array, ceiling: Array, gap: float) -> bool:
    """Polyak's step along the subgradient with momentum. Returns whether there is anywhere to go."""
    prices, direction, norm = state.prices, state.direction, 0.0
    for client in range(len(prices)):
        need = needs[client]
        if (need < 0 and prices[client] <= floor[client]) or (need > 0 and prices[client] >= ceiling[client]):
            need = 0
        direction[client] = need + _MOMENTUM * direction[client]
        norm += direction[client] ** 2
    length = state.progress[0] * gap / max(norm, 1.0)
    for client in range(len(prices)):
        prices[client] += length * direction[client]
    return norm > 1e-9


@kernel
def _note_bound(state: Ascent, bound: int, prices: Array, values: Array) -> bool:
    """Keep a better bound, or else halve the step once patience runs out."""
    state.progress[1] += 1
    if bound <= state.records[0]:
        if state.progress[1] >= state.patience:
            state.progress[0], state.progress[1] = state.progress[0] / 2, 0
        return False
    state.records[0], state.progress[1] = bound, 0
    for client in range(len(prices)):
        state.best_prices[client] = prices[client]
    for site in range(len(values)):
        state.best_values[site] = values[site]
    return True


@kernel
def ascend(
    lists: Array, costs: Array, opening: Array, k: int, status: Array, state: Ascent, cutoff: int, aim: float
) -> bool:
    """Raise the bound toward the aim for a short while. Returns whether going on is of no use.

    No price needs to be below the client's cheapest site, or above its cheapest open one.
    """
    (sites, clients), prices, records = costs.shape, state.prices, state.records
    per_site, per_client = np.empty((3, sites + 1), np.int64), np.empty((6, clients), np.int64)
    active, scratch, values = per_site[0], per_site[1], per_site[2, :sites]
    whole, needs, paid = per_client[0], per_client[1], per_client[2]
    floor, ceiling, reach = per_client[3], per_client[4], per_client[5]
    chosen, count, work = np.zeros(sites, np.uint8), 0, 0
    for site in range(sites):
        active[count], chosen[site] = site, status[site] != CLOSED
        count += chosen[site]
    active = active[:count]
    _cheapest(lists, chosen, floor)
    for site in range(sites):
        chosen[site] = status[site] == OPEN
    _serve(costs, active, chosen, floor, needs, ceiling)
    for iteration in range(_ITERATIONS):
        for client in range(clients):
            prices[client] = min(max(prices[client], floor[client]), ceiling[client])
            whole[client] = np.int64(prices[client] + 0.5)
        for site in range(sites):
            values[site] = opening[site]
        read = _price_sites(lists, whole, values, reach)
        bound, cost, opened = whole.sum() + _choose(values, status, active, k, chosen, scratch), 0, 0
        for site in active:
            state.shares[site] += 0.05 * (chosen[site] - state.shares[site])
            cost, opened = cost + chosen[site] * opening[site], opened + chosen[site]
        improved, dense = _note_bound(state, bound, whole, values), opened * clients < 4 * read
        if not dense:
            _serve_by_lists(lists, reach, chosen, needs)
        if dense or (improved and iteration % 4 == 0) or not needs.any():
            _serve(costs, active, chosen, whole, needs, paid)
            if opened and cost + paid.sum() < records[1]:
                records[1] = cost + paid.sum()
                for site in range(sites):
                    state.best_choice[site] = chosen[site]
        settled = bound > cutoff or records[1] <= cutoff or state.progress[0] < state.shortest
        if settled or not _steer(state, needs, floor, ceiling, aim - bound):
            return True
        work += read + 20 * (clients + sites)
        if work > _SLICE:
            break
    return False


def fresh_ascent(prices: Array, shares: Array, thorough: bool) -> Ascent:
    """The root deserves more patience than the nodes below it, which start from good prices."""
    return Ascent(
        prices=prices,
        direction=np.zeros(len(prices)),
        best_prices=np.zeros(len(prices), np.int64),
        best_values=np.zeros(len(shares), np.int64),
        shares=shares,
        best_choice=np.zeros(len(shares), np.uint8),
        progress=np.array([1.5 if thorough else 1.0, 0.0]),
        records=np.array([-(2**63), 2**63 - 1]),
        patience=20 if thorough else 6,
        shortest=2e-3 if thorough else 0.1,
    )
