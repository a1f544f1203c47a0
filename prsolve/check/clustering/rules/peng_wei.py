"""`peng-wei`: the SDP bounds of disjoint groups of points add up to a bound on k-means."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.partition import square_distances
from prsolve.check.clustering.semidefinite import MAX_POINTS, least_value
from prsolve.check.facts import Facts


def check(checker: MeansChecker, evidence: Fields) -> Facts:
    checker.require_unweighted()
    size, k, total = len(checker.labels), checker.instance.k, 0.0
    seen = np.zeros(size, np.int64)
    for group in evidence.parts("groups"):
        members = group.indices("points", (None,), size)
        seen += np.bincount(members, minlength=size)
        require(k <= len(members) <= MAX_POINTS, "a group is too small or too large")
        require(seen.max() <= 1, "a point is listed twice")
        halves = square_distances(checker.points[members]) / 2
        total += max(least_value(halves, k, group, checker.points.shape[1]), 0)
    return checker.stated_bound(evidence, total * (1 - checker.clusters.slack))
