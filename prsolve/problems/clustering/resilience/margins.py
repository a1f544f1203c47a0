"""What the margins of all clustering problems share."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from prsolve.check.clustering.public import Partition
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio, plain
from prsolve.core.solver import Evidence, Outcome, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.instance import Clustering, Sited
from prsolve.problems.clustering.resilience.rivals import Proximity, proximity_of
from prsolve.resilience.margins import Finding, Margins
from prsolve.resilience.witness import Witness

_LADDER = 14
MAX_FACTOR = Fraction(10**24)

Kind = TypeVar("Kind", bound=Clustering)


def finite(factor: Ratio) -> Fraction:
    return Fraction(min(factor, MAX_FACTOR))


def just_below(factor: Fraction, share: float = 1e-9) -> Fraction:
    return Fraction(f"{float(factor) * (1 - share):.12g}")


class ClusteringMargins(Margins[Kind]):
    perturbs = "every distance between two points; centres may move"
    first_share = schedule.FIRST_SOLVE

    def __init__(self, instance: Kind, outcome: Outcome, gamma: Fraction | None) -> None:
        super().__init__(instance, outcome, gamma)
        self.best_ratio: Ratio = math.inf
        """That of the strongest rival so far."""
        self.best_rival: Solution | None = None
        self.is_optimal = outcome.bound is not None and outcome.bound >= instance.evaluate(self.solution)
        """Whether S is known to be optimal with no tolerance."""
        self._unseparated: Ratio = math.inf
        self._tried: set[str] = set()

    def first_time(self, step: str) -> bool:
        fresh = step not in self._tried
        self._tried.add(step)
        return fresh

    @abstractmethod
    def ratio_of(self, rival: Solution) -> Ratio: ...

    @abstractmethod
    def witness(self, rival: Solution, factor: Ratio) -> Witness: ...

    @abstractmethod
    def separate(self, factor: Fraction, run: Run) -> tuple[Array, Evidence] | None:
        """The points that are sure at this factor, and their evidence; None if that cannot be afforded."""

    def rival(self, rival: Solution) -> Iterator[Finding]:
        """The rival, if it is the strongest so far or better than S."""
        if isinstance(self.instance, Sited) and self.instance.fault_in(rival):
            return
        ratio = self.ratio_of(rival)
        if ratio < self.best_ratio or (
            ratio <= 1.0001 and self.instance.evaluate(rival) < self.instance.evaluate(self.solution)
        ):
            self.best_ratio, self.best_rival = min(ratio, self.best_ratio), rival
            yield Finding.of_rival(rival, partial(self.witness, rival))

    def by_separation(self, factor: Fraction, run: Run) -> Finding | None:
        if not 1 <= factor < min(self._unseparated, self.best_ratio):
            return None
        found = self.separate(factor, run)
        if found is None or not found[0].all():
            self._unseparated = factor
            return None
        self.is_optimal = True
        return Finding(found[1])

    def core(self, run: Run) -> Iterator[Finding]:
        if self.gamma is not None and (found := self.separate(finite(self.gamma), run)):
            yield Finding(found[1])

    def item_margins(self, run: Run) -> Array | None:
        """The sure points on a ladder of factors, which ends where there are none."""
        margins, factor = np.zeros(self.instance.size), 1.0
        for rung in range(4 * _LADDER):
            found = None if run.budget.expired else self.separate(Fraction(str(factor)), run)
            if found is None or not found[0].any():
                break
            margins[found[0]] = factor
            factor = round(factor * (1 + min(0.01 * 1.45**rung, 0.15 if rung < 2 * _LADDER else 1)), 2)
        return margins


class AssignmentMargins(ClusteringMargins[Sited]):
    """Of an assignment to sites."""

    @cached_property
    def partition(self) -> Partition:
        return Partition(self.instance.costs, self.solution, self.instance.by_radius)

    @cached_property
    def proximity(self) -> Proximity | None:
        return proximity_of(self.instance, self.solution)

    def details(self) -> dict[str, object]:
        if (near := self.proximity) is None:
            return {"center_proximity": math.inf}
        return {
            "center_proximity": plain(near.factor),
            "nearest_to_defecting": self.instance.names[near.point],
        }
