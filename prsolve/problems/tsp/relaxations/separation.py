"""A round of cuts for the LP: those that it has had before, subtours, and domino-parity inequalities."""

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import adjacency
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.cut_codes import coefficient
from prsolve.problems.tsp.relaxations.domino_parity import DominoSearch
from prsolve.problems.tsp.relaxations.shrinking import Support, clustered_order, shrunk
from prsolve.problems.tsp.relaxations.subtours import subtours
from prsolve.problems.tsp.relaxations.tightening import tighten
from prsolve.problems.tsp.relaxations.tour_lp import TourLp
import os
P=lambda k,d: float(os.environ.get(k,d))
_MIN_VIOLATION = 0.005
_NEARLY_VIOLATED = P("NEAR",0.3)
_MAX_OVERLAP = P("OVER",2.0)
_SCANNED_PER_CITY = 3


def separate(lp: TourLp, support: Support, effort: int, rng: np.random.Generator, tour: Array | None = None) -> int:
    """Add cuts that the solution violates, and return how many. Without effort, only subtours are new.

    The best cuts are mostly tight for a good tour, so its intervals are tried as the parts of dominoes.
    """
    pool, most = lp.cuts, int(20 + lp.size * P("MOST",0.15))
    recent = np.arange(max(len(pool) - _SCANNED_PER_CITY * lp.size - 500, 0), len(pool))
    lacking = pool.violations(support, recent)
    violated = np.flatnonzero(lacking > _MIN_VIOLATION)
    light = pool.add(subtours(support, rng, int(P('SP',1))))
    chosen = [light, recent[violated[np.argsort(-lacking[violated])[: int(most *P("POOL",0.3))]]]]
    depth = None
    if effort:
        small, group = shrunk(support)
        graph = adjacency(*small[:3])
        search = DominoSearch(small, graph)
        if search.is_connected and small.size >= 6:
            orders = [clustered_order(small, graph, rng) for _ in range(int(effort*P("ORD",2)))]
            if tour is not None:
                orders.append(np.argsort(np.unique(group[tour], return_index=True)[1]))
            codes, dominoes = search.cuts(np.array(orders[::-1]), int(P("PASS",2) * effort), most//2, rng)
            near = recent[(lacking > -_NEARLY_VIOLATED) & (pool.dominoes[recent] > 0)]
            near, vertices = rng.permutation(near)[: int(effort * most*P("TIGHT",0.5))], np.full(lp.size, -1)
            cities = rng.permutation(lp.size)
            vertices[cities[np.unique(group[cities], return_index=True)[1]]] = np.arange(small.size)
            codes = np.concatenate([codes, pool.projected(near, vertices, small.size)])
            dominoes = np.concatenate([dominoes, pool.dominoes[near]])
            violations = tighten(graph, small.values, codes, dominoes, rng)
            ranking = np.argsort(-violations / dominoes**P("EXP",0.5))
            ranking = ranking[violations[ranking] > _MIN_VIOLATION]
            count = _keep_diverse(small, codes, ranking, *np.zeros((2, len(small.values))))
            lp.stats=(small.size,len(light),len(violated),len(codes)-len(near),len(near),len(ranking),count,dominoes[ranking[:count]].mean() if count else 0,violations[ranking[:count]].mean() if count else 0)
            depth = violations[ranking[:count]].sum() / (count + 1)
            chosen.append(pool.add(codes[ranking[: min(count, most)]][:, group]))
    return lp.activate(np.concatenate(chosen)), depth


@kernel(_nrt=False)
def _keep_diverse(support: Support, codes: Array, ranking: Array, uses: Array, shares: Array) -> int:
    """Move to the front the cuts whose fractional edges few earlier ones have, and return how many."""
    kept, last = 0, -1.0
    for row in ranking:
        total = overlap = signature = 0.0
        for edge in range(len(uses)):
            count, value = coefficient(codes[row, support.tails[edge]] ^ codes[row, support.heads[edge]]), support.values[edge]
            shares[edge] = count * value * (1 - value) > 1e-6
            total, overlap, signature = total + shares[edge], overlap + shares[edge] * uses[edge], signature + count * edge
        if overlap <= _MAX_OVERLAP * total and signature != last:
            ranking[kept], kept, last = row, kept + 1, signature
            for edge in range(len(uses)):
                uses[edge] += shares[edge]
    return kept
