"""From the LP's shares to cuts, by threshold moves."""

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.problems.multiway.arrays import Network

_NOISE = 1e-7


def best_draw(network: Network, labels: Array, shares: Array, budget: Budget) -> Array:
    """The best of all draws of the 2 - 2/k rounding of Angelidakis, Makarychev and Makarychev.

    A draw picks a label and a threshold, and moves to that label either the vertices whose share of it
    reaches the threshold, or those whose share outside their own label does.
    """
    best, saving = labels, 0
    away = 1 - shares[np.arange(len(labels)), labels]
    for label in range(shares.shape[1]):
        if budget.expired:
            break
        for keys in (away, shares[:, label]):
            movers, saved = _best_threshold(network, labels, label, keys)
            if saved > saving:
                best, saving = labels.copy(), saved
                best[movers] = label
    return best


def _best_threshold(network: Network, labels: Array, label: int, keys: Array) -> tuple[Array, int]:
    order = np.flatnonzero((keys > _NOISE) & (labels != label))
    if not len(order):
        return order, 0
    order = order[np.argsort(-keys[order], kind="stable")]
    turn = np.full(len(labels), len(order))
    turn[order] = np.arange(len(order))
    savings = np.append(network.costs[labels[order], order] - network.costs[label, order], 0)
    tail_first = turn[network.tails] < turn[network.heads]
    early = np.where(tail_first, network.tails, network.heads)
    late = network.tails + network.heads - early
    before, between = (network.weights * (labels[late] != other) for other in (labels[early], label))
    np.add.at(savings, turn[early], before - between)
    np.add.at(savings, turn[late], between)
    totals = np.cumsum(savings[:-1])
    ends = np.flatnonzero(np.diff(keys[order], append=0) < 0)
    last = ends[totals[ends].argmax()]
    return order[: last + 1], int(totals[last])


def rounded_shares(network: Network, shares: Array, budget: Budget) -> Array:
    """Each vertex's largest share, then the best draw for as long as one helps."""
    labels = shares.argmax(axis=1)
    while (drawn := best_draw(network, labels, shares, budget)) is not labels:
        labels = drawn
    return labels
