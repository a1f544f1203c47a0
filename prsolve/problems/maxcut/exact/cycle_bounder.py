"""The odd-cycle LP (Barahona and Mahjoub, 1986), for sparse graphs. One model and its cuts serve the whole tree."""

from typing import NamedTuple

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.jit import kernel
from prsolve.modeling.highs import Highs
from prsolve.modeling.linear import LinearModel, LinearSolution
from prsolve.problems.maxcut.exact.branching import Case, Estimate
from prsolve.problems.maxcut.heuristics.local_search import WORK_PER_CALL, forest_cut
from prsolve.problems.maxcut.relaxations.double_cover import Search, empty_search, shortest_walk
from prsolve.problems.maxcut.relaxations.leaves import attempted, better, by_signs, family, fine_shift, whole

_TOLLS = (0.08, 0.01, 1e-6)
"""Added to each step's length, so that short cycles are found first; they make for a sparser LP."""
_MIN_VIOLATION = 1e-4
_IDLE_ROUNDS = 2
_TAILING_OFF = 0.02
_SHORT = 5
_NOVELTY = 0.3


class _Found(NamedTuple):
    lengths: Array
    """Per vertex, the length of the cycle found from it, or 0."""
    steps: Array
    covered: Array
    cursor: Array
    """The next vertex and the next step."""


class CycleBounder:
    parallel = False

    def __init__(self, graph: Graph) -> None:
        self.graph, self.lists = graph, adjacency(graph.size, graph.tails, graph.heads)
        self.search = empty_search(self.lists)
        self.scale = float(np.abs(graph.weights).mean())
        model = LinearModel("odd cycles")
        self.columns = model.add_variables(
            "cut", graph.weights.shape, cost=-graph.weights / self.scale, upper=1
        )
        self.lp: Highs | None = Highs(
            model, scaled=False, presolve="off", simplex_dual_edge_weight_strategy=1
        )
        self.lengths, self.steps, self.idle = np.zeros((3, 0), np.int64)
        """The rows: each cycle's steps as in `double_cover.Search`, and for how many rounds it has been unused."""
        self.tags = np.random.default_rng(0).integers(0, 2**40, 2 * len(graph.tails))

    def estimate(self, case: Case[bool], run: Run) -> Estimate[bool]:
        graph, literals = self.graph, case.literals
        if self.lp is None:
            return Estimate(by_signs(case.graph))
        fixed = literals[graph.tails] >> 1 == literals[graph.heads] >> 1
        crossed = (literals[graph.tails] ^ literals[graph.heads]) & 1
        self.lp.set_bounds(self.columns, np.where(fixed, crossed, 0.0), np.where(fixed, crossed, 1.0))
        enough = case.enough + int(graph.weights[crossed == 1].sum())
        solved = self._cutting_planes(self.lp, enough, case.parent is None, run.budget)
        if solved is None:
            return Estimate(by_signs(case.graph))
        point, lengths, steps, duals = solved
        shift = fine_shift(case.graph)
        cycles = family(lengths, self._literals(steps, literals), whole(duals * self.scale, shift))
        leaf = attempted(case.graph, {"method": "signs", "shift": shift, "cycles": cycles}, Budget())
        leaning = np.rint((point - 0.5) * np.where(fixed, 2**40, 2**20 + np.abs(graph.weights) / self.scale))
        sides = forest_cut(graph.with_weights(leaning.astype(np.int64)))
        doubt = np.minimum(point, 1 - point) * ~fixed
        edge = (doubt * np.sqrt(np.abs(graph.weights))).argmax()
        branch = int(literals[graph.tails[edge]] >> 1), int(literals[graph.heads[edge]] >> 1)
        cut = sides[np.unique(literals >> 1, return_index=True)[1]]
        return Estimate(better(by_signs(case.graph), leaf), cut, branch if doubt[edge] > 1e-6 else None, True)

    def _cutting_planes(
        self, lp: Highs, enough: int, is_root: bool, budget: Budget
    ) -> tuple[Array, Array, Array, Array] | None:
        """The last point, with the rows and multipliers that bound it."""
        solved, values = None, []
        while True:
            solution = lp.solve(budget)
            if solution.status != "optimal" or solution.values is None or solution.duals is None:
                self.lp = None if budget.expired else lp
                return solved
            solved = np.clip(solution.values, 0, 1), self.lengths, self.steps, solution.duals
            values.append(-solution.objective * self.scale)
            gap, memory = values[-1] - enough, 6 if is_root else 2
            stalled = len(values) > memory and values[-1 - memory] - values[-1] < _TAILING_OFF * gap
            fractional = np.minimum(solved[0], 1 - solved[0]).max() > 1e-6
            if gap < -1e-3 * self.graph.step or (stalled and fractional and len(values) > 20 * is_root):
                return solved
            lengths, steps = self._violated(solved[0], budget)
            if not len(lengths):
                return solved
            self._replace_rows(lp, solution, lengths, steps)

    def _violated(self, point: Array, budget: Budget) -> tuple[Array, Array]:
        size = self.graph.size
        found = _Found(
            np.zeros(size, np.int64),
            np.empty(60 * size, np.int64),
            np.zeros(len(point), bool),
            np.zeros(2, np.int64),
        )
        lengths = np.zeros(0, np.int64)
        for toll in _TOLLS:
            found.lengths[:], found.cursor[0], costs = 0, 0, np.column_stack([point, 1 - point]) + toll
            while found.cursor[0] < size and not budget.expired:
                _separate(self.lists, self.search, costs, toll, found)
            lengths = np.r_[lengths, found.lengths[found.lengths > 0]]
            if len(lengths) > size // 60:
                break
        steps = found.steps[: found.cursor[1]]
        if not len(lengths):
            return lengths, steps
        tags = np.add.reduceat(
            self.tags[2 * self.lists.edge[steps >> 1] + (steps & 1)], np.cumsum(lengths) - lengths
        )
        distinct = np.zeros(len(lengths), bool)
        distinct[np.unique(tags, return_index=True)[1]] = True
        return lengths[distinct], steps[np.repeat(distinct, lengths)]

    def _replace_rows(self, lp: Highs, solution: LinearSolution, lengths: Array, steps: Array) -> None:
        assert solution.duals is not None and solution.values is not None
        if len(self.lengths):
            taken = np.abs(solution.values[self.lists.edge[self.steps >> 1]] - (self.steps & 1))
            slack = np.add.reduceat(taken, np.cumsum(self.lengths) - self.lengths) > 1 + 1e-6
            self.idle = np.where(slack, self.idle + 1, 0)
        kept = self.idle < _IDLE_ROUNDS
        lp.delete_rows(np.flatnonzero(~kept))
        starts, marks = np.r_[0, np.cumsum(lengths)], steps & 1
        lower = 1.0 - np.add.reduceat(marks, starts[:-1])
        lp.add_rows(lower, np.full(len(lower), np.inf), starts, self.lists.edge[steps >> 1], 1.0 - 2 * marks)
        self.steps = np.r_[self.steps[np.repeat(kept, self.lengths)], steps]
        self.lengths, self.idle = np.r_[self.lengths[kept], lengths], np.r_[self.idle[kept], 0 * lengths]

    def _literals(self, steps: Array, literals: Array) -> Array:
        """The same cycles on the classes."""
        arcs = steps >> 1
        here, there = literals[self.lists.head[self.lists.sister[arcs]]], literals[self.lists.head[arcs]]
        return (here ^ ((there ^ steps) & 1)).astype(np.int32)


@kernel
def _separate(graph: Adjacency, search: Search, costs: Array, toll: float, found: _Found) -> None:
    """For each vertex from `cursor[0]` on, keep the most violated cycle that it leads to.

    Long cycles that mostly repeat others would only make the LP dense.
    """
    lengths, steps, covered, cursor = found
    work = 0
    while cursor[0] < len(lengths) and work < WORK_PER_CALL // 8:
        vertex = cursor[0]
        count, spent = shortest_walk(graph, search, costs, vertex, vertex, 1 + 4 * toll - _MIN_VIOLATION)
        work += spent + 1
        cursor[0] += 1
        length, new = 0.0, 0
        for position in range(count):
            edge = graph.edge[search.steps[position] >> 1]
            length += costs[edge, search.steps[position] & 1] - toll
            new += not covered[edge]
        novel = count <= _SHORT or new >= _NOVELTY * count
        if count > 2 and novel and length < 1 - _MIN_VIOLATION and cursor[1] + count <= len(steps):
            for position in range(count):
                steps[cursor[1] + position] = search.steps[position]
                covered[graph.edge[search.steps[position] >> 1]] = True
            lengths[vertex] = count
            cursor[1] += count
