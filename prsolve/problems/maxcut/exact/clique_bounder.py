"""Bounds for the tree from the strengthened SDP, the relaxation for dense graphs."""

from dataclasses import dataclass

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.exact.branching import Case, Estimate
from prsolve.problems.maxcut.relaxations.clique_sdp import NEW_PER_VERTEX, CliqueSdp
from prsolve.problems.maxcut.relaxations.leaves import Leaf, attempted, better, by_signs
from prsolve.problems.maxcut.relaxations.mixing_method import hyperplane_cuts

_MIN_VIOLATION = 0.02
_MARGIN = 0.008
"""Per vertex and in typical weights, how far below its goal a value must be for the bound to follow."""
_MAX_ROUNDS = 100
_MAX_SETTLINGS = 3


@dataclass(frozen=True)
class _Parent:
    literals: Array
    vectors: Array
    cliques: Array
    multipliers: Array

    def child(self, case: "Case[_Parent]") -> CliqueSdp:
        renamed = case.literals[np.unique(self.literals >> 1, return_index=True)[1]]
        vectors = np.zeros((case.graph.size, self.vectors.shape[1]))
        np.add.at(vectors, renamed >> 1, self.vectors * (1 - 2 * (renamed & 1))[:, None])
        cliques = np.where(self.cliques >= 0, renamed[self.cliques >> 1] ^ (self.cliques & 1), -1)
        return CliqueSdp(case.graph, vectors, cliques.astype(np.int32), self.multipliers)


class CliqueBounder:
    parallel = True

    def estimate(self, case: Case[_Parent], run: Run) -> Estimate[_Parent]:
        sdp = CliqueSdp.fresh(case.graph, run.rng) if case.parent is None else case.parent.child(case)
        leaf = better(by_signs(case.graph), _tightened(sdp, case, run))
        if leaf.bound <= case.enough or run.budget.expired:
            return Estimate(leaf)
        vectors, used = sdp.point.vectors, sdp.multipliers > 0
        spins = 1.0 - 2.0 * hyperplane_cuts(vectors, 32, run.rng)
        cut = spins[np.einsum("ij,ij->i", spins @ sdp.weights, spins).argmin()] < 0
        cliques, multipliers = sdp.cliques[used].astype(np.int16), sdp.multipliers[used] * sdp.scale
        parent = _Parent(case.literals, vectors, cliques, multipliers)
        return Estimate(leaf, cut.astype(np.int8), _branching_pair(sdp), parent)


def _tightened(sdp: CliqueSdp, case: Case[_Parent], run: Run) -> Leaf | None:
    """Rounds of separation, until the case closes or its value falls too slowly to get there."""
    is_root, size, separating = case.parent is None, case.graph.size, run.part(schedule.SEPARATION)
    min_rounds, horizon, last_rounds = (12, 16, 8) if is_root else (4, 8, 2)
    values: list[float] = []
    margin, settlings, longer = _MARGIN * sdp.scale * size, 0, not is_root
    while not separating.budget.expired and settlings < _MAX_SETTLINGS and len(values) < _MAX_ROUNDS:
        sdp.shake(run.rng)
        values.append(value := sdp.improve(run.budget))
        if case.best is not None and sdp.nearly_a_cut:
            leaf = sdp.peak(case.best, run.budget)
            if leaf and leaf.bound <= case.enough:
                return leaf
        descent = (values[-4] - value) / 3 if len(values) > 3 else np.inf
        if value < case.enough - margin or (value < case.enough and 4 * descent < margin):
            bound, node = sdp.settle(case.enough, 10, run.budget)
            if bound < case.enough:
                return attempted(case.graph, node, run.budget)
            margin, values, settlings = max(margin, bound - value), values[-1:], settlings + 1
        elif len(values) > min_rounds and value - horizon * descent > case.enough:
            break
        triangles = sdp.separate(longer, _MIN_VIOLATION, separating)
        longer = longer or triangles < NEW_PER_VERTEX * size or len(values) > 6
    return attempted(case.graph, sdp.settle(case.enough, last_rounds, run.budget)[1], run.budget)


def _branching_pair(sdp: CliqueSdp) -> tuple[int, int] | None:
    """Two vertices that each matter much to the value, and that the relaxation leaves unrelated."""
    gram = sdp.point.gram
    stakes = np.abs((sdp.weights * gram).sum(axis=1))
    scores = np.triu(np.outer(stakes, stakes) * (1 - np.abs(gram)), 1)
    one, other = divmod(int(scores.argmax()), len(gram))
    return (one, other) if one != other else None
