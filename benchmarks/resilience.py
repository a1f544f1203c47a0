"""How much of the core `certify` settles."""

import statistics
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

import prsolve
from benchmarks.harness import Setting, benchmark, header, row, target


@dataclass(frozen=True)
class Row:
    title: str
    gamma: str
    most_undecided: float
    files: tuple[str, ...]
    """Patterns within the folder of instances."""
    reading: dict[str, object] = field(default_factory=dict)
    sizes: range = range(10**9)
    clusters: tuple[int, ...] = ()
    """For each pattern, its k."""


ROWS = {
    "kmedian": Row(
        "k-median on iris, wine, glass and ecoli",
        "1.05",
        0.15,
        tuple(f"kmeans/{name}.txt" for name in ("iris", "wine", "glass", "ecoli")),
        {"problem": "kmedian"},
        clusters=(3, 3, 6, 8),
    ),
    "facility": Row("The customers of the cap files", "1.05", 0.15, ("facility/cap[17]*.txt",)),
    "kmeans": Row(
        "k-means on iris, wine, R15, s1 and a1",
        "1.01",
        0.3,
        tuple(f"kmeans/{name}" for name in ("iris.txt", "wine.txt", "R15.csv", "s1.data", "a1.data")),
        {"problem": "kmeans"},
        clusters=(3, 3, 15, 15, 20),
    ),
    "small_tours": Row("TSPLIB, up to 150 cities", "1.05", 0.1, ("tsp/*.tsp",), sizes=range(151)),
    "larger_tours": Row("TSPLIB, 200 to 600 cities", "1.02", 0.4, ("tsp/*.tsp",), sizes=range(200, 601)),
    "spin_glasses": Row(
        "t2g, t3g5 and ising files, up to 400 spins",
        "1.1",
        0.1,
        ("maxcut/t2g*", "maxcut/t3g5*", "maxcut/ising*"),
    ),
    "be100": Row("be100", "1.02", 0.25, ("maxcut/be100*",)),
    "multiway": Row(
        "The six hardest multiway files",
        "1.1",
        0.25,
        ("multiway/net_delaunay*", "multiway/net_hepth_k[35]*", "multiway/seg_astro256*"),
    ),
}
STATUSES = ("stable", "fragile", "undecided")


def _shares(setting: Setting, case: Row) -> list[float]:
    """Prints a line per instance, and returns the median share of each status."""
    header("instance", *STATUSES, "stopped", "seconds")
    found = []
    patterns = zip_longest(case.files, case.clusters)
    for path, k in sorted((path, k) for pattern, k in patterns for path in setting.folder.glob(pattern)):
        if (instance := prsolve.read(path, k=k, **case.reading)).size in case.sizes:
            result = prsolve.certify(instance, case.gamma, time_limit=min(setting.cap, 30), threads=1)
            found.append(list(result.shares.values()))
            row(path.name, *found[-1], result.stopped, result.seconds)
    medians = list(map(statistics.median, zip(*found)))
    target("median undecided share", medians[-1], at_most=case.most_undecided)
    print()
    return medians


def _one_row(name: str) -> None:
    def run(setting: Setting) -> None:
        _shares(setting, ROWS[name])

    run.__name__, run.__doc__ = f"row_{name}", f"{ROWS[name].title}, at γ = {ROWS[name].gamma}."
    benchmark(run)


@benchmark
def mixtures(setting: Setting) -> None:
    """k-means at γ = 1.05 on ten Gaussians in 32 dimensions, 20 deviations apart."""
    header("points", *STATUSES, "seconds")
    rng, undecided = np.random.default_rng(0), []
    for size in (10_000, 100_000, 1_000_000):
        points = 20 / 2**0.5 * np.eye(32)[rng.integers(10, size=size)] + rng.normal(size=(size, 32))
        result = prsolve.certify(points, "1.05", problem="kmeans", k=10, threads=1)
        undecided.append(result.shares["undecided"])
        row(size, *result.shares.values(), result.seconds)
    target("median undecided share", statistics.median(undecided), at_most=0.01)


@benchmark
def table(setting: Setting) -> None:
    """The median share of each status within 30 s, for every kind of instance."""
    medians = [_shares(setting, case) for case in ROWS.values()]
    header("instances", "γ", *STATUSES, "target")
    for case, shares in zip(ROWS.values(), medians):
        row(case.title, case.gamma, *(f"{share:.1%}" for share in shares), f"{case.most_undecided:.0%}")


for each in ROWS:
    _one_row(each)
