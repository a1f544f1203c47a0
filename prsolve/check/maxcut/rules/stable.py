"""`stable`: some `pairs` of classes stay together, since each solution that parts one always loses to another.

The proof concerns an independent `region`, in which sets can flip whatever happens outside. In its first form, each
pair gets an edge of weight `bonus` in the worst scenario of S. If no cut then reaches the bonus, one that parts a
pair loses to S. In the second, a tree divides the solutions that part a single pair, and each leaf names the flips
that they all lose `against`. Dominant edges are joined before and after.
"""

from dataclasses import dataclass

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.maxcut.bound_proof import cut_bound
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.contraction import Contraction, with_bonus
from prsolve.check.maxcut.graph import contracted, tied
from prsolve.check.maxcut.leaf import Meter, whole
from prsolve.check.maxcut.tree import TieTree
from prsolve.core.numbers import Array


def check(checker: MaxCutChecker, evidence: Fields) -> Facts:
    checker.asked_scenarios()
    contraction = checker.contraction
    if "pairs" in evidence:
        region = evidence.indices("region", (None,), contraction.size)
        require(
            len(region) and contraction.is_independent(region), "the region is not independent of the rest"
        )
        ones, others = evidence.indices("pairs", (1 if "nodes" in evidence else None, 2), len(region)).T
        graph = contraction.corner(region, np.zeros(len(region), np.int64))
        if "nodes" in evidence:
            tree = _DominanceTree(graph, Meter(), contraction, region)
            tree.leaf_bounds(evidence, tied(2 * np.arange(len(region)), ones[0], others[0], 1))
        else:
            bonus = whole(evidence, "bonus", graph.total + 1)
            rewarded = with_bonus(graph, ones, others, np.full(len(ones), bonus, object))
            require(cut_bound(rewarded, evidence, Meter()) < bonus, "a set that parts a pair may gain")
        checker.contraction = contraction = contraction.tied(region[ones], region[others]).closed()
    items = checker.instance.items(checker.sides)
    return Facts(stable=contraction.classes[items.tails] == contraction.classes[items.heads])


@dataclass
class _DominanceTree(TieTree):
    contraction: Contraction
    region: Array

    def bound(self, literals: Array, leaf: Fields) -> int:
        winner = leaf.indices("against", (len(self.region),), 2)
        worst = self.contraction.corner(self.region, winner)
        case, constant = contracted(literals, worst.tails, worst.heads, worst.weights)
        lead = worst.value(winner) - constant - cut_bound(case, leaf, self.meter)
        require(lead > 0, "a solution that parts the pair may not lose")
        return lead
