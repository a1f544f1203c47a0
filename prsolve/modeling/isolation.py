"""Calling a back end that cannot be interrupted, in a process that can."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

from prsolve.core.budget import Budget
from prsolve.core.errors import SolverError

_GRACE_SECONDS = 0.5


def call_apart(function: Callable[..., Any], arguments: tuple[Any, ...], budget: Budget) -> Any:
    """`function(*arguments, budget)`, or None if Ctrl-C or the deadline came first."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    command = [sys.executable, "-P", "-m", __name__]
    with tempfile.TemporaryFile() as request:
        pickle.dump((function, arguments, budget.remaining), request)
        request.seek(0)
        process = subprocess.Popen(
            command, stdin=request, stdout=subprocess.PIPE, env=environment, process_group=0
        )
    with process:
        try:
            while not budget.interrupted and budget.elapsed < budget.seconds + _GRACE_SECONDS:
                try:
                    reply = process.communicate(timeout=0.05)[0]
                except subprocess.TimeoutExpired:
                    continue
                if process.returncode:
                    raise SolverError(f"the back end's process ended with status {process.returncode}")
                if isinstance(answer := pickle.loads(reply), Exception):
                    raise answer
                return answer
            return None
        finally:
            if process.poll() is None:
                with contextlib.suppress(AttributeError, ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # with any solver program that it started
                process.kill()


def _serve() -> None:
    started = Budget()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    function, arguments, seconds = pickle.load(sys.stdin.buffer)
    try:
        answer = function(*arguments, Budget(seconds - started.elapsed))
    except Exception as error:
        answer = error
    with replies:
        pickle.dump(answer, replies)


if __name__ == "__main__":
    _serve()
