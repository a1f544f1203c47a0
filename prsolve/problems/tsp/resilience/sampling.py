"""Draws that start from what the core has found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prsolve.check.tsp.public import Cut, Legs, Reduced, inward_ends
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.tsp.exact.engine import solved_again
from prsolve.problems.tsp.relaxations.separation import Support
from prsolve.problems.tsp.relaxations.tour_lp import tour_in
from prsolve.problems.tsp.resilience.paths import Paths
from prsolve.problems.tsp.resilience.resolving import KeptLp
from prsolve.resilience.cores import Draw, Sampler

_MIN_SECONDS = 0.5
"""An LP that is cut short loses its basis, and the first draws, which find its cuts, take longest."""


@dataclass(eq=False)
class WarmSampler(Sampler):
    cuts: Sequence[Cut] = ()

    def __call__(self, run: Run) -> Draw:
        scenario = self.scenario(run.rng).view
        bounds = solved_again(scenario, self.cuts, run.inner(self.solution))
        return Draw(bounds.tour, float(scenario.evaluate(self.solution) - bounds.objective), bounds.closed)


@dataclass(eq=False)
class ReducedSampler(Sampler):
    """Only the edges that a reduction has left, and the tour's own, are drawn. A diagram or an LP solves them."""

    found: Reduced
    paths: Paths | None

    def __post_init__(self) -> None:
        legs, ranges = self.instance.items(self.solution), self.found.ranges
        assert isinstance(legs, Legs)
        self._own, self._ends = self.found.priced.edges.find(legs.tails, legs.heads), inward_ends(self.found)
        dropped = legs.tails[self._own < 0], legs.heads[self._own < 0]
        self._dropped = ranges.low(*dropped), ranges.high(*dropped)
        self._lp: KeptLp | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_lp": None}

    def __call__(self, run: Run) -> Draw:
        (low, high), edges, ranges = self._ends, self.found.priced.edges, self.found.ranges
        costs = low + ((high - low) * run.rng.random(len(low))).astype(np.int64)
        own = costs[self._own].sum() + run.rng.uniform(*self._dropped).sum()
        used, proven = self._shortest(costs, run)
        if used is None or (loss := own - costs[:-1][used].sum()) <= 0:
            return Draw(self.solution, 0.0, proven)
        tour = tour_in(Support(edges.size, edges.tails, edges.heads, used.astype(np.float64)))
        assert tour is not None
        return Draw(tour, float(loss) * float(ranges.view.unit / ranges.scale), proven)

    def _shortest(self, costs: Array, run: Run) -> tuple[Array | None, bool]:
        if self.paths is not None:
            return self.paths.shortest(costs)[:-1], True
        self._lp = self._lp or KeptLp(self.found.priced)
        budget = max(run.budget, Budget(_MIN_SECONDS), key=lambda each: each.remaining)
        return self._lp.shortest(costs[:-1], budget)
