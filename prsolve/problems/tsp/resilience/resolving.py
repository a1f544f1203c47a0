"""One LP, kept from draw to draw with its basis and its cuts, over the edges that a possible optimum can have."""

import math

import numpy as np

from prsolve.check.tsp.public import Priced
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.problems.tsp.relaxations.separation import separate
from prsolve.problems.tsp.relaxations.tour_lp import TourLp, tour_in
from prsolve.search.branch_and_bound import BranchAndBound, Node, Stop

_CUT_ROUNDS = 2
_MAX_REMEMBERED = 500
_Node = Node[dict[int, bool], None]


class KeptLp:
    def __init__(self, priced: Priced) -> None:
        self.edges = edges = priced.edges
        self.lp = TourLp(edges.size, edges.tails, edges.heads, np.zeros(len(edges.keys)), edges.forced)
        self.lp.add_cuts(priced.cuts)
        self.rng = np.random.default_rng(0)
        self.optima: dict[bytes, Array] = {}
        """The edges of earlier answers, the best of which starts the next search."""

    def shortest(self, costs: Array, budget: Budget) -> tuple[Array | None, bool]:
        """A mask of the edges, and whether the search ran to its end."""
        self.lp.set_costs(costs * (2.0**14 / max(costs[costs <= np.median(costs)].mean(), 1)))
        search = _Search(self, min(self.optima.values(), key=lambda used: costs[used].sum(), default=None))
        search.search(budget)
        if search.best is not None and len(self.optima) < _MAX_REMEMBERED:
            self.optima[search.best.tobytes()] = search.best
        return search.best, search.complete


class _Search(BranchAndBound[dict[int, bool], None]):
    """It trusts the LP's values, and keeps no proof."""

    order = "plunging"

    def __init__(self, kept: KeptLp, best: Array | None) -> None:
        self.kept, self.best = kept, best
        super().__init__(Node({}, None))

    @property
    def cutoff(self) -> float:
        return math.inf if self.best is None else self.kept.lp.costs[self.best].sum() * (1 - 1e-10)

    def relax(self, node: _Node, budget: Budget) -> None:
        lp, low, rounds = self.kept.lp, self.kept.edges.forced.copy(), 0
        high = np.ones(len(low), bool)
        low[list(node.case)] = high[list(node.case)] = list(node.case.values())
        lp.restrict(low, high)
        while (solution := lp.solve(budget, self.cutoff)).status != "stopped":
            node.bound = max(node.bound, solution.bound)
            if node.bound >= self.cutoff or solution.values is None:
                return
            self._values, support = solution.values, lp.support(solution.values)
            if tour_in(support) is not None:
                self.best, node.bound = solution.values > 0.5, math.inf
                return
            lp.retire()
            rounds += bool((np.abs(support.values - 0.5) < 0.499).any())
            if not separate(lp, support, int(0 < rounds <= _CUT_ROUNDS), self.kept.rng).added:
                return
            if rounds > 3 * _CUT_ROUNDS and (np.abs(support.values - 0.5) < 0.499).any():
                return
        raise Stop

    def branch(self, node: _Node) -> list[_Node]:
        edge = int((np.minimum(self._values, 1 - self._values) * (self.kept.lp.costs + 2**14)).argmax())
        if edge in node.case or not 1e-6 < self._values[edge] < 1 - 1e-6:
            return []
        return [Node({**node.case, edge: used}, None, node.bound, preferred=used) for used in (False, True)]
