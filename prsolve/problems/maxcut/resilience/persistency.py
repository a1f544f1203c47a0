"""Proving that pairs of vertices stay together, block by block.

Whatever a set gains in the worst scenario of S could pay for parting a pair elsewhere. So a pair is safe once parting
it loses more than the best set of its block gains, which one solve shows for many pairs. The others get a tree each.
Every success contracts the graph, and may split the block.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prsolve.check.maxcut.public import Contraction, Graph, MaxCutChecker, with_bonus
from prsolve.core.graph import components, grouped
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.exact.reduction import block_labels
from prsolve.problems.maxcut.resilience.dominance import DominanceSearch, below
from prsolve.problems.maxcut.resilience.droplets import OpenPairs, with_droplets

_POOL = 1000

Step = Evidence | Array
"""A proof, or a solution that stood in the way of one and may be a possible optimum."""


@dataclass
class _Region:
    contraction: Contraction
    classes: Array

    @cached_property
    def graph(self) -> Graph:
        return self.contraction.corner(self.classes, np.zeros(len(self.classes), np.int8))

    @cached_property
    def members(self) -> Array:
        """A vertex of each class."""
        return np.unique(self.contraction.classes, return_index=True)[1][self.classes]

    @cached_property
    def _position(self) -> Array:
        position = np.full(self.contraction.size, -1)
        position[self.classes] = np.arange(len(self.classes))
        return position

    def pairs(self, ones: Array, others: Array) -> Array:
        """Of some pairs of classes, a row for each that lies inside. Those that are hardest to part come first."""
        ends, graph = np.sort([self._position[ones], self._position[others]], axis=0), self.graph
        keys = np.unique((ends[0] * graph.size + ends[1])[ends[0] >= 0])
        own, edges = np.zeros(len(keys)), graph.tails * graph.size + graph.heads
        own[np.isin(keys, edges)] = graph.weights[np.isin(edges, keys)]
        pairs = np.column_stack(np.divmod(keys, graph.size))
        return pairs[
            np.argsort(own + graph.at_vertices(graph.weights.astype(np.float64))[pairs].max(axis=1) / 2)
        ]

    def flipped(self, flips: Array) -> Array:
        """For each vertex, whether it moves with the classes that flip."""
        whole = self.contraction
        outer = (self._position[whole.tails] < 0) | (self._position[whole.heads] < 0)
        hanging = components(whole.size, whole.tails[outer], whole.heads[outer])
        moves = np.zeros(whole.size, np.int8)
        moves[hanging[self.classes]] = flips
        return moves[hanging][whole.classes]

    def evidence(self, pairs: Array, proof: Evidence) -> Evidence:
        return {"kind": "stable", "region": self.classes, "pairs": pairs, **proof}


def _affordable(pairs: Array, cuts: list[Array], gains: list[int], bonus: int, most: int) -> Array:
    """The first pairs, leaving out those with which one of the cuts would gain a whole bonus."""
    table, chosen = np.array(cuts).T, list[Array]()
    room = np.array([min((bonus - 1 - gain) // bonus, most) for gain in gains])
    for pair in pairs:
        if len(chosen) < most and (left := room - (table[pair[0]] != table[pair[1]])).min() >= 0:
            room = left
            chosen.append(pair)
    return np.array(chosen)


def _variants(graph: Graph, best: Array, cut: Array, pairs: Array) -> Iterator[Array]:
    """The best cut with each droplet of another that parts a pair, and with all those that gain."""
    differs = best != cut
    border = graph.cut(differs)
    pieces = components(graph.size, graph.tails[~border], graph.heads[~border])
    ends, sizes = pieces[pairs[differs[pairs[:, 0]] != differs[pairs[:, 1]]]], np.bincount(pieces)
    for piece in np.unique(np.where(sizes[ends[:, 0]] < sizes[ends[:, 1]], ends[:, 0], ends[:, 1])):
        yield best ^ (pieces == piece)
    yield with_droplets(graph, best, cut)


class Persistency:
    """Each proof must be checked before the next step is asked for, which goes on from the checker's contraction."""

    def __init__(self, checker: MaxCutChecker, open_pairs: OpenPairs) -> None:
        self.checker, self.open_pairs = checker, open_pairs
        self._seen: list[Array] = []
        """Sets of vertices that stood in the way of some proof."""
        self._batch_size = 8.0
        self._failed_at: dict[tuple[int, ...], int] = {}
        """For pairs of vertices, the size at which their tree was given up."""

    def steps(self, effort: int, run: Run) -> Iterator[Step]:
        contraction = None
        while contraction is not self.checker.contraction and not run.budget.expired:
            contraction = self.checker.contraction
            for step in self._attempts(contraction, 4**effort + 2 if effort else 0, run):
                yield step
                if isinstance(step, dict):
                    break

    def _attempts(self, contraction: Contraction, max_nodes: int, run: Run) -> Iterator[Step]:
        regions = [_Region(contraction, classes) for classes in self._blocks(contraction)]
        for region in regions:
            yield from () if run.budget.expired else self._batch(region, run)
        for region in regions if max_nodes else ():
            yield from () if run.budget.expired else self._trees(region, max_nodes, run)

    def _blocks(self, contraction: Contraction) -> list[Array]:
        """Those with an open pair, the smallest first."""
        if self.checker.instance.has_fields:
            return [np.arange(contraction.size)]
        graph = Graph(contraction.size, contraction.tails, contraction.heads, contraction.gains[1])
        (labels, count), ends = block_labels(graph), np.sort(self.open_pairs(), axis=0)
        wanted = np.isin(graph.tails * graph.size + graph.heads, ends[0] * graph.size + ends[1])
        return sorted(
            (graph.part(edges)[1] for edges in grouped(labels, count) if wanted[edges].any()), key=len
        )

    def _pairs(self, region: _Region) -> Array:
        """Variables must end up tied to the root, but neighbours can be tied to each other on the way."""
        ones, others = self.open_pairs()
        if self.checker.instance.has_fields:
            graph = region.graph
            strong = np.argsort(graph.weights)[: graph.size]
            strong = strong[np.isin(graph.tails[strong], ones) & np.isin(graph.heads[strong], ones)]
            ones, others = np.r_[ones, graph.tails[strong]], np.r_[others, graph.heads[strong]]
        return region.pairs(ones, others)

    def _batch(self, region: _Region, run: Run) -> Iterator[Step]:
        graph, pairs = region.graph, self._pairs(region)
        cuts = [np.zeros(graph.size, np.int8), *(each[region.members] for each in self._seen[-_POOL:])]
        gains = list(map(graph.value, cuts))
        while not run.budget.expired:
            best, bonus = cuts[int(np.argmax(gains))], max(gains) + 1
            if not len(batch := _affordable(pairs, cuts, gains, bonus, int(self._batch_size))):
                return
            rewarded = with_bonus(graph, batch[:, 0], batch[:, 1], np.full(len(batch), bonus, object))
            proof, cut = below(rewarded, best, bonus, run)
            if proof is not None:
                self._batch_size = 1.5 * len(batch) + 1
                yield region.evidence(batch, {"bonus": bonus, **proof})
                return
            if rewarded.value(cut) < bonus:  # out of time
                self._batch_size = len(batch) // 2 or 1
                pairs = pairs[(pairs != batch[0]).any(axis=1) | (len(batch) > 1)]
                continue
            self._batch_size = max(0.85 * self._batch_size, 1)
            for each in (cut, *_variants(Coarse.of(graph).graph, best, cut, batch)):
                cuts.append(each)
                gains.append(graph.value(each))
                self._seen.append(region.flipped(each))
            if graph.value(cut) >= 0:
                yield region.flipped(cut) ^ self.checker.sides

    def _trees(self, region: _Region, max_nodes: int, run: Run) -> Iterator[Step]:
        search, pairs = DominanceSearch(region.contraction, region.classes), self._pairs(region)
        while len(pairs) and not run.budget.expired:
            pair, pairs = pairs[0], pairs[1:]
            if self._failed_at.get(key := tuple(region.members[pair].tolist()), 0) >= max_nodes:
                continue
            nodes, unbeaten = search.tree(pair[0], pair[1], max_nodes, run)
            if nodes is not None:
                yield region.evidence(pair[None], {"nodes": nodes})
                return
            self._failed_at[key] = 0 if run.budget.expired else max_nodes
            if unbeaten is not None:
                pairs = pairs[unbeaten[pairs[:, 0]] == unbeaten[pairs[:, 1]]]
                yield region.flipped(unbeaten) ^ self.checker.sides
