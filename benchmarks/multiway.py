"""Multiway cut beside HiGHS, toulbar2 and gco."""

import statistics
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import prsolve
from benchmarks.harness import Setting, benchmark, command_seconds, geometric_mean, header, row, target, timed
from benchmarks.pictures import astronaut_grid, save_astronaut
from prsolve.core.budget import Budget
from prsolve.core.uncertainty import Uncertainty
from prsolve.modeling.highs import Highs
from prsolve.problems.multiway.arrays import Frame, Network
from prsolve.problems.multiway.models import formulate
from prsolve.problems.multiway.resilience.core import Box, stable_part

BASELINE_CORES = {
    "seg_camera128_k4": 0.97,
    "seg_astro128_k4": 0.62,
    "potts_denoise64_k5": 0.47,
    "potts_stereo62x92_k8": 0.29,
    "net_power_k5": 0.98,
    "net_email_k5": 0.12,
    "net_hepth_k5": 0.20,
}
_BALL = sum(np.square(axis - 64) for axis in np.ogrid[:128, :128, :128]) < 40**2


def _instances(setting: Setting) -> dict[str, prsolve.Instance]:
    return {
        path.name.partition(".")[0]: prsolve.read(path) for path in sorted(setting.folder.glob("multiway/*"))
    }


def _warm_up() -> None:
    rng = np.random.default_rng(0)
    prsolve.certify(
        prsolve.Potts(rng.integers(0, 100, (20, 20, 5)), weights=35), 1.1, threads=1, time_limit=1
    )


def _network(instance: prsolve.Instance) -> Network:
    """Peers get the terminals' edges as unary costs, which is their best form, and that step is not timed."""
    return Frame(instance).network(instance.weights.units)[0]


def _proves(instance: prsolve.Instance, seconds: float) -> bool:
    return prsolve.solve(instance, threads=1, time_limit=seconds).status == "optimal"


def _highs_solves(network: Network, method: str) -> bool:
    model = formulate(network.tails, network.heads, network.weights, network.costs.T).model
    solver = Highs(model, scaled=False, solver=method, threads=1).solver
    solver.run()
    return solver.getInfo().primal_solution_status > 0


def _toulbar_proves(network: Network) -> bool:
    import pytoulbar2

    k, size = network.costs.shape
    problem = pytoulbar2.CFN(vac=1)
    for vertex in range(size):
        problem.AddVariable(f"x{vertex}", range(k))
        problem.AddFunction([vertex], network.costs[:, vertex].tolist())
    differs = (1 - np.eye(k, dtype=int)).ravel()
    for tail, head, weight in zip(network.tails.tolist(), network.heads.tolist(), network.weights.tolist()):
        problem.AddFunction([tail, head], (weight * differs).tolist())
    return problem.Solve() is not None


@benchmark
def proofs(setting: Setting) -> None:
    """Seconds to a proof. An LP solver counts as done when it has solved the LP, even if that proves nothing."""
    import pytoulbar2  # noqa: F401 - loaded before the clock starts

    _warm_up()
    header("instance", "prsolve", "simplex", "pdlp", "toulbar2", "ratio")
    ratios = []
    for name, instance in _instances(setting).items():
        ours, network = timed(partial(_proves, instance, setting.cap), setting.cap), _network(instance)
        peers = [partial(_highs_solves, network, "pdlp"), partial(_highs_solves, network, "simplex")]
        best, cells = setting.cap, []
        for peer in (*peers, partial(_toulbar_proves, network)):
            # Only the best peer counts, so each is stopped once another has finished.
            theirs = timed(peer, best)
            cells.append(theirs.seconds if theirs.value else f">{best:.3g}")
            best = min(best, theirs.seconds) if theirs.value else best
        ratios.append(best / (ours.seconds if ours.value else setting.cap))
        row(name, ours.seconds, cells[1], cells[0], cells[2], ratios[-1])
    target("geometric mean of the ratios", geometric_mean(ratios), at_least=20)
    target("least ratio", min(ratios), at_least=1)


@benchmark
def known_optima(setting: Setting) -> None:
    """Every optimal value in known.csv, at 30 s each."""
    _warm_up()
    rows = [each for each in setting.known("multiway") if each["kind"] == "optimal"]
    results = [prsolve.solve(setting.folder / each["file"], threads=1) for each in rows]
    reached = [result for result, each in zip(results, rows) if result.objective == int(each["value"])]
    target("reached", len(reached), at_least=len(rows))
    target(
        "proven and verified",
        sum((each.status, each.proof) == ("optimal", "verified") for each in reached),
        at_least=40,
    )
    target("slowest, in seconds", max(result.seconds for result in results), at_most=30)


@benchmark
def expansion(setting: Setting) -> None:
    """α-expansion to convergence, in seconds."""
    import gco

    _warm_up()
    header("instance", "prsolve", "gco", "ratio")
    ratios = []
    for name, instance in _instances(setting).items():
        network = _network(instance)
        arrays = np.c_[network.tails, network.heads], network.weights, network.costs.T, 1 - np.eye(instance.k)
        arrays = [np.ascontiguousarray(array, np.int32) for array in arrays]
        theirs = timed(partial(gco.cut_general_graph, *arrays, n_iter=-1, down_weight_factor=1), setting.cap)
        ours = timed(
            lambda instance=instance: prsolve.solve(instance, solver="expansion", threads=1).steps,
            setting.cap,
        )
        ratios.append(theirs.seconds / ours.seconds)
        row(name, ours.seconds, theirs.seconds, ratios[-1])
    target("geometric mean of the ratios", geometric_mean(ratios), at_least=1)


@benchmark
def cores(setting: Setting) -> None:
    """Shares at γ = 1.1 with the default limit, and the cost of the stable set over that of the solve."""
    _warm_up()
    header("instance", "stable", "fragile", "undecided", "baseline", "stable set / solve", "seconds")
    undecided, costs, margins = [], [], []
    for name, instance in _instances(setting).items():
        result = prsolve.certify(instance, 1.1, threads=1, draws=0)

        def stable_set(instance=instance, solution=result.raw_solution):
            frame = Frame(instance)
            stable_part(frame, solution, Box(frame, Uncertainty(Fraction(11, 10))), Budget())

        costs.append(
            timed(stable_set, setting.cap).seconds / timed(partial(_proves, instance, 30), 30).seconds
        )
        undecided.append(result.shares.undecided)
        if name in BASELINE_CORES:
            margins.append(round(result.shares.stable, 2) - BASELINE_CORES[name])
        row(name, *result.shares.values(), BASELINE_CORES.get(name, ""), costs[-1], result.seconds)
    target("least lead over the baseline's share, at its two decimals", min(margins), at_least=0)
    target("median undecided share", statistics.median(undecided), at_most=0.1)
    target("geometric mean of stable set / solve", geometric_mean(costs), at_most=5)


@benchmark
def pictures(setting: Setting) -> None:
    """scikit-image's astronaut."""
    _warm_up()
    large = timed(lambda: _proves(astronaut_grid(1024), 30), 60)
    target("seconds to build and prove 1024 × 1024", large.seconds if large.value else np.inf, at_most=30)
    target("its megabytes", large.megabytes, at_most=2000)
    with tempfile.TemporaryDirectory() as folder:
        photo, scribbles = save_astronaut(Path(folder))
        seconds = command_seconds(
            "certify", photo, "--seeds", scribbles, "--gamma", 1.1, "--plot", f"{folder}/map.png"
        )
    target("seconds from command to map at 512 × 512", seconds, at_most=30)


def _noisy(name: str, **reading: object) -> prsolve.Instance:
    """1024 × 1024 pixels under Gaussian noise, with four square seeds; or a ball in 128³ voxels, with two strokes."""
    from skimage import data, transform

    rng = np.random.default_rng(0)
    if name == "ball":
        seeds = np.zeros(_BALL.shape, int)
        seeds[3, 3], seeds[64, 64, 40:90] = 1, 2
        return prsolve.read(_BALL + rng.normal(0, 0.5, _BALL.shape), seeds=seeds)
    plain = {
        "disc": 0.35 + 0.25 * (np.hypot(*np.indices((1024, 1024)) - 512) < 256),
        "grey": np.full((1024, 1024), 0.5),
    }
    clean = plain[name] if name in plain else transform.resize(getattr(data, name)(), (1024, 1024))
    seeds = np.zeros((1024, 1024), int)
    for label, (y, x) in enumerate([(92, 92), (502, 502), (860, 194), (297, 860)], 1):
        seeds[y : y + 20, x : x + 20] = label
    return prsolve.read((255 * rng.normal(clean, 0.1)).clip(0, 255).astype(np.uint8), seeds=seeds, **reading)


@benchmark
def short_limit(setting: Setting) -> None:
    """The verified gap on 1024 × 1024 pixels after 5 s, in percent."""
    _warm_up()
    cases = {
        f"noisy {name}, colour weight {weight}": partial(_noisy, name, colour_weight=weight)
        for name in ("camera", "astronaut", "disc", "grey")
        for weight in (1, 0)
    }
    for name, build in {**cases, "clean astronaut, colour weight 0": partial(astronaut_grid, 1024)}.items():
        result = prsolve.solve(build(), time_limit=5, threads=1)
        gap = 100 * (1 - result.bound / result.objective) if result.proof == "verified" else np.inf
        target(f"{name} ({result.seconds:.1f} s)", gap, at_most=2)


@benchmark
def two_cores(setting: Setting) -> None:
    """Seconds to a verified optimum, at best of two. These threads are not BLAS's, so its limit does not matter."""
    _warm_up()
    header("input", "one thread", "two threads", "ratio")
    ratios = []
    for name, weight in (("camera", 1), ("astronaut", 1), ("camera", 0), ("ball", 1)):
        instance, seconds, answers = _noisy(name, colour_weight=weight), {1: np.inf, 2: np.inf}, set()
        for threads in (1, 2, 1, 2):
            result = prsolve.solve(instance, threads=threads)
            seconds[threads] = min(seconds[threads], result.seconds)
            answers.add((result.status, result.proof, result.bound, result.raw_solution.tobytes()))
        assert [answer[:2] for answer in answers] == [("optimal", "verified")]
        ratios.append(seconds[1] / seconds[2])
        row(f"{name}, colour weight {weight}", seconds[1], seconds[2], ratios[-1])
    target("geometric mean of the ratios", geometric_mean(ratios), at_least=1.6)


def _strokes(truth, rng):
    """For each label, two lines of one pixel, well inside it."""
    from scipy.ndimage import binary_erosion

    seeds = np.zeros(truth.shape, int)
    for label in np.unique(truth):
        inside = binary_erosion(truth == label, iterations=2, border_value=1)
        for line in rng.choice(len(truth), 2, False, inside.sum(axis=1) / inside.sum()):
            seeds[line, inside[line]] = label + 1
    return seeds


def _dice(truth, labels):
    sizes = [
        (2 * ((truth == each) & (labels == each)).sum(), (truth == each).sum() + (labels == each).sum())
        for each in np.unique(truth)[1:]
    ]
    return float(np.mean([shared / total for shared, total in sizes]))


@benchmark
def scribbles(setting: Setting) -> None:
    """The Dice score from thin strokes on noisy pictures, beside the best of three settings of the random walker."""
    from skimage import data
    from skimage.segmentation import random_walker

    header("picture", "noise", "random walker", "prsolve", "seconds")
    phantom, leads = data.shepp_logan_phantom(), []
    horse, blobs = ~data.horse(), data.binary_blobs(256, 0.15, rng=1)
    shades = np.digitize(phantom, (0.15, 0.25, 0.7))
    for name, clean, truth, scale in (
        ("horse", horse, horse, 1),
        ("blobs", blobs, blobs, 1),
        ("phantom", phantom, shades % 3, 0.1),
    ):
        for noise in (0.1, 0.35, 0.7):
            rng, truth = np.random.default_rng(0), truth.astype(int)
            picture, seeds = clean + rng.normal(0, noise * scale, clean.shape), _strokes(truth, rng)
            theirs = max(
                _dice(truth, random_walker(picture, seeds, beta, "bf") - 1) for beta in (10, 130, 1000)
            )
            result = prsolve.solve(picture, seeds=seeds, threads=1)
            leads.append((ours := _dice(truth, result.labels - 1)) - theirs)
            row(name, noise * scale, theirs, ours, result.seconds)
    target("least lead over the random walker", min(leads), at_least=0)


@benchmark
def volume(setting: Setting) -> None:
    """A noisy ball in 128³ voxels, from two strokes."""

    def solved():
        result = prsolve.solve(_noisy("ball"), threads=1, time_limit=60)
        return result.status, result.proof, _dice(_BALL, result.labels - 1)

    run = timed(solved, 2 * setting.cap)
    header("status", "proof", "Dice", "seconds", "MB")
    row(*run.value, run.seconds, run.megabytes)
    target("seconds", run.seconds, at_most=60)
    target("MB", run.megabytes, at_most=3000)
