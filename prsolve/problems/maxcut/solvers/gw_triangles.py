"""The SDP with ℓ₂² triangle inequalities, which is integral on every sufficiently resilient instance."""

import math
from itertools import count

from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.maxcut import PROBLEMS, schedule
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.problems.maxcut.relaxations.clique_sdp import MAX_VERTICES, CliqueSdp, round_seconds
from prsolve.problems.maxcut.relaxations.goemans_williamson import check_options, outcome_of, solve_on_cvxpy
from prsolve.problems.maxcut.relaxations.leaves import attempted, better, by_signs
from prsolve.problems.maxcut.relaxations.mixing_method import (
    Solved,
    by_peak,
    hyperplane_cuts,
    solve_sdp,
    tolerance,
)

_MAX_ROUNDS = 1000
_WINDOW = 8
_ITERATIONS = 25


@solver("gw-triangles", PROBLEMS, "relaxation", backends=True)
def gw_triangles(instance: MaxCut, run: Run, *, accuracy: float = 2e-5, hyperplanes: int = 64) -> Outcome:
    """The SDP with triangle inequalities by separation, and whether it is integral; a step is a round."""
    check_options(accuracy, hyperplanes)
    if instance.order > MAX_VERTICES:
        raise InputError(
            f"gw-triangles needs dense matrices, and takes at most {MAX_VERTICES} vertices; try gw-sdp"
        )
    coarse = Coarse.of(instance.graph)
    best = Incumbent(coarse.graph, run.start, run.budget, greedy=False)
    if run.backend is None:
        solved = _with_triangles(best, run.part(schedule.TRIANGLE_SDP), accuracy)
    else:
        solved = solve_on_cvxpy(best, run, with_triangles=True)
    return outcome_of(instance, coarse, best, solved, hyperplanes, run)


def _with_triangles(best: Incumbent, run: Run, accuracy: float) -> Solved:
    """The plain SDP comes first: it is cheap, it may be integral already, and its bound is one to fall back on."""
    graph = best.graph
    plain = solve_sdp(best, run.part(schedule.SDP_BEFORE_TRIANGLES).inner(), max(accuracy, 5e-5))
    best.offer(hyperplane_cuts(plain.vectors, 1, run.rng)[0], run.budget)
    if peak := by_peak(graph, best.lists, best.sides, run):
        return Solved(plain.vectors, best.value, 0, peak, 0.0)
    leaf = better(by_signs(graph), plain.leaf)
    if run.budget.remaining < 5 * round_seconds(graph.size):
        return Solved(plain.vectors, plain.value, 0, leaf)
    sdp, separating = CliqueSdp.fresh(graph, run.rng), run.part(schedule.SEPARATION)
    values: list[float] = []
    roughness = 1.0
    for steps in count(1):
        sdp.shake(run.rng, roughness)
        values.append(value := sdp.improve(run.budget, iterations=_ITERATIONS))
        allowed = tolerance(graph, value, accuracy)
        if sdp.nearly_a_cut:
            best.offer(hyperplane_cuts(sdp.point.vectors, 1, run.rng)[0], run.budget)
            if (peak := sdp.peak(best.sides, run.budget)) and peak.bound <= best.value:
                return Solved(sdp.point.vectors, best.value, steps, peak, 0.0)
        last = separating.budget.expired or steps >= (_MAX_ROUNDS if run.max_steps is None else run.max_steps)
        drift = max(values[-_WINDOW:]) - min(values[-_WINDOW:]) if len(values) >= _WINDOW else math.inf
        roughness = min(roughness, max(drift / (300 * allowed + 1e-9), 0.003))
        if last or drift <= allowed / 4:
            bound, node = sdp.settle(value + allowed / 2, 14, run.budget, 2 * _ITERATIONS)
            if last or bound <= value + allowed:
                leaf = better(leaf, attempted(graph, node, run.budget))
                return Solved(sdp.point.vectors, value, steps, leaf, None if last else max(bound - value, 0))
            values = []
        sdp.separate(False, max(0.02 * roughness, 5 * accuracy), separating)
    raise AssertionError
