"""The formulation that users can inspect, extend and export."""

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.modeling.linear import LinearModel
from prsolve.problems.tsp.arrays import SpatialIndex
from prsolve.problems.tsp.exact.engine import feasible_tour
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.relaxations.subtour_lp import SubtourLp, are_fixed
from prsolve.problems.tsp.relaxations.tour_lp import add_cut_block, degree_model

MAX_CITIES_IN_A_MODEL = 1000


def model(instance: Tsp, integer: bool) -> LinearModel:
    """All edges, and the subtour constraints that the LP's optimum needs. A flow makes the exact model whole."""
    size = instance.nodes
    if not 3 <= size <= MAX_CITIES_IN_A_MODEL:
        raise InputError(
            f"the model has a variable for each pair, and takes 3 to {MAX_CITIES_IN_A_MODEL} cities"
        )
    tails, heads = (
        np.triu_indices(size, 1) if instance.missing is None else np.nonzero(np.triu(~instance.missing, 1))
    )
    costs = instance.lengths(tails, heads) * float(instance.unit)
    built = degree_model(size, tails, heads, costs, are_fixed(instance, tails, heads), instance.node_labels)
    if size > 3:
        run = Run()
        space = SpatialIndex(instance, run.budget)
        relaxed = SubtourLp(space, space.solution(feasible_tour(space, "greedy", run)), run)
        relaxed.solve(run)
        add_cut_block(built, [relaxed.lp.cuts[row] for row in relaxed.lp.rows], tails, heads)
    if integer:
        _add_flow(built, instance, tails, heads)
    return built


def _add_flow(built: LinearModel, instance: Tsp, tails: Array, heads: Array) -> None:
    """The first city sends one unit to each other one, along chosen edges only (Gavish and Graves)."""
    size, edges = instance.nodes, built.variables[0]
    assert edges.labels is not None
    flow = built.add_variables(
        "flow", edges.positions.shape, lower=1 - size, upper=size - 1, labels=edges.labels
    )
    supply = np.r_[size - 1, np.full(size - 1, -1)]
    balance = built.add_constraints(
        "balance", (size,), lower=supply, upper=supply, labels=built.constraints[0].labels
    )
    built.add_terms(balance[np.c_[tails, heads]], flow[:, None], (1, -1))
    for name, direction in (("forward", 1), ("backward", -1)):
        rows = built.add_constraints(name, flow.shape, upper=0, labels=edges.labels)
        built.add_terms(rows[:, None], np.c_[flow, edges.positions], (direction, 1 - size))
