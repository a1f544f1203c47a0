"""Our VIPR files, held to the format's rules by a small reader of its own."""

import math
from collections import Counter
from fractions import Fraction

import pytest

import prsolve
from prsolve.problems.milp.exact import engine
from tests.problems.milp.brute import KINDS, tiny

SENSES = {"G": 1, "E": 0, "L": -1}


def implies(one, other):
    (terms, sense, side, _), (wanted_terms, wanted_sense, wanted_side, _) = one, other
    false = not terms and (side != 0 if sense == 0 else sense * side > 0)
    return false or (
        terms == wanted_terms and sense in (0, wanted_sense) and wanted_sense * (side - wanted_side) >= 0
    )


def proven_range(text):
    words = iter(" ".join(line for line in text.splitlines() if not line.startswith("%")).split())

    def take(count):
        return [next(words) for _ in range(count)]

    def vector():
        count = next(words)
        return (
            objective
            if count == "OBJ"
            else {int(next(words)): Fraction(next(words)) for _ in range(int(count))}
        )

    def constraint():
        _, sense, side = take(3)
        return [vector(), SENSES[sense], Fraction(side), set()]

    def value(terms):
        return sum(factor * best.get(column, 0) for column, factor in terms.items())

    def is_whole(terms):
        return all(column in integers and factor.denominator == 1 for column, factor in terms.items())

    take(int(take(4)[3]))
    integers = set(map(int, take(int(take(2)[1]))))
    direction, objective = 1 if take(2)[1] == "min" else -1, vector()
    rows = [constraint() for _ in range(int(take(3)[1]))]
    ends = take(2) if take(2)[1] == "range" else None
    best = (take(1) and vector()) if take(2)[1] == "1" else None
    if ends:
        assert all((gap := value(row[0]) - row[2]) * row[1] >= 0 and (row[1] or not gap) for row in rows)
        assert value(objective) == Fraction(ends[direction > 0])
    for _ in range(int(take(2)[1])):
        row, rule = constraint(), take(2)[1]
        if rule == "asm":
            row[3] = {len(rows)}
        elif rule == "sol":
            assert direction == 1 and implies([objective, -1, value(objective), ()], row)
        elif rule == "uns":
            one, below, other, above = map(int, take(4))
            assert implies(rows[one], row) and implies(rows[other], row) and is_whole(rows[below][0])
            assert (
                rows[above][:3] == [rows[below][0], 1, math.floor(rows[below][2]) + 1]
                and rows[below][1] == -1
            )
            row[3] = (rows[one][3] - {below}) | (rows[other][3] - {above})
        else:
            total, side = Counter(), 0
            for index, weight in vector().items():
                assert weight * rows[index][1] * row[1] >= 0
                total.update({column: weight * factor for column, factor in rows[index][0].items()})
                side, row[3] = side + weight * rows[index][2], row[3] | rows[index][3]
            total = {column: factor for column, factor in total.items() if factor}
            assert rule == "lin" or is_whole(total)
            assert implies(
                [total, row[1], side if rule == "lin" else row[1] * math.ceil(row[1] * side), ()], row
            )
        take(2)
        rows.append(row)
    goal = [objective, direction, Fraction(ends[direction < 0]), ()] if ends else [{}, 1, 1, ()]
    assert implies(rows[-1], goal) and not rows[-1][3]
    return ends and list(map(Fraction, ends))


@pytest.mark.parametrize("kind", KINDS)
def test_tiny_models(kind, tmp_path, monkeypatch):
    for seed in range(12):
        monkeypatch.setattr(engine, "_NODES_WITHOUT_CUTS", seed % 2 * 60)
        model, proof = tiny(kind, seed), tmp_path / "proof.vipr"
        prsolve.solve(model.write(tmp_path / "model.lp"), certificate=proof)
        best, sign = model.optimum(), -1 if "negated" in proof.read_text() else 1
        assert proven_range(proof.read_text()) == (
            None if best is None else [sign * (best - model.offset)] * 2
        )


@pytest.mark.parametrize("source", ["instances/production-plan.lp", prsolve.generate("milp", 70, gamma=1)])
def test_cuts_and_long_rows(source, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_NODES_WITHOUT_CUTS", 0)
    result = prsolve.solve(source, certificate=tmp_path / "proof.vipr")
    assert proven_range((tmp_path / "proof.vipr").read_text()) == [result.objective] * 2


def test_what_vipr_cannot_hold(tmp_path):
    with pytest.raises(prsolve.InputError, match="only a model's proof"):
        prsolve.solve("instances/tsp-curve.tsp", certificate=tmp_path / "proof.vipr")
    prsolve.solve("instances/production-plan.lp", solver="highs", certificate=tmp_path / "proof.vipr")
    assert not (tmp_path / "proof.vipr").exists()
