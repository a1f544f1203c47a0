"""A bound proof removes vertices, splits the edges into parts, and adds up the bounds of their trees."""

from prsolve.check.checker import Fields, require
from prsolve.check.maxcut.graph import Graph, Reducer, doubled, rounded, unrounded
from prsolve.check.maxcut.leaf import WORK_PER_NODE, WORK_PER_TERM, Meter, whole
from prsolve.check.maxcut.tree import tree_bound
from prsolve.core.graph import grouped
from prsolve.core.numbers import Array


def cut_bound(graph: Graph, proof: Fields, meter: Meter) -> int:
    """No cut of the graph weighs more."""
    shift = whole(proof, "shift", 62)
    rest, gained = doubled(graph, shift), 0
    if "removed" in proof:
        reducer = Reducer(rest)
        for vertex in proof.indices("removed", (None,), graph.size).tolist():
            edges = reducer.remove(vertex)
            require(edges, "a vertex cannot be removed")
            meter.charge(20 * WORK_PER_TERM * len(edges or ()))
        rest, gained = reducer.graph(), reducer.gained
    trees, parts = proof.parts("trees"), [rest]
    if "parts" in proof:
        meter.charge(WORK_PER_NODE * len(trees))
        labels = proof.indices("parts", (len(rest.tails),), len(trees))
        parts = [rest.part(edges)[0] for edges in grouped(labels, len(trees))]
    require(len(trees) == len(parts), "every part needs one tree")
    return graph.floor((gained + sum(_part_bound(*each, meter) for each in zip(parts, trees))) >> shift)


def _part_bound(graph: Graph, tree: Fields, meter: Meter) -> int:
    if "around" not in tree:
        return tree_bound(graph, tree, meter)
    bits, around = whole(tree, "bits", graph.total.bit_length()), tree.indices("around", (graph.size,), 2)
    coarse = rounded(graph, bits, around)
    return unrounded(tree_bound(coarse, tree, meter), graph, coarse, bits, around)


def require_optimal(graph: Graph, sides: Array, proof: Fields, meter: Meter) -> None:
    require(cut_bound(graph, proof, meter) <= graph.value(sides), "the cut is not shown to be optimal")
