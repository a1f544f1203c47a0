"""`@kernel`: Numba compilation with a sound cache, outside the time budget."""

import gc
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import ClassVar, TypeVar, overload

import numba
from numba.core import caching, event, serialize
from numba.core.runtime import rtsys

from prsolve.core.budget import CLOCK
from prsolve.kernels.pipeline import Kernel

Function = TypeVar("Function", bound=Callable[..., object])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: object) -> Callable[[Function], Function]: ...
def kernel(function: Callable[..., object] | None = None, /, **options: object) -> object:
    """Compile on first use, without the GIL. Options go to `numba.njit`."""
    if function is None:
        return lambda function: kernel(function, **options)
    if numba.config.DISABLE_JIT:
        return function
    compiled = Kernel(
        function, {"error_model": "numpy", "nopython": True, "no_cfunc_wrapper": True, **options}
    )
    with suppress(RuntimeError):  # no folder is writable
        _replace_private(compiled, "_cache", _Cache(function))
    return compiled


def _replace_private(owner: object, name: str, value: object) -> None:
    """Numba has no public way to give one function a cache of our own."""
    if not hasattr(owner, name):
        raise ImportError(f"prsolve does not support Numba {numba.__version__}, which has moved `{name}`")
    setattr(owner, name, value)


class _Cache(caching.FunctionCache):
    """Numba's own cache keeps a callee from another file when that changes, and fails on a full disk."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        name = caching.CompileResultCacheImpl(function).filename_base
        stamp = _shared_stamp() + _stamp(function.__module__)
        _replace_private(self, "_cache_file", _CheckedFiles(self.cache_path, name, stamp))

    def load_overload(self, signature: object, context: object) -> object:
        """Numba would first import all that it needs to compile, which takes longer than a small solve."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(signature, compiled)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Damaged machine code would crash the process, so each entry has a checksum and its own key."""

    def save(self, key: object, data: object) -> None:
        content = serialize.dumps((key, data))
        super().save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: object) -> object:
        try:
            checksum, content = super().load(key) or (None, b"")
            if checksum == hashlib.sha256(content).digest():
                stored_key, data = pickle.loads(content)
                return data if stored_key == key else None
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
        return None


@cache
def _shared_stamp() -> str:
    """A hash of this package, whose intrinsics, casts and constants any kernel may have compiled in."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


@cache
def _stamp(module_name: str) -> str:
    """A hash of a module's source and of the modules whose kernels it imports by name."""
    module = sys.modules[module_name]
    callees = {each.__module__ for each in vars(module).values() if numba.extending.is_jitted(each)}
    stamps = "".join(_stamp(name) for name in sorted(callees - {module_name}))
    return hashlib.sha256(Path(str(module.__file__)).read_bytes() + stamps.encode()).hexdigest()


class _StopTheClock(event.Listener):
    """The garbage collector stops too, since it would take a tenth of the compiler's time."""

    collecting: ClassVar[list[bool]] = []

    def on_start(self, _: object) -> None:
        CLOCK.pause()
        self.collecting.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: object) -> None:
        if self.collecting.pop():
            gc.enable()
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
