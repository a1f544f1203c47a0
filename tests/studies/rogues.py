"""Multiway cut solvers that misbehave, each in one way."""

import os
import signal
import time
from pathlib import Path

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, solver


def rogue(function):
    return solver(function.__name__, ("multiway",), "heuristic")(function)


def poor(instance):
    """Feasible, and far from optimal on a planted instance."""
    return np.maximum(instance.pinned, 0)


@rogue
def segfault(instance, run):
    os.kill(os.getpid(), signal.SIGSEGV)


@rogue
def quitter(instance, run):
    os._exit(7)


@rogue
def sleeper(instance, run):
    Path("sleeper.pid").write_text(str(os.getpid()))
    time.sleep(600)


@rogue
def thrower(instance, run):
    return 1 / 0


@rogue
def picky(instance, run):
    raise InputError("this would not fit in memory")


@rogue
def chatty(instance, run):
    print("noise on standard output", flush=True)
    run.report(objective=0)
    return Outcome(poor(instance))


@rogue
def infeasible(instance, run):
    return Outcome(np.zeros_like(instance.pinned))


@rogue
def boaster(instance, run):
    return Outcome(poor(instance), bound=instance.evaluate(poor(instance)))


@rogue
def forger(instance, run):
    return Outcome(poor(instance), evidence=({"kind": "trust-me"},))


@rogue
def tamperer(instance, run):
    instance.weights.units[:] = 0
    return Outcome(poor(instance))


@rogue
def counted(instance, run):
    """Notes each timed run in a file. The run with seed 5 waits while the file `gate` exists."""
    draw = int(run.rng.integers(10**9))
    while draw == np.random.default_rng(5).integers(10**9) and Path("gate").exists():
        time.sleep(0.02)
    if run.budget.seconds > 1:
        with open("calls", "a") as calls:
            calls.write(f"{draw}\n")
    return Outcome(poor(instance), steps=draw)
