"""Points and sites as items, and when a point keeps its label in another solution."""

from collections.abc import Callable, Sequence

import numpy as np

from prsolve.core.items import Items, Name
from prsolve.core.names import Names
from prsolve.core.numbers import Array


def matched(labels: Array, others: Array, k: int, weights: Array | None = None) -> Array:
    """Other labels from 0 to k - 1, renumbered like the clusters that they overlap most, largest overlap first."""
    cells, members = np.unique(others * k + labels, return_inverse=True)
    overlaps = np.bincount(members, weights)
    numbers: dict[int, int] = {}
    free = dict.fromkeys(range(k))
    for cell in cells[np.argsort(-overlaps, kind="stable")].tolist():
        if cell // k not in numbers and cell % k in free:
            numbers[cell // k] = cell % k
            del free[cell % k]
    spare = iter(free)
    return np.array([numbers[each] if each in numbers else next(spare) for each in range(k)])[others]


class Points(Items):
    """Of free k-means."""

    words = ("point", "points")
    stable_means = "keep their cluster in every optimum"
    loss_words = ("dearer than the best clustering", "distances")
    weights: Array | None = None

    def values(self, solution: Array) -> Array:
        return matched(self.solution, solution, int(self.solution.max()) + 1, self.weights)


class Clients(Items):
    """Of a problem whose solution is an assignment to sites. The sites follow the clients."""

    words = ("point", "points")
    stable_means = "keep their site in every optimum"
    loss_words = ("dearer than the best choice of sites", "costs")

    def __init__(self, solution: Array, names: Callable[[Array], Sequence[Name]], site_names: Names) -> None:
        super().__init__(solution, len(solution), names)
        self.site_names, self.sites = site_names, len(site_names)

    def names(self, positions: Array) -> list[Name]:
        is_site = positions >= self.count
        points = iter(super().names(positions[~is_site]))
        sites = iter(self.site_names.at(positions[is_site] - self.count))
        return [next(sites if each else points) for each in is_site.tolist()]

    def groups(self, solution: Array) -> Array:
        return solution

    def values(self, solution: Array) -> Array:
        return np.r_[self.groups(solution), np.bincount(solution, minlength=self.sites) > 0]

    def labels(self, solution: Array, positions: Array) -> list[object]:
        values = self.values(solution)[positions]
        named = iter(self.group_names(values[positions < self.count]))
        states = ("closed", "open")
        return [
            next(named) if at < self.count else states[value]
            for at, value in zip(positions.tolist(), values.tolist())
        ]

    def group_names(self, groups: Array) -> list[object]:
        return self.site_names.at(groups)


class Members(Clients):
    """Of a partition whose centres are points. Another solution's clusters are known by their centres if each of
    S's clusters holds one, and else by their overlaps."""

    stable_means = Points.stable_means
    loss_words = Points.loss_words

    def __init__(self, solution: Array, names: Callable[[Array], Sequence[Name]], site_names: Names) -> None:
        super().__init__(solution, names, site_names)
        self.clusters = (np.cumsum(np.bincount(solution) > 0) - 1)[solution]

    def groups(self, solution: Array) -> Array:
        used = np.bincount(solution, minlength=self.sites) > 0
        if len(np.unique(self.clusters[used])) == (k := int(used.sum())):
            return self.clusters[solution]
        return matched(self.clusters, (np.cumsum(used) - 1)[solution], k)

    def kept(self, other: Array) -> Array:
        """Other centres can give the same clusters other names, unless one lies within S's and is most of it."""
        values, same = self.clusters, ~self.changed(other)
        _, cells, overlaps = np.unique(other * self.count + values, return_inverse=True, return_counts=True)
        shared = overlaps[cells]
        same[: self.count] &= (shared == np.bincount(other)[other]) & (
            2 * shared > np.bincount(values)[values]
        )
        return same

    def distinct(self, solutions: Array) -> Array:
        """One for each partition."""
        firsts = (solutions[:, :, None] == solutions[:, None, :]).argmax(axis=2)
        return solutions[np.unique(firsts, axis=0, return_index=True)[1]]

    def group_names(self, groups: Array) -> list[object]:
        return groups.tolist()
