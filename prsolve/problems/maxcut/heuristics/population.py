"""Many annealing runs, recombined in a tournament.

Vertices that are connected and that several cuts place alike become one vertex, and the smaller graph is
annealed in turn (Houdayer and Martin's renormalisation). On lattices this far outdoes one long run.
If the runs do not soon agree, they turn to thermal cycling there, and elsewhere to parallel tempering.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from prsolve.check.maxcut.public import Graph, contracted
from prsolve.core.budget import Budget
from prsolve.core.graph import components
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.heuristics.annealing import Incumbent
from prsolve.problems.maxcut.heuristics.local_search import absorb
from prsolve.problems.maxcut.heuristics.tempering import Tempering

_FIRST_SWEEPS = 50
_TRUSTED_SWEEPS = 400
"""Shorter runs agree too easily to suggest that a cut is optimal, and are not worth recombining."""
_FEW_RUNS, _MANY_RUNS = 4, 40
"""No run grows beyond such a part of the whole effort: many short ones where cuts differ in patches."""
_CYCLED_RUNS, _LEAST_CYCLING = 10, 10_000
"""Thermal cycling starts afresh only for so many sweeps, and otherwise goes on from the best cut."""
_WORTH_ONE_RUN = 50_000
"""Elsewhere, up to this many sweeps do more good in one run than split up."""
_TEMPERING_FROM = 12
"""Tempering pays once the time left allows this many sweeps of annealing for each vertex."""
_ALWAYS_MANY = 500
_MAX_PATCH = 0.25
_PARENTS = 3
_FINALISTS = 5
_SECONDS_PER_EDGE = 3e-7

Cut = tuple[Array, int]


@dataclass(frozen=True)
class Effort:
    agreements: int
    """Stop once this many more runs have found the best cut."""
    sweeps: float = math.inf


def _classes(graph: Graph, cuts: list[Cut]) -> Array:
    """Numbers the connected sets that all the cuts place alike."""
    pattern = sum((sides ^ cuts[0][0]) << bit for bit, (sides, _) in enumerate(cuts))
    alike = ~graph.cut(np.asarray(pattern))
    roots = components(graph.size, graph.tails[alike], graph.heads[alike])
    return (np.cumsum(roots == np.arange(graph.size)) - 1)[roots]


def _recombined(
    graph: Graph, parents: list[Cut], sweeps: int, rng: np.random.Generator, budget: Budget
) -> Cut:
    """A cut that is at least as good as the best parent."""
    base, value = max(parents, key=lambda parent: parent[1])
    classes = _classes(graph, parents)
    small, _ = contracted(2 * classes + base, graph.tails, graph.heads, graph.weights)
    if not len(small.tails):
        return base, value
    best = Incumbent(small, np.zeros(small.size, np.int8), budget, greedy=False)
    other = best.annealer.cool(rng, min(sweeps, 20 * small.size), budget)[0]
    absorb(best.lists, child := best.sides.copy(), other)
    best.offer(child, budget)
    return best.sides[classes] ^ base, value + best.value


class _Tournament:
    def __init__(self, best: Incumbent, rng: np.random.Generator, budget: Budget) -> None:
        self.best, self.rng, self.budget = best, rng, budget
        self.levels: dict[int, list[Cut]] = {}
        self.agreed, self.cycling = 0, False
        self.patchy = True if best.graph.size <= _ALWAYS_MANY else None
        self._record = -1

    def enter(self, cut: Cut, sweeps: int, level: int = 0, fresh: bool = True) -> None:
        """A recombined cut is `fresh` evidence only if it beats its parents."""
        self.best.keep(*cut)
        if cut[1] > self._record:
            self._record, self.agreed = cut[1], 0
        elif cut[1] == self._record and fresh and sweeps >= _TRUSTED_SWEEPS:
            self.agreed += 1
        if sweeps < _TRUSTED_SWEEPS:
            return
        waiting = self.levels.setdefault(level, [])
        waiting.append(cut)
        if len(waiting) >= _PARENTS and not self.budget.expired:
            if self.patchy is None:
                shares = np.bincount(_classes(self.best.graph, waiting)) / self.best.graph.size
                self.patchy = bool(shares.max() < _MAX_PATCH)
            child = _recombined(self.best.graph, self.levels.pop(level), sweeps, self.rng, self.budget)
            self.enter(child, sweeps, level + 1, child[1] > max(value for _, value in waiting))

    def finish(self, sweeps: int) -> None:
        cuts = [cut for waiting in self.levels.values() for cut in waiting if cut[0] is not self.best.sides]
        finalists = [(self.best.sides, self.best.value), *sorted(cuts, key=lambda cut: -cut[1])][:_FINALISTS]
        if len(finalists) > 1 and self.budget.remaining > _SECONDS_PER_EDGE * len(self.best.graph.tails) / 3:
            self.best.keep(*_recombined(self.best.graph, finalists, sweeps, self.rng, self.budget))


def _longer(sweeps: int, tournament: _Tournament, whole: float, left: float) -> int:
    """The next run's length, given how many sweeps the whole effort allows and how many are left."""
    if tournament.cycling:
        return int(min(3 * sweeps, max(whole / _CYCLED_RUNS, min(whole, _LEAST_CYCLING))))
    if tournament.patchy is not False:
        return int(min(3 * sweeps, max(whole / _MANY_RUNS, 2 * _TRUSTED_SWEEPS)))
    longest = min(max(left, _TRUSTED_SWEEPS), max(whole / _FEW_RUNS, _WORTH_ONE_RUN))
    if tournament.agreed:
        return int(min(1.3 * sweeps, longest))
    return int(longest if 30 * sweeps > longest else 3 * sweeps)


def anneal_for(best: Incumbent, run: Run, effort: Effort, enough: float = math.inf) -> int:
    """Ever longer runs on every thread, until they agree or a cut weighs `enough`. Returns a thread's sweeps."""
    enough = min(enough, best.graph.positive_weight)
    if best.value >= enough or run.budget.expired:
        return 0
    overhead = min(_SECONDS_PER_EDGE * len(best.graph.tails), 0.1 * run.budget.remaining)
    budget = run.budget.part(at_most=schedule.POPULATION * run.budget.remaining - overhead)
    tournament, sweeps, done = _Tournament(best, run.rng, run.budget), _FIRST_SWEEPS, 0
    search, may_temper = best.annealer.cool, True
    with ThreadPoolExecutor(run.threads) as pool:
        while tournament.agreed < effort.agreements and best.value < enough and not budget.expired:
            if (length := int(min(sweeps, effort.sweeps - done))) < 1:
                break
            started, agreed = budget.elapsed, tournament.agreed
            going_on = not done or (tournament.cycling and length < _LEAST_CYCLING)
            starts = [best.sides if going_on else None] + [None] * (run.threads - 1)
            tasks = run.rng.spawn(run.threads), [length] * run.threads, [budget] * run.threads, starts
            results = list((pool.map if run.threads > 1 else map)(search, *tasks))
            made = max(1, *(made for _, _, made in results))
            sweep_rate, done = made / max(budget.elapsed - started, 1e-9), done + made
            for (sides, value, _), start in zip(results, starts):
                tournament.enter((sides, value), length, fresh=start is None)
            if tournament.agreed <= agreed:
                whole = min(sweep_rate * budget.seconds, effort.sweeps)
                left = min(sweep_rate * budget.remaining, effort.sweeps - done)
                sweeps = _longer(sweeps, tournament, whole * min(run.threads, 3), left)
                patchy, size = tournament.patchy, best.graph.size
                stuck = size > _ALWAYS_MANY and patchy is not None and not tournament.agreed
                if may_temper and stuck and (patchy or left > _TEMPERING_FROM * size):
                    may_temper, tempering = False, Tempering(best.annealer)
                    if tempering.applies:
                        search, sweeps = tempering.cycle if patchy else tempering.run, min(sweeps, size)
                        tournament.cycling = bool(patchy)
    if best.value < enough:
        tournament.finish(max(sweeps, _TRUSTED_SWEEPS))
    return done
