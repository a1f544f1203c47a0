"""A damaged certificate of any problem is refused, or still claims only what the intact one allows."""

import json
import os
import random
from fractions import Fraction

import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.core.plugins import plugins
from tests.mutation import mutated

ROUNDS = int(os.environ.get("PRSOLVE_FUZZ", 150))


@pytest.mark.parametrize(("size", "gamma"), [(12, 100), (30, 1.1)])
@pytest.mark.parametrize("problem", plugins("problems"))
def test_verify(problem, size, gamma, tmp_path):
    size = 9 if (problem, size) == ("tsp", 12) else size  # at this γ, its sweep lists every tour
    instance = prsolve.generate(problem, size, seed=3, output=(path := tmp_path / "instance"))
    k = {"k": instance.k} if "k" in plugins("problems")[problem].options else {}
    result = prsolve.certify(path, gamma, problem=problem, time_limit=3, **k)
    certificate, rng, refusals = json.loads(dumps(result.certificate)), random.Random(problem), 0
    for _ in range(ROUNDS):
        forged = mutated(certificate, rng)
        try:
            verification = prsolve.verify(path, forged)
        except Exception as error:
            error.add_note(json.dumps(forged)[:3000])
            raise
        refusals += not verification.valid
        if verification.valid:
            assert Fraction(verification.claims["objective"]) == Fraction(certificate["claims"]["objective"])
            if verification.claims.get("gamma") == certificate["claims"]["gamma"]:
                assert verification.claims.get("verdict") in (None, result.verdict)
    assert refusals > ROUNDS / 2
