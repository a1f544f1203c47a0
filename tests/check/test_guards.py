"""Each guard of the checker has a certificate that it alone refuses.

A row gives the reason, a certificate, one item of its evidence (by position, or written out) and the changes to it.
A change with dots in its name lowers a limit of the checker, which stands in for a very large certificate.
"""

from fractions import Fraction

import pytest

from prsolve.check import certificate
from prsolve.check.facts import Facts
from prsolve.check.tsp.rules import rival
from prsolve.core.errors import Refused
from tests.check.forging import SAME, bare, check, forged, named, tripped


def twice(old):
    return old + old


def tree(*nodes, **members):
    return {"kind": "bound", "trees": [{"nodes": list(nodes)}], **members}


def cuts(members, set_sizes, cut_sizes):
    return {"members": members, "set_sizes": set_sizes, "cut_sizes": cut_sizes}


def fractional(*rows):
    return {"kind": "fractional", "shares": [*rows, *[[1, 1, 0]] * (6 - len(rows))]}


def group(*points):
    size = len(points)
    zeros = {"rows": [0] * size, "shift": [0], "signs": [0] * (size * (size - 1) // 2)}
    return {"points": list(points), "vectors": [], "cuts": [], "weights": [], **zeros}


ENUMERATION = {"method": "enumeration"}
EXACT = {"trees": [{"nodes": [ENUMERATION]}]}
STABLE = {"kind": "stable", "region": [0, 1, 2], "pairs": [[0, 1]]}
SCENARIO = {"solution": [0, 1, 0], "favours": {"solution": [0, 1, 0]}, "proofs": []}
TUG = {"solution": [0, 1, 2, 0, 0]}
ANCHOR = {
    "kind": "stable",
    "vertices": [3],
    "bonus": 1,
    "against": [TUG],
    **TUG,
    "proofs": [{"kind": "bound"}],
}
ENUMERATED = {"kind": "enumeration", "factor": 1}
SPECTRAL = {"kind": "spectral", "value": [0], "shift": [0], "vectors": []}
CHAINS = {"kind": "chains", "factor": 1000, "seeds": [0, 1, 2], "edges": [[at, at + 1] for at in range(5)]}
FRACTIONAL = fractional([2, 0, 0], [0, 2, 0], [0, 0, 2], [1, 1, 0], [1, 0, 1], [0, 1, 1])
TWINS = {"kind": "twins", "cities": [0, 1]}
ROW = {"potentials": [0] * 5, "order": [0, 1, 2, 3, 4], "links": [0] * 3, "penalty": 0}
ONE_TREE = {"kind": "bound", "scale": 1, "target": 0, **ROW}

LEAF = {"prices": [1] * 6, "ceiling": [0, 0.1], "tolls": [0]}
PRICES = {
    "kind": "lagrangian",
    "nodes": [{"branch": [0], "box": [[0], [3]]}, LEAF, LEAF],
    "solution": [0, 0, 0, 1, 1, 1],
}
SITES = {"kind": "sites", "scale": 1, "step": 1, "multipliers": [0] * 6, "probes": []}
PROBE = {"site": [0], "nodes": [{}]}
SEPARATED = {"kind": "separation", "factor": 1}
OWN = {"solution": [0, 0, 0, 4, 4, 4], "proofs": []}
ASKED = {"/claims": lambda old: {**old, "gamma": "2"}}
NO_CUTS = {key: [] for key in ("tours", "members", "set_sizes", "cut_sizes", "reductions")}
DOMINO = cuts([0, 0, 1], [1, 2], [2]) | {"halves": [0, 0, 1]}
NO_DUAL = {"potentials": [0] * 5, "cuts": [], "multipliers": [], "penalties": []}
SWEEP = {"kind": "bound", "scale": 1, "target": 14, "sweep": {"order": [0, 1, 2, 3, 4], **NO_DUAL}, **NO_CUTS}

UNASKED = {"/claims": lambda old: {"objective": old["objective"]}}
FAR = {"kind": "far", "solution": [0, 1, 0], "raised": [], **EXACT}
TIED = {"kind": "optimum", "solution": [0, 0, 0, 3, 3], "proofs": [{"kind": "exhaustion"}]}

GUARDS = [
    ("evidence needs a gamma", "triangle-maxcut", FAR, UNASKED),
    ("needs an uncertainty$", "line-kmeans", {"kind": "envelope", "proofs": []}, UNASKED),
    ("favours another solution", "twin-kmedian", TIED, {"favours": {"solution": [1, 1, 1, 3, 3]}}),
    ("an infinite cost", "barred-multiway", {"kind": "rival", "solution": [2, 0, 0, 1, 2]}, {}),
    ("prices is out of range", "line-kmeans", PRICES, {"nodes/1/prices/0": -1}),
    (
        "a leaf has no bound",
        "line-kmeans",
        PRICES | {"nodes": [LEAF | {"tolls": []}]},
        {"clustering.savings._MANY_POINTS": 1, "clustering.corners.MAX_CORNER_WORK": 1},
    ),
    ("too many clusters to list", "line-kmeans", PRICES, {"clustering.quotas._MAX_SUBSETS": 1}),
    ("boxes takes too long", "line-kmeans", PRICES, {"clustering.quotas._WORK_PER_STEP": 10**10}),
    ("a listed partition is better", "line-kmeans", PRICES, {"solution/2": 1}),
    ("weighted points", "weighted-kmeans", {"kind": "peng-wei", "value": [0], "groups": []}, {}),
    (
        "moments take too long",
        "line-kmeans",
        SEPARATED | {"worth": [1]},
        {"clustering.rules.separation.MAX_MOMENT_WORK": 1},
    ),
    ("too many clusters", "line-kmeans", SEPARATED, {"clustering.rules.separation._MAX_CLUSTERS": 1}),
    ("any number may open", "sites-kmedian", SEPARATED, {}),
    ("points under a metric", "sites-kmedian", {"kind": "prices", "prices": [0] * 4, "value": [0, 0]}, {}),
    ("prices do not prove", "line-kmedian", {"kind": "prices", "prices": [1] * 6, "value": [0, 5]}, {}),
    ("cannot be served", "sites-kmedian", {"kind": "rival", "solution": [2, 2, 1, 1]}, {}),
    ("a distance of 0 has a range", "twin-kmeans", {"kind": "envelope", "proofs": []}, ASKED),
    ("too dear for this scale", "line-kmedian", SITES, {**ASKED, "scale": 2**46}),
    ("state is not ruled out", "line-kmedian", SITES, {**ASKED, "probes": [PROBE]}),
    (
        "too many sets of sites",
        "line-kmedian",
        SITES,
        {**ASKED, "listed": True, "clustering.site_sets.MAX_LISTING_WORK": 1},
    ),
    (
        "above every optimum",
        "line-kcenter",
        {"kind": "optimum", **OWN, "solutions": [{"solution": [0, 0, 0, 4, 4, 4]}]},
        ASKED,
    ),
    (
        "too many pairs are raised",
        "line-kcenter",
        {"kind": "regret", **OWN, "raised": []},
        {**ASKED, "clustering.rules.regret.MAX_RAISED": -1},
    ),
    (
        "the probes are too large",
        "line-kmedian",
        SITES,
        {**ASKED, "clustering.rules.sites._MAX_PROBED_PAIRS": -1},
    ),
    (
        "moves too many points",
        "line-kmeans",
        {"kind": "loss", "solution": [0, 0, 1, 1, 1, 1]},
        {
            "/claims": lambda old: {"objective": old["objective"], "error_abs": "1"},
            "clustering.rules.loss.MAX_PAIRED_POINTS": 1,
        },
    ),
    ("it is not a prsolve certificate", "tsp", 0, {"/format": "other"}),
    ("up to version 2", "tsp", 0, {"/version": 3}),
    ("it is not about the problem", "tsp", 0, {"/problem": "maxcut"}),
    ("it is about another instance", "tsp", 0, {"/instance/sha256": "0" * 64}),
    ("gamma is below 1", "multiway", 0, {"/claims/gamma": "1/2"}),
    ("delta needs a gamma", "tsp", 0, {"/claims/weak": {"delta": 2, "verdict": "undecided"}}),
    ("more evidence than any claim needs", "tsp", 0, {"/evidence": lambda old: old * 33}),
    ("an object is expected", "tsp", 0, {"/evidence": [1]}),
    ("links is missing", "tsp", 0, {"links": lambda old: tuple(old)}),
    ("penalty is not a fraction", "tsp", 0, {"penalty": "0.0"}),
    ("potentials is not an array of", "tsp", 0, {"potentials/0": 0.5}),
    ("not finite", "kmeans", SPECTRAL, {"shift": [float("inf")]}),
    ("this evidence needs a gamma", "maxcut-far", 2, UNASKED),
    ("unknown kind of evidence", "tsp", 0, {"kind": "trust"}),
    ("a cluster is empty", "line-kmeans", {"kind": "rival", "solution": [0] * 6}, {}),
    ("the bound is not proven", "kmeans", SPECTRAL, {"value": [1]}),
    ("too many dimensions", "kmeans", SPECTRAL, {"clustering.rules.spectral.MAX_DIMENSIONS": 1}),
    ("bad multipliers", "kmeans", SPECTRAL, {"shift": [-1]}),
    ("too many seeds or edges", "line-kmeans", CHAINS, {"edges": twice}),
    ("may share a cluster", "line-kmeans", CHAINS, {"factor": 1}),
    ("a rival is better", "line-kmeans", ENUMERATED, {}),
    ("a rival may be better", "line-kmedian", ENUMERATED, {}),
    ("the factor is too large", "vast-kmeans", ENUMERATED, {"factor": 10**60}),
    ("too many rivals", "kmedian", ENUMERATED, {"clustering.rules.enumeration._MAX_ENUMERATED": 1}),
    ("a centre is not the best", "single-kmedian", ENUMERATED, {"factor": "1/3"}),
    ("a centre is not the best", "line-kcenter", ENUMERATED, {}),
    (
        "a centre is not the best",
        "kcenter-second-cover",
        2,
        {"clustering.partition.Partition.is_centred": False},
    ),
    (
        "too large to exhaust",
        "facility",
        {"kind": "exhaustion"},
        {"clustering.rules.exhaustion._MAX_EXHAUSTED": 1},
    ),
    (
        "no margin above 1",
        "single-kmedian",
        {"kind": "margin", "factor": 2, "scale": 1, "step": 1, "nodes": [{}]},
        {},
    ),
    ("the factor is below gamma", "kmeans", 3, {"/evidence/0": lambda old: old["base"] | {"moves": 1}}),
    ("too small or too large", "kmeans", {"kind": "peng-wei", "value": [0], "groups": [group(0, 1)]}, {}),
    ("listed twice", "kmeans", {"kind": "peng-wei", "value": [0], "groups": [group(0, 1, 2)] * 2}, {}),
    ("a vertex cannot be removed", "maxcut-bound", tree(ENUMERATION, removed=[0]), {}),
    ("too many digits to enumerate", "vast-maxcut", tree(ENUMERATION, shift=62), {}),
    (
        "too large for floating point",
        "vast-maxcut",
        tree({"method": "diagonal", "diagonal": [0] * 20}),
        {"maxcut.leaf.is_sparse_definite": lambda *_: True},
    ),
    ("the method is unknown", "edge-maxcut", tree({"method": "trust", "sides": [0, 1]}), {}),
    ("not proven the peak", "edge-maxcut", tree({"method": "peak", "sides": [0, 0]}), {}),
    ("tied already", "maxcut", tree(*[{"branch": [0, 1]}] * 2, *[ENUMERATION] * 3), {}),
    (
        "too large to enumerate",
        "multiway",
        {"kind": "bound"},
        {"multiway.flow_proof.can_enumerate": lambda _: False},
    ),
    ("a fixed vertex is listed", "multiway", 2, {"vertices": [0], "possible": [[1]] * 3, "witnesses": []}),
    (
        "differ by more than its weight",
        "tug-multiway",
        {
            "kind": "core",
            "vertices": [3, 4],
            "possible": [[1, 1], [0, 0], [0, 0]],
            "unit": "1/4",
            "flows": [[0], [4], [-4]],
            "witnesses": [],
        },
        {},
    ),
    ("needs every weight free", "held-multiway", FRACTIONAL, {}),
    ("a share is out of range", "gap-multiway", FRACTIONAL, {"multiway.rules.fractional.INT64_ROOM": 1}),
    ("do not add up alike", "gap-multiway", FRACTIONAL, {"shares/3": [1, 0, 0]}),
    ("a terminal is split", "gap-multiway", fractional(), {}),
    (
        "the point is integral",
        "gap-multiway",
        fractional([2, 0, 0], [0, 2, 0], [0, 0, 2], [2, 0, 0], [2, 0, 0], [0, 2, 0]),
        {},
    ),
    ("costs more than the bound", "gap-multiway", FRACTIONAL, {"shares/3": [0, 0, 2]}),
    ("lacks a fixed edge", "fixed-tsp", {"kind": "rival", "solution": [0, 2, 1, 3, 4]}, {}),
    ("neither whole nor a power of two", "twin-tsp", ONE_TREE, {"scale": "3/2"}),
    ("not a usable power of two", "float-tsp", ONE_TREE, {"scale": 3}),
    ("too many pairs", "twin-tsp", ONE_TREE, {"tsp.one_tree.MAX_PAIRS": -5000}),
    ("too large to enumerate", "twin-tsp", {"kind": "all-tours"}, {"tsp.rules.all_tours.MAX_ENUMERATED": 1}),
    ("the factor is not positive", "twin-tsp", ONE_TREE, {"kind": "margin", "factor": 0}),
    ("twins are two", "twin-tsp", TWINS, {"cities": [1, 1]}),
    ("a twin has a fixed edge", "fixed-tsp", TWINS, {}),
    ("not alike", "twin-tsp", TWINS, {"cities": [1, 2]}),
    ("takes a missing road", "ring-tsp", {"kind": "rival", "solution": [0, 2, 1, 3, 4]}, {}),
    (
        "the scale of the ranges is out of range",
        "float-tsp",
        {"kind": "regret", "scale": Fraction(1, 2**1001)},
        {},
    ),
    ("the scale of the ranges is too large", "float-tsp", {"kind": "regret", "scale": 2**60}, {}),
    ("no reference tours, or too many", "core-tsp", 0, {"reduction/references": lambda old: old * 65}),
    ("too long for the scale", "core-tsp", 0, {"reduction/order": None, "reduction/scale": 2**42}),
    ("too many cities to list their pairs", "core-tsp", 0, {"tsp.possible_tours.MAX_LISTED": 1}),
    ("the order of the sweep repeats", "crossed-tsp", SWEEP, {"sweep/order/0": 4}),
    ("too weak for a sweep", "core-tsp", 0, {"tsp.sweep.MAX_GAP": 1}),
    ("out of range for a sweep", "crossed-tsp", SWEEP, {"target": -1}),
    ("the sweep has too many cuts", "core-tsp", 0, {"tsp.sweep.MAX_PARTS": -1}),
    ("the sweep has too many arcs", "core-tsp", 0, {"tsp.sweep.MAX_ARCS": 1}),
    ("too many choices", "core-tsp", 0, {"tsp.sweep.MAX_CHOICES": 1}),
    ("too wide", "core-tsp", 0, {"tsp.sweep.MAX_CELLS": 1}),
    ("the sweep finds a lighter tour", "crossed-tsp", SWEEP, {"target": 15}),
    ("the number of rounds", "core-tsp", 0, {"rounds": 13}),
    ("too many legs are probed", "core-tsp", 0, {"tsp.rules.stable.MAX_PROBED_ROUNDS": -1}),
    ("not shown stable", "core-tsp", 0, {"probed": [*range(6)], "probe_rounds": [1] * 6, "optima": []}),
    ("too many possible optima", "core-tsp", 0, {"tsp.rules.stable.MAX_OPTIMA": 0}),
    ("a listed tour is not shown optimal", "core-tsp", 0, {"optima": [[0, 3, 1, 5, 2, 4]]}),
    ("too many cities to list a scenario", "core-tsp", 1, {"tsp.scenarios.MAX_LISTED": 1}),
    ("the tour is not shown optimal in its", "core-tsp", 1, {"proofs": []}),
    (
        "the scenario leaves the ranges",
        "core-tsp",
        1,
        {"/claims/gamma": 1, "solution": SAME, "proofs": [{"kind": "all-tours"}]},
    ),
    (
        "a branch names a cut of several",
        "twin-tsp",
        {"kind": "bound", "scale": 1, **NO_CUTS},
        DOMINO | {"reductions": [], "nodes": [{"branch": [0]}, NO_DUAL, NO_DUAL], "target": 0},
    ),
    ("up to three cities", "three-tsp", ONE_TREE, {"potentials": [0] * 3, "order": [0, 1, 2], "links": [0]}),
    ("too many tours are listed", "tsp-margin", 2, {"tours": lambda old: old * 41}),
    ("do not add up", "tsp-bound", 0, cuts([0, 1], [2], [])),
    ("too many sets", "tsp-bound", 0, cuts([0, 1], [2], [1]) | {"tsp.cuts.MAX_MEMBERSHIPS": 8}),
    ("nor a handle with dominoes", "tsp-bound", 0, cuts([0, 1, 2], [2, 1], [2])),
    ("too deep", "tsp-bound", 0, {"tsp.tree._EdgeTree.max_depth": 0}),
    ("too deep", "multiway-bound", 0, {"multiway.tree.LabelTree.max_depth": 0}),
    ("the claim 'objective' is not what the evidence proves", "kmeans", 1, {"/solution/0": 0}),
    ("solution holds a value out of range", "kmeans", 1, {"solution/0": 3}),
    ("links has the wrong shape", "tsp", 0, {"links": twice}),
    ("centres, but k is", "kcenter", 0, {"/solution/0": 0}),
    ("a centre lies outside its own cluster", "kmedian", 3, {"solution/9": 1}),
    ("the factor is out of range", "kmeans", 2, {"factor": 10**70}),
    ("the instance is too large for a tree", "kmedian", 0, {"clustering.grid.MAX_CLIENTS": 1}),
    ("the scale or the step is out of range", "facility", 4, {"scale": 0}),
    ("the scale is too large", "kmedian", 2, {"clustering.grid.MAX_COST": 1}),
    ("target is not a whole number in range", "kmedian", 0, {"target": -1}),
    ("there are too many points", "kmeans", 2, {"clustering.means_separation.MAX_SEPARATION_WORK": 1}),
    ("too many points", "kmedian", 1, {"clustering.median_separation.MAX_PAIRS": 1}),
    ("a price is out of range", "kmedian", 1, {"prices/0": -1.0}),
    ("the clusters are too large to check", "kcenter", 2, {"clustering.partition.MAX_PAIRS": 1}),
    ("the radius is not a cost", "kcenter-cover", 0, {"radius/0": -1.0}),
    ("too many clients", "kcenter", 0, {"clustering.rules.cover.MAX_CLIENTS": 1}),
    ("a site covers more than its stand-in", "kcenter", 0, {"stand_ins": SAME}),
    ("a smaller radius is not ruled out", "kcenter", 0, {"clients/0": 0}),
    (
        "the instance is too large to enumerate",
        "kcenter",
        4,
        {"clustering.rules.exhaustion._MAX_EXHAUSTED": 1},
    ),
    ("the factor is below 1", "kmeans", 0, {"factor": "1/3"}),
    (
        "the instance is too large to enumerate",
        "kmeans",
        0,
        {"clustering.rules.enumeration.MAX_ENUMERATED_POINTS": 1},
    ),
    (
        "the instance is too large to enumerate",
        "kmedian",
        4,
        {"clustering.rules.enumeration._MAX_SCREENED": 1},
    ),
    ("the solution is not shown optimal when perturbed", "facility", 4, {"step": 1}),
    ("a partition's radius is above γ times the least", "kcenter", 3, {"/claims/gamma": 1}),
    ("a factor is beyond gamma", "kmeans", 3, {"/claims/gamma": 1}),
    ("a partition is not shown optimal", "kmeans", 3, {"base/moves": 1}),
    ("the size or weight is out of range", "kmeans", 3, {"base/weight/0": -1.0}),
    ("the partitions may differ by more", "kmeans", 3, {"solution": SAME}),
    ("the rival is the same partition", "kcenter", 1, {"solution": SAME}),
    ("the rival is the same assignment", "facility", 1, {"solution": SAME}),
    ("the rival is the same partition", "kmeans", 1, {"solution": SAME}),
    ("the rival is the same partition", "kmedian", 3, {"solution": SAME}),
    ("there are too many points", "kcenter", 2, {"clustering.rules.second_cover.MAX_PAIRS": 1}),
    ("the factor is below 1", "facility", 2, {"factor": "1/3"}),
    ("the factor is below 1", "kmeans", 2, {"factor": "1/3"}),
    ("the factor is below 1, or a centre is not the best", "kmedian", 1, {"factor": "1/3"}),
    ("the trees are too large", "kmedian-separation", 2, {"trees": twice}),
    ("there is no such cluster", "kmedian-separation", 2, {"trees/0/cluster": 3}),
    ("the factor is below 1, or a centre is not the best", "kcenter", 2, {"factor": "1/3"}),
    ("bad multipliers", "kmeans", 3, {"proof/signs/0": -1.0}),
    ("the tree is too large to check", "kcenter", 0, {"clustering.tree.MAX_WORK": 1}),
    ("the target is not a multiple of the step", "kmedian", 0, {"step": 2}),
    ("every part needs one tree", "maxcut", 2, {"trees": []}),
    ("the cut is not shown to be optimal", "maxcut", 2, {"factor": 1000}),
    ("the factor is not positive", "maxcut", 2, {"factor": 0}),
    ("the factor has too many digits", "maxcut", 2, {"maxcut.checker.MAX_WEIGHT_BITS": 1}),
    ("the matrix is not proven positive definite", "maxcut-far", 4, {"shift": 1}),
    ("the proof takes too much work to check", "maxcut", 0, {"maxcut.leaf.MAX_WORK": 1}),
    ("shift is out of range", "maxcut-far", 1, {"shift": "1/3"}),
    ("the lengths do not fit the literals", "maxcut-far", 1, {"trees/0/nodes/0/cliques/literals": twice}),
    ("a multiplier is negative", "maxcut-near", 1, {"trees/0/nodes/0/cycles/multipliers/0": -1}),
    (
        "a cycle has an even number of marked steps",
        "maxcut-near",
        1,
        {"trees/0/nodes/0/cycles/literals/0": 0},
    ),
    ("a clique's length is not allowed", "maxcut-far", 1, {"maxcut.leaf.MAX_CLIQUE": 1}),
    ("there are too many vertices to enumerate", "maxcut", 0, {"maxcut.leaf.MAX_ENUMERATED": 1}),
    ("every component with a frustrated edge needs an entry", "maxcut-far", 2, {"components": []}),
    ("the method is unknown", "maxcut-near", 2, {"components/0/method": "peak"}),
    ("the component is too large", "maxcut-near", 2, {"maxcut.rules.near.LARGEST_COMPLETE": 1}),
    ("the price is not positive", "maxcut-near-optimal", 2, {"components/0/price": 0}),
    ("the price has too many digits", "maxcut-near", 2, {"maxcut.rules.near.MAX_WEIGHT_BITS": 1}),
    ("the rival is the same cut", "maxcut", 1, {"solution": SAME}),
    ("a terminal has lost its label", "multiway", 1, {"solution/0": 1}),
    ("the bonus is not a whole number", "multiway.v1.1.1", 2, {"bonus": -1}),
    ("patches overlap", "multiway-margin", 2, {"patches": twice}),
    ("the unit is out of range", "multiway", 0, {"unit": 0}),
    ("vertices are not listed in rising order", "multiway", 2, {"vertices": twice}),
    ("a flow exceeds its edge's weight", "multiway", 0, {"unit": 2}),
    ("a flow leaves its range", "multiway", 2, {"witnesses/0/flows/0/4": 1}),
    ("a label is ruled out without reason", "multiway", 2, {"unit": 1000}),
    ("a witness moves a stable vertex", "multiway-core", 2, {"witnesses/0/vertices/0": 0}),
    ("a witness is not shown optimal", "multiway-core", 2, {"witnesses/0/patches": []}),
    ("the factor is not positive", "multiway", 3, {"factor": 0}),
    ("the solution is not shown optimal under the perturbation", "multiway", 3, {"factor": 3}),
    ("the rival is the same cut", "multiway", 1, {"solution": SAME}),
    ("a branch is out of range", "multiway-core", 0, {"patches/0/nodes/0/branch/1": 3}),
    ("the tree goes on after its last leaf", "kcenter", 0, {"nodes": twice}),
    ("the tree is too deep", "maxcut-far", 3, {"maxcut.tree._MAX_STACKED": 1}),
    ("the tree leaves a case open", "kcenter", 0, {"nodes": []}),
    ("a tour repeats a city", "tsp", 1, {"solution/0": 1}),
    ("the scale is out of range", "tsp", 0, {"scale": -1}),
    ("the scale is too large", "tsp", 2, {"factor": 2**62}),
    ("the order repeats a city", "tsp", 0, {"order/0": 1}),
    ("a number is too large", "tsp", 0, {"tsp.one_tree.MAX_WEIGHT": 1}),
    ("the penalty is out of range", "tsp", 0, {"penalty": "1/3"}),
    ("the tour is not shown optimal under the perturbation", "tsp", 2, {"factor": 3}),
    ("the rival is the same tour", "tsp", 1, {"solution": SAME}),
    ("a leaf falls short of the target", "tsp-margin", 2, {"scale": 1}),
    ("a multiplier is out of range", "tsp-margin", 2, {"tours": []}),
    ("the proof is too long", "tsp-bound", 0, {"tsp.tree.MAX_WORK": 1}),
    ("branching is checked for up to", "tsp-bound", 0, {"tsp.tree.MAX_CITIES": 1}),
    ("a reduction does not hold up to the target", "tsp-margin", 2, {"target": 2**62}),
    ("the target is not a whole number", "tsp", 0, {"target": "1/3"}),
    ("the 1-tree falls short of the target", "tsp", 2, {"scale": 1}),
    ("order is not an array of 64-bit integers", "tsp", 0, {"order/0": "1/3"}),
    ("more than one uncertainty", "triangle-maxcut", tree(ENUMERATION), {"/claims/error": "1/2"}),
    (
        "an error is negative",
        "triangle-maxcut",
        tree(ENUMERATION),
        {"/claims": {"objective": 2, "error": -1}},
    ),
    ("needs an uncertainty", "triangle-maxcut", {"kind": "all-solutions"}, {"/claims": {"objective": 2}}),
    (
        "too many solutions",
        "triangle-maxcut",
        {"kind": "all-solutions"},
        {"rules.all_solutions.MAX_SOLUTIONS": 2},
    ),
    ("the worst scenario has no bound", "triangle-maxcut", {"kind": "regret", **SCENARIO}, {}),
    ("not shown optimal in its scenario", "triangle-maxcut", {"kind": "optimum", **SCENARIO}, {}),
    (
        "a scenario has more",
        "triangle-maxcut",
        {"kind": "regret", **SCENARIO},
        {"proofs": [tree(ENUMERATION)] * 33},
    ),
    ("not independent", "triangle-maxcut", STABLE | EXACT | {"bonus": 1}, {"region": [0, 1]}),
    ("parts a pair may gain", "triangle-maxcut", STABLE | EXACT | {"bonus": 1}, {}),
    ("may not lose", "triangle-maxcut", STABLE | {"nodes": [{"against": [0, 0, 0], **EXACT}]}, {}),
    ("the bonus is out of range", "tug-multiway", ANCHOR, {"bonus": f"1/{10**400}"}),
    ("cuts to compare with", "tug-multiway", ANCHOR, {"against": [TUG] * 33}),
    ("moving a listed vertex may pay", "tug-multiway", ANCHOR, {"proofs": []}),
    ("a core needs a gamma", "multiway", 2, {"/claims/gamma": None}),
    ("there are too many rivals to enumerate", "kmeans", 4, {"factor": 1000}),
]
WOULD_CRASH = {
    "the order of the sweep repeats",
    "points under a metric",
    "a distance of 0 has a range",
    "unknown kind of evidence",
    "the rival is the same partition",
    "there is no such cluster",
    "the price is not positive",
    "the unit is out of range",
    "the factor is not positive",
    "the tree goes on after its last leaf",
    "the scale is too large",
    "the order repeats a city",
    "links is missing",
}
"""Without these guards the checker would fail, where without the others it would accept."""


@pytest.mark.parametrize(("reason", "name", "evidence", "changes"), GUARDS, ids=[row[0] for row in GUARDS])
def test_one_guard_alone_refuses(reason, name, evidence, changes, monkeypatch):
    instance, content = named(name)
    content = bare(content, [content["evidence"][evidence] if isinstance(evidence, int) else evidence])
    content = forged(content, {path: new for path, new in changes.items() if "." not in path})
    for path in filter(lambda path: "." in path, changes):
        monkeypatch.setattr(f"prsolve.check.{path}", changes[path])
    with pytest.raises(Refused, match=reason):
        check(instance, content)
    reasons, crash = tripped(instance, content, monkeypatch)
    assert len(reasons) == 1, reasons
    assert crash is None or reason in WOULD_CRASH, crash


def test_an_unsound_rule_is_caught_when_it_contradicts_a_sound_one(monkeypatch):
    monkeypatch.setattr(rival, "check", lambda *_: Facts(margin_at_most=1))
    with pytest.raises(Refused, match="contradicts itself"):
        check(*named("tsp"))


@pytest.mark.parametrize(
    ("name", "reason"), [("twin-tsp", "no road is missing"), ("ring-tsp", "not ruled out")]
)
def test_a_tour_that_exists_is_not_proven_away(name, reason):
    instance, content = named(name)
    evidence = {"kind": "infeasible", "solution": content["solution"], "proofs": [{"kind": "all-tours"}]}
    with pytest.raises(Refused, match=reason):
        check(instance, content | {"claims": {"status": "infeasible"}, "evidence": [evidence]})


def test_sites_are_not_proven_away_where_every_pair_is_allowed():
    instance, content = named("line-kmedian")
    evidence = {"kind": "infeasible", "nodes": [{}]}
    with pytest.raises(Refused, match="no pair is forbidden"):
        check(instance, content | {"claims": {"status": "infeasible"}, "evidence": [evidence]})


def test_text_that_is_no_certificate():
    with pytest.raises(Refused, match="not JSON"):
        certificate.loads(b"{")
    with pytest.raises(Refused, match="naming its instance"):
        certificate.instance_part(b'{"solution": [1, 2')
