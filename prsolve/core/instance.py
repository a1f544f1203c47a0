"""The one interface between problems and everything generic."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, check_suffix, suffix_of, write_array
from prsolve.core.items import Items
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals

Solution = Array
"""Labels, sides or a tour, as integers; or a model's exact values. Only the instance knows what it means."""


class View(ABC):
    """A problem's data in plain NumPy, as its checker sees it. It is picklable, and never changes once read."""

    problem: str
    names: Names
    maximize: bool = False
    item_word: str = "vertex"
    tolerance: Fraction = Fraction(0)
    """The relative gap that still counts as optimal."""
    default_gamma: Fraction | None = None
    """The γ that `certify` assumes when given none."""
    has_exceptions: bool = False
    """Whether some weights are held, or have ranges of their own."""
    items_fix_cost: bool = False
    """Whether solutions that agree on every item always cost the same. Clusters whose centres can move do not."""
    degree: int | None = None
    """If the objective grows with each weight, none negative: the power of t that it gains when all grow by t."""
    input: dict[str, Any]
    """The summary that results show: sizes, what was merged, columns used. `read` adds the format."""
    reading: dict[str, Any]
    """Reading options that rebuild this instance from the same input alone. `read` sets them."""

    resolved_options: dict[str, Any]
    """Replacements for reading options that named other files or Python objects."""

    @property
    def size(self) -> int:
        """The number of vertices, cities or points."""
        return len(self.names)

    def item_names(self, positions: Array) -> list[Any]:
        """The user's names for some items."""
        return self.names.at(positions)

    @property
    def has_threshold(self) -> bool:
        """Whether the family's margins concern these weights. A family whose margins heed exceptions overrides it."""
        return not self.has_exceptions

    def items(self, solution: Solution) -> Items:
        items = Items(solution, self.size, self.item_names)
        if self.item_word != items.words[0]:
            items.words = self.item_word, "cities" if self.item_word == "city" else f"{self.item_word}s"
        return items

    @abstractmethod
    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        """Everything that defines the instance, in a canonical order."""

    @property
    def input_error(self) -> float:
        """The relative error that weights have because decimal coordinates are held as floats."""
        return 0.0

    def rounding_in(self, value: Fraction) -> Fraction:
        """How far an irrational objective or bound may have been rounded to give this fraction."""
        return Fraction(0)

    @property
    def certificate_room(self) -> int:
        """How many bytes a certificate may take beyond what any instance is allowed."""
        return 2000 * self.size + min(2000 * self.size**2, 2**28)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the problem's name and the fingerprint; docs/certificates.md gives the layout."""
        sha = hashlib.sha256()
        for part in (self.problem, *self.fingerprint()):
            for chunk in _chunks(part):
                sha.update(len(chunk).to_bytes(8, "little"))
                sha.update(chunk)
        return sha.hexdigest()


class Instance(View):
    """A view, with what solvers and users need besides."""

    solution_suffixes: tuple[str, ...] = ()
    """The kinds of file that `write_solution` knows. If none is named, it is handed any path."""
    map_suffixes: tuple[str, ...] = (".csv", ".npy")
    """The same for `certify -o`."""

    @classmethod
    def from_view(cls, view: View) -> Self:
        """For a subclass of the view's own class. The two share their arrays."""
        instance = cls.__new__(cls)
        vars(instance).update(vars(view))
        return instance

    @abstractmethod
    def evaluate(self, solution: Solution) -> Fraction:
        """The objective in the user's units. Raises `InputError` for an infeasible solution."""

    @abstractmethod
    def describe(self, solution: Solution) -> Any:
        """The solution in the user's terms, as the JSON key `solution` holds it."""

    @abstractmethod
    def parse_solution(self, given: Any) -> Solution:
        """The inverse of `describe` and of `write_solution` (when `given` is a path)."""

    @abstractmethod
    def write_solution(self, solution: Solution, path: PathLike) -> None: ...

    def label_array(self, solution: Solution) -> Array:
        """The user's value for each name, in the input's shape."""
        described = self.describe(solution)
        if isinstance(described, Mapping):
            labelled = "labels" in described and isinstance(described["labels"], list)
            return np.array(described["labels"] if labelled else list(described.values()))
        places = np.full(len(self.names), -1)
        places[self.names.positions(described, "the name")[::-1]] = np.arange(len(described))[::-1]
        return places

    def remarks(self, solution: Solution, stable: Array | None) -> dict[str, object]:
        """Figures about a solution and its stable items, for a result's `details`."""
        return {}

    def displaced(self, sigma: float, rng: np.random.Generator) -> Self:
        """The instance with Gaussian noise on each coordinate."""
        raise InputError("--sigma moves points, and this instance has no coordinates; give --error instead")

    def write(self, path: PathLike) -> None:
        """Write a file that reads back as this instance."""
        raise InputError(f"{self.problem} instances cannot be written")

    def load_solution(self, solution: Solution, model: Any) -> None:
        raise InputError(f"a solution of {self.problem} cannot be loaded into a model")

    def check_output(self, path: PathLike, per_item: bool = False) -> None:
        """Refuse, before any work, a kind of `-o` file that this instance cannot fill."""
        if suffixes := self.map_suffixes if per_item else self.solution_suffixes:
            check_suffix(path, suffixes)

    def write_map(self, solution: Solution, values: Array, path: PathLike) -> bool:
        """For `certify -o`: write labels or a value per item in a shape of its own, if the path asks for one."""
        if suffix_of(path) != ".npy":
            return False
        write_array(path, values)
        return True


def _chunks(part: str | Array | Rationals) -> list[bytes]:
    if isinstance(part, str):
        return [part.encode()]
    if isinstance(part, Rationals):
        canonical = Rationals.reduced(part.units, part.unit)
        return [str(canonical.unit).encode(), *_chunks(canonical.units)]
    if part.dtype == object:
        return [",".join(map(str, part.ravel().tolist())).encode()]
    return [np.ascontiguousarray(part, "<f8" if part.dtype.kind == "f" else "<i8").tobytes()]
