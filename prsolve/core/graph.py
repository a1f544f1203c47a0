"""From edges as listed to a simple undirected graph."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from prsolve.core.data import GraphData
from prsolve.core.errors import Choice, Question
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


def simplify(graph: GraphData, undirected: str | None = None) -> SimpleGraph:
    """Ignore loops and add up repeats, but count an edge once if the input mirrors its edges.

    `undirected` is the user's answer where the input leaves that open: `sum` or `once`.
    """
    size = max(len(graph.names), int(graph.heads.max(initial=0)) + 1, int(graph.tails.max(initial=0)) + 1)
    tails, heads = graph.tails.astype(np.int64), graph.heads.astype(np.int64)
    keys = np.minimum(tails, heads) * size + np.maximum(tails, heads)
    rows = np.flatnonzero(tails != heads)
    notes: dict[str, Any] = {"self_loops_ignored": len(tails) - len(rows)}
    rows = rows[np.argsort(keys[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(keys[rows], prepend=-1))
    if len(starts) < len(rows) and undirected != "sum":
        if (mirrors := _mirror_images(graph, rows, starts, undirected)).any():
            rows, notes["listed_in_both_directions"] = rows[~mirrors], True
            starts = np.flatnonzero(np.diff(keys[rows], prepend=-1))
    notes["repeats_added_up"] = len(rows) - len(starts)
    low, high = np.divmod(keys[rows[starts]], size)
    return SimpleGraph(low, high, rows, starts, {key: count for key, count in notes.items() if count})


def _mirror_images(graph: GraphData, rows: Array, starts: Array, undirected: str | None) -> Array:
    """Of the rows, grouped by edge, those that only repeat the edge from its other end."""
    backward = graph.tails[rows] > graph.heads[rows]
    sizes, signs = np.diff(starts, append=len(rows)), np.where(backward, -1, 1)

    def balanced(values: Array) -> Array:
        return np.add.reduceat(values * signs, starts) == 0

    two_way = np.abs(np.add.reduceat(signs, starts)) < sizes
    mirrored = balanced(np.ones(len(rows), np.int64)) & balanced(graph.weights.units[rows])
    if not mirrored.all() and not undirected:
        common = 2 * two_way.sum() > len(starts) > 1 or (mirrored.sum() > 1 and mirrored.mean() >= 0.1)
        if not (common or (graph.directed and two_way.any())):
            return np.zeros(len(rows), bool)
    adding: Choice = {"undirected": "sum"}, "to add up the two directions"

    def question(edges: Array, doubt: str, *choices: Choice) -> Question:
        row = rows[starts[edges.argmax()]]
        ends = [
            graph.names[end] if end < len(graph.names) else end
            for end in (graph.tails[row], graph.heads[row])
        ]
        return Question(str(graph.fault(row, doubt.format(*ends))), *choices)

    if (unequal := two_way & ~mirrored).any():
        raise question(unequal, "the edge {} - {} has different weights in its two directions.", adding)
    if not mirrored.all() and not undirected:
        doubt = "the edge {} - {} is listed in one direction, but others are listed in both."
        raise question(~mirrored, doubt, ({"undirected": "once"}, "to count every edge once"), adding)
    marks = [] if graph.held is None else [graph.held.astype(np.int64)]
    for values in (*(end.units for end in graph.intervals or ()), *marks):
        if (unequal := mirrored & ~balanced(values[rows])).any():
            raise question(unequal, "the two directions of the edge {} - {} give it different ranges.")
    return backward & np.repeat(mirrored, sizes)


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


def grouped(labels: Array, count: int) -> list[Array]:
    """For each label, the positions that have it, ascending."""
    ends = np.cumsum(np.bincount(labels, minlength=count))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1]) if count else []
