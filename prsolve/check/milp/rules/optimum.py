"""`optimum`: a `solution` that a `proof` shows to be optimal for the costs at some `shares` of their ranges.

With a `factor`, the ranges are those of that γ, and all that follows is a limit on the threshold.
With no `proof`, the solution ties with S, which an earlier `bound` has shown optimal.
"""

import math
from dataclasses import replace
from fractions import Fraction

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.milp.checker import MilpChecker
from prsolve.check.milp.multipliers import point_in
from prsolve.check.milp.narrowing import bounded
from prsolve.check.milp.scenarios import at_shares, ends_at
from prsolve.check.milp.tree import proven_cost


def check(checker: MilpChecker, evidence: Fields) -> Facts:
    if "proof" not in evidence:
        tie, cost_of = checker.solution_in(evidence), checker.instance.program.cost_of
        require(checker.proven_optimal and cost_of(tie) == cost_of(checker.point), "it is no tied optimum")
        facts = Facts.of_optimum(checker.items, tie)
        return replace(facts, margin_at_most=Fraction(1)) if checker.items.changed(tie).any() else facts
    view, own = checker.instance, "factor" in evidence
    factor = checker.factor_in(evidence) if own else checker.gamma or math.inf
    ends = ends_at(view, factor) if own else checker.asked_scenarios().ends
    optimum, shares = checker.solution_in(evidence), point_in(evidence, "shares", view.program.width)
    require(((shares >= 0) & (shares <= 1)).all(), "a cost lies outside its range")
    program = replace(
        bounded(view, evidence).program if own else checker.keeping_stable(evidence),
        cost=at_shares(view, ends, shares).program.cost,
    )
    bound, _ = proven_cost(program, evidence.part("proof"))
    require(bound >= program.cost_of(optimum), "the solution is not shown optimal in its scenario")
    facts = Facts() if own else Facts.of_optimum(checker.items, optimum)
    return replace(facts, margin_at_most=factor) if checker.items.changed(optimum).any() else facts
