"""`stable`: like `core`, with the vertices proven stable so far fixed; or else `vertices` that are too dear to move.

Each of those earns a `bonus` for leaving its label, under the mean of the worst scenarios of some cuts, `against`.
If `proofs` show that no cut then costs a whole bonus less than those do on average, any cut that moves one of the
vertices costs more than one of them under all weights.
"""

from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts, padded
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.multiway.flows import listed
from prsolve.check.multiway.rules.core import core_facts
from prsolve.check.multiway.scenarios import CutScenarios
from prsolve.check.multiway.view import MultiwayView
from prsolve.core.numbers import Array, Rationals, joined, times

MAX_RIVALS = 32
Kind = TypeVar("Kind", bound=MultiwayView)


def check(checker: MultiwayChecker, evidence: Fields) -> Facts:
    scenarios, labels = checker.asked_scenarios(), checker.labels
    if "proofs" not in evidence:
        return core_facts(checker, evidence, checker.pinned | padded(checker.stable, len(labels)))
    chosen, bonus = listed(evidence, checker.instance.size), evidence.fraction("bonus")
    require(0 < bonus < 10**400 and bonus.denominator < 10**400, "the bonus is out of range")
    rivals = [checker.labelling_in(each) for each in evidence.parts("against")]
    require(0 < len(rivals) <= MAX_RIVALS, "the number of cuts to compare with is out of range")
    mean, cost = mean_scenario(scenarios, rivals)
    vertices = np.flatnonzero(chosen)
    tempting = with_bonus(scenarios.restricted(mean, labels, checker.stable).view, labels, vertices, bonus)
    bound = checker.about(tempting, evidence.content.get("solution"), evidence.parts("proofs")).bound
    cost += bonus * len(vertices) * (mean.k - 1)  # what the new edges cost while no vertex moves
    require(bound is not None and bound > cost - bonus, "moving a listed vertex may pay")
    return Facts(stable=chosen)


def mean_scenario(scenarios: CutScenarios, cuts: list[Array]) -> tuple[MultiwayView, Fraction]:
    """The mean of the cuts' worst scenarios, and of what each costs in its own."""
    (low, high), view = scenarios.ends, scenarios.view
    counts = np.sum([view.cut(each) for each in cuts], axis=0)
    bottom, top = (times(end.units, len(cuts)) // len(cuts) for end in (low, high))
    mean = Rationals.reduced(top * counts + bottom * (len(cuts) - counts), low.unit / len(cuts))
    return scenarios.reweighted(mean), int((top * counts).sum()) * low.unit / len(cuts) + view.offset


def with_bonus(instance: Kind, labels: Array, vertices: Array, bonus: Fraction) -> Kind:
    """Each of the vertices gets an edge of this weight to the first fixed vertex of every other label."""
    fixed = np.flatnonzero(instance.pinned >= 0)
    terminals = fixed[np.unique(instance.pinned[fixed], return_index=True)[1]]
    rows, others = np.nonzero(labels[vertices, None] != np.arange(instance.k))
    ends = np.sort([vertices[rows], terminals[others]], axis=0)
    old, new = joined(instance.weights, Rationals(np.ones(len(rows), np.int64), bonus))
    weights = Rationals(np.r_[old.units, new.units], old.unit)
    tails, heads = np.r_[instance.tails, ends[0]], np.r_[instance.heads, ends[1]]
    return replace(instance, tails=tails, heads=heads, **instance.plain(weights))
