"""All that solvers may import from this package."""

from prsolve.check.definite import LARGEST_DENSE
from prsolve.check.maxcut.checker import MaxCutChecker
from prsolve.check.maxcut.contraction import Contraction, with_bonus
from prsolve.check.maxcut.from_data import build
from prsolve.check.maxcut.graph import (
    MAX_ENUMERATED,
    Graph,
    Reducer,
    contracted,
    doubled,
    merged,
    moved,
    rounded,
    tied,
    unrounded,
)
from prsolve.check.maxcut.leaf import MAX_CLIQUE, MAX_WORK, Meter, leaf_bound
from prsolve.check.maxcut.rules.margin import against_ties
from prsolve.check.maxcut.rules.near import LARGEST_COMPLETE, moves_within, pieces_of, with_spread
from prsolve.check.maxcut.rules.rival import rival_ratio
from prsolve.check.maxcut.tree import node_work
from prsolve.check.maxcut.view import MaxCutView
