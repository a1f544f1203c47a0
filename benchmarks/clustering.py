"""Clustering beside scikit-learn, bkmeans, FasterPAM and the HiGHS MILP."""

import statistics
from functools import partial

import numpy as np

import prsolve
from benchmarks.harness import Setting, benchmark, geometric_mean, header, row, target, timed

MILP_CAP = 20
MILP_FILES = (1, 5, 9, 13, 17, 21, 29, 39)
PROVEN = {
    "gr202.txt": (10, 20, 30),
    "tsplib1060.txt": (10, 20, 50, 100),
    "iris.txt": (10,),
    "wine.txt": (7,),
    "a1.data": (20,),
    "s3.data": (15,),
    "a3.data": (50,),
}


def solved(source, **options):
    result = prsolve.solve(source, threads=1, **options)
    return result.objective, result.bound, result.status, result.proof


def mixture(n, d, k, deviation):
    rng = np.random.default_rng(0)
    points, centres = rng.normal(0, deviation, (n, d)), rng.uniform(-10, 10, (k, d))
    for part in np.array_split(points, 50):
        part += centres[rng.integers(k, size=len(part))]
    return points


def warm(problem, **options):
    """Load the kernels once, so that forked runs inherit them."""
    sizes = {"opening_costs": 5} if problem == "facility" else {"k": 5}
    solved(mixture(1200, 2, 5, 2), problem=problem, time_limit=5, **sizes, **options)


def read(setting, entry):
    k = int(entry["k"]) if entry["k"] else None
    return prsolve.read(setting.folder / entry["file"], problem=entry["problem"], k=k)


@benchmark
def proofs(setting: Setting) -> None:
    """Seconds to a checked proof of each published optimum, without reading."""
    header("problem", "file", "k", "objective", "seconds", "proof")
    missed, slowest = 0, 0.0
    for problem in ("kmedian", "kcenter", "facility"):
        warm(problem)
        for entry in setting.known(problem):
            run = timed(partial(solved, read(setting, entry), time_limit=setting.cap), setting.cap)
            objective, _, status, proof = run.value or (np.inf, None, None, None)
            missed += abs(objective - float(entry["value"])) > 1e-3 or status != "optimal"
            slowest = max(slowest, run.seconds)
            row(problem, entry["file"], entry["k"], f"{objective:.12g}", run.seconds, proof)
    target("published optima not reached or not proven", missed, at_most=0)
    target("seconds for the slowest proof", slowest, at_most=60)


def milp(instance):
    from prsolve.core.solver import Run
    from prsolve.modeling.highs import Highs
    from prsolve.problems.clustering.models import linear_model

    return Highs(linear_model(instance), integer=True, threads=1).solve(Run().budget).objective


@benchmark
def against_milp(setting: Setting) -> None:
    """k-median proofs beside the textbook MILP on HiGHS, which is capped at 20 s."""
    header("file", "HiGHS", "prsolve", "ratio")
    warm("kmedian")
    ratios, cap = [], min(setting.cap, MILP_CAP)
    for entry in setting.known("kmedian"):
        if entry["file"] in {f"kmedian/pmed{number}.txt" for number in MILP_FILES}:
            instance = read(setting, entry)
            theirs, ours = timed(partial(milp, instance), cap), timed(partial(solved, instance), setting.cap)
            ratios.append(min(theirs.seconds, cap) / ours.seconds)
            row(
                entry["file"],
                f">{cap:g}" if theirs.value is None else theirs.seconds,
                ours.seconds,
                ratios[-1],
            )
    target("speed-up over the MILP, geometric mean", geometric_mean(ratios), at_least=50)


@benchmark
def swap(setting: Setting) -> None:
    """Ten random starts on the same matrix of doubles: milliseconds for each, and the mean cost."""
    from kmedoids import fasterpam
    from scipy.spatial.distance import cdist

    header("instance", "FasterPAM", "swap", "ratio", "cost over FasterPAM's")
    warm("kmedian", solver="swap")
    points = mixture(3000, 8, 30, 3)
    named = {entry["file"]: read(setting, entry) for entry in setting.known("kmedian")}
    named["3,000 points, k = 30"] = prsolve.read(cdist(points, points), problem="kmedian", k=30)
    ratios = []

    def theirs(instance):
        matrix = instance.costs.matrix()
        return np.mean([fasterpam(matrix, instance.k, random_state=seed, n_cpu=1).loss for seed in range(10)])

    def ours(instance):
        return np.mean([solved(instance, solver="swap", seed=seed)[0] for seed in range(10)])

    for name, instance in named.items():
        peer, own = (timed(partial(each, instance), setting.cap) for each in (theirs, ours))
        ratios.append(peer.seconds / own.seconds)
        row(name, 100 * peer.seconds, 100 * own.seconds, ratios[-1], float(own.value / peer.value))
    target("speed-up over FasterPAM, geometric mean", geometric_mean(ratios), at_least=1)


@benchmark
def lloyd(setting: Setting) -> None:
    """Seconds from the same centres to convergence, in double precision."""
    from sklearn.cluster import KMeans

    header("n, d, k", "data", "scikit-learn", "lloyd", "ratio", "relative difference in cost")
    warm("kmeans", solver="lloyd")
    ratios, differences = [], []

    def theirs(points, k):
        return KMeans(k, init=points[:k], n_init=1, tol=0, max_iter=100_000).fit(points).inertia_

    for n, d, k in ((100_000, 2, 100), (200_000, 16, 50), (60_000, 128, 64)):
        for name, deviation in (("apart", 0.3), ("overlapping", 0.5 * d**0.5)):
            points = mixture(n, d, k, deviation)
            options = {"problem": "kmeans", "k": k, "solver": "lloyd", "options": {"init": "first"}}
            peer, own = (
                timed(partial(theirs, points, k), setting.cap),
                timed(partial(solved, points, **options), setting.cap),
            )
            ratios.append(peer.seconds / own.seconds)
            differences.append(abs(own.value[0] / peer.value - 1))
            row(f"{n}, {d}, {k}", name, peer.seconds, own.seconds, ratios[-1], differences[-1])
    target("speed-up over scikit-learn, geometric mean", geometric_mean(ratios), at_least=2)
    target("least speed-up", min(ratios), at_least=1)
    target("largest relative difference in cost", max(differences), at_most=1e-9)


@benchmark
def relocation(setting: Setting) -> None:
    """Default k-means, limited to half of bkmeans' time and then unlimited: means over three seeds."""
    from bkmeans import BKMeans

    header("file", "k", "bkmeans", "cost over bkmeans' in half", "unlimited: seconds", "cost over bkmeans'")
    warm("kmeans")
    ratios = []

    def theirs(instance):
        return np.mean(
            [
                BKMeans(n_clusters=instance.k, random_state=seed).fit(instance.coordinates).inertia_
                for seed in range(3)
            ]
        )

    def ours(instance, **options):
        return np.mean([solved(instance, seed=seed, **options)[0] for seed in range(3)])

    for name, k in (
        ("iris.txt", 10),
        ("gr202.txt", 30),
        ("tsplib1060.txt", 50),
        ("s3.data", 15),
        ("a3.data", 50),
        ("birch2.data", 100),
    ):
        instance = prsolve.read(setting.folder / "kmeans" / name, problem="kmeans", k=k)
        peer = timed(partial(theirs, instance), setting.cap)
        half, whole = (
            timed(partial(ours, instance, **limit), setting.cap)
            for limit in ({"time_limit": peer.seconds / 6}, {})
        )
        ratios.append(float(half.value / peer.value))
        row(
            name,
            k,
            peer.seconds / 3,
            f"{ratios[-1]:.5f}",
            whole.seconds / 3,
            f"{whole.value / peer.value:.5f}",
        )
    target("mean cost over bkmeans', in half its time", statistics.mean(ratios), at_most=1)


@benchmark
def kmeans_proofs(setting: Setting) -> None:
    """Seconds to a checked proof of the optimum with free centres."""
    header("file", "points", "k", "objective", "seconds", "nodes")
    warm("kmeans")
    times = []

    def proven(instance):
        result = prsolve.solve(instance, threads=1, time_limit=setting.cap)
        nodes = sum(len(each.get("nodes", ())) for each in result.certificate["evidence"])
        return result.objective, (result.status, result.proof) == ("optimal", "verified"), nodes

    for name, sizes in PROVEN.items():
        for k in sizes:
            instance = prsolve.read(setting.folder / "kmeans" / name, problem="kmeans", k=k)
            run = timed(partial(proven, instance), setting.cap)
            objective, is_proven, nodes = run.value or (np.inf, False, 0)
            times.append(run.seconds if is_proven else np.inf)
            row(name, instance.size, k, f"{objective:.9g}", times[-1], nodes)
    target("seconds for the slowest proof", max(times), at_most=60)


@benchmark
def kmeans_optima(setting: Setting) -> None:
    """Default k-means from ten seeds, for at most 1 s each, and the Peng-Wei bound on iris. Gaps are percentages."""
    header("file", "k", "most above the optimum", "proven", "mean seconds", "peng-wei's gap", "seconds")
    warm("kmeans")
    excesses, gaps = [], []

    def seeded(instance):
        return [solved(instance, seed=seed, time_limit=1) for seed in range(10)]

    for entry in setting.known("kmeans"):
        instance, optimum, bounding = read(setting, entry), float(entry["value"]), ["", ""]
        run = timed(partial(seeded, instance), setting.cap)
        objectives, _, statuses, _ = zip(*run.value)
        excesses.append(100 * (max(objectives) / optimum - 1))
        if "iris" in entry["file"] and instance.k <= 5:
            bounded = timed(partial(solved, instance, solver="peng-wei", time_limit=setting.cap), setting.cap)
            gaps.append(100 * (1 - bounded.value[1] / optimum))
            bounding = [gaps[-1], bounded.seconds]
        row(entry["file"], instance.k, excesses[-1], statuses.count("optimal"), run.seconds / 10, *bounding)
    target("largest excess over a published optimum, %", max(excesses), at_most=0.01)
    target("largest gap of the bound on iris, %", max(gaps), at_most=1)


@benchmark
def bounds(setting: Setting) -> None:
    """The proven gap of the default solver within 30 s, on mixtures whose clusters overlap or lie apart."""
    header("problem", "points", "dimensions", "k", "gap, %", "seconds", "MB")
    warm("kmeans")
    for problem, n, d, k, deviation, most in (
        ("kmeans", 10_000, 2, 20, 1.5, 1),
        ("kmeans", 10_000, 3, 20, 2, 1),
        ("kmeans", 100_000, 3, 20, 2, 3),
        ("kmeans", 1000, 20, 8, 8, 1),
        ("kmeans", 1_000_000, 32, 10, 1, 10),
        ("kmedian", 50_000, 2, 20, 1.5, 1),
    ):
        run = timed(partial(solved, mixture(n, d, k, deviation), problem=problem, k=k), setting.cap)
        gap = 100 * (1 - (run.value[1] or 0) / run.value[0])
        row(problem, n, d, k, gap, run.seconds, run.megabytes)
        target("gap, %", gap, at_most=most)


@benchmark
def scale(setting: Setting) -> None:
    """Large inputs. Memory is the peak of the whole process."""
    header("task", "seconds", "MB")
    warm("kmedian", solver="mst-dp")
    warm("kmedian")
    warm("kmeans", solver="lloyd")
    instance = prsolve.generate("kmedian", 5000, k=10, options={"spacing": 30})

    def certified():
        result = prsolve.certify(instance, 2, threads=1)
        return result.verdict, result.proof

    def many_points():
        return solved(mixture(5_000_000, 4, 20, 0.5), problem="kmeans", k=20, solver="lloyd")

    tree, certificate, many = (
        timed(call, setting.cap)
        for call in (partial(solved, instance, solver="mst-dp"), certified, many_points)
    )
    row("mst-dp, 5,000 points, k = 10", tree.seconds, tree.megabytes)
    row(f"certify them at γ = 2: {certificate.value}", certificate.seconds, certificate.megabytes)
    row("lloyd, 5 million points in 4 dimensions (160 MB), k = 20", many.seconds, many.megabytes)
    target("seconds for mst-dp", tree.seconds, at_most=5)
    target("MB for mst-dp", tree.megabytes, at_most=1024)
    target(
        "seconds to a verified verdict",
        certificate.seconds if certificate.value == ("resilient", "verified") else np.inf,
        at_most=10,
    )
    target("peak memory over the size of 5 million points", many.megabytes / 160, at_most=6)
