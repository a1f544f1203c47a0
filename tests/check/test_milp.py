"""Each guard of a model's checker refuses a certificate that is sound but for one change."""

import json
from fractions import Fraction

import numpy as np
import pytest

import prsolve
from prsolve.check import certificate
from prsolve.check.checker import Fields
from prsolve.check.milp.public import Narrowing, ends_at
from prsolve.core.errors import Refused
from tests.check.forging import check, forged

MODEL = """min
 -3 x - 2 y + z + 0 w
st
 2 x + 2 y - z <= 3
 x + w >= 0
bounds
 z <= 0.5
 w free
binary
 x y
end
"""
S, OTHER = [1, 0, 0, 0], [0, 1, 0, 0]
NOTHING = {"rows": [], "weights": [], "scale": 1}
SIDES = [{**NOTHING, "weight": 1}, {"rows": [0], "weights": [-2], "scale": 1, "weight": 3}]
CUT = {"columns": [0, 1], "values": [-1, -1], "split": {"columns": [0, 1], "values": [1, 1], "at": 1}}
NODES = [{"cuts": [{**CUT, "sides": SIDES}], "continue": True}, {"rows": [2], "weights": [2], "scale": 1}]
EMPTY = {"rows": [0], "weights": [-1]}
TREE = {"nodes": [{"branch": [0, 0]}, NOTHING, {"branch": [1, 0]}, NOTHING, EMPTY]}
PROBE = {"probe": [0, 0, 0], "nodes": [NOTHING]}
WINNER = {"winner": [{"columns": [0, 1], "values": [0, 1], "weight": 1}]}
LIMIT = {"limit": [3, 1], "proof": {"nodes": [{"rows": [1], "weights": [1], "scale": 1}]}}
EVIDENCE = {
    "cut": {"kind": "bound", "nodes": NODES},
    "tree": {"kind": "bound", **TREE},
    "stable": {"kind": "stable", "steps": [WINNER, LIMIT, PROBE]},
    "optimum": {"kind": "optimum", "solution": S, "shares": [0] * 4, "proof": TREE},
    "rival": {"kind": "rival", "solution": OTHER},
    "margin": {
        "kind": "margin",
        **{"factor": 1, "steps": [PROBE, {"propagate": [0]}], "completion": {"nodes": [NOTHING]}},
        **{"up_to": "3/2", "proof": TREE},
    },
}


def made(tmp_path, name, text=MODEL, **options):
    (path := tmp_path / "model.lp").write_text(text)
    instance = prsolve.read(path, **{"uncertain": "x,y", **options})
    claims = {"objective": "-3", "gamma": "11/10"}
    content = {**certificate.opening(instance), "claims": claims, "solution": S, "evidence": [EVIDENCE[name]]}
    return instance, json.loads(certificate.dumps(content))


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("cut", {"optimal": True}),
        ("tree", {"optimal": True}),
        ("stable", {"core": {"stable": [0], "fragile": []}}),
        ("margin", {"threshold": {"lower": "3/2", "upper": "inf"}, "verdict": "resilient"}),
    ],
)
def test_evidence_written_by_hand(name, claims, tmp_path):
    instance, content = made(tmp_path, name)
    assert check(instance, forged(content, {"/claims": lambda old: old | claims})).items() >= claims.items()


@pytest.mark.parametrize(
    ("reason", "name", "changes"),
    [
        ("solution is not exactly feasible", "tree", {"/solution/2": "-1/1000000000000"}),
        ("solution is not exactly feasible", "tree", {"/solution/1": "1/2"}),
        ("solution is not exactly feasible", "tree", {"/solution/1": 1}),
        ("a value for each variable", "tree", {"/solution": [1, 0, 0]}),
        ("not a list of whole numbers", "tree", {"nodes/4/weights": [-0.5]}),
        ("too long", "tree", {"nodes/4/weights": [-(2**6001)]}),
        ("out of range", "tree", {"nodes/4/rows": [-2]}),
        ("repeats a value", "cut", {"nodes/0/cuts/0/columns": [0, 0]}),
        ("multipliers are malformed", "tree", {"nodes/1/scale": -1}),
        ("a leaf's multipliers prove nothing", "tree", {"nodes/4/weights": [1]}),
        ("a leaf's multipliers prove nothing", "tree", {"nodes/3": EMPTY}),
        ("a leaf's multipliers prove nothing", "tree", {"nodes/1": {**NOTHING, "rows": [1], "weights": [1]}}),
        ("a branch is malformed", "tree", {"nodes/0/branch": [-4, 0]}),
        ("a branch is on a continuous", "tree", {"nodes/0/branch": [2, 0]}),
        ("propagate holds a value", "tree", {"nodes/0/propagate": [-1]}),
        ("differ in number", "cut", {"nodes/0/cuts/0/values": [-1]}),
        ("a split holds a continuous", "cut", {"nodes/0/cuts/0/split/columns": [0, 2]}),
        ("both sides", "cut", {"nodes/0/cuts/0/sides": lambda old: old[1:]}),
        ("the wrong sign", "cut", {"nodes/0/cuts/0/sides/0/weight": -1}),
        ("a cut's multipliers prove nothing", "cut", {"nodes/0/cuts/0/columns": [0, 3]}),
        ("'optimal' is not", "cut", {"nodes/0/cuts/0/split/at": 2, "/claims/optimal": True}),
        ("'optimal' is not", "tree", {"ceiling": -5, "/claims/optimal": True}),
        ("a winner is not exactly", "stable", {"steps/0/winner/0/values": [1, 1]}),
        ("weight is not positive", "stable", {"steps/0/winner/0/weight": -1}),
        ("names no winner", "stable", {"steps/0/winner": []}),
        ("a limit is malformed", "stable", {"steps/1/limit": [3, 2]}),
        ("a probe is malformed", "stable", {"steps/2/probe": [0, 0, 2]}),
        ("a probe refutes nothing", "stable", {"steps/2/probe": [0, 0, 1]}),
        ("a probe refutes nothing", "stable", {"/claims/gamma": "3/2"}),
        (
            "a winner is not exactly",
            "stable",
            {
                "limits": [
                    {"limit": [2, 1], "proof": {"nodes": [{**NOTHING, "rows": [0], "weights": [-9]}]}}
                ],
                "steps/0/winner/0": {"columns": [0, 2], "values": [0, -1], "weight": 1},
            },
        ),
        ("no tied optimum", "optimum", {"proof": None}),
        (
            "no tied optimum",
            "tree",
            {"/evidence": lambda old: [*old, {"kind": "optimum", "solution": OTHER}]},
        ),
        ("outside its range", "optimum", {"shares/0": 2}),
        ("not shown optimal in its scenario", "optimum", {"solution": OTHER}),
        ("a factor is below 1", "optimum", {"factor": "1/2"}),
        ("the rival agrees", "rival", {"solution": [1, 0, 0, 5]}),
        ("leave a watched variable open", "margin", {"steps": [PROBE]}),
        ("unwatched variables are not shown", "margin", {"/solution/2": "1/2"}),
        ("reaches below 1", "margin", {"up_to": "1/2"}),
        ("may beat S", "margin", {"up_to": "8/5"}),
    ],
)
def test_guards(reason, name, changes, tmp_path):
    instance, content = made(tmp_path, name)
    check(instance, content)
    with pytest.raises(Refused, match=reason):
        check(instance, forged(content, changes))


@pytest.mark.parametrize(
    ("reason", "step"),
    [
        ("the steps leave no", {"propagate": [0]}),
        ("a limit leaves no", {"limit": [0, 1], "proof": {"nodes": [EMPTY]}}),
    ],
)
def test_a_step_that_empties_the_case(reason, step, tmp_path):
    """Sound steps keep every possible optimum, so the case here is one that has lost them."""
    instance, point = made(tmp_path, "stable")[0], np.array(S, object)
    narrowing = Narrowing(instance.program, point, ends_at(instance, Fraction(2)))
    case = instance.program.fixed_at(np.ones(4, object), np.arange(4) < 2)
    with pytest.raises(Refused, match=reason):
        narrowing.after(case, Fields(step))


def test_guards_that_depend_on_the_question(tmp_path):
    with pytest.raises(Refused, match="unwatched costs are uncertain"):
        check(*made(tmp_path, "rival", uncertain="*"))
    with pytest.raises(Refused, match="the costs have ranges"):
        check(*made(tmp_path, "margin", ranges={"x": (-4, -2)}))
    with pytest.raises(Refused, match="no bound on either side"):
        check(
            *made(
                tmp_path, "stable", MODEL.replace("x + w >= 0", "x >= 0"), uncertain="w", ranges={"w": (0, 1)}
            )
        )


@pytest.mark.parametrize(
    ("reason", "status", "evidence"),
    [
        ("leaves room for a solution", "infeasible", [{"kind": "infeasible", **TREE}]),
        ("leaves room for a solution", "infeasible", [{"kind": "infeasible", "ceiling": -9, **TREE}]),
        ("gains nothing", "unbounded", [{"kind": "unbounded", "point": S, "ray": [0, 0, 0, 1]}]),
        (
            "ray is not exactly feasible",
            "unbounded",
            [{"kind": "unbounded", "point": S, "ray": [1, 0, 0, 0]}],
        ),
        ("point is not exactly", "unbounded", [{"kind": "unbounded", "point": [1] * 4, "ray": [0] * 4}]),
        ("unknown kind", "bound", [EVIDENCE["tree"]]),
        ("stands alone", "infeasible", []),
    ],
)
def test_a_false_status(reason, status, evidence, tmp_path):
    instance, content = made(tmp_path, "tree")
    with pytest.raises(Refused, match=reason):
        check(instance, content | {"claims": {"status": status}, "evidence": evidence})


def test_a_status_must_be_the_one_proven(tmp_path):
    (path := tmp_path / "model.lp").write_text("max\n x\nend\n")
    content = prsolve.solve(path).certificate
    assert "'status' is not" in prsolve.verify(path, content | {"claims": {"status": "infeasible"}}).reason
