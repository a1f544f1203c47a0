"""Running calls in child processes and watching over them, on whichever machine the executor chose.

Pools built on `multiprocessing` cannot start inside a Dask worker, which is a daemon, and their processes
outlive a parent that is killed.
"""

import atexit
import contextlib
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO, Any, NamedTuple, TypeVar, cast

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, SolverError
from prsolve.parallel import child

BATCH_SECONDS = 0.2
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA")
_START_SECONDS = 120.0
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5

Value = TypeVar("Value")


class Request(NamedTuple):
    call: bytes
    """A pickled function of `load`, which gives a copy of the shared data. Only the child imports it."""
    seconds: float
    """How long it may take before it counts as hung."""


class Failure(NamedTuple):
    status: str
    """`declined` for an `InputError`, `invalid` for a `WrongAnswer`, `error`, `crashed` or `hung`."""
    cause: str


class Reply(NamedTuple):
    value: Any
    """What the call returned, or a `Failure`."""
    seconds: float


def _setup(threads: int) -> dict[str, str]:
    """What a child's environment gains, which also says whether an idle child can be used again."""
    limits = {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    return {
        **limits,
        "PYTHONPATH": paths,
        "PATH": os.environ.get("PATH", ""),
        "PRSOLVE_PARENT": str(os.getpid()),
    }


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
        self._shared_key: str | None = None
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

    def run(self, request: Request, shared_key: str, shared: bytes, stopped: Callable[[], bool]) -> object:
        with contextlib.suppress(OSError):  # a child that has died is noticed below
            pickle.dump((request.call, None if shared_key == self._shared_key else shared), self._requests)
            self._requests.flush()
        self._shared_key, used, silence = shared_key, 0.0, 0.0
        while used < request.seconds and not stopped():
            try:
                reply = self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if (silence := silence + _POLL_SECONDS) > (
                    request.seconds if self._started else _START_SECONDS
                ):
                    break
                continue
            self._started, self.idle_since, silence = True, time.monotonic(), 0.0
            if reply is None:
                if (code := self.close()) >= 0:
                    return Failure("crashed", f"its process exited with status {code}")
                return Failure("crashed", f"its process died of signal {-code} ({signal.strsignal(-code)})")
            if isinstance(reply, tuple):
                return reply[1] if reply[0] == "done" else Failure(*reply)
            used += reply
        self.close()
        return Failure("hung", f"stopped after {request.seconds:.3g} s, far past its time limit")

    def close(self) -> int:
        if self._process.returncode is None:
            child.kill_group(self._process.pid)
        self._process.kill()
        with contextlib.suppress(OSError):
            self._requests.close()
        return self._process.wait()


class _IdleWorkers:
    """Children outlive their calls for a little while, since starting one takes longer than many calls."""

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
    requests: Sequence[Request],
    shared_key: str,
    shared: bytes,
    threads: int,
    stopped: Callable[[], bool] = bool,
) -> list[Reply]:
    """Replies to the first requests: at least one, and no more once finished work would be kept waiting."""
    replies: list[Reply] = []
    setup, began = _setup(threads), time.perf_counter()
    for request in requests:
        started = time.perf_counter()
        if stopped() or (replies and started - began > BATCH_SECONDS):
            break
        worker = IDLE.take(setup)
        value = worker.run(request, shared_key, shared, stopped)
        if worker.usable:
            IDLE.give_back(worker)
        elif stopped():
            break
        replies.append(Reply(value, time.perf_counter() - started))
    return replies


def call_in_process(function: Callable[[Budget], Value], budget: Budget, threads: int) -> Value | None:
    """For a back end that cannot be interrupted. Returns None if Ctrl-C or the deadline came first."""
    request = Request(pickle.dumps(partial(_until, function, time.time() + budget.remaining)), math.inf)

    def stopped() -> bool:
        return budget.interrupted or budget.elapsed > budget.seconds + _GRACE_SECONDS

    for value, _ in run_batch([request], "", b"", threads, stopped):
        if not isinstance(value, Failure):
            return value
        if value.status == "declined":
            raise InputError(value.cause)
        raise SolverError(f"the back end failed: {value.cause}")
    return None


def _until(function: Callable[[Budget], Value], deadline: float, _: object) -> Value:
    return function(Budget(deadline - time.time()))
