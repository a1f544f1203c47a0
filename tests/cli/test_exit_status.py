"""Status 1 means a refused certificate, and nothing else."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

INSTANCE = Path(__file__).parents[2] / "instances" / "resilient.stp"
INTERRUPTED_TWICE = """
import ctypes, signal, prsolve
from prsolve.cli import main
from prsolve.core.budget import Budget

def solve(*_, **__):
    with Budget().catching_interrupt():
        signal.raise_signal(signal.SIGINT)
        {}
        raise RuntimeError("no compiled object yet")

class Argument:
    from_param = lambda _: signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
prsolve.solve = solve
main(["solve", "file"])
"""


def run(*arguments, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
    return subprocess.run([sys.executable, *map(str, arguments)], timeout=300, **settings)


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (ZeroDivisionError("oops"), 3),
        (EOFError(), 3),
        (OSError(28, "No space left on device"), 3),
        (SystemExit("a plugin gave up"), 3),
        (SystemExit(1), 3),
        (click.ClickException("no"), 2),
        (click.Abort(), 130),
    ],
)
def test_no_failure_looks_like_a_refusal(error, status, cli, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("prsolve.api.solving.solve", fail)
    monkeypatch.delenv("PRSOLVE_TRACEBACK", raising=False)
    assert len(cli("solve", INSTANCE, status=status).stderr.splitlines()) == (status != 130)
    monkeypatch.setenv("PRSOLVE_TRACEBACK", "1")
    assert "Traceback" in cli("solve", INSTANCE, status=status).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["export", "--help"]])
def test_output_that_nobody_takes(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = run("-m", "prsolve", *arguments, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_standard_output_on_a_full_disk():
    with open("/dev/full", "w") as full:
        done = run("-m", "prsolve", "--help", stdout=full)
    assert (done.returncode, done.stderr) == (3, b"error: [Errno 28] No space left on device\n")


@pytest.mark.parametrize(
    "where",
    [
        "ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()",
        "ctypes.CFUNCTYPE(None, Argument)(('free', ctypes.CDLL(None)))(0)",
    ],
    ids=["in a callback", "in an argument"],
)
def test_a_second_ctrl_c_inside_the_compilers_foreign_calls(where):
    done = run("-c", INTERRUPTED_TWICE.format(where))
    assert (done.returncode, done.stderr) == (130, b"")


def test_greek_letters_on_a_western_console():
    arguments = "smooth", "flip-exponential", "-n", 12, "--phi", 1, "--repeats", 1, "--bound-time", 0
    done = run("-m", "prsolve", *arguments, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and b"at phi = 1" in done.stdout
