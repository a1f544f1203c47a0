"""Whatever is done to a certificate, the checker refuses it or accepts only what is true."""

import copy
import json
import math
import random
from contextlib import suppress
from fractions import Fraction

import pytest

import prsolve
from prsolve.check.certificate import claims_of, dumps, question_for
from prsolve.check.checker import Fields
from prsolve.check.facts import Conclusions
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.core.errors import Refused
from tests.mutation import mutated
from tests.problems.multiway.brute import random_case


def stored(result):
    return json.loads(dumps(result.certificate))


@pytest.fixture(scope="module")
def planted():
    instance = prsolve.generate("multiway", 20, gamma="7/4")
    return instance, stored(prsolve.certify(instance, 1.5))


@pytest.mark.parametrize(
    "alter",
    [
        lambda c: c["claims"].update(gamma="7/4"),
        lambda c: c["claims"].update(objective="1"),
        lambda c: c["claims"].update(verdict="not-resilient"),
        lambda c: c["claims"]["threshold"].update(lower="2", upper="2"),
        lambda c: c["claims"].update(invented=True),
        lambda c: c["solution"].__setitem__(-1, (c["solution"][-1] + 1) % 3),
        lambda c: c["solution"].__setitem__(0, 1),
        lambda c: c.update(evidence=[]),
        lambda c: c.update(evidence=c["evidence"] * 50),
        lambda c: c.update(version=3),
        lambda c: c["evidence"][-1].update(factor="2"),
        lambda c: c["evidence"][-1].update(unit="1/1000"),
        lambda c: c["evidence"][-1]["flows"][0].__setitem__(0, 2**63 - 1),
        lambda c: c["evidence"][-1]["flows"][0].__setitem__(0, 2**64),
        lambda c: c["instance"].update(sha256="0" * 64),
    ],
)
def test_altered_certificates_are_refused(planted, alter):
    instance, certificate = planted
    assert prsolve.verify(instance, certificate).claims["verdict"] == "resilient"
    alter(altered := copy.deepcopy(certificate))
    assert not prsolve.verify(instance, altered).valid


def test_another_instance_is_refused(planted):
    other = prsolve.generate("multiway", 20, gamma="7/4", seed=1)
    assert prsolve.verify(other, planted[1]).reason == "it is about another instance"


def test_a_certificate_cannot_name_a_file(planted, tmp_path, write):
    planted[0].write(tmp_path / "g.stp")
    altered = copy.deepcopy(planted[1])
    altered["instance"]["reading"]["seeds"] = str(write("seeds.csv", "1,a\n2,b\n3,c\n"))
    assert "malformed" in prsolve.verify(tmp_path / "g.stp", altered).reason


def test_an_oversized_certificate_is_not_parsed(planted, write):
    padded = json.dumps(planted[1]) + " " * 2**25
    with pytest.raises(prsolve.InputError, match="larger than the limit"):
        prsolve.verify(planted[0], write("proof.json", padded))


@pytest.mark.parametrize("constraints", [None, "held", "intervals"])
def test_mutated_evidence_proves_nothing_false(constraints):
    rng, accepted = random.Random(0), 0
    for seed in range(12):
        case, gamma = random_case(seed, "small", constraints, free=4), Fraction(3, 2)
        instance = prsolve.read(case.graph(), terminals=range(case.k))
        certificate = stored(prsolve.certify(instance, gamma))
        threshold, optima = case.threshold(), case.perturbed_optima(gamma)
        moving = {at for at, v in enumerate(case.vertices) if len({optimum[v] for optimum in optima}) > 1}
        for _ in range(150):
            forged = mutated({key: certificate[key] for key in ("solution", "evidence")}, rng)
            with suppress(Refused):
                checker = MultiwayChecker(instance, Fields(forged), gamma)
                for evidence in Fields(forged).parts("evidence"):
                    known = Conclusions(
                        checker.check(evidence),
                        question_for(instance, checker.objective, checker.uncertainty),
                    )
                    assert (known.bound or 0) <= case.optimum and known.lower <= threshold <= known.upper
                    core = claims_of(known).get("core", {"stable": [], "fragile": []})
                    assert not moving & set(core["stable"]) and set(core["fragile"]) <= moving
                    accepted += known.upper < math.inf or known.bound is not None
    assert accepted > 100


def test_mutated_trees_prove_nothing_false():
    instance, rng, accepted = prsolve.generate("multiway-fractional", 10), random.Random(0), 0
    result = prsolve.solve(instance)
    (evidence,) = stored(result)["evidence"]
    worse = result.raw_solution.copy()
    worse[instance.k] = 3
    assert evidence["patches"] and instance.evaluate(worse) > result.objective
    for _ in range(600):
        with suppress(Refused):
            facts = MultiwayChecker(instance, Fields({"solution": worse}), None).check(
                Fields(mutated(evidence, rng))
            )
            assert facts.bound <= result.objective
            accepted += 1
    assert accepted > 20
