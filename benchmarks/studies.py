"""What a study adds to its trials, and what a second process gains."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import prsolve
from benchmarks.harness import Setting, benchmark, header, row, target

TRIALS = 1000


def _least_seconds(call: Callable[[], Any], times: int = 3) -> float:
    """In this process, since a study's own worker processes are what is being timed."""
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def _command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "prsolve", *map(str, arguments)], check=True, capture_output=True)


@benchmark
def two_processes(setting: Setting) -> None:
    """1,000 runs of 2-opt on perturbed points, and nothing else. The command line includes starting every process."""
    header("sweep", "one process, s", "two, s", "speed-up")
    sweep = {"sigma": "0.01,0.1", "init": "random", "repeats": TRIALS // 2, "bound_time": 0}
    flags = [part for name, value in sweep.items() for part in ("--" + name.replace("_", "-"), value)]
    speed_ups = {}
    for cities in (70, 600):
        in_python = partial(prsolve.smooth, "tsp-uniform", n=cities, **sweep)
        command = partial(_command, "smooth", "tsp-uniform", "-n", cities, *flags, "--jobs")
        in_python(jobs=2, repeats=10)
        for where, runs in (
            ("Python, processes already started", [partial(in_python, jobs=jobs) for jobs in (1, 2)]),
            ("command line", [partial(command, jobs) for jobs in (1, 2)]),
        ):
            one, two = (_least_seconds(run, 2) for run in runs)
            speed_ups[f"{cities} cities, {where}"] = one / two
            row(f"{cities} cities, {where}", one, two, one / two)
    for what, speed_up in speed_ups.items():
        target(f"speed-up of two processes, {what}", speed_up, at_least=1.7)


@benchmark
def overhead(setting: Setting) -> None:
    """1,000 runs of flip on 20 vertices, each saved to a store, against a plain loop over `solve`."""
    instance = prsolve.generate("flip-exponential", 20)

    def loop() -> None:
        for seed in range(TRIALS):
            prsolve.solve(instance, solver="flip", seed=seed, threads=1)

    def study(**placement: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:
            prsolve.compare(
                instance,
                solvers="flip",
                repeats=TRIALS,
                certify_time=0,
                store=Path(folder, "store"),
                **placement,
            )

    from distributed import LocalCluster

    plain = _least_seconds(loop)
    seconds = {"one local process": _least_seconds(partial(study, jobs=1))}
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp://", **loopback
    ) as cluster:
        seconds["one Dask worker"] = _least_seconds(partial(study, scheduler=cluster.scheduler_address))
    header("where", "ms per trial")
    for where, total in {"plain loop": plain, **seconds}.items():
        row(where, 1000 * total / TRIALS)
    for where, total in seconds.items():
        target(f"overhead per trial on {where}, ms", 1000 * (total - plain) / TRIALS, at_most=5)
