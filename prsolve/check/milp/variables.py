"""The items of a model: its watched variables."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from prsolve.core.items import Items, Name
from prsolve.core.numbers import Array, plain


class Variables(Items):
    words = ("variable", "variables")
    stable_means = "keep their value in every optimum"
    loss_words = ("worse than the best solution", "objective's coefficients")

    def __init__(self, solution: Array, watched: Array, names: Callable[[Array], Sequence[Name]]) -> None:
        super().__init__(solution, len(watched), names)
        self.watched = watched

    def values(self, solution: Array) -> Array:
        return solution[self.watched]

    def labels(self, solution: Array, positions: Array) -> list[object]:
        return [plain(Fraction(value)) for value in self.values(solution)[positions].tolist()]
