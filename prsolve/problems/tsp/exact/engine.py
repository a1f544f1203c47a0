"""The best tour and the best bounds of one solve."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from prsolve.check.tsp.public import (
    MAX_ENUMERATED,
    Cut,
    all_tours,
    counting_missing,
    has_one_tour,
    is_stranded,
)
from prsolve.core.numbers import FLOAT_TOLERANCE, Array
from prsolve.core.solver import Evidence, NoOptimum, Outcome, Relaxation, Run
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.arrays import SpatialIndex, lengths_of
from prsolve.problems.tsp.heuristics.construction import Init, first_tour
from prsolve.problems.tsp.heuristics.local_search import Improver
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.relaxations.goals import Goal, Proof, has_time_for_pairs
from prsolve.problems.tsp.relaxations.held_karp import OneTrees, first_edges


class Bounds:
    """Starts from one Lin-Kernighan descent, and the bound 0."""

    def __init__(self, instance: Tsp, run: Run) -> None:
        self.instance, self.run = instance, run
        self.space = SpatialIndex(instance, run.budget)
        self.improver = Improver(
            self.space, feasible_tour(self.space, "greedy", run), run.part(schedule.FIRST_DESCENT)
        )
        self.improver.descend()
        self.tour = self.improver.solution
        self.objective = instance.evaluate(self.tour)
        self.evidence: Evidence = {"kind": "bound"}
        self.bound = self.claimed = Fraction(0)
        """With evidence, and on the solver's word."""
        self.checking_seconds = 0.0
        """What must be left over for the checker."""
        self.relaxation: Relaxation | None = None
        self.details: dict[str, int] = {}
        if has_one_tour(instance):
            self.evidence, self.bound = {"kind": "all-tours"}, self.objective
            self.relaxation = Relaxation(float(self.objective), True)

    @property
    def closed(self) -> bool:
        return self.objective - max(self.bound, self.claimed) <= self.instance.tolerance * self.objective

    def offer(self, tour: Array | None) -> None:
        if tour is None or self.instance.uses_missing(tour):
            return
        if (length := self.instance.evaluate(tour)) < self.objective:
            self.tour, self.objective = self.space.solution(self.space.numbers[tour]), length
            self.run.report(objective=length)

    def accept(self, proof: Proof | None) -> None:
        if proof is None:
            return
        length = proof.length
        if proof.fields is None:
            self.claimed = max(self.claimed, length)
        elif length > self.bound:
            self.bound, self.evidence = length, {"kind": "bound", **proof.content()}

    def improve(self, run: Run, population: int | None = None, kicks: int | None = None) -> None:
        if not self.closed:
            self.improver.run = run
            self.improver.search(population, kicks)
            self.offer(self.improver.solution)

    def ascend(self, run: Run, steps: float = np.inf, *, proof_only: bool = False) -> OneTrees | None:
        if self.closed or run.budget.remaining < OneTrees.min_seconds(self.instance.nodes):
            return None
        trees = OneTrees(self.space, Goal(self.instance, self.tour))
        trees.ascend(run, steps, proof_only=proof_only)
        self.offer(trees.tour)
        self.accept(trees.proof)
        if trees.proof is not None:
            self.checking_seconds = 1.5 * trees.pricing_seconds
            value = max(trees.proof.target, 0) / trees.weights.scale * self.instance.unit
            self.relaxation = Relaxation(float(value), self._is_tight(value) or None)
        return trees

    def _is_tight(self, value: Fraction | float) -> bool:
        return value >= self.objective * (1 - FLOAT_TOLERANCE)

    def solve_lp(self, run: Run) -> int:
        """The subtour LP. Return the rounds of cuts and pricing that it took."""
        from prsolve.problems.tsp.relaxations.subtour_lp import SubtourLp

        if self.closed or run.budget.remaining < OneTrees.min_seconds(self.instance.nodes):
            return 0
        relaxed = SubtourLp(self.space, self.tour, run)
        solved = relaxed.solve(run)
        self.offer(relaxed.tour)
        self.accept(relaxed.trees.proof)
        if solved:
            integral = relaxed.tour is not None or self._is_tight(relaxed.value)
            self.relaxation = Relaxation(relaxed.value, integral, fractional=relaxed.fractional())
        return relaxed.rounds

    def can_branch(self, run: Run, passes: float = 3) -> bool:
        return not self.closed and has_time_for_pairs(self.instance.nodes, run, passes)

    def branch(self, run: Run, cuts: Sequence[Cut] = (), until: int | None = None) -> None:
        """With `until`, a bound of that many units is enough."""
        if not self.can_branch(run):
            return
        from prsolve.problems.tsp.exact.branching import BranchAndCut

        goal = Goal(self.instance, self.tour)
        if until is not None:
            goal.weight = min(goal.weight, int(until * goal.weights.scale))

        def meet(tour: Array) -> bool:
            self.offer(tour)
            goal.weight = min(goal.weight, goal.weights.of_tour(tour))
            return True

        def improve(tails: Array, heads: Array, values: Array) -> Array:
            self.improver.run = run.inner()
            self.improver.follow(self.space.numbers[tails], self.space.numbers[heads], values)
            meet(self.improver.solution)
            return self.tour

        run = run.part(at_most=run.budget.remaining - self.checking_seconds)
        search = BranchAndCut(goal, first_edges(self.space, self.tour), run, meet, improve)
        search.lp.add_cuts(cuts)
        proof = search.solve(np.inf if run.max_steps is None else run.max_steps)
        if search.subtour_bound is not None:
            weight, solved = search.subtour_bound
            value = max(weight, 0) / goal.weights.scale * self.instance.unit
            self.relaxation = Relaxation(float(value), self._is_tight(value) or (False if solved else None))
        self.accept(proof)
        if proof is not None and proof.fields is None:
            self.accept(search.proof_of(int(search.root.bound)))
        self.details.update(nodes=search.nodes, cuts=len(search.lp.cuts), edges_kept=len(search.edges.keys))

    def enumerate_if_tiny(self) -> None:
        """For lengths that differ by less than an LP can see."""
        if not self.closed and self.instance.nodes <= MAX_ENUMERATED and not self.run.budget.expired:
            self.offer(min(all_tours(self.instance), key=self.instance.evaluate))
            self.evidence = {"kind": "all-tours"}

    def outcome(self, steps: int | None = None) -> Outcome:
        claimed = self.claimed if self.bound or self.closed else max(self.claimed, self._neighbour_bound())
        word = claimed if claimed > self.bound else None
        return Outcome(self.tour, (self.evidence,), word, self.relaxation, steps, self.details)

    def _neighbour_bound(self) -> Fraction:
        """For when there was no time for a proof: the assignment, or half of the two shortest edges at each city."""
        if self.instance.is_one_way:
            assigned = self.space.assignment
            return (
                Fraction(max((assigned.leaving + assigned.entering).sum(), 0) * (1 - 1e-6))
                * self.instance.unit
            )
        near = self.space.closest[:, :2]
        tails, slots = np.nonzero(near >= 0)
        total = float(lengths_of(self.space.plain, tails, near[tails, slots]).sum())
        return Fraction(total * (0.5 - 1e-6)) * self.instance.unit


def feasible_tour(space: SpatialIndex, init: Init, run: Run) -> Array:
    """A first tour that takes no missing road. Those are longer than any tour, so no search goes back to one."""
    instance, tour = space.instance, first_tour(space, init, run)
    if not instance.uses_missing(space.cities[tour]):
        return tour
    if is_stranded(instance):
        raise NoOptimum("infeasible", {"kind": "infeasible"})
    improver = Improver(space, tour, run.part(schedule.REPAIR).inner())
    improver.descend()
    while instance.uses_missing(improver.solution) and improver.steps < 10 * space.size:
        before = improver.steps
        improver.kick(max(100, space.size // 4))
        if improver.steps == before:
            break
    if not instance.uses_missing(improver.solution):
        return improver.tour.order
    inner = run.inner(improver.solution)
    bounds = Bounds(Tsp.from_view(counting_missing(instance)), inner)
    bounds.improve(inner.part(schedule.REPAIR))
    bounds.branch(inner, until=1)
    bounds.enumerate_if_tiny()
    if not bounds.objective:
        return space.numbers[bounds.tour]
    if bounds.bound > 0 or bounds.evidence["kind"] == "all-tours":
        raise NoOptimum(
            "infeasible", {"kind": "infeasible", "solution": bounds.tour, "proofs": [bounds.evidence]}
        )
    raise NoOptimum("infeasible" if bounds.claimed > 0 else "unknown")


def solved_again(scenario: Tsp, cuts: Sequence[Cut], run: Run) -> Bounds:
    """From a tour and cuts that suit a similar instance."""
    bounds = Bounds(scenario, run)
    bounds.improve(run.part(schedule.TOUR_BEFORE_BRANCHING), population=1, kicks=scenario.nodes // 2)
    bounds.branch(run, cuts)
    bounds.enumerate_if_tiny()
    return bounds
