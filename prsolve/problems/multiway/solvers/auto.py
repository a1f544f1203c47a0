"""The default path."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.multiway.engine import optimise
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.network import Frame, flow_evidence, rounded


@solver("auto", ("multiway",), "exact")
def auto(instance: MultiwayCut, run: Run) -> Outcome:
    """Expansion, a proof by flows, and HiGHS on what is left."""
    frame, weights = Frame(instance), rounded(instance.weights)
    start = None if run.start is None else frame.labels(run.start)
    found = optimise(frame.network(weights.units), weights.step, start, run, branch=True)
    solution = frame.solution(found.labels)
    evidence = {"kind": "bound", **flow_evidence(found.flows, weights.unit)}
    return Outcome(solution, (evidence,), instance.evaluate(solution) - found.trusted_gap * weights.unit)
