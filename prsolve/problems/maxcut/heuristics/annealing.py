"""One run of simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), and the keeper of the best cut."""

from collections.abc import Callable

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.heuristics.local_search import (
    WORK_PER_CALL,
    Neighbours,
    descend,
    forest_cut,
    neighbours_of,
)

_HOT, _COLD = 0.44, 0.05
"""Temperatures, as shares of a typical vertex's root sum of squared weights."""
_WARM = 0.55
"""The share of the schedule that a run from a good cut skips."""
_SPARE_DRAWS = 4096


class Annealer:
    def __init__(self, graph: Graph, lists: Neighbours) -> None:
        self.graph, self.lists = graph, lists
        self.floats = lists._replace(weight=lists.weight.astype(np.float64))
        norms = np.sqrt(graph.at_vertices(np.square(graph.weights, dtype=np.float64)))
        norms = np.sort(norms[norms > 0]) if norms.any() else np.ones(1)
        self.hot = _HOT * float(norms[int(0.75 * len(norms))])
        lightest = float(np.abs(graph.weights).min()) if len(graph.weights) else 1.0
        self.cold = min(max(_COLD * float(norms[int(0.1 * len(norms))]), 0.22 * lightest), self.hot / 3)
        self.weights_are_alike = self.hot < 20 * self.cold

    def cool(
        self, rng: np.random.Generator, sweeps: int, budget: Budget, start: Array | None = None
    ) -> tuple[Array, int, int]:
        """One run: its best cut, that cut's weight, and the sweeps made. It cools faster if time is short."""
        size, budget = self.graph.size, budget.part()
        spins = 1.0 - 2.0 * (rng.integers(0, 2, size) if start is None else start)
        fields, best, values = np.empty(size), spins.copy(), np.zeros(2)
        _set_fields(self.floats, spins, fields)
        batch = max(1, WORK_PER_CALL // (4 * size + len(self.floats.head) // 4))
        skipped = 0.0 if start is None else _WARM
        done, progress = 0, 0.0
        while progress < 1 and not budget.expired:
            count = min(batch, sweeps - done)
            shares = skipped + (1 - skipped) * np.minimum(progress + np.arange(count) / sweeps, 1)
            draws = rng.standard_exponential(size + _SPARE_DRAWS)
            offsets = rng.integers(0, _SPARE_DRAWS, count)
            _sweep(self.floats, spins, fields, self._temperatures(shares), draws, offsets, best, values)
            done += count
            progress = max(done / sweeps, budget.elapsed / max(0.98 * budget.seconds, 1e-9))
        sides = (best < 0).astype(np.int8)
        return sides, descend(self.lists, sides, budget.part(at_most=schedule.LAST_DESCENT_SECONDS)), done

    def _temperatures(self, shares: Array) -> Array:
        """Linear where weights are alike, and geometric where they span many scales."""
        if self.weights_are_alike:
            return self.hot + (self.cold - self.hot) * shares
        return self.hot * (self.cold / self.hot) ** shares


class Incumbent:
    """The best cut of a graph so far."""

    def __init__(self, graph: Graph, start: Array | None, budget: Budget, greedy: bool = True) -> None:
        self.graph, self.lists = graph, neighbours_of(graph)
        self.on_better: Callable[[int], None] = lambda _: None
        self.sides, self.value = np.zeros(graph.size, np.int8), 0
        self._annealer: Annealer | None = None
        if start is not None:
            self.offer(start, budget)
        if greedy:
            self.offer(forest_cut(graph), budget)

    @property
    def annealer(self) -> Annealer:
        self._annealer = self._annealer or Annealer(self.graph, self.lists)
        return self._annealer

    def offer(self, sides: Array, budget: Budget) -> None:
        """Improve a cut by flips, and keep it if it is the best."""
        sides = sides.astype(np.int8)
        self.keep(sides, descend(self.lists, sides, budget))

    def keep(self, sides: Array, value: int) -> None:
        if value > self.value:
            self.sides, self.value = sides, value
            self.on_better(value)


@kernel
def _set_fields(lists: Neighbours, spins: Array, fields: Array) -> None:
    first, head, weight = lists
    for vertex in range(len(spins)):
        field = 0.0
        for arc in range(first[vertex], first[vertex + 1]):
            field += weight[arc] * spins[head[arc]]
        fields[vertex] = field


@kernel
def _sweep(
    lists: Neighbours,
    spins: Array,
    fields: Array,
    temperatures: Array,
    draws: Array,
    offsets: Array,
    best: Array,
    values: Array,
) -> None:
    """Metropolis sweeps. A flip gains its spin times its field; `values` is the current and the best gain.

    Each sweep reads the exponential `draws` from another offset, which is far cheaper than drawing anew.
    """
    first, head, weight = lists
    value = values[0]
    for sweep in range(len(temperatures)):
        coldness, window = -temperatures[sweep], draws[offsets[sweep] :]
        for vertex in range(len(spins)):
            gain = spins[vertex] * fields[vertex]
            if gain > coldness * window[vertex]:
                value += gain
                change = -2 * spins[vertex]
                spins[vertex] = -spins[vertex]
                for arc in range(first[vertex], first[vertex + 1]):
                    fields[head[arc]] += change * weight[arc]
        if value > values[1]:
            values[1] = value
            for vertex in range(len(spins)):
                best[vertex] = spins[vertex]
    values[0] = value
