import networkx as nx
import numpy as np
import pytest

from prsolve.core.budget import Budget
from prsolve.kernels import maxflow
from prsolve.kernels.adjacency import adjacency
from prsolve.kernels.maxflow import empty_flow, maximise, stranded


@pytest.mark.parametrize("seed", range(12))
def test_the_flow_fills_the_cut_that_it_returns(seed, monkeypatch):
    """Long strips with few terminals go to the search trees, and the rest start with push-relabel."""
    monkeypatch.setattr(maxflow, "_LEAST_STRIP", 32)
    rng = np.random.default_rng(seed)
    shape = nx.grid_2d_graph(120, 5) if seed % 2 else nx.gnm_random_graph(600, 1500, seed)
    tails, heads = np.array(nx.convert_node_labels_to_integers(shape, ordering="sorted").edges).T
    graph = adjacency(600, tails, heads)
    flow, scale = empty_flow(graph, 2), 2**45 if seed % 3 else 1
    flow.residual[:] = capacities = rng.integers(0, 9, len(graph.head)) * scale
    if seed % 4 == 1:
        flow.excess[[0, 2, 595, 597]] = np.array([20, 20, -20, -20]) * scale
    else:
        flow.excess[:] = rng.integers(-9, 10, 600) * scale
    excess = flow.excess.copy()
    assert maximise(graph, flow, Budget())
    side = np.isin(np.arange(600), flow.queue[: stranded(graph, flow)])
    origins, outflows = graph.head[graph.sister], np.zeros(600, np.int64)
    np.add.at(outflows, origins, capacities - flow.residual)
    assert (flow.residual >= 0).all() and (excess - outflows == flow.excess).all()
    assert (flow.residual + flow.residual[graph.sister] == capacities + capacities[graph.sister]).all()
    assert (flow.excess[side] >= 0).all() and (flow.excess[~side] <= 0).all()
    assert not flow.residual[side[origins] & ~side[graph.head]].any()
