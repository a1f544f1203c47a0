"""The α-expansion heuristic of Boykov, Veksler and Zabih."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.multiway.flows import duals_for, expand
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.network import Frame, rounded


@solver("expansion", ("multiway",), "heuristic")
def expansion(instance: MultiwayCut, run: Run) -> Outcome:
    """Let one label at a time take over the best set of vertices, until none can."""
    frame = Frame(instance)
    network = frame.network(rounded(instance.weights).units)
    duals = duals_for(network, network.costs.argmin(axis=0) if run.start is None else frame.labels(run.start))
    steps = expand(network, duals, run.budget)
    return Outcome(frame.solution(duals.labels), steps=steps)
