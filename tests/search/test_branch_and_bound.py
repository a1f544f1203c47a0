"""The driver and the walk on a problem that neither knows: the cheapest items that reach a weight."""

import math
import time
from itertools import product

import numpy as np
import pytest

from prsolve.check.checker import Fields
from prsolve.check.tree import TreeRule
from prsolve.core.budget import Budget
from prsolve.search.branch_and_bound import BranchAndBound, Node, Stop

SIZE = 8


def bound_of(items, taken):
    costs, weights, wanted = items
    reachable = weights[: len(taken)] @ taken + weights[len(taken) :].sum() >= wanted
    return int(costs[: len(taken)] @ taken) if reachable else math.inf


def optimum_of(items):
    return min(bound_of(items, taken) for taken in product((0, 1), repeat=SIZE))


def items_of(seed):
    rng = np.random.default_rng(seed)
    return *rng.integers(1, 20, (2, SIZE)), rng.integers(10, 110)


class Search(BranchAndBound):
    def __init__(self, items, order, eager):
        self.items, self.order, self.eager, self.found = items, order, eager, [math.inf]
        super().__init__(Node((), None, bound_of(items, ()) if eager else 0))

    @property
    def cutoff(self):
        return min(self.found)

    def relax(self, node, budget):
        with self.side_by_side():
            time.sleep(0)
            node.bound = bound_of(self.items, node.case)
        if len(node.case) == SIZE:
            self.found.append(node.bound)

    def branch(self, node):
        node.branch = (len(node.case),)
        return [
            Node((*node.case, side), None, node.bound, preferred=side and self.order == "plunging")
            for side in (0, 1)
        ]


class Rule(TreeRule):
    max_depth = SIZE

    def __init__(self, items):
        self.items = items

    def child(self, case, node, side):
        assert node.integers("branch", (1,)) == len(case)
        return (*case, side)

    def bound(self, case, leaf):
        return None if (bound := bound_of(self.items, case)) == math.inf else bound


def checked(search):
    proof = Fields({"nodes": search.proof_nodes(lambda reason, is_leaf: [])})
    return min(Rule(search.items).leaf_bounds(proof, ()), default=math.inf)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("eager", [False, True])
@pytest.mark.parametrize("order", ["depth-first", "best-first", "plunging"])
def test_the_tree_proves_the_bound_at_any_time_and_the_optimum_in_the_end(order, eager, threads):
    optima = []
    for seed in range(12):
        search, optimum = Search(items_of(seed), order, eager), optimum_of(items_of(seed))
        for limit in (2, 9, 30, math.inf):
            search.search(Budget(), limit, threads)
            assert search.nodes <= limit and search.lower_bound <= checked(search) <= optimum
        assert search.complete and search.cutoff == search.lower_bound == optimum
        optima.append(optimum)
    assert min(optima) < max(optima) == math.inf


def test_a_stopped_search_keeps_its_node_open_and_can_go_on():
    class Stopping(Search):
        def relax(self, node, budget):
            if self.nodes == 5:
                raise Stop
            super().relax(node, budget)

    search = Stopping(items_of(2), "depth-first", False)
    search.search(Budget(0))
    assert search.nodes == 0
    search.search(Budget())
    assert search.nodes == 5 and not search.complete
    search.search(Budget())
    assert checked(search) == optimum_of(search.items) < math.inf
