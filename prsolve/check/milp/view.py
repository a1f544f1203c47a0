"""A user's model, as its checker sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.milp.program import Program
from prsolve.check.milp.variables import Variables
from prsolve.core.instance import View
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.models.data import Exact


@dataclass(eq=False, repr=False, kw_only=True)
class MilpView(View):
    """A solution holds an exact value for each variable. The items are the watched variables."""

    problem = "milp"
    item_word = "variable"
    program: Program
    """It always minimises: the user's objective is `offset + unit · cost · x`, with a negative unit to maximise."""
    unit: Fraction
    offset: Fraction
    maximize: bool
    variables: Names
    row_names: list[str]
    watched: Array
    """Columns, in order."""
    names: Names
    uncertain: Array
    """Whether each variable's coefficient in the objective may be off."""
    ranges: dict[int, tuple[Exact, Exact]]
    """The user's own ranges of coefficients, by column."""
    resolved_options: dict[str, Any] = field(default_factory=dict)
    """The options behind the last four, as plain data."""
    input: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        program = self.program
        self.doubtful = doubtful = self.uncertain.copy()
        doubtful[[column for column, (low, high) in self.ranges.items() if low < high]] = True
        hidden = program.lower != program.upper
        hidden[self.watched] = False
        self.adapts = bool((hidden & doubtful).any())
        """Whether the best unwatched values can change with the costs, while the watched ones stay."""
        self.items_fix_cost = not (hidden & (doubtful | (program.cost != 0))).any()
        self.has_exceptions = bool(self.ranges or program.cost[~self.uncertain].any())
        self.default_gamma = Fraction(1) if self.ranges else None

    @property
    def has_threshold(self) -> bool:
        return not self.ranges

    def items(self, solution: Array) -> Variables:
        return Variables(solution, self.watched, self.item_names)

    def value_of(self, cost: Exact) -> Fraction:
        return self.offset + self.unit * cost

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        program, rows = self.program, self.program.rows
        yield f"{self.unit} {self.offset}"
        yield self.variables.spelled()
        yield from (program.cost, program.lower, program.upper, program.integer)
        yield from (rows.starts, rows.columns, rows.values, rows.lower, rows.upper)
        yield from (self.watched, np.flatnonzero(self.uncertain))
        yield " ".join(f"{column}:{low}:{high}" for column, (low, high) in sorted(self.ranges.items()))

    @property
    def certificate_room(self) -> int:
        return 2**28
