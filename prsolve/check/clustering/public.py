"""All that solvers may import from this package."""

from prsolve.check.clustering.balls import Balls
from prsolve.check.clustering.checker import ClusteringChecker, SitedChecker
from prsolve.check.clustering.confinement import (
    Confinement,
    by_averaging,
    spacings_of,
)
from prsolve.check.clustering.costs import EXACT_ROOM, Costs, MatrixCosts, PointCosts
from prsolve.check.clustering.from_data import build_means, build_sited
from prsolve.check.clustering.grid import MAX_CLIENTS, MAX_COST, MAX_GRID_PAIRS, Grid, grid_of
from prsolve.check.clustering.items import matched
from prsolve.check.clustering.means_separation import MAX_SEPARATION_WORK, budget_of, sure_points
from prsolve.check.clustering.means_view import MeansView
from prsolve.check.clustering.median_separation import MAX_CELLS, Separation, without_cluster
from prsolve.check.clustering.moments import MAX_MOMENT_CLUSTERS, MAX_MOMENT_WORK, Moments, moment_work
from prsolve.check.clustering.partition import (
    MAX_PAIRS,
    Clusters,
    Partition,
    geometry,
    sharing,
    square_distances,
)
from prsolve.check.clustering.quotas import Quotas, Tolled
from prsolve.check.clustering.rules.chains import MAX_SEEDS, chains_reject
from prsolve.check.clustering.rules.cover import COVER_STEP, MAX_COVER_CELLS, cover_grid, coverage
from prsolve.check.clustering.rules.enumeration import (
    MAX_CLOSE_RIVALS,
    MAX_ENUMERATED_POINTS,
    best_other,
    can_enumerate,
    close_assignments,
    close_partitions,
)
from prsolve.check.clustering.rules.exhaustion import can_exhaust, exhaust, is_small
from prsolve.check.clustering.rules.infeasible import allowed_grid
from prsolve.check.clustering.rules.loss import MAX_PAIRED_POINTS, distance_ends
from prsolve.check.clustering.rules.margin import free_move
from prsolve.check.clustering.rules.overlap import overlap_problem
from prsolve.check.clustering.rules.prices import priced_bound, takes_prices
from prsolve.check.clustering.rules.regret import MAX_RAISED
from prsolve.check.clustering.rules.rival import (
    facility_ratio,
    loss_and_gain,
    means_factor,
    median_ratio,
    only_paid_by,
    shared_costs,
    touched,
)
from prsolve.check.clustering.rules.second_cover import crossings
from prsolve.check.clustering.rules.separation import (
    MAX_CLUSTER_PAIRS,
    anchored_points,
    reach_of,
    settled_clients,
)
from prsolve.check.clustering.rules.sites import Budgeted, budgeted, possible_sets
from prsolve.check.clustering.rules.spectral import scatter_of, spectral_bound
from prsolve.check.clustering.savings import MAX_BOX_WORK, Savings
from prsolve.check.clustering.scenarios import MAX_SCENARIO_PAIRS, SiteScenarios, assignments
from prsolve.check.clustering.semidefinite import cut_matrix, least_value
from prsolve.check.clustering.site_sets import SiteSets, TooMany
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.clustering.tree import CLOSED, FREE, MAX_WORK, OPEN, relax, work_of
from prsolve.check.clustering.view import ClusteringView
from prsolve.check.rounding import as_factor, outward_factor
