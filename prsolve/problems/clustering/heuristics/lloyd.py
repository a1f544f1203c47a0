"""The k-means method (Lloyd, 1982) on one set of centres, and its starts."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Literal

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.core.threads import blas_threads
from prsolve.problems.clustering.heuristics import lloyd_kernels as steps
from prsolve.problems.clustering.heuristics.seeding import plus_plus
from prsolve.problems.clustering.instance import KMeans

Init = Literal["k-means++", "random", "first"]

LOW_DIMENSIONS = 5
_NEIGHBOURS = 24
_SLICE = 2**27
"""The most multiplications, were nothing pruned, between two looks at the clock."""
_SMALL_PRODUCT = 2**18
"""BLAS runs a product of at most this many multiplications on the calling thread."""
_FEW_NUMBERS = 512
"""With so few, the sums are taken afresh each time: subtraction would lose small ones beside huge ones."""
_MAX_ITERATIONS = 1_000_000


def first_centres(instance: KMeans, run: Run, init: Init) -> Array:
    if run.start is not None:
        return instance.means(run.start)
    if init == "k-means++":
        points, weights = instance.coordinates, instance.masses
        if weights is not None:
            drawn = run.rng.choice(len(points), min(4 * len(points), 100_000), p=weights / weights.sum())
            points = points[np.r_[drawn, : instance.k]]
        return plus_plus(points, instance.k, run)
    chosen = np.arange(instance.k) if init == "first" else run.rng.choice(instance.size, instance.k, False)
    return instance.coordinates[chosen]


def first_descent(instance: KMeans, run: Run, init: Init) -> "Descent":
    centres = first_centres(instance, run, init)
    return Descent(instance.coordinates, centres, run, run.start, keep=True, weights=instance.masses)


class Descent:
    """Centres at the means of their clusters.

    A good `guess` at the labels speeds the first assignment; with `keep`, it is the first assignment.
    """

    def __init__(
        self,
        points: Array,
        centres: Array,
        run: Run,
        guess: Array | None = None,
        keep: bool = False,
        weights: Array | None = None,
    ) -> None:
        size, (k, dimensions) = len(points), centres.shape
        sample = points[:: max(1, size // 64)]
        middle = sample.mean(axis=0)
        spread = np.abs(sample - middle).max(axis=0)
        low = dimensions <= LOW_DIMENSIONS or points.size <= _FEW_NUMBERS
        origin = np.where(np.abs(middle) > spread, middle, 0.0)
        labels = np.zeros(size, np.int32) if guess is None else guess.astype(np.int32)
        width = min(k, _NEIGHBOURS) if low else 0
        self.state = steps.State(
            points=points,
            origin=origin,
            scale=math.ldexp(1.0, -math.frexp(spread.max())[1]),
            centres=np.array(centres, np.float64, order="C"),
            sums=np.zeros((k, dimensions)),
            counts=np.zeros(k, np.int64),
            weights=np.zeros(0) if weights is None else weights,
            masses=np.zeros(k),
            labels=labels,
            proposed=labels.copy(),
            margins=np.full(size, -np.inf),
            spent=np.zeros(k),
            neighbours=np.zeros((k, width), np.int32),
            spacings=np.zeros((k, width)),
        )
        block = min(max(_SMALL_PRODUCT // centres.size // 32 * 32, 32), 256)
        self._block, self._large_products = None if low else block, block * centres.size > _SMALL_PRODUCT
        self.run, self.iterations, self.weights = run, 0, weights
        self._work = size * k * (dimensions if low else max(dimensions // 8, 1))
        self._threaded = run.threads > 1 and points.size >= 100_000
        steps.rank_neighbours(self.state.centres, self.state.neighbours, self.state.spacings)
        with self._resources() as pool:
            # Without a guess, BLAS is quicker than going through the neighbours of a wrong centre.
            if guess is None or not keep:
                self._propose(block if guess is None and size > 1000 else self._block, pool)
        steps.iterate(self.state, 0, self._block, 1, 0, True)

    @property
    def labels(self) -> Array:
        return self.state.labels.astype(np.int64)

    def squares(self) -> Array:
        return steps.own_squares(self.state.points, self.state.centres, self.state.labels)

    def weighted(self, values: Array) -> Array:
        return values if self.weights is None else values * self.weights

    def cost(self) -> float:
        return float(self.weighted(self.squares()).sum())

    def restarted(self, centres: Array, guess: Array) -> "Descent":
        return Descent(self.state.points, centres, self.run, guess, weights=self.weights)

    def fresh_margins(self) -> Array:
        """For each point, about how much farther its second nearest centre is than the nearest."""
        self.state.margins[:], self.state.spent[:] = -np.inf, 0.0
        with self._resources() as pool:
            self._propose(self._block, pool)
        return np.maximum(self.state.margins, 0)

    @contextmanager
    def _resources(self) -> Iterator[ThreadPoolExecutor | None]:
        with ExitStack() as stack:
            if self._threaded and self._large_products:
                import_module("scipy.linalg")  # the kernels' BLAS, which must be loaded to be limited
                stack.enter_context(blas_threads(1))
            yield stack.enter_context(ThreadPoolExecutor(self.run.threads)) if self._threaded else None

    def _propose(self, block: int | None, pool: ThreadPoolExecutor | None) -> None:
        """Out of time, the points not yet reached keep their labels."""
        size = len(self.state.labels)
        step = -(-size // max(self._work // _SLICE + 1, self.run.threads if pool else 1))

        def propose(start: int) -> None:
            if start == 0 or not self.run.budget.expired:
                steps.propose(self.state, start, min(start + step, size), block)

        list((pool.map if pool else map)(propose, range(0, size, step)))

    def converge(self, most: int | None = None, settled: int = 0) -> bool:
        """Iterate until at most `settled` points move, and tell whether that came about."""
        state, budget = self.state, self.run.budget
        limit = self.iterations + (_MAX_ITERATIONS if most is None else most)
        uneven = self.weights is not None and self.weights.max() > 1e6 * self.weights.min()
        afresh, done = uneven or state.points.size <= _FEW_NUMBERS, False
        with self._resources() as pool:
            while not done and self.iterations < limit and not budget.expired:
                if pool is None and self._work <= _SLICE:
                    batch = min(_SLICE // self._work, limit - self.iterations, 1000)
                    count, done = steps.iterate(state, len(state.labels), self._block, batch, settled, afresh)
                else:
                    self._propose(self._block, pool)
                    count, done = steps.iterate(state, 0, self._block, 1, settled, afresh)
                    done = done and not budget.expired
                self.iterations += count
        return done
