"""Stored certificates with trees, of versions 1 and 2."""

import json
from pathlib import Path

import pytest

import prsolve

STORED = Path(__file__).parent / "stored" / "trees"


def loaded(name):
    return json.loads((STORED / f"{name}.json").read_text())


def verified(name, content):
    return prsolve.verify(STORED / f"{name.partition('.')[0]}.txt", content)


@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("*.json")))
def test_stored_trees_prove_their_claims(name):
    content = loaded(name)
    verification = verified(name, content)
    assert verification.claims == content["claims"], verification.reason
    assert content == loaded(name)


def test_version_1_must_have_a_dual_for_each_leaf():
    content = loaded("tsp-bound.v1")
    content["evidence"][0]["leaves"] *= 2
    assert "do not match the tree" in verified("tsp-bound.v1", content).reason
