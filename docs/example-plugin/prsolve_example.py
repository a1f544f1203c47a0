"""A plugin with a solver for multiway cut, and a new problem: minimum vertex cover."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve import InputError, Instance
from prsolve.check.checker import Checker, Fields, require
from prsolve.check.facts import Facts
from prsolve.core.data import GraphData, Reading
from prsolve.core.files import PathLike, write_text
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.core.plugins import Problem
from prsolve.core.scenarios import ListedScenarios
from prsolve.core.solver import Outcome, Run, solver
from prsolve.formats.source import Source


@solver("one-label", ("multiway",), "heuristic")
def one_label(instance: Any, run: Run, *, label: int = 0) -> Outcome:
    """Give every free vertex the same label."""
    return Outcome(np.where(instance.pinned >= 0, instance.pinned, label))


@dataclass(eq=False)
class Cover(Instance):
    """A solution has a 1 for each chosen vertex."""

    problem = "cover"
    items_fix_cost = True
    names: Names
    tails: Array
    heads: Array
    costs: Rationals
    input: dict[str, Any]

    def evaluate(self, solution: Array) -> Fraction:
        if not (solution[self.tails] | solution[self.heads]).all():
            raise InputError("an edge is not covered")
        return self.costs[solution == 1].total()

    def describe(self, solution: Array) -> list[Any]:
        return self.item_names(np.flatnonzero(solution))

    def parse_solution(self, given: Any) -> Array:
        source = Source(given)
        chosen = self.names.positions(source.text.split() if source.is_file else given, "the vertex")
        return np.isin(np.arange(self.size), chosen).astype(int)

    def write_solution(self, solution: Array, path: PathLike) -> None:
        write_text(path, "".join(f"{name}\n" for name in self.describe(solution)))

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        return self.names.spelled(), self.tails, self.heads, self.costs


def build(graph: GraphData, reading: Reading) -> Cover:
    """Every vertex costs 1."""
    size = len(graph.names)
    summary = {"vertices": size, "edges": len(graph.tails)}
    return Cover(graph.names, graph.tails, graph.heads, Rationals(np.ones(size, np.int64)), summary)


class CoverScenarios(ListedScenarios[Cover]):
    """These few lines give the problem regret, cores, draws and `smooth --phi`."""

    def given(self) -> tuple[Rationals, Rationals, bool]:
        return self.view.costs, self.view.costs, False

    def uses(self, solution: Array) -> Array:
        return solution == 1

    def reweighted(self, weights: Rationals) -> Cover:
        return replace(self.view, costs=weights)

    def solutions(self, solution: Array, stable: Array, limit: int) -> Array | None:
        free = np.flatnonzero(~stable)
        if len(free) >= limit.bit_length():
            return None
        rows = np.tile(solution, (2 ** len(free), 1))
        rows[:, free] = np.arange(len(rows))[:, None] >> np.arange(len(free)) & 1
        return rows[(rows[:, self.view.tails] | rows[:, self.view.heads]).all(axis=1)]


class CoverChecker(Checker):
    scenarios_type = CoverScenarios

    def score(self, holder: Fields) -> Fraction:
        chosen, cover = holder.indices("solution", (self.instance.size,), 2), self.instance
        require((chosen[cover.tails] | chosen[cover.heads]).all(), "an edge is not covered")
        return cover.costs[chosen == 1].total()

    def check_bound(self, evidence: Fields) -> Facts:
        """If no vertex is asked for more than it costs, every cover costs at least the sum of the edges' prices."""
        cover = self.instance
        prices = evidence.integers("prices", (len(cover.tails),)).astype(object)
        asked = np.zeros(cover.size, object)
        np.add.at(asked, np.r_[cover.tails, cover.heads], np.tile(prices, 2))
        require((prices >= 0).all() and (asked <= cover.costs.units).all(), "a vertex is asked for too much")
        return Facts(bound=prices.sum() * cover.costs.unit)


COVER = Problem(
    "cover",
    family="cover",
    accepts=("graph",),
    options=(),
    build="prsolve_example:build",
    checker="prsolve_example:CoverChecker",
    cores="prsolve.resilience.cores:Cores",
)


@solver("auto", ("cover",), "heuristic")
def pricing(instance: Cover, run: Run) -> Outcome:
    """Raise each edge's price until one of its ends is paid for. Take those ends, then drop the spare ones."""
    unpaid, prices = instance.costs.units.copy(), np.zeros(len(instance.tails), np.int64)
    for edge, ends in enumerate(np.c_[instance.tails, instance.heads]):
        prices[edge] = unpaid[ends].min() if ends[0] != ends[1] else 0
        unpaid[ends] -= prices[edge]
    chosen = (unpaid == 0).astype(int)
    chosen[instance.tails[instance.tails == instance.heads]] = 1
    for vertex in np.flatnonzero(chosen)[::-1]:
        chosen[vertex] = 0
        chosen[vertex] = not (chosen[instance.tails] | chosen[instance.heads]).all()
    return Outcome(chosen, evidence=({"kind": "bound", "prices": prices},))
