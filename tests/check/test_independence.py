"""`verify` stands alone: it loads nothing that finds solutions."""

import subprocess
import sys
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored"
PROGRAM = """
import atexit, sys
from prsolve.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main(["verify", *sys.argv[1:], "--json"])
"""
SOLVERS = ("prsolve.problems", "prsolve.kernels", "prsolve.modeling", "prsolve.search")
LIBRARIES = ("numba", "highspy", "pyomo", "cvxpy", "scs")


@pytest.mark.parametrize("name", ["multiway", "maxcut", "qubo", "tsp", "kmeans", "kmedian", "kcenter"])
def test_verify_loads_no_solver(name):
    files = STORED / f"{name}.txt", STORED / f"{name}.v1.50.json"
    done = subprocess.run([sys.executable, "-c", PROGRAM, *files], capture_output=True, text=True, check=True)
    loaded = done.stderr.split()
    assert '"valid": true' in done.stdout and "prsolve.check.certificate" in loaded
    assert [module for module in loaded if module.startswith(SOLVERS + LIBRARIES)] == []
