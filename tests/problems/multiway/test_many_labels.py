"""Expansion without a flow per label."""

import tracemalloc
from itertools import product

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import prsolve
from prsolve.core.solver import Run
from prsolve.problems.multiway.heuristics.sparse_expansion import sparse_expansion


@pytest.mark.parametrize("seed", range(15))
def test_no_expansion_move_improves_the_answer(seed):
    rng, graph = np.random.default_rng(seed), nx.connected_watts_strogatz_graph(11, 4, 0.5, seed=seed)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 20)) for edge in graph.edges}, "weight")
    instance = prsolve.read(graph, terminals=[0, 3, 5, 8])
    free = np.flatnonzero(instance.pinned < 0)
    start = np.where(instance.pinned < 0, rng.integers(0, 4, 11), instance.pinned)
    outcome = sparse_expansion(instance, Run(start=start if seed % 2 else None))
    cost = instance.evaluate(outcome.solution)
    assert outcome.bound <= prsolve.solve(instance).objective <= cost
    for label, moving in product(range(4), product([False, True], repeat=len(free))):
        moved = outcome.solution.copy()
        moved[free[list(moving)]] = label
        assert instance.evaluate(moved) >= cost


def test_memory_does_not_grow_with_the_labels():
    path = scipy.sparse.diags_array([np.arange(1.0, 40_000)] * 2, offsets=[1, -1]).tocsr()
    instance = prsolve.read(path, terminals=list(range(0, 40_000, 100)))
    prsolve.solve(instance, time_limit=0.01)
    tracemalloc.start()
    try:
        answers = prsolve.solve(instance, time_limit=0.2), prsolve.certify(instance, 1.1, time_limit=0.2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [each.status for each in answers] == ["feasible"] * 2
    assert peak < 8 * 400 * 40_000
