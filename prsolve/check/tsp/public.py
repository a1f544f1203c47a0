"""All that solvers may import from this package."""

from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.cuts import MAX_MEMBERSHIPS, Cut, counts, least_count
from prsolve.check.tsp.diagram import FAR, Diagram, Layer, lightest_path
from prsolve.check.tsp.duals import MAX_WORK, Dual, Edges, in_range
from prsolve.check.tsp.from_data import build, measured
from prsolve.check.tsp.legs import Legs
from prsolve.check.tsp.lengths import (
    MAX_WEIGHT,
    Weights,
    edges_outside,
    following_in,
    in_tour,
    length_bound,
    outward_total,
    rival_ratio,
)
from prsolve.check.tsp.one_tree import FIXED_BONUS, Row, own_weights, row_total, shortcuts, special_weights
from prsolve.check.tsp.possible_tours import (
    MAX_ROUNDS,
    Reduced,
    after_round,
    all_edges,
    first_diagram,
    inward_ends,
    mixed_weights,
    reduced,
)
from prsolve.check.tsp.ranges import Ranges, WorstWeights
from prsolve.check.tsp.rules.all_tours import MAX_ENUMERATED, all_tours, has_one_tour
from prsolve.check.tsp.rules.infeasible import counting_missing, is_stranded
from prsolve.check.tsp.rules.margin import free_lengths, may_hide_tie
from prsolve.check.tsp.rules.regret import regret_facts
from prsolve.check.tsp.rules.stable import MAX_PROBED_ROUNDS
from prsolve.check.tsp.scenarios import CEILING, MAX_LISTED, TourScenarios
from prsolve.check.tsp.sweep import MAX_TARGET, Priced, priced_for, swept
from prsolve.check.tsp.tree import MAX_CITIES
from prsolve.check.tsp.view import TspView
from prsolve.check.tsp.weight_proof import MAX_LISTED_TOURS
