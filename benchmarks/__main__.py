import argparse
import importlib
import os
import pkgutil
from pathlib import Path

from benchmarks.harness import BENCHMARKS, Setting

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("folder", type=Path, help="the public instances, with known.csv")
parser.add_argument("names", nargs="*", help="benchmarks or prefixes, such as multiway or multiway.proofs")
parser.add_argument("--cap", type=float, default=60, help="seconds per run")
arguments = parser.parse_args()

# One thread each, set before any library loads.
for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    wanted = any(name.partition(".")[0] == module.name for name in arguments.names)
    if module.name != "__main__" and (wanted or not arguments.names):
        importlib.import_module(f"benchmarks.{module.name}")
for name, function in BENCHMARKS.items():
    if name.startswith(tuple(arguments.names) or ""):
        print(f"\n## {name}\n\n{function.__doc__}\n", flush=True)
        function(Setting(arguments.folder, arguments.cap))
