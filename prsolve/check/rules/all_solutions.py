"""`all-solutions`: the core, by comparing each solution with every other in its own best scenario.

Only the solutions that keep the items proven stable so far are listed, since they include every optimum.
"""

import numpy as np

from prsolve.check.checker import Checker, Fields
from prsolve.check.facts import Facts, padded
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.core.scenarios import ListedScenarios, Scenarios

MAX_SOLUTIONS = 2**12
MAX_ENTRIES = 2**23
"""The limit on solutions times weights."""
MAX_WIDE_PRODUCTS = 2**24
"""The limit on solutions squared times weights, where floats are too short."""


def check(checker: Checker, evidence: Fields) -> Facts:
    optima = possible_optima(checker.asked_scenarios(), checker.solution, checker.stable)
    if optima is None:
        raise Refused("there are too many solutions to list")
    items = checker.items
    found = Facts().with_all(Facts.of_optimum(items, each) for each in optima)
    values = np.array([items.values(each) for each in items.distinct(optima)])
    stable, fragile = ~padded(found.changed, items.total), (values != values[0]).any(axis=0)
    return found.with_all([Facts(stable=stable, fragile=fragile, moves_from_solution=found.moves_at_least)])


def possible_optima(scenarios: Scenarios, solution: Array, stable: Array) -> Array | None:
    """A row for each, or None if there are too many solutions."""
    if not isinstance(scenarios, ListedScenarios):
        return None
    low, high = (end.units for end in scenarios.ends)
    rows = scenarios.solutions(solution, stable, min(MAX_SOLUTIONS, MAX_ENTRIES // max(len(low), 1)))
    if rows is None:
        return None
    uses = np.array([scenarios.uses(row) for row in rows]).reshape(len(rows), len(low))
    varying = (uses != uses[0]).any(axis=0)
    uses, low, high = uses[:, varying], low[varying], high[varying]
    if scenarios.view.maximize:
        low, high = -high, -low
    wide = int(np.abs(low).sum()) + int(np.abs(high).sum()) >= 2**53
    if wide and uses.size * len(rows) > MAX_WIDE_PRODUCTS:
        return None
    kind = object if wide else np.float64
    table, low, high = uses.astype(np.int8).astype(kind), low.astype(kind), high.astype(kind)
    possible, beaten = [], np.zeros(len(rows), bool)
    for row in range(len(rows)):
        if not beaten[row]:
            costs = table @ np.where(uses[row], low, high)
            if costs[winner := costs.argmin()] == costs[row]:
                possible.append(row)
            # What loses to the winner even in the winner's worst scenario is never optimal.
            costs = table @ np.where(uses[winner], high, low)
            beaten |= costs > costs[winner]
    return rows[possible]
