"""Looking for possible optima by annealing. A *droplet* is a connected set of vertices that flips as one."""

from collections.abc import Callable, Iterator

import numpy as np

from prsolve.check.maxcut.public import Graph, MaxCutChecker, merged, with_bonus
from prsolve.core.graph import components
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.maxcut.heuristics.annealing import Incumbent

OpenPairs = Callable[[], tuple[Array, Array]]
"""The two classes of each undecided item."""

_BITS = 44
_SWEEPS = (60, 200, 400, 600)
_PATIENCE = (6, 20, 40, 60)
_ASCENTS = 4


def annealed(graph: Graph, start: Array, sweeps: int, run: Run) -> Array:
    """The start, with each droplet that one run of annealing finds and that gains."""
    best = Incumbent(graph, None, run.budget, greedy=False)
    return with_droplets(graph, start, best.annealer.cool(run.rng, sweeps, run.budget, start)[0])


def with_droplets(graph: Graph, start: Array, other: Array) -> Array:
    """Of the connected pieces on which two cuts differ, or else of those on which they agree, the ones that gain."""
    differs = start != other
    border = graph.cut(differs)
    pieces = components(graph.size, graph.tails[~border], graph.heads[~border])
    gains = Graph(
        graph.size, pieces[graph.tails[border]], pieces[graph.heads[border]], graph.gains(start)[border]
    )
    gaining = gains.at_vertices(gains.weights)[pieces] > 0
    return max((start ^ (gaining & (differs == side)) for side in (True, False)), key=graph.value).astype(
        np.int8
    )


class Droplets:
    """Flips are counted from S, on the classes of the checker's contraction."""

    def __init__(self, checker: MaxCutChecker, open_pairs: OpenPairs) -> None:
        self.checker, self.open_pairs = checker, open_pairs
        terms, (low, high) = checker.terms, checker.ranges
        # A power of two keeps the ties of all but the longest weights.
        scale = 2.0 ** (_BITS - (int(np.abs(low).sum()) + int(np.abs(high).sum())).bit_length())
        self._low, self._high = (
            np.rint((end * scale).astype(np.float64)).astype(np.int64) for end in (low, high)
        )
        self._tails, self._heads, _ = terms.spread(self._low)
        self._signs = np.where(checker.sides[self._tails] != checker.sides[self._heads], -1, 1)

    def _gains(self, raised: Array) -> Graph:
        """With these terms at the end of their range that favours using them."""
        terms, contraction = self.checker.terms, self.checker.contraction
        units = terms.spread(np.where(raised == terms.maximize, self._high, self._low))[2]
        tails, heads = contraction.classes[self._tails], contraction.classes[self._heads]
        return merged(contraction.size, tails, heads, units * self._signs)

    def _solution(self, flips: Array) -> Array:
        return self.checker.sides ^ flips[self.checker.contraction.classes]

    def settled(self, solution: Array, run: Run, sweeps: int = _SWEEPS[1]) -> Array:
        """Replace a solution by what beats it in its own best scenario, until nothing does."""
        flips = np.zeros(self.checker.contraction.size, np.int8)
        flips[self.checker.contraction.classes] = solution ^ self.checker.sides
        for _ in range(_ASCENTS):
            better = annealed(self._gains(self.checker.terms.uses(self._solution(flips))), flips, sweeps, run)
            if (better == flips).all():
                break
            flips = better
        return self._solution(flips)

    def search(self, effort: int, run: Run) -> Iterator[Array]:
        """Reward parting undecided pairs in the worst scenario of S: all of them a little, or a few of them a lot."""
        effort = min(effort, len(_SWEEPS) - 1)
        patience, sweeps = _PATIENCE[effort], _SWEEPS[effort]
        while patience and not run.budget.expired:
            ones, others = self.open_pairs()
            size = self.checker.contraction.size
            pairs = merged(size, ones, others, np.ones(len(ones), np.int64))
            if not len(pairs.tails):
                return
            worst = self._gains(~self.checker.terms.uses(self.checker.sides))
            typical = np.sqrt(worst.at_vertices(np.square(worst.weights, dtype=np.float64)))
            stakes = np.minimum(typical[pairs.tails], typical[pairs.heads])
            count = int(len(stakes) ** run.rng.random())
            chosen = run.rng.choice(len(stakes), count, replace=False)
            rewards = 1 + stakes[chosen] * run.rng.exponential(size=count) / count**0.75
            lure = with_bonus(worst, pairs.tails[chosen], pairs.heads[chosen], rewards.astype(np.int64))
            lured = annealed(lure, np.zeros(size, np.int8), sweeps, run)
            if pairs.cut(lured).any():
                yield self.settled(self._solution(lured), run, sweeps)
            patience = _PATIENCE[effort] if len(self.open_pairs()[0]) < len(ones) else patience - 1
