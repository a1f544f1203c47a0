"""Points on which the k-means method is slow, or ends arbitrarily far from the optimum."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.data import PointData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.problems.clustering.from_data import build_means
from prsolve.problems.clustering.instance import KMeans

_PLACES = 6

MAX_GADGETS = 16
_P, _Q, _A, _B, _C, _D, _E = range(7)
_WEIGHTS = np.array([100, 1, 400, 400, 1100, 3100, 27400])
_SLEEPERS = [_A, _B, _C, _D]
_REACH, _GAP = 1.025, 1e-5
"""In a gadget of size 1: how far P is from its cluster's mean while it waits, and how far Q is from P."""
_PULL = 1.00025
"""How far P and Q pull the mean of the gadget below, in that one's size. From 1.00015 to 1.00035 only A stays."""
_TURN = np.array([[0.8, 0.6], [-0.6, 0.8]])
"""With every point in the first quadrant, scaling to the unit square loses none of the small gadgets' digits."""


def lloyd_trap(
    n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator, *, separation: float = 1000.0
) -> KMeans:
    """k groups in a row, each within a unit square. From `init=first` the cost grows as separation².

    The first k points put two centres in the first group and none in the last, which then shares a centre
    with its neighbour. Every other group is three times as far, so noise well below the separation
    leaves the trap intact.
    """
    k = 3 if k is None else k
    if not 3 <= k < n or gamma is not None or not 2 <= separation <= 1e7:
        raise InputError("lloyd-trap takes no gamma, and needs 3 ≤ k < n and a separation from 2 to 1e7")
    groups = np.r_[0, np.arange(n - 1) % k]
    points = rng.random((n, 2))
    points[:, 0] += separation * (3 * groups - 2 * (groups == k - 1))
    names = Names.numbered(n)
    instance = build_means(PointData(names=names, coordinates=points.round(_PLACES)), Reading(k=k))
    instance.input["hint"] = "run lloyd with --option init=first"
    return instance


def lloyd_exponential(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> KMeans:
    """One weighted point in the plane and as many gadgets of 7 as fit in n, after Vattani (2011).

    A gadget has two centres, and is about 49 times as large as the one below. When that one rests, with A to D
    in one cluster, P and Q defect to it and pull its mean so far that it starts over. They can do so twice before
    their own gadget rests, so from `init=first` each gadget doubles the number of iterations.
    """
    count = (n - 1) // 7
    if not 1 <= count <= MAX_GADGETS or gamma is not None or k is not None:
        sizes = f"8, 15, 22, … {7 * MAX_GADGETS + 1}"
        raise InputError(f"lloyd-exponential takes no gamma or k, and n is 7 per gadget and 1 more: {sizes}")
    asleep, callers = _WEIGHTS[_SLEEPERS].sum(), _WEIGHTS[[_P, _Q]].sum()
    gadgets, rest, size = [np.zeros((1, 2))], np.zeros(2), 1.0
    for _ in range(count):
        gadgets.append(rest + size * (_unit_gadget() + (_REACH * (1 - _GAP / 2), 0)))
        rest = np.average(gadgets[-1][_SLEEPERS], axis=0, weights=_WEIGHTS[_SLEEPERS])
        size *= _PULL * (asleep + callers) / (callers * _REACH)
    points, weights = np.vstack(gadgets) @ _TURN, np.r_[asleep, np.tile(_WEIGHTS, count)]
    is_centre = np.r_[True, np.tile(np.isin(np.arange(7), (_A, _E)), count)]
    order = np.argsort(~is_centre, kind="stable")
    names = Names.numbered(len(points))
    data = PointData(names=names, coordinates=points[order], weights=Rationals(weights[order]))
    instance = build_means(data, Reading(k=2 * count + 1))
    instance.input.update(gadgets=count, hint="run lloyd with --option init=first")
    return instance


def _unit_gadget() -> Array:
    """C and D are as high as it takes to put the means of P's two clusters at `_REACH` from it."""
    points = np.array([(0, 0), (_GAP, 0), (1, -0.5), (1, 0.5), (1, 0), (1, 0), (0, 1)])
    for raised, cluster in (_C, [_P, _Q, _A, _B, _C]), (_D, [_P, _Q, _B, _C, _D, _E]):
        x, y = np.average(points[cluster], axis=0, weights=_WEIGHTS[cluster])
        points[raised, 1] = (math.sqrt(_REACH**2 - x**2) - y) * _WEIGHTS[cluster].sum() / _WEIGHTS[raised]
    return points
