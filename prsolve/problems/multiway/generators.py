"""Instances whose threshold is known by construction."""

from fractions import Fraction
from itertools import combinations

import numpy as np

from prsolve.core.data import GraphData
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.problems.multiway.from_data import assemble
from prsolve.problems.multiway.instance import FREE, MultiwayCut


def _instance(size: int, k: int, tails: Array, heads: Array, weights: Array) -> MultiwayCut:
    names = Names.numbered(size)
    graph = GraphData(names=names, tails=tails, heads=heads, weights=Rationals.reduced(weights))
    return assemble(graph, names.at(np.arange(k)), np.r_[np.arange(k), np.full(size - k, FREE)])


def planted(
    n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator, *, degree: int = 6
) -> MultiwayCut:
    """k parts whose threshold is exactly γ (2 by default).

    Each part has a tree that carries γ times every vertex's cut weight to its terminal, so γ* ≥ γ. The last
    vertex has one edge to its own part and one, γ times lighter, to another, so γ* ≤ γ.
    """
    gamma, k = gamma or Fraction(2), 3 if k is None else k
    if not 2 <= k < n or degree < 0:
        raise InputError("a planted multiway cut needs 2 ≤ k < n, and a degree of at least 0")
    inner = n - 1
    part = np.arange(inner) % k
    children = np.arange(k, inner)
    parents = rng.integers(0, children // k) * k + part[children]
    tails = rng.integers(0, inner, inner * degree // 2)
    heads = rng.integers(0, inner, len(tails))
    heads = np.where(
        rng.random(len(tails)) < 0.7, np.minimum(heads // k, inner // k - 1) * k + part[tails], heads
    )
    pairs = np.unique(np.sort([tails, heads], axis=0)[:, tails != heads], axis=1)
    tails, heads = pairs[:, ~np.isin(pairs[0] * n + pairs[1], parents * n + children)]
    weights = rng.integers(1, 10, len(tails))

    crossing = part[tails] != part[heads]
    load = np.bincount(np.r_[tails[crossing], heads[crossing]], np.tile(weights[crossing], 2), inner).astype(
        np.int64
    )
    load[inner - 1] += 1
    for child, parent in zip(children[::-1].tolist(), parents[::-1].tolist()):
        load[parent] += load[child]
    top, bottom = gamma.numerator, gamma.denominator
    tree = load[children].astype(object) * top + rng.integers(1, 10, len(children)).astype(object) * bottom
    return _instance(
        n,
        k,
        np.r_[tails, parents, (part[inner - 1] + 1) % k, inner - 1],
        np.r_[heads, children, inner, inner],
        np.concatenate([weights.astype(object) * bottom, tree, np.array([top, bottom], object)]),
    )


def fractional(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> MultiwayCut:
    """A vertex between each two of k terminals, so that the CKR LP does best by splitting them all in half.

    k is the largest that n vertices allow, unless it is given.
    """
    k = int((np.sqrt(8 * n + 1) - 1) // 2) if k is None else k
    if not 3 <= k <= 300 or gamma is not None:
        raise InputError("this family takes no gamma, and needs from 3 to 300 terminals (n from 6)")
    pairs = list(combinations(range(k), 2))
    vertex = {pair: k + position for position, pair in enumerate(pairs)}
    edges = [(terminal, vertex[pair], 2 * (k - 2)) for pair in pairs for terminal in pair]
    for triple in combinations(range(k), 3):
        edges += [(vertex[one], vertex[other], 1) for one, other in combinations(combinations(triple, 2), 2)]
    tails, heads, weights = np.array(edges).T
    return _instance(k + len(pairs), k, tails, heads, weights)
