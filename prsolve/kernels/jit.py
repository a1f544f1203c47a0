"""`@kernel`: Numba compilation with a sound cache, outside the time budget."""

import contextlib
import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core import event

from prsolve.core.budget import CLOCK

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile on first use, without the GIL. Options go to `numba.njit`."""
    if function is None:
        return lambda function: kernel(function, **options)
    compiled = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
    with contextlib.suppress(RuntimeError, AttributeError):  # no writable folder, or the JIT is off
        compiled.enable_caching()
        # Numba stamps a cache with the caller's file alone, and would keep a stale callee.
        compiled._cache._cache_file._source_stamp = _stamp(function.__module__)
    return compiled


@cache
def _stamp(module_name: str) -> str:
    """A hash of a module's source and of the modules whose kernels it imports by name."""
    module = sys.modules[module_name]
    callees = {each.__module__ for each in vars(module).values() if numba.extending.is_jitted(each)}
    stamps = "".join(_stamp(name) for name in sorted(callees - {module_name}))
    return hashlib.sha256(Path(str(module.__file__)).read_bytes() + stamps.encode()).hexdigest()


class _StopTheClock(event.Listener):
    def on_start(self, _: object) -> None:
        CLOCK.pause()

    def on_end(self, _: object) -> None:
        CLOCK.resume()


class _Announce(event.Listener):
    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger("prsolve").info("Compiling kernels for the first time; later runs skip this.")

    def on_end(self, _: object) -> None:
        """Nothing more to say."""


event.register("numba:compiler_lock", _StopTheClock())
event.register("numba:compile", _Announce())
