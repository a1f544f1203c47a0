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
from typing import TYPE_CHECKING, Any

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, SolverError
from prsolve.core.threads import all_cores
from prsolve.parallel.processes import BATCH_SECONDS, Failure, Reply, Request, run_batch

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[int, int], None]
"""Called with the number of trials finished and the number in all."""

_TICK_SECONDS = 0.25
_CONNECT_SECONDS = 5
_MAX_BATCH = 50
_MIN_REMOTE_WINDOW = 32


@dataclass(frozen=True)
class Trial:
    key: tuple[str | int, ...]
    """Its identity. Repeats, which take about equally long, differ in the last item."""
    shared: Hashable
    """Large data, such as an instance, which travels once for all the trials in a row that have it."""
    function: Callable[..., object]
    """Called as `function(load)`, where `load()` gives a fresh copy of `shared`. It must be picklable."""
    seconds: float
    """The sum of its time limits."""

    def request(self) -> Request:
        return Request(pickle.dumps(self.function), 1.5 * self.seconds + 5)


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
class _Pool:
    executor: Executor
    run: Callable[..., list[Reply]]
    window: int
    """How many batches may be under way."""
    max_batch: int = _MAX_BATCH
    share: Callable[[bytes], object] = bytes
    """Turns pickled data into the argument that stands for it."""
    deaths: tuple[type[Exception], ...] = ()
    """What the executor raises for a task that keeps killing its workers."""


@contextmanager
def _pool(placement: Placement, stopped: Callable[[], bool]) -> Iterator[_Pool]:
    run = partial(run_batch, threads=placement.threads)
    jobs = placement.jobs or max(1, all_cores() // placement.threads)
    if placement.scheduler is None:
        with ThreadPoolExecutor(jobs) as threads:
            yield _Pool(threads, partial(run, stopped=stopped), 2 * jobs, max_batch=1)
    elif isinstance(placement.scheduler, Executor):
        yield _Pool(placement.scheduler, run, placement.jobs or _MIN_REMOTE_WINDOW)
    else:
        with _dask_client(placement.scheduler) as client:
            from distributed import KilledWorker

            slots = sum(client.nthreads().values())
            if not slots:
                logging.getLogger("prsolve").info("The scheduler has no workers yet; waiting for one.")
            window = placement.jobs or max(3 * slots, _MIN_REMOTE_WINDOW)
            executor = client.get_executor(pure=False)
            yield _Pool(executor, run, window, share=partial(_shared, client), deaths=(KilledWorker,))


def _dask_client(address: str) -> "Client":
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


def _shared(client: "Client", content: bytes) -> object:
    """A task rather than scattered data, so that the scheduler can send it again when a worker is lost."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(bytes, content, pure=False)


class _Dispatcher:
    """Keeps the executor fed. Repeats of a trial that proved quick travel together."""

    def __init__(self, trials: Sequence[Trial], pool: _Pool) -> None:
        self.waiting = deque(trials)
        self.under_way: dict[Future, list[Trial]] = {}
        self._pool = pool
        self._done: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._seconds: dict[Hashable, float] = {}
        self._packed = lru_cache(2)(lambda data: (uuid.uuid4().hex, pool.share(pickle.dumps(data))))

    def feed(self) -> None:
        while self.waiting and len(self.under_way) < self._pool.window:
            batch = [self.waiting.popleft()]
            group = batch[0].key[:-1]
            size = min(self._pool.max_batch, BATCH_SECONDS / 2 / self._seconds.get(group, BATCH_SECONDS))
            while len(batch) < size and self.waiting and self.waiting[0].key[:-1] == group:
                batch.append(self.waiting.popleft())
            requests = [trial.request() for trial in batch]
            future = self._pool.executor.submit(self._pool.run, requests, *self._packed(batch[0].shared))
            self.under_way[future] = batch
            future.add_done_callback(self._done.put)

    def collect(self) -> list[tuple[Trial, object]]:
        try:
            future = self._done.get(timeout=_TICK_SECONDS)
        except queue.Empty:
            return []
        batch = self.under_way.pop(future)
        try:
            replies = future.result()
        except self._pool.deaths:
            replies = [Reply(Failure("crashed", "every worker that took it died"), BATCH_SECONDS)]
        except Exception as error:
            cause = str(error) or type(error).__name__
            raise SolverError(f"the scheduler or a worker failed, so the work stops here: {cause}") from error
        self.waiting.extendleft(reversed(batch[len(replies) :]))
        if replies:
            self._seconds[batch[0].key[:-1]] = replies[-1].seconds
        return [(trial, reply.value) for trial, reply in zip(batch, replies)]


def run_trials(
    trials: Sequence[Trial],
    placement: Placement,
    finish: Callable[[Trial, Any], None],
    tick: Callable[[], None],
) -> bool:
    """Hand each trial's value or `Failure` to `finish` as it arrives. Returns False if Ctrl-C left some undone."""
    if not trials:
        return True
    budget, over = Budget(), False
    with _pool(placement, lambda: over) as pool, budget.catching_interrupt():
        dispatcher = _Dispatcher(trials, pool)
        try:
            while (dispatcher.waiting or dispatcher.under_way) and not budget.interrupted:
                dispatcher.feed()
                for trial, value in dispatcher.collect():
                    finish(trial, value)
                tick()
        finally:
            over = True
            for future in dispatcher.under_way:
                future.cancel()
    return not (dispatcher.waiting or dispatcher.under_way)
