"""Bounds in the checker's form. A solver learns what its multipliers prove by asking the checker's own code."""

from dataclasses import dataclass

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.maxcut.public import MAX_ENUMERATED, Graph, Meter, leaf_bound
from prsolve.core.budget import Budget
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.problems.maxcut.arrays import ROUNDED_BITS

_FLOPS = 3e10
"""A cautious speed of dense factorisation, for telling whether a check fits the time left."""
_FREE_SECONDS = 0.1
_FINE_BITS = 20


@dataclass(frozen=True)
class Cost:
    """What a proof will cost the checker."""

    seconds: float = 0.0
    work: float = 0.0
    numbers: int = 0

    def plus(self, other: "Cost", times: int = 1) -> "Cost":
        return Cost(
            self.seconds + times * other.seconds,
            self.work + times * other.work,
            self.numbers + times * other.numbers,
        )


@dataclass(frozen=True)
class Leaf:
    node: Evidence
    bound: int
    cost: Cost = Cost()


class TooCostly(Exception):
    """The check would not fit the time or the memory."""


class _TimedMeter(Meter):
    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.budget = budget.part()

    def charge(self, work: float) -> None:
        """There must be time to go on, and for the checker to do it all again."""
        needed = 2 * work / _FLOPS + self.budget.elapsed
        if needed > self.budget.remaining + _FREE_SECONDS or not self.can_spend(work):
            raise TooCostly
        super().charge(work)


def confirmed(graph: Graph, node: Evidence, budget: Budget) -> Leaf | None:
    """None if the node proves nothing. Raises `TooCostly` rather than overrun the budget."""
    meter = _TimedMeter(budget)
    try:
        bound = leaf_bound(graph, Fields(node), meter)
    except Refused:
        return None
    return Leaf(node, bound, Cost(meter.budget.elapsed, meter.spent, _numbers(node)))


def attempted(graph: Graph, node: Evidence, budget: Budget) -> Leaf | None:
    try:
        return confirmed(graph, node, budget)
    except TooCostly:
        return None


def _numbers(node: Evidence) -> int:
    return sum(_numbers(each) if isinstance(each, dict) else int(np.size(each)) for each in node.values())


def better(one: Leaf, other: Leaf | None) -> Leaf:
    return other if other is not None and other.bound < one.bound else one


def by_signs(graph: Graph) -> Leaf:
    return Leaf({"method": "signs"}, graph.positive_weight)


def can_enumerate(graph: Graph) -> bool:
    return graph.size <= MAX_ENUMERATED - (4 if graph.weights.dtype == object else 2)


def by_enumeration(graph: Graph) -> tuple[Leaf, Array]:
    """The exact maximum, and a cut that has it."""
    values = graph.every_cut()
    best = int(values.argmax())
    cost = Cost(
        1e-8 * len(values),
        (400.0 if values.dtype != object else 60.0 * graph.total.bit_length()) * len(values),
        1,
    )
    return Leaf({"method": "enumeration"}, int(values[best]), cost), sides_of(best, graph.size)


def sides_of(bits: int, size: int) -> Array:
    return ((bits >> np.arange(size)) & 1).astype(np.int8)


def fine_shift(graph: Graph) -> int:
    """A scale at which rounding multipliers to whole numbers loses next to nothing."""
    wanted = _FINE_BITS + graph.size.bit_length() // 2 - graph.step.bit_length()
    return max(0, min(wanted, ROUNDED_BITS - graph.total.bit_length()))


def whole(values: Array, shift: int) -> Array:
    return np.rint(np.clip(np.nan_to_num(values) * 2.0**shift, -(2.0**62), 2.0**62)).astype(np.int64)


def family(lengths: Array, literals: Array, multipliers: Array) -> dict[str, Array]:
    """The inequalities whose multipliers are positive."""
    used = multipliers > 0
    return {
        "lengths": lengths[used],
        "literals": literals[np.repeat(used, lengths)],
        "multipliers": multipliers[used],
    }
