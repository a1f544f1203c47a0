"""Prints the tables of experiments.md and draws its pictures. Run `python docs/experiments.py [NAME...]`."""

import math
import statistics
import sys
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import prsolve
from prsolve.report.charts import BOUND_COLOUR, Line, chart, colour, marker, plain_ticks

IMAGES = Path(__file__).parent / "images"
PHIS = (math.inf, 1e9, 1e6, 1e3, 1)
SIGMAS = (0, 1e-7, 1e-5, 1e-3)
TINY_SIGMAS = (0, 1e-14, 1e-10, 1e-3)
FACTORS = (1.0, 1.05, 1.1, 1.2, 1.3, 1.5, 2.0, 3.0)
SHRINKAGES = (1, 1.1, 1.25, 1.5, 2, 3, 6, 12)
INSTANCES = 10
TERMINALS = 5


def show(rows: dict[str, list[Any]]) -> None:
    for position, (name, cells) in enumerate(rows.items()):
        print("|", " | ".join(map(str, [name, *cells])), "|")
        if not position:
            print("|---|" + "--:|" * len(cells))
    print()


def line(position: int, label: str, xs: Any, ys: list[float], dashes: str = "-") -> Line:
    return Line(label, xs, ys, {"color": colour(position), "marker": marker(position), "linestyle": dashes})


def collapse(family: str, sizes: list[int], steps_of: str, **noise: Any) -> None:
    """The family has a level, or a gadget, for each size."""
    ((key, amounts),) = noise.items()
    summary = prsolve.smooth(family, n=sizes, repeats=20, bound_time=0, jobs=1, **noise).summary
    names = ["no noise", *(f"{'φ' if key == 'phi' else 'σ'} = {amount:g}" for amount in amounts[1:])]
    steps = {
        name: [cell.steps for cell in summary if cell[key] == amount] for name, amount in zip(names, amounts)
    }
    show({"n": sizes, **{name: [f"{mean:,.0f}" for mean in own] for name, own in steps.items()}})
    lines = [line(position, name, sizes, own) for position, (name, own) in enumerate(steps.items())]
    figure = chart(lines, "n", f"mean number of {steps_of}", xscale="linear", yscale="log", xticks=sizes)
    figure.savefig(IMAGES / f"{family}.png")


def split_graph(seed: int) -> nx.Graph:
    """A vertex between each two terminals, which the CKR LP likes to split in half; weights vary by 10%."""
    rng, graph = np.random.default_rng(seed), nx.Graph()
    pairs = list(combinations(range(TERMINALS), 2))
    edges = [(end, pair, 2 * (TERMINALS - 2)) for pair in pairs for end in pair]
    edges += [(one, other, 1) for one, other in combinations(pairs, 2) if set(one) & set(other)]
    graph.add_weighted_edges_from((u, v, int(weight * rng.integers(90, 111))) for u, v, weight in edges)
    return graph


def random_graph(seed: int) -> nx.Graph:
    rng, graph = np.random.default_rng(seed), nx.complete_graph(30)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 101)) for edge in graph.edges}, "weight")
    return graph


def heavier(graph: nx.Graph, optimum: prsolve.Result, factor: float) -> nx.Graph:
    """The weights that the optimum does not pay, times the factor. That multiplies the threshold by it."""
    scaled, side = graph.copy(), optimum.solution
    for u, v, edge in scaled.edges(data=True):
        paid = (side[u] != side[v]) != optimum.instance.maximize
        edge["weight"] *= 20 if paid else round(20 * factor)
    return scaled


def random_distances(seed: int) -> np.ndarray:
    points = 1000 * np.random.default_rng(seed).random((50, 2))
    return np.rint(np.linalg.norm(points[:, None] - points, axis=2))


def longer(distances: np.ndarray, optimum: prsolve.Result, factor: float) -> np.ndarray:
    """The same for the pairs outside the optimal tour."""
    tour, scaled = optimum.raw_solution, distances * round(20 * factor)
    for legs in (tour, np.roll(tour, 1)), (np.roll(tour, 1), tour):
        scaled[legs] = 20 * distances[legs]
    return scaled


def cloud(seed: int) -> np.ndarray:
    """With no clusters in it, and in enough dimensions for the k-median LP to be fractional now and then."""
    return np.rint(1000 * np.random.default_rng(seed).random((30, 8)))


def tighter(points: np.ndarray, optimum: prsolve.Result, factor: float) -> np.ndarray:
    """Each optimal cluster shrinks towards its centre by the factor, so the distances stay a metric."""
    labels, centres = optimum.solution.labels, optimum.solution.centers
    own = np.array(centres)[labels] if optimum.problem == "kmeans" else points[optimum.raw_solution]
    return np.rint(own + (points - own) / factor)


def sweep(
    make: Callable[[int], Any],
    plant: Callable[[Any, prsolve.Result, float], Any],
    solvers: list[str],
    theorem: tuple[float, str] | None = None,
    factors: tuple[float, ...] = FACTORS,
    **reading: Any,
) -> None:
    sources = [make(seed) for seed in range(INSTANCES)]
    optima = [prsolve.solve(source, threads=1, time_limit=2, **reading) for source in sources]
    lowers: list[float] = []
    uppers: list[float] = []
    shares: dict[str, list[float]] = {}
    proven = 0
    for factor in factors:
        cases = {
            str(seed): prsolve.read(plant(source, optimum, factor), **reading)
            for seed, (source, optimum) in enumerate(zip(sources, optima))
        }
        best = {name: prsolve.solve(instance, threads=1, time_limit=2) for name, instance in cases.items()}
        proven += sum(result.status == "optimal" for result in best.values())
        known = {name: result.objective for name, result in best.items()}
        rows = prsolve.compare(cases, solvers=solvers, known=known, certify_time=0.5, jobs=1).rows
        lowers.append(statistics.median(row.threshold_lower for row in rows))
        uppers.append(statistics.median(row.threshold_upper for row in rows))
        for solver in solvers:
            own = [row for row in rows if row.solver == solver]
            relaxed = own[0].kind == "relaxation"
            share = statistics.fmean(bool(row.integral if relaxed else row.success) for row in own)
            label = f"{solver.partition(':')[0]} {'integral' if relaxed else 'optimal'}"
            shares.setdefault(label, []).append(100 * share)
    print(f"{reading['problem']}: {proven} of {INSTANCES * len(factors)} optima are proven\n")
    table: dict[str, list[Any]] = {"factor": [f"{factor:g}" for factor in factors]}
    table["γ\\* is at least"] = [f"{math.floor(100 * each) / 100:.2f}" for each in lowers]
    table["γ\\* is at most"] = [f"{math.ceil(100 * each) / 100:.2f}" for each in uppers]
    show(table | {key: [f"{share:.0f}%" for share in own] for key, own in shares.items()})
    lines = [
        line(position, key, uppers, own, "-" if key.endswith("integral") else ":")
        for position, (key, own) in enumerate(shares.items())
    ]
    if theorem:
        lines.append(
            Line(theorem[1], [theorem[0]] * 2, [-3, 103], {"color": BOUND_COLOUR, "linestyle": "--"})
        )
    figure = chart(lines, "threshold γ* (median upper end)", "runs", ylim=(-3, 103))
    plain_ticks(figure.axes[0].xaxis, [1, 1.1, 1.2, 1.5, 2, 3])
    plain_ticks(figure.axes[0].yaxis, unit="%")
    figure.savefig(IMAGES / f"gamma-{reading['problem']}.png")


EXPERIMENTS: dict[str, Callable[[], None]] = {
    "multiway": partial(
        sweep,
        split_graph,
        heavier,
        ["ckr-lp", "expansion", "isolating-cuts", "flip"],
        (2 - 2 / TERMINALS, "theorem: ckr-lp is integral"),
        problem="multiway",
        terminals=list(range(TERMINALS)),
    ),
    "maxcut": partial(sweep, random_graph, heavier, ["gw-triangles", "gw-sdp", "flip"], problem="maxcut"),
    "tsp": partial(
        sweep, random_distances, longer, ["subtour-lp", "two-opt:init=random"], problem="tsp", format="matrix"
    ),
    "kmedian": partial(
        sweep,
        cloud,
        tighter,
        ["lp", "swap", "mst-dp"],
        (2, "theorem: mst-dp is exact"),
        factors=SHRINKAGES,
        problem="kmedian",
        k=4,
    ),
    "kmeans": partial(
        sweep, cloud, tighter, ["peng-wei", "lloyd"], factors=SHRINKAGES, problem="kmeans", k=4
    ),
    "flip": partial(collapse, "flip-exponential", list(range(12, 85, 8)), "flips", phi=PHIS),
    "two-opt": partial(collapse, "two-opt-exponential", list(range(8, 81, 8)), "steps", sigma=SIGMAS),
    "lloyd": partial(collapse, "lloyd-exponential", list(range(8, 65, 7)), "iterations", sigma=TINY_SIGMAS),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or EXPERIMENTS:
        EXPERIMENTS[name]()
