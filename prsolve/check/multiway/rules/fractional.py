"""`fractional`: a fractional point of the CKR relaxation that is no dearer than any cut gives γ* ≤ 2 - 2/k.

Angelidakis, Makarychev and Makarychev (2017).
"""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.multiway.flow_proof import least_cost
from prsolve.core.numbers import INT64_ROOM, magnitude


def check(checker: MultiwayChecker, evidence: Fields) -> Facts:
    instance = checker.instance
    require(not instance.held.any() and not instance.has_ranges, "the theorem needs every weight free")
    shares = evidence.integers("shares", (len(checker.labels), instance.k))
    require(shares.min() >= 0 and magnitude(shares) * instance.k < INT64_ROOM, "a share is out of range")
    whole = int(shares[0].sum())
    require((shares.sum(axis=1) == whole).all(), "the shares do not add up alike")
    require((shares[checker.pinned, instance.pinned[checker.pinned]] == whole).all(), "a terminal is split")
    require((shares.max(axis=1) < whole).any(), "the point is integral")
    lengths = np.abs(shares[instance.tails] - shares[instance.heads]).sum(axis=1).astype(object)
    value = int(lengths @ instance.weights.units.astype(object)) * instance.weights.unit / (2 * whole)
    require(
        value <= least_cost(checker, evidence, instance.weights)[0], "the point costs more than the bound"
    )
    return Facts(threshold_at_most=2 - Fraction(2, instance.k))
