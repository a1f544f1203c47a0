"""What a release stored must open in every later one. Add to stored/, and never change what is there."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import prsolve

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("certificate", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_certificates_and_solutions(certificate):
    name, content = certificate.name.partition(".")[0], json.loads(certificate.read_text())
    verification = prsolve.verify(STORED / f"{name}.txt", certificate)
    assert verification.claims == content["claims"], verification.reason
    instance = prsolve.read(STORED / f"{name}.txt", **content["instance"]["reading"])
    solution = instance.parse_solution(STORED / f"{name}.solution.csv")
    assert float(instance.evaluate(solution)) == pytest.approx(
        float(Fraction(content["claims"]["objective"]))
    )
