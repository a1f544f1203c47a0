"""Multiway cut instances, made from the checker's view."""

from prsolve.check.multiway import public
from prsolve.core.data import Data, GraphData, Reading
from prsolve.core.numbers import Array
from prsolve.problems.multiway.instance import MultiwayCut


def build(data: Data, reading: Reading) -> MultiwayCut:
    return MultiwayCut.from_view(public.build(data, reading))


def assemble(graph: GraphData, labels: list[object], pinned: Array) -> MultiwayCut:
    return MultiwayCut.from_view(public.assemble(graph, labels, pinned))
