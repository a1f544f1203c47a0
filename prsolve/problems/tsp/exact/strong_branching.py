"""Choosing among edges and sets by a few pivots on each side of each (Applegate, Bixby, Chvátal and Cook)."""

from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.problems.tsp.exact.cutting_planes import Case, is_fractional
from prsolve.problems.tsp.relaxations.cut_codes import HANDLE
from prsolve.problems.tsp.relaxations.shrinking import Support
from prsolve.problems.tsp.relaxations.tour_lp import TourLp
from prsolve.search.branch_and_bound import Stop

_EDGES = 10
_SETS = 16
_CUTS_SEARCHED = 60
_NEAR_ODD = 0.4
_ROUNDS = (12, 5), (60, 1)
"""The pivots for each side, and how many candidates are kept."""


class Split(NamedTuple):
    branch: tuple[int, ...]
    """Two cities, or the number of a cut."""
    cases: list[Case]
    easier: int
    """The side that raises the LP less."""


def _odd_sets(lp: TourLp, support: Support, duals: Array) -> Array:
    """Sets whose border has about the value 3, from the pool and from the cuts with the largest duals."""
    pool, sets = lp.cuts, [np.empty((0, lp.size), bool)]
    for cut in lp.rows[np.argsort(-duals)[:_CUTS_SEARCHED]].tolist():
        if cut >= 0 and pool.dominoes[cut]:
            sets.append(pool[cut] > 0)
    parts = np.concatenate(sets)
    values = (parts[:, support.tails] ^ parts[:, support.heads]) @ support.values
    parts = parts[(np.abs(values - 3) < _NEAR_ODD) & (parts.sum(axis=1) > 2)][: _SETS * 3 // 4]
    known = np.flatnonzero(pool.dominoes == 0)
    misses = np.abs(pool.violations(support, known) + 1)
    known, misses = known[misses < _NEAR_ODD], misses[misses < _NEAR_ODD]
    known = known[np.argsort(misses - 0.1 * np.log([pool[each].sum() for each in known.tolist()]))]
    return np.array(
        list(dict.fromkeys([*pool.add(parts * HANDLE).tolist(), *known.tolist()]))[:_SETS], np.int64
    )


def best_split(case: Case, cutoff: float, budget: Budget) -> Split | None:
    lp, solution = case.lp, case.lp.solve(budget)
    if solution.values is None or solution.duals is None:
        raise Stop
    values, costs = solution.values, lp.costs
    columns = np.flatnonzero(is_fractional(values))
    misses = np.abs(values - 0.5) - 0.1 * costs / (costs + np.median(costs) + 1)
    columns = columns[np.argsort(misses[columns])[:_EDGES]].tolist()
    lp.activate(cuts := _odd_sets(lp, lp.support(values), solution.duals[lp.size :]))
    branches = [(int(lp.tails[each]), int(lp.heads[each])) for each in columns] + [
        (each,) for each in cuts.tolist()
    ]
    gaps = [(each, 0.0, 1.0) for each in columns] + list(map(lp.gap_of, cuts.tolist()))
    room, chosen = max(cutoff - solution.objective, 1e-6), np.arange(len(gaps))
    if not gaps:
        return None
    for pivots, kept in _ROUNDS:
        rises = lp.engine.probe([gaps[each] for each in chosen], pivots, cutoff) - solution.objective
        best = np.argsort(-np.clip(rises, 1e-3 * room, room).prod(axis=1), kind="stable")[:kept]
        chosen, rises = chosen[best], rises[best]
    branch, cases = branches[chosen[0]], [Case(lp.copy(), rng, path=case.path) for rng in case.rng.spawn(2)]
    for side, child in enumerate(cases):
        if len(branch) == 2:
            child.path += ((branch[0], branch[1], side),)
        else:
            child.lp.borders = {**lp.borders, branch[0]: bool(side)}
            child.lp.engine.split(*gaps[int(chosen[0])], side)
    return Split(branch, cases, int(rises[0].argmin()))
