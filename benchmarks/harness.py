"""Timing under a cap, in a fresh process, and the tables that every benchmark prints."""

import csv
import math
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCHMARKS: dict[str, Callable[["Setting"], None]] = {}


@dataclass(frozen=True)
class Setting:
    folder: Path
    """The public instances, with known.csv."""
    cap: float

    def known(self, problem: str) -> list[dict[str, str]]:
        with (self.folder / "known.csv").open(newline="") as file:
            return [row for row in csv.DictReader(file) if row["problem"] == problem]


def benchmark(function: Callable[[Setting], None]) -> Callable[[Setting], None]:
    """Register `module.function`."""
    BENCHMARKS[f"{function.__module__.rpartition('.')[2]}.{function.__name__}"] = function
    return function


@dataclass(frozen=True)
class Timing:
    seconds: float
    value: Any
    """What the call returned, or None if the cap stopped it."""
    megabytes: float


def timed(call: Callable[[], Any], cap: float, *, warm_up: Callable[[], Any] | None = None) -> Timing:
    """Run in a forked process that is killed at the cap. A call under a second gets the best of up to five."""
    here, there = multiprocessing.Pipe()

    def child() -> None:
        if warm_up:
            warm_up()
        there.send(None)
        times: list[float] = []
        while len(times) < 5 and sum(times) < 1:
            started = time.perf_counter()
            value = call()
            times.append(time.perf_counter() - started)
        there.send(Timing(min(times), value, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    there.close()
    here.recv()
    timing = here.recv() if here.poll(cap + 2) else Timing(cap, None, math.nan)
    process.kill()
    process.join()
    return timing


def geometric_mean(values: Iterable[float]) -> float:
    return statistics.geometric_mean(values)


def row(*cells: Any) -> None:
    print(
        "| " + " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def target(what: str, measured: float, *, at_least: float = -math.inf, at_most: float = math.inf) -> None:
    wanted = f"at least {at_least:g}" if at_most == math.inf else f"at most {at_most:g}"
    print(
        f"\n{'MET' if at_least <= measured <= at_most else 'MISSED'}: {what}: {measured:.4g} ({wanted})",
        flush=True,
    )


def command_seconds(*arguments: object, **environment: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "prsolve", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **environment})
    return time.perf_counter() - started
