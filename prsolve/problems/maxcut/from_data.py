"""Max-Cut instances, made from the checker's view."""

import numpy as np
from numpy.typing import ArrayLike

from prsolve.check.maxcut import public
from prsolve.core.data import GraphData, Reading
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals
from prsolve.problems.maxcut.instance import MaxCut


def build(graph: GraphData, reading: Reading) -> MaxCut:
    return MaxCut.from_view(public.build(graph, reading))


def from_edges(size: int, tails: ArrayLike, heads: ArrayLike, weights: ArrayLike | Rationals) -> MaxCut:
    """An instance from arrays of ends (counted from 0) and weights. Its vertices are named 1 to `size`."""
    exact = weights if isinstance(weights, Rationals) else Rationals.of(weights)
    names = Names.numbered(size)
    graph = GraphData(names=names, tails=np.asarray(tails), heads=np.asarray(heads), weights=exact)
    return build(graph, Reading())
