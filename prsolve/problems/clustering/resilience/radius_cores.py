"""Regret and cores for k-center."""

from collections.abc import Callable, Iterator

import numpy as np

from prsolve.check.clustering.public import COVER_STEP, MAX_RAISED, Budgeted
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Outcome, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.resilience.cores import SiteCores
from prsolve.resilience.margins import Finding

_MAX_AT_ONCE = 200


def _proof(outcome: Outcome) -> Evidence:
    return {"solution": outcome.solution, "proofs": list(outcome.evidence)}


class RadiusCores(SiteCores):
    _top: Outcome | None = None

    def _solved(self, raised: Array, inward: bool, run: Run) -> Outcome:
        assert self.scenarios is not None
        return self.solve(self.scenarios.raising(raised, inward), run.inner(self.solution))

    def top(self, run: Run) -> Outcome:
        """The optimum with every distance at the top of its range."""
        self._top = self._top or self._solved(np.array(True), True, run.part(schedule.ONE_OPTIMUM))
        return self._top

    def reach(self) -> float | None:
        assert self.scenarios is not None and self._top is not None
        return float(self.scenarios.tables()[1][self._top.solution, self.instance.costs.clients].max())

    def budget_fields(self, run: Run) -> Evidence:
        return {"solution": self.top(run).solution}

    def first_prices(self, budget: Budgeted, run: Run) -> Array:
        covers = budget.grid.costs == 0
        return COVER_STEP // np.maximum((covers * covers.sum(axis=1, keepdims=True)).max(axis=0), 1)

    def regret(self, run: Run) -> Iterator[Finding]:
        if self.scenarios is None:
            yield from self.envelope()
            return
        bottom, raised = self._solved(np.array(False), False, run.part(schedule.ONE_OPTIMUM)), []
        yield Finding({"kind": "loss", "solution": bottom.solution}, rival=bottom.solution)
        low, high, *_ = self.scenarios.tables()
        clients, unit = self.instance.costs.clients, self.scenarios.unit()
        tops, least = high[self.solution, clients], low[bottom.solution, clients].max()
        allowance = self.instance.tolerance * self.ledger.question.objective
        for point in np.argsort(-tops)[:MAX_RAISED, None]:
            if (
                run.budget.expired
                or int(tops[point][0] - least) * unit <= self.ledger.known.regret_lower + allowance
            ):
                break
            outcome = self._solved(
                self.scenarios.pairs_used(point, self.solution[point]), False, run.part(schedule.ONE_OPTIMUM)
            )
            raised.append({"point": point, **_proof(outcome)})
            yield Finding({"kind": "loss", "solution": outcome.solution}, rival=outcome.solution)
        yield Finding({"kind": "regret", **_proof(bottom), "raised": raised}, tentative=True)

    def fragile(self, effort: int, run: Run) -> Iterator[Finding]:
        if self.scenarios is None:
            return
        run = self._limited(run)
        top, clients = self.top(run), self.instance.costs.clients
        low, high, *_ = self.scenarios.tables(inward=True)
        limit, found = high[top.solution, clients].max(), []
        changed, kept = self.ledger.known.changed.copy(), self.ledger.known.kept.copy()
        suggested, self.suggested = self.suggested, []
        for source in ([self.solution, top.solution, *suggested], self.candidates(effort, run)):
            for candidate in source:
                differs, stays = self.items.changed(candidate), self.items.kept(candidate)
                if (
                    low[candidate, clients].max() <= limit
                    and (((differs & ~changed) | (stays & ~kept)) & self.undecided).any()
                ):
                    changed, kept = changed | differs, kept | stays
                    found.append(candidate)
                if len(found) >= _MAX_AT_ONCE:
                    break
        if found:
            evidence = {"kind": "optimum", **_proof(top), "solutions": [{"solution": each} for each in found]}
            yield Finding(evidence, optima=tuple(found), tentative=True)

    def confirm(
        self, candidate: Solution, run: Run, wanted: Callable[[Solution], bool] | None = None
    ) -> Iterator[Finding]:
        self.suggested.append(candidate)
        yield from self.fragile(0, run)
