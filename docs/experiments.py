"""Prints the tables of experiments.md and draws its pictures. Run `python docs/experiments.py`."""

import math
import statistics
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import prsolve
from prsolve.report.charts import Line, chart, colour, marker, plain_ticks

IMAGES = Path(__file__).parent / "images"
LEVELS = range(1, 11)
PHIS = (math.inf, 1e9, 1e6, 1e3, 1)
GAMMAS = (1.0, 1.05, 1.1, 1.15, 1.2, 1.3, 1.5, 1.75, 2.0, 3.0)
INSTANCES = 20
TERMINALS = 5


def show(rows: dict[str, list[Any]]) -> None:
    for position, (name, cells) in enumerate(rows.items()):
        print("|", " | ".join(map(str, [name, *cells])), "|")
        if not position:
            print("|---|" + "--:|" * len(cells))
    print()


def line(position: int, label: str, xs: Any, ys: list[float], dashes: str = "-") -> Line:
    return Line(label, xs, ys, {"color": colour(position), "marker": marker(position), "linestyle": dashes})


def collapse() -> None:
    sizes = [8 * level + 4 for level in LEVELS]
    summary = prsolve.smooth("flip-exponential", n=sizes, phi=PHIS, repeats=20, bound_time=0).summary
    steps = {
        "no noise" if phi == math.inf else f"φ = {phi:g}": [cell.steps for cell in summary if cell.phi == phi]
        for phi in PHIS
    }
    show({"levels": list(LEVELS), **{name: [f"{mean:,.0f}" for mean in own] for name, own in steps.items()}})
    lines = [line(position, name, LEVELS, own) for position, (name, own) in enumerate(steps.items())]
    figure = chart(lines, "levels", "mean number of flips", xscale="linear", yscale="log", xticks=LEVELS)
    figure.savefig(IMAGES / "collapse.png")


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


def planted(graph: nx.Graph, optimum: prsolve.Result, gamma: float) -> nx.Graph:
    """The weights that the optimum does not pay, times γ. That multiplies the threshold by γ."""
    scaled, side = graph.copy(), optimum.solution
    for u, v, edge in scaled.edges(data=True):
        paid = (side[u] != side[v]) != optimum.instance.maximize
        edge["weight"] *= 20 if paid else round(20 * gamma)
    return scaled


def sweep(name: str, make: Callable[[int], nx.Graph], solvers: list[str], **reading: Any) -> None:
    graphs = [make(seed) for seed in range(INSTANCES)]
    optima = [prsolve.solve(graph, **reading) for graph in graphs]
    assert all(optimum.status == "optimal" for optimum in optima)
    shares: dict[str, list[float]] = {}
    for gamma in GAMMAS:
        cases = {str(i): planted(graph, optima[i], gamma) for i, graph in enumerate(graphs)}
        instances = {key: prsolve.read(graph, **reading) for key, graph in cases.items()}
        known = {
            key: instance.evaluate(instance.parse_solution(optimum.solution))
            for (key, instance), optimum in zip(instances.items(), optima)
        }
        rows = prsolve.compare(instances, solvers=solvers, known=known, repeats=3).rows
        for solver in solvers:
            own = [row for row in rows if row.solver == solver]
            relaxed = own[0].kind == "relaxation"
            share = statistics.fmean(bool(row.integral if relaxed else row.success) for row in own)
            shares.setdefault(f"{solver} {'integral' if relaxed else 'optimal'}", []).append(100 * share)
    show({"γ": list(GAMMAS), **{key: [f"{share:.0f}%" for share in own] for key, own in shares.items()}})
    lines = [
        line(position, key, GAMMAS, own, "-" if key.endswith("integral") else ":")
        for position, (key, own) in enumerate(shares.items())
    ]
    figure = chart(lines, "planted γ", "runs", ylim=(-3, 103))
    plain_ticks(figure.axes[0].xaxis, [1, 1.1, 1.2, 1.5, 2, 3])
    plain_ticks(figure.axes[0].yaxis, unit="%")
    figure.savefig(IMAGES / f"{name}.png")


if __name__ == "__main__":
    collapse()
    terminals = list(range(TERMINALS))
    sweep(
        "gamma-multiway", split_graph, ["ckr-lp", "expansion", "isolating-cuts", "flip"], terminals=terminals
    )
    sweep("gamma-maxcut", random_graph, ["gw-triangles", "gw-sdp", "anneal", "flip"], problem="maxcut")
