"""Regret and cores for k-median, discrete k-means and facility location."""

from collections.abc import Callable, Iterator

import numpy as np

from prsolve.check.clustering.public import Budgeted
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.branching import Tree
from prsolve.problems.clustering.exact.engine import Scaling, first_prices, prove
from prsolve.problems.clustering.heuristics.swap import swap_search
from prsolve.problems.clustering.resilience.cores import SiteCores
from prsolve.resilience.margins import Finding

_MAX_RETRIES = 4


class SumCores(SiteCores):
    def regret(self, run: Run) -> Iterator[Finding]:
        yield from super().regret(run) if self.scenarios else self.envelope()

    def budget_fields(self, run: Run) -> Evidence:
        assert self.scenarios is not None
        return Scaling.of(self.scenarios.corner(self.solution, False, False), self.solution).fields()

    def first_prices(self, budget: Budgeted, run: Run) -> Array:
        start = first_prices(budget.grid, self.solution)
        return Tree(budget.grid, budget.cutoff, start).solve(run.budget, 1).root_steps[0]

    def confirm(
        self, candidate: Solution, run: Run, wanted: Callable[[Solution], bool] | None = None
    ) -> Iterator[Finding]:
        """What beats a candidate in its own best scenario becomes the candidate."""
        for _ in range(_MAX_RETRIES):
            key = hash(candidate.tobytes())
            if self.scenarios is None or key in self._tried or not (wanted or self.tells)(candidate):
                return
            self._tried.add(key)
            scenario = self.scenarios.corner(candidate, best=True, inward=True)
            search = swap_search(scenario, run.inner(candidate))[0]
            found = search.assignment(scenario.self_served)
            if scenario.cost(found) >= scenario.cost(candidate):
                outcome = prove(scenario, candidate, run.part(schedule.ONE_OPTIMUM).inner())
                if scenario.cost(found := outcome.solution) == scenario.cost(candidate):
                    yield Finding.of_optimum(candidate, candidate, outcome)
                    return
            if self.instance.fault_in(candidate := np.asarray(found)):
                return
