"""The checkers of the clustering problems. Those of k-center count radii in the unit of the costs."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.clustering.median_separation import Separation
from prsolve.check.clustering.partition import Clusters, Partition, geometry
from prsolve.check.clustering.view import MeansView, SitedView
from prsolve.check.facts import Facts
from prsolve.check.rounding import outward_factor, spread_of
from prsolve.core.numbers import Array, Ratio


class MeansChecker(Checker):
    instance: MeansView
    rules = rules_in(__name__, "spectral", "lagrangian", "peng-wei", "overlap", "chains") | rules_in(
        __name__, "rival", "enumeration", "separation", "moves", function="check_kmeans"
    )

    def score(self, holder: Fields) -> Fraction:
        self.labels = self.labelling_in(holder)
        self.points, self.unit = geometry(self.instance)
        return self.instance.cost(self.labels)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.points, self.labels, self.instance.k, self.instance.masses)

    def labelling_in(self, holder: Fields) -> Array:
        labels = holder.indices("solution", (self.instance.size,), self.instance.k)
        require(np.bincount(labels, minlength=self.instance.k).all(), "a cluster is empty")
        return labels

    def require_unweighted(self) -> None:
        require(self.instance.weights is None, "this evidence does not hold for weighted points")

    def widened(self, factor: Fraction) -> float:
        """A factor on the floats' distances that covers this one on the decimals'."""
        return float(factor * spread_of(self.instance.input_error))

    def stated_bound(self, evidence: Fields, proven: float) -> Facts:
        """The evidence states its value, so that the claim does not depend on this machine's rounding."""
        claimed = float(evidence.floats("value", (1,))[0])
        require(0 <= claimed <= max(proven, 0), "the bound is not proven")
        return Facts(bound=min(Fraction(claimed) * self.unit**2, self.objective))


class SitedChecker(Checker):
    instance: SitedView

    def score(self, holder: Fields) -> Fraction:
        self.costs = self.instance.costs
        self.assignment = self.assignment_in(holder)
        return self.instance.cost(self.assignment)

    def assignment_in(self, holder: Fields) -> Array:
        assignment = holder.indices("solution", (self.costs.shape[0],), self.costs.shape[1])
        if self.instance.k is not None:
            centres = np.unique(assignment)
            require(len(centres) == self.instance.k, "the number of centres is not k")
            require((assignment[centres] == centres).all(), "a centre lies outside its own cluster")
        return assignment

    @cached_property
    def partition(self) -> Partition:
        return Partition(self.costs, self.assignment, self.instance.by_radius)

    @cached_property
    def precise(self) -> Partition:
        if self.costs.precise is self.costs:
            return self.partition
        return Partition(self.costs.precise, self.assignment, self.instance.by_radius)


class MedianChecker(SitedChecker):
    rules = rules_in(__name__, "bound", "exhaustion", "moves") | rules_in(
        __name__, "margin", "rival", "enumeration", "separation", function="check_kmedian"
    )

    @cached_property
    def separation(self) -> Separation:
        return Separation(self.partition)


class CenterChecker(SitedChecker):
    rules = rules_in(__name__, "exhaustion", "cover", "second-cover") | rules_in(
        __name__, "rival", "enumeration", "separation", "moves", function="check_kcenter"
    )

    def over_radius(self, partition: Partition, other: float, up: bool) -> Ratio:
        """Another radius over the partition's, as a factor on distances."""
        error = partition.costs.error + partition.costs.input_error
        return outward_factor(other, partition.paid.max(), self.instance.power, up, error)


class FacilityChecker(SitedChecker):
    rules = rules_in(__name__, "bound", "exhaustion", "moves") | rules_in(
        __name__, "margin", "rival", "separation", function="check_facility"
    )
