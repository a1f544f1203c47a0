"""Closing the gap by the cheapest means that will do.

Routing often proves the expansion's cut. What gap is left sits in a few places, so the LP is solved only
around those; where the LP itself falls short, only its fractional patches are branched on.
"""

from dataclasses import dataclass

import numpy as np

from prsolve.core.graph import components
from prsolve.core.numbers import Array
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.exact.branching import Tree
from prsolve.problems.multiway.heuristics.regions import Region, surroundings
from prsolve.problems.multiway.models import solve_exactly, solve_relaxation
from prsolve.problems.multiway.relaxations.bounds import Bounds
from prsolve.problems.multiway.relaxations.pdhg import FirstOrder

_UNMOVED = 0.99
ROUTING_AS_ITERATIONS = 400
"""About how many first-order iterations on the whole network cost as much as routing it again."""


@dataclass(frozen=True)
class Point:
    """A solution of the LP: these shares on some vertices, and the best labels on the others."""

    vertices: Array
    shares: Array
    value: float


def prove(bounds: Bounds, *, branch: bool, impatient: bool = False) -> Point | None:
    """Close the gap, and return the LP's solution if it falls short.

    If impatient, stop once the labels have improved or, without branching, the LP is seen to fall short.
    """
    if impatient and bounds.improved:
        return None
    bounds.route()
    point = None
    while not bounds.proven and not bounds.run.budget.expired:
        point = relax(bounds, impatient, converge=branch or not impatient) or point
        cost = bounds.cost
        if bounds.proven or not branch or (impatient and bounds.improved):
            break
        _branch(bounds, point, impatient)
        within_reach = point is None or bounds.cost - point.value < bounds.allowance
        if bounds.cost == cost or impatient or (bounds.closed and not within_reach):
            break
    return point


def relax(bounds: Bounds, impatient: bool = False, converge: bool = True) -> Point | None:
    """Solve the LP on a growing region, until its solution no longer reaches the region's rim."""
    inside, centres, radius = np.full(len(bounds.labels), bounds.network.small), bounds.troubled(), 3
    while not bounds.proven and not bounds.run.budget.expired:
        inside |= surroundings(bounds.network, centres, radius)
        inside |= inside.mean() > 0.5
        region, before = bounds.region(inside), bounds.labels[inside]
        point = (
            _simplex(bounds, region)
            if bounds.network.small
            else _iterate(bounds, region, impatient, converge)
        )
        if point is None or (impatient and bounds.improved):
            return None
        moved = point.shares[np.arange(len(before)), before] < _UNMOVED
        if not (moved & region.rim).any():
            if not bounds.proven and (converge or bounds.cost - point.value < bounds.allowance):
                candidate = bounds.labels.copy()
                candidate[inside] = point.shares.argmax(axis=1)
                bounds.reroute(candidate, keep_flows=True)
            return point
        centres, radius = np.r_[region.vertices[moved], bounds.troubled()], radius * 3
    return None


def _simplex(bounds: Bounds, region: Region) -> Point | None:
    outside = bounds.bound - region.bound
    if (relaxed := solve_relaxation(region.network, bounds.run)) is None:
        return None
    bounds.offer_labels(region.vertices, relaxed.shares.argmax(axis=1))
    bounds.offer_flows(region, relaxed.flows)
    return Point(region.vertices, relaxed.shares, outside + relaxed.value)


def _iterate(bounds: Bounds, region: Region, impatient: bool, converge: bool) -> Point | None:
    """The region's solution, once there is a reason to stop short of a proof."""
    before, budget = bounds.labels[region.vertices], bounds.run.budget
    method = FirstOrder(region.network, region.network.shares(before), region.flows)
    outside, rim = bounds.bound - region.bound, np.flatnonzero(region.rim)
    routing_work = next_routing = ROUTING_AS_ITERATIONS * len(bounds.labels)
    while not budget.expired:
        primal, dual = method.epoch(budget)
        bounds.offer_labels(region.vertices, method.shares.argmax(axis=1))
        gap, allowance = bounds.cost - outside - dual, bounds.allowance
        short = bounds.cost - outside - primal >= 0.95 * allowance  # many LPs fall short by exactly 1
        spilling = (method.shares[rim, before[rim]] < 0.9).any()
        settled = short and (spilling or not converge or primal - dual < max(allowance / 4, gap / 500))
        routing = (work := method.iterations * len(before)) > next_routing and not short
        if gap < allowance or settled or method.stalled or routing:
            bounds.offer_flows(region, method.flows())
        if routing and not bounds.proven:  # the last digits come slowly, and routing may finish at once
            bounds.reroute(bounds.labels, keep_flows=True)
            next_routing = 3 * work // 2 + routing_work
        if bounds.proven or (impatient and bounds.improved):
            return None
        if settled or (method.stalled and (short or spilling)):
            if spilling and 4 * work > routing_work:
                bounds.reroute(bounds.labels)  # by now, cheaper than the next region
            return Point(region.vertices, method.shares, outside + primal)
        if method.stalled:
            bounds.reroute(bounds.labels)
            again = bounds.region(surroundings(bounds.network, region.vertices, 0))
            return None if bounds.proven else _simplex(bounds, again)
    bounds.offer_flows(region, method.flows())
    return None


def _branch(bounds: Bounds, point: Point | None, impatient: bool) -> None:
    """Solve each troubled patch exactly, and widen those whose optimum reaches their rim."""
    network, budget = bounds.network, bounds.run.budget
    inside, centres, radius = np.zeros(len(bounds.labels), bool), bounds.troubled(), 2
    shares = network.shares(bounds.labels).astype(np.float32)
    if point is not None:
        shares[point.vertices] = point.shares
    solved: dict[tuple[bytes, int], _Patch] = {}
    while len(centres) and not bounds.closed and not budget.expired and not (impatient and bounds.improved):
        inside |= surroundings(network, centres, radius)
        both = inside[network.tails] & inside[network.heads]
        groups = components(len(inside), network.tails[both], network.heads[both])
        roots, patches = np.unique(groups[inside]), []
        for root in roots:
            if budget.expired:
                break
            region = bounds.region(inside & (groups == root))
            key = region.vertices.tobytes(), len(roots)  # the count sets each patch's allowance
            if key not in solved or len(solved[key].spilled):
                solved[key] = _solve_patch(
                    bounds, region, shares[region.vertices], bounds.allowance // (2 * len(roots))
                )
            patches.append(solved[key])
        with_trees = [patch for patch in patches if patch.evidence]
        if (gain := sum(patch.gain for patch in with_trees)) > bounds.patch_gain:
            bounds.patches, bounds.patch_gain = [patch.evidence for patch in with_trees], gain
        bounds.trusted_bound = max(bounds.trusted_bound, bounds.bound + sum(patch.gain for patch in patches))
        bounds.report()
        centres, radius = np.concatenate([centres[:0], *(patch.spilled for patch in patches)]), radius * 2


@dataclass(frozen=True)
class _Patch:
    gain: int
    evidence: dict[str, object]
    """Empty if the gain rests on HiGHS."""
    spilled: Array


def _solve_patch(bounds: Bounds, region: Region, shares: Array, allowance: int) -> _Patch:
    network, nothing = region.network, region.vertices[:0]
    run = bounds.run.part(schedule.PATCH_TREE)
    while True:
        ours = bounds.labels[region.vertices]
        tree = Tree(network, network.cost(ours) - allowance, shares, region.flows, run).solve()
        if tree.complete:
            gain = int(tree.lower_bound) - region.bound
            return _Patch(gain, {"vertices": region.vertices, **tree.evidence()}, nothing)
        if tree.cheaper is None:
            break
        if not bounds.offer_labels(region.vertices, tree.cheaper):
            return _Patch(0, {}, region.vertices[tree.cheaper != ours])
    # No cut as good as ours has a label that stands higher than the whole gap.
    unaries = bounds.unaries[:, region.vertices]
    allowed = (unaries - unaries.min(axis=0) <= bounds.cost - bounds.bound).T
    labels, least = solve_exactly(network, ours, bounds.run, allowed)
    bounds.offer_labels(region.vertices, labels)
    spilled = region.vertices[labels != bounds.labels[region.vertices]]
    return _Patch(
        int(max(least - region.bound, 0)), {}, spilled if (region.rim & (labels != ours)).any() else nothing
    )
