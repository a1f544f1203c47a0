"""`prices`: k sites cost at least Σ w·λ - k·max ρ(c), where ρ(c) = Σ w·(λ - cost of c)₊.

The sites are split into ever smaller balls. By the triangle inequality, the middle of a ball bounds ρ for all of it.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import SitedChecker
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array

MAX_PRICED_PAIRS = 10**10
_LEAF = 8
_ROUNDING = 1e-9


def takes_prices(instance: SitedView) -> bool:
    return (
        instance.coordinates is not None
        and instance.distance.metric
        and instance.k is not None
        and not instance.by_radius
    )


def check(checker: SitedChecker, evidence: Fields) -> Facts:
    instance = checker.instance
    require(takes_prices(instance), "this bound needs k centres, and points under a metric")
    prices, (level, claimed) = evidence.floats("prices", (instance.size,)), evidence.floats("value", (2,))
    with np.errstate(all="ignore"):
        require(0 <= claimed <= priced_bound(instance, prices, level), "the prices do not prove the bound")
    return Facts(bound=min(Fraction(claimed), checker.objective))


def priced_bound(
    instance: SitedView, prices: Array, level: float, stop: Callable[[], bool] = lambda: False
) -> float:
    """In the objective's units. The search for the greatest ρ starts at `level`."""
    table, unit = instance.distances, float(instance.distances.unit) * (1 - _ROUNDING)
    weights = np.ones(instance.size) if instance.weights is None else instance.weights.floats()
    places = instance.coordinates if instance.site_coordinates is None else instance.site_coordinates
    assert places is not None
    waiting, work, prices = [(table.sites, table.clients)], 0, np.maximum(prices, 0)
    while waiting:
        sites, clients = waiting.pop()
        work += len(clients) * (len(sites) if len(sites) <= _LEAF else 2) + 5000
        if work > MAX_PRICED_PAIRS or stop():
            return -np.inf
        if len(sites) <= _LEAF:
            costs = (table.pairs(clients[None], sites[:, None]) * unit) ** instance.degree
            level = max(level, (np.maximum(prices[clients] - costs, 0) @ weights[clients]).max())
            continue
        own = places[sites]
        middle = np.square(own - own.mean(axis=0)).sum(axis=1).argmin()
        radius = (
            instance.distance.between(own, own[middle]).max() * (1 + _ROUNDING)
            + _ROUNDING * np.abs(own).max()
        )
        least = np.maximum(table.pairs(clients, sites[middle, None]) * unit - radius, 0) ** instance.degree
        savings = prices[clients] - least
        if np.maximum(savings, 0) @ weights[clients] > level:
            halves = np.array_split(sites[np.argsort(own[:, np.ptp(own, axis=0).argmax()])], 2)
            waiting += [(half, clients[savings > 0]) for half in halves]
    return float(prices @ weights * (1 - _ROUNDING) - instance.k * level * (1 + _ROUNDING))
