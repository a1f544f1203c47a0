"""All that solvers may import from this package."""

from prsolve.check.milp.cuts import derived_row, function_in, side_bounds
from prsolve.check.milp.dominance import against, inner_columns
from prsolve.check.milp.from_data import build
from prsolve.check.milp.multipliers import (
    MAX_BITS,
    Multipliers,
    combination,
    least_cost,
    least_in_box,
    multipliers_in,
    rounded_up,
)
from prsolve.check.milp.narrowing import Narrowing, bounded, pushing
from prsolve.check.milp.program import Program, Row, Rows, is_finite, objects, over_one_denominator
from prsolve.check.milp.propagation import is_empty, propagated, sides_of, tighten, with_finite_bounds
from prsolve.check.milp.scenarios import (
    Ends,
    MilpScenarios,
    at_shares,
    ends_at,
    keeping,
    regret_facts,
    tying_factor,
)
from prsolve.check.milp.tree import MAX_DEPTH, ProgramTree, proven_cost, under_ceiling
from prsolve.check.milp.view import MilpView
