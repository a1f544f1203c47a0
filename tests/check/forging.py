"""Forged certificates, and a way to see every guard of the checker that they trip."""

import copy
import importlib
import json
import pkgutil
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import networkx
import numpy as np

import prsolve
import prsolve.check
from prsolve.check import certificate
from prsolve.check.checker import Fields
from prsolve.check.facts import Conclusions, Facts
from prsolve.check.tsp.checker import TspChecker
from prsolve.core.errors import Refused
from prsolve.core.plugins import problem_named
from prsolve.core.uncertainty import Uncertainty
from prsolve.problems.maxcut.from_data import from_edges
from prsolve.problems.tsp.from_data import from_points

STORED = Path(__file__).parent / "stored"
MODULES = [
    importlib.import_module(each.name)
    for each in pkgutil.walk_packages(prsolve.check.__path__, "prsolve.check.")
]

SAME = object()
"""Stands for the certificate's own solution."""

LINE = np.arange(6.0)[:, None]
TWINS = np.array([(0, 0), (0, 0), (3, 0), (3, 4), (0, 4)])
COSTS = np.array([[4, 30, 9], [2, 35, np.inf], [26, 4, 15], [25, 8, 12]])
GAP = [(0, 3, 2), (1, 3, 2), (0, 4, 2), (2, 4, 2), (1, 5, 2), (2, 5, 2), (3, 4, 1), (3, 5, 1), (4, 5, 1)]
TUG = [(0, 3, 9), (0, 4, 9), (1, 3, 1), (2, 4, 1), (3, 4, 1)]


def _cut(edges, **options):
    graph = networkx.empty_graph(max(edge[1] for edge in edges) + 1)
    graph.add_weighted_edges_from(edges)
    return prsolve.read(graph, terminals=[0, 1, 2], **options)


MADE = {
    "line-kmeans": lambda: (prsolve.read(LINE, problem="kmeans", k=2), [0, 1, 1, 1, 1, 1]),
    "vast-kmeans": lambda: (prsolve.read(np.exp(LINE[:3]) * 1e92, problem="kmeans", k=2), [0, 0, 1]),
    "line-kmedian": lambda: (prsolve.read(LINE, problem="kmedian", k=2), [0, 3, 3, 3, 3, 3]),
    "line-kcenter": lambda: (prsolve.read(LINE, problem="kcenter", k=2), [0, 0, 0, 4, 4, 4]),
    "single-kmedian": lambda: (prsolve.read(LINE, problem="kmedian", k=6), [0, 1, 2, 3, 4, 5]),
    "weighted-kmeans": lambda: (
        prsolve.read(LINE, problem="kmeans", k=2, weights=LINE + 1),
        [0, 0, 0, 1, 1, 1],
    ),
    "sites-kmedian": lambda: (prsolve.read(COSTS, problem="kmedian", k=2, format="matrix"), [0, 0, 1, 1]),
    "twin-kmeans": lambda: (
        prsolve.read(TWINS, problem="kmeans", k=2, ranges=[(0, 1, 0, 1)]),
        [0, 0, 1, 1, 1],
    ),
    "twin-kmedian": lambda: (
        prsolve.read(TWINS + [(0, 0), (0, 0), (1, 1), (9, 9), (9, 8)], problem="kmedian", k=2),
        [0, 0, 0, 3, 3],
    ),
    "triangle-maxcut": lambda: (from_edges(3, [0, 0, 1], [1, 2, 2], [1, 1, 1]), [0, 1, 0]),
    "edge-maxcut": lambda: (from_edges(2, np.array([0]), np.array([1]), [1]), [0, 0]),
    "vast-maxcut": lambda: (from_edges(20, np.arange(19), np.arange(1, 20), [1, *[10**295] * 18]), [0] * 20),
    "barred-multiway": lambda: (
        prsolve.read(prsolve.Potts([[0, 1, np.inf], [1, 0, 2]], [(0, 1)])),
        [0, 0, 0, 1, 2],
    ),
    "gap-multiway": lambda: (_cut(GAP), [0, 1, 2, 0, 0, 1]),
    "held-multiway": lambda: (_cut(GAP, hold=[(0, 3)]), [0, 1, 2, 0, 0, 1]),
    "tug-multiway": lambda: (_cut(TUG), [0, 1, 2, 0, 0]),
    "twin-tsp": lambda: (from_points(TWINS, "EUC_2D"), [0, 1, 2, 3, 4]),
    "crossed-tsp": lambda: (from_points(TWINS, "EUC_2D"), [0, 3, 1, 2, 4]),
    "float-tsp": lambda: (from_points(TWINS), [0, 1, 2, 3, 4]),
    "fixed-tsp": lambda: (from_points(TWINS, fixed=np.array([[0, 1]])), [0, 1, 2, 3, 4]),
    "ring-tsp": lambda: (prsolve.read(networkx.cycle_graph(5), problem="tsp"), [0, 1, 2, 3, 4]),
    "three-tsp": lambda: (from_points(TWINS[2:]), [0, 1, 2]),
}


@cache
def named(name):
    """An instance and a certificate: a small one with no evidence, or a stored one."""
    if name == "core-tsp":
        return tour_core()
    if name not in MADE:
        return stored(
            next(
                each
                for each in (name, f"{name}.v1.50", f"trees/{name}.v1")
                if (STORED / f"{each}.json").exists()
            )
        )
    instance, solution = MADE[name]()
    question = certificate.question_for(instance, instance.evaluate(np.array(solution)), Uncertainty())
    return instance, certificate.assemble(instance, solution, Conclusions(Facts(), question), [])


@cache
def tour_core():
    """Six cities with the evidence of a core: by a sweep, and one possible optimum by a solve."""
    from prsolve.core.solver import Run
    from prsolve.problems.tsp.exact.engine import solved_again

    instance = from_points(np.array([(0, 0), (10, 1), (20, 0), (20, 9), (10, 8), (0, 9)]))
    result = prsolve.certify(instance, 2, draws=0)
    content = json.loads(certificate.dumps(result.certificate))
    rival = result.alternatives[0][0]
    scenarios = TspChecker(instance, Fields(content), Fraction(2)).scenarios
    proofs = solved_again(scenarios.corner(rival, True, True), (), Run()).outcome().evidence
    optimum = {"kind": "optimum", "favours": {"solution": rival}, "solution": rival, "proofs": proofs}
    stable = next(each for each in content["evidence"] if each["kind"] == "stable")
    return instance, content | {"evidence": json.loads(certificate.dumps([stable, optimum]))}


def stored(name):
    """An instance and its certificate, in version 2."""
    content = json.loads((STORED / f"{name}.json").read_text())
    content = json.loads(certificate.dumps(certificate.header(content).content))
    path = STORED / f"{name.partition('.')[0]}.txt"
    return prsolve.read(path, **{**content["instance"]["reading"], "problem": content["problem"]}), content


def bare(content, evidence):
    """With only this evidence, and no claim that rests on it."""
    claims = {key: value for key, value in content["claims"].items() if key in ("objective", "gamma")}
    return copy.deepcopy(content | {"claims": claims, "evidence": evidence})


def forged(content, changes):
    """Each change is a path and the new value, or a function of the old one.

    A path starts in the first item of evidence, or with a slash at the top.
    """
    content = copy.deepcopy(content)
    for path, new in changes.items():
        path = path[1:] if path.startswith("/") else f"evidence/0/{path}"
        *way, last = (int(key) if key.isdigit() else key for key in path.split("/"))
        holder = content
        for key in way:
            holder = holder[key]
        holder[last] = content["solution"] if new is SAME else new(holder[last]) if callable(new) else new
    return content


def check(instance, content):
    return certificate.check(
        certificate.header(content), instance, problem_named(instance.problem).load("checker")
    )


def tripped(instance, content, monkeypatch):
    """Check with guards that object and do not stop. Return each one's place and reason, and any crash."""
    reasons = {}

    def note(holds, reason):
        if not holds:
            caller = sys._getframe(1)
            reasons[caller.f_globals["__name__"], caller.f_lineno] = reason

    with monkeypatch.context() as patch:
        for module in MODULES:
            if hasattr(module, "require"):
                patch.setattr(module, "require", note)
        try:
            check(instance, content)
        except Refused as refusal:
            reasons["raised", 0] = str(refusal)
        except Exception as crash:
            return reasons, crash
    return reasons, None
