"""What the two SDP solvers share: the route through CVXPY, hyperplane rounding, and the report."""

from fractions import Fraction

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, plain
from prsolve.core.solver import Outcome, Relaxation, Run
from prsolve.modeling.conic import solve_conic
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.problems.maxcut.models import check_conic_size, sdp_problem
from prsolve.problems.maxcut.relaxations.clique_sdp import CliqueSdp
from prsolve.problems.maxcut.relaxations.cycle_packing import by_paths
from prsolve.problems.maxcut.relaxations.leaves import Leaf, attempted, better, by_signs
from prsolve.problems.maxcut.relaxations.mixing_method import Solved, by_peak, hyperplane_cuts, tolerance

_FLIPPED = 16
_TIGHT = 1e-5
"""A bound this close to a cut, relatively, counts as attained by it."""
_EDGES_AT_ONCE = 100_000


def check_options(accuracy: float | None, hyperplanes: int) -> None:
    if hyperplanes < 1 or not (accuracy is None or 1e-7 <= accuracy < 1):
        raise InputError("accuracy must be from 1e-7 to below 1, and hyperplanes at least 1")


def solve_on_cvxpy(best: Incumbent, run: Run, with_triangles: bool) -> Solved:
    """The back end's answer only suggests multipliers; the bound is proven as on the fast path."""
    check_conic_size(best.graph.size)
    sdp, steps, converged = CliqueSdp.fresh(best.graph, run.rng), 0, False
    solved = Solved(sdp.point.vectors, float("nan"), 0)
    while not converged and not run.budget.expired and steps != run.max_steps:
        problem = sdp_problem(sdp.weights, triangles=sdp.cliques[:, :3])
        part = run.part(schedule.SDP)
        if not solve_conic(problem, part, 1e-7):
            break
        gram = problem.variables()[0].value
        sdp.adopt(
            gram, 2 * np.maximum(problem.constraints[2].dual_value, 0) if len(sdp.cliques) else np.zeros(0)
        )
        value, (bound, node) = sdp.scale * float(problem.value), sdp.dual()
        leaf = better(solved.leaf or by_signs(best.graph), attempted(best.graph, node, Budget()))
        sizes, axes = np.linalg.eigh(gram)
        vectors, steps = axes * np.sqrt(np.maximum(sizes, 1e-18)), steps + 1
        converged = not part.budget.expired and not (
            with_triangles and sdp.separate(False, 1e-5, run, keep=True)
        )
        solved = Solved(vectors, value, steps, leaf, max(bound - value, 0) if converged else None)
    return solved


def outcome_of(
    instance: MaxCut, coarse: Coarse, best: Incumbent, solved: Solved, hyperplanes: int, run: Run
) -> Outcome:
    """Round, flip the best few, and see whether the result solves the SDP."""
    graph, vectors = best.graph, solved.vectors
    cuts: list[tuple[int, Array]] = []
    for drawn in range(hyperplanes):
        if not drawn or not run.budget.expired:
            cut = hyperplane_cuts(vectors, 1, run.rng)[0]
            cuts = sorted([*cuts, (graph.value(cut), cut)], key=lambda each: -each[0])[:_FLIPPED]
    for position, (_, cut) in enumerate(cuts):
        if not position or not run.budget.expired:
            best.offer(cut, run.budget)
    leaf, integral = _verdict(best, solved, run)

    def in_user_units(cut: float) -> float:
        return float(instance.objective(Fraction(cut) * 2**coarse.bits))

    value = best.value if integral else solved.value
    return Outcome(
        best.sides,
        evidence=({"kind": "bound", "trees": [coarse.tree([leaf.node])]},),
        relaxation=None
        if np.isnan(float(value))
        else Relaxation(in_user_units(value), integral, fractional=vectors),
        steps=solved.steps,
        details={
            "expected_rounded": in_user_units(_expected_cut(best, vectors)),
            "best_rounded": plain(instance.evaluate(cuts[0][1])),
            "converged": solved.gap is not None,
        },
    )


def _verdict(best: Incumbent, solved: Solved, run: Run) -> tuple[Leaf, bool | None]:
    """The best bound at hand, and whether the best cut attains the SDP's value."""
    graph, leaf = best.graph, better(by_signs(best.graph), solved.leaf)
    excess, tight = solved.value - best.value, tolerance(graph, best.value, _TIGHT)
    if best.value == graph.positive_weight:
        return leaf, True
    if excess <= tight and (peak := by_peak(graph, best.lists, best.sides, run)):
        return peak, True
    if solved.leaf is None:
        leaf = by_paths(graph, best.sides, run.budget.part(schedule.ROUTING_AFTER_SDP), best.value)
    if solved.gap is not None and excess + solved.gap <= tight:
        return leaf, True
    return leaf, False if solved.gap is not None and excess > max(tight, solved.gap) else None


def _expected_cut(best: Incumbent, vectors: Array) -> float:
    """A random hyperplane separates two vectors with probability their angle over π."""
    graph, total = best.graph, 0.0
    for start in range(0, len(graph.tails), _EDGES_AT_ONCE):
        edges = slice(start, start + _EDGES_AT_ONCE)
        cosines = np.einsum(
            "ij,ij->i", vectors[graph.tails[edges]], vectors[graph.heads[edges]], dtype=np.float64
        )
        total += float(np.arccos(np.clip(cosines, -1, 1)) @ graph.weights[edges]) / np.pi
    return total
