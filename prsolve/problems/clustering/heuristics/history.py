"""The record of a descent that the option `trace` asks for."""

import numpy as np

from prsolve.core.numbers import Array
from prsolve.problems.clustering.heuristics.lloyd import Descent


class History:
    def __init__(self, descent: Descent) -> None:
        self._descent, self._first = descent, descent.labels
        self._last, self._costs = self._first, [descent.cost()]
        self._centres = [descent.state.centres.copy()]
        self._moves: list[Array] = [np.empty((0, 3), np.int64)]

    def note(self) -> None:
        labels = self._descent.labels
        if len(moved := np.flatnonzero(labels != self._last)):
            self._moves.append(np.c_[np.full(len(moved), len(self._costs) - 1), moved, labels[moved]])
            self._costs.append(self._descent.cost())
            self._centres.append(self._descent.state.centres.copy())
        self._last = labels

    def details(self) -> dict[str, object]:
        """`moves` has rows of step, point and new cluster; `costs` and `centers` start before step 0."""
        return {
            "first_labels": self._first,
            "moves": np.concatenate(self._moves),
            "costs": np.array(self._costs),
            "centers": np.array(self._centres),
        }
