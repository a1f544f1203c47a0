"""Certificates of version 1, rewritten as version 2.

Only the trees differ: each problem had its own encoding, of which Max-Cut's became the common one. The result
is checked like any other certificate, so no claim rests on this file.
"""

from collections.abc import Callable, Mapping

from prsolve.check.checker import Fields, require

Members = dict[str, object]
_HOLDERS = ("unique", "base", "proof")
_LISTS_OF_HOLDERS = ("witnesses", "patches", "trees")
_LEAF, _CONTINUE = -1, -2


def _multiway_nodes(proof: Fields) -> list[Members]:
    """`tree` was nested: a leaf with `flows`, or `vertex` and `label` with the subtrees `yes` and `no`."""
    nodes: list[Members] = []
    pending = [proof.part("tree")]
    while pending:
        node = pending.pop()
        if "flows" in node:
            nodes.append(dict(node.content))
        else:
            nodes.append({"branch": [node.content.get("vertex"), node.content.get("label")]})
            pending += [node.part("no"), node.part("yes")]
    return nodes


def _tsp_nodes(proof: Fields) -> list[Members]:
    """`branches` had two cities for each node, or [-1, -1] for a leaf, and `leaves` had the leaves' duals."""
    branches, leaves = proof.integers("branches", (None, 2)).tolist(), proof.parts("leaves")
    require(branches.count([_LEAF, _LEAF]) == len(leaves), "the leaves do not match the tree")
    duals = iter(leaves)
    return [dict(next(duals).content) if each == [_LEAF, _LEAF] else {"branch": each} for each in branches]


def _clustering_nodes(proof: Fields) -> list[Members]:
    """`actions` had a site, -1 for a leaf or -2 to continue, and `multipliers` had a row for each action."""
    actions = proof.integers("actions", (None,)).tolist()
    endings: dict[int, Members] = {_LEAF: {}, _CONTINUE: {"continue": True}}
    return [
        {"multipliers": row, **endings.get(action, {"branch": [action]})}
        for action, row in zip(actions, proof.integers("multipliers", (len(actions), None)))
    ]


_TREES: dict[str, tuple[str, Callable[[Fields], list[Members]]]] = {
    "multiway": ("tree", _multiway_nodes),
    "tsp": ("branches", _tsp_nodes),
    **dict.fromkeys(("kmedian", "kmeans-discrete", "kcenter", "facility"), ("actions", _clustering_nodes)),
}
"""For each problem, the key that marks an old tree, and its translation."""


def migrated(certificate: Fields) -> Fields:
    """The same certificate in version 2. The given one is not changed."""
    content = {**certificate.content, "version": 2, "migrated": True}
    if (problem := certificate.text("problem")) in _TREES:
        content["evidence"] = [_rewritten(item, problem, 2) for item in certificate.parts("evidence")]
    return Fields(content)


def _rewritten(proof: Fields, problem: str, levels: int) -> Members:
    """No tree lies more than two levels below its item of evidence."""
    members, (marker, nodes_of) = dict(proof.content), _TREES[problem]
    if marker in proof:
        members["nodes"] = nodes_of(proof)
    for key, value in proof.content.items() if levels else ():
        if key in _HOLDERS and isinstance(value, Mapping):
            members[key] = _rewritten(proof.part(key), problem, levels - 1)
        elif key in _LISTS_OF_HOLDERS and isinstance(value, list):
            members[key] = [_rewritten(each, problem, levels - 1) for each in proof.parts(key)]
    return members
