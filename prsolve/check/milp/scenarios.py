"""A model under other coefficients of its objective."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.milp.program import Program, objects, over_one_denominator
from prsolve.check.milp.view import MilpView
from prsolve.core.numbers import Array, Ratio, Rationals
from prsolve.core.scenarios import Restriction, Scenarios
from prsolve.formats.models.data import Exact, Limit

_DRAW_STEPS = 2**12


class Ends(NamedTuple):
    """The ranges of the costs to be minimised, in whole numbers. Times `unit`, they are the user's."""

    low: Array
    high: Array
    unit: Fraction

    def difference(self, one: Array, other: Array) -> Exact:
        """The least that one point costs more than another."""
        step = one - other
        return sum(np.where(step > 0, self.low, self.high) * step)


def ends_at(view: MilpView, factor: Ratio) -> Ends:
    """For a γ alone. At ∞ they are the limit of the ranges divided by γ."""
    cost = view.program.cost
    top, bottom = (1, 0) if isinstance(factor, float) else factor.as_integer_ratio()
    plain, grown = cost * bottom, np.where(view.uncertain, cost * top, cost * bottom)
    return Ends(np.minimum(plain, grown), np.maximum(plain, grown), view.unit / (bottom or 1))


def at_shares(view: MilpView, ends: Ends, shares: Array) -> MilpView:
    """Each cost lies at its share of the way from the low end to the high one."""
    cost, denominator = over_one_denominator(ends.low + shares * (ends.high - ends.low))
    divisor = math.gcd(*cost) or 1
    return replace(
        view, program=replace(view.program, cost=cost // divisor), unit=ends.unit * divisor / denominator
    )


def keeping(view: MilpView, solution: Array, items: Array) -> Program:
    """The program in which some watched variables, given as a mask, have the solution's values."""
    fixed = np.zeros(view.program.width, bool)
    fixed[view.watched[items]] = True
    return view.program.fixed_at(solution, fixed)


class MilpScenarios(Scenarios[MilpView]):
    @cached_property
    def ends(self) -> Ends:
        view = self.view
        given = [list(view.program.cost * view.unit) for _ in range(2)]
        held = ~view.uncertain
        for column, (least, most) in view.ranges.items():
            given[0][column], given[1][column] = least, most
            held[column] |= least == most
        bottom, top = self.uncertainty.ends(
            Rationals.of_exact(given[0]), Rationals.of_exact(given[1]), held, signed=True
        )
        low, high = objects(bottom.units.tolist()), objects(top.units.tolist())
        return Ends(-high, -low, -bottom.unit) if view.maximize else Ends(low, high, bottom.unit)

    def corner(self, solution: Array, best: bool, inward: bool) -> MilpView:
        """It is the worst or best scenario only if no uncertain variable lies strictly between its bounds."""
        raised = (solution > self.view.program.lower) != best
        return at_shares(self.view, self.ends, objects(raised.astype(int).tolist()))

    def drawn(self, rng: np.random.Generator) -> MilpView:
        steps = rng.integers(0, _DRAW_STEPS + 1, len(self.ends.low)).tolist()
        return at_shares(self.view, self.ends, objects(Fraction(step, _DRAW_STEPS) for step in steps))

    def restricted(self, scenario: MilpView, solution: Array, stable: Array) -> Restriction[MilpView]:
        return Restriction(replace(scenario, program=keeping(scenario, solution, stable)))


def tying_factor(view: MilpView, solution: Array, rival: Array) -> Ratio:
    """The least γ at which the rival can cost no more than the solution."""
    changes = view.program.cost * (rival - solution)
    gain = -sum(changes[view.uncertain & (changes < 0)])
    loss = sum(changes) + gain
    return Fraction(1) if loss <= gain else Fraction(loss, gain) if gain else math.inf


def regret_facts(view: MilpView, ends: Ends, solution: Array, regret: Limit) -> Facts:
    """For a regret in the units of the ends. An optimum lies from the least that S costs, less that, to the most."""
    zero = np.zeros(len(solution), object)
    unit = abs(ends.unit)
    offset = -view.offset if view.maximize else view.offset
    least = offset + unit * ends.difference(solution, zero)
    most = offset - unit * ends.difference(zero, solution)
    upper = unit * Fraction(regret)
    return Facts(regret_at_most=upper, optimum_size=max(-most, least - upper, Fraction(0)))
