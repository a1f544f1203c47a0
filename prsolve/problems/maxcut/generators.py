"""Planted instances that are resilient by construction, and two families of hard ones."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Literal

import numpy as np

from prsolve.check.maxcut.public import merged
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals, narrowed
from prsolve.problems.maxcut.from_data import build, from_edges
from prsolve.problems.maxcut.instance import MaxCut

Weights = Literal["unit", "signs", "gaussian"]
_MAX_EDGES = 50_000_000


def _check(n: int, k: int | None, degree: float, least: int) -> None:
    if k is not None:
        raise InputError("-k does not apply to Max-Cut")
    if n < least or not 0 <= n * degree <= 2 * _MAX_EDGES:
        raise InputError(f"this family needs n of at least {least}, and from 0 to {_MAX_EDGES} edges")


def planted(
    n: int,
    gamma: Fraction | None,
    k: int | None,
    rng: np.random.Generator,
    *,
    degree: float = 10.0,
    frustrated: float = 0.05,
) -> MaxCut:
    """A connected graph that is γ-resilient (2 by default), with about this mean degree and frustrated share.

    Each frustrated edge has a detour of two cut edges, to which it adds more than γ times its own weight.
    """
    _check(n, k, degree, 3)
    if not 0 <= frustrated <= 0.25:
        raise InputError("the frustrated share must be from 0 to 0.25")
    gamma, edges = gamma or Fraction(2), int(min(n * degree / 2, n * n / 4))

    def opposite(vertices: Array, below: Array | int) -> Array:
        """Even vertices are on one side, and odd ones on the other."""
        parity = 1 - vertices % 2
        return 2 * rng.integers(0, (below + 1 - parity) // 2) + parity

    tails = np.r_[np.arange(1, n), rng.integers(0, n, max(edges - n, 0))]
    count = math.ceil(frustrated * edges)
    tails = tails[: max(n - 1, edges - 3 * count)]
    heads = np.r_[opposite(tails[: n - 1], tails[: n - 1]), opposite(tails[n - 1 :], n)]
    ones = np.resize(rng.permutation(n if n > 3 else 1), count)
    peers = (n + 1 - ones % 2) // 2
    others, middles = 2 * ((ones // 2 + rng.integers(1, peers)) % peers) + ones % 2, opposite(ones, n)
    demands = rng.integers(1, 10, count).astype(object)
    detours = demands * gamma.numerator // gamma.denominator + 1
    weights = narrowed(np.r_[rng.integers(1, 10, len(tails)), demands, detours, detours])
    names = rng.permutation(n)
    graph = merged(
        n, names[np.r_[tails, ones, ones, others]], names[np.r_[heads, others, middles, middles]], weights
    )
    return from_edges(n, graph.tails, graph.heads, Rationals(graph.weights))


def planted_ising(
    n: int,
    gamma: Fraction | None,
    k: int | None,
    rng: np.random.Generator,
    *,
    degree: float = 10.0,
    frustrated: float = 0.05,
) -> MaxCut:
    """The last vertex becomes the root. Negating random spins gives both signs, and keeps the threshold."""
    cut = planted(n + 1, gamma, k, rng, degree=degree, frustrated=frustrated)
    signs = 1 - 2 * cut.graph.cut(rng.integers(0, 2, cut.size))
    names, weights = Names.numbered(n), Rationals(cut.weights.units * signs, Fraction(2))
    model = replace(cut, names=names, weights=weights, problem="ising", maximize=False)
    tails, heads, terms, _ = model.terms()
    return build(GraphData(names=names, tails=tails, heads=heads, weights=terms), Reading("ising"))


def planted_qubo(
    n: int,
    gamma: Fraction | None,
    k: int | None,
    rng: np.random.Generator,
    *,
    degree: float = 10.0,
    frustrated: float = 0.05,
) -> MaxCut:
    """Each variable's linear term favours its planted value by more than γ times its frustrated couplings."""
    cut, gamma = planted(n, gamma, k, rng, degree=degree, frustrated=frustrated), gamma or Fraction(2)
    chosen, against = rng.integers(0, 2, n), rng.random(len(cut.tails)) < frustrated
    sizes = rng.integers(1, 10, len(cut.tails))
    couplings = np.where((chosen[cut.tails] & chosen[cut.heads]) != against, -sizes, sizes)
    pulls = cut.graph.at_vertices(sizes * against).astype(object) * gamma.numerator // gamma.denominator + 1
    weights = Rationals(narrowed(np.r_[pulls * (1 - 2 * chosen), couplings]))
    tails, heads = (np.r_[np.arange(n), end] for end in (cut.tails, cut.heads))
    return build(GraphData(names=cut.names, tails=tails, heads=heads, weights=weights), Reading("qubo"))


def _weighted(
    n: int, tails: Array, heads: Array, kind: Weights, gamma: Fraction | None, rng: np.random.Generator
) -> MaxCut:
    if gamma is not None:
        raise InputError("this family takes no gamma")
    if kind == "gaussian":
        return from_edges(n, tails, heads, np.rint(1000 * rng.standard_normal(len(tails))))
    return from_edges(n, tails, heads, rng.choice([1] if kind == "unit" else [-1, 1], len(tails)))


def random_graph(
    n: int,
    gamma: Fraction | None,
    k: int | None,
    rng: np.random.Generator,
    *,
    degree: float = 10.0,
    weights: Weights = "unit",
) -> MaxCut:
    """Edges drawn uniformly, without repeats."""
    _check(n, k, degree, 2)
    pairs = n * (n - 1) // 2
    chosen = rng.choice(pairs, min(round(n * degree / 2), pairs), replace=False)
    firsts = np.arange(n) * np.arange(-1, n - 1) // 2
    heads = np.searchsorted(firsts, chosen, "right") - 1
    return _weighted(n, chosen - firsts[heads], heads, weights, gamma, rng)


def torus(
    n: int,
    gamma: Fraction | None,
    k: int | None,
    rng: np.random.Generator,
    *,
    dimensions: int = 2,
    weights: Weights = "gaussian",
) -> MaxCut:
    """A spin glass on the periodic grid whose size is nearest to n."""
    if not 1 <= dimensions <= 6:
        raise InputError("a torus has from 1 to 6 dimensions")
    _check(n, k, 2 * dimensions, 3**dimensions)
    grid = np.arange(round(n ** (1 / dimensions)) ** dimensions).reshape(
        [round(n ** (1 / dimensions))] * dimensions
    )
    heads = np.concatenate([np.roll(grid, 1, axis).ravel() for axis in range(dimensions)])
    return _weighted(grid.size, np.tile(grid.ravel(), dimensions), heads, weights, gamma, rng)
