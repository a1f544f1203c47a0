"""From edges as listed to a simple undirected graph."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from prsolve.core.data import GraphData
from prsolve.core.numbers import Array, Rationals


@dataclass(frozen=True)
class SimpleGraph:
    """Each edge once, with tail < head, sorted. Zero weights are still there."""

    tails: Array
    heads: Array
    rows: Array
    """The listed edges that count, grouped by the edge they belong to."""
    starts: Array
    notes: dict[str, Any]

    def add_up(self, listed: Rationals) -> Rationals:
        """A value per listed edge, summed over each edge's repeats."""
        units = listed.units[self.rows]
        return Rationals(np.add.reduceat(units, self.starts) if len(units) else units, listed.unit)


def simplify(graph: GraphData) -> SimpleGraph:
    """Ignore loops and add up repeats, unless every edge is listed both ways with equal weights."""
    size = len(graph.names)
    tails, heads = graph.tails.astype(np.int64), graph.heads.astype(np.int64)
    keys = np.minimum(tails, heads) * size + np.maximum(tails, heads)
    rows = np.flatnonzero(tails != heads)
    notes: dict[str, Any] = {"self_loops_ignored": len(tails) - len(rows)}
    forward = tails[rows] < heads[rows]
    if 0 < len(rows) == 2 * forward.sum() and _mirrored(keys, graph.weights, rows[forward], rows[~forward]):
        rows = rows[forward]
        notes["listed_in_both_directions"] = True
    rows = rows[np.argsort(keys[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(keys[rows], prepend=-1))
    notes["repeats_added_up"] = len(rows) - len(starts)
    low, high = np.divmod(keys[rows[starts]], max(size, 1))
    return SimpleGraph(low, high, rows, starts, {key: count for key, count in notes.items() if count})


def _mirrored(keys: Array, weights: Rationals, forward: Array, backward: Array) -> bool:
    if keys[forward].sum() != keys[backward].sum():
        return False
    units = np.unique(weights.units, return_inverse=True)[1] if weights.wide else weights.units
    there, back = (rows[np.lexsort((units[rows], keys[rows]))] for rows in (forward, backward))
    return bool((keys[there] == keys[back]).all() and (units[there] == units[back]).all())


def grid_edges(shape: tuple[int, ...], reach: int = 1) -> tuple[Array, Array, Array]:
    """The pairs of cells that differ by one step along up to `reach` axes, and along how many."""
    cells = np.arange(np.prod(shape)).reshape(shape)
    windows = {-1: slice(1, None), 0: slice(None), 1: slice(None, -1)}
    parts = []
    for steps in product((0, 1, -1), repeat=len(shape)):
        if steps > (0,) * len(shape) and (axes := np.count_nonzero(steps)) <= reach:
            tails, heads = (cells[tuple(windows[sign * step] for step in steps)].ravel() for sign in (1, -1))
            parts.append((tails, heads, np.full(len(tails), axes)))
    tails, heads, lengths = map(np.concatenate, zip(*parts))
    return tails, heads, lengths


def components(size: int, tails: Array, heads: Array) -> Array:
    """For each vertex, the least vertex of its connected component.

    Plain NumPy, since importing SciPy's graph routines takes longer than most small solves.
    """
    roots = np.arange(size)
    while len(tails):
        np.minimum.at(roots, np.maximum(tails, heads), np.minimum(tails, heads))
        while not np.array_equal(roots, jumped := roots[roots]):
            roots = jumped
        tails, heads = roots[tails], roots[heads]
        apart = tails != heads
        tails, heads = tails[apart], heads[apart]
    return roots
