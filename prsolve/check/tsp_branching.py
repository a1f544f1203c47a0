"""Proofs by branch and cut: multipliers for valid inequalities, at each leaf of a tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.tsp_lengths import HEAVIEST, Weights, following_in, in_tour, integer_sum
from prsolve.core.numbers import Array, magnitude

MOST_CITIES = 2500
MOST_LISTED_TOURS = 40
MOST_MEMBERSHIPS = 200_000_000
MOST_WORK = 20_000_000_000
_LIMB = 28

Cut = Array
"""Rows of flags, a row for each set of cities: one set, or a comb's handle and then its teeth."""


class Dual(NamedTuple):
    potentials: Array
    cuts: Array
    multipliers: Array
    """For those cuts."""
    penalties: Array
    """For the first listed tours, with each of which any other tour shares at most n - 2 edges."""
    ray: bool
    """Whether it shows that there is no tour at all, whatever the weights."""


def is_valid(cut: Cut) -> bool:
    handle, teeth = cut[0], cut[1:]
    if not len(teeth):
        return bool(handle.any() and not handle.all())
    straddling = (teeth & handle).any(axis=1) & (teeth & ~handle).any(axis=1)
    return bool(len(teeth) >= 3 and len(teeth) % 2 and straddling.all() and teeth.sum(axis=0).max() == 1)


def least_crossings(cut: Cut) -> int:
    """How often every tour crosses the borders of the cut's sets."""
    return 2 if len(cut) == 1 else 3 * len(cut) - 2


def in_range(dual: Dual, cuts: Sequence[Cut]) -> bool:
    """Whether its reduced weights stay within 64 bits."""
    amounts = np.r_[dual.multipliers, dual.penalties]
    counts = [*(len(cuts[cut]) for cut in dual.cuts), *[1] * len(dual.penalties)]
    total = sum(amount * count for amount, count in zip(amounts.tolist(), counts))
    return magnitude(dual.potentials) <= HEAVIEST and amounts.min(initial=0) >= 0 and total <= 4 * HEAVIEST


class Edges:
    """The edges that a tour lighter than the target may still use; `forced` marks those that it must."""

    def __init__(self, weights: Weights) -> None:
        self.size = len(weights.tour)
        self.tails, self.heads = np.triu_indices(self.size, 1)
        batches = (
            np.array_split(end, 1 + len(end) * (weights.instance.points.shape[1] + 1) // 2**18)
            for end in (self.tails, self.heads)
        )
        self.weights = np.concatenate([weights.between(*batch) for batch in zip(*batches)])
        self.keys = self.tails * self.size + self.heads
        self.forced = np.zeros(len(self.keys), bool)
        self.forced[self.find(*weights.instance.fixed_edges.T)] = True

    def find(self, tails: Array, heads: Array) -> Array:
        """Each edge's position, or -1 if it is gone."""
        keys = np.minimum(tails, heads) * self.size + np.maximum(tails, heads)
        found = np.searchsorted(self.keys, keys)
        present = found < len(self.keys)
        present[present] = self.keys[found[present]] == keys[present]
        return np.where(present, found, -1)

    def price(
        self, dual: Dual, cuts: Sequence[Cut], tours: Sequence[Array], low: Array, high: Array
    ) -> tuple[int, Array]:
        """A bound on the unlisted tours with the `low` edges and only `high` ones, and the reduced weights."""
        used = [cuts[cut] for cut in dual.cuts]
        reduced = (
            (0 if dual.ray else self.weights) - dual.potentials[self.tails] - dual.potentials[self.heads]
        )
        if used:
            reduced -= self._crossings(np.concatenate(used), dual.multipliers.repeat(list(map(len, used))))
        bound = 2 * integer_sum(dual.potentials)
        bound += sum(least_crossings(cut) * amount for cut, amount in zip(used, dual.multipliers.tolist()))
        for tour, penalty in zip(tours, dual.penalties.tolist()):
            if penalty:
                reduced[in_tour(following_in(tour), self.tails, self.heads)] += penalty
                bound -= penalty * (self.size - 2)
        return bound + integer_sum(reduced[low | (high & (reduced < 0))]), reduced

    def _crossings(self, sets: Array, amounts: Array) -> Array:
        """For each edge, the amounts of the sets that it leaves. In two limbs, floats add them exactly."""
        limbs = np.c_[amounts >> _LIMB, amounts & (2**_LIMB - 1)].astype(np.float64)
        if len(self.keys) <= 15 * self.size:
            members = np.ascontiguousarray(sets.T)
            batches = zip(
                *(np.array_split(end, 1 + len(end) * len(sets) // 2**17) for end in (self.tails, self.heads))
            )
            upper, lower = np.concatenate(
                [(members[one] ^ members[other]) @ limbs for one, other in batches]
            ).T
        else:
            flags = sets.astype(np.float64)
            leaving = (((flags.T * limb) @ (1 - flags)) for limb in limbs.T)
            upper, lower = (each[self.tails, self.heads] + each[self.heads, self.tails] for each in leaving)
        return (upper.astype(np.int64) << _LIMB) + lower.astype(np.int64)

    def reduce(self, gap: int, reduced: Array) -> None:
        """Drop the edges whose use, and force those whose absence, would cost the gap to the target."""
        gap = min(gap, 2**62)
        kept = self.forced | (reduced < gap)
        self.forced = (self.forced | (reduced <= -gap))[kept]
        self.tails, self.heads = self.tails[kept], self.heads[kept]
        self.weights, self.keys = self.weights[kept], self.keys[kept]


def _cuts_of(proof: Fields, size: int) -> list[Cut]:
    members = proof.indices("members", (None,), size)
    set_sizes = proof.indices("set_sizes", (None,), size)
    cut_sizes = proof.indices("cut_sizes", (None,), size)
    fitting = set_sizes.sum() == len(members) and cut_sizes.sum() == len(set_sizes) and cut_sizes.all()
    require(fitting, "the sizes of the sets and of the cuts do not add up")
    require(len(set_sizes) * size <= MOST_MEMBERSHIPS, "there are too many sets")
    sets = np.zeros((len(set_sizes), size), bool)
    sets[np.arange(len(sets)).repeat(set_sizes), members] = True
    cuts = np.split(sets, np.cumsum(cut_sizes))[:-1]
    require(all(map(is_valid, cuts)), "a cut is neither a proper set nor a comb")
    return cuts


class _Proof:
    def __init__(self, proof: Fields, weights: Weights, tours: Sequence[Array], target: int) -> None:
        self.edges, self.tours, self.target = Edges(weights), tours, target
        self.cuts = _cuts_of(proof, self.edges.size)
        self._work = 0

    def gap(self, given: Fields, low: Array, high: Array) -> tuple[int, Array]:
        """What the bound lacks of the target (of 1, for a ray), and the reduced weights."""
        size, cuts = self.edges.size, given.indices("cuts", (None,), len(self.cuts))
        dual = Dual(
            given.integers("potentials", (size,)),
            cuts,
            given.integers("multipliers", (len(cuts),)),
            given.integers("penalties", (None,)),
            given.content.get("ray") is True,
        )
        require(
            len(dual.penalties) <= len(self.tours) and in_range(dual, self.cuts),
            "a multiplier is out of range",
        )
        sets = sum(len(self.cuts[cut]) for cut in cuts)
        self._work += work_of(sets, len(dual.penalties), self.edges)
        require(sets * size <= MOST_MEMBERSHIPS // 8 and self._work <= MOST_WORK, "the proof is too long")
        bound, reduced = self.edges.price(dual, self.cuts, self.tours, low, high)
        return (1 if dual.ray else self.target) - bound, reduced


def work_of(sets: int, tours: int, edges: Edges) -> int:
    """About the nanoseconds that one set of multipliers takes to check."""
    return sets * min(len(edges.keys), 15 * edges.size + edges.size**2 // 8) + (30 + 10 * tours) * len(
        edges.keys
    )


def check_branching(proof: Fields, weights: Weights, tours: Sequence[Array], target: int) -> None:
    """Refuse unless every tour that is not listed weighs at least the target."""
    require(len(weights.tour) <= MOST_CITIES, f"branching is checked for up to {MOST_CITIES} cities")
    state = _Proof(proof, weights, tours, target)
    edges = state.edges
    for reduction in proof.parts("reductions"):
        gap, reduced = state.gap(reduction, edges.forced, np.ones(len(edges.keys), bool))
        if gap <= 0:
            return
        cutoff = reduction.fraction("cutoff")
        require(cutoff >= target and "ray" not in reduction, "a reduction does not hold up to the target")
        edges.reduce(gap + math.ceil(cutoff) - target, reduced)
    branches, leaves = proof.integers("branches", (None, 2)), proof.parts("leaves")
    is_leaf = (branches == -1).all(axis=1)
    require(
        ((branches[~is_leaf] >= 0) & (branches[~is_leaf] < edges.size)).all(), "a branch is not on an edge"
    )
    require(is_leaf.sum() == len(leaves), "the leaves do not match the tree")
    positions, remaining = edges.find(*branches.T).tolist(), iter(leaves)
    path: list[list[int]] = []  # each branch above this node, and whether its edge is in
    for node, position in enumerate(positions):
        require(path or node == 0, "the tree goes on after its end")
        if not is_leaf[node]:
            require(len(path) < 1000, "the tree is too deep")
            path.append([position, 0])
            continue
        leaf, low, high = next(remaining), edges.forced.copy(), np.ones(len(edges.keys), bool)
        for edge, used in path:
            if edge >= 0:
                (low if used else high)[edge] = used
        if [-1, 1] not in path and (low <= high).all():
            require(state.gap(leaf, low, high)[0] <= 0, "a leaf falls short of the target")
        while path and path[-1][1]:
            path.pop()
        if path:
            path[-1][1] = 1
    require(len(positions) and not path, "the tree is incomplete")
