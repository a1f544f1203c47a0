"""Reference tours, and a dual under the average of their worst scenarios.

Against one tour, a rival gains wherever it differs. Against a mixture it gains less, which leaves a smaller gap and
far fewer tours to list. The mixture comes from fictitious play between the LP and Lin-Kernighan.
"""

import numpy as np

from prsolve.check.tsp.public import CEILING, Dual, TourScenarios, all_edges, edges_outside, mixed_weights
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.relaxations.held_karp import first_edges
from prsolve.problems.tsp.relaxations.separation import separate
from prsolve.problems.tsp.relaxations.tour_lp import TourLp, cut_fields
from prsolve.problems.tsp.resilience.guessing import Guesser

_REFERENCES = 20


class Averaging:
    def __init__(self, scenarios: TourScenarios, guesser: Guesser, best: Array, run: Run) -> None:
        self.guesser, self.ranges, self.tours = guesser, scenarios.ranges(best, 42, 43), [best]
        self.edges = edges = all_edges(self.ranges, best)
        self._low = edges.weights
        self._scale = 2.0**14 * len(best) / 2**42
        chosen = np.unique(edges.find(*first_edges(guesser.space, best)))
        self.lp = TourLp(
            edges.size, edges.tails[chosen], edges.heads[chosen], 0.0 * chosen, edges.forced[chosen]
        )
        self.dual: Dual | None = None
        self._best: tuple[int, list[Array]] = CEILING, []

    def reduction(self, run: Run) -> Evidence | None:
        """The member of that name in `stable` evidence, without an order."""
        playing, visits = run.part(schedule.FICTITIOUS_PLAY), np.zeros((self.edges.size,) * 2)
        while len(self.tours) < _REFERENCES and not playing.budget.expired:
            if (values := self._solve(8 if len(self.tours) == 1 else 3, run)) is None:
                break
            visits[self.lp.tails, self.lp.heads] += values
            visits[self.lp.heads, self.lp.tails] += values
            reply = self.guesser.reply_to(visits / len(self.tours), self.tours, playing)
            if self.ranges.high(reply, np.roll(reply, -1)).sum(dtype=float) > CEILING / 2:
                break
            if len(self.tours) == 3 and not any(len(edges_outside(reply, each)[0]) for each in self.tours):
                break
            self.tours.append(reply)
        self._solve(12, run)
        if self.dual is None:
            return None
        cuts = cut_fields([self.lp.cuts[cut] for cut in self.dual.cuts], self.edges.size)
        dual = {**self.dual._asdict(), "cuts": np.arange(len(self.dual.cuts)), "ray": None}
        return {"scale": self.ranges.scale, "references": np.array(self._best[1]), **cuts, **dual}

    def _solve(self, patience: int, run: Run) -> Array | None:
        """Cut until that many rounds gain little, and price. Keep the dual with the least gap."""
        edges, lp, history = self.edges, self.lp, []
        edges.weights, target = mixed_weights(self.ranges, edges, self._low, self.tours)
        lp.set_costs(edges.weights[edges.find(lp.tails, lp.heads)] * self._scale)
        while (solution := lp.solve(run.budget)).status == "optimal" and not run.budget.expired:
            assert solution.values is not None
            history.append(solution.objective)
            gap = target * self._scale - solution.objective
            slow = len(history) > patience and history[-1] - history[-1 - patience] <= 0.01 * gap
            dual = lp.duals(solution, self._scale)
            if not slow and run.budget.remaining >= 0.2 * run.budget.seconds:
                lp.retire()
                if separate(lp, lp.support(solution.values), 1, run.rng, self.tours[0]).added:
                    continue
            if dual is None:
                return None
            bound, reduced = edges.price(dual, lp.cuts, (), edges.forced, np.ones(len(edges.keys), bool))
            if target - bound < self._best[0]:
                self.dual, self._best = dual, (target - bound, list(self.tours))
            wanted = reduced < -1e-6 / self._scale
            wanted[edges.find(lp.tails, lp.heads)] = False
            if not len(entering := np.flatnonzero(wanted)):
                return solution.values
            entering = entering[np.argsort(reduced[entering])[: 2 * edges.size]]
            lp.add_edges(edges.tails[entering], edges.heads[entering], edges.weights[entering] * self._scale)
            del history[:-1]
        return None
