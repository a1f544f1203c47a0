"""Parallel tempering (Hukushima and Nemoto, 1996), with a replica in each lane of a vector.

Replicas exchange their temperatures and stay in their lanes. Where good cuts do not differ in patches,
a long run finds better cuts than annealing does in the same time. Where they do, the replicas serve for thermal
cycling (Möbius and others, 1997) instead: they reheat one cut, which takes every patch that comes out no worse.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.kernels.replicas import REPLICAS, add_multiple, aligned_rows, load, metropolis, zeros
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.heuristics.annealing import Annealer
from prsolve.problems.maxcut.heuristics.local_search import WORK_PER_CALL, Neighbours, absorb, descend

_LADDER = np.geomspace(0.135, 0.8, REPLICAS)
"""The temperatures, as shares of that at which annealing starts."""
_DRAW_UNIT, _HEAT_UNIT = 4096, 16
"""Draws and temperatures are fixed-point numbers, whose units multiply to 2¹⁶."""
_MAX_FIELD, _MAX_TEMPERATURE, _MAX_VERTICES = 30_000, 2000, 50_000
_FINE_WEIGHT = 200
"""Weights that 16 bits hold only when rounded must be this many units on average."""
_SPARE_DRAWS = 65536
_SWEEPS_PER_DRAW = 2000
_REHEATED, _CYCLE_SWEEPS = (0.6, 0.85), 200
"""The range of a cycle's first temperature, as shares of that at which annealing starts."""


class _Replicas(NamedTuple):
    spins: Array
    cuts: Array
    lane_at: Array
    """The lane that has each temperature."""
    best_spins: Array
    best_cut: Array


class Tempering:
    def __init__(self, annealer: Annealer) -> None:
        self.graph, self.lists = annealer.graph, annealer.lists
        sizes = np.abs(self.graph.weights, dtype=np.float64)
        scale = min(_MAX_FIELD / self.graph.at_vertices(sizes).max(), _MAX_TEMPERATURE / annealer.hot)
        self.scale = float(np.floor(scale) if scale >= 1 else scale)
        self.applies = (
            self.graph.size <= _MAX_VERTICES
            and annealer.weights_are_alike
            and (scale >= 1 or scale * sizes.mean() >= _FINE_WEIGHT)
        )
        self.hot, self.cold = self.scale * annealer.hot, self.scale * annealer.cold
        self.narrow = self.lists._replace(weight=np.rint(self.scale * self.lists.weight).astype(np.int16))

    def run(
        self, rng: np.random.Generator, sweeps: int, budget: Budget, start: Array | None = None
    ) -> tuple[Array, int, int]:
        """The best cut that any replica met, that cut's weight, and the sweeps made."""
        state, ladder = self._replicas(rng, start), self.hot * _LADDER
        done = 0
        while done < sweeps and not budget.expired:
            done += self._advance(
                state, ladder, np.ones(min(_SWEEPS_PER_DRAW, sweeps - done)), _draws(rng), rng, budget
            )
        return *self._descended((state.best_spins < 0).astype(np.int8), budget), done

    def cycle(
        self, rng: np.random.Generator, sweeps: int, budget: Budget, start: Array | None = None
    ) -> tuple[Array, int, int]:
        """The same by thermal cycling."""
        sides = (rng.integers(0, 2, self.graph.size) if start is None else start).astype(np.int8)
        done, draws = 0, _draws(rng)
        while done < sweeps and not budget.expired:
            state = self._replicas(rng, sides)
            cooling = np.linspace(
                self.hot * rng.uniform(*_REHEATED), self.cold, min(_CYCLE_SWEEPS, sweeps - done)
            )
            done += self._advance(state, np.ones(REPLICAS), cooling, draws, rng, budget)
            for lane in np.ascontiguousarray((state.spins < 0).T).view(np.int8):
                absorb(self.lists, sides, lane)
        return *self._descended(sides, budget), done

    def _descended(self, sides: Array, budget: Budget) -> tuple[Array, int]:
        return sides, descend(self.lists, sides, budget.part(at_most=schedule.LAST_DESCENT_SECONDS))

    def _replicas(self, rng: np.random.Generator, start: Array | None) -> _Replicas:
        first = 1 - 2 * (rng.integers(0, 2, self.graph.size) if start is None else start).astype(np.int16)
        spins = aligned_rows(len(first))
        spins[:] = first[:, None]
        return _Replicas(
            spins, np.zeros(REPLICAS, np.int64), np.arange(REPLICAS), first, np.zeros(1, np.int64)
        )

    def _advance(
        self,
        state: _Replicas,
        ladder: Array,
        factors: Array,
        draws: Array,
        rng: np.random.Generator,
        budget: Budget,
    ) -> int:
        """A sweep for each factor, by which it multiplies the ladder's temperatures. Returns the sweeps made."""
        batch, done = max(1, WORK_PER_CALL // (4 * self.graph.size + len(self.lists.head))), 0
        while len(now := factors[done : done + batch]) and not budget.expired:
            offsets = rng.integers(0, _SPARE_DRAWS, len(now))
            leeways = rng.standard_exponential((len(now), REPLICAS))
            _sweep(self.narrow, state, ladder, now, draws, offsets, leeways, done)
            done += len(now)
        return done


def _draws(rng: np.random.Generator) -> Array:
    """Each sweep reads them from another offset, and begins again every 2,048 vertices."""
    draws = _DRAW_UNIT * rng.standard_exponential(2 * _SPARE_DRAWS, np.float32)
    return draws.clip(max=65535).astype(np.uint16)


@kernel
def _sweep(
    lists: Neighbours,
    state: _Replicas,
    temperatures: Array,
    factors: Array,
    draws: Array,
    offsets: Array,
    leeways: Array,
    done: int,
) -> None:
    """Metropolis sweeps, each followed by exchanges. Cuts are counted from the one that all replicas began with."""
    first, head, weight = lists
    spins, cuts, lane_at, best_spins, best_cut = state
    heats, gains = np.empty(REPLICAS, np.uint16), np.empty(REPLICAS, np.int32)
    for sweep in range(len(offsets)):
        for rung in range(REPLICAS):
            heats[lane_at[rung]], gains[rung] = np.uint16(_HEAT_UNIT * factors[sweep] * temperatures[rung]), 0
        heat = load(heats, 0)
        for vertex in range(len(spins)):
            field = zeros()
            for arc in range(first[vertex], first[vertex + 1]):
                field = add_multiple(field, weight[arc], load(spins, np.intp(head[arc]) * REPLICAS))
            row = vertex * REPLICAS
            metropolis(spins, row, field, load(draws, offsets[sweep] + row % _SPARE_DRAWS), heat, gains)
        for lane in range(REPLICAS):
            cuts[lane] += gains[lane]
            if cuts[lane] > best_cut[0]:
                best_cut[0] = cuts[lane]
                for vertex in range(len(spins)):
                    best_spins[vertex] = spins[vertex, lane]
        for rung in range((done + sweep) % 2, REPLICAS - 1, 2):
            cold, hot = lane_at[rung], lane_at[rung + 1]
            if (cuts[cold] - cuts[hot]) * (1 / temperatures[rung] - 1 / temperatures[rung + 1]) < leeways[
                sweep, rung
            ]:
                lane_at[rung], lane_at[rung + 1] = hot, cold
