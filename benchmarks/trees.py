"""Tree searches on one thread and on two."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import prsolve
from benchmarks.harness import Setting, benchmark, geometric_mean, header, row, target


def _branching_instances(setting: Setting) -> Iterator[tuple[str, Any]]:
    """Each family's proofs that need a tree of some size."""
    rng = np.random.default_rng(0)
    for name in ("maxcut/g05_100.0", "maxcut/pm1d_100.0"):
        yield name, prsolve.read(setting.folder / name, problem="maxcut")
    for name in ("tsp/d657.tsp", "tsp/u1060.tsp", "milp/l152lav.mps", "milp/dcmulti.mps"):
        yield name, prsolve.read(setting.folder / name)
    for size, k in ((100, 10), (120, 8)):
        costs = np.triu(rng.integers(1, 1000, (size, size)), 1)
        yield (
            f"k-median, {size} random rows",
            prsolve.read(costs + costs.T, problem="kmedian", format="matrix", k=k),
        )


@benchmark
def two_cores(setting: Setting) -> None:
    """Seconds to a verified optimum, as the mean of two seeds. These threads are not BLAS's."""
    header("instance", "one thread", "two threads", "ratio")
    ratios = []
    for name, instance in _branching_instances(setting):
        prsolve.solve(instance, time_limit=2)
        results = [
            [prsolve.solve(instance, threads=threads, seed=seed, time_limit=setting.cap) for seed in range(2)]
            for threads in (1, 2)
        ]
        assert {(each.status, each.proof) for pair in results for each in pair} == {
            ("optimal", "verified")
        }, name
        one, two = (geometric_mean(each.seconds for each in pair) for pair in results)
        ratios.append(one / two)
        row(name, one, two, one / two)
    target("geometric mean of the ratios", geometric_mean(ratios), at_least=1.6)
