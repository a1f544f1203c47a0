"""A witness in the user's terms: a perturbation, and the rival that ties or wins under it."""

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction

from prsolve.core.numbers import Ratio, plain
from prsolve.report.summary import number, some_of

Witness = dict[str, object]
"""Its key `summary` is a sentence for the terminal."""


def witness_of(
    change: str,
    move: str,
    factor: Ratio,
    costs: Iterable[Fraction | float],
    *,
    weight: str = "weight",
    verb: str = "costs",
    remark: str = "",
    **members: object,
) -> Witness:
    """`change` is empty if the rival needs no perturbation. `costs` are the solution's and the rival's under it."""
    cost, rival_cost = (each if isinstance(each, float) else plain(each) for each in costs)
    outcome = f"{move} {verb} {number(rival_cost)} against {number(cost)}"
    summary = f"{change}: then {outcome}{remark}" if change else f"with no {weight} changed, {outcome}"
    return {"summary": summary, "factor": plain(factor), **members, "cost": cost, "rival_cost": rival_cost}


def factor_text(factor: Ratio) -> str:
    return number(plain(factor))


def edges_text(edges: list[list[str]]) -> str:
    return some_of(edges, "edge", "edges", "-".join)


def moves_text(moves: Mapping[Hashable, object], one: str, many: str) -> str:
    return "moving " + some_of(list(moves.items()), one, many, lambda move: f"{move[0]} → {move[1]}")
