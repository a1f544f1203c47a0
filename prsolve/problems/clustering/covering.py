"""k-center by covering: a growing set of hard clients, local search for covers, and trees for their absence."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.clustering.center import COVER_STEP, MOST_COVER_CELLS, cover_grid, coverage
from prsolve.check.clustering.tree import MOST_CLIENTS
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run
from prsolve.problems.clustering.branching import MOST_SITES, Tree
from prsolve.problems.clustering.cover_steps import seek_cover, stand_ins
from prsolve.problems.clustering.instance import Sited
from prsolve.problems.clustering.swapping import columns_of

_SLICE = 2**26


def farthest_first(instance: Sited, centres: Array, budget: Budget) -> Array:
    """Add the farthest point until there are k centres (Gonzalez). Out of time, add the farthest at once."""
    chosen = np.unique(centres).tolist()
    if len(chosen) < instance.k:
        least = instance.costs.nearest(np.array(chosen))[1]
        least[chosen] = -1
    while len(chosen) < instance.k and not budget.expired:
        chosen.append(int(least.argmax()))
        np.minimum(least, columns_of(instance.costs, np.array(chosen[-1:]))[:, 0], out=least)
        least[chosen[-1]] = -1
    if len(chosen) < instance.k:
        chosen += np.argsort(-least, kind="stable")[: instance.k - len(chosen)].tolist()
    return np.array(chosen)


def undominated(covers: Array, budget: Budget) -> Array:
    """For each site, one that covers all that it does and that no other site outdoes."""
    padded = np.zeros((len(covers), -(-covers.shape[1] // 64) * 8), np.uint8)
    padded[:, : -(-covers.shape[1] // 8)] = np.packbits(covers, axis=1)
    words = padded.view(np.uint64)
    order = np.argsort(-np.bitwise_count(words).sum(axis=1, dtype=np.int64), kind="stable")
    found, kept, count = np.arange(len(covers)), np.empty(len(covers), np.int64), 0
    for start in range(0, len(order), 2000):
        if not budget.expired:
            count = stand_ins(words, order[start : start + 2000], kept, count, found)
    return found


@dataclass(frozen=True)
class Attempt:
    """Centres that cover all points, or a proof that there are none, or neither."""

    centres: Array | None = None
    impossible: bool = False
    proof: dict[str, Any] | None = None


class Covering:
    def __init__(self, instance: Sited, centres: Array, run: Run) -> None:
        self.instance, self.costs, self.rng = instance, instance.costs, run.rng
        self.centres = centres
        self.clients = np.empty(0, np.int64)

    def _grow(self, centres: Array, radius: float) -> bool:
        """Add the farthest uncovered client of each cluster, and tell whether there was any."""
        slots, least = self.costs.nearest(centres)
        missed = np.flatnonzero(least >= radius)
        missed = missed[np.argsort(-least[missed], kind="stable")]
        farthest = missed[np.unique(slots[missed], return_index=True)[1]]
        self.clients = np.union1d(self.clients, farthest)
        return bool(len(missed))

    def _seek(self, covers: Array, centres: Array, swaps: int, budget: Budget) -> bool:
        by_site = covers.view(np.uint8)
        by_client, weights = np.ascontiguousarray(by_site.T), np.ones(covers.shape[1], np.int64)
        at_once = _SLICE // (covers.size // (4 * len(centres)) + 4 * sum(covers.shape)) + 1
        while swaps > 0 and not budget.expired:
            if seek_cover(by_site, by_client, centres, weights, self.rng.random(min(swaps, at_once))):
                return True
            swaps, weights = swaps - at_once, np.minimum(weights, 2**30 // len(weights))
        return False

    def attempt(self, radius: float, budget: Budget, nodes: float, required: Array | None = None) -> Attempt:
        """Look for k centres nearer than the radius to all points; one of them among the `required` sites."""
        centres, k = self.centres, self.instance.k
        self._grow(centres, radius)
        most_clients = min(MOST_CLIENTS - 1, MOST_COVER_CELLS // self.instance.size)
        while not budget.expired and len(self.clients) <= most_clients:
            clients = self.clients
            covers = coverage(self.costs, clients, radius, required)
            stand_in = undominated(covers, budget)
            sites = np.unique(stand_in)
            covers, slots = covers[sites], np.searchsorted(sites, stand_in[centres])
            if not self._seek(covers, slots, 300 + 10 * len(clients), budget):
                if not nodes or budget.expired or len(sites) > MOST_SITES:
                    return Attempt()
                tree = self._refute(covers, slots, budget, nodes)
                if tree.complete:
                    proof = {
                        "radius": [float(radius)],
                        "clients": clients,
                        "stand_ins": stand_in,
                        **tree.evidence(),
                    }
                    return Attempt(None, True, proof if tree.checkable else None)
                if tree.sites is None:
                    return Attempt()
                slots = tree.sites
            centres = farthest_first(self.instance, sites[slots], budget)
            if not self._grow(centres, radius):
                return Attempt(centres)
        return Attempt()

    def _refute(self, covers: Array, slots: Array, budget: Budget, nodes: float) -> Tree:
        """Trees of growing size, with longer local searches between them."""
        grid, size = cover_grid(covers, self.instance.k), 200
        prices = COVER_STEP / np.maximum((covers * covers.sum(axis=1, keepdims=True)).max(axis=0), 1)
        while True:
            tree = Tree(grid, COVER_STEP, first_only=True).search(prices, budget, min(size, nodes))
            if tree.complete or tree.sites is not None or size >= nodes or budget.expired:
                return tree
            if self._seek(covers, slots, 200 * size, budget):
                tree.sites = slots
                return tree
            size *= 8


def least_radius(instance: Sited, run: Run, exact: bool) -> Outcome:
    """Shrink the radius by ever smaller shares. If exact, then prove that the last step is impossible."""
    costs, budget = instance.costs, run.budget
    start = run.rng.integers(instance.size, size=1) if run.start is None else run.start
    covering = Covering(instance, farthest_first(instance, start, budget), run)
    radius, share, steps = costs.nearest(covering.centres)[1].max(), 0.15, 0
    lower, proof = 0.0, {"radius": [0.0]}
    while lower < radius and steps != run.max_steps and not budget.expired:
        run.report(objective=instance.value(Fraction(radius) * costs.unit))
        trial = max(radius * (1 - share), (lower + radius) / 2) if share > 2e-3 else radius
        trial = trial if costs.error else float(math.ceil(trial))
        attempt = covering.attempt(trial, budget, 0 if not exact else math.inf if trial == radius else 1)
        if attempt.centres is not None:
            covering.centres, steps = attempt.centres, steps + 1
            radius = costs.nearest(attempt.centres)[1].max()
        elif attempt.impossible:
            lower, proof, share = trial, attempt.proof or proof, share / 2
            run.report(bound=instance.value(Fraction(lower) * costs.unit))
        elif trial == radius:
            break
        else:
            share /= 3
    solution = instance.assign(covering.centres)
    if not exact:
        return Outcome(solution, steps=steps)
    bound = instance.value(Fraction(lower) * (1 - Fraction(costs.error)) * costs.unit)
    return Outcome(solution, ({"kind": "cover", **proof},), bound, steps=steps)
