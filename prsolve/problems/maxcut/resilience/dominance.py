"""A tree whose leaves each name one solution that beats all those in their case, under any weights."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from prsolve.check.maxcut.public import Contraction, Graph, contracted, tied
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.exact.block import Plan
from prsolve.problems.maxcut.exact.engine import optimise
from prsolve.problems.maxcut.relaxations.leaves import by_enumeration
from prsolve.problems.maxcut.resilience.droplets import annealed

_SWEEPS = 100
_QUICKLY_ENUMERATED = 13


def improved(graph: Graph, start: Array, run: Run) -> Array:
    if graph.size <= _QUICKLY_ENUMERATED:
        return max(start, by_enumeration(graph)[1], key=graph.value)
    return max(start, annealed(Coarse.of(graph).graph, start, _SWEEPS, run), key=graph.value)


def below(graph: Graph, start: Array, target: int, run: Run) -> tuple[Evidence | None, Array]:
    """A proof that no cut reaches the target, and the best cut found. It misses the target too if time ran out."""
    cut, run = improved(graph, start, run), replace(run.part(schedule.PAIR_PROOF), threads=1)
    while graph.value(cut) < target:
        # The engine keeps half of an allowed gap in reserve.
        gap = Fraction(2 * (target - 1 - graph.value(cut)))
        found = optimise(graph, replace(run, start=cut), Plan("confirm"), lambda _, gap=gap: gap)  # type: ignore[misc]
        if found.proven < target:
            return found.proof, found.sides
        if graph.value(found.sides) <= graph.value(cut):
            break
        cut = found.sides
    return None, cut


@dataclass
class DominanceSearch:
    """Solutions are flips of the classes in an independent region."""

    contraction: Contraction
    region: Array

    def tree(
        self, one: int, other: int, max_nodes: int, run: Run
    ) -> tuple[list[Evidence] | None, Array | None]:
        """The nodes that exclude parting two classes, or else a solution that parts them and that nothing beats."""
        size, nodes = len(self.region), list[Evidence]()
        nothing = np.zeros(size, np.int8)
        pending = [(tied(2 * np.arange(size), one, other, 1), nothing, nothing)]
        while pending:
            if len(nodes) + len(pending) > max_nodes or run.budget.expired:
                return None, None
            literals, winner, start = pending.pop()
            survivors: list[tuple[Array, Array]] = []
            while len(survivors) < 2:
                proof, start, survives = self._against(winner, literals, start, run)
                if proof is not None:
                    nodes.append({"against": winner, **proof})
                    break
                if not survives:
                    return None, None
                if (winner := self._beating(start, run)) is start:
                    return None, start
                survivors.append((start, winner))
            else:
                nodes.append({"branch": (pair := self._separating(*survivors))})
                if survivors[0][0][pair[0]] == survivors[0][0][pair[1]]:
                    survivors.reverse()
                pending += [
                    (tied(literals, pair[0], pair[1], apart), won, cut)
                    for apart, (cut, won) in zip((1, 0), survivors)
                ]
        return nodes, None

    def _against(
        self, winner: Array, literals: Array, start: Array, run: Run
    ) -> tuple[Evidence | None, Array, bool]:
        """A proof that the winner beats the whole case; or the case's best answer to it, and whether that holds."""
        worst = self.contraction.corner(self.region, winner)
        case, constant = contracted(literals, worst.tails, worst.heads, worst.weights)
        leaders, target = np.unique(literals >> 1, return_index=True)[1], worst.value(winner) - constant
        proof, cut = below(case, start[leaders], target, run)
        return proof, (cut[literals >> 1] ^ (literals & 1)).astype(np.int8), case.value(cut) >= target

    def _beating(self, flips: Array, run: Run) -> Array:
        """The best solution in the best scenario of these flips, or the same array if that is no better."""
        best = self.contraction.corner(self.region, flips, best=True)
        found = below(best, flips, best.value(flips) + 1, run)[1]
        return improved(best, found, run) if best.value(found) > best.value(flips) else flips

    def _separating(self, *survivors: tuple[Array, Array]) -> list[int]:
        """An edge on which two solutions differ, if possible a heavy one on which each agrees with its winner."""
        (one, one_winner), (other, other_winner) = survivors
        graph = self.contraction.corner(self.region, one)
        edges = np.flatnonzero(graph.cut(one ^ other))
        if not len(edges):
            return [0, int(np.argmax(one ^ other != one[0] ^ other[0]))]
        follows = (graph.cut(one ^ one_winner) == 0) & (graph.cut(other ^ other_winner) == 0)
        scores = np.abs(graph.weights[edges]).astype(np.float64) * (1 + 1e6 * follows[edges])
        return [int(graph.tails[edges[scores.argmax()]]), int(graph.heads[edges[scores.argmax()]])]
