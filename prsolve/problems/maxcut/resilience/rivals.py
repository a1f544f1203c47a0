"""Finding the vertex sets that come closest to beating a cut, and telling the user about one."""

from fractions import Fraction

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
    """Scale the edges that only the solution frustrates."""
    graph = instance.graph
    raised = np.flatnonzero(graph.frustrated(solution) & ~graph.frustrated(rival))
    stretch = Fraction(factor) if len(raised) else Fraction(1)

    def cost(sides: Array) -> Fraction:
        cut = graph.cut(sides)[raised]
        extra = Fraction(int(graph.weights[raised][cut].sum()))
        if instance.rooted:  # an Ising term is J·(1 - 2·cut), and its constant scales too
            extra -= Fraction(int(graph.weights[raised].sum()), 2)
        return instance.objective(graph.value(sides) + (stretch - 1) * extra)

    flipped = moved(graph, solution, rival, instance.rooted)
    positions = np.flatnonzero(flipped)
    moves = dict(zip(instance.item_names(positions), instance.values(solution ^ flipped)[positions].tolist()))
    names = [*instance.names.texts(), None]
    ends = zip(graph.tails[raised].tolist(), graph.heads[raised].tolist())
    scaled = [[name for name in (names[tail], names[head]) if name is not None] for tail, head in ends]
    if instance.rooted:
        what = some_of(scaled, "Ising coefficient", "Ising coefficients", _coefficient)
        moving = some_of(list(moves), "variable", "variables")
    else:
        what, moving = edges_text(scaled), some_of(list(moves), "vertex", "vertices")
    change = f"scale {what} by {factor_text(stretch)}" if stretch > 1 else ""
    costs = cost(solution), cost(rival)
    return witness_of(
        change, f"flipping {moving}", stretch, costs, verb="scores", moves=moves, scaled_edges=scaled
    )


def _coefficient(names: list[str]) -> str:
    return f"{'hJ'[len(names) - 1]}[{','.join(names)}]"
