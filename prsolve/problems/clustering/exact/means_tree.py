"""Branch and price for free k-means. A branch says how many means lie in a box."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from prsolve.check.clustering.public import MAX_BOX_WORK, Quotas, Tolled, budget_of
from prsolve.core.budget import Budget
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.core.threads import blas_threads
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.heuristics.relocation import improved
from prsolve.problems.clustering.instance import KMeans
from prsolve.problems.clustering.relaxations.confining import SAFE, short
from prsolve.problems.clustering.relaxations.price_newton import NewtonAscent
from prsolve.search.branch_and_bound import BranchAndBound, Node, Stop

_MAX_PRICES, _MAX_DEPTH, _MAX_ROUNDS = 2_000_000, 60, 60
_LISTING_WORK = 5_000_000
_WARM_SOFTNESS, _HOTTEST, _LEAST_GAP = 1e-4, 2e-3, 2e-7
_SAMPLES = 16
_SINGLE_ERROR = 1 + 1e-6


class _Case(NamedTuple):
    ascent: NewtonAscent
    quotas: Quotas


class _Reason(NamedTuple):
    fields: Evidence
    bound: float
    box: Array | None = None


_Node = Node[_Case, _Reason]


def _split_box(places: Array, shares: Array, k: int) -> Array | None:
    """The cube that the relaxation must move farthest both to empty and to put a whole mean into."""
    places, shares = places[shares > 1e-3], shares[shares > 1e-3]
    seeds = places[np.argsort(-shares)[: 4 * k + 50]]
    distances = np.abs(seeds[:, None] - places).max(axis=2)
    order, levels = distances.argsort(axis=1), (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    reached = (shares[order].cumsum(axis=1)[:, :-1, None] < levels).sum(axis=1)
    quantiles = np.take_along_axis(np.sort(distances), reached, axis=1)
    seed = quantiles.var(axis=1).argmax()
    return (
        seeds[seed] + np.array([[-1], [1]]) * quantiles[seed].mean() if quantiles[seed].std() > 1e-4 else None
    )


class MeansTree(BranchAndBound[_Case, _Reason]):
    eager = True

    def __init__(
        self, instance: KMeans, labels: Array, ascent: NewtonAscent, bound: Evidence | None, run: Run
    ) -> None:
        """`bound` is the evidence that the ascent's prices have given so far."""
        self.instance, self.run, self._checking = instance, run, 0.0
        self._work, ascent.takes_over = 0, np.inf
        self._listable = instance.k / instance.size**2
        """A gap at which about one point of a cluster can change sides."""
        self._take_up(labels)
        empty = {"prices": np.zeros(instance.size), "tolls": np.zeros(0), "ceiling": np.ones(2)}
        reason = _Reason(bound["nodes"][0], bound["value"][0]) if bound else _Reason(empty, 0.0)
        root = Node(_Case(ascent, Quotas.none(ascent.points.shape[1])), reason, reason.bound)
        self.relax(root, run.budget.part(schedule.ROOT))
        super().__init__(root)

    def _take_up(self, labels: Array) -> None:
        self.labels, self.cost = labels, self.instance.evaluate(labels)
        self.clusters = self.instance.clusters(labels)
        self._cutoff = budget_of(self.clusters, self.instance.widened(Fraction(1))) * (1 + 1e-9)
        self.run.report(objective=self.cost)

    def offer(self, labels: Array) -> bool:
        if is_better := self.instance.evaluate(labels) < self.cost * (1 - self.instance.tolerance / 8):
            self._take_up(labels)
        return is_better

    @property
    def cutoff(self) -> float:
        return self._cutoff

    @property
    def checking_seconds(self) -> float:
        return 1.2 * self._checking

    def _prove(self, node: _Node, budget: Budget) -> bool:
        """Whether the search of boxes confirms the ascent. If not, its peak joins the pool."""
        (ascent, quotas), k, started = node.case, self.instance.k, budget.elapsed
        prices, level = ascent.stated(ascent.prices)
        tolls = short(np.maximum(ascent.tolls, 0) * ascent.unit * ascent.mean_weight)
        savings = Tolled(self.clusters.points, self.clusters.weights, short(prices), quotas, tolls)
        savings.stop = lambda: budget.expired
        tolerance = abs(self.cutoff - savings.bound(k, level)) / (8 * k)
        ceiling = savings.ceiling(level + tolerance, tolerance / 2)
        bound, work = savings.bound(k, ceiling), savings.work
        is_confirmed = ceiling < level * _SINGLE_ERROR + 3 * (tolerance + savings.rounding)
        proven, room = bound, 1 - bound / self.cutoff
        if 0 < room < 4 * self._listable:
            savings.limit = 3 * work + _LISTING_WORK * int(min(4 * self._listable / room, 1600) ** 0.5)
            with suppress(Refused):
                while any(map(self.offer, savings.partitions(k, ceiling, self.cutoff - bound))):
                    pass
                proven, work = math.inf, savings.work
        if proven > node.bound:
            fields = {"prices": savings.prices, "tolls": tolls, "ceiling": np.array([ceiling, tolerance / 2])}
            node.reason, node.bound = _Reason(fields, bound), proven
            self._work, self._checking = self._work + work, self._checking + budget.elapsed - started
        if not is_confirmed:
            ascent.add(savings.peak, self.run.rng)
        return is_confirmed

    def relax(self, node: _Node, budget: Budget) -> None:
        """Ascend until the node is closed, or most of its gap is the relaxation's own."""
        ascent, run, promising, gap = node.case.ascent, self.run.inner(), self._listable, np.inf
        ascent.softness = np.clip((1 - node.bound / self.cutoff) / 8, _WARM_SOFTNESS, _HOTTEST)
        with blas_threads(1):
            for rounds_left in reversed(range(_MAX_ROUNDS)):
                if budget.expired or node.bound >= self.cutoff:
                    break
                started = budget.elapsed
                ascent.improve_to(self.clusters.centres, self.clusters.scatter)
                ascent.renew_pool(run)
                before, gap = gap, 1 - ascent.ascend(budget) / ascent.cost
                coldest = np.clip(gap / 30, _LEAST_GAP / 10, _HOTTEST)
                is_flat = (
                    ascent.is_settled and ascent.softness < 1.5 * coldest and abs(before - gap) < 0.02 * gap
                )
                is_late = budget.remaining < 2 * (budget.elapsed - started)
                is_stuck = ascent.blur < 0.3 * gap or is_flat or is_late or not rounds_left
                if is_stuck and not is_late:
                    hints = ascent.hints(run.rng, ascent.shares)
                    if self.offer(improved(self.instance, self.labels, run, 0, hints)):
                        continue
                if (is_stuck or gap < promising) and self._prove(node, budget):
                    promising = min(promising, gap / 4)
                    if is_stuck or gap < _LEAST_GAP:
                        break
                ascent.softness = max(ascent.softness * (0.6 if ascent.is_settled else 1), coldest)

    def branch(self, node: _Node) -> Sequence[_Node]:
        (ascent, quotas), k = node.case, self.instance.k
        if self.nodes * self.instance.size > 2 * _MAX_PRICES or self._work > MAX_BOX_WORK / 2:
            raise Stop
        is_relaxed = len(ascent.shares) and len(quotas.counts) < _MAX_DEPTH
        if not is_relaxed or (box := _split_box(ascent.pool, ascent.shares, k)) is None:
            return ()
        box = box * ascent.length + ascent.origin
        node.branch, node.reason = (0,), node.reason._replace(box=box)
        # A new border makes other boxes, in which a tolerance might raise the ceiling.
        fields = node.reason.fields
        kept = {"tolls": np.r_[fields["tolls"], 0], "ceiling": fields["ceiling"] * [1, 0]}
        reason = _Reason({**fields, **kept}, node.bound)
        cases = [quotas.child(box, 0, k, side) for side in (0, 1)]
        return [Node(_Case(ascent.under(case), case), reason, node.bound) for case in cases]

    def report(self) -> None:
        self.run.report(bound=float(self.cost) * min(self.lower_bound / self.cutoff, 1))

    def evidence(self) -> Evidence:
        nodes = self.proof_nodes(
            lambda reason, leaf: [reason.fields if leaf else {"box": reason.box}], self.cutoff
        )
        least = min(node.reason.bound for node, is_leaf in self.preorder(self.cutoff) if is_leaf)
        claim = {"solution": self.labels} if self.complete else {"value": [max(least, 0) / SAFE]}
        return {"kind": "lagrangian", "nodes": nodes, **claim}
