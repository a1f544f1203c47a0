import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, SolverError
from prsolve.parallel.processes import call_in_process


def backend(behaviour, padding, budget):
    print("noise from a solver")
    if behaviour == "hang":
        time.sleep(600)
    if behaviour == "die":
        os._exit(7)
    if behaviour == "refuse":
        raise InputError("no such solver")
    return len(padding)


def call_apart(function, arguments, budget):
    return call_in_process(partial(function, *arguments), budget, 1)


def with_a_solver_program(note, budget):
    note.write_text(str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid))
    os._exit(7)


def test_a_solver_program_ends_with_its_caller(tmp_path):
    with pytest.raises(SolverError):
        call_apart(with_a_solver_program, (tmp_path / "pid",), Budget())
    with suppress(psutil.NoSuchProcess):
        program, deadline = psutil.Process(int((tmp_path / "pid").read_text())), time.monotonic() + 30
        while program.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline


def test_answers_errors_deaths_and_hangs():
    assert call_apart(backend, ("answer", bytes(10**6)), Budget()) == 10**6
    assert call_apart(backend, ("hang", b""), Budget(0.1)) is None
    with pytest.raises(InputError, match="no such solver"):
        call_apart(backend, ("refuse", b""), Budget())
    with pytest.raises(SolverError, match="status 7"):
        call_apart(backend, ("die", b""), Budget())
