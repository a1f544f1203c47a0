"""Goemans and Williamson's algorithm (1995)."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.maxcut import PROBLEMS, schedule
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.problems.maxcut.relaxations.goemans_williamson import check_options, outcome_of, solve_on_cvxpy
from prsolve.problems.maxcut.relaxations.mixing_method import solve_sdp

_SMALL = 200


@solver("gw-sdp", PROBLEMS, "relaxation", backends=True)
def gw_sdp(instance: MaxCut, run: Run, *, accuracy: float | None = None, hyperplanes: int = 64) -> Outcome:
    """The Goemans-Williamson SDP with a proven bound, hyperplane rounding, then flips; a step is a sweep."""
    check_options(accuracy, hyperplanes)
    coarse = Coarse.of(instance.graph)
    best = Incumbent(coarse.graph, run.start, run.budget, greedy=False)
    if run.backend is None:
        solved = solve_sdp(
            best, run.part(schedule.SDP), accuracy or (2e-6 if instance.order <= _SMALL else 5e-5)
        )
    else:
        solved = solve_on_cvxpy(best, run, with_triangles=False)
    return outcome_of(instance, coarse, best, solved, hyperplanes, run)
