"""The process in which calls run, so that a crash or a hang costs one call and no more.

Requests and replies are pickles on the pipes to the parent. It ends when the parent does, or when left idle.
"""

import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from typing import BinaryIO, NoReturn

from prsolve.core.budget import CLOCK
from prsolve.core.errors import InputError, WrongAnswer

BEAT_SECONDS = 0.25
IDLE_SECONDS = 60.0


def kill_group(leader: int) -> None:
    """End a child together with any solver program that it started, where the system has process groups."""
    with suppress(AttributeError, OSError):
        os.killpg(leader, signal.SIGKILL)


def _leave() -> NoReturn:
    kill_group(os.getpid())
    os._exit(0)


class _Replies:
    """A pair of a status and a value ends a call. Until then, each beat is the seconds that it has used."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._lock = pipe, threading.Lock()
        self.busy = True

    def send(self, message: object) -> None:
        content = pickle.dumps(message)
        with self._lock:
            self._pipe.write(content)
            self._pipe.flush()

    def beat(self) -> None:
        while True:
            before, modules = CLOCK.now(), len(sys.modules)
            time.sleep(BEAT_SECONDS)
            if self.busy:
                # Neither compiling, which stops the clock, nor importing is hanging.
                self.send(CLOCK.now() - before if len(sys.modules) == modules else 0.0)


def _listen(pipe: BinaryIO, requests: queue.SimpleQueue) -> None:
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        _leave()


def _attempt(call: bytes, shared: bytes) -> tuple[str, object]:
    try:
        return "done", pickle.loads(call)(partial(pickle.loads, shared))
    except InputError as error:
        return "declined", str(error)
    except WrongAnswer as error:
        return "invalid", str(error)
    except (Exception, SystemExit) as error:
        return "error", f"{type(error).__name__}: {error}"


def serve() -> None:
    incoming, replies = os.fdopen(os.dup(0), "rb"), _Replies(os.fdopen(os.dup(1), "wb"))
    # Whatever a solver reads or prints must stay off the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    threading.Thread(target=replies.beat, daemon=True).start()
    shared = b""
    while True:
        try:
            call, new_shared = requests.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            _leave()
        replies.busy, shared = True, new_shared or shared
        reply = _attempt(call, shared)
        replies.busy = False
        replies.send(reply)


if __name__ == "__main__":
    serve()
