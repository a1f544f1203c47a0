"""Tiny clustering instances, and their answers from the definitions alone."""

import math
from functools import cache
from itertools import combinations, product

import numpy as np

import prsolve

KINDS = (
    "ties",
    "line",
    "decimals",
    "floats",
    "clumps",
    "far",
    "huge",
    "tiny",
    "matrix",
    "asymmetric",
    "mixed",
)
POINT_KINDS = KINDS[:8]


def random_points(kind, n, k, rng):
    if kind == "ties":
        return rng.integers(0, 4, (n, 2)).astype(float)
    if kind == "line":
        return rng.integers(0, 25, (n, 1)).astype(float)
    if kind == "decimals":
        return rng.integers(0, 30, (n, 2)) / 10
    if kind in ("huge", "tiny"):
        return rng.random((n, 2)) * (1e40 if kind == "huge" else 1e-40)
    if kind == "floats":
        return rng.random((n, 3))
    apart = rng.uniform(4, 15) if kind == "clumps" else rng.uniform(15, 80)
    return np.round(rng.normal(size=(n, 2)) + apart * np.c_[np.arange(n) % k, np.arange(n) % k % 2], 1)


def random_case(problem, seed, sizes=(4, 8)):
    """An instance, its distances as floats, and its opening costs."""
    rng = np.random.default_rng(seed)
    kinds = POINT_KINDS if problem == "kmeans" else KINDS
    kind, n = kinds[seed % len(kinds)], int(rng.integers(*sizes))
    k, opening, options = int(rng.choice([1, 2, 2, 2, 3, 3, 3])), None, {"problem": problem}
    if kind in POINT_KINDS:
        source = random_points(kind, n, k, rng)
        distances, options["format"] = np.linalg.norm(source[:, None] - source, axis=2), "points"
    else:
        source = rng.integers(0 if seed % 3 == 0 else 1, 12, (n, n))
        source = source * np.where(np.arange(n)[:, None] % k == np.arange(n) % k, 1, rng.choice([1, 3, 20]))
        if kind == "mixed":
            source = source * 10**15 + rng.integers(0, 3, (n, n)) * 10**11 + 1
        if kind != "asymmetric":
            source = np.triu(source) + np.triu(source).T
        if problem != "facility":
            np.fill_diagonal(source, 0)
        distances, options["format"] = source.astype(float), "matrix"
    if problem == "facility":
        n = min(n, 5)
        source, distances = source[:n] if kind in POINT_KINDS else source[:n, :4], distances[:n, :n]
        distances = distances if kind in POINT_KINDS else distances[:, :4]
        scale = 10.0 ** round(math.log10(distances.mean() / 5 or 1))
        opening = options["opening_costs"] = rng.integers(0, 8, distances.shape[1]) * scale
    else:
        options["k"] = min(k, len(np.unique(source, axis=0)))
    return prsolve.read(source, **options), distances, opening


def canonical(labels):
    first = {}
    return tuple(first.setdefault(label, len(first)) for label in np.asarray(labels).tolist())


@cache
def partitions(n, k):
    return np.array(sorted({canonical(each) for each in product(range(k), repeat=n) if len(set(each)) == k}))


@cache
def assignments(n, k):
    """Each point's centre, for every choice of k centres that serve themselves."""
    rows = []
    for centres in combinations(range(n), k):
        rows += product(*([point] if point in centres else centres for point in range(n)))
    return np.array(rows)


class Brute:
    """Every solution as a vector of coefficients on the weights, which a perturbation scales one by one."""

    def __init__(self, instance, distances, opening):
        self.problem, n = instance.problem, len(distances)
        self.power = 2 if "kmeans" in self.problem else 1
        self.weights = distances.ravel() ** self.power
        if self.problem == "kmeans":
            self.solutions = partitions(n, instance.k)
            together = self.solutions[:, :, None] == self.solutions[:, None]
            uses = together / together.sum(axis=2, keepdims=True)
        else:
            sites = distances.shape[1]
            free = self.problem == "facility"
            self.solutions = (
                np.array(list(product(range(sites), repeat=n))) if free else assignments(n, instance.k)
            )
            uses = (self.solutions[:, :, None] == np.arange(sites)).astype(float)
        if self.problem == "facility":
            self.uses = np.hstack([uses.reshape(len(uses), -1), uses.any(axis=1)])
            self.weights, self.keys = np.r_[self.weights, opening], list(map(tuple, self.solutions.tolist()))
        else:
            if np.array_equal(distances, distances.T):
                uses = np.triu(uses if self.problem == "kmeans" else uses + uses.transpose(0, 2, 1), 1)
            self.uses, self.keys = uses.reshape(len(uses), -1), list(map(canonical, self.solutions))
        self.classes = np.unique(np.array(self.keys), axis=0, return_inverse=True)[1].ravel()
        self.costs = self.cost(self.weights)
        self.optimum = self.costs.min()

    def cost(self, weights, rows=slice(None)):
        return (
            (self.uses[rows] * weights).max(axis=1)
            if self.problem == "kcenter"
            else self.uses[rows] @ weights
        )

    def kindest(self, rival, factor, against=None):
        """The perturbation by the factor that favours a rival most."""
        stretched = factor**self.power * self.weights
        if self.problem == "kmeans":
            return np.where(self.uses[against] > self.uses[rival], stretched, self.weights)
        least = factor * self.optimum if self.problem == "kcenter" else 0
        return np.where(self.uses[rival] > 0, np.clip(least, self.weights, stretched), stretched)

    def is_resilient(self, factor):
        best = self.costs.argmin()
        own, rivals = self.classes == self.classes[best], np.flatnonzero(self.classes != self.classes[best])
        weights = self.kindest(rivals, factor, best)
        if self.problem == "kcenter":
            mine = (weights[:, None] * self.uses[own]).max(axis=2).min(axis=1)
            return bool(((weights * self.uses[rivals]).max(axis=1) > mine * (1 + 1e-14)).all())
        differences = self.uses[rivals][:, None] - self.uses[own]
        gaps, sizes = ((each * weights[:, None]).sum(axis=2) for each in (differences, np.abs(differences)))
        return bool((gaps > 1e-13 * sizes).any(axis=1).all())

    def threshold(self):
        low, high = 1.0, 1e24
        if not self.is_resilient(low) or self.is_resilient(high):
            return math.inf if self.is_resilient(low) else 1.0
        while high > low * (1 + 1e-9):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if self.is_resilient(middle) else (low, middle)
        return high

    def perturbed_optima(self, factor):
        """The partitions that some perturbation makes optimal; for free k-means, those found by trying."""
        best = self.costs.argmin()
        near = np.flatnonzero(self.costs <= factor**self.power * self.optimum * (1 + 1e-12))
        if self.problem == "kcenter":
            return {self.keys[each] for each in near}
        found = set()
        for rival in near:
            costs = self.cost(self.kindest(rival, factor, best), near)
            found |= {self.keys[each] for each in near[costs <= costs.min() * (1 + 1e-13)]}
        return found
