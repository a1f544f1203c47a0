"""Finding the vertex sets that come closest to beating a cut, and telling the user about one."""

from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.maxcut.public import Graph, moved
from prsolve.core.graph import components
from prsolve.core.numbers import Array, Ratio
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.report.summary import some_of
from prsolve.resilience.witness import Witness, edges_text, factor_text, witness_of


def _ratios(losses: Array, gains: Array) -> Array:
    return np.divide(losses, gains, out=np.full(len(gains), np.inf), where=gains > 0)


def _stakes(graph: Graph, sides: Array) -> tuple[Array, Array]:
    """Per edge, what is lost and what is gained when it changes. Floats do for choosing among rivals."""
    changes = (graph.gains(sides) / max(graph.total, 1)).astype(np.float64)
    return np.maximum(-changes, 0), np.maximum(changes, 0)


def weakest_move(graph: Graph, sides: Array) -> Array | None:
    """The vertex, or the two neighbours, with the least ratio of loss to gain; None if nothing gains."""
    losses, gains = _stakes(graph, sides)
    if not gains.any():
        return None
    lost, gained = graph.at_vertices(losses), graph.at_vertices(gains)
    ends = np.column_stack([graph.tails, graph.heads])
    singles = _ratios(lost, gained)
    # Where the shared edge holds nearly all the gain, the difference would be mere rounding.
    pair_gains = gained[ends].sum(axis=1) * (1 - 1e-12) - 2 * gains
    pairs = _ratios(lost[ends].sum(axis=1) * (1 + 1e-12) - 2 * losses, pair_gains)
    # On a large graph, improving one pair at a time would restart the search without end.
    pairs[pairs < 1] = np.inf
    return ends[pairs.argmin()] if pairs.min() < singles.min() else np.array([singles.argmin()])


def tying_flip(instance: MaxCut, sides: Array) -> Array | None:
    """The cut with one vertex flipped that changes an item and no objective, if there is one."""
    graph, items = instance.graph, instance.items(sides)
    idle = np.flatnonzero(graph.at_vertices(graph.gains(sides)) == 0)
    idle = idle[np.isin(idle, np.r_[items.tails, items.heads])]
    return sides ^ (np.arange(graph.size) == idle[0]) if len(idle) else None


def closest_rival(graph: Graph, sides: Array, other: Array) -> Array | None:
    """The connected piece of the difference between two cuts that has the least ratio, applied to `sides`.

    A ratio of sums is never below the least of its pieces' ratios. If some pieces gain, all those are applied.
    """
    differs = sides != other
    changed = graph.cut(differs)
    if not changed.any():
        return None
    piece = components(graph.size, graph.tails[~changed], graph.heads[~changed])
    ends = np.r_[piece[graph.tails[changed]], piece[graph.heads[changed]]]
    lost, gained = (
        np.bincount(ends, np.tile(each[changed], 2), graph.size) for each in _stakes(graph, sides)
    )
    ratios = _ratios(lost, gained)
    if not gained.any():
        return None
    best = ratios.argmin()
    chosen = (ratios < 1) & (differs == differs[best])
    chosen[best] = True
    return sides ^ chosen[piece]


def describe_witness(instance: MaxCut, solution: Array, rival: Array, factor: Ratio) -> Witness:
    """Scale the terms that only the solution frustrates."""
    terms = instance.uncertain
    raised = terms.frustrated(solution) & ~terms.frustrated(rival) & ~terms.held
    stretch = Fraction(factor) if raised.any() else Fraction(1)

    def cost(sides: Array) -> Fraction:
        scaled = terms.weights.total(raised & terms.uses(sides))
        if terms.problem == "ising":  # a product of spins is 1 or -1
            scaled = 2 * scaled - terms.weights.total(raised)
        return instance.evaluate(sides) + (stretch - 1) * scaled

    flipped = moved_by(instance, solution, rival)
    positions = np.flatnonzero(flipped)
    moves = dict(zip(instance.item_names(positions), instance.values(solution ^ flipped)[positions].tolist()))
    ends = zip(*(map(str, instance.item_names(end[raised])) for end in (terms.tails, terms.heads)))
    scaled = [list(dict.fromkeys(pair)) for pair in ends]
    if instance.rooted:
        what = some_of(scaled, "coefficient", "coefficients", partial(_coefficient, instance.problem))
        moving = some_of(list(moves), "variable", "variables")
    else:
        what, moving = edges_text(scaled), some_of(list(moves), "vertex", "vertices")
    change = f"scale {what} by {factor_text(stretch)}" if stretch > 1 else ""
    costs = cost(solution), cost(rival)
    return witness_of(
        change, f"flipping {moving}", stretch, costs, verb="scores", moves=moves, scaled_edges=scaled
    )


def moved_by(instance: MaxCut, solution: Array, rival: Array) -> Array:
    """The fewest vertices that turn one solution into the other."""
    if instance.has_fields:
        return (solution ^ rival) != (solution[-1] ^ rival[-1])
    return moved(instance.uncertain.skeleton, solution, rival, instance.rooted)


def _coefficient(problem: str, names: list[str]) -> str:
    if problem == "qubo":
        return f"Q[{names[0]},{names[-1]}]"
    return f"{'hJ'[len(names) - 1]}[{','.join(names)}]"
