"""Checks for facility location, where every cost is a weight of its own."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.common import as_factor, factor_of, unmoved
from prsolve.check.clustering.sited import MOST_PAIRS, SumChecker, rounding_of
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array, Ratio

_MOST_ROUNDS = 20


def only_paid_by(costs: Any, assignment: Array, other: Array) -> Any:
    """In the costs' unit."""
    moved = np.flatnonzero(assignment != other)
    return costs.pairs(moved, assignment[moved]).sum() + costs.opening[np.setdiff1d(assignment, other)].sum()


def rival_ratio(costs: Any, assignment: Array, rival: Array) -> Ratio:
    """Loss over gain, rounded up."""
    loss, gain = (Fraction(only_paid_by(costs, *pair)) for pair in ((rival, assignment), (assignment, rival)))
    if not gain:
        return math.inf if loss else Fraction(1)
    widening = 1 + 4 * Fraction(rounding_of(costs)) if costs.error else 1
    return as_factor(loss / gain * widening, 1, True, not costs.error)


def free_move(costs: Any, assignment: Array) -> tuple[int, int] | None:
    """A client that pays nothing, and another facility that would take it for nothing."""
    free = np.union1d(assignment, np.flatnonzero(costs.opening == 0))
    clients = np.flatnonzero(costs.pairs(costs.clients, assignment) == 0)
    for part, block in costs.strips(clients, free):
        for row, column in np.argwhere((block == 0) & (assignment[clients[part], None] != free))[:1]:
            return int(clients[part][row]), int(free[column])
    return None


def settled_clients(costs: Any, assignment: Array, factor: float) -> Array:
    """The clients that keep their facility in every perturbed optimum, by Khumawala's rules with intervals."""
    slack = 4 * rounding_of(costs)
    factor *= 1 + slack
    possible, certain = costs.sites, np.zeros(costs.shape[1], bool)
    sure = np.zeros(costs.shape[0], bool)
    for _ in range(min(_MOST_ROUNDS, MOST_PAIRS // (4 * math.prod(costs.shape)))):
        needed, offered = np.zeros((2, len(possible)))
        for part, block in costs.strips(costs.clients, possible):
            rows, best = np.arange(len(block)), block.argmin(axis=1)
            anchored = factor * block[:, certain[possible]].min(axis=1, initial=np.inf, keepdims=True)
            offered += np.maximum(anchored - block, 0).sum(axis=0)
            least, others = block[rows, best], np.array(block)
            others[rows, best] = np.inf
            lead = others.min(axis=1) * (1 - slack) - factor * least
            needed += np.bincount(best, np.maximum(lead, 0), len(possible))
            sure[part] = (lead > 0) & (possible[best] == assignment[part])
        before = len(possible), int(certain.sum())
        certain[possible[needed > factor * costs.opening[possible]]] = True
        possible = possible[certain[possible] | ~(offered * (1 + slack) < costs.opening[possible])]
        if before == (len(possible), certain.sum()):
            break
    return sure & certain[assignment]


class FacilityChecker(SumChecker):
    def check_margin(self, evidence: Fields) -> Facts:
        factor = factor_of(evidence)
        self._require_optimal(evidence, self.assignment, factor)
        if factor <= 1 or free_move(self.costs, self.assignment):
            return Facts(margin_at_least=min(factor, Fraction(1)))
        return Facts(margin_at_least=factor if self.objective and self.costs.shape[1] > 1 else math.inf)

    def check_rival(self, evidence: Fields) -> Facts:
        rival = self._assignment(evidence)
        require((rival != self.assignment).any(), "the rival is the same assignment")
        return Facts(margin_at_most=rival_ratio(self.costs.precise, self.assignment, rival))

    def check_separation(self, evidence: Fields) -> Facts:
        factor = factor_of(evidence)
        require(factor >= 1, "the factor is below 1")
        with np.errstate(over="ignore", invalid="ignore"):
            return unmoved(settled_clients(self.costs, self.assignment, float(factor)), factor, self.gamma)
