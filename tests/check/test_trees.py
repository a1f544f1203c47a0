"""Stored certificates with trees, of versions 1 and 2, and a forgery of one for each guard of the tree rules."""

import copy
import json
from pathlib import Path

import pytest

import prsolve
from prsolve.check import certificate, migration, tree
from prsolve.check.checker import require
from prsolve.check.clustering import tree as clustering
from prsolve.check.maxcut import tree as maxcut
from prsolve.check.multiway import tree as multiway
from prsolve.check.tsp import tree as tsp

STORED = Path(__file__).parent / "stored" / "trees"
TSP, MULTIWAY, MAXCUT, FACILITY = (f"{name}-bound.v2" for name in ("tsp", "multiway", "maxcut", "facility"))
PATCH, PART = "evidence/0/patches/0", "evidence/0/trees/0"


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


def forged(name, changes):
    """Each change is a path, and the new value or a function of the old one."""
    content = copy.deepcopy(loaded(name))
    for path, new in changes.items():
        *way, last = (int(key) if key.isdigit() else key for key in path.split("/"))
        holder = content
        for key in way:
            holder = holder[key]
        holder[last] = new(holder[last]) if callable(new) else new
    return content


def cuts(members, set_sizes, cut_sizes):
    keys = ("evidence/0/members", "evidence/0/set_sizes", "evidence/0/cut_sizes")
    return dict(zip(keys, (members, set_sizes, cut_sizes)))


def twice_tied(nodes):
    leaf = {"method": "enumeration"}
    return [nodes[0], nodes[0], leaf, leaf, leaf]


GUARDS = [
    ("up to version 2", TSP, {"version": 3}, None),
    ("do not match the tree", "tsp-bound.v1", {"evidence/0/leaves": lambda old: old + old}, None),
    ("after its last leaf", MULTIWAY, {f"{PATCH}/nodes": lambda old: old + old[-1:]}, None),
    ("leaves a case open", MULTIWAY, {f"{PATCH}/nodes": lambda old: old[:-1]}, None),
    ("too deep", MULTIWAY, {}, (multiway.LabelTree, "max_depth", 0)),
    ("too deep", MAXCUT, {}, (maxcut, "_MAX_STACKED", 1)),
    ("too deep", TSP, {}, (tsp._EdgeTree, "max_depth", 0)),
    ("branch is out of range", MULTIWAY, {f"{PATCH}/nodes/0/branch": [-3, 0]}, None),
    ("tied already", MAXCUT, {f"{PART}/nodes": twice_tied}, None),
    ("multiple of the step", FACILITY, {"evidence/0/target": lambda old: old - 1}, None),
    ("too large to check", FACILITY, {}, (clustering, "MAX_WORK", 10)),
    ("do not add up", TSP, cuts([0, 1], [2], []), None),
    ("too many sets", TSP, cuts([0, 1], [2], [1]), (tsp, "MAX_MEMBERSHIPS", 8)),
    ("nor a comb", TSP, cuts([0, 1, 2], [2, 1], [2]), None),
    ("multiplier is out of range", TSP, {"evidence/0/nodes/1/penalties": [0]}, None),
    ("too long", TSP, {}, (tsp, "MAX_WORK", 10)),
    ("checked for up to", TSP, {}, (tsp, "MAX_CITIES", 8)),
    ("does not hold up", TSP, {"evidence/0/reductions/0/cutoff": lambda old: old - 1}, None),
    ("falls short", TSP, {"evidence/0/nodes/1/potentials": [0] * 9}, None),
]
WOULD_CRASH = {"after its last leaf": IndexError}


@pytest.mark.parametrize(("reason", "name", "changes", "limit"), GUARDS, ids=[each[0] for each in GUARDS])
def test_each_guard_alone_refuses_a_certificate(reason, name, changes, limit, monkeypatch):
    content = forged(name, changes)
    if limit:
        monkeypatch.setattr(*limit)
    assert reason in verified(name, content).reason
    for module in (certificate, migration, tree, clustering, maxcut, multiway, tsp):
        monkeypatch.setattr(module, "require", lambda holds, text: require(holds or reason in text, text))
    if reason in WOULD_CRASH:
        with pytest.raises(WOULD_CRASH[reason]):
            verified(name, content)
    else:
        assert verified(name, content).valid
