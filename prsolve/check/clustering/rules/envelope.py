"""`envelope`: a bound on the regret at any size, from what S can cost at most and the optimum at least.

`proofs` bound the instance's own optimum. The root of a sum of squares obeys the triangle inequality, so an absolute
error shifts it by no more than a known amount. In free k-means, an optimum shares the pairs of stable points with S.
"""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import ClusteringChecker, MeansChecker
from prsolve.check.clustering.partition import Clusters
from prsolve.check.facts import Facts
from prsolve.check.rounding import as_factor, spread_of


def check(checker: ClusteringChecker, evidence: Fields) -> Facts:
    instance, rule = checker.instance, checker.asked_uncertainty()
    require(math.inf not in instance.range_factors, "a distance of 0 has a range")
    shrink = max(rule.shrink, Fraction(0)) * instance.range_factors[0]
    stretch = rule.stretch * Fraction(instance.range_factors[1])
    degree, blur = instance.degree or 1, spread_of(instance.input_error)
    bound = max(checker.about(instance, checker.solution, evidence.parts("proofs")).bound or 0, Fraction(0))
    dearest, least = stretch**degree * checker.objective, shrink**degree * bound
    if rule.error_abs:
        shift = rule.error_abs * Fraction(as_factor(instance.paid_weight, degree, True))
        dearest = (Fraction(as_factor(dearest, degree, True)) + shift) ** degree
        least = max(Fraction(as_factor(least, degree, False)) - shift, Fraction(0)) ** degree
    elif isinstance(checker, MeansChecker):
        dearest -= (stretch**2 - shrink**2) * _shared_cost(checker)
    return Facts(regret_at_most=max(dearest * blur - least / blur, Fraction(0)), optimum_size=least / blur)


def _shared_cost(checker: MeansChecker) -> Fraction:
    """A part of S's cost that every possible optimum pays too."""
    stable, clusters = checker.stable, checker.clusters
    if not np.bincount(clusters.labels, stable, clusters.k).all():
        return Fraction(0)
    kept = Clusters(clusters.points[stable], clusters.labels[stable], clusters.k, clusters.weights[stable])
    costs = np.maximum(kept.totals(kept.squares) * (1 - kept.slack) - kept.masses * kept.drifts**2, 0)
    shares = kept.masses / (kept.masses + clusters.weights[~stable].sum())
    # Seven digits keep the claim the same on every machine.
    return Fraction(f"{costs @ shares * (1 - 1e-6):.7g}") * checker.unit**2
