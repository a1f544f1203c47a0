"""The stable core at one γ, and each vertex's own largest γ."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.multiway.public import CutScenarios, holding
from prsolve.core.budget import Budget
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.core.uncertainty import Uncertainty
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.arrays import Frame, unit_for
from prsolve.problems.multiway.instance import FREE
from prsolve.problems.multiway.resilience.persistency import Persistency, fresh_persistency, prune

RUNGS = "1 1.01 1.02 1.05 1.1 1.15 1.2 1.3 1.4 1.5 1.75 2 2.5 3 4 5 7 10 20 50 100".split()  # noqa: SIM905
REFINEMENTS = 4


class Box:
    """The range of each weight. `low` and `high` round them outward to int64 multiples of `unit`."""

    def __init__(self, frame: Frame, uncertainty: Uncertainty, unit: Fraction | None = None) -> None:
        self.bottom, self.top = CutScenarios(frame.instance, uncertainty).ends
        self.unit = unit or unit_for(self.top)
        self.low = self.bottom.floor(self.unit).astype(np.int64)
        self.high = self.top.ceil(self.unit).astype(np.int64)


def stable_part(
    frame: Frame, solution: Solution, box: Box, budget: Budget, state: Persistency | None = None
) -> Persistency:
    """It may go on from the state of a smaller γ in the same unit, since cores are nested."""
    network, _ = frame.network(np.where(frame.instance.cut(solution), box.high, box.low))
    state = state or fresh_persistency(network, frame.labels(solution))
    prune(network, box.high[frame.inner], state, 1, budget)
    return state


def core_evidence(frame: Frame, state: Persistency, box: Box, wanted: Array | bool = True) -> Evidence:
    """A vertex at which every label is possible says nothing, and is left out."""
    listed = np.asarray(~state.possible.all(axis=0) & wanted)
    return {
        "vertices": frame.free[listed],
        "possible": state.possible[:, listed].astype(np.int8),
        "unit": box.unit,
        "flows": state.flows.compress(listed[frame.tails] & listed[frame.heads], axis=1),
    }


def vertex_margins(frame: Frame, solution: Solution, budget: Budget) -> Array:
    """Climb a ladder of γ, then climb again between the rungs at which vertices fell. Each rung is checked."""
    instance, fixed = frame.instance, frame.pinned != FREE
    margins = np.where(fixed, math.inf, 0.0)
    ladder = [Fraction(rung) for rung in RUNGS]
    unit, rungs = Box(frame, Uncertainty(ladder[-1])).unit, ladder
    for _ in range(REFINEMENTS + 1):
        state = None
        for gamma in rungs:
            if budget.expired or (state is not None and not state.holds.any()):
                break
            box = Box(frame, Uncertainty(gamma), unit)
            state = stable_part(frame, solution, box, budget.part(schedule.ITEM_MARGIN_RUNG), state)
            proof = Fields(core_evidence(frame, state, box))
            held = holding(instance, solution, fixed, box.bottom, box.top, 1, proof)
            margins[held] = np.maximum(margins[held], float(gamma))
        reached = set(np.unique(margins).tolist())
        rungs = [(below + above) / 2 for below, above in zip(ladder, ladder[1:]) if float(below) in reached]
        ladder = sorted(ladder + rungs)
    return margins
