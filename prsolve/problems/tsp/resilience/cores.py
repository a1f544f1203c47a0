"""A tour's regret, its stable and fragile legs, and draws."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from prsolve.check.facts import Facts
from prsolve.check.tsp.public import MAX_LISTED, Cut, Legs, TourScenarios, edges_outside, has_one_tour
from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.engine import solved_again
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.resilience.guessing import Guesser
from prsolve.problems.tsp.resilience.listing import Listing
from prsolve.problems.tsp.resilience.regret import regret_findings
from prsolve.problems.tsp.resilience.sampling import ReducedSampler, WarmSampler
from prsolve.resilience.cores import Cores, Sampler
from prsolve.resilience.margins import Finding

_MAX_KEPT_LP = 160
"""Beyond this, plain branching is slower than a sweep from a fresh LP."""
_LIKELY_LISTED = 600
_MAX_SOLVED = 1500
"""Beyond this, no scenario is solved to optimality in a useful time."""


class TourCores(Cores[Tsp]):
    """First a diagram of all possible optima. Where that is too large, fragile legs are found one solve at a time."""

    efforts = 2
    shares = schedule.CORE_ROUND
    scenarios: TourScenarios
    items: Legs
    _listing: Listing | None = None
    _listed = _solved_again = False
    _latest: Array | None = None
    """The last tour that was proven a possible optimum."""

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self.scenarios)

    @property
    def _cuts(self) -> Sequence[Cut]:
        return self._listing.found.priced.cuts if self._listing else ()

    def regret(self, run: Run) -> Iterator[Finding]:
        hint = next((each for each in self.ledger.outcome.evidence if "links" in each), None)
        ranges = self.scenarios.ranges(self.solution, 50, 50)
        if not self._listed and self.instance.nodes <= _LIKELY_LISTED:
            run = run.part(schedule.REGRET_BEFORE_LISTING)
        elif not self._listed and self.instance.nodes > MAX_LISTED:
            run = run.part(0)  # with no core to find, one long solve follows in its place
        for finding in regret_findings(self.instance, ranges, self.solution, hint, run):
            self.suggested += (
                [] if finding.rival is None or self.instance.nodes > _MAX_SOLVED else [finding.rival]
            )
            yield finding

    def stable(self, effort: int, run: Run) -> Iterator[Finding]:
        from prsolve.problems.tsp.resilience.averaging import Averaging

        if has_one_tour(self.instance):
            yield Finding({"kind": "stable"})
        elif not self._listed and self.instance.nodes <= _MAX_SOLVED:
            self._listed, part = True, run.part(schedule.REDUCTION)
            best = self._guesser.best_in(self._guesser.high, [self.solution, *self.suggested], part, 100)
            if (
                reduction := Averaging(self.scenarios, self._guesser, best, part).reduction(part)
            ) is not None:
                self._listing = Listing(self.scenarios, self.items, reduction)
                yield self._listing.finding(run)
                yield from self._listing.rivals()
        elif not self.ledger.known.regret_is_exact and not self._solved_again:
            self._listed = self._solved_again = True
            yield from self.regret(
                run.part(schedule.REGRET_AGAIN) if self.instance.nodes <= _MAX_SOLVED else run
            )

    def fragile(self, effort: int, run: Run) -> Iterator[Finding]:
        if self._listed and self.instance.nodes <= _MAX_SOLVED:
            yield from super().fragile(effort, run)

    def candidates(self, effort: int, run: Run) -> Iterator[Array]:
        """First with all open legs made long at once, and then leg by leg."""
        legs, known = self.items, -1
        yield self.solution
        while known != (known := int((wanted := self._wanted()).sum())) and known:
            starts = [self.solution] + ([] if self._latest is None else [self._latest])
            yield self._guesser.against(
                legs.tails[wanted], legs.heads[wanted], starts, run.part(schedule.GUESS)
            )
        for start in (self.solution, self._latest):
            if start is not None:
                yield from self._guesser.avoiding(legs, self._wanted(), start, run)

    def _wanted(self) -> Array:
        return self.undecided & ~self.ledger.known.changed

    def confirm(
        self, candidate: Array, run: Run, wanted: Callable[[Array], bool] | None = None
    ) -> Iterator[Finding]:
        if self.instance.nodes > _MAX_SOLVED:
            return
        (low, high, _), wanted = self.scenarios.listed, wanted or self.tells
        while wanted(candidate) and (key := hash(candidate.tobytes())) not in self._tried:
            scenario = Tsp.from_view(self.scenarios.corner(candidate, best=True, inward=True))
            bounds = solved_again(scenario, self._cuts, run.inner(candidate))
            outcome, found = bounds.outcome(), bounds.tour
            self._tried |= set() if run.budget.expired else {key}
            if not bounds.closed:
                return
            if (low <= high).all() or not len(edges_outside(found, candidate)[0]):
                self._latest = found
                yield from self._possible(found, candidate, outcome) if wanted(found) else ()
                return
            candidate = found

    def _possible(self, tour: Array, favoured: Array, outcome: Outcome) -> Iterator[Finding]:
        if outcome.bound is not None:
            yield Finding(facts=Facts.of_optimum(self.items, tour), rival=tour, optima=(tour,))
        else:
            yield Finding.of_optimum(tour, favoured, outcome)

    def sampler(self, sigma: float | None) -> Sampler | None:
        scenarios, listing = self.scenarios if sigma is None else None, self._listing
        common = self.instance, self.solution, scenarios, sigma, self.proven_stable, self.solve
        if sigma is None and listing and (listing.paths or self.instance.nodes <= _MAX_KEPT_LP):
            return ReducedSampler(*common, listing.found, listing.paths)
        if sigma is None and self.instance.nodes > MAX_LISTED:
            return None
        return WarmSampler(*common, self._cuts)
