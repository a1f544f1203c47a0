"""`core`: persistent vertices are stable, and those that two perturbed optima label differently are fragile."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.multiway.flow_proof import gap_by_flows
from prsolve.check.multiway.persistency import holding
from prsolve.check.multiway.scenarios import CutScenarios
from prsolve.core.errors import Refused
from prsolve.core.graph import components
from prsolve.core.numbers import Array, Rationals


def check(checker: MultiwayChecker, evidence: Fields) -> Facts:
    return core_facts(checker, evidence, checker.pinned)


def core_facts(checker: MultiwayChecker, evidence: Fields, stable: Array) -> Facts:
    """`stable` holds the vertices that are fixed, or known to be stable."""
    instance = checker.instance
    if checker.uncertainty is None:
        raise Refused("a core needs a gamma")
    low, high = CutScenarios(instance, checker.uncertainty).ends
    if "possible" in evidence:
        stable = stable | holding(instance, checker.labels, stable, low, high, 1, evidence)
    seen, fragile = np.where(stable, checker.labels, -1), np.zeros(len(stable), bool)
    # Pieces that only stable vertices join can each take their own perturbation.
    loose = ~(stable[instance.tails] | stable[instance.heads])
    pieces = components(len(stable), instance.tails[loose], instance.heads[loose])
    changed, kept = fragile.copy(), fragile.copy()
    moved = np.zeros(len(stable), np.int64)
    for witness in evidence.parts("witnesses"):
        labels, proven = _witnessed(checker, witness, stable, low, high)
        fragile |= proven & (seen >= 0) & (seen != labels)
        changed |= proven & (labels != checker.labels)
        kept |= proven & (labels == checker.labels)
        seen = np.where(proven, labels, seen)
        moved = np.maximum(
            moved, np.bincount(pieces[proven & (labels != checker.labels)], minlength=len(moved))
        )
    size = instance.size
    return Facts(
        stable=stable[:size],
        fragile=fragile[:size],
        changed=changed[:size],
        kept=kept[:size],
        moves_at_least=int(moved.sum()),
    )


def _witnessed(
    checker: MultiwayChecker, witness: Fields, stable: Array, low: Rationals, high: Rationals
) -> tuple[Array, Array]:
    """Labels, and the vertices on which some optimum of the witness's perturbation has them."""
    instance, labels = checker.instance, checker.labels.copy()
    vertices = witness.indices("vertices", (None,), len(labels))
    require(not stable[vertices].any(), "a witness moves a stable vertex")
    labels[vertices] = witness.indices("labels", (len(vertices),), instance.k)
    raised = np.zeros(len(checker.cut), bool)
    raised[witness.indices("raised", (None,), len(raised))] = True
    weights = Rationals.reduced(np.where(raised, high.units, low.units), low.unit)
    if "possible" in witness:
        return labels, holding(instance, labels, stable, weights, weights, 0, witness)
    gap, _, unit = gap_by_flows(instance, labels, stable, weights, witness)
    require(gap * unit < weights.unit, "a witness is not shown optimal")
    return labels, ~stable
