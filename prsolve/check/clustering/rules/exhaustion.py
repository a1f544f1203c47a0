"""`exhaustion`: the cheapest of all choices of sites is the optimum."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import SitedChecker
from prsolve.check.clustering.partition import centre_sets
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array

_MAX_EXHAUSTED = 1_000_000


def check(checker: SitedChecker, evidence: Fields) -> Facts:
    require(can_exhaust(checker.instance), "the instance is too large to exhaust")
    return Facts(bound=checker.instance.value(exhaust(checker.instance)[0]))


def is_small(instance: SitedView) -> bool:
    clients, sites = instance.costs.shape
    if sites > 100:
        return False
    picks = sites * 2 ** (sites - 1) if instance.k is None else math.comb(sites, instance.k) * instance.k
    return picks * clients <= _MAX_EXHAUSTED


def can_exhaust(instance: SitedView) -> bool:
    return is_small(instance) and not instance.costs.precise.error


def exhaust(instance: SitedView) -> tuple[Fraction, Array]:
    """The least cost and its sites, by trying every choice in Python integers."""
    costs, sites = instance.costs.precise, instance.costs.shape[1]
    matrix, opening = (np.asarray(np.frompyfunc(int, 1, 1)(each)) for each in (costs.matrix(), costs.opening))
    best: tuple[Any, Array] = math.inf, np.empty(0)
    for k in range(1, sites + 1) if instance.k is None else [instance.k]:
        for chosen in centre_sets(sites, k, _MAX_EXHAUSTED):
            paid = matrix[:, chosen].min(axis=2)
            totals = (
                paid.max(axis=0) if instance.by_radius else paid.sum(axis=0) + opening[chosen].sum(axis=1)
            )
            best = min(best, (totals.min(), chosen[totals.argmin()]), key=lambda pair: pair[0])
    return best[0] * costs.unit, best[1]
