"""Lazy k-means (Manthey): one point changes cluster in each step."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.kernels.jit import kernel
from prsolve.problems.clustering.heuristics.history import History
from prsolve.problems.clustering.heuristics.lloyd import Init, first_descent
from prsolve.problems.clustering.heuristics.lloyd_kernels import (
    State,
    as_index,
    recount,
    shift_sum,
    two_nearest,
)
from prsolve.problems.clustering.instance import KMeans

_SLICE = 2**25


@kernel
def _sweep(state: State, point: int, idle: int, looks: int, most: int) -> tuple[int, int, int]:
    """Look at points in turn. Returns the next point, how many in a row have stayed, and the steps made."""
    points, centres, labels, counts = state.points, state.centres, state.labels, state.counts
    made = 0
    while looks and made < most and idle < len(labels):
        old = as_index(labels[point])
        new = two_nearest(points, point, centres, old)[0]
        idle += 1
        if new != old and counts[old] > 1:
            labels[point], idle, made = new, 0, made + 1
            for cluster, sign in ((old, -1), (new, 1)):
                shift_sum(state, point, cluster, sign)
            if points.size <= 512:
                recount(state)
            for cluster in (old, new):
                for axis in range(points.shape[1]):
                    centres[cluster, axis] = (
                        state.origin[axis] + state.sums[cluster, axis] / state.masses[cluster]
                    )
        point, looks = (point + 1) % len(labels), looks - 1
    return point, idle, made


@solver("lazy-lloyd", ("kmeans",), "heuristic")
def lazy_lloyd(instance: KMeans, run: Run, *, init: Init = "k-means++", trace: bool = False) -> Outcome:
    """Move one point to a nearer centre, then adjust the two centres. A step is one move."""
    descent = first_descent(instance, run, init)
    history = History(descent) if trace else None
    point = idle = steps = 0
    limit, looks = 2**62 if run.max_steps is None else run.max_steps, _SLICE // descent.state.centres.size + 1
    while idle < instance.size and steps < limit and not run.budget.expired:
        point, idle, made = _sweep(descent.state, point, idle, looks, 1 if history else limit - steps)
        steps += made
        if history:
            history.note()
    details = {"converged": idle >= instance.size, **(history.details() if history else {})}
    return Outcome(descent.labels, steps=steps, details=details)
