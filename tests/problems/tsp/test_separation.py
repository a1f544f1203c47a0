import numpy as np
import pytest

import prsolve
from prsolve.check.tsp.cuts import counts, is_valid, least_count
from prsolve.core.budget import Budget
from prsolve.problems.tsp.exact import branching
from prsolve.problems.tsp.relaxations import separation
from prsolve.problems.tsp.relaxations.tour_lp import TourLp, tour_in


def complete_lp(seed, size):
    points, (tails, heads) = np.random.default_rng(seed).random((size, 2)), np.triu_indices(size, 1)
    return TourLp(size, tails, heads, 1e5 * np.hypot(*(points[tails] - points[heads]).T), 0 * tails)


def test_the_cuts_are_valid_and_violated_and_mostly_lead_to_a_tour():
    rng, tours, overlapping = np.random.default_rng(0), 0, 0
    for seed in range(6):
        lp = complete_lp(seed, 90)
        while True:
            support, known = lp.support(lp.solve(Budget()).values), len(lp.cuts)
            if not separation.separate(lp, support, 2, rng).added:
                break
            for cut in map(lp.cuts.__getitem__, range(known, len(lp.cuts))):
                assert is_valid(cut) and counts(cut, *support[1:3]) @ support.values < least_count(cut) - 1e-6
                overlapping += ((cut[1:] > 0).sum(axis=0) > 1).any()
        tours += tour_in(support) is not None
    assert tours >= 4 and overlapping


@pytest.mark.parametrize("threads", [1, 3])
def test_branches_on_sets_and_edges_prove_what_cuts_do(threads, monkeypatch):
    instances = [prsolve.generate("tsp-uniform", 70, seed=seed) for seed in range(4)]
    optima, kinds = [prsolve.solve(instance).objective for instance in instances], set()
    monkeypatch.setattr(separation, "_domino_parity", lambda *_: None)
    monkeypatch.setattr(branching, "_SWEEPS", ())
    for instance, optimum in zip(instances, optima):
        result = prsolve.solve(instance, threads=threads)
        assert (result.objective, result.status, result.proof) == (optimum, "optimal", "verified")
        kinds |= {len(node.get("branch", ())) for node in result.certificate["evidence"][0].get("nodes", ())}
    assert kinds == {0, 1, 2}
