"""Which margins suit a problem with sites."""

from fractions import Fraction

from prsolve.core.solver import Outcome
from prsolve.problems.clustering.instance import Sited
from prsolve.problems.clustering.resilience.center import CenterMargins
from prsolve.problems.clustering.resilience.facility import FacilityMargins, RadiusMargins
from prsolve.problems.clustering.resilience.margins import ClusteringMargins
from prsolve.problems.clustering.resilience.median import MedianMargins


class SitedMargins(ClusteringMargins[Sited]):
    def __new__(cls, instance: Sited, outcome: Outcome, gamma: Fraction | None) -> ClusteringMargins[Sited]:  # type: ignore[misc]
        if instance.self_served:
            return (CenterMargins if instance.by_radius else MedianMargins)(instance, outcome, gamma)
        return (RadiusMargins if instance.by_radius else FacilityMargins)(instance, outcome, gamma)
