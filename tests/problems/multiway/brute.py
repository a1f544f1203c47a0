"""Multiway cut by enumeration, in fractions, sharing no code with prsolve."""

import math
import random
from fractions import Fraction
from itertools import combinations, product

import networkx as nx

WEIGHTS = {
    "ties": lambda rng: Fraction(rng.randint(1, 2)),
    "small": lambda rng: Fraction(rng.randint(0, 12)),
    "decimals": lambda rng: Fraction(rng.randint(1, 400), 100),
    "huge": lambda rng: Fraction(10**15 * rng.randint(1, 3) + rng.randint(0, 3)),
    "mixed": lambda rng: rng.randint(1, 4) * rng.choice([Fraction(1, 10**9), Fraction(1), Fraction(10**15)]),
    "floats": lambda rng: Fraction(rng.random()),
}


class Brute:
    """`ranges` maps an edge to (lo, hi); an edge with lo == hi is held."""

    def __init__(self, size, weights, k, ranges=None):
        self.size, self.weights, self.k, self.ranges = size, weights, k, ranges or {}
        graph = nx.empty_graph(size)
        graph.add_edges_from(edge for edge in weights if self.box(edge, 1)[1])
        self.vertices = sorted(set().union(*(nx.node_connected_component(graph, each) for each in range(k))))
        self.edges = [tuple(sorted(edge)) for edge in graph.subgraph(self.vertices).edges]
        rests = product(range(k), repeat=len(self.vertices) - k)
        self.labellings = [dict(zip(self.vertices, (*range(k), *rest))) for rest in rests]
        self.cuts = [frozenset(e for e in self.edges if each[e[0]] != each[e[1]]) for each in self.labellings]
        self.best = min(self.cuts, key=self.cost)
        self.optimum = self.cost(self.best)

    def box(self, edge, gamma):
        if edge not in self.ranges:
            return self.weights[edge], self.weights[edge] * gamma
        low, high = self.ranges[edge]
        return low, high if low == high else high * gamma

    def cost(self, cut):
        return sum((self.weights[edge] for edge in cut), Fraction(0))

    def threshold(self):
        least = math.inf
        for cut in set(self.cuts) - {self.best}:
            loss = sum(self.box(edge, 1)[0] for edge in cut - self.best)
            one, two = (sum(self.box(edge, gamma)[1] for edge in self.best - cut) for gamma in (1, 2))
            least = min(
                least, 1 if loss <= one else 1 + (loss - one) / (two - one) if two > one else math.inf
            )
        return least

    def perturbed_optima(self, gamma):
        """A cut is optimal somewhere in the box exactly when it is at its kindest corner."""
        optima = []
        for labelling, cut in zip(self.labellings, self.cuts):
            corner = {edge: self.box(edge, gamma)[edge not in cut] for edge in self.edges}
            own = sum(corner[edge] for edge in cut)
            if all(sum(corner[edge] for edge in other) >= own for other in self.cuts):
                optima.append(labelling)
        return optima

    def graph(self):
        graph = nx.empty_graph(self.size)
        for edge, weight in self.weights.items():
            graph.add_edge(*edge, weight=weight)
            if edge in self.ranges:
                low, high = self.ranges[edge]
                only_held = all(low == high for low, high in self.ranges.values())
                graph.edges[edge].update({"fixed": True} if only_held else {"lo": low, "hi": high})
        return graph


def random_case(seed, kind, constraints=None, free=5):
    rng = random.Random(f"{seed} {kind} {constraints}")
    k = rng.randint(2, 4)
    size, density = k + rng.randint(0, free - (k == 4)), rng.choice([0.25, 0.5, 0.8])
    weights = {edge: WEIGHTS[kind](rng) for edge in combinations(range(size), 2) if rng.random() < density}
    ranges = {}
    for edge, weight in weights.items():
        if constraints and rng.random() < 0.4:
            ranges[edge] = weight, weight
        elif constraints == "intervals" and weight:
            ranges[edge] = (
                weight * rng.choice([0, Fraction(9, 10), 1]),
                weight * rng.choice([Fraction(11, 10), 2]),
            )
        elif constraints == "intervals":
            ranges[edge] = weight, Fraction(1)
    return Brute(size, weights, k, ranges)
