"""Local search under a budget: descents, a population that shares its edges, and kicks."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.core.threads import side_by_side
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.arrays import Candidates, Geometry, SpatialIndex, candidates_of, lengths_of
from prsolve.problems.tsp.heuristics import chains, edge_assembly, lin_kernighan
from prsolve.problems.tsp.heuristics.construction import greedy, nearest_neighbour, with_fixed_edges
from prsolve.problems.tsp.heuristics.tours import Tour, random_state, tour_of

DEPTH = 10
WALK = 20
_TRIES_PER_SLICE = 2000
_KICKS_PER_SLICE = 100
_CITIES_PER_THREAD = 250
_CITIES_PER_RETRY = 150
_MAX_RETRIES = 8
_FOLLOWERS = 6
_ROUNDING_NOISE = 0.4
_MAX_CITIES_HELD = 3_000_000


Item = TypeVar("Item")
Output = TypeVar("Output")


class Improver:
    """Holds the best tour, in the spatial index's numbers. A step is a move, a new tour, a crossing or a kick."""

    def __init__(self, space: SpatialIndex, order: Array, run: Run, geometry: Geometry | None = None) -> None:
        self.space, self.run, self.tour = space, run, tour_of(order)
        self.geometry = space.geometry if geometry is None else geometry
        self.steps = 0
        self._threads = max(1, min(run.threads, space.size // _CITIES_PER_THREAD))
        self._work = [chains.workspace(space.size) for _ in range(self._threads)]
        self._reported = -math.inf
        self._report()

    @property
    def solution(self) -> Array:
        return self.space.solution(self.tour.order)

    @cached_property
    def candidates(self) -> Candidates:
        space = self.space
        return (
            space.candidates
            if self.geometry is space.geometry
            else candidates_of(self.geometry, space.listed)
        )

    def _allowed(self, steps: int) -> int:
        if self.space.size < 4 or self.run.budget.expired:
            return 0
        return steps if self.run.max_steps is None else min(steps, self.run.max_steps - self.steps)

    def _report(self) -> None:
        """Scoring a tour takes time, so large ones are reported less often."""
        if self.run.is_heard and self.run.budget.elapsed - self._reported > 1e-6 * self.space.size:
            self.run.report(objective=self.space.instance.evaluate(self.space.cities[self.tour.order]))
            self._reported = self.run.budget.elapsed

    def _length(self, order: Array) -> float:
        return float(np.maximum(lengths_of(self.geometry, order, np.roll(order, 1)), 0).sum())

    def _in_parallel(self, task: Callable[[int, Item], Output], items: Sequence[Item]) -> list[Output]:
        """`task(thread, item)` for each item, in order."""

        def share(thread: int) -> list[Output]:
            return [task(thread, item) for item in items[thread :: self._threads]]

        shares = side_by_side(share, [(thread,) for thread in range(self._threads)], self._threads)
        return [shares[place % self._threads][place // self._threads] for place in range(len(items))]

    def descend(self, depth: int = DEPTH, *, thorough: bool = False) -> bool:
        """Make improving moves; if thorough, until a whole pass finds none. Return whether it got that far."""
        work, again = self._work[0], True
        while again:
            before = self.steps
            chains.wake_all(work, self.tour.order)
            while work.counts[chains.WAITING]:
                if not (moves := self._allowed(_TRIES_PER_SLICE)):
                    return self.space.size < 4
                work.counts[chains.MOVES] = 0
                lin_kernighan.descend(
                    self.geometry, self.candidates, self.tour, work, depth, _TRIES_PER_SLICE, moves
                )
                self.steps += int(work.counts[chains.MOVES])
            self._report()
            again = thorough and self.steps > before
        return True

    def polish(self, cities: Array, kicks: int) -> None:
        """Descend from some cities only, and kick near them."""
        work, rng = self._work[0], self.run.rng
        chains.wake_all(work, np.unique(cities))
        work.random[:] = random_state(rng)
        lin_kernighan.descend(
            self.geometry, self.candidates, self.tour, work, DEPTH, _TRIES_PER_SLICE, _TRIES_PER_SLICE
        )
        chosen = rng.choice(cities, kicks).astype(np.int64)
        lin_kernighan.kick(self.geometry, self.candidates, self.tour, work, DEPTH, WALK, chosen)

    def _founder(self, budget: Budget, thread: int, rng: np.random.Generator) -> Array | None:
        if budget.expired:
            return None
        return self._descended(nearest_neighbour(self.space, Run(budget, rng)), budget, thread)

    def _descended(self, order: Array, budget: Budget, thread: int) -> Array | None:
        tour, work = tour_of(with_fixed_edges(self.space, order)), self._work[thread]
        chains.wake_all(work, tour.order)
        while work.counts[chains.WAITING] and not budget.expired:
            lin_kernighan.descend(
                self.geometry, self.candidates, tour, work, DEPTH, _TRIES_PER_SLICE, _TRIES_PER_SLICE
            )
        return None if work.counts[chains.WAITING] else tour.order

    def evolve(self, size: int | None = None) -> bool:
        """Cross up to `size` tours until they agree. Return whether the time allowed for all of them."""
        cities = self.space.size
        size = size or max(2, min(max(cities // 4, 8), 300, _MAX_CITIES_HELD // cities))
        if not (wanted := self._allowed(size - 1)):
            return size == 1
        founding = self.run.budget.part(schedule.FIRST_POPULATION)
        found = self._in_parallel(partial(self._founder, founding), self.run.rng.spawn(wanted))
        tours = [self.tour, *(tour_of(order) for order in found if order is not None)]
        self.steps += len(tours) - 1
        self._breed(tours)
        return len(tours) > wanted

    def follow(self, tails: Array, heads: Array, values: Array) -> None:
        """Cross the tour with some that keep to the heavy edges of a fractional one."""

        def rounded(thread: int, rng: np.random.Generator) -> Array | None:
            ranked = np.argsort(rng.random(len(values)) * _ROUNDING_NOISE - values)
            return self._descended(
                greedy(self.space, (tails[ranked], heads[ranked])), self.run.budget, thread
            )

        found = self._in_parallel(rounded, self.run.rng.spawn(self._allowed(_FOLLOWERS)))
        self._breed([self.tour, *(tour_of(order) for order in found if order is not None)])
        self.kick(self.space.size // 5)

    def _breed(self, tours: list[Tour]) -> None:
        rng, budget = self.run.rng, self.run.budget
        links = np.array([edge_assembly.links_of(tour.order) for tour in tours])
        lengths = np.array([self._length(tour.order) for tour in tours])
        scratches = [edge_assembly.scratch(self.space.size) for _ in self._work]
        donors, alive, idle = np.empty_like(links), np.arange(len(tours)), 0

        def cross(thread: int, job: list[int]) -> None:
            taker, donor, scratches[thread].random[0] = job
            if not budget.expired:
                lengths[taker] -= edge_assembly.cross(
                    self.geometry,
                    self.candidates,
                    tours[taker],
                    links[taker],
                    donors[donor],
                    scratches[thread],
                )

        while idle < 3 and np.ptp(lengths[alive]) > 1e-12 * lengths.min() and self._allowed(1):
            started, before = budget.elapsed, lengths.sum()
            alive = rng.permutation(alive)
            jobs = np.c_[alive, np.roll(alive, 1), rng.integers(2**63, size=len(alive))].tolist()
            jobs = jobs[: self._allowed(len(jobs))]
            donors[:] = links
            self._in_parallel(cross, jobs)
            self.steps += len(jobs)
            idle = 0 if lengths.sum() < before else idle + 1
            self.tour = tours[lengths.argmin()]
            self._report()
            if budget.remaining < 8 * (budget.elapsed - started):  # fewer tours agree sooner
                alive = alive[np.argsort(lengths[alive])[: max(2, len(alive) * 2 // 3)]]

    def kick(self, count: float = math.inf, patience: float = math.inf) -> None:
        """Kick `count` times, or until `patience` kicks in a row have gained nothing."""
        if not self._allowed(1):
            return
        idle, size = 0, self.space.size
        shared = self._threads > 1 and size >= 2000
        noise = 1e-12 * self._length(self.tour.order)
        while idle < patience:
            batch = self._allowed(
                int(min(count, max(size // 10, 2000) * self._threads if shared else _KICKS_PER_SLICE))
            )
            if not batch:
                break
            if shared:
                gain = self._kick_apart(batch)
            else:
                gain = self._kick_among(self.tour, 0, self.run.rng, range(size), batch)
            count -= batch
            self.steps += batch
            idle = 0 if gain > noise else idle + batch
            if not idle:
                self._report()

    def _kick_among(
        self, tour: Tour, thread: int, rng: np.random.Generator, cities: range, count: int
    ) -> float:
        work, gain = self._work[thread], 0.0
        work.random[:] = random_state(rng)
        for done in range(0, count, _KICKS_PER_SLICE):
            if not self.run.budget.expired:
                chosen = rng.integers(cities.start, cities.stop, min(_KICKS_PER_SLICE, count - done))
                gain += lin_kernighan.kick(self.geometry, self.candidates, tour, work, DEPTH, WALK, chosen)
        return gain

    def _kick_apart(self, count: int) -> float:
        """Each thread kicks its own region of its own copy, and the best copy takes over the others' gains."""
        threads, size = self._threads, self.space.size
        copies, generators = [tour_of(self.tour.order) for _ in range(threads)], self.run.rng.spawn(threads)

        def kick(thread: int, _: int) -> float:
            region = range(size * thread // threads, size * (thread + 1) // threads)
            return self._kick_among(
                copies[thread], thread, generators[thread], region, (count + thread) // threads
            )

        gains = self._in_parallel(kick, range(threads))
        self.tour = copies.pop(int(np.argmax(gains)))
        links, scratch = edge_assembly.links_of(self.tour.order), edge_assembly.scratch(size)
        return max(gains) + sum(
            edge_assembly.cross(
                self.geometry, self.candidates, self.tour, links, edge_assembly.links_of(copy.order), scratch
            )
            for copy in copies
        )

    def persist(self) -> None:
        """Evolve fresh populations and cross their winners with the best tour, until several gain nothing."""
        idle, best = 0, self._length(self.tour.order)
        while idle < min(self.space.size // _CITIES_PER_RETRY, _MAX_RETRIES) and self._allowed(1):
            holder, started = tour_of(self.tour.order), self.run.budget.elapsed
            fresh = self._founder(self.run.budget, 0, self.run.rng)
            if fresh is not None:
                self.tour = tour_of(fresh)
                heard, self._reported = self._reported, math.inf
                self.evolve()
                self._reported = heard
                self.tour, other = sorted((holder, self.tour), key=lambda tour: self._length(tour.order))
                self._breed([self.tour, other])
            length = self._length(self.tour.order)
            idle, best = (0, length) if length < best * (1 - 1e-12) else (idle + 1, best)
            if self.run.budget.remaining < (self.run.budget.elapsed - started) / 2:
                break

    def search(self, population: int | None = None, kicks: int | None = None) -> None:
        """Crossing, then kicks: a few if the population ran its course, and else for as long as they gain."""
        settled = population != 1 and self.evolve(population)
        if kicks is None:
            self.kick(patience=self.space.size * (1 if settled else 50))
        else:
            self.kick(kicks)
