"""A decision diagram of tours, and the removal of tours that others dominate.

A path picks one arc from each layer, and is a tour. A tour x is *dominated* by y if what only x has is longer at the
bottom of its ranges than what only y has at the top. Then x is optimal in no scenario.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array

FAR = 2**59
"""Beyond the weight of any path, and small enough to be added to itself."""


class Layer(NamedTuple):
    """Arcs between the nodes of two levels, which are numbered from 0 on each."""

    sources: Array
    targets: Array
    choices: Array
    """For each arc, a row of `edges`."""
    edges: Array
    """Rows of two edges. The position after the last edge stands for none, and costs 0."""

    def costs(self, costs: Array) -> Array:
        """For each row of `edges`."""
        return costs[self.edges[:, 0]] + costs[self.edges[:, 1]]

    def with_arcs(self, arcs: Array) -> "Layer":
        return Layer(self.sources[arcs], self.targets[arcs], self.choices[arcs], self.edges)

    @property
    def turned(self) -> "Layer":
        return Layer(self.targets, self.sources, self.choices, self.edges)


def distances(layers: Sequence[Layer], costs: Array) -> list[Array]:
    """For each level, the least cost from the start to each node. Every node must have an arc into it."""
    found = [np.zeros(1, np.int64)]
    for layer in layers:
        found.append(np.full(layer.targets.max() + 1, 15 * FAR))
        np.minimum.at(found[-1], layer.targets, found[-2][layer.sources] + layer.costs(costs)[layer.choices])
    return found


def lightest_path(layers: Sequence[Layer], weights: Array) -> Array | None:
    """The edges of the lightest tour of a sweep, if it has any."""
    if not len(layers[-1].sources):
        return None
    costs, node, edges = np.r_[weights, 0], 0, []
    for layer, before in zip(layers[::-1], distances(layers, costs)[-2::-1]):
        arcs = np.flatnonzero(layer.targets == node)
        arc = arcs[(before[layer.sources[arcs]] + layer.costs(costs)[layer.choices[arcs]]).argmin()]
        node = layer.sources[arc]
        edges += layer.edges[layer.choices[arc]].tolist()
    return np.array([edge for edge in edges if edge < len(weights)])


def _connected(layers: Sequence[Layer]) -> list[Layer]:
    """Only the arcs that can be reached from the first level, with the nodes numbered anew."""
    kept, numbers = [], np.zeros(1, np.int32)
    for layer in layers:
        sources = np.r_[numbers, np.int32(-1)][np.minimum(layer.sources, len(numbers))]
        layer = layer._replace(sources=sources).with_arcs(sources >= 0)
        reached = np.bincount(layer.targets) > 0
        numbers = np.where(reached, np.cumsum(reached, dtype=np.int32) - 1, np.int32(-1))
        kept.append(layer._replace(targets=numbers[layer.targets]))
    return kept


def _turned(layers: Sequence[Layer]) -> list[Layer]:
    return [layer.turned for layer in reversed(layers)]


@dataclass(frozen=True, eq=False)
class Diagram:
    """Every arc is on a path. Each array of weights has an entry per edge, and then a 0."""

    layers: list[Layer]
    tails: Array
    heads: Array
    low: Array
    high: Array
    weights: Array
    target: int
    """Every possible optimum weighs less."""

    def only(self, kept: Sequence[Array]) -> "Diagram":
        """With the arcs that a mask per layer keeps."""
        return self.on([layer.with_arcs(arcs) for layer, arcs in zip(self.layers, kept)])

    def on(self, layers: Sequence[Layer]) -> "Diagram":
        return replace(self, layers=_turned(_connected(_turned(_connected(layers)))))

    @cached_property
    def arcs(self) -> int:
        return sum(len(layer.sources) for layer in self.layers)

    @cached_property
    def lightest(self) -> list[Array]:
        """For each arc, the weight of the lightest tour through it."""
        before = distances(self.layers, self.weights)
        after = distances(_turned(self.layers), self.weights)[::-1]
        return [
            before[level][layer.sources]
            + layer.costs(self.weights)[layer.choices]
            + after[level + 1][layer.targets]
            for level, layer in enumerate(self.layers)
        ]

    def below(self, limit: int) -> "Diagram":
        return self.only([weights < limit for weights in self.lightest]) if self.arcs else self

    def without(self, edge: int) -> "Diagram":
        return self.only([(layer.edges != edge).all(axis=1)[layer.choices] for layer in self.layers]).below(
            self.target
        )

    def always(self) -> Array:
        """The edges that every tour has. An edge belongs to one layer."""
        found = np.zeros(len(self.weights), bool)
        for layer in self.layers:
            rows = layer.edges[np.bincount(layer.choices, minlength=len(layer.edges)) > 0]
            for edge in rows[0]:
                found[edge] = (rows == edge).any(axis=1).all()
        return found[:-1]

    def lighter_part(self, against: "Diagram", work: int) -> "Diagram":
        """As many of the lightest tours as can be compared with another diagram, in this many pairs of arcs."""
        weights = np.concatenate(self.lightest)
        theirs, ours = ([len(layer.sources) for layer in each.layers] for each in (against, self))
        pairs = np.repeat(theirs, ours)
        order = np.argsort(weights, kind="stable")
        count = int(np.searchsorted(np.cumsum(pairs[order]), work))
        return self if count == len(order) else self.below(int(weights[order[count]]))

    def undominated(self, rivals: "Diagram") -> "Diagram":
        """Without the arcs all of whose tours are dominated by tours of the other diagram."""
        if not self.arcs or not rivals.arcs:
            return self
        ahead, behind = (self.layers, rivals.layers), (_turned(self.layers), _turned(rivals.layers))
        alive = [np.ones(len(layer.sources), bool) for layer in self.layers]
        leads = list(self._leads(*ahead, alive, None))
        leads = list(self._leads(*behind, alive[::-1], leads))
        for _ in self._leads(*ahead, alive, leads):
            pass
        return self.only(alive).below(self.target)

    def _leads(
        self, own: Sequence[Layer], other: Sequence[Layer], alive: list[Array], opposite: list[Array] | None
    ) -> Iterator[Array]:
        """For each level, a matrix over our nodes u and the rivals' nodes v.

        For every path x of live arcs to u, some path y to v has high(y but not x) - low(x but not y) ≤ [u, v].
        With the same from the other end, an arc dies if that sum is negative for some v.
        """
        lead, widths = np.zeros((1, 1), np.int64), self.high - self.low
        opposite = opposite and opposite[:-1]
        for ours, theirs, live in zip(own, other, alive):
            yield lead
            arcs = np.flatnonzero(live)
            (choices, mine), (others, yours) = (
                np.unique(each, return_inverse=True) for each in (ours.choices[arcs], theirs.choices)
            )
            table = theirs.costs(self.high)[others, None] - ours.costs(self.low)[choices]
            for edges in ours.edges[choices].T:
                table -= (theirs.edges[others, :, None] == edges).any(axis=1) * widths[edges]
            pairs = np.ascontiguousarray(lead[ours.sources[arcs]].T)[theirs.sources]
            pairs += table.take(mine, axis=1)[yours]
            best = _folded(np.minimum, pairs, theirs.targets, theirs.targets.max() + 1, FAR).T
            if opposite is not None:
                dead = (best + opposite.pop()[ours.targets[arcs]]).min(axis=1) < 0
                live[arcs[dead]] = False
                arcs, best = arcs[~dead], best[~dead]
            lead = _folded(np.maximum, best, ours.targets[arcs], ours.targets.max() + 1, -FAR)
            np.maximum(lead, -FAR, out=lead)
        yield lead

    def shortest(self, costs: Array) -> int:
        return int(distances(self.layers, costs)[-1][0])


def _folded(fold: np.ufunc, rows: Array, groups: Array, count: int, empty: int) -> Array:
    """The fold of each group's rows. `reduceat` is far slower on short groups."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups, minlength=count)
    starts, found = np.cumsum(sizes) - sizes, np.full((count, rows.shape[1]), empty)
    for rank in range(sizes.max(initial=0)):
        deep = np.flatnonzero(sizes > rank)
        taken = rows[order[starts[deep] + rank]]
        found[deep] = fold(found[deep], taken) if rank else taken
    return found
