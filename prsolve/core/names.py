"""The user's names for vertices, cities and points."""

import math
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array


class Names:
    """Names by position. Numbered names stay a range or an array until someone asks for them."""

    def __init__(self, values: Sequence[Hashable] | Array, *, from_file: bool = False) -> None:
        self._values = values
        self._from_file = from_file

    @classmethod
    def numbered(cls, count: int, first: int = 1) -> "Names":
        """As files number their rows."""
        return Names(range(first, first + count), from_file=True)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, position: int) -> Hashable:
        return self.at(np.array([position]))[0]

    def at(self, positions: Array) -> list[Any]:
        """Text for names from a file, and the user's own objects otherwise."""
        values = self._values
        if isinstance(values, range):
            chosen = (positions + values.start).tolist()
        elif isinstance(values, np.ndarray):
            chosen = values[positions].tolist()
        else:
            chosen = [values[position] for position in positions.tolist()]
        return list(map(str, chosen)) if self._from_file else chosen

    def all(self) -> list[Any]:
        return self.at(np.arange(len(self)))

    def texts(self) -> list[str]:
        return list(map(str, self.all()))

    def spelled(self) -> str:
        """All the names as one text, for hashing."""
        return "\n".join(self.texts())

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.texts(), range(len(self))))

    @cached_property
    def _rising(self) -> Any:
        """The names if they are rising whole numbers, which are found without a dictionary."""
        values = self._values
        if (
            isinstance(values, np.ndarray)
            and values.dtype.kind == "i"
            and (np.diff(values, prepend=-1) > 0).all()
        ):
            return values
        return values if isinstance(values, range) else None

    def find(self, name: object) -> int | None:
        """The position of a name, given as itself or as its text."""
        text = str(name)
        if self._rising is not None:
            canonical = text.isascii() and text.isdigit() and len(text) < 19 and str(int(text)) == text
            values, number = self._rising, int(text) if canonical else -1
            position = (
                number - values.start if isinstance(values, range) else int(values.searchsorted(number))
            )
            return position if 0 <= position < len(values) and values[position] == number else None
        spellings = (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))
        return next((self._positions[each] for each in spellings if each in self._positions), None)

    def positions(self, names: Iterable[object], what: str) -> Array:
        """The position of each name; `what` is how an error calls an unknown one."""
        found = []
        for name in names:
            if (position := self.find(name)) is None:
                raise InputError(f"{what} {str(name)!r} is not in the instance")
            found.append(position)
        return np.array(found, np.int64)


class GridNames(Names):
    """Pixels and voxels, named by their indices: `row,column`."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__(range(math.prod(shape)))
        self.shape = shape

    def at(self, positions: Array) -> list[Any]:
        indices = (axis.tolist() for axis in np.unravel_index(positions, self.shape))
        return list(map(",".join(["{}"] * len(self.shape)).format, *indices))

    def spelled(self) -> str:
        return "grid " + " ".join(map(str, self.shape))

    def find(self, name: object) -> int | None:
        return self._positions.get(str(name))
