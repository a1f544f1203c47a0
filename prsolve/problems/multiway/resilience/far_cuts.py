"""Cuts that hand as many open vertices as they can to one label, and still gain in the worst scenario of S.

A reward for each such vertex makes the expansion move a parametric minimum cut, whose breakpoints are found as by
Eisner and Severance (1976).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.problems.multiway.arrays import Frame, Network
from prsolve.problems.multiway.heuristics.flows import COLD, duals_for, expand, route
from prsolve.problems.multiway.resilience.core import Box

_BREAKPOINTS = 6


class _Move(NamedTuple):
    labels: Array
    size: int
    gain: int


def lured(network: Network, labels: Array, label: int, rewards: Array, budget: Budget) -> Array:
    """After one label's expansion move, in which each vertex earns its reward by moving."""
    network = network._replace(costs=network.costs.copy())
    network.costs[label] -= rewards
    duals = duals_for(network, labels)
    if (movers := route(network, duals, label, COLD, budget)) is not None:
        duals.labels[movers] = label
    return duals.labels


class FarCuts:
    def __init__(self, frame: Frame, solution: Solution, box: Box) -> None:
        self.frame, self.box, self.labels = frame, box, frame.labels(solution)
        self.worst = frame.network(np.where(frame.instance.cut(solution), box.high, box.low))[0]
        self._cost = self.worst.cost(self.labels)

    def _move(self, label: int, wanted: Array, reward: int, budget: Budget) -> _Move:
        labels = lured(self.worst, self.labels, label, reward * wanted, budget)
        return _Move(labels, int((wanted & (labels == label)).sum()), self._cost - self.worst.cost(labels))

    def gaining(self, label: int, open_: Array, least: int, budget: Budget) -> Iterator[Solution]:
        """Those that move at least so many open vertices, the largest first."""
        wanted = open_[self.frame.free] & (self.labels != label)
        if wanted.sum() < least:
            return
        near = self._move(label, wanted, 1, budget)
        far, found = self._move(label, wanted, self._cost // int(wanted.sum()) + 1, budget), [near]
        for _ in range(_BREAKPOINTS):
            if far.gain >= 0 or far.size < max(least, 1.1 * near.size) or far.size == near.size:
                break
            middle = self._move(label, wanted, (near.gain - far.gain) // (far.size - near.size), budget)
            if not near.size < middle.size < far.size:
                break
            near, far = (middle, far) if middle.gain >= 0 else (near, middle)
            found.append(middle)
        for move in sorted([*found, far], key=lambda move: -move.size):
            if move.gain >= 0 and move.size >= least:
                yield self.frame.solution(move.labels)

    def settled(self, cut: Solution, budget: Budget) -> Solution:
        """What expansion moves leave of a cut in its own best scenario."""
        box = self.box
        network = self.frame.network(np.where(self.frame.instance.cut(cut), box.low, box.high))[0]
        duals = duals_for(network, self.frame.labels(cut))
        expand(network, duals, budget)
        return self.frame.solution(duals.labels)
