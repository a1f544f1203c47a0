"""Max-Cut against dwave-samplers, CVXPY with SCS, CSDP, DSDP and BiqBin's recorded times."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import prsolve
from benchmarks.harness import Setting, benchmark, geometric_mean, header, row, target, timed
from prsolve.problems.maxcut.from_data import from_edges

TORI = ("G57", "G66", "G72", "G81")
ANNEALED = ("G1", "G11", "G15", "G22", "G28", "G36", "G42", "G55", "G64", "G81")
"""One of each kind of G-set graph: random, toroidal and planar-like, with and without negative weights."""
PROVEN = ("g05_60.*", "g05_80.*", "pm1s_80.*", "pm1s_100.*", "t2g*", "t3g5_*", "ising*-100_*")
BIQBIN_SECONDS = {
    "g05_60.0": 0.35,
    "g05_80.0": 6.1,
    "pm1s_100.0": 1.1,
    "t2g10_5555": 1.4,
    "ising2.5-100_5555": 4.9,
}
"""BiqBin has no package, so these were measured apart, on one thread of an AMD EPYC."""
SDP_PEER_CAP = 15


def read(setting, name):
    return prsolve.read(setting.folder / "maxcut" / name)


def published(setting, *kinds):
    return {
        Path(each["file"]).name: float(each["value"])
        for each in setting.known("maxcut")
        if each["kind"] in kinds
    }


def dwave_cut(instance, seconds):
    """One read, with as many sweeps as two short trials say will fit."""
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    couplings = instance.tails, instance.heads, instance.weights.floats()
    model = dimod.BQM.from_numpy_vectors(np.zeros(instance.size), couplings, 0.0, "SPIN")

    def sample(sweeps):
        started = time.perf_counter()
        energy = (
            SimulatedAnnealingSampler().sample(model, num_reads=1, num_sweeps=sweeps, seed=0).first.energy
        )
        return (couplings[2].sum() - energy) / 2, time.perf_counter() - started

    trial, overhead = 10**7 // instance.size, sample(2)[1]
    return sample(int(seconds * trial / (sample(trial)[1] - overhead)))


@benchmark
def annealing(setting: Setting) -> None:
    """The gap to the best known cut, in percent: `anneal` in t seconds, dwave-samplers in 2t."""
    best = published(setting, "optimal", "best-known")
    instances = {name: read(setting, f"{name}.txt") for name in ANNEALED}
    prsolve.solve(instances["G11"], solver="anneal", time_limit=0.2, threads=1)
    for seconds in (0.5, 2.5):
        header(f"t = {seconds}", "anneal", "seconds", "dwave-samplers", "seconds")
        gaps = []
        for name, instance in instances.items():
            ours = prsolve.solve(instance, solver="anneal", time_limit=seconds, threads=1)
            theirs, their_seconds = dwave_cut(instance, 2 * seconds)
            gaps.append([100 * (1 - cut / best[f"{name}.txt"]) for cut in (ours.objective, theirs)])
            row(name, gaps[-1][0], ours.seconds, gaps[-1][1], their_seconds)
        mine, peer = map(statistics.mean, zip(*gaps))
        target(f"mean gap at t = {seconds}, against dwave-samplers'", mine, at_most=peer)
        print()


@benchmark
def best_known(setting: Setting) -> None:
    """The G-set graphs of up to 2,000 vertices by default, and the large tori by annealing, within 30 s."""
    best = published(setting, "optimal", "best-known")
    header("graph", "cut", "best known", "seconds")
    reached, gaps = [], []
    for file in sorted((file for file in best if file.startswith("G")), key=lambda file: int(file[1:-4])):
        instance = read(setting, file)
        if instance.size <= 2000 or file[:-4] in TORI:
            solver = "auto" if instance.size <= 2000 else "anneal"
            result = prsolve.solve(instance, solver=solver, time_limit=min(setting.cap, 30), threads=1)
            row(file, result.objective, int(best[file]), result.seconds)
            if instance.size <= 2000:
                reached.append(result.objective >= best[file])
            else:
                gaps.append(100 * (1 - result.objective / best[file]))
    target("share of best known cuts reached", statistics.mean(reached), at_least=0.8)
    target("mean gap on the tori, in percent", statistics.mean(gaps), at_most=0.05)


@benchmark
def short_limit(setting: Setting) -> None:
    """The verified gap on 200,000 vertices after 5 s, in percent of the bound."""
    size, rng = 200_000, np.random.default_rng(0)
    cells = np.arange(size).reshape(400, -1)
    torus = np.tile(cells.ravel(), 2), np.r_[np.roll(cells, 1, 0).ravel(), np.roll(cells, 1, 1).ravel()]
    graphs = [("torus, ±1", torus, (-1, 1))]
    for name, weights, degrees in (("unit", (1,), (3, 6, 10)), ("±1", (-1, 1), (3, 4, 6))):
        graphs += [
            (f"degree {each}, {name}", rng.integers(0, size, (2, size * each // 2)), weights)
            for each in degrees
        ]
    for name, ends, weights in graphs:
        instance = from_edges(size, *np.sort(ends, 0), rng.choice(weights, len(ends[0])))
        result = prsolve.solve(instance, time_limit=5, threads=1)
        gap = 100 * (1 - result.objective / result.bound) if result.proof == "verified" else np.inf
        target(f"{name} ({result.seconds:.1f} s)", gap, at_most=20)


def program_seconds(command, folder):
    started = time.perf_counter()
    try:
        subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=SDP_PEER_CAP)
    except subprocess.TimeoutExpired:
        return float(SDP_PEER_CAP)
    return time.perf_counter() - started


def csdp_seconds(instance):
    size, weights = instance.size, instance.weights.floats()
    lines = [f"{size}\n1\n{size}\n" + " 1" * size]
    lines += [f"0 1 {v} {v} {degree / 4}" for v, degree in enumerate(instance.graph.at_vertices(weights), 1)]
    lines += [f"0 1 {u + 1} {v + 1} {-w / 4}" for u, v, w in zip(instance.tails, instance.heads, weights)]
    lines += [f"{v} 1 {v} {v} 1" for v in range(1, size + 1)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.dat-s").write_text("\n".join(lines) + "\n")
        Path(folder, "param.csdp").write_text("axtol=1.0e-4\natytol=1.0e-4\nobjtol=1.0e-4\n")
        return program_seconds(["csdp", "model.dat-s"], folder)


def dsdp_seconds(path):
    """`maxcut` is DSDP's own driver for this SDP."""
    with tempfile.TemporaryDirectory() as folder:
        return program_seconds(["maxcut", str(path.resolve()), "-gaptol", "1e-4"], folder)


def sdp_bound(instance, accuracy):
    result = prsolve.solve(instance, solver="gw-sdp", options={"accuracy": accuracy}, threads=1)
    assert result.proof == "verified"
    return result.bound, result.relaxation.value


@benchmark
def sdp(setting: Setting) -> None:
    """Seconds to the SDP value within 1e-4, our check included.

    CSDP and DSDP are stopped after 15 s. They use the system's BLAS, and CSDP is slow without an optimised one.
    """
    values, ours, rivals = published(setting, "sdp-bound"), {}, {}
    header("graph", "gw-sdp", "bound", "SDP value", "CSDP", "DSDP")
    for name in ("G1.txt", "G22.txt"):
        instance = read(setting, name)
        ours[name] = timed(call := partial(sdp_bound, instance, 9e-5), setting.cap, warm_up=call)
        assert ours[name].value[0] <= values[name] * (1 + 1e-4)
        rivals[name] = csdp_seconds(instance), dsdp_seconds(setting.folder / "maxcut" / name)
        row(name, ours[name].seconds, str(ours[name].value[0]), f"{values[name]:.2f}", *rivals[name])
    problem = prsolve.model(read(setting, "G1.txt"))
    scs = timed(lambda: problem.solve(solver="SCS", eps=1e-4), setting.cap).seconds
    target(f"times sooner than CVXPY + SCS ({scs:.3g} s) on G1", scs / ours["G1.txt"].seconds, at_least=200)
    for name, timing in ours.items():
        target(
            f"times sooner than the faster of CSDP and DSDP on {name}",
            min(rivals[name]) / timing.seconds,
            at_least=25,
        )
    large = timed(partial(sdp_bound, read(setting, "G81.txt"), 9e-4), setting.cap, warm_up=call)
    target(
        "G81: the verified bound above a feasible SDP value",
        large.value[0] / large.value[1] - 1,
        at_most=1e-3,
    )
    target("G81: seconds", large.seconds, at_most=30)
    target("G81: megabytes", large.megabytes, at_most=2048)


@benchmark
def proofs(setting: Setting) -> None:
    """Seconds to a verified optimum with `exact`, our check included."""
    optima, seconds = published(setting, "optimal"), {}
    solve = partial(prsolve.solve, solver="exact", time_limit=setting.cap, threads=1)
    for name in ("g05_60.0", "t2g10_5555"):
        solve(read(setting, name))
    header("files", "count", "verified optimal", "mean seconds", "most seconds")
    for pattern in PROVEN:
        names = sorted(path.name for path in (setting.folder / "maxcut").glob(pattern))
        results = {name: solve(read(setting, name)) for name in names}
        proven = {
            name for name, each in results.items() if (each.status, each.proof) == ("optimal", "verified")
        }
        assert all(results[name].objective == optima[name] for name in proven)
        seconds |= {name: each.seconds if name in proven else np.inf for name, each in results.items()}
        times = [seconds[name] for name in names]
        row(pattern, len(names), len(proven), statistics.mean(times), max(times))
    target("the slowest proof, in seconds", max(seconds.values()), at_most=60)
    print()
    header("file", "exact", "BiqBin, recorded")
    for name, theirs in BIQBIN_SECONDS.items():
        row(name, seconds[name], theirs)
    share = geometric_mean(seconds[name] / theirs for name, theirs in BIQBIN_SECONDS.items())
    target("our time over BiqBin's, geometric mean", share, at_most=0.5)


def expander(size, rng):
    """Unit weights: a random bipartite graph of mean degree 9.5, and a matching of 5% frustrated edges."""
    half, quarter = size // 2, size // 4
    tails = np.r_[np.tile(np.arange(half), 9), rng.integers(0, half, quarter)]
    heads = half + np.concatenate(
        [*(rng.permutation(half) for _ in range(9)), rng.integers(0, half, quarter)]
    )
    matched = np.r_[rng.permutation(half)[:quarter], half + rng.permutation(half)[:quarter]]
    return from_edges(
        size, np.r_[tails, matched[::2]], np.r_[heads, matched[1::2]], np.ones(len(tails) + quarter)
    )


@benchmark
def certifying(setting: Setting) -> None:
    """Seconds for the whole `prsolve certify` command, start-up and reading included.

    G1 would spend any limit on narrowing its regret, so its limit is 5 s.
    """
    with tempfile.TemporaryDirectory() as folder:
        prsolve.generate("maxcut", 2000, gamma=2, output=Path(folder, "planted.txt"))
        expander(2000, np.random.default_rng(0)).write(Path(folder, "expander.txt"))
        cases = [
            (Path(folder, "planted.txt"), "2", "resilient", 5),
            (Path(folder, "expander.txt"), "2", "resilient", 5),
            (setting.folder / "maxcut" / "G1.txt", "1.5", "not-resilient", 10),
        ]
        for path, gamma, verdict, limit in cases:
            command = [
                sys.executable,
                "-m",
                "prsolve",
                "certify",
                str(path),
                "--gamma",
                gamma,
                "--threads",
                "1",
                "--json",
                *(["--time-limit", "5"] if path.stem == "G1" else []),
            ]
            for _ in range(2):  # the first run may compile
                started = time.perf_counter()
                answer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            right = (answer["verdict"], answer["proof"]) == (verdict, "verified")
            seconds = time.perf_counter() - started if right else np.inf
            target(f"{path.name} is {verdict} at {gamma}, verified", seconds, at_most=limit)
