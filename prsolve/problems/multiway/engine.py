"""Minimising a network, with a proof."""

from dataclasses import dataclass

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.modeling.linear import solve_linear
from prsolve.problems.multiway.ckr import formulate
from prsolve.problems.multiway.flows import duals_for, expand
from prsolve.problems.multiway.network import Network


@dataclass(frozen=True)
class Optimum:
    labels: Array
    flows: Array
    gap: int
    trusted_gap: int


def optimise(network: Network, step: int, start: Array | None, run: Run, branch: bool) -> Optimum:
    duals = duals_for(network, network.costs.argmin(axis=0) if start is None else start)
    expand(network, duals, run.budget)
    form = formulate(network.tails, network.heads, network.weights, network.costs.T)
    lp = solve_linear(form.model, run)
    flows = np.zeros_like(duals.flows)
    if lp.duals is not None:
        flows = np.clip(np.rint(lp.duals[form.crossings].T).astype(np.int64), 0, network.weights)
    gap = network.cost(duals.labels) - int(
        duals_for(network, np.zeros_like(duals.labels), flows).heights.min(axis=0).sum()
    )
    if gap >= step and branch and (milp := solve_linear(form.model, run, integer=True)).status == "optimal":
        labels = milp.values[form.shares].argmax(axis=1)
        return Optimum(labels, flows, gap - network.cost(duals.labels) + network.cost(labels), 0)
    return Optimum(duals.labels, flows, gap, gap)
