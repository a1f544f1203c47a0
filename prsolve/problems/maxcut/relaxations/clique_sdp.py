"""The SDP with clique inequalities: a primal point and multipliers, improved in rounds."""

import math

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.maxcut.relaxations.augmented_lagrangian import (
    constraints_of,
    inequality_matrix,
    minimise,
    point_at,
)
from prsolve.problems.maxcut.relaxations.cliques import (
    distinct,
    no_cliques,
    violated_cliques,
    violated_triangles,
)
from prsolve.problems.maxcut.relaxations.leaves import Leaf, attempted, family, fine_shift, whole
from prsolve.problems.maxcut.relaxations.mixing_method import unit_rows

MAX_VERTICES = 3000
"""The most vertices: the matrices are dense, and separation looks at every triple."""
NEW_PER_VERTEX = 3
ITERATIONS = 15
_PENALTY = 2.5
_SOFTENING = 0.5
_FLOPS_PER_CALL = 5e8

Dual = tuple[float, Evidence]
"""A bound, and the node that should make the checker agree."""


def round_seconds(size: int) -> float:
    """A cautious guess at the longest step between two looks at the clock, which is an eigenvalue."""
    return 1e-10 * size**3 + 1e-7 * size**2


class CliqueSdp:
    """Inside, weights and multipliers are divided by `scale`."""

    def __init__(self, graph: Graph, vectors: Array, cliques: Array, multipliers: Array) -> None:
        self.graph, size = graph, graph.size
        weights = np.zeros((size, size))
        weights[graph.tails, graph.heads] = weights[graph.heads, graph.tails] = graph.weights
        norms = np.linalg.norm(weights, axis=1)
        self.scale = (float(norms.mean()) or 1.0) / math.sqrt(size)
        self.weights = weights / self.scale
        self._single = self.weights.astype(np.float32)
        scales = (1 / (norms / self.scale + 0.3 * math.sqrt(size))).astype(np.float32)
        self._scales = np.repeat(scales, vectors.shape[1]).reshape(vectors.shape)
        self._set_cliques(cliques, multipliers / self.scale)
        self.point = point_at(unit_rows(vectors.astype(np.float32)), 0)

    @classmethod
    def fresh(cls, graph: Graph, rng: np.random.Generator) -> "CliqueSdp":
        """With thousands of inequalities, the optimum's rank is several times the plain SDP's."""
        rank = 8 * min(math.ceil(5.5 * math.sqrt(graph.size) / 8), 16)
        return cls(graph, rng.standard_normal((graph.size, rank)), no_cliques(), np.zeros(0))

    def _set_cliques(self, cliques: Array, multipliers: Array) -> None:
        self.cliques, multipliers = distinct(cliques, multipliers)
        self.multipliers = multipliers.astype(np.float64)  # sums of nothing come as integers
        self._constraints = constraints_of(self.cliques, self.multipliers, _PENALTY)

    def shake(self, rng: np.random.Generator, strength: float = 1.0) -> None:
        """Vectors that have lost a dimension would regain it only slowly."""
        vectors = self.point.vectors
        noise = rng.random(vectors.shape, np.float32) - 0.5
        vectors[:] = unit_rows(vectors + noise * (0.9 * strength / math.sqrt(vectors.shape[1])))

    def improve(self, budget: Budget, stiffness: float = 1.0, iterations: int = ITERATIONS) -> float:
        """Minimise, and take the new multipliers. Returns the Lagrangian's value as a cut weight."""
        vectors, plain = self.point.vectors, self._constraints
        constraints = plain._replace(multiplier=self.multipliers, penalty=stiffness * plain.penalty)
        self.point = point_at(vectors, len(self.cliques))
        batch = max(5, int(4 * _FLOPS_PER_CALL / (len(vectors) * vectors.size)))
        for done in range(0, iterations, batch):
            if not done or not budget.expired:
                minimise(self._single, constraints, self.point, self._scales, min(batch, iterations - done))
        self.multipliers = self.point.multiplier
        return self._as_cut(self.point.duals.sum())

    def adopt(self, gram: Array, multipliers: Array) -> None:
        """Take another solver's matrix and multipliers, for `dual` and `separate`."""
        self.multipliers, self.point.gram[:] = multipliers, gram
        matrix = self.weights - inequality_matrix(self._constraints, multipliers, len(gram))
        self.point.duals[:] = -(matrix * gram).sum(axis=1)

    def _as_cut(self, duals: float) -> float:
        constants = self.multipliers @ self._constraints.constant
        return float(int(self.graph.weights.sum()) / 2 + self.scale * (constants / 2 + duals / 4))

    def separate(self, longer: bool, least: float, run: Run, keep: bool = False) -> int:
        """Drop the idle cliques and add violated ones; returns how many triangles were violated."""
        gram, count, kept = self.point.gram, NEW_PER_VERTEX * self.graph.size, (self.multipliers > 0) | keep
        found = [violated_triangles(gram, count, least, run.budget)]
        if longer and kept.any():
            seeds = run.rng.choice(self.cliques[kept], 2 * count)
            found.append(violated_cliques(gram, seeds, count, 2 * least, run.rng))
        cliques = np.concatenate([self.cliques[kept], *found])
        self._set_cliques(cliques, np.r_[self.multipliers[kept], np.zeros(len(cliques) - kept.sum())])
        return len(found[0])

    def dual(self) -> Dual:
        """What the multipliers of the last `improve` prove, once the diagonal is lifted."""
        size, shift = self.graph.size, fine_shift(self.graph)
        multipliers, unit = whole(self.multipliers * self.scale, shift), self.scale * 2.0**shift
        matrix = self.weights - inequality_matrix(self._constraints, multipliers / unit, size)
        matrix[np.diag_indices(size)] += self.point.duals
        lift = 1e-14 * size**2 * np.abs(matrix).max() - float(np.linalg.eigvalsh(matrix)[0])
        diagonal = whole((matrix.diagonal() + lift) * self.scale, shift) + 1
        node = {
            "method": "diagonal",
            "shift": shift,
            "diagonal": diagonal,
            "cliques": self._family(multipliers),
        }
        return self._as_cut(self.point.duals.sum() + size * lift), node

    def settle(self, wanted: float, rounds: int, budget: Budget, iterations: int = ITERATIONS) -> Dual:
        """Ever softer penalties hold the multipliers still, so that the bound catches up with the value."""
        best: Dual = math.inf, {"method": "signs"}
        for done in range(1, rounds + 1):
            if budget.expired:
                break
            self.improve(budget, _SOFTENING**done, iterations)
            last = done == rounds or budget.remaining < 3 * round_seconds(self.graph.size)
            if done % 2 == 0 or last:
                best = min(best, self.dual(), key=lambda each: each[0])
            if best[0] < wanted or last:
                break
        return best

    def peak(self, sides: Array, budget: Budget) -> Leaf | None:
        """The exact proof that a cut solves the relaxation, from the cliques that are tight at it."""
        spins = np.where(self.cliques >= 0, 1 - 2 * (sides[self.cliques >> 1] ^ (self.cliques & 1)), 0)
        shift = fine_shift(self.graph)
        multipliers = whole(self.multipliers * self.scale, shift) * (np.abs(spins.sum(axis=1)) == 1)
        node = {"method": "peak", "shift": shift, "sides": sides, "cliques": self._family(multipliers)}
        return attempted(self.graph, node, budget)

    @property
    def nearly_a_cut(self) -> bool:
        return bool(np.abs(self.point.gram[self.graph.tails, self.graph.heads]).min(initial=1) > 0.8)

    def _family(self, multipliers: Array) -> Evidence:
        members = self.cliques >= 0
        return family(members.sum(axis=1, dtype=np.int8), self.cliques[members].astype(np.int16), multipliers)
