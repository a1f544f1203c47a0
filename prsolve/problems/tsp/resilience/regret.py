"""A tour's regret: one solve of its worst scenario, which needs no list of the pairs."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from prsolve.check.tsp.public import MAX_CITIES, Ranges, WorstWeights, has_one_tour, integer_sum, regret_facts
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.arrays import SpatialIndex
from prsolve.problems.tsp.heuristics.local_search import Improver
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.relaxations.goals import Goal, Proof, has_time_for_pairs
from prsolve.problems.tsp.relaxations.held_karp import OneTrees, first_edges
from prsolve.resilience.margins import Finding


class WorstGoal(Goal):
    """That no tour is shorter than the best one known, in the worst scenario of another."""

    weights: WorstWeights

    def __init__(self, instance: Tsp, ranges: Ranges, tour: Array) -> None:
        self.instance, self.tour, self.factor, self.strict = instance, tour, None, False
        self.weights, self._step = WorstWeights(ranges, tour), ranges.step
        self.weight = integer_sum(self.weights.own)

    def meet(self, tour: Array | None) -> bool:
        if tour is not None and (weight := self.weights.of_tour(tour)) < self.weight:
            self.tour, self.weight = tour, weight
        return True


def regret_findings(
    instance: Tsp, ranges: Ranges, tour: Array, hint: Evidence | None, run: Run
) -> Iterator[Finding]:
    """`hint` is a 1-tree proof for the distances as given, whose potentials are a good start."""
    yield Finding({"kind": "regret", "scale": ranges.scale})
    if has_one_tour(instance) or run.budget.expired:
        return
    space = SpatialIndex(instance, run.budget)
    goal = WorstGoal(instance, ranges, tour)
    small = len(tour) <= MAX_CITIES
    goal.meet(_rival(space, goal.weights, run.part(schedule.WORST_SCENARIO_TOUR)))
    yield Finding({"kind": "loss", "solution": goal.tour}, rival=goal.tour if small else None)
    known = goal.weight
    if small:
        from prsolve.problems.tsp.exact.branching import BranchAndCut

        if has_time_for_pairs(len(tour), run):
            search = BranchAndCut(goal, first_edges(space, goal.tour), run, goal.meet)
            proof = search.solve()
            if goal.weight < known:
                yield Finding({"kind": "loss", "solution": goal.tour}, rival=goal.tour)
            if proof is not None and proof.fields is None:
                yield from _bounded(search.proof_of(int(search.root.bound)))
            yield from _bounded(proof)
    elif run.budget.remaining >= OneTrees.min_seconds(len(tour)):
        trees = OneTrees(space, goal)
        if hint is not None:
            trees.start_from(
                hint["potentials"] * float(ranges.scale * ranges.uncertainty.shrink / hint["scale"])
            )
        trees.ascend(run)
        yield from _bounded(trees.proof)


def _rival(space: SpatialIndex, weights: WorstWeights, run: Run) -> Array:
    """Between points, all other edges shrink alike, so the tour's own can grow in their place."""
    tour, ranges, geometry = weights.tour, weights.ranges, space.plain
    if space.tree is None:
        table = space.instance.tabulated(ranges.low)
        geometry, own = geometry._replace(table=space.penalised(table)), weights.own[tour].astype(np.float64)
    else:
        amount, shrink = ranges.uncertainty.error_abs / space.instance.unit, ranges.uncertainty.shrink
        own = (weights.own[tour] / float(ranges.scale) + float(amount)) / float(max(shrink, Fraction(1, 100)))
    order = space.numbers[tour]
    improver = Improver(space, order, run, space.overridden(geometry, order, own))
    improver.descend()
    improver.search(None if space.size <= MAX_CITIES else 1)
    return improver.solution


def _bounded(proof: Proof | None) -> Iterator[Finding]:
    if proof is None:
        return
    if proof.fields is not None:
        yield Finding({"kind": "regret", **proof.content()})
        return
    assert isinstance(proof.weights, WorstWeights)
    yield Finding(facts=regret_facts(proof.weights, proof.target, proof.listed))
