"""The process in which trials run, so that a crash or a hang costs one row and no more.

Requests and replies are pickles on the pipes to the parent. It ends when the parent does, or when left idle.
"""

import os
import pickle
import queue
import sys
import threading
import time
from functools import partial
from typing import Any, BinaryIO

from prsolve.core.budget import CLOCK
from prsolve.core.errors import InputError, WrongAnswer

BEAT_SECONDS = 0.25
IDLE_SECONDS = 60.0


def failure(status: str, note: str) -> dict[str, Any]:
    return {"status": status, "note": " ".join(note.split())[:300]}


class _Replies:
    """A record ends a trial. Until then, each beat is the seconds that the trial has used since the last."""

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
        os._exit(0)


def _attempt(call: bytes, parcel: bytes) -> dict[str, Any]:
    try:
        function, arguments = pickle.loads(call)
        return function(partial(pickle.loads, parcel), **arguments)
    except InputError as error:
        return failure("declined", str(error))
    except WrongAnswer as error:
        return failure("invalid", str(error))
    except (Exception, SystemExit) as error:
        return failure("error", f"{type(error).__name__}: {error}")


def serve() -> None:
    incoming, replies = os.fdopen(os.dup(0), "rb"), _Replies(os.fdopen(os.dup(1), "wb"))
    # Whatever a solver reads or prints must stay off the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    threading.Thread(target=replies.beat, daemon=True).start()
    parcel = b""
    while True:
        try:
            call, new_parcel = requests.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            os._exit(0)
        replies.busy, parcel = True, new_parcel or parcel
        record = _attempt(call, parcel)
        replies.busy = False
        replies.send(record)


if __name__ == "__main__":
    serve()
