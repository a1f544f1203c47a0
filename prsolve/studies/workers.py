"""Running trials in child processes and watching over them, on whichever machine the executor chose."""

import atexit
import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO, Any, NamedTuple, cast

from prsolve.studies import child

BATCH_SECONDS = 0.2
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA")
_START_SECONDS = 120.0


class Order(NamedTuple):
    call: bytes
    """A pickled function and its arguments. Only the child process needs to import it."""
    seconds: float
    """How long it may take before it counts as hung."""


class Reply(NamedTuple):
    record: dict[str, Any]
    seconds: float


def _setup(threads: int) -> dict[str, str]:
    """What a child's environment gains, which also says whether an idle child can be used again."""
    limits = {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    return {**limits, "PYTHONPATH": paths, "PRSOLVE_PARENT": str(os.getpid())}


class _Worker:
    def __init__(self, setup: dict[str, str]) -> None:
        self.setup, self.idle_since = setup, time.monotonic()
        # In a process group of its own, so that Ctrl-C reaches the parent alone.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", child.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **setup},
            process_group=0,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: queue.SimpleQueue = queue.SimpleQueue()
        self._parcel_key: str | None = None
        self._started = False
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()

    @property
    def usable(self) -> bool:
        return self._process.poll() is None and time.monotonic() - self.idle_since < child.IDLE_SECONDS / 2

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, contextlib.suppress(Exception):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(None)

    def run(
        self, order: Order, parcel_key: str, parcel: bytes, stopped: Callable[[], bool]
    ) -> dict[str, Any]:
        with contextlib.suppress(OSError):  # a child that has died is noticed below
            pickle.dump((order.call, None if parcel_key == self._parcel_key else parcel), self._requests)
            self._requests.flush()
        self._parcel_key, used = parcel_key, 0.0
        while used < order.seconds and not stopped():
            patience = order.seconds if self._started else _START_SECONDS
            try:
                reply = self._replies.get(timeout=min(patience, threading.TIMEOUT_MAX))
            except queue.Empty:
                break
            self._started, self.idle_since = True, time.monotonic()
            if isinstance(reply, dict):
                return reply
            if reply is None:
                return child.failure("crashed", _cause_of_death(self.close()))
            used += reply
        self.close()
        return child.failure("hung", f"stopped after {order.seconds:.3g} s, far past its time limit")

    def close(self) -> int:
        self._process.kill()
        with contextlib.suppress(OSError):
            self._requests.close()
        return self._process.wait()


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"its process exited with status {code}"
    return f"its process died of signal {-code} ({signal.strsignal(-code)})"


class _IdleWorkers:
    """Children outlive a study for a little while, since starting one takes longer than many trials."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workers: list[_Worker] = []

    def take(self, setup: dict[str, str]) -> _Worker:
        with self._lock:
            for worker in [each for each in reversed(self._workers) if each.setup == setup]:
                self._workers.remove(worker)
                if worker.usable:
                    return worker
                worker.close()
        return _Worker(setup)

    def give_back(self, worker: _Worker) -> None:
        with self._lock:
            self._workers.append(worker)

    def close(self) -> None:
        with self._lock:
            while self._workers:
                self._workers.pop().close()


IDLE = _IdleWorkers()
atexit.register(IDLE.close)


def run_batch(
    orders: Sequence[Order], parcel_key: str, parcel: bytes, threads: int, stopped: Callable[[], bool] = bool
) -> list[Reply]:
    """Replies to the first orders: at least one, and no more once finished work would be kept waiting."""
    replies: list[Reply] = []
    setup, began = _setup(threads), time.perf_counter()
    for order in orders:
        started = time.perf_counter()
        if stopped() or (replies and started - began > BATCH_SECONDS):
            break
        worker = IDLE.take(setup)
        record = worker.run(order, parcel_key, parcel, stopped)
        if worker.usable:
            IDLE.give_back(worker)
        elif stopped():
            break
        replies.append(Reply(record, time.perf_counter() - started))
    return replies
