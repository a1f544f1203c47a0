import csv
import json
import math
import os
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import prsolve
from prsolve.check.certificate import dumps
from tests.problems.milp.brute import KINDS, dot, tiny

SEEDS = range(int(os.environ.get("PRSOLVE_SEEDS", 8)))


def feasible(kind, tmp_path):
    for seed in SEEDS:
        if vertices := (model := tiny(kind, seed)).vertices():
            yield seed, model, vertices, model.write(tmp_path / "model.lp")


def ranges_for(model, seed):
    """The options of some kind of uncertainty, and each coefficient's range under them."""
    rng, costs = random.Random(seed), model.cost
    grown = [sorted((c, c * Fraction(3, 2))) for c in costs]
    if seed % 5 == 0:
        return {"gamma": 1.5}, grown
    if seed % 5 == 1:
        return {"error": "30%"}, [sorted((c * Fraction(7, 10), c * Fraction(13, 10))) for c in costs]
    if seed % 5 == 2:
        return {"error_abs": 3}, [(c - 3, c + 3) if c else (0, 0) for c in costs]
    if seed % 5 == 3:
        return {"gamma": 1.5, "uncertain": "x0,x1"}, grown[:2] + [(c, c) for c in costs[2:]]
    ends = [(c - rng.randint(0, 9), c + rng.randint(0, 9)) for c in costs]
    return {"ranges": dict(zip(model.names, ends))}, ends


def is_possible(model, point, vertices, ends):
    sign = -1 if model.maximize else 1
    rows = [[float(sign * (x - y)) for x, y in zip(point, other)] for other in vertices]
    return linprog(np.zeros(len(point)), rows, np.zeros(len(rows)), bounds=np.array(ends, float)).status == 0


def gain_over(model, solution, rival, ends):
    sign = -1 if model.maximize else 1
    return sum(max(sign * c * (s - y) for c in pair) for s, y, pair in zip(solution, rival, ends))


def checked(path, result):
    verification = prsolve.verify(path, json.loads(dumps(result.certificate)))
    assert verification.valid and not result.refusals, verification.reason
    return verification.claims


@pytest.mark.parametrize("kind", KINDS)
def test_regret_and_core_against_enumeration(kind, tmp_path):
    for seed, model, vertices, path in feasible(kind, tmp_path):
        options, ends = ranges_for(model, seed)
        watched = range(model.whole or 2) if seed % 3 else (0, len(model.cost) - 1)
        options |= {} if seed % 3 else {"watch": [model.names[j] for j in watched]}
        audited = {"solution": dict(zip(model.names, vertices[0]))} if seed % 7 == 6 else {}
        result = prsolve.certify(path, **options, **audited, draws=0)
        solution = result.raw_solution.tolist()
        regret = max(gain_over(model, solution, rival, ends) for rival in vertices)
        assert (result.regret.lower, result.regret.upper) == (float(regret), float(regret)), seed
        for corner in product(*ends) if result.regret.share else ():
            best = (max if model.maximize else min)(dot(corner, each) for each in vertices)
            assert abs(dot(corner, solution) - best) <= result.regret.share * abs(best + model.offset) + 1e-12
        optima = [point for point in vertices if is_possible(model, point, vertices, ends)]
        values = {model.names[j]: {point[j] for point in optima} for j in watched}
        stable = [model.names[j] for j in watched if values[model.names[j]] == {solution[j]}]
        fragile = [name for name, taken in values.items() if len(taken) > 1]
        assert result.core.proof == result.regret.proof == "verified", seed
        # A continuous variable can be stable although no finite set of dominance cuts shows it.
        assert set(stable) & set(model.names[: model.whole]) <= set(result.core.stable) <= set(stable), seed
        assert set(result.core.fragile) <= set(fragile), seed
        if not audited:
            assert result.core.fragile == fragile, seed
            assert (
                result.verdict
                == ("not-resilient" if fragile else "resilient")
                == checked(path, result)["verdict"]
            )


@pytest.mark.parametrize("kind", KINDS)
def test_threshold_against_enumeration(kind, tmp_path):
    for seed, model, vertices, path in feasible(kind, tmp_path):
        held = range(2, len(model.cost)) if seed % 3 == 1 else ()
        result = prsolve.certify(path, **({"uncertain": "x0,x1"} if held else {}))
        solution, count, bracket = result.raw_solution.tolist(), model.whole or 2, result.threshold
        rivals = [point for point in vertices if list(point[:count]) != solution[:count]]

        def is_resilient(gamma):
            ends = [sorted((c, c if j in held else c * Fraction(gamma))) for j, c in enumerate(model.cost)]  # noqa: B023
            return not any(is_possible(model, rival, vertices, ends) for rival in rivals)  # noqa: B023

        assert bracket.lower == 1 or is_resilient(min(bracket.lower * 0.9999, 1e4)), seed
        assert bracket.upper == math.inf or not is_resilient(bracket.upper * 1.0001), seed
        assert bracket.exact or (
            kind == "mixed" and not held and bracket.lower > min(0.9 * bracket.upper, 10)
        ), seed
        assert result.proof == "verified" and "threshold" in checked(path, result)
        if witness := result.witness:
            costs = [witness.coefficients.get(name, c) for name, c in zip(model.names, model.cost)]
            values = [
                float(dot(costs, each) + model.offset) for each in (solution, witness.solution.values())
            ]
            assert values == pytest.approx([witness.cost, witness.rival_cost], abs=1e-9)
            assert (values[0] - values[1]) * (-1 if model.maximize else 1) >= -1e-9


@pytest.mark.parametrize("kind", KINDS)
def test_the_table_of_changes_against_enumeration(kind, tmp_path):
    for seed, model, vertices, path in feasible(kind, tmp_path):
        result = prsolve.certify(path, output=tmp_path / "table.csv")
        solution, sign = result.raw_solution.tolist(), -1 if model.maximize else 1
        extra = {point: sign * (dot(model.cost, point) - dot(model.cost, solution)) for point in vertices}
        for j, row in enumerate(csv.DictReader((tmp_path / "table.csv").read_text().splitlines())):
            ties = [
                model.cost[j] - sign * extra[p] / (p[j] - solution[j])
                for p in vertices
                if p[j] != solution[j]
            ]
            rising = [sign * (p[j] - solution[j]) < 0 for p in vertices if p[j] != solution[j]]
            low = max((tie for tie, up in zip(ties, rising) if not up), default=-math.inf)
            high = min((tie for tie, up in zip(ties, rising) if up), default=math.inf)
            assert [float(row[f"coefficient_{end}"]) for end in ("low", "high")] == pytest.approx(
                [low, high]
            ), seed
            price = min((cost for point, cost in extra.items() if point[j] != solution[j]), default=math.inf)
            assert (
                row["cost_of_change"] == ""
                if j >= model.whole
                else float(row["cost_of_change"]) == float(price)
            )
            assert (row["variable"], row["accuracy"]) == (model.names[j], "exact")


def test_draws_estimate_the_chance_of_a_change(tmp_path):
    (path := tmp_path / "m.lp").write_text("min\n 10 x + 10.5 y + z\nst\n x + y >= 1\nbinary\n x y z\nend\n")
    result = prsolve.certify(path, ranges={"x": (9, 11)}, draws=200, threads=1)
    assert dict(result.draws.kept) == pytest.approx({"x": 0.75, "y": 0.75, "z": 1}, abs=0.1)
    assert result.draws.proven == 200 and 0.4 < result.draws.regret.max <= result.regret.upper == 0.5


def test_ranges_that_allow_an_unbounded_model(tmp_path):
    (path := tmp_path / "m.lp").write_text("min\n x + 5 y\nst\n x + y >= 1\nbinary\n y\nend\n")
    result = prsolve.certify(path, error_abs=2)
    assert (result.status, result.regret.upper, result.regret.proof) == ("optimal", math.inf, None)
    assert prsolve.certify(path, error="10%").regret.upper == 0


def test_a_free_variable_with_an_uncertain_cost(tmp_path):
    rows = " t - x >= -2.4\n t + x >= 2.4\n x - 5 y <= 0"
    text = f"min\n 10 t + 19 y\nst\n{rows}\n x + t >= 0\nbounds\n t free\n x free\nbinary\n y\nend\n"
    (path := tmp_path / "m.lp").write_text(text.replace("x - 5 y <= 0", "x - 5 y - 0.1 t <= 0"))
    result = prsolve.certify(path, error="10%")
    assert result.solution == {"t": 0, "y": 1, "x": 2.4} and result.core.fragile == ["y"]
    assert result.regret.lower == result.regret.upper == pytest.approx(19 * 1.1 - 9 * 2.4 / 1.1)
    assert checked(path, result)["verdict"] == "not-resilient"
