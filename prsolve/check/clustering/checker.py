"""The checkers of the clustering problems. Those of k-center count radii in the unit of the costs."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.clustering.factors import factor_of
from prsolve.check.clustering.means_view import MeansView
from prsolve.check.clustering.median_separation import Separation
from prsolve.check.clustering.partition import Clusters, Partition, geometry
from prsolve.check.clustering.scenarios import MAX_SCENARIO_PAIRS, SiteScenarios
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.facts import Facts
from prsolve.check.rounding import as_factor, outward_factor
from prsolve.core.numbers import Array, Ratio
from prsolve.core.scenarios import Scenarios
from prsolve.core.uncertainty import Uncertainty


class ClusteringChecker(Checker[SiteScenarios]):
    instance: MeansView | SitedView

    def asked_uncertainty(self) -> Uncertainty:
        require(self.uncertainty, "this evidence needs an uncertainty")
        return self.uncertainty or Uncertainty()

    @cached_property
    def covering_factor(self) -> Fraction | None:
        """A γ whose perturbations, up to their scale, include all that the uncertainty allows."""
        rule = self.uncertainty
        if self.gamma is not None or rule is None or math.inf in self.instance.range_factors:
            return self.gamma
        shortest = Fraction(least_distance(self.instance)) if rule.error_abs else Fraction(1)
        least, most = (shortest * Fraction(factor) for factor in self.instance.range_factors)
        bottom, top = rule.shrink * least - rule.error_abs, rule.stretch * most + rule.error_abs
        return Fraction(as_factor(top / bottom, 1, up=True, exact=False)) if bottom > 0 else None

    def unmoved(self, sure: Array, factor: Fraction, free_of_cost: bool = False) -> Facts:
        """What follows if the sure points keep their clusters in every perturbation up to the factor."""
        whole = bool(sure.all())
        if whole and free_of_cost:
            return Facts(margin_at_least=math.inf)
        stable = sure if self.covering_factor is not None and self.covering_factor <= factor else None
        return Facts(margin_above=factor if whole else Fraction(0), stable=stable)


def least_distance(instance: MeansView | SitedView) -> float:
    """A lower bound on the distances, and opening costs, that an error concerns."""
    if isinstance(instance, MeansView):
        from scipy.spatial import KDTree

        points = instance.coordinates
        few = min(points.shape) * points.size < 10**7
        least = KDTree(points).query(points, 2)[0][:, 1].min() if few and len(points) > 1 else 0.0
    elif math.prod(instance.costs.shape) <= MAX_SCENARIO_PAIRS and instance.opening_costs is None:
        own = np.eye(*instance.costs.shape, dtype=bool) & instance.self_served
        apart = instance.distances.matrix()[~own]
        least = apart.min() * float(instance.distances.unit) if len(apart) else 0.0
    else:
        least = 0.0
    return float(f"{least * (1 - 1e-5 - 2 * instance.input_error):.6g}")


class MeansChecker(ClusteringChecker):
    instance: MeansView
    rules = rules_in(
        __name__, "spectral", "lagrangian", "peng-wei", "overlap", "chains", "envelope"
    ) | rules_in(__name__, "rival", "enumeration", "separation", "moves", "loss", function="check_kmeans")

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

    def stated_bound(self, evidence: Fields, proven: float) -> Facts:
        """The evidence states its value, so that the claim does not depend on this machine's rounding."""
        claimed = float(evidence.floats("value", (1,))[0])
        require(0 <= claimed <= max(proven, 0), "the bound is not proven")
        return Facts(bound=min(Fraction(claimed) * self.unit**2, self.objective))


_SITE_RULES = rules_in(__name__, "exhaustion", "sites", "envelope")
_SUM_RULES = rules_in(__name__, "bound", "prices", "moves", "optimum")
_RADIUS_RULES = rules_in(__name__, "cover") | rules_in(
    __name__, "optimum", "regret", "loss", "rival", function="check_kcenter"
)
_PAID_RULES = rules_in(__name__, "margin", "rival", "separation", function="check_facility")
"""For sums whose solution is the assignment itself, and not its partition."""


class SitedChecker(ClusteringChecker):
    instance: SitedView
    scenarios_type = SiteScenarios
    no_optimum_rules = rules_in(__name__, "infeasible")

    def score(self, holder: Fields) -> Fraction:
        self.costs = self.instance.costs
        self.assignment = self.assignment_in(holder)
        if not self.instance.self_served:
            own = _RADIUS_RULES if self.instance.by_radius else _SUM_RULES | _PAID_RULES
            vars(self)["rules"] = _SITE_RULES | own
        return self.instance.cost(self.assignment)

    def assignment_in(self, holder: Fields) -> Array:
        assignment = holder.indices("solution", (self.costs.shape[0],), self.costs.shape[1])
        fault = self.instance.fault_in(assignment)
        require(fault is None, f"the solution is infeasible: {fault}")
        return assignment

    @cached_property
    def scenarios(self) -> Scenarios | None:
        return super().scenarios if math.prod(self.costs.shape) <= MAX_SCENARIO_PAIRS else None

    @cached_property
    def partition(self) -> Partition:
        return Partition(self.costs, self.assignment, self.instance.by_radius)

    def centred_factor(self, evidence: Fields) -> Fraction:
        factor, centred = factor_of(evidence), self.partition.precise.is_centred
        require(factor >= 1 and centred, "the factor is below 1, or a centre is not the best")
        return factor


class MedianChecker(SitedChecker):
    rules = (
        _SITE_RULES
        | _SUM_RULES
        | rules_in(__name__, "margin", "rival", "enumeration", "separation", function="check_kmedian")
    )

    @cached_property
    def separation(self) -> Separation:
        return Separation(self.partition)


class CenterChecker(SitedChecker):
    rules = (
        _SITE_RULES
        | _RADIUS_RULES
        | rules_in(__name__, "second-cover")
        | rules_in(__name__, "enumeration", "separation", "moves", function="check_kcenter")
    )

    def over_radius(self, partition: Partition, other: float, up: bool) -> Ratio:
        """Another radius over the partition's, as a factor on distances."""
        error = partition.costs.error + partition.costs.input_error
        return outward_factor(other, partition.paid.max(), self.instance.power, up, error)
