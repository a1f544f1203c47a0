"""An order of the cities in which a sweep has few states.

The states multiply with the later cities whose edges to earlier ones are in doubt. An edge is in doubt to the extent
that its reduced weight is small beside the gap. Annealing lowers the sum over all levels of the exponential of that
front.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.tsp.public import Priced
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.heuristics.tours import draw, random_state

_NEIGHBOURS = 14
_DOUBT = 4.0
_GROWTH = 0.7
_STARTS = 16
_MOVES_PER_SLICE = 50_000


class _Order(NamedTuple):
    doubts: Array
    near: Array
    """Each city's neighbours, the most doubtful first, padded with the city itself."""
    order: Array
    place: Array
    behind: Array
    """For each level and city, the doubt in its edges to the cities before that level."""
    fronts: Array
    trial: Array


def sweep_orders(priced: Priced, run: Run) -> list[tuple[float, Array]]:
    """Some orders with their estimates, the most promising first."""
    edges, size = priced.edges, priced.edges.size
    doubts = np.zeros((size, size), np.float32)
    doubts[edges.tails, edges.heads] = (
        np.exp(-_DOUBT * np.abs(priced.reduced / priced.gap)) * ~edges.forced + 0.05
    )
    doubts += doubts.T
    weakest = np.sort(doubts, axis=1)[:, -min(_NEIGHBOURS + 1, size)]
    doubts[(doubts <= weakest) | (doubts <= weakest[:, None])] = 0
    near = np.argsort(-doubts, axis=1)[:, :_NEIGHBOURS]
    near = np.where(np.take_along_axis(doubts, near, 1) > 0, near, np.arange(size)[:, None])
    # The smoothest eigenvectors of the graph's Laplacian stand in for coordinates, which a matrix lacks.
    links = doubts + np.float32(1e-3 / size)
    axes = np.linalg.eigh(np.diag(links.sum(axis=1)) - links)[1][:, 1:4]
    directions = run.rng.normal(size=(_STARTS // 2, 3)) * (1, 1, 0.5)
    found = [(0.0, np.argsort(axes @ each)) for each in np.r_[directions, -directions]]
    for count, moves in ((_STARTS, 150), (4, 1500)):
        found = [_annealed(doubts, near, order, moves * size, run) for _, order in found[:count]]
        found.sort(key=lambda each: each[0])
    return found


def _annealed(doubts: Array, near: Array, order: Array, moves: int, run: Run) -> tuple[float, Array]:
    behind = np.cumsum(np.r_[0 * doubts[:1], doubts[order]], axis=0)
    place = np.argsort(order)
    later = place >= np.arange(len(behind))[:, None]
    fronts = (np.minimum(np.minimum(behind, 0.5 + 0.5 * behind), 1.2) * later).sum(axis=1, dtype=np.float64)
    state, random = (
        _Order(doubts, near, order.copy(), place, behind, fronts, fronts.copy()),
        random_state(run.rng),
    )
    slices = max(8, moves // _MOVES_PER_SLICE)
    for left in range(slices - 1, -1, -1):
        if not run.budget.expired:
            heat = (0.3 * (left / slices) ** 2 + 1e-4) * np.exp(_GROWTH * fronts.max())
            _anneal(state, moves // slices, heat, random)
    return float(np.exp(_GROWTH * fronts).sum()), state.order


@kernel(_nrt=False, forceinline=True)
def _open(doubt: float) -> float:
    """What a city adds to the front. It has three degrees, however many edges are in doubt."""
    return min(doubt, 0.5 + 0.5 * doubt, 1.2)


@kernel(_nrt=False)
def _anneal(state: _Order, moves: int, heat: float, random: Array) -> None:
    """Move single cities to beside their neighbours."""
    doubts, near, order, place, behind, fronts, trial = state
    for _ in range(moves):
        start = draw(random, len(order))
        city = order[start]
        end = place[near[city, draw(random, min(4, near.shape[1]))]] + draw(random, 5) - 2
        if end < 0 or end >= len(order) or end == start:
            continue
        sign, change = -1 if end > start else 1, 0.0
        for level in range(min(start, end) + 1, max(start, end) + 1):
            source = level - sign
            front = fronts[source] - sign * _open(behind[source, city])
            for slot in range(near.shape[1]):
                other = near[city, slot]
                if place[other] >= source:
                    front += _open(behind[source, other] + sign * doubts[city, other]) - _open(
                        behind[source, other]
                    )
            trial[level] = front
            change += np.exp(_GROWTH * front) - np.exp(_GROWTH * fronts[level])
        if change > -heat * np.log((draw(random, 2**20) + 1) / 2**20):
            continue
        for position in range(start, end, -sign):
            level = position + (sign < 0)
            fronts[level] = trial[level]
            for other in range(len(order)):
                behind[level, other] = behind[level - sign, other] + sign * doubts[city, other]
            order[position] = order[position - sign]
            place[order[position]] = position
        order[end], place[city] = city, end
