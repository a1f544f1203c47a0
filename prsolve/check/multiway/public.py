"""All that solvers may import from this package."""

from prsolve.check.multiway.assembling import assemble
from prsolve.check.multiway.cuts import can_enumerate, enumerate_cuts, worst_case
from prsolve.check.multiway.from_data import build
from prsolve.check.multiway.persistency import holding
from prsolve.check.multiway.rules.stable import mean_scenario, with_bonus
from prsolve.check.multiway.scenarios import CutScenarios
from prsolve.check.multiway.tree import MAX_DEPTH, least_allowed, restricted
from prsolve.check.multiway.view import FREE, MultiwayView
