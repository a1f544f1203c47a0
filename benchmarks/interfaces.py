"""The kinds of input that users bring, through Python and the command line, at a usual size and ten times it."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

import prsolve
from benchmarks.harness import Setting, benchmark, command_seconds, header, row, target

LIMIT = 5
SMALL_FILES = {
    "multiway": ("fragile.stp",),
    "maxcut": ("maxcut-random.txt",),
    "tsp": ("tsp-planted.tsp",),
    "kmeans": ("clustering-planted.csv", "-k3"),
    "kmedian": ("clustering-planted.csv", "-k3"),
    "milp": ("production-plan.lp",),
}
Case = tuple[Path, dict[str, Any]]


def _table(path: Path, values: Any, titles: str = "") -> Path:
    np.savetxt(path, values, "%.6g", ",", header=titles, comments="")
    return path


def _places(count: int, seed: int = 0) -> Any:
    return 1000 * np.random.default_rng(seed).random((count, 2))


def _roads(count: int) -> Any:
    places = _places(count)
    return np.rint(cdist(places, places) * np.random.default_rng(1).uniform(1, 1.3, (count, count)))


def one_way(folder: Path, size: int) -> Case:
    return _table(folder / "roads.csv", _roads(30 * size)), {"problem": "tsp"}


def missing_roads(folder: Path, size: int) -> Case:
    roads = _roads(30 * size)
    return _table(folder / "roads.csv", np.where(roads > 600, np.inf, roads)), {"problem": "tsp"}


def open_path(folder: Path, size: int) -> Case:
    return _table(folder / "stops.csv", _places(30 * size), "x,y"), {"problem": "tsp", "first": 1}


def weighted_sites(folder: Path, size: int) -> Case:
    towns = np.c_[_places(300 * size), np.random.default_rng(2).integers(1, 999, 300 * size)]
    sites = _table(folder / "sites.csv", _places(30 * size, 1), "x,y")
    return _table(folder / "towns.csv", towns, "x,y,population"), {
        "problem": "kmedian",
        "k": 8,
        "sites": sites,
    }


def cosine(folder: Path, size: int) -> Case:
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(6, 64))[rng.integers(6, size=300 * size)] + rng.normal(size=(300 * size, 64))
    return _table(folder / "vectors.csv", vectors), {"problem": "kmedian", "k": 6, "distance": "cosine"}


def picture(folder: Path, size: int) -> Case:
    from PIL import Image

    side = int(200 * size**0.5)
    disc = np.hypot(*np.mgrid[:side, :side] - side / 2) < side / 4
    strokes = np.zeros((side, side), np.uint8)
    strokes[5, 5:-5], strokes[side // 2, side // 3 : -side // 3] = 1, 2
    Image.fromarray(strokes).save(folder / "strokes.png")
    noisy = np.random.default_rng(0).normal(90 + 60 * disc, 25).clip(0, 255)
    Image.fromarray(noisy.astype(np.uint8)).save(folder / "scan.png")
    return folder / "scan.png", {"seeds": folder / "strokes.png"}


CASES: list[Callable[[Path, int], Case]] = [
    one_way,
    missing_roads,
    open_path,
    weighted_sites,
    cosine,
    picture,
]


@benchmark
def solving(setting: Setting) -> None:
    """Seconds from a file to its solution, with a limit of 5 s. Kernels are compiled beforehand."""
    header("input", "size", "status", "Python", "command line")
    for case in CASES:
        for size in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                path, options = case(Path(folder), size)
                prsolve.solve(path, time_limit=0.5, threads=1, **options)
                started = time.perf_counter()
                status = prsolve.solve(path, time_limit=LIMIT, threads=1, **options).status
                in_python = time.perf_counter() - started
                flags = [f"-k{value}" if key == "k" else f"--{key}={value}" for key, value in options.items()]
                command = command_seconds("solve", path, f"--time-limit={LIMIT}", "--threads=1", *flags)
                row(case.__name__, size, status, in_python, command)


@benchmark
def first_run(setting: Setting) -> None:
    """Seconds for a whole command on a small bundled file: with no kernel compiled, and again."""
    header("problem", "first solve", "again", "first certify", "again")
    firsts = []
    for problem, (name, *options) in SMALL_FILES.items():
        given, cells = (Path(__file__).parents[1] / "instances" / name, "--problem", problem, *options), []
        for command in (("solve", *given), ("certify", *given, "--gamma", 1.1)):
            with tempfile.TemporaryDirectory() as cache:
                cells += [command_seconds(*command, NUMBA_CACHE_DIR=cache) for _ in range(2)]
        firsts += cells[::2]
        row(problem, *cells)
    target("the slowest first run", max(firsts), at_most=5.5)
    target("--help", min(command_seconds("--help") for _ in range(5)), at_most=0.2)
