"""The numbers and names in a table's cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from prsolve.core.errors import InputError, one_of
from prsolve.core.names import Names
from prsolve.core.numbers import LARGEST_EXPONENT, Array, Rationals, in_range, magnitude
from prsolve.formats.text.cells import Error
from prsolve.formats.text.numerals import (
    LONGEST_NUMERAL,
    TRUTH,
    check_points,
    exact_numbers,
    is_amount,
    is_count,
    unit_of,
    with_points,
    without_unit,
)
from prsolve.formats.text.rows import WIDE, TextRows
from prsolve.formats.text.spelling import EXACT_NAMES, look_alikes, spelled_alike

_DIGIT_CLASSES = bytes(
    ord("1") if byte in b"123456789" else byte if byte in b"0.+" else 32 for byte in range(256)
)
_NUMERALS = _DIGIT_CLASSES.translate(bytes.maketrans(b"0.", b"11"))
_TINY = re.compile(r"[eE]-\d{3}")


@dataclass(frozen=True)
class Table(TextRows):
    """Columns are parsed on demand, at NumPy's speed when the text is clean."""

    decimal_commas: bool = False
    exact_names: bool = True
    units: dict[int, str] = field(default_factory=dict)
    """The unit or currency of each column that has been parsed and has one."""

    def is_numeric(self, column: int) -> bool:
        """Whether it is meant to hold numbers: most cells do, or all share a unit, or say TRUE or FALSE."""
        cells = self.sample(column)
        units = set(map(unit_of, cells))
        alike = all(cell.lower() in TRUTH for cell in cells) or (len(units) == 1 and None not in units)
        return bool(cells) and (alike or 2 * sum(map(is_amount, cells)) >= len(cells))

    @property
    def is_all_numbers(self) -> bool:
        return self._matrix is not None

    def floats(self, columns: Sequence[int], what: str = "value") -> Array:
        """Finite numbers, a row per row."""
        values = self._plain(columns)
        return self._checked(self._parsed(columns, what)[1] if values is None else values, columns, what)

    def _plain(self, columns: Sequence[int]) -> Array | None:
        """The columns' values, if NumPy reads them as they are written."""
        places = [self.columns[column] for column in columns]
        if self.decimal_commas:
            return None
        if self._matrix is not None:
            return self._matrix if places == list(range(self.width)) else self._matrix[:, places]
        return self._loaded(np.float64, places) if self._is_wide_grid and len(places) > WIDE else None

    def _checked(self, values: Array, columns: Sequence[int], what: str) -> Array:
        if not (usable := in_range(values)).all():
            row, position = np.argwhere(~usable)[0]
            limit = f"is outside 1e-{LARGEST_EXPONENT} to 1e{LARGEST_EXPONENT}"
            cause = limit if np.isfinite(values[row, position]) else "is not a finite number"
            raise self.fault(row, f"the {what} {self.row(row)[columns[position]]!r} {cause}")
        return np.ascontiguousarray(values)

    def exact(self, columns: Sequence[int], what: str = "value") -> Rationals:
        """The numbers exactly as written, a row per row."""
        plain = self._plain(columns)
        values = self._checked(self._parsed(columns, what)[1] if plain is None else plain, columns, what)
        underflown = not values.all() and self.mentions("e-") and any(map(_TINY.search, self.lines))
        if not underflown and self._short(columns, plain is not None):
            # Up to 15 digits survive a float; a 16th does in a whole number below 2^53.
            short = Rationals.of(values)
            if not short.wide and magnitude(short.units) < 10**15 and magnitude(values) < 2**53:
                return short
        texts = self._parsed(columns, what)[0]
        if lost := [at for at in np.flatnonzero(values == 0).tolist() if re.match(r"[^eE]*[1-9]", texts[at])]:
            raise self.fault(lost[0] // len(columns), f"the {what} {texts[lost[0]]!r} is too small")
        if len(longest := max(texts, key=len, default="")) > LONGEST_NUMERAL:
            raise self.fault(texts.index(longest) // len(columns), f"the {what} has too many digits")
        exact = exact_numbers(texts)
        return Rationals(exact.units.reshape(values.shape), exact.unit)

    def indices(self, columns: Sequence[int], first: int, count: int, what: str = "vertex") -> Array:
        """Numbers from `first` to `first + count - 1`, shifted to start at 0."""
        values = self.floats(columns, what) - first
        if (wrong := (values < 0) | (values >= count) | (values != np.floor(values))).any():
            row, position = np.argwhere(wrong)[0]
            cell = self.row(row)[columns[position]]
            raise self.fault(row, f"{what} {cell} is not a whole number from {first} to {first + count - 1}")
        return values.astype(np.int64)

    def names(self, columns: Sequence[int], what: str = "name") -> tuple[Names, Array]:
        """The distinct names in some columns, and each cell's position among them."""
        if (numbers := self._canonical_integers(columns)) is not None:
            if numbers.min() >= 0 and numbers.max() < 4 * numbers.size:
                present = np.bincount(numbers.ravel()) > 0
                return Names(np.flatnonzero(present), from_file=True), (np.cumsum(present) - 1)[numbers]
            distinct, positions = np.unique(numbers, return_inverse=True)
            return Names(distinct, from_file=True), positions.reshape(numbers.shape)
        cells = spelled_alike(list(chain.from_iterable(zip(*map(self.texts, columns)))), len(columns))
        firsts: dict[str, int] = {}
        found = np.fromiter(map(firsts.setdefault, cells, range(len(cells))), np.int64, len(cells))
        if "" in firsts:
            raise self.fault(firsts[""] // len(columns), f"a {what} is empty")
        ordered = list(firsts)
        if not self.exact_names and (twins := look_alikes(ordered)):
            doubt = f"{twins[1]!r} is almost {twins[0]!r}. If they are the same, spell them alike."
            line = self.line_numbers[firsts[twins[1]] // len(columns)]
            raise self.ask(line, doubt, ({"names": EXACT_NAMES}, "if they are different"))
        if all(is_count(name) and str(int(name)) == name for name in ordered):
            ordered.sort(key=int)
            firsts = {name: firsts[name] for name in ordered}
        position = np.empty(len(cells), np.int64)
        position[list(firsts.values())] = np.arange(len(ordered))
        return Names(ordered, from_file=True), position[found].reshape(-1, len(columns))

    def _short(self, columns: Sequence[int], plain: bool) -> bool:
        """Whether no numeral has more than 16 characters."""
        if plain and not any(b"1" * 17 in part.encode().translate(_NUMERALS) for part in self._parts()):
            return True
        if plain and self._matrix is not None:
            return False
        return all(max(map(len, self.texts(column)), default=0) <= 16 for column in columns)

    def _canonical_integers(self, columns: Sequence[int]) -> Array | None:
        if self._matrix is None or any(odd in self._digits for odd in (b" 00", b" 01", b" +")):
            return None
        return self._loaded(np.int64, [self.columns[column] for column in columns])

    def _loaded(self, dtype: type, columns: list[int] | None = None) -> Array | None:
        try:
            return np.loadtxt(
                self.lines, dtype, comments=None, delimiter=self.separator, usecols=columns, ndmin=2
            )
        except ValueError:
            return None

    @cached_property
    def _matrix(self) -> Array | None:
        matrix = self._loaded(np.float64) if self.lines else None
        return matrix if matrix is not None and matrix.shape == (len(self), self.width) else None

    @cached_property
    def _digits(self) -> bytes:
        return " ".join(["", *self.lines]).encode().translate(_DIGIT_CLASSES)

    def _numerals(self, column: int) -> list[str]:
        cells = self.texts(column)
        if re.search(r"[^-+.,\deE' ]", "".join(cells)):
            cells, unit = without_unit(cells, self.fault)
            self.units.update({column: unit} if unit else {})
        return cells

    def check_one_unit(self, columns: Iterable[int]) -> None:
        """For parsed columns whose numbers are compared with each other."""
        found = {self.units[column]: column for column in columns if column in self.units}
        if len(found) > 1:
            (one, first), (other, second), *_ = found.items()
            titles = self.titles([first, second])
            raise self.error(None, f"{titles[0]} is in {one}, but {titles[1]} in {other}; use one unit")

    def _parsed(self, columns: Sequence[int], what: str) -> tuple[list[str], Array]:
        """The columns' numerals by rows, and their values. Together they say what commas and points mean."""
        written = list(chain.from_iterable(zip(*map(self.texts, columns))))
        cells = list(chain.from_iterable(zip(*map(self._numerals, columns))))
        joined = "".join(cells)

        def fault(position: int, cause: str) -> InputError:
            return self.fault(position // len(columns), cause)

        if not joined.isascii() or any(mark in joined for mark in ",' "):
            cells = with_points(cells, self.decimal_commas, fault)
        if self.decimal_commas and "," not in joined:
            check_points(cells, fault)
        try:
            if "_" not in joined:
                return cells, np.array(cells, dtype=np.float64).reshape(-1, len(columns))
        except ValueError:
            pass
        position = next(position for position, cell in enumerate(cells) if not _is_float(cell))
        cell = written[position]
        raise fault(position, f"the {what} {cell!r} is not a number" if cell else f"the {what} is empty")


def _is_float(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return "_" not in cell


def fixed_table(lines: list[str], line_numbers: Sequence[int], error: Error, widths: Sequence[int]) -> Table:
    """Lines separated by white space, inside a format that allows the given numbers of columns."""
    width = len(lines[0].split()) if lines else widths[-1]
    if width not in widths:
        raise error(line_numbers[0], f"expected {one_of(map(str, widths))} values here, not {width}")
    return Table(lines, line_numbers, error, None, range(width))
