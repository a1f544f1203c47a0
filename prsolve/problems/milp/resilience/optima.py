"""Whether a solution is optimal for some costs within their ranges, and what beats it if not."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from prsolve.check.milp.public import (
    Ends,
    Multipliers,
    Program,
    Row,
    Rows,
    at_shares,
    inner_columns,
    objects,
    over_one_denominator,
)
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.formats.models.data import Exact
from prsolve.problems.milp.exact.engine import Prover
from prsolve.problems.milp.exact.points import exact_optimum, improving_ray
from prsolve.problems.milp.exact.standing import credible_bound, solved_numerically
from prsolve.problems.milp.instance import Milp

Mean = list[tuple[Array, int]]
"""Solutions with their weights."""

_OWN_TREE_SHARE = 0.4


@dataclass(frozen=True)
class Optimum:
    solution: Array
    shares: Array | None
    """Where each cost of its scenario lies within its range. None if it ties with S for the costs as given."""
    proof: Evidence | None
    """None if it rests on the backend's word."""


def _shortened(share: Exact) -> Exact:
    """Exact ties need exact shares, but long ones would make the scenario's costs too long to solve."""
    return share if share.denominator < 2**24 else Fraction(round(share * 2**24), 2**24)


class Optima:
    """The possible optima found so far, and the search for more."""

    def __init__(self, instance: Milp, solution: Array, ends: Ends) -> None:
        self.instance, self.solution, self.ends = instance, solution, ends
        self.program = instance.program
        """With the variables fixed that are known to be stable."""
        self.winners: list[Array] = []
        """Solutions that were the best found in some scenario."""
        self.means: list[Mean] = []
        """Weighted means of winners that beat a candidate which no single one does."""
        self.solution_is_optimal = False
        self.proving = True
        """Whether our own tree has been quick enough."""

    def examine(self, candidate: Array, run: Run, tries: int) -> Iterator[Optimum]:
        """The optima of scenarios that favour the candidate, until it is one of them or is always beaten."""
        cost_of = self.program.cost_of
        if self.solution_is_optimal and cost_of(candidate) == cost_of(self.solution):
            self._remember(candidate)
            yield Optimum(candidate, None, None)
            return
        for _ in range(tries):
            if run.budget.expired or self.beater_of(candidate) is not None:
                return
            if (shares := self._favouring(candidate, run)) is None:
                return
            program = replace(self.program, cost=at_shares(self.instance, self.ends, shares).program.cost)
            if not program.fits_floats:
                return
            best, proof, optimal = self._solve(program, candidate, run)
            self._remember(best)
            if optimal:
                yield Optimum(best, shares, proof)
            if best is candidate:
                return

    def _remember(self, winner: Array) -> None:
        if not any(np.array_equal(winner, each) for each in (self.solution, *self.winners)):
            self.winners.append(winner)

    def beater_of(self, candidate: Array) -> Array | None:
        """The winner that beats the candidate by most, if any always does."""
        known = [self.solution, *self.winners]
        margins = [self.ends.difference(candidate, winner) for winner in known]
        return known[margins.index(max(margins))] if max(margins) > 0 else None

    def _favouring(self, candidate: Array, run: Run) -> Array | None:
        """Shares at which no winner beats the candidate. Only its variables between their bounds leave a choice."""
        low, high, _ = self.ends
        shares = objects((candidate <= self.program.lower).astype(int).tolist())
        if not len(inner := inner_columns(self.program, candidate, self.ends)):
            return shares
        shares[inner] = 0
        known, lead, rows, factors = [self.solution, *self.winners], len(inner), list[Row](), []
        for winner in known:
            step, factor = over_one_denominator(winner - candidate)
            terms = dict(enumerate(((high - low) * step)[inner]))
            size = sum(map(abs, terms.values()))
            rows.append(({**terms, lead: -size}, -sum((low + shares * (high - low)) * step), math.inf))
            factors.append(factor)
        cost, upper = objects([0] * lead + [-1]), np.ones(lead + 1, object)
        inverse = Program(cost, Rows.of(rows), 0 * upper, upper, np.zeros(lead + 1, bool))
        if not inverse.fits_floats:
            shares[inner] = (candidate < self.solution)[inner].astype(int).tolist()
            return shares
        found = exact_optimum(inverse, run.budget)
        if isinstance(found, Multipliers):
            weighted = zip(found.rows.tolist(), found.weights)
            self.means.append([(known[row], weight * factors[row]) for row, weight in weighted if weight > 0])
        if not isinstance(found, np.ndarray):
            return None
        shares[inner] = objects(map(_shortened, found[:lead]))
        return shares

    def _solve(self, program: Program, start: Array, run: Run) -> tuple[Array, Evidence | None, bool]:
        """The best solution found, its proof, and whether it is optimal."""
        best = min([start, *filter(self._is_within_bounds, self.winners)], key=program.cost_of)
        if self.proving:
            prover = Prover(program, program.cost_of(best))
            complete = prover.prove(run.part(_OWN_TREE_SHARE))
            best = best if prover.best is None else prover.best
            if complete:
                return best, prover.proof(run.budget), True
            self.proving = improving_ray(program, run.budget) is not None
        found, bound = solved_numerically(program, run, best)
        best = found if found is not None and program.cost_of(found) < program.cost_of(best) else best
        return best, None, credible_bound(program, bound, best) >= program.cost_of(best)

    def _is_within_bounds(self, point: Array) -> bool:
        return bool(((self.program.lower <= point) & (point <= self.program.upper)).all())

    def costs_at(self, shares: Array | None) -> Array:
        """In the user's units."""
        if shares is None:
            return self.instance.program.cost * self.instance.unit
        return (self.ends.low + shares * (self.ends.high - self.ends.low)) * self.ends.unit
