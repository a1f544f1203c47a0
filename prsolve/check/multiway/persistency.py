"""A persistency proof: flows show that sending the labels ruled out back to given ones never costs more."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.multiway.flows import label_costs, listed, roomy, unit_of, within
from prsolve.check.multiway.view import MultiwayView
from prsolve.core.numbers import Array, Rationals


def holding(
    instance: MultiwayView,
    labels: Array,
    fixed: Array,
    low: Rationals,
    high: Rationals,
    slack: int,
    proof: Fields,
) -> Array:
    """The vertices that have these labels in every optimum (slack 1), or together in some optimum (slack 0)."""
    unit, inside = unit_of(proof), listed(proof, len(labels))
    require(not (inside & fixed).any(), "a fixed vertex is listed")
    lo, hi = roomy(low.floor(unit), high.ceil(unit), extra=1)
    own, everyone = labels[inside], np.arange(inside.sum())
    ruled_out = proof.indices("possible", (instance.k, len(own)), 2) == 0
    ruled_out[own, everyone] = False
    holds = ruled_out.sum(axis=0) == instance.k - 1

    worst = np.where(labels[instance.tails] != labels[instance.heads], hi, lo)
    costs = label_costs(instance, labels, fixed, worst, inside)
    exposed = np.zeros(len(labels), hi.dtype)
    for here, there in ((instance.tails, instance.heads), (instance.heads, instance.tails)):
        leaving = np.flatnonzero(inside[here] & ~(inside | fixed)[there])
        np.add.at(exposed, here[leaving], hi[leaving])
    excesses = costs[own, everyone] + exposed[inside] + slack * holds - costs

    edges, tails, heads = within(instance.tails, instance.heads, inside)
    lo, hi, cut = lo[edges], hi[edges], own[tails] != own[heads]
    flows = proof.integers("flows", (instance.k, len(edges)))
    least, most = np.where(cut, 0, -lo * holds[tails]), np.where(cut, hi, lo * holds[heads])
    for out, flow, excess in zip(ruled_out, flows, excesses):
        both = out[tails] & out[heads]
        require(((least * both <= flow) & (flow <= most * both)).all(), "a flow leaves its range")
        flow = flow.astype(hi.dtype, copy=False)
        np.add.at(excess, tails, hi * (cut | ~both) - flow)
        np.add.at(excess, heads, hi * ~both + flow)
        require((excess[out] <= 0).all(), "a label is ruled out without reason")
    top, bottom = (extreme.astype(hi.dtype) for extreme in (flows.max(axis=0), flows.min(axis=0)))
    require((cut | (top - bottom <= lo)).all(), "two flows on an edge differ by more than its weight")
    inside[inside] = holds
    return inside
