"""The certified algorithm of Makarychev and Makarychev: solve a perturbed LP, round, repeat."""

from fractions import Fraction

import numpy as np

from prsolve.core.numbers import Rationals, times
from prsolve.core.solver import Evidence, Outcome, Run, solver
from prsolve.problems.multiway.arrays import Task
from prsolve.problems.multiway.exact.outcomes import least_rejected, task_and_start
from prsolve.problems.multiway.heuristics.flows import unaries_of
from prsolve.problems.multiway.heuristics.rounding import best_draw
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.models import solve_relaxation


@solver("ckr-certified", ("multiway",), "relaxation", backends=True)
def ckr_certified(instance: MultiwayCut, run: Run) -> Outcome:
    """Solve and round until the cut is optimal for a (2 - 2/k)-perturbation: exact if that resilient."""
    task, labels = task_and_start(instance, run)
    frame, k, rounds = task.frame, instance.k, 0
    evidence: list[Evidence] = []
    while rounds != run.max_steps:
        run.report(task.value(task.network.cost(labels)))
        cut = instance.cut(frame.solution(labels))
        units = times(instance.weights.units, 2 * k - 2)
        units[cut] = units[cut] // (2 * k - 2) * k
        discounted = Rationals.reduced(units, instance.weights.unit / (2 * k - 2))
        perturbed = Task(frame, discounted, cut, 2 * instance.weights.total(cut))
        if (relaxed := solve_relaxation(perturbed.network, run)) is None:
            break
        drawn = best_draw(task.network, labels, relaxed.shares, run.budget)
        if drawn is not labels:
            labels, rounds = drawn, rounds + 1
            continue
        proof = perturbed.evidence(relaxed.flows)
        evidence = [{"kind": "bound", **proof}]
        gap = perturbed.network.cost(labels) - int(
            unaries_of(perturbed.network, relaxed.flows).min(axis=0).sum()
        )
        if gap < perturbed.step and (factor := least_rejected(instance)):
            # The checker raises the uncut edges where this lowered the cut ones: the same, rescaled.
            evidence.append({"kind": "margin", "factor": 1 / factor, **proof, "unit": proof["unit"] * factor})
        break
    details = {"certified_for": float(2 - Fraction(2, k))} if len(evidence) > 1 else {}
    return Outcome(frame.solution(np.asarray(labels)), tuple(evidence), steps=rounds, details=details)
