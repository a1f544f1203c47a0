"""A round of cuts for the LP: those that it has had before, subtours, and domino-parity inequalities."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.cut_codes import coefficient
from prsolve.problems.tsp.relaxations.cut_pool import CutPool
from prsolve.problems.tsp.relaxations.domino_parity import DominoSearch
from prsolve.problems.tsp.relaxations.shrinking import Support, clustered_order, shrunk
from prsolve.problems.tsp.relaxations.subtours import subtours
from prsolve.problems.tsp.relaxations.tightening import tighten
from prsolve.problems.tsp.relaxations.tour_lp import TourLp

_MIN_VIOLATION = 0.005
_NEARLY_VIOLATED = 0.3
_MAX_OVERLAP = 3.0
_SCANNED_PER_CITY = 3


class Round(NamedTuple):
    added: int
    depth: float | None
    """About the mean violation of the new domino-parity cuts, if they were sought."""


def separate(
    lp: TourLp, support: Support, effort: int, rng: np.random.Generator, guide: Array | None = None
) -> Round:
    """Add cuts that the solution violates. Without effort, only subtours are new.

    The best cuts are mostly tight for a good tour, so the guide's intervals are tried as the parts of dominoes.
    """
    pool, most, depth = lp.cuts, 20 + lp.size // 4, None
    recent = np.arange(len(pool))[-_SCANNED_PER_CITY * lp.size - 500 :]
    lacking = pool.violations(support, recent)
    violated = np.argsort(-lacking)[: min(np.count_nonzero(lacking > _MIN_VIOLATION), most // 3)]
    chosen = [recent[violated], pool.add(subtours(support, rng, 1))]
    near = recent[(lacking > -_NEARLY_VIOLATED) & (pool.dominoes[recent] > 0)]
    if effort and (found := _domino_parity(support, pool, near, effort, most, rng, guide)):
        chosen.append(pool.add(found[0]))
        depth = found[1].sum() / (len(found[1]) + 1)
    return Round(lp.activate(np.concatenate(chosen)), depth)


def _domino_parity(
    support: Support,
    pool: CutPool,
    near: Array,
    effort: int,
    most: int,
    rng: np.random.Generator,
    guide: Array | None,
) -> tuple[Array, Array] | None:
    """Codes and violations, of new cuts and of those made from the `near` ones. None if the support falls apart."""
    small, group = shrunk(support)
    graph = adjacency(*small[:3])
    search = DominoSearch(small, graph)
    if not search.is_connected or small.size < 6:
        return None
    orders = [np.argsort(np.unique(group[guide], return_index=True)[1])] if guide is not None else []
    orders += [clustered_order(small, graph, rng) for _ in range(2 * effort)]
    codes, dominoes = search.cuts(np.array(orders), 2 * effort, most // 2, rng)
    near = rng.permutation(near)[: effort * most // 2]
    cities = rng.permutation(len(group))
    vertices = 0 * group - 1
    vertices[cities[np.unique(group[cities], return_index=True)[1]]] = np.arange(small.size)
    codes = np.concatenate([codes, pool.projected(near, vertices, small.size)])
    dominoes = np.append(dominoes, pool.dominoes[near])
    violations = tighten(graph, small.values, codes, dominoes, rng)
    ranking = np.argsort(-violations / np.sqrt(dominoes))
    ranking = ranking[violations[ranking] > _MIN_VIOLATION]
    best = ranking[: min(_keep_diverse(small, codes, ranking, *np.zeros((2, len(small.values)))), most)]
    return codes[best].take(group, axis=1), violations[best]


@kernel
def _keep_diverse(support: Support, codes: Array, ranking: Array, uses: Array, shares: Array) -> int:
    """Move to the front the cuts whose fractional edges few earlier ones have, and return how many."""
    kept, last = 0, -1.0
    for row in ranking:
        total = overlap = signature = 0.0
        for edge in range(len(uses)):
            count = coefficient(codes[row, support.tails[edge]] ^ codes[row, support.heads[edge]])
            value = support.values[edge]
            shares[edge] = count * value * (1 - value) > 1e-6
            total = total + shares[edge]
            overlap = overlap + shares[edge] * uses[edge]
            signature = signature + count * edge
        if overlap <= _MAX_OVERLAP * total and signature != last:
            ranking[kept], kept, last = row, kept + 1, signature
            for edge in range(len(uses)):
                uses[edge] += shares[edge]
    return kept
