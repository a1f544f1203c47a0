"""`cover`: if no k sites are nearer than a radius to all of some points, the optimum is at least that radius."""

from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import CenterChecker
from prsolve.check.clustering.costs import Costs
from prsolve.check.clustering.grid import MAX_CLIENTS, Grid
from prsolve.check.clustering.tree import least_cost
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array

COVER_STEP = 2**14
MAX_COVER_CELLS = 400_000_000
_MAX_RECENTRED = 30_000_000


def check(checker: CenterChecker, evidence: Fields) -> Facts:
    radius = uncovered_radius(checker, evidence)
    bound = checker.instance.value(
        Fraction(radius) * (1 - Fraction(checker.costs.error)) * checker.costs.unit
    )
    if not checker.instance.self_served:
        return Facts(
            bound=bound,
            margin_at_least=min(checker.over_radius(checker.partition, radius, False), Fraction(1)),
        )
    # A rival's ratio is to S's radius, which speaks of S's partition only if no better centres exist.
    small = np.square(checker.partition.sizes).sum() <= _MAX_RECENTRED
    if radius < checker.partition.paid.max() and not (small and checker.partition.precise.is_centred):
        return Facts(bound=bound)
    ratio = checker.over_radius(checker.partition, radius, False)
    return Facts(bound=bound, margin_at_least=min(ratio, Fraction(1)))


def uncovered_radius(checker: CenterChecker, proof: Fields, required: Any = None) -> float:
    """A radius below which no k sites cover the clients, and include a required one."""
    radius, (size, sites) = float(proof.floats("radius", (1,))[0]), checker.costs.shape
    require(radius >= 0 and (checker.costs.error or radius == int(radius)), "the radius is not a cost")
    if radius == 0 or (required is not None and not (required < radius).any()):
        return radius
    clients = proof.indices("clients", (None,), size)
    require(len(clients) < MAX_CLIENTS and len(clients) * sites <= MAX_COVER_CELLS, "too many clients")
    covers = coverage(checker.costs, clients, radius, None if required is None else required < radius)
    stand_ins = proof.indices("stand_ins", (sites,), sites)
    require(covers.size and (covers <= covers[stand_ins]).all(), "a site covers more than its stand-in")
    grid = cover_grid(covers[np.unique(stand_ins)], checker.instance.k)
    require(least_cost(grid, proof, COVER_STEP) == COVER_STEP, "a smaller radius is not ruled out")
    return radius


def cover_grid(covers: Array, k: int) -> Grid:
    """A client that no open site covers costs one step. `covers` has a row per site."""
    return Grid(
        ~covers * np.int64(COVER_STEP), np.zeros(len(covers), np.int64), min(k, len(covers)), COVER_STEP
    )


def coverage(costs: Costs, clients: Array, radius: float, required: Array | None = None) -> Array:
    """Which sites (rows) are nearer than the radius to which clients; `required` is one more column."""
    covers = np.empty((costs.shape[1], len(clients) + (required is not None)), bool)
    for part, block in costs.strips(clients, costs.sites):
        covers[:, : len(clients)][:, part] = (block < radius).T
    if required is not None:
        covers[:, -1] = required
    return covers
