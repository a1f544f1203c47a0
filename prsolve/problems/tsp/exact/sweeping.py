"""A sweep within a budget. Orders that look alike can differ tenfold, so a few are tried at a smaller gap."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from prsolve.check.tsp.public import Layer, Priced, swept
from prsolve.core.budget import Budget
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.ordering import sweep_order

_QUICK_ARCS_PER_CITY = 300
_TRIAL_ARCS = 200_000
_SMALL_TRIAL = 30_000
_TRIAL_GAP = 0.55
_LAYERS_AHEAD = 8
_ARCS_PER_SECOND = 1e6
_MANY_CITIES = 500
_MAX_LAYER = 1_000_000
_SHARPNESSES = (2.5, 4.0)


class Swept(NamedTuple):
    order: Array
    layers: list[Layer]
    seconds: float


def _watch(most: float, budget: Budget, sizes: list[int], layers: int) -> Callable[[int], None]:
    def watch(arcs: int) -> None:
        nonlocal most
        sizes.append(arcs)
        hopeless = arcs * min(layers - len(sizes), _LAYERS_AHEAD) > _ARCS_PER_SECOND * budget.remaining
        if (most := most - arcs) < 0 or arcs > _MAX_LAYER or hopeless or budget.expired:
            raise Refused("the sweep is given up")

    return watch


def _attempt(priced: Priced, order: Array, most: float, budget: Budget) -> tuple[Swept | None, list[int]]:
    """Also the arcs of each layer that was made."""
    started, found = budget.elapsed, None
    sizes: list[int] = []
    with suppress(Refused):
        layers = swept(priced, order, _watch(most, budget, sizes, len(order)))
        found = Swept(order, layers, budget.elapsed - started)
    logging.getLogger("prsolve").debug(
        "sweep: %d layers, %d arcs, %.2f s", len(sizes), sum(sizes), budget.elapsed - started
    )
    return found, sizes


def quick_sweep(priced: Priced, run: Run) -> Swept | None:
    order = sweep_order(priced, 1, _SHARPNESSES[1], run)
    return _attempt(priced, order, _QUICK_ARCS_PER_CITY * len(order), run.budget)[0]


def thorough_sweep(priced: Priced, run: Run) -> Swept | None:
    choosing, narrower = run.part(schedule.ORDERING), priced._replace(gap=math.ceil(_TRIAL_GAP * priced.gap))
    best: tuple[int, float, Array | None] = 0, _TRIAL_ARCS, None
    for sharpness in _SHARPNESSES * 2:
        if best[2] is not None and (choosing.budget.expired or best[1] < _SMALL_TRIAL):
            break
        order = sweep_order(priced, 4 if priced.edges.size < _MANY_CITIES else 2, sharpness, choosing)
        for each in (order, order[::-1]):
            found, sizes = _attempt(narrower, each, best[1], choosing.budget)
            if found or best[2] is None or len(sizes) > best[0]:
                best = (
                    len(each) if found else len(sizes),
                    min(sum(sizes), best[1]) if found else best[1],
                    each,
                )
    assert best[2] is not None
    # Where even the narrower sweep gets nowhere, the full one would only use up the time.
    return _attempt(priced, best[2], math.inf, run.budget)[0] if 6 * best[0] > len(best[2]) else None
