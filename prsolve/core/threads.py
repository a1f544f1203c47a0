"""How many threads a solve may use."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

_lock = threading.Lock()
_limits: list[Any] = []


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(
    function: Callable[..., object], calls: Sequence[tuple[Any, ...]], threads: int
) -> list[Any]:
    """The results of the calls, in order. Kernels release the GIL, so they run at the same time."""
    if min(threads, len(calls)) <= 1:
        return [function(*arguments) for arguments in calls]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, *zip(*calls)))


@lru_cache(maxsize=1)
def _controller(loaded_modules: int) -> Any:
    """Finding the loaded libraries takes milliseconds, so it is redone only after further imports."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def blas_threads(count: int) -> Iterator[None]:
    """Limit BLAS. The limit is process-wide, so of overlapping solves the first sets it and the last lifts it."""
    if count >= all_cores():
        yield
        return
    with _lock:
        _limits.append(
            _limits[0] if _limits else _controller(len(sys.modules)).limit(limits=count, user_api="blas")
        )
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()
