"""A rival cut and its perturbation, in the user's terms."""

from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.core.instance import Solution
from prsolve.core.numbers import Ratio, plain
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.report.summary import number, some_of


def describe_witness(
    instance: MultiwayCut, solution: Solution, rival: Solution, factor: Ratio
) -> dict[str, Any]:
    """Raise the edges that only the solution cuts; with intervals, also lower those that only the rival cuts."""
    mine, theirs = instance.cut(solution), instance.cut(rival)
    raised = np.flatnonzero(mine & ~theirs & ~instance.held)
    lowered = np.flatnonzero(theirs & ~mine & ~instance.held & instance.has_intervals)
    stretch = Fraction(factor) if len(raised) else Fraction(1)
    cost = (
        instance.evaluate(solution) + stretch * instance.high.total(raised) - instance.weights.total(raised)
    )
    rival_cost = instance.evaluate(rival) + instance.low.total(lowered) - instance.weights.total(lowered)
    moved = np.flatnonzero(solution != rival)
    moves = dict(zip(instance.item_names(moved), (instance.labels[label] for label in rival[moved])))

    def ends(edges: np.ndarray) -> list[list[str]]:
        tails, heads = (instance.vertex_names(end[edges]) for end in (instance.tails, instance.heads))
        return [[str(tail), str(head)] for tail, head in zip(tails, heads)]

    scaled, changes = ends(raised), []
    if scaled:
        how = (
            f"to {number(plain(stretch))} times hi"
            if instance.has_intervals
            else f"by {number(plain(stretch))}"
        )
        changes.append(f"scale {some_of(scaled, 'edge', 'edges', '-'.join)} {how}")
    if len(lowered):
        changes.append(f"lower {some_of(ends(lowered), 'edge', 'edges', '-'.join)} to lo")
    moving = some_of(list(moves.items()), "vertex", "vertices", lambda move: f"{move[0]} → {move[1]}")
    costs = f"moving {moving} costs {number(plain(rival_cost))} against {number(plain(cost))}"
    return {
        "summary": f"{' and '.join(changes)}: then {costs}"
        if changes
        else f"with no weight changed, {costs}",
        "factor": plain(stretch),
        "moves": moves,
        "scaled_edges": scaled,
        **({"lowered_edges": ends(lowered)} if instance.has_intervals else {}),
        "cost": plain(cost),
        "rival_cost": plain(rival_cost),
    }
