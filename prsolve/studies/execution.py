"""Spreading trials over local processes, a Dask cluster or any other executor."""

import logging
import pickle
import queue
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, SolverError
from prsolve.core.instance import Instance
from prsolve.core.threads import all_cores
from prsolve.studies import child
from prsolve.studies.workers import BATCH_SECONDS, Order, Reply, run_batch

Progress = Callable[[int, int], None]
"""Called with the number of trials finished and the number in all."""

_TICK_SECONDS = 0.25
_CONNECT_SECONDS = 5
_LARGEST_BATCH = 50
_LEAST_REMOTE_WINDOW = 32


@dataclass(frozen=True)
class Trial:
    key: tuple[Any, ...]
    """Its identity in the journal. Repeats, which take about equally long, differ in the last item."""
    instance: Instance
    function: Callable[..., dict[str, Any]]
    """Called as `function(load, **arguments)`, where `load()` gives a fresh copy of the instance."""
    arguments: dict[str, Any]
    seconds: float
    """The sum of its time limits."""

    def order(self) -> Order:
        return Order(pickle.dumps((self.function, self.arguments)), 1.5 * self.seconds + 5)


@dataclass(frozen=True)
class Placement:
    """Where trials run."""

    jobs: int | None = None
    scheduler: str | Executor | None = None
    threads: int = 1

    def __post_init__(self) -> None:
        if self.threads < 1 or (self.jobs is not None and self.jobs < 1):
            raise InputError("jobs and threads must be at least 1")


@dataclass(frozen=True)
class _Venue:
    executor: Executor
    run: Callable[..., list[Reply]]
    window: int
    """How many batches may be under way."""
    largest_batch: int = _LARGEST_BATCH
    share: Callable[[bytes], Any] = bytes
    """Turns a pickled instance into the argument that stands for it."""
    deaths: tuple[type[Exception], ...] = ()
    """What the executor raises for a task that keeps killing its workers."""


@contextmanager
def _venue(placement: Placement, stopped: Callable[[], bool]) -> Iterator[_Venue]:
    run = partial(run_batch, threads=placement.threads)
    jobs = placement.jobs or max(1, all_cores() // placement.threads)
    if placement.scheduler is None:
        with ThreadPoolExecutor(jobs) as threads:
            yield _Venue(threads, partial(run, stopped=stopped), 2 * jobs, largest_batch=1)
    elif isinstance(placement.scheduler, Executor):
        yield _Venue(placement.scheduler, run, placement.jobs or _LEAST_REMOTE_WINDOW)
    else:
        with _dask_client(placement.scheduler) as client:
            from distributed import KilledWorker

            slots = sum(client.nthreads().values())
            if not slots:
                logging.getLogger("prsolve").info("The scheduler has no workers yet; waiting for one.")
            window = placement.jobs or max(3 * slots, _LEAST_REMOTE_WINDOW)
            executor = client.get_executor(pure=False)
            yield _Venue(executor, run, window, share=partial(_shared, client), deaths=(KilledWorker,))


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask: run `pip install ".[dask]"` in the prsolve folder'
        ) from None
    try:
        return Client(address, set_as_default=False, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error})") from None


def _shared(client: Any, parcel: bytes) -> Any:
    """A task rather than scattered data, so that the scheduler can send it again when a worker is lost."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(bytes, parcel, pure=False)


class _Dispatcher:
    """Keeps the executor fed. Repeats of a trial that proved quick travel together."""

    def __init__(self, trials: Sequence[Trial], venue: _Venue) -> None:
        self.waiting = deque(trials)
        self.under_way: dict[Future, list[Trial]] = {}
        self._venue = venue
        self._done: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._seconds: dict[Hashable, float] = {}
        self._parcel = lru_cache(2)(lambda instance: (uuid.uuid4().hex, venue.share(pickle.dumps(instance))))

    def feed(self) -> None:
        while self.waiting and len(self.under_way) < self._venue.window:
            batch = [self.waiting.popleft()]
            group = batch[0].key[:-1]
            size = min(self._venue.largest_batch, BATCH_SECONDS / 2 / self._seconds.get(group, BATCH_SECONDS))
            while len(batch) < size and self.waiting and self.waiting[0].key[:-1] == group:
                batch.append(self.waiting.popleft())
            orders = [trial.order() for trial in batch]
            future = self._venue.executor.submit(self._venue.run, orders, *self._parcel(batch[0].instance))
            self.under_way[future] = batch
            future.add_done_callback(self._done.put)

    def collect(self) -> list[tuple[Trial, dict[str, Any]]]:
        try:
            future = self._done.get(timeout=_TICK_SECONDS)
        except queue.Empty:
            return []
        batch = self.under_way.pop(future)
        try:
            replies = future.result()
        except self._venue.deaths:
            replies = [Reply(child.failure("crashed", "every worker that took it died"), BATCH_SECONDS)]
        except Exception as error:
            cause = str(error) or type(error).__name__
            raise SolverError(
                f"the scheduler or a worker failed, so the study stops here: {cause}"
            ) from error
        self.waiting.extendleft(reversed(batch[len(replies) :]))
        if replies:
            self._seconds[batch[0].key[:-1]] = replies[-1].seconds
        return [(trial, reply.record) for trial, reply in zip(batch, replies)]


def run_trials(
    trials: Sequence[Trial],
    placement: Placement,
    finish: Callable[[Trial, dict[str, Any]], None],
    tick: Callable[[], None],
) -> bool:
    """Hand each trial's record to `finish` as it arrives. Returns False if Ctrl-C left some undone."""
    if not trials:
        return True
    budget, over = Budget(), False
    with _venue(placement, lambda: over) as venue, budget.catching_interrupt():
        dispatcher = _Dispatcher(trials, venue)
        try:
            while (dispatcher.waiting or dispatcher.under_way) and not budget.interrupted:
                dispatcher.feed()
                for trial, record in dispatcher.collect():
                    finish(trial, record)
                tick()
        finally:
            over = True
            for future in dispatcher.under_way:
                future.cancel()
    return not (dispatcher.waiting or dispatcher.under_way)
