"""Regret and cores against enumeration, under every kind of uncertainty and for every variant."""

import json
import os
from itertools import combinations, product

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.resilience.cores import Cores

SEEDS = range(int(os.environ.get("PRSOLVE_SEEDS", 2)))
UNCERTAINTIES = {
    "gamma": ({"gamma": "1.25"}, lambda d: (d, 1.25 * d)),
    "error": ({"error": "12.5%"}, lambda d: (0.875 * d, 1.125 * d)),
    "abs": ({"error_abs": "1.5"}, lambda d: (np.maximum(d - 1.5, 0), d + 1.5)),
    "hold": ({"gamma": "1.25"}, lambda d: (d, 1.25 * d)),
    "ranges": ({}, lambda d: (d, d)),
}


def ranges_of(distances, kind, rng, first, symmetric):
    """The options, and the ends of the ranges."""
    options, rule = UNCERTAINTIES[kind]
    low, high = (end.copy() for end in rule(distances.astype(float)))
    pairs = [pair for pair in np.ndindex(distances.shape) if not symmetric or pair[0] < pair[1]]
    pairs = [pair for pair in pairs if np.isfinite(distances[pair]) and rng.random() < 0.5]
    for pair in pairs if kind in ("hold", "ranges") else ():
        spread = rng.integers(0, 6, 2) * (kind == "ranges")
        for each in {pair, pair[::-1] if symmetric else pair}:
            low[each], high[each] = (
                max(np.floor(distances[pair]) - spread[0], 0),
                np.ceil(distances[pair]) + spread[1],
            )
            if kind == "hold":
                low[each] = high[each] = distances[pair]
    rows = [[a + first, b + first, *([low[a, b], high[a, b]] if kind == "ranges" else [])] for a, b in pairs]
    return {**options, **({kind: rows} if kind in ("hold", "ranges") else {})}, low, high


def sited_case(problem, variant, kind, seed):
    rng = np.random.default_rng([seed, len(problem), len(variant), len(kind)])
    own = variant in ("sites", "forbidden") or problem == "facility"
    k = None if problem == "facility" else int(rng.integers(2, 4))
    if own:
        distances = rng.integers(1, 30, (5, 4)).astype(float)
        distances[:, 1:][(rng.random((5, 3)) < 0.3) & (variant == "forbidden")] = np.inf
    else:
        points = rng.choice(400, 6, False)
        distances = (
            abs(points // 20 - points[:, None] // 20) + abs(points % 20 - points[:, None] % 20)
        ).astype(float)
    weights = rng.integers(1, 5, len(distances)) if variant == "weights" else np.ones(len(distances), int)
    options, low, high = ranges_of(distances, kind, rng, 0, symmetric=not own)
    if not own:
        np.fill_diagonal(high, 0)
    opening = rng.integers(1, 20, 4).astype(float) * (k is None)
    ends = UNCERTAINTIES[kind][1](opening) if k is None else (np.zeros(distances.shape[1]),) * 2
    options |= {"k": k} if k else {"opening_costs": opening}
    options |= {"weights": weights} if variant == "weights" else {}
    power = 2 if problem == "kmeans-discrete" else 1
    costs = [end**power * weights[:, None] for end in (low, high)]
    return distances, options, costs, ends, own, not own and variant != "weights"


def solutions_of(distances, k, own):
    clients, sites = distances.shape
    rows = np.array(list(product(range(sites), repeat=clients)))
    used = np.array([len(set(row)) for row in rows.tolist()])
    feasible = np.isfinite(distances[np.arange(clients), rows]).all(axis=1)
    if not own:
        return rows[(used == k) & (np.take_along_axis(rows, rows, 1) == rows).all(axis=1)]
    return rows[feasible & (used <= (k or sites))]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", UNCERTAINTIES)
@pytest.mark.parametrize("variant", ["plain", "weights", "sites", "forbidden"])
@pytest.mark.parametrize("problem", ["kmedian", "kmeans-discrete", "kcenter", "facility"])
def test_regret_is_exact_and_the_core_complete(problem, variant, kind, seed, monkeypatch):
    if by_sets := seed % 2:  # the rules for real sizes must be sound on their own
        monkeypatch.setattr(Cores, "by_enumeration", lambda _: iter(()))
    distances, options, (low, high), (least, most), own, mirrored = sited_case(problem, variant, kind, seed)
    result = prsolve.certify(distances, problem=problem, format="matrix", draws=0, threads=1, **options)
    rows, clients, mine = (
        solutions_of(distances, options.get("k"), own),
        np.arange(len(low)),
        result.raw_solution,
    )
    opened = (rows[:, :, None] == np.arange(low.shape[1])).any(axis=1)

    def used(solution, chosen=clients):
        pairs = np.zeros(low.shape, bool)
        pairs[chosen, solution[chosen]] = True
        return pairs | pairs.T if mirrored else pairs

    def costs(table, fees):
        paid = table[clients, rows]
        return paid.max(axis=1) if problem == "kcenter" else paid.sum(axis=1) + opened @ fees

    at = int((rows == mine).all(axis=1).argmax())
    if problem == "kcenter":
        possible = costs(low, least) <= costs(high, most).min()
        worst = [costs(np.where(used(mine, [point]), high, low), least) for point in clients]
    else:
        best = [
            costs(np.where(used(row), low, high), np.where(on, least, most)) for row, on in zip(rows, opened)
        ]
        possible = np.array([each[row] == each.min() for row, each in enumerate(best)])
        worst = [costs(np.where(used(mine), high, low), np.where(opened[at], most, least))]
    regret = max(each[at] - each.min() for each in worst)
    assert (result.regret.lower, result.regret.upper) == pytest.approx((regret, regret), abs=1e-6), seed
    items = result.instance.items(mine)
    changed = np.array([items.changed(row) for row in rows[possible]])
    claims = prsolve.verify(result.instance, json.loads(dumps(result.certificate))).claims
    stable, fragile = (
        [
            first + at
            for part, first in (("core", 0), ("sites", len(mine)))
            for at in claims.get(part, {}).get(key, [])
        ]
        for key in ("stable", "fragile")
    )
    right = [
        np.flatnonzero(mask).tolist()
        for mask in (~changed.any(axis=0), changed.any(axis=0) & ~changed.all(axis=0))
    ]
    assert set(stable) <= set(right[0]) and set(fragile) <= set(right[1])
    assert [stable, fragile] == right or (by_sets and problem != "kcenter")
    assert not result.refusals
    stable = np.flatnonzero(~changed.any(axis=0)[: len(mine)])
    for row in rows[possible]:
        assert all((row[a] == row[b]) == (mine[a] == mine[b]) for a, b in combinations(stable, 2))


def shares(labels, weights):
    together = labels[..., :, None] == labels[..., None, :]
    return together * weights * (weights / (together @ weights))[..., None]


@pytest.mark.parametrize("kind", UNCERTAINTIES)
@pytest.mark.parametrize("weighted", [False, True])
def test_free_k_means_is_sound(weighted, kind):
    for seed in SEEDS:
        rng = np.random.default_rng([seed, weighted, len(kind)])
        points, k = (
            rng.normal(size=(7, 2)) * 3 + rng.integers(2, size=(7, 1)) * rng.integers(25),
            2 + seed % 2,
        )
        points, weights = points.round(1), rng.integers(1, 6, 7) if weighted else np.ones(7, int)
        distances = np.linalg.norm(points - points[:, None], axis=2)
        options, low, high = ranges_of(distances, kind, rng, 0, symmetric=True)
        np.fill_diagonal(high, 0)
        options |= {"weights": weights} if weighted else {}
        result = prsolve.certify(points, problem="kmeans", k=k, time_limit=3, draws=3, threads=1, **options)
        rows = np.array(
            [row for row in product(range(k), repeat=7) if list(dict.fromkeys(row)) == list(range(k))]
        )
        all_shares, mine = shares(rows, weights), shares(result.raw_solution, weights)
        assert result.objective == pytest.approx((all_shares * distances**2).sum(axis=(1, 2)).min() / 2)
        leads = ((mine - all_shares) * np.where(mine > all_shares, high, low) ** 2).sum(axis=(1, 2)) / 2
        assert result.regret.lower - 1e-9 <= leads.max() <= result.regret.upper + 1e-9
        assert result.draws.regret["max"] <= leads.max() + 1e-9
        assert result.verdict in ("undecided", "not-resilient" if (leads > -1e-12).sum() > 1 else "resilient")
        for favoured in all_shares[leads >= 0]:
            winner = (all_shares * np.where(favoured >= mine, low, high) ** 2).sum(axis=(1, 2)).argmin()
            assert not (
                result.instance.items(result.raw_solution).changed(rows[winner]) & result.stable
            ).any()
        assert prsolve.verify(result.instance, json.loads(dumps(result.certificate))) and not result.refusals


@pytest.mark.parametrize("listing", [True, False])
@pytest.mark.parametrize("problem", ["kmedian", "kcenter"])
def test_other_centres_for_the_same_clusters_are_no_second_optimum(problem, listing, monkeypatch):
    if not listing:
        monkeypatch.setattr(Cores, "by_enumeration", lambda _: iter(()))
    instance = prsolve.read([[0], [50], [20], [51]], problem=problem, k=3, format="points")
    monkeypatch.setattr(instance, "parse_solution", np.array)
    result = prsolve.certify(instance, 1.5, solution=[0, 1, 1, 3], draws=0, time_limit=2)
    assert result.verdict != "not-resilient" and not result.fragile.any()


def test_one_point_with_an_absolute_error():
    result = prsolve.certify(
        [[1e12, 3e12]], problem="kmedian", k=1, format="points", error_abs=1, distance="manhattan"
    )
    assert result.verdict == "resilient"


def test_weighted_clusters_are_known_by_their_heavy_points():
    instance = prsolve.read([[0.9], [2], [1]], problem="kmeans", k=2, weights=[2, 100, 100])
    assert instance.items(np.array([0, 0, 1])).changed(np.array([0, 1, 0])).tolist() == [True, False, False]
