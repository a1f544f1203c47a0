"""Rival cuts: the cheap ones, the strongest part of one, and one in the user's terms."""

from fractions import Fraction

import numpy as np

from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio
from prsolve.problems.multiway.heuristics.regions import patches
from prsolve.problems.multiway.instance import FREE, MultiwayCut
from prsolve.resilience.witness import Witness, edges_text, factor_text, moves_text, witness_of


def _least_ratio(losses: Array, gains: Array) -> int:
    """Losses are net of the gains that are held."""
    ratios = np.where(losses > 0, np.inf, losses == 0)
    return int(np.divide(losses, gains, out=ratios, where=gains > 0).argmin())


def best_single_move(instance: MultiwayCut, solution: Solution) -> Solution | None:
    """The best rival that moves one vertex across a cut edge."""
    cut, size = instance.cut(solution), len(solution)
    low, high = np.where(cut, 0, instance.low.floats()), instance.high[cut].floats()
    own = np.bincount(instance.tails, low, size) + np.bincount(instance.heads, low, size)
    movers = np.r_[instance.tails[cut], instance.heads[cut]]
    others = np.r_[instance.heads[cut], instance.tails[cut]]
    free = instance.pinned[movers] == FREE
    if not free.any():
        return None
    moves, move = np.unique((movers * instance.k + solution[others])[free], return_inverse=True)
    high, held = np.tile(high, 2)[free], np.tile(instance.held[cut], 2)[free]
    losses = own[moves // instance.k] - np.bincount(move, high * held)
    vertex, label = divmod(moves[_least_ratio(losses, np.bincount(move, high * ~held))], instance.k)
    rival = solution.copy()
    rival[vertex] = label
    return rival


def best_patch(instance: MultiwayCut, solution: Solution, rival: Solution) -> Solution:
    """The connected part of a rival that has the least ratio."""
    groups, edges, edge_groups = patches(instance.tails, instance.heads, solution != rival)
    mine, theirs = (
        labels[instance.tails[edges]] != labels[instance.heads[edges]] for labels in (solution, rival)
    )
    edges, lost = edges[mine != theirs], theirs[mine != theirs]
    roots, patch = np.unique(edge_groups[mine != theirs], return_inverse=True)
    gained, held = instance.high[edges].floats() * ~lost, instance.held[edges]
    losses = np.bincount(patch, instance.low[edges].floats() * lost - gained * held)
    return np.where(
        groups == roots[_least_ratio(losses, np.bincount(patch, gained * ~held))], rival, solution
    )


def describe_witness(instance: MultiwayCut, solution: Solution, rival: Solution, factor: Ratio) -> Witness:
    """Raise the edges that only the solution cuts; with intervals, lower those that only the rival does."""
    mine, theirs = instance.cut(solution), instance.cut(rival)
    raised = np.flatnonzero(mine & ~theirs & ~instance.held)
    lowered = np.flatnonzero(theirs & ~mine & ~instance.held & instance.has_ranges)
    stretch = Fraction(factor) if len(raised) else Fraction(1)
    cost = (
        instance.evaluate(solution) + stretch * instance.high.total(raised) - instance.weights.total(raised)
    )
    rival_cost = instance.evaluate(rival) + instance.low.total(lowered) - instance.weights.total(lowered)
    moved = np.flatnonzero(solution != rival)
    moves = dict(zip(instance.item_names(moved), (instance.labels[label] for label in rival[moved])))

    def ends(edges: Array) -> list[list[str]]:
        tails, heads = (instance.vertex_names(end[edges]) for end in (instance.tails, instance.heads))
        return [[str(tail), str(head)] for tail, head in zip(tails, heads)]

    scaled, changes = ends(raised), []
    if scaled:
        how = f"to {factor_text(stretch)} times hi" if instance.has_ranges else f"by {factor_text(stretch)}"
        changes.append(f"scale {edges_text(scaled)} {how}")
    if len(lowered):
        changes.append(f"lower {edges_text(ends(lowered))} to lo")
    change, move = " and ".join(changes), moves_text(moves, "vertex", "vertices")
    found = witness_of(change, move, stretch, (cost, rival_cost), moves=moves, scaled_edges=scaled)
    return found | {"lowered_edges": ends(lowered)} if instance.has_ranges else found
