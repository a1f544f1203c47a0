"""Swap local search on a matrix, or on points a block of candidates at a time."""

import numpy as np

from prsolve.check.clustering.public import Costs, MatrixCosts, PointCosts
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.heuristics import swap_kernels as steps
from prsolve.problems.clustering.instance import Sited
from prsolve.problems.clustering.memory import require_memory

_STORED_POINTS = 3000
"""Up to this many points, all their distances are kept. More are first solved on a sample of this size."""
_SLICE = 2**25
_MAX_HELD = 2**27
_NO_LIMIT = 2**62


def _is_compiled(costs: PointCosts) -> bool:
    """Whether a kernel gives the same costs, bit for bit."""
    return costs.power == costs.scale == 1 and costs.distance.name in ("euclidean", "sqeuclidean")


def nearest(costs: Costs, centres: Array) -> tuple[Array, Array]:
    """`Costs.nearest`, compiled where that is possible."""
    if not isinstance(costs, PointCosts) or not _is_compiled(costs):
        return costs.nearest(centres)
    slots, squares = steps.nearest_euclidean(costs.axes, centres)
    return slots, np.sqrt(squares) if costs.distance.name == "euclidean" else squares


def columns_of(costs: Costs, sites: Array) -> Array:
    """The costs from all clients to some sites."""
    out = np.empty((costs.shape[0], len(sites)))
    if isinstance(costs, PointCosts) and _is_compiled(costs):
        steps.fill_euclidean(costs.axes, sites, costs.distance.name == "euclidean", out)
        return out
    for part, block in costs.strips(costs.clients, sites):
        out[part] = block
    return out


class Swapping:
    """`columns` are the costs to the first centres. Unless it is resizable, their number stays."""

    def __init__(self, columns: Array, centres: Array, opening: Array, resizable: bool, noise: float) -> None:
        clients, count = columns.shape
        room = max(count, min(len(opening), _MAX_HELD // clients)) if resizable else count
        self.state = steps.Medoids(
            centres=np.empty(room, np.int64),
            used=np.array([count]),
            held=np.empty((room, clients)),
            slots=np.zeros((2, clients), np.int64),
            least=np.empty((2, clients)),
            opening=opening,
            resizable=resizable,
            noise=noise,
        )
        self.state.centres[:count], self.state.held[:count] = centres, columns.T
        steps.refresh(self.state, -1, -1)
        self.moves = 0

    @property
    def centres(self) -> Array:
        return self.state.centres[: self.state.used[0]]

    def assignment(self, self_served: bool) -> Array:
        assignment = self.state.centres[self.state.slots[0]]
        if self_served:
            assignment[self.centres] = self.centres
        return assignment

    def cost(self) -> float:
        return float(self.state.least[0].sum() + self.state.opening[self.centres].sum())

    def descend(self, matrix: Array, sites: Array, budget: Budget, most: int = _NO_LIMIT) -> bool:
        """Use the matrix's columns, which are these sites, and tell whether none of them improves any more."""
        first, idle, columns = 0, 0, _SLICE // len(matrix) + 1
        while idle < len(sites) and self.moves < most and not budget.expired:
            allowed = min(most - self.moves, columns)
            first, idle, moves = steps.sweep(matrix, sites, self.state, first, idle, columns, allowed)
            self.moves += moves
        return idle >= len(sites)


def _from_sample(instance: Sited, centres: Array, run: Run) -> Array:
    costs = instance.costs
    sample = np.union1d(centres, run.rng.choice(instance.size, _STORED_POINTS, False))
    matrix, first = np.empty((len(sample), len(sample))), np.searchsorted(sample, centres)
    for part, block in costs.strips(sample, sample):
        matrix[part] = block
        if run.budget.expired:
            return centres
    opening = costs.opening[sample] * len(sample) / instance.size
    search = Swapping(matrix[:, first], first, opening, instance.k is None, 1e-9)
    search.descend(matrix, np.arange(len(sample)), run.budget)
    return sample[search.centres]


def _stream(search: Swapping, instance: Sited, run: Run, most: int) -> bool:
    """Candidates near the centres come first, since late improvements are small shifts."""
    costs, width = instance.costs, min(steps.WIDTH, max(8, _SLICE // 4 // instance.size))
    while True:
        order, before = costs.sites if instance.own_sites else np.argsort(search.state.least[0]), search.moves
        for start in range(0, len(order), width):
            if search.moves >= most or run.budget.expired:
                return False
            sites = order[start : start + width]
            search.descend(columns_of(costs, sites), sites, run.budget, most)
        if search.moves == before:
            return not run.budget.expired
        run.report(objective=search.cost() * float(costs.unit))


def swap_search(instance: Sited, run: Run, centres: Array | None = None) -> tuple[Swapping, bool]:
    """From the centres, the run's start or random ones. Also tells whether it ended at a local optimum."""
    costs, resizable = instance.costs, instance.k is None
    stored = isinstance(costs, MatrixCosts) or costs.shape[0] * costs.shape[1] <= _STORED_POINTS**2
    require_memory(16 * instance.size * (instance.k or 1), "swap")
    if centres is None and run.start is not None:
        centres = instance.filled_up(np.unique(run.start))
    elif centres is None:
        centres = run.rng.permutation(costs.shape[1])[: instance.k or 1]
        if (
            not stored
            and not instance.own_sites
            and len(centres) < _STORED_POINTS // 4
            and run.max_steps is None
        ):
            centres = _from_sample(instance, centres, run.part(schedule.SWAPS_ON_A_SAMPLE))
    noise, most = costs.error and 1e-12, _NO_LIMIT if run.max_steps is None else run.max_steps
    search = Swapping(columns_of(costs, centres), centres, costs.opening, resizable, noise)
    if not stored or run.budget.expired:
        return search, _stream(search, instance, run, most)
    matrix = costs.matrix() if isinstance(costs, MatrixCosts) else columns_of(costs, costs.sites)
    return search, search.descend(matrix, costs.sites, run.budget, most)
