"""The 1-tree bound (Held and Karp, 1970), sought on a sparse graph that the checker's shortcuts extend."""

import math

import numpy as np

from prsolve.check.tsp.public import (
    MAX_WEIGHT,
    Row,
    in_tour,
    integer_sum,
    length_bound,
    own_weights,
    row_total,
    shortcuts,
    special_weights,
)
from prsolve.core.budget import Budget
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.adjacency import adjacency
from prsolve.kernels.spanning_tree import empty_tree, grow
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.arrays import NEAREST_COUNT, PER_QUADRANT, SpatialIndex
from prsolve.problems.tsp.relaxations.goals import Goal, Proof
from prsolve.problems.tsp.relaxations.subgradient import BEST, CLOSED, STEP_SIZE, climb, fresh_ascent

_MIN_STEP_SIZE = 1e-4
_MAX_STEPS = 20_000
_RESERVE = 3.3
_LEISURE = 30
"""In examinations of all pairs: the time to keep for the last one and its check, and to start with one."""
_SECONDS_PER_CITY = 5e-6
"""About what one examination of all pairs takes."""


def first_edges(space: SpatialIndex, tour: Array) -> tuple[Array, Array]:
    """The tour's edges, and each city's to its five nearest and to its nearest in each direction."""
    near = space.listed[:, np.r_[:5, NEAREST_COUNT : space.listed.shape[1] : PER_QUADRANT]]
    tails, slots = np.nonzero(near >= 0)
    tails, heads = (
        np.r_[tour, space.cities[tails]],
        np.r_[np.roll(tour, -1), space.cities[near[tails, slots]]],
    )
    present = slice(None) if space.instance.missing is None else ~space.instance.missing[tails, heads]
    return tails[present], heads[present]


class OneTrees:
    """`tails` and `heads` are in the instance's numbers and only grow; the kernels use the spatial index's."""

    def __init__(self, space: SpatialIndex, goal: Goal) -> None:
        self.space, self.goal, self.weights = space, goal, goal.weights
        self.special = int(space.cities[0])
        self.penalty = (
            0 if goal.factor is None else 1 + goal.target - goal.weight if goal.target >= goal.weight else 0
        )
        self.proof: Proof | None = None
        self.tour: Array | None = None
        """A tour that turned up as a least 1-tree."""
        self.pricing_seconds = _SECONDS_PER_CITY * space.size
        self.steps = 0
        self.tails = self.heads = np.empty(0, np.int64)
        self._tree = empty_tree(space.size)
        self._add(*first_edges(space, goal.tour))
        self._ascent = fresh_ascent(self._graph, self._floats, self._tree)
        if space.instance.is_one_way and type(goal) is Goal:
            self.start_from(
                -np.r_[space.assignment.entering, space.assignment.leaving] * float(goal.weights.scale)
            )

    def start_from(self, potentials: Array) -> None:
        self._ascent.best[:] = self._ascent.potentials[:] = potentials[self.space.cities]

    @staticmethod
    def min_seconds(size: int) -> float:
        return 3 * _SECONDS_PER_CITY * size

    def is_promising(self, run: Run) -> bool:
        """Whether a few steps come near the goal. Where an ascent ever reaches it, they do."""
        self._climb(25, run)
        return bool(self._ascent.state[BEST] >= 0.99 * self.goal.enough)

    def _add(self, tails: Array, heads: Array) -> int:
        size, weights, before = self.space.size, self.weights, len(self.tails)
        keys = np.sort(np.minimum(tails, heads) * size + np.maximum(tails, heads))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        if before:
            known = np.sort(self.tails * size + self.heads)
            keys = keys[known[np.minimum(np.searchsorted(known, keys), before - 1)] != keys]
            if not len(keys):
                return 0
        tails, heads = self.tails, self.heads = (
            np.r_[self.tails, keys // size],
            np.r_[self.heads, keys % size],
        )
        own = own_weights(weights, self.penalty)[np.where(weights.following[tails] == heads, tails, heads)]
        per_edge = np.where(in_tour(weights.following, tails, heads), own, weights.plain(tails, heads))
        self._graph = adjacency(size, self.space.numbers[tails], self.space.numbers[heads])
        self._exact = per_edge[self._graph.edge]
        self._floats = self._exact.astype(np.float64)
        if before:
            self._ascent.state[BEST] = -np.inf
        return len(keys)

    @property
    def closed(self) -> bool:
        return self.proof is not None and self.proof.target >= self.goal.enough

    def price(self, potentials: Array, budget: Budget) -> tuple[int, int] | None:
        """Prove what these potentials give, leaving time to check it. Return the bound and the edges added."""
        if budget.remaining < 2 * self.pricing_seconds:
            return None
        own_share, cities = budget.part(schedule.ONE_TREE_PRICING), self.space.cities
        potentials = np.rint(np.clip(potentials, -MAX_WEIGHT, MAX_WEIGHT)).astype(np.int64)
        grow(self._graph, self._floats, potentials[cities].astype(np.float64), 1, self._tree)
        joined = self._tree.order[1:-1]
        arcs = self._tree.arc[joined]
        parents = self._graph.head[self._graph.sister[arcs]]
        links = self._exact[arcs] + potentials[cities[joined]] + potentials[cities[parents]]
        row = Row(potentials, cities[np.r_[0, self._tree.order[:-1]]], links, self.penalty)
        bound = row_total(self.weights, row)
        most, partner = np.zeros(len(cities), np.int64), np.full(len(cities), -1)
        try:
            for tails, heads, savings in shortcuts(self.weights, row):
                if own_share.expired:
                    return None
                bound -= integer_sum(savings)
                for one, other in ((tails, heads), (heads, tails)):
                    np.maximum.at(most, one, savings)
                    partner[one[savings == most[one]]] = other[savings == most[one]]
        except Refused:
            return None
        self.pricing_seconds = own_share.elapsed
        if self.proof is None or bound > self.proof.target:
            self.proof = Proof(self.weights, bound, row._asdict())
        tails, closest = (
            np.flatnonzero(partner >= 0),
            np.argpartition(special_weights(self.weights, row), 1)[:2],
        )
        return bound, self._add(np.r_[tails, self.special, self.special], np.r_[partner[tails], closest])

    def _climb(self, steps: int, run: Run) -> None:
        """Ends early at a tour, at the goal, or when just enough time is left for the proof."""
        state, size = self._ascent.state, self.space.size
        ceiling = float(self.goal.weight + self.penalty * size)
        enough = math.inf if self.goal.factor else float(self.goal.enough + size)
        while (
            steps > 0
            and state[STEP_SIZE] > _MIN_STEP_SIZE
            and run.budget.remaining > _RESERVE * self.pricing_seconds
        ):
            batch = min(steps, max(1, 1_000_000 // len(self._floats)))
            taken = climb(self._graph, self._floats, self._tree, self._ascent, ceiling, enough, batch)
            steps, self.steps = steps - batch, self.steps + taken
            if state[CLOSED] or state[BEST] >= enough:
                break

    def ascend(self, run: Run, steps: float = math.inf, *, proof_only: bool = False) -> None:
        """Raise the bound. With `proof_only`, examine all pairs only if the sparse graph reaches the goal."""
        state, stage, last = self._ascent.state, 100, self.steps + min(steps, _MAX_STEPS)
        while not self.closed:
            hurried = run.budget.remaining < _LEISURE * self.pricing_seconds
            if self.proof is not None or proof_only or hurried or self.space.size <= 2000:
                longest = run.budget.remaining < _LEISURE * self.pricing_seconds / 2
                self._climb(
                    int(min(_MAX_STEPS if longest and not proof_only else stage, last - self.steps)), run
                )
            hopeful = state[CLOSED] or state[BEST] >= self.goal.enough
            ending = hopeful or state[STEP_SIZE] <= _MIN_STEP_SIZE or self.steps >= last
            ending = ending or run.budget.remaining <= _RESERVE * self.pricing_seconds
            added = self._settle(run) if hopeful or not proof_only else 0
            spent = run.budget.remaining <= _RESERVE * self.pricing_seconds
            if added is None or spent or (ending and not added) or self.steps >= last:
                break
            if added:
                state[STEP_SIZE] = max(state[STEP_SIZE], 30 * _MIN_STEP_SIZE)
            stage = min(2 * stage, 1600)

    def _settle(self, run: Run) -> int | None:
        """Add edges until the best potentials have no shortcuts of note. None if the time ran out."""
        total, potentials = 0, self._ascent.best[self.space.numbers]
        if self._ascent.state[CLOSED]:
            self._note_tour()
        while (priced := self.price(potentials, run.budget)) is not None:
            total += priced[1]
            run.report(bound=length_bound(self.weights, priced[0]) if self.goal.factor is None else None)
            if not priced[1] or self.closed or run.budget.remaining < _LEISURE * self.pricing_seconds:
                return total
        return None

    def _note_tour(self) -> None:
        """The tree without the special city is a path, which grew from its inside."""
        tree, graph = self._tree, self._graph
        grow(graph, self._floats, self._ascent.best, 1, tree)
        joined = tree.order[1:-1]
        path, ahead = [[1], []], 1
        for city, parent in zip(joined.tolist(), graph.head[graph.sister[tree.arc[joined]]].tolist()):
            path[parent != ahead].append(city)
            ahead = path[0][-1]
        self.tour = self.space.cities[[0, *reversed(path[1]), *path[0]]]
