"""How much of the core `certify` settles."""

import statistics
from dataclasses import dataclass, field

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


ROWS = {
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
    for path in sorted(path for pattern in case.files for path in setting.folder.glob(pattern)):
        if (instance := prsolve.read(path, **case.reading)).size in case.sizes:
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
def table(setting: Setting) -> None:
    """The median share of each status within 30 s, for every kind of instance."""
    medians = [_shares(setting, case) for case in ROWS.values()]
    header("instances", "γ", *STATUSES, "target")
    for case, shares in zip(ROWS.values(), medians):
        row(case.title, case.gamma, *(f"{share:.1%}" for share in shares), f"{case.most_undecided:.0%}")


for each in ROWS:
    _one_row(each)
