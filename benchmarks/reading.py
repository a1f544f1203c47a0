"""The wait before a solver starts."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Setting, benchmark, target

_READ = """
import sys, time, prsolve
started = time.perf_counter()
prsolve.read(sys.argv[1], problem="tsp")
print(time.perf_counter() - started, int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
"""


@benchmark
def matrix(setting: Setting) -> None:
    """A CSV file of 3,000 × 3,000 distances with two decimals, under a row and beside a column of names."""
    points = 1000 * np.random.default_rng(0).random((3000, 2))
    names, rows = [f"c{number}" for number in range(len(points))], cdist(points, points).round(2)
    with tempfile.TemporaryDirectory() as folder:
        lines = (",".join([name, *map(str, row.tolist())]) for name, row in zip(names, rows))
        (path := Path(folder, "matrix.csv")).write_text("\n".join([",".join(["", *names]), *lines]))
        seconds, megabytes = map(float, subprocess.check_output([sys.executable, "-c", _READ, path]).split())
    target("seconds", seconds, at_most=2)
    target("MB", megabytes, at_most=400)
