"""Columns of Python values, as data frames and NetworkX hold them, behind the interface of a table."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals, fraction
from prsolve.formats.text.cells import Error
from prsolve.formats.text.table import Table


@dataclass(frozen=True)
class ValueTable(Table):
    """Numbers are taken as they are. Text in them is parsed as in a file."""

    values: Sequence[Array] = ()

    def row(self, row: int) -> list[str]:
        return [_as_text(column[row]) for column in self.values]

    def texts(self, column: int) -> list[str]:
        return list(map(_as_text, self.values[column].tolist()))

    @property
    def is_all_numbers(self) -> bool:
        return all(column.dtype.kind in "biuf" for column in self.values)

    def floats(self, columns: Sequence[int], what: str = "value") -> Array:
        values = np.empty((len(self), len(columns)))
        for at, column in enumerate(columns):
            numeric = self.values[column].dtype.kind in "biuf"
            values[:, at] = self.values[column] if numeric else self._parsed([column], what)[1][:, 0]
        return self._checked(values, columns, what)

    def exact(self, columns: Sequence[int], what: str = "value") -> Rationals:
        (column,) = columns
        values = self.values[column].tolist()
        if any(isinstance(value, str) and "/" not in value for value in values):
            return self.with_cells(zip(self.texts(column)), None).exact([0], what)
        return exact_values(values, self.fault, what)[:, None]

    def with_cells(self, rows: Iterable[Iterable[str]], header: list[str] | None) -> Table:  # type: ignore[override]
        return Table([], self.line_numbers, self.error).with_cells(rows, header)


def value_table(titles: Sequence[object], columns: Sequence[Array], size: int, error: Error) -> ValueTable:
    """`error` is given a row's position in place of a line."""
    header = list(map(str, titles))
    return ValueTable([], range(size), error, columns=range(len(header)), header=header, values=columns)


def _as_text(value: object) -> str:
    text = str(value).strip()
    return "" if text in ("None", "nan", "<NA>", "NaT") and not isinstance(value, str) else text


def exact_values(
    values: list[Any], fault: Callable[[int, str], InputError], what: str = "weight"
) -> Rationals:
    array = np.array(values, dtype=object)
    if set(map(type, values)) <= {int, float, np.float64, np.int64} and all(
        abs(each) < 2**53 for each in values
    ):
        array = array.astype(np.float64)
    try:
        return Rationals.of(array)
    except InputError as error:
        for row, value in enumerate(values):
            try:
                fraction(value, f"the {what}")
            except InputError as cause:
                raise fault(row, str(cause)) from None
        raise error
