"""Random small instances, and their answers by brute force in Python integers."""

import json
import math
from fractions import Fraction

import numpy as np

import prsolve
from prsolve.check.certificate import dumps
from prsolve.core.numbers import Rationals
from prsolve.problems.maxcut.from_data import from_edges

WEIGHTS = {
    "unit": lambda rng: 1,
    "signs": lambda rng: int(rng.choice([-1, 1])),
    "small": lambda rng: int(rng.integers(-4, 9)),
    "decimal": lambda rng: Fraction(int(rng.integers(-300, 900)), 100),
    "tiny": lambda rng: Fraction(int(rng.integers(-9, 10)), 10**9),
    "huge": lambda rng: int(rng.choice([-1, 1])) * 10**15 + int(rng.integers(-3, 4)),
    "mixed": lambda rng: int(rng.integers(-9, 10)) * Fraction(10) ** int(rng.choice([-9, 15])),
    "float": lambda rng: Fraction(rng.normal()),
}


def random_instance(rng, kind, sizes=(1, 13)):
    """Sparse ones are often disconnected; a third have a planted cut, so that thresholds vary."""
    size, density = int(rng.integers(*sizes)), rng.choice([0.2, 0.45, 0.9])
    pairs = [(u, v) for v in range(size) for u in range(v) if rng.random() < density]
    weights = [WEIGHTS[kind](rng) for _ in pairs]
    if rng.random() < 1 / 3:
        sides = rng.integers(0, 2, size)
        signs = [1 if (sides[u] != sides[v]) == (rng.random() < 0.92) else -1 for u, v in pairs]
        weights = [abs(weight) * sign for weight, sign in zip(weights, signs)]
    tails, heads = np.array(pairs, np.int64).reshape(-1, 2).T
    return from_edges(size, tails, heads, Rationals.of_exact(weights))


class Truth:
    def __init__(self, instance):
        self.instance, size = instance, instance.order
        self.sides = (np.arange(2 ** (size - 1))[:, None] >> np.arange(size)) & 1
        self.weights = instance.weights.units.astype(object)
        self.cuts = self.sides[:, instance.tails] != self.sides[:, instance.heads]
        self.values = self.cuts @ self.weights
        self.optimum = int(self.values.max()) * instance.weights.unit
        self.paid = self.cuts != (self.weights > 0)

    def threshold(self):
        mine, sizes = self.paid[self.values.argmax()], abs(self.weights)
        losses, gains = (self.paid & ~mine) @ sizes, (~self.paid & mine) @ sizes
        return min((Fraction(loss, gain) for loss, gain in zip(losses, gains) if gain), default=math.inf)

    def farthest(self, solution, gamma):
        """The most vertices that an optimum of a perturbation moves. Mirror images count as one cut."""
        instance, most = self.instance, 0
        mine = solution[instance.tails] != solution[instance.heads]
        spellings = np.r_[self.sides, 1 - self.sides]
        spellings = spellings[spellings[:, -1] == solution[-1]] if instance.rooted else spellings
        their_cuts = spellings[:, instance.tails] != spellings[:, instance.heads]
        for cut, paid in zip(self.cuts, self.paid):
            favouring = self.weights * np.where(paid, gamma.denominator, gamma.numerator)
            if cut @ favouring >= mine @ favouring and cut @ favouring == (self.cuts @ favouring).max():
                same = spellings[(their_cuts == cut).all(axis=1)]
                most = max(most, int((same != solution).sum(axis=1).min()))
        return most


def stored(result):
    return json.loads(dumps(result.certificate))


def claims_of(result):
    verification = prsolve.verify(result.instance, stored(result))
    assert verification.valid, verification.reason
    return verification.claims
