"""The Goemans-Williamson SDP at low rank, by coordinate ascent, with a bound that is proven afterwards.

Each vertex has a unit vector, which in turn moves against the weighted sum of its neighbours' (the mixing
method of Wang, Chang and Kolter, 2017) and somewhat beyond. `leaves.confirmed` is the proof.
"""

from dataclasses import dataclass

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.jit import kernel
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.heuristics.local_search import WORK_PER_CALL, Neighbours
from prsolve.problems.maxcut.relaxations.leaves import (
    Leaf,
    TooCostly,
    attempted,
    confirmed,
    fine_shift,
    whole,
)

RANK = 32
_MAX_RANK = 128
_MAX_SWEEPS = 20_000
_MAX_PROBED = 100_000


@dataclass(frozen=True)
class Solved:
    vectors: Array
    value: float
    """What the vectors attain."""
    steps: int
    leaf: Leaf | None = None
    gap: float | None = None
    """If the solve converged, how far above `value` the SDP's optimum can be. A leaf's bound is rounded down."""


class Mixer:
    def __init__(self, graph: Graph, lists: Neighbours, vectors: Array) -> None:
        self.graph, self.sweeps = graph, 0
        self.scale = float(np.abs(graph.weights).max(initial=1))
        self.lists = lists._replace(weight=lists.weight / self.scale)
        self.vectors = unit_rows(vectors).astype(np.float32)

    def sweep(self, count: int, budget: Budget) -> None:
        batch = max(
            1, WORK_PER_CALL * 8 // (self.vectors.shape[1] * (len(self.lists.head) + self.graph.size))
        )
        end = self.sweeps + count
        while self.sweeps < end and not budget.expired:
            now = min(batch, end - self.sweeps)
            # The longer it takes, the slower the modes that are left, and the more overshooting pays.
            _mix(self.lists, self.vectors, min(max(2 - 9 / (self.sweeps + 1), 1.65), 1.96), now)
            self.sweeps += now

    def measure(self) -> tuple[float, Array, Array]:
        """The value, the duals y, and (Diag(y) + W)·V, which is 0 at the optimum."""
        duals, residuals = np.empty(self.graph.size), np.empty(self.vectors.shape)
        _measure(self.lists, self.vectors, duals, residuals)
        return int(self.graph.weights.sum()) / 2 + self.scale * duals.sum() / 4, duals, residuals

    def deficit(self, residuals: Array, shares: Array) -> float:
        """The multiple of `shares` that the diagonal lacks, as far as the span of the vectors shows."""
        vectors = self.vectors.astype(np.float64)
        sizes, axes = np.linalg.eigh(vectors.T @ (vectors * shares[:, None]))
        kept = sizes > 1e-11 * sizes[-1]
        basis = axes[:, kept] / np.sqrt(sizes[kept])
        return max(-float(np.linalg.eigvalsh(basis.T @ (vectors.T @ residuals) @ basis)[0]), 0.0)

    def widen(self, rng: np.random.Generator) -> None:
        noise = 0.02 * rng.standard_normal(self.vectors.shape, np.float32)
        self.vectors = unit_rows(np.hstack([self.vectors, noise]))


def unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)


def tolerance(graph: Graph, value: float, accuracy: float) -> float:
    """The accuracy as a weight. With negative edges the value itself may be near 0."""
    return accuracy * max(value, graph.total / 20)


def solve_sdp(best: Incumbent, run: Run, accuracy: float, patience: float = 0.5) -> Solved:
    """Sweep until a bound within `accuracy` is proven, or for the share `patience` of the time."""
    graph, limit = best.graph, _MAX_SWEEPS if run.max_steps is None else run.max_steps
    mixer = Mixer(graph, best.lists, run.rng.standard_normal((graph.size, RANK), np.float32))
    sweeping, caution, failures = run.budget.part(patience), 1.5, 0
    while True:
        mixer.sweep(min(max(10, mixer.sweeps // 4), limit - mixer.sweeps), sweeping)
        value, duals, residuals = mixer.measure()
        if run.budget.expired:
            return Solved(mixer.vectors, value, mixer.sweeps)
        shares = np.abs(duals) + 0.01 * np.abs(duals).mean() + 1e-12
        shares *= 4 / (mixer.scale * shares.sum())  # so that each multiple adds 1 to the bound
        allowed, deficit = tolerance(graph, value, accuracy), mixer.deficit(residuals, shares)
        last = sweeping.expired or mixer.sweeps >= limit
        if caution * deficit > allowed and not last:
            continue
        lift = max(allowed, 2 * caution * deficit if last else 0)
        try:
            while not (leaf := _lifted(graph, mixer.scale * (duals + lift * shares), run.budget)) and last:
                if (lift := 4 * lift) > 4 * graph.total:
                    break
        except TooCostly:
            return Solved(mixer.vectors, value, mixer.sweeps)
        if leaf or last:
            return Solved(
                mixer.vectors, value, mixer.sweeps, leaf, lift if leaf and lift == allowed else None
            )
        # An eigenvector outside the span of the vectors: it takes more sweeps, or else a higher rank.
        failures, caution = failures + 1, min(2 * caution, 6)
        if failures % 2 == 0 and mixer.vectors.shape[1] < _MAX_RANK:
            mixer.widen(run.rng)
        mixer.sweep(min(mixer.sweeps // 2, limit - mixer.sweeps), sweeping)


def _lifted(graph: Graph, diagonal: Array, budget: Budget) -> Leaf | None:
    shift = fine_shift(graph)
    return confirmed(
        graph, {"method": "diagonal", "shift": shift, "diagonal": whole(diagonal, shift) + 1}, budget
    )


def by_peak(graph: Graph, lists: Neighbours, sides: Array, run: Run) -> Leaf | None:
    """The proof that a cut solves the SDP. A few sweeps usually show that it does not, before any factorising."""
    if graph.size > _MAX_PROBED or run.budget.expired:
        return None
    vectors = 0.03 * run.rng.standard_normal((graph.size, RANK), np.float32)
    vectors[:, 0] = 1 - 2 * sides
    mixer = Mixer(graph, lists, vectors)
    for sweeps in (5, 15):
        mixer.sweep(sweeps, run.budget)
        if mixer.measure()[0] > graph.value(sides) + 1e-6 * graph.total:
            return None
    return attempted(graph, {"method": "peak", "sides": sides}, run.budget)


def hyperplane_cuts(vectors: Array, count: int, rng: np.random.Generator) -> Array:
    """A cut per row."""
    normals = rng.standard_normal((count, vectors.shape[1])).astype(vectors.dtype)
    return (normals @ vectors.T > 0).view(np.int8)


@kernel(fastmath=True)
def _mix(lists: Neighbours, vectors: Array, overshoot: float, sweeps: int) -> None:
    first, head, weight = lists
    size, rank = vectors.shape
    pull = np.empty(rank, np.float32)
    for _ in range(sweeps):
        for vertex in range(size):
            for axis in range(rank):
                pull[axis] = 0
            for arc in range(first[vertex], first[vertex + 1]):
                other, strength = head[arc], np.float32(weight[arc])
                for axis in range(rank):
                    pull[axis] -= strength * vectors[other, axis]
            square = along = np.float32(0)
            for axis in range(rank):
                square += pull[axis] * pull[axis]
                along += pull[axis] * vectors[vertex, axis]
            if square > 1e-30:
                norm = np.sqrt(square)
                length = np.sqrt(
                    overshoot**2 + (overshoot - 1) * (overshoot - 1 - 2 * overshoot * along / norm)
                )
                new, old = np.float32(overshoot / (norm * length)), np.float32((1 - overshoot) / length)
                square = np.float32(0)
                for axis in range(rank):
                    pull[axis] = new * pull[axis] + old * vectors[vertex, axis]
                    square += pull[axis] * pull[axis]
                for axis in range(rank):
                    vectors[vertex, axis] = pull[axis] * (np.float32(1.5) - np.float32(0.5) * square)


@kernel(fastmath=True)
def _measure(lists: Neighbours, vectors: Array, duals: Array, residuals: Array) -> None:
    first, head, weight = lists
    size, rank = vectors.shape
    for vertex in range(size):
        for axis in range(rank):
            residuals[vertex, axis] = 0
        for arc in range(first[vertex], first[vertex + 1]):
            other, strength = head[arc], weight[arc]
            for axis in range(rank):
                residuals[vertex, axis] += strength * vectors[other, axis]
        dual = 0.0
        for axis in range(rank):
            dual -= residuals[vertex, axis] * vectors[vertex, axis]
        duals[vertex] = dual
        for axis in range(rank):
            residuals[vertex, axis] += dual * vectors[vertex, axis]
