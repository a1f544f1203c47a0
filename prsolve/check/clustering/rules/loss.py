"""`loss` for k-center and free k-means: what S loses to another `solution` under the weights that favour it most."""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker, SitedChecker
from prsolve.check.clustering.means_view import MeansView
from prsolve.check.clustering.partition import sharing
from prsolve.check.clustering.rules.rival import loss_and_gain, touched
from prsolve.check.facts import Facts
from prsolve.core.distances import DISTANCES
from prsolve.core.numbers import Array
from prsolve.core.uncertainty import Uncertainty

MAX_PAIRED_POINTS = 3000


def check_kcenter(checker: SitedChecker, evidence: Fields) -> Facts:
    scenarios, clients, own = checker.asked_scenarios(), checker.costs.clients, checker.assignment
    rival, (low, high, *_) = checker.assignment_in(evidence), scenarios.tables(inward=True)
    shared = (rival == own) | (checker.instance.is_mirrored and rival[own] == clients)
    loss = int(high[own, clients][~shared].max(initial=0) - low[rival, clients].max())
    return Facts(regret_at_least=max(loss, 0) * scenarios.unit(inward=True))


def distance_ends(instance: MeansView, uncertainty: Uncertainty, points: Array) -> tuple[Array, Array]:
    """The ranges of the distances among some points, rounded inward."""
    plain = DISTANCES["euclidean"].matrix(instance.coordinates[points], instance.coordinates[points])
    keys, error = points[:, None] * instance.size + points, 1e-12 + instance.input_error
    low, high, held = instance.float_ranges(keys, plain)
    held = held | np.eye(len(points), dtype=bool)
    return uncertainty.float_ends(low * (1 + error), high * (1 - error), held, inward=True)


def check_kmeans(checker: MeansChecker, evidence: Fields) -> Facts:
    instance, rule, rival = checker.instance, checker.asked_uncertainty(), checker.labelling_in(evidence)
    points = np.flatnonzero(touched(checker.labels, rival))
    if not len(points):
        return Facts()
    if not rule.error_abs and instance.exceptions is None:
        loss, gain = loss_and_gain(instance, checker.labels, rival)
        blur = 2 * Fraction(instance.input_error)
        lead = rule.stretch**2 * gain * (1 - blur) - max(rule.shrink, Fraction(0)) ** 2 * loss * (1 + blur)
    else:
        require(len(points) <= MAX_PAIRED_POINTS, "the rival moves too many points")
        weights = None if instance.masses is None else instance.masses[points]
        mine, theirs = (sharing(each[points], weights) for each in (checker.labels, rival))
        low, high = distance_ends(instance, rule, points)
        terms = (mine - theirs) * np.where(mine > theirs, high, low) ** 2
        lead = Fraction(terms.sum() - 1e-11 * ((mine + theirs) * high**2).sum()) / 2
    return Facts(regret_at_least=max(lead, Fraction(0)), rivalled=lead >= 0)
