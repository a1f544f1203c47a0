"""`infeasible`: a tree shows that no choice of sites has an allowed pair for every client."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.grid import MAX_CLIENTS, Grid
from prsolve.check.clustering.rules.cover import COVER_STEP, cover_grid
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.clustering.tree import least_cost


def allowed_grid(instance: SitedView) -> Grid:
    require(
        instance.forbidden is not None and instance.size < MAX_CLIENTS, "no pair is forbidden, or too many"
    )
    return cover_grid(np.logical_not(instance.forbidden).T.copy(), instance.k or len(instance.site_names))  # type: ignore[arg-type]


def check(instance: SitedView, evidence: Fields) -> None:
    require(
        least_cost(allowed_grid(instance), evidence, COVER_STEP) == COVER_STEP,
        "some sites may serve everyone",
    )
