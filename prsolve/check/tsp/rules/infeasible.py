"""`infeasible`: no tour exists if, with each missing road at length 1 and all others at 0, none is shorter than 1."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.view import TspView
from prsolve.core.numbers import Rationals


def check(view: TspView, evidence: Fields) -> None:
    require(view.missing is not None, "no road is missing")
    if is_stranded(view):
        return
    counted = counting_missing(view)
    checker = TspChecker(counted, evidence, None)
    proven = checker.about(counted, checker.tour, evidence.parts("proofs"))
    require((proven.bound or 0) > 0, "a tour is not ruled out")


def is_stranded(view: TspView) -> bool:
    """Whether a fixed edge is missing, some node has fewer than two roads, or the roads leave some nodes apart."""
    from scipy.sparse import csgraph, csr_array

    if view.missing is None:
        return False
    roads = ~view.missing & ~np.eye(view.nodes, dtype=bool)
    lonely = roads.sum(axis=1).min() < min(2, view.nodes - 1) or view.missing[tuple(view.fixed_edges.T)].any()
    return bool(lonely or csgraph.connected_components(csr_array(roads))[0] > 1)


def counting_missing(view: TspView) -> TspView:
    """With one-way distances, two entrances or two exits still cannot be joined."""
    ones = np.zeros((view.nodes,) * 2, bool) if view.missing is None else view.missing
    side = np.arange(view.nodes) >= view.stops
    alike = (side[:, None] == side) & ones if view.is_one_way else None
    matrix = Rationals((ones if alike is None else ones & ~alike).astype(np.int64))
    return replace(view, matrix=matrix, missing=alike, unit=Fraction(1), exact=True, tolerance=Fraction(0))
