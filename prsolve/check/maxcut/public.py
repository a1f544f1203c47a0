"""All that solvers may import from this package."""

from prsolve.check.definite import LARGEST_DENSE
from prsolve.check.maxcut.from_data import build
from prsolve.check.maxcut.graph import (
    MAX_ENUMERATED,
    Graph,
    Reducer,
    contracted,
    distance,
    doubled,
    grouped,
    merged,
    moved,
    rounded,
    stretched,
    tied,
    unrounded,
)
from prsolve.check.maxcut.leaf import MAX_CLIQUE, MAX_WORK, Meter, leaf_bound
from prsolve.check.maxcut.rules.near import LARGEST_COMPLETE, moves_within, open_components, with_spread
from prsolve.check.maxcut.rules.rival import rival_ratio
from prsolve.check.maxcut.tree import node_work
from prsolve.check.maxcut.view import MaxCutView
