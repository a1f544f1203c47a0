"""The kernels of the search for k sites that cover all clients."""

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel


@kernel
def stand_ins(words: Array, order: Array, kept: Array, count: int, found: Array) -> int:
    """For each row of bits, a kept row that includes it. Fuller rows must come first. Returns how many are kept."""
    for row in order:
        found[row] = row
        for other in kept[:count]:
            word = 0
            while word < words.shape[1] and not words[row, word] & ~words[other, word]:
                word += 1
            if word == words.shape[1]:
                found[row] = other
                break
        if found[row] == row:
            kept[count] = row
            count += 1
    return count


@kernel(forceinline=True)
def _add(scores: Array, row: Array, weight: int) -> None:
    for site in range(len(scores)):
        scores[site] += row[site] * np.int32(weight)


@kernel
def _toggle(
    slot: int,
    row: Array,
    sign: int,
    by_client: Array,
    tally: Array,
    weights: Array,
    gains: Array,
    losses: Array,
) -> None:
    """`tally` holds each client's number of covering slots, and the sum of those slots."""
    for client in range(len(row)):
        if row[client]:
            weight, others = weights[client], tally[0, client] - (sign < 0)
            if others == 0:
                _add(gains, by_client[client], -sign * weight)
                losses[slot] += sign * weight
            elif others == 1:
                losses[tally[1, client] - (slot if sign < 0 else 0)] -= sign * weight
            tally[0, client] += sign
            tally[1, client] += sign * slot


@kernel
def seek_cover(by_site: Array, by_client: Array, centres: Array, weights: Array, draws: Array) -> bool:
    """Swap centres, raising the weights of the clients that stay uncovered. One swap is made per draw."""
    sites, clients = by_site.shape
    tally, gains = np.zeros((2, clients), np.int64), np.zeros(sites, np.int32)
    losses, moved = np.zeros(len(centres), np.int64), np.zeros(sites, np.int64)
    uncovered = np.empty(clients, np.int64)
    for client in range(clients):
        _add(gains, by_client[client], weights[client])
    for slot in range(len(centres)):
        _toggle(slot, by_site[centres[slot]], 1, by_client, tally, weights, gains, losses)
    for step in range(2, len(draws) + 3):
        count = 0
        for client in range(clients):
            uncovered[count] = client
            count += tally[0, client] == 0
        if count == 0 or step == len(draws) + 2:
            return count == 0
        for client in uncovered[:count]:
            weights[client] += 1
            _add(gains, by_client[client], 1)
        leaving, least = 0, np.inf
        for slot in range(len(centres)):
            key = losses[slot] + moved[centres[slot]] / step
            if key < least and moved[centres[slot]] < step - 1:
                leaving, least = slot, key
        _toggle(leaving, by_site[centres[leaving]], -1, by_client, tally, weights, gains, losses)
        entering, most = centres[leaving], -np.inf
        row, moved[entering] = by_client[uncovered[int(draws[step - 2] * count)]], step
        for site in range(sites):
            if row[site] and moved[site] < step - 1 and gains[site] - moved[site] / step > most:
                entering, most = site, gains[site] - moved[site] / step
        centres[leaving], moved[entering] = entering, step
        _toggle(leaving, by_site[entering], 1, by_client, tally, weights, gains, losses)
    return False
