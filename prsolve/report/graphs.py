"""Drawing graphs, small and large."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from scipy import sparse
from scipy.sparse import csgraph

from prsolve.core.numbers import Array

MAX_DRAWN_EDGES = 60_000
_SPRING_LIMIT = 400
_PIVOTS = 30


def layout(size: int, tails: Array, heads: Array, strengths: Array) -> Array:
    """Positions: springs for small graphs, and pivot multidimensional scaling of hop distances beyond."""
    if size <= _SPRING_LIMIT:
        import networkx

        graph = networkx.empty_graph(size)
        pull = np.sqrt(strengths / max(strengths.max(initial=0), 1e-300))
        graph.add_weighted_edges_from(zip(tails.tolist(), heads.tolist(), pull.tolist()))
        return np.array(list(networkx.spring_layout(graph, seed=0, iterations=150).values())).reshape(-1, 2)
    matrix = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(size, size))
    rows, nearest = [], np.full(size, np.inf)
    pivot = int(np.bincount(np.r_[tails, heads], minlength=size).argmax())
    for _ in range(_PIVOTS):
        hops = csgraph.dijkstra(matrix, directed=False, indices=pivot, unweighted=True)
        reached = np.isfinite(hops)
        rows.append(np.where(reached, hops, hops[reached].max() + 1))
        nearest = np.minimum(nearest, np.where(reached, hops, 0))
        pivot = int(nearest.argmax())
    squares = np.array(rows).T ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    positions = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    return positions + np.random.default_rng(0).normal(size=positions.shape) * positions.std() / np.sqrt(size)


def draw_edges(axes: Any, positions: Array, tails: Array, heads: Array, **style: Any) -> None:
    step = -(-len(tails) // MAX_DRAWN_EDGES) or 1
    if isinstance(style.get("colors"), np.ndarray):
        style["colors"] = style["colors"][::step]
    segments = np.stack([positions[tails[::step]], positions[heads[::step]]], axis=1)
    axes.add_collection(LineCollection(list(segments), rasterized=len(segments) > 2000, **style))


def draw_vertices(
    axes: Any, positions: Array, colours: Array, names: list[str] | None = None, **style: Any
) -> None:
    area = float(np.clip(9000 / max(len(positions), 1), 1.5, 260))
    style = {"s": area, "linewidths": 0, "zorder": 3, "rasterized": len(positions) > 2000, **style}
    axes.scatter(*positions.T, c=colours, **style)
    for name, position in zip(names or (), positions):
        axes.text(*position, name[:12], fontsize=7, ha="center", va="center", zorder=5, parse_math=False)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()
