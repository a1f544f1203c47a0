"""Tiny random models, and their answers by enumeration in fractions."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

KINDS = ("binary", "integer", "mixed", "continuous")


def dot(one, other):
    return sum(a * b for a, b in zip(one, other))


def decimal(value):
    return f"{float(value):+.12g}"


@dataclass
class Tiny:
    maximize: bool
    cost: list
    offset: Fraction
    bounds: list
    whole: int
    """The first variables are integer, and at most two others are continuous."""
    rows: list
    free: bool
    """Whether the file states the bounds as rows."""

    @property
    def names(self):
        return [f"x{j}" for j in range(len(self.cost))]

    def write(self, path):
        def terms(values):
            return " ".join(f"{decimal(value)} {name}" for value, name in zip(values, self.names))

        lines = ["max" if self.maximize else "min", f" obj: {terms(self.cost)} {decimal(self.offset)}", "st"]
        lines += [f" {decimal(low)} <= {terms(row)} <= {decimal(high)}" for row, low, high in self.rows]
        limits = [f" {low} <= {name} <= {high}" for name, (low, high) in zip(self.names, self.bounds)]
        lines += (
            [*limits, "bounds", *(f" {x} free" for x in self.names)] if self.free else ["bounds", *limits]
        )
        path.write_text("\n".join([*lines, "general", " " + " ".join(self.names[: self.whole]), "end", ""]))
        return path

    def admits(self, point):
        inside = all(low <= x <= high for x, (low, high) in zip(point, self.bounds))
        return inside and all(low <= dot(row, point) <= high for row, low, high in self.rows)

    def vertices(self):
        """Every choice of the integers, with every vertex of what is left."""
        free, found = len(self.cost) - self.whole, set()
        for integers in product(*(range(low, high + 1) for low, high in self.bounds[: self.whole])):
            planes = [
                ([int(k == j) for k in range(free)], end)
                for j in range(free)
                for end in self.bounds[self.whole + j]
            ]
            for row, *sides in self.rows:
                planes += [
                    (row[self.whole :], side - dot(row, integers))
                    for side in set(sides)
                    if abs(side) < math.inf
                ]
            for chosen in combinations(planes, free):
                if (rest := _meeting(chosen)) is not None and self.admits(point := (*integers, *rest)):
                    found.add(point)
        return sorted(found)

    def optimum(self):
        values = [dot(self.cost, point) + self.offset for point in self.vertices()]
        return (max if self.maximize else min)(values, default=None)


def _meeting(planes):
    if len(planes) < 2:
        return [Fraction(side) / row[0] for row, side in planes] if all(row[0] for row, _ in planes) else None
    ((a, b), e), ((c, d), f) = planes
    determinant = Fraction(a * d - b * c)
    return [(e * d - b * f) / determinant, (a * f - e * c) / determinant] if determinant else None


def tiny(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    whole, free = {"binary": (6, 0), "integer": (3, 0), "mixed": (3, 1 + seed % 2), "continuous": (0, 2)}[
        kind
    ]
    bounds = [(0, 1) if kind != "integer" else (rng.randint(-2, 0), rng.randint(1, 3)) for _ in range(whole)]
    bounds += [(rng.randint(-2, 0), rng.randint(1, 5)) for _ in range(free)]
    inside, rows = [rng.randint(*ends) for ends in bounds], []
    for _ in range(rng.randint(1, 4)):
        row = [Fraction(rng.randint(-6, 9), rng.choice([1, 1, 2, 10])) * (rng.random() < 0.8) for _ in bounds]
        middle = dot(row, inside) + Fraction(rng.choice([0] * 12 + [7, -15]), 2)
        low, high = (middle + sign * Fraction(rng.randint(0, 9), 2) for sign in (-1, 1))
        rows.append(
            (row, *rng.choice([(low, high), (middle, middle), *[(low, math.inf), (-math.inf, high)] * 3]))
        )
    top = rng.choice([2, 30, 30])
    cost = [Fraction(rng.randint(-top, top), rng.choice([1, 1, 4])) for _ in bounds]
    return Tiny(rng.random() < 0.5, cost, Fraction(rng.randint(-3, 3), 2), bounds, whole, rows, seed % 4 == 3)
