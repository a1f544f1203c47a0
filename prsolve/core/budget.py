"""The time budget that every solver polls."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

DEFAULT_TIME_LIMIT = 30.0


class _Clock:
    """Seconds that stand still while kernels are compiled or loaded."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._skipped = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._paused_at if self._pauses else time.perf_counter()) - self._skipped

    def pause(self) -> None:
        with self._lock:
            if not self._pauses:
                self._paused_at = time.perf_counter()
            self._pauses += 1

    def resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if not self._pauses:
                self._skipped += time.perf_counter() - self._paused_at


CLOCK = _Clock()


class Budget:
    """A deadline that Ctrl-C moves to now. Poll `expired` between kernels of at most about 0.1 s."""

    def __init__(self, seconds: float = math.inf, stop: threading.Event | None = None) -> None:
        self.seconds = seconds
        self._started = CLOCK.now()
        self._stop = stop or threading.Event()

    @property
    def elapsed(self) -> float:
        return CLOCK.now() - self._started

    @property
    def remaining(self) -> float:
        return 0.0 if self.interrupted else max(0.0, self.seconds - self.elapsed)

    @property
    def expired(self) -> bool:
        return self.remaining <= 0

    @property
    def interrupted(self) -> bool:
        return self._stop.is_set()

    def interrupt(self) -> None:
        self._stop.set()

    def part(self, share: float = 1.0, at_most: float = math.inf) -> "Budget":
        """A share of what remains, starting now."""
        return Budget(min(self.remaining * share, at_most), self._stop)

    @contextmanager
    def catching_interrupt(self) -> Iterator[None]:
        """Let the first Ctrl-C expire the budget; a second one raises as usual."""
        on_main_thread = threading.current_thread() is threading.main_thread()
        if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return

        raised = False

        def stop(*_: object) -> None:
            nonlocal raised
            if raised := self.interrupted:
                raise KeyboardInterrupt
            self.interrupt()

        signal.signal(signal.SIGINT, stop)
        try:
            yield
        except Exception as error:
            if raised:  # inside the compiler, Ctrl-C can come out as some other error
                raise KeyboardInterrupt from error
            raise
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
