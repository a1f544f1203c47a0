import unittest

import dimod
import dimod.testing
import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import prsolve
from prsolve.sampler import PrsolveSampler

POINTS = np.array([[0, 0], [9, 9], [0, 1], [9, 8], [1, 0]])
GRAPH = nx.Graph([("<s>", "a", {"weight": 5}), ("a", "t", {"weight": 3})])
CASES = [
    (GRAPH, {"terminals": ["<s>", "t"]}, ["<s>", "<s>", "t"]),
    ({("x", "x"): -1, ("x", "y"): 2, ("y", "y"): 1}, {"problem": "qubo"}, [1, 0]),
    (POINTS, {"problem": "kmeans", "k": 2}, [0, 1, 0, 1, 0]),
    (POINTS, {"problem": "kmedian", "k": 2}, [0, 1, 0, 1, 0]),
    (POINTS, {"problem": "tsp"}, None),
]


@pytest.mark.parametrize(("source", "options", "labels"), CASES)
def test_a_result_shows_itself(source, options, labels):
    instance = prsolve.read(source, **options)
    for result in (
        prsolve.solve(instance),
        prsolve.certify(instance, 1.1),
        prsolve.certify(instance, margins=True),
    ):
        if labels is None:
            assert np.argsort(result.labels).tolist() == result.solution
        else:
            assert result.labels.tolist() == labels
        assert len(result.to_frame()) >= len(result.labels) and "label" in result.to_frame()
        axes = Figure().add_subplot()
        assert result.plot(ax=axes) is axes and axes.has_data()
        assert "<table>" in result._repr_html_() and "<s>" not in result._repr_html_()


@dimod.testing.load_sampler_bqm_tests(PrsolveSampler)
class TestDimodConformance(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(PrsolveSampler())


def test_sample_sets_in_both_directions():
    model = dimod.generators.gnp_random_bqm(
        9, 0.6, "BINARY", random_state=1, bias_generator=lambda n: np.arange(n) % 7 - 3.0
    )
    exact = dimod.ExactSolver().sample(model)
    samples = PrsolveSampler().sample(model, num_reads=2, initial_states=exact.truncate(1))
    assert samples.record.energy.tolist() == [exact.first.energy] * 2 and samples.info["status"] == "optimal"
    assert prsolve.certify(model, 1.1, solution=exact).audit.optimal
    assert prsolve.solve(model, start=exact, solver="flip").objective == exact.first.energy
