"""Lloyd's k-means method."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering.heuristics.history import History
from prsolve.problems.clustering.heuristics.lloyd import Init, first_descent
from prsolve.problems.clustering.instance import KMeans


@solver("lloyd", ("kmeans",), "heuristic")
def lloyd(instance: KMeans, run: Run, *, init: Init = "k-means++", trace: bool = False) -> Outcome:
    """One descent of the k-means method. A step is an iteration that moves a point."""
    descent = first_descent(instance, run, init)
    if not trace:
        converged = descent.converge(run.max_steps)
        return Outcome(descent.labels, steps=descent.iterations, details={"converged": converged})
    history, converged = History(descent), False
    while not converged and descent.iterations != run.max_steps and not run.budget.expired:
        converged = descent.converge(1)
        history.note()
    details = {"converged": converged, **history.details()}
    return Outcome(descent.labels, steps=descent.iterations, details=details)
