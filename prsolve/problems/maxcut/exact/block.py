"""Solving one block of a reduced graph: the cheapest proofs first, then the tree that suits it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from prsolve.check.maxcut.public import LARGEST_DENSE, Graph
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.arrays import Coarse
from prsolve.problems.maxcut.exact.branching import Bounder, Proof, Tree
from prsolve.problems.maxcut.exact.clique_bounder import CliqueBounder
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.heuristics.population import Effort, anneal_for
from prsolve.problems.maxcut.relaxations.clique_sdp import MAX_VERTICES, round_seconds
from prsolve.problems.maxcut.relaxations.cycle_packing import by_paths
from prsolve.problems.maxcut.relaxations.leaves import Leaf, by_signs
from prsolve.problems.maxcut.relaxations.mixing_method import by_peak, hyperplane_cuts, solve_sdp
from prsolve.problems.maxcut.relaxations.short_cycles import by_short_cycles

_SMALL = 600
"""Up to this size, branching on the SDP has a chance to finish."""
_MAX_DEFAULT_SDP_VERTICES = 1200
_MAX_LP_EDGES = 200_000
_MAX_PLAIN_SDP_VERTICES = 200_000
_SPECTRAL_ACCURACY = 3e-4


@dataclass(frozen=True)
class Plan:
    goal: Literal["answer", "optimum", "confirm"] = "answer"
    """A good cut and bound; a proof above all; or only whether the start is optimal."""
    branch: bool = True
    method: Literal["auto", "cycles", "sdp"] = "auto"


class Block:
    """Values and bounds in here are those of the coarse graph."""

    def __init__(self, graph: Graph, start: Array | None, plan: Plan, run: Run) -> None:
        """Finds a first cut."""
        if plan.method == "sdp" and graph.size > MAX_VERTICES:
            raise InputError(
                f"method sdp takes blocks of at most {MAX_VERTICES} vertices, and one has {graph.size}"
            )
        self.plan, self.slack, self.nodes = plan, 0, 0
        self.on_progress: Callable[[], None] = lambda: None
        self.coarse = Coarse.of(graph, start)
        self.best = Incumbent(self.coarse.graph, start, run.budget)
        self._to_beat = math.inf if start is None or plan.goal != "confirm" else self.graph.value(start) + 1
        anneal_for(self.best, replace(run, threads=1), Effort(1, 800), self._to_beat)
        if self.coarse.bits and plan.goal != "confirm":
            self.coarse = Coarse.of(graph, self.best.sides)
            self.best = Incumbent(self.coarse.graph, self.best.sides, run.budget)
        self.best.on_better = lambda _: self.on_progress()
        self.proof = Proof.of(self.graph, by_signs(self.graph))
        self.bound = self.proof.bound
        """It is below the proof's only if a tree was too large to keep."""
        self.sdp_value: float | None = None
        self._routed, self._lp_is_strong = 0.0, False
        self._cycles: Tree | None = None

    @property
    def graph(self) -> Graph:
        return self.coarse.graph

    @property
    def beaten(self) -> bool:
        return self.best.value >= self._to_beat

    @property
    def _enough(self) -> int:
        return self.graph.floor(self.best.value + self.slack) + self.graph.step - 1

    def _is_open(self, run: Run) -> bool:
        return self.bound > self._enough and not self.beaten and not self._spare(run).budget.expired

    def _spare(self, run: Run, share: float = 1.0) -> Run:
        """A share of the time that checking the proof will not need."""
        return run.part(at_most=share * (run.budget.remaining - 1.2 * self.proof.cost.seconds))

    def _take(self, proof: Proof) -> None:
        if proof.bound < self.proof.bound:
            self.proof = proof
        self._lower(proof.bound)

    def _take_leaf(self, leaf: Leaf | None) -> None:
        if leaf is not None:
            self._take(Proof.of(self.graph, leaf))

    def _lower(self, bound: int) -> None:
        if bound < self.bound:
            self.bound = bound
            self.on_progress()

    def solve(self, run: Run) -> None:
        for stage in (
            self._route_once,
            self._peak,
            self._reroute,
            self._pack,
            self._spectral,
            self._try_cycles,
            self._anneal,
        ):
            if self._is_open(run):
                stage(run)
        if self._is_open(run) and self._fits_sdp(run):
            self._grow(self._tree(CliqueBounder(), self._spare(run)), run)
        elif self._is_open(run) and self._fits_lp():
            self._grow(self._cycles or self._cycle_tree(self._spare(run)), run)

    def _route_once(self, run: Run) -> None:
        """How far greedy routing gets, and on how short cycles, also tells whether the LP will be strong."""
        graph, budget = self.graph, run.budget.part(schedule.FIRST_ROUTING[self.plan.goal])
        crowded = (
            len(graph.tails) > 4 * graph.size and 4 * (graph.positive_weight - self.best.value) > graph.total
        )
        if crowded and graph.size <= LARGEST_DENSE:
            return  # too much is frustrated for paths to carry, and the SDP will give a better bound
        leaf = by_paths(graph, self.best.sides, budget, self._enough, passes=1)
        self._take_leaf(leaf)
        self._routed = (graph.positive_weight - leaf.bound) / max(graph.positive_weight - self.best.value, 1)
        lengths = leaf.node.get("cycles", {}).get("lengths", ())
        if len(graph.tails) <= 4 * graph.size:
            self._lp_is_strong = self._routed > 0.55
        else:
            self._lp_is_strong = graph.size > _SMALL and self._routed > 0.85 and float(np.mean(lengths)) < 4.5

    def _peak(self, run: Run) -> None:
        self._take_leaf(
            by_peak(self.graph, self.best.lists, self.best.sides, self._spare(run, schedule.PEAK_TEST))
        )

    def _reroute(self, run: Run) -> None:
        if self._routed > 0.95:
            budget = run.budget.part(schedule.REROUTING[self.plan.goal])
            self._take_leaf(by_paths(self.graph, self.best.sides, budget, self._enough))

    def _pack(self, run: Run) -> None:
        if self.graph.size > LARGEST_DENSE and self._routed < 0.75 and self.plan.goal != "confirm":
            self._take_leaf(by_short_cycles(self.graph, self._spare(run, schedule.PACKING).budget))

    def _spectral(self, run: Run) -> None:
        # Where paths take long to find, a sparse factorisation fills in beyond any limit.
        largest = _MAX_PLAIN_SDP_VERTICES if self._routed > 0.3 else LARGEST_DENSE
        if self.plan.goal == "confirm" or not _SMALL // 2 < self.graph.size <= largest:
            return
        solved = solve_sdp(
            self.best, self._spare(run, schedule.PLAIN_SDP).inner(), _SPECTRAL_ACCURACY, patience=0.3
        )
        self._take_leaf(solved.leaf)
        self.sdp_value = None if solved.gap is None else solved.value
        self.best.offer(hyperplane_cuts(solved.vectors, 1, run.rng)[0], run.budget)

    def _try_cycles(self, run: Run) -> None:
        """The root of the LP, and a few nodes if the gap is narrow."""
        graph, plan = self.graph, self.plan
        if plan.method != "auto" or not self._lp_is_strong or len(graph.tails) > _MAX_LP_EDGES:
            return
        part = self._spare(
            run, schedule.CYCLE_LP_IF_SMALL if graph.size <= _SMALL else schedule.CYCLE_LP[plan.goal]
        )
        tree = self._cycle_tree(part)
        narrow = tree.bound - self.best.value < 0.01 * (graph.positive_weight - self.best.value)
        self._grow(tree, part, 30 if narrow else 0)
        self._cycles = None if part.budget.expired else tree

    def _cycle_tree(self, run: Run) -> Tree:
        from prsolve.problems.maxcut.exact.cycle_bounder import CycleBounder

        return self._tree(CycleBounder(self.graph), run)

    def _anneal(self, run: Run) -> None:
        size, sweeps = self.graph.size, math.inf if run.max_steps is None else max(run.max_steps, 1000)
        tree_follows = self._fits_sdp(run) or self._fits_lp()
        if self.plan.goal == "confirm" or (tree_follows and (size <= _SMALL or self.plan.goal == "optimum")):
            share = schedule.ANNEALING_BEFORE_BRANCHING
            effort = Effort(3 if size < 150 else 6, min(sweeps, size**2))
        else:
            share, effort = 1.0, Effort(12, sweeps)
        part = replace(self._spare(run, share), threads=run.threads if size > _SMALL else 1)
        anneal_for(self.best, part, effort, min(self._to_beat, self.bound - self.slack))

    def _fits_sdp(self, run: Run) -> bool:
        largest = {"sdp": MAX_VERTICES, "auto": _MAX_DEFAULT_SDP_VERTICES, "cycles": 0}[self.plan.method]
        return self.graph.size <= largest and 10 * round_seconds(self.graph.size) < run.budget.remaining

    def _fits_lp(self) -> bool:
        if self.plan.method != "auto":
            return self.plan.method == "cycles"
        insisting = self.plan.goal == "optimum" and self.graph.size > _MAX_DEFAULT_SDP_VERTICES
        return self._cycles is not None or (insisting and len(self.graph.tails) <= _MAX_LP_EDGES)

    def _tree(self, bounder: Bounder, run: Run) -> Tree:
        tree = Tree(self.best, self.slack, bounder, run)
        self.nodes += 1
        self._take(tree.proof())
        return tree

    def _grow(self, tree: Tree, run: Run, max_nodes: float = math.inf) -> None:
        before = tree.nodes
        if run.max_steps is not None:
            max_nodes = min(max_nodes, run.max_steps - self.nodes + before)
        if self.plan.branch:
            threads = run.threads if tree.bounder.parallel else 1
            budget = self._spare(run).budget
            tree.search(budget, max_nodes, threads, lambda: self.beaten, lambda: self._lower(tree.bound))
        self.nodes += tree.nodes - before
        self._take(tree.proof())
