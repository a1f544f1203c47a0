"""`second-cover`: any other partition has a site that serves across S's clusters, and so needs this radius."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import CenterChecker
from prsolve.check.clustering.partition import MAX_PAIRS, Partition
from prsolve.check.clustering.rules.cover import uncovered_radius
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array


def check(checker: CenterChecker, evidence: Fields) -> Facts:
    require(checker.partition.precise.is_centred, "a centre is not the best")
    if checker.instance.k in (1, len(checker.assignment)):
        return Facts(margin_at_least=math.inf)
    radius = uncovered_radius(checker, evidence, crossings(checker.partition)[0])
    return Facts(
        margin_at_least=checker.over_radius(checker.partition, radius, False) if radius else Fraction(0)
    )


def crossings(partition: Partition) -> tuple[Array, Array]:
    """Each site's least cost from a point of another cluster, and each point's to a site of another."""
    costs, size = partition.costs, len(partition.labels)
    require(size**2 <= MAX_PAIRS, "there are too many points")
    inward, outward = np.full((2, size), np.inf)
    for cluster, members in enumerate(partition.members):
        others = np.flatnonzero(partition.labels != cluster)
        least = inward[others]
        for part, block in costs.strips(members, others):
            np.minimum(least, block.min(axis=0), out=least)
            outward[members[part]] = block.min(axis=1, initial=np.inf)
        inward[others] = least
    return inward, outward
