"""TSP: proofs beside Concorde, tours beside fast-tsp, the Held-Karp bound, one-way distances, and draws."""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import prsolve
from benchmarks.harness import Setting, benchmark, geometric_mean, header, row, target, timed
from prsolve.core.numbers import Array


def _files(setting: Setting, least: int, most: int, suffix: str = ".tsp") -> dict[str, tuple[Any, float]]:
    """The instances of some sizes, each with its optimum."""
    found = {}
    for known in setting.known("tsp"):
        path = setting.folder / known["file"]
        if path.suffix == suffix and least <= (instance := prsolve.read(path)).size <= most:
            found[path.stem] = instance, float(known["value"])
    return found


def _shuffled(instance: Any) -> Array:
    return np.random.default_rng(0).permutation(instance.coordinates)


def _solve(
    points: Array, distance: str, solver: str, seconds: float
) -> tuple[float, float | None, str | None]:
    result = prsolve.solve(
        points,
        problem="tsp",
        format="points",
        distance=distance,
        solver=solver,
        time_limit=seconds,
        threads=1,
    )
    return result.objective, result.bound, result.proof


def _ours(instance: Any, solver: str, seconds: float) -> Any:
    points, distance = _shuffled(instance), instance.distance.name
    warm_up = partial(_solve, points[:300], distance, solver, 0.3)
    return timed(partial(_solve, points, distance, solver, seconds), seconds + 5, warm_up=warm_up)


def _fast_tsp(points: Array, distance: Any, seconds: float) -> float:
    """It takes a matrix of 16-bit integers, so longer distances are scaled down. The matrix counts as its time."""
    import fast_tsp
    from scipy.spatial.distance import cdist

    started = time.perf_counter()
    scale = min(1.0, 65534 / np.hypot(*np.ptp(points, axis=0)))
    matrix = np.empty((len(points), len(points)), np.uint16)
    for first in range(0, len(points), 64):
        block = cdist(scale * points[first : first + 64], scale * points)
        matrix[first : first + 64] = np.ceil(block) if distance.name == "CEIL_2D" else block + 0.5
    tour = np.array(fast_tsp.find_tour(matrix, seconds - (time.perf_counter() - started), max_threads=1))
    return float(distance.between(points[tour], points[np.roll(tour, 1)]).sum())


def _prove(instance: Any) -> tuple[float, str, str | None]:
    result = prsolve.solve(instance, threads=1)
    return result.objective, result.status, result.proof


def _percent(value: float, optimum: float) -> float:
    return 100 * (value / optimum - 1)


def _concorde(path: Path, optimum: float) -> float:
    """Its seconds to a proof, or infinity after 30."""
    with tempfile.TemporaryDirectory() as folder, suppress(subprocess.TimeoutExpired):
        started, command = time.perf_counter(), ["concorde", "-x", "-s", "1", str(path.resolve())]
        answer = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=30, check=False)
        if f"Optimal Solution: {optimum:.2f}" in answer.stdout:
            return time.perf_counter() - started
    return math.inf


@benchmark
def concorde(setting: Setting) -> None:
    """Seconds from the file to a proof on up to 1,100 cities, beside `concorde` if that is on the PATH."""
    header("instance", "prsolve", "Concorde")
    _prove(prsolve.generate("tsp-uniform", 400))
    times = []
    for name, (instance, optimum) in _files(setting, 1, 1100).items():
        path = setting.folder / "tsp" / f"{name}.tsp"
        timing = timed(partial(_prove, path), 31)
        proven = timing.value is not None and timing.value[1:] == ("optimal", "verified")
        if proven and timing.value[0] != optimum:
            print(
                f"{name}: {timing.value[0]} is proven and {optimum:.0f} published; Concorde must agree with ours"
            )
            optimum = timing.value[0]
        theirs = _concorde(path, optimum) if shutil.which("concorde") else math.inf
        times.append((instance.size, timing.seconds if proven else math.inf, theirs))
        row(name, *times[-1][1:])
    for least, most in ((1, 1100), (1, 199), (200, 1100)):
        if pairs := [
            (ours, theirs) for size, ours, theirs in times if least <= size <= most and theirs < math.inf
        ]:
            ratio = geometric_mean(min(ours, 30) / theirs for ours, theirs in pairs)
            target(
                f"time over Concorde's on its {len(pairs)} proofs of {least} to {most} cities",
                ratio,
                at_most=0.5,
            )
    target(
        "files that only Concorde proves",
        sum(theirs < ours == math.inf for _, ours, theirs in times),
        at_most=0,
    )


@benchmark
def short_limit(setting: Setting) -> None:
    """The verified gap on 100,000 random cities in 5 s, and the regret at ±2% in 30 s, both in percent."""
    prsolve.certify(prsolve.generate("tsp-uniform", 3000), error="1%", time_limit=1)
    instance = prsolve.generate("tsp-uniform", 100_000)
    solved, certified = prsolve.solve(instance, time_limit=5), prsolve.certify(instance, error="2%")
    row("regret", *(100 * certified.regret[end] / certified.objective for end in ("lower", "upper")))
    target("gap in 5 s", _percent(solved.objective, solved.bound), at_most=3)


@benchmark
def tours(setting: Setting) -> None:
    """Percent above the optimum, from shuffled coordinates: `lin-kernighan` in t seconds, fast-tsp in 2t."""
    files, short = _files(setting, 1000, 6000), partial(_fast_tsp, seconds=0.05)
    for seconds in (1, 5):
        header("instance", f"prsolve, {seconds} s", f"fast-tsp, {2 * seconds} s")
        gaps = []
        for name, (instance, optimum) in files.items():
            points, distance = _shuffled(instance), instance.distance
            peer = partial(_fast_tsp, points, distance, 2 * seconds)
            theirs = timed(peer, 2 * seconds + 5, warm_up=partial(short, points[:100], distance))
            ours = _ours(instance, "lin-kernighan", seconds)
            gaps.append((_percent(ours.value[0], optimum), _percent(theirs.value, optimum)))
            row(name, *gaps[-1])
        mine, peers = map(statistics.mean, zip(*gaps))
        row("mean", mine, peers)
        target(f"mean gap in {seconds} s, against fast-tsp's in {2 * seconds} s", mine, at_most=peers)
        print()


@benchmark
def large(setting: Setting) -> None:
    """Percent from the optimum, seconds and peak memory on single files, with the cities shuffled."""
    files = _files(setting, 1002, 100_000)
    header("instance", "solver", "limit", "seconds", "tour", "verified bound", "MB")
    results = {}
    for name, solver, seconds in (
        ("d15112", "or-opt", 0.2),
        ("d15112", "lin-kernighan", 10),
        ("pla85900", "lin-kernighan", 60),
        ("pr1002", "held-karp", 1),
        ("d15112", "held-karp", 30),
    ):
        instance, optimum = files[name]
        timing = _ours(instance, solver, seconds)
        objective, bound, proof = timing.value
        below = -_percent(bound, optimum) if proof == "verified" else float("inf")
        results[name, solver] = _percent(objective, optimum), below, timing
        row(
            name,
            solver,
            seconds,
            timing.seconds,
            _percent(objective, optimum),
            -below if proof else "",
            timing.megabytes,
        )
    target("or-opt on d15112 in 0.2 s, percent above", results["d15112", "or-opt"][0], at_most=4)
    target("or-opt on d15112, seconds", results["d15112", "or-opt"][2].seconds, at_most=0.2)
    target("d15112 in 10 s, percent above", results["d15112", "lin-kernighan"][0], at_most=0.5)
    target("d15112 in 10 s, MB", results["d15112", "lin-kernighan"][2].megabytes, at_most=400)
    target("pla85900 in 60 s, percent above", results["pla85900", "lin-kernighan"][0], at_most=1)
    target("held-karp on pr1002 in 1 s, percent below", results["pr1002", "held-karp"][1], at_most=1)
    target("verified bound on d15112 in 30 s, percent below", results["d15112", "held-karp"][1], at_most=1)


@benchmark
def one_way(setting: Setting) -> None:
    """Seconds to a proof on the .atsp files. PEER_PYTHON may name another interpreter that has OR-Tools."""
    peer = [
        os.environ.get("PEER_PYTHON", sys.executable),
        str(Path(__file__).with_name("cp_sat_circuit.py")),
        "30",
    ]
    _prove(prsolve.read(np.random.default_rng(0).integers(99, size=(30, 30)), problem="tsp", format="matrix"))
    header("instance", "prsolve", "CP-SAT")
    times = []
    for name, (instance, optimum) in _files(setting, 1, 1000, ".atsp").items():
        timing = timed(partial(_prove, instance), 31)
        lengths = instance.matrix.floats()[instance.size :, : instance.size].astype(int).tolist()
        answer = subprocess.run(peer, input=json.dumps(lengths), capture_output=True, text=True, check=True)
        value, seconds = json.loads(answer.stdout)
        ours = timing.seconds if timing.value == (optimum, "optimal", "verified") else float("inf")
        times.append((ours, seconds))
        row(name, ours, seconds if value == optimum else f"no proof in {seconds:.0f}")
    target("seconds for the slowest proof", max(times)[0], at_most=30)
    target(
        "time over CP-SAT's, geometric mean",
        geometric_mean(ours / theirs for ours, theirs in times),
        at_most=0.5,
    )


@benchmark
def draws(setting: Setting) -> None:
    """Seconds for all of `certify` with 1,000 draws at γ = 1.05, and for 100 solves, on the files of 100 cities."""
    header("instance", "1,000 draws", "proven", "100 solves")
    for name, (instance, _) in _files(setting, 100, 101).items():
        prsolve.certify(instance, error="1%", draws=1, threads=1)
        result = prsolve.certify(instance, "1.05", draws=1000, threads=1)
        cold = 10 * sum(prsolve.solve(instance, seed=seed, threads=1).seconds for seed in range(10))
        row(name, result.seconds, result.draws.proven, cold)
        target(f"{name}: draws over solves", result.seconds / cold, at_most=1)
