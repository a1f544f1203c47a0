"""The flip heuristic: move one vertex at a time while the cut grows."""

from typing import Literal, NamedTuple

import numpy as np

from prsolve.core.numbers import Array, Rationals
from prsolve.core.solver import Outcome, Run, solver
from prsolve.kernels.jit import kernel
from prsolve.problems.maxcut import PROBLEMS
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.heuristics.local_search import (
    WORK_PER_CALL,
    Neighbours,
    forest_cut,
    neighbours_of,
)
from prsolve.problems.maxcut.instance import MaxCut

_FIRST, _RANDOM, _BEST, _LEAST = range(4)
_RULES = {"first": _FIRST, "random": _RANDOM, "best": _BEST, "least": _LEAST}
_MAX_KEY = 2**63 - 1


class _State(NamedTuple):
    sides: Array
    gains: Array
    doubt: Array
    """How much of each gain may be due to rounded weights."""
    tree: Array
    """A tournament over the vertices: counts of improving ones for first and random, else the best key."""


@solver("flip", PROBLEMS, "heuristic")
def flip(
    instance: MaxCut,
    run: Run,
    *,
    pivot: Literal["first", "best", "random", "least"] = "first",
    init: Literal["random", "zeros", "alternating", "greedy"] = "random",
    trace: bool = False,
) -> Outcome:
    """Move single vertices while the cut improves; a step is one move."""
    coarse = Coarse.of(instance.graph)
    graph, rule = coarse.graph, _RULES[pivot]
    if run.start is not None:
        sides = run.start.astype(np.int8)
    elif init == "greedy":
        sides = forest_cut(graph)
    elif init == "alternating":
        sides = (np.arange(graph.size) % 2).astype(np.int8)
    else:
        sides = run.rng.integers(0, 2 if init == "random" else 1, graph.size, np.int8)
    lists = neighbours_of(graph)
    doubt = np.diff(lists.first).astype(np.int64) * (coarse.bits > 0)
    tree = np.zeros(2 << (graph.size - 1).bit_length(), np.int64)
    state = _State(sides, graph.at_vertices(graph.gains(sides)), doubt, tree)
    _enter_all(state, rule)
    limit = _MAX_KEY if run.max_steps is None else run.max_steps
    value, steps, batch = graph.value(sides), 0, 256
    moved: list[int] = []
    gained: list[float] = []
    while tree[1] and steps < limit and not run.budget.expired:
        draws = run.rng.random(min(batch, limit - steps))
        vertices, gains = np.empty((2, len(draws)), np.int64)
        made = _improve(lists, state, rule, draws, vertices, gains)
        steps, value, batch = steps + made, value + int(gains[:made].sum()), min(2 * made, 1 << 18)
        run.report(objective=instance.objective(coarse.at_least(value)))
        if trace:
            moved += vertices[:made].tolist()
            gained += Rationals(gains[:made], instance.weights.unit * 2**coarse.bits).floats().tolist()
    settled = not tree[1]
    while settled and coarse.bits and (last := _exact_move(instance, sides, pivot, run)):
        settled = steps < limit and not run.budget.expired
        if settled:
            sides[last[0]] ^= 1
            steps, moved, gained = steps + 1, [*moved, last[0]], [*gained, last[1]]
    details: dict[str, object] = {"local_optimum": settled}
    if trace:
        details |= {"flipped": moved, "gains": gained}
    return Outcome(sides, steps=steps, details=details)


def _exact_move(instance: MaxCut, sides: Array, pivot: str, run: Run) -> tuple[int, float] | None:
    """A move whose gain is too small for 64 bits to show."""
    graph = instance.graph
    gains = graph.at_vertices(graph.gains(sides))
    improving = np.flatnonzero(gains > 0)
    if not len(improving):
        return None
    keys = {"best": gains[improving], "least": -gains[improving], "first": -improving}
    vertex = int(run.rng.choice(improving) if pivot == "random" else improving[keys[pivot].argmax()])
    return vertex, float(gains[vertex] * instance.weights.unit)


@kernel(forceinline=True)
def _enter(tree: Array, vertex: int, gain: int, doubt: int, rule: int) -> None:
    key = 0 if gain <= doubt else gain if rule == _BEST else _MAX_KEY - gain if rule == _LEAST else 1
    node = len(tree) // 2 + vertex
    while node and tree[node] != key:
        tree[node] = key
        key = max(key, tree[node ^ 1]) if rule >= _BEST else key + tree[node ^ 1]
        node >>= 1


@kernel
def _enter_all(state: _State, rule: int) -> None:
    for vertex in range(len(state.sides)):
        _enter(state.tree, vertex, state.gains[vertex], state.doubt[vertex], rule)


@kernel
def _improve(lists: Neighbours, state: _State, rule: int, draws: Array, moved: Array, gained: Array) -> int:
    """Make up to one move per draw, and return their number. Ties go to the lowest vertex."""
    first, head, weight = lists
    sides, gains, doubt, tree = state
    made = work = 0
    while tree[1] and made < len(draws) and work < WORK_PER_CALL // 4:
        rank = int(draws[made] * tree[1]) if rule == _RANDOM else 0
        node = 1
        while node < len(tree) // 2:
            node *= 2
            if tree[node] != tree[1] if rule >= _BEST else rank >= tree[node]:
                rank -= tree[node] if rule < _BEST else 0
                node += 1
        vertex = node - len(tree) // 2
        moved[made], gained[made] = vertex, gains[vertex]
        made += 1
        sides[vertex] ^= 1
        gains[vertex] = -gains[vertex]
        _enter(tree, vertex, gains[vertex], doubt[vertex], rule)
        for arc in range(first[vertex], first[vertex + 1]):
            other = head[arc]
            gains[other] += 2 * weight[arc] * (1 - 2 * (sides[vertex] ^ sides[other]))
            _enter(tree, other, gains[other], doubt[other], rule)
            work += 1
    return made
