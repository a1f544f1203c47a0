"""Symmetric distances that are written only once: triangles, and SciPy's condensed vectors."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from prsolve.core.numbers import Array
from prsolve.formats.text.cells import Grid, split
from prsolve.formats.text.layout import FILLER
from prsolve.formats.text.numerals import is_amount, is_infinite, is_missing
from prsolve.formats.text.rows import trimmed
from prsolve.formats.text.table import Table

_ROUNDING = 1e-6
"""A few units in the last place of single precision, or of seven printed digits."""
_MAX_TESTED = 60


def mirrored(values: Array, rounding: bool) -> tuple[Array, str | None]:
    """A square matrix with its triangle of zeros filled in, and what was done to it, if anything.

    With `rounding`, two directions that differ only by rounding both become the smaller.
    """
    if len(values) < 2 or values.shape[0] != values.shape[1] or not (unequal := values != values.T).any():
        return values, None
    if not np.tril(values, -1).any() or not np.triu(values, 1).any():
        return np.where(values == 0, values.T, values), "one triangle, taken for both directions"
    if rounding and values.dtype.kind != "b":
        there, back = values[unequal].astype(float), values.T[unequal].astype(float)
        if (np.abs(there - back) <= _ROUNDING * np.abs(there)).all():
            return np.minimum(values, values.T), "two directions that differ by rounding taken as equal"
    return values, None


def condensed_size(count: int) -> int | None:
    """The number of points that have this many pairs."""
    size = (1 + math.isqrt(1 + 8 * count)) // 2
    return size if size * (size - 1) == 2 * count and size > 2 else None


def square_of(vector: Array, size: int) -> Array:
    square = np.zeros((size, size), vector.dtype)
    square[np.triu_indices(size, 1)] = vector
    return square + square.T


def is_metric(vector: Array, size: int) -> bool:
    """Whether the first points of a condensed vector keep the triangle inequality, as no other list would."""
    rows, columns = np.triu_indices(tested := min(size, _MAX_TESTED), 1)
    values = vector[rows * size - rows * (rows + 3) // 2 + columns - 1].astype(float)
    if not (values >= 0).all():
        return False
    square = square_of(np.sqrt(values) if size > 9 else values, tested)  # squared distances pass too
    return bool((square[:, None] <= (square[:, :, None] + square[None]) * (1 + 1e-6)).all())


def triangle_in(grid: Grid) -> Table | None:
    """The full matrix, if the rows grow or shrink by one number each. Its first column holds any names."""
    rows = []
    for number, line in enumerate(grid.lines, 1):
        if line.strip(FILLER) and line.lstrip()[0] not in "#%":
            rows.append((number, trimmed(split(line, grid.separator))))
            if len(rows) == 8 and len({_filled(cells) for _, cells in rows[-3:]}) < 3:
                return None
    for start in range(min(5, len(rows) - 2)):
        above = rows[start - 1][1] if start else []
        numbered = bool(above) and not above[0] and grid.separator is not None
        if table := _triangle(grid, rows[start:], above, numbered):
            skipped = dict.fromkeys((number for number, _ in rows[: start - bool(table.header)]), "a title")
            return replace(table, skipped=skipped, decimal_commas=grid.decimal_commas)
    return None


def _filled(cells: Sequence[str]) -> int:
    return sum(not is_missing(cell) or is_infinite(cell) for cell in cells)


def _triangle(
    grid: Grid, rows: list[tuple[int, list[str]]], above: list[str], numbered: bool
) -> Table | None:
    named = numbered or not any(is_amount(cells[0]) or is_missing(cells[0]) for _, cells in rows)
    values = [
        [cell for cell in cells[named:] if not is_missing(cell) or is_infinite(cell)] for _, cells in rows
    ]
    lower = len(values[0]) < len(values[-1])
    values = values if lower else [cells[::-1] for cells in values[::-1]]
    lengths = list(map(len, values))
    if lengths[0] > 1 or lengths != list(range(lengths[0], lengths[0] + len(rows))):
        return None
    if not all(is_amount(cell) or is_infinite(cell) for cell in values[-1] + values[0]):
        return None
    if lengths[0] and not any(cells[-1].strip("0.,") for cells in values):
        values = [cells[:-1] for cells in values]
    names = [cells[0] for _, cells in rows] if named else []
    numbers = [number for number, _ in rows]
    titles = [cell for cell in above if cell]
    if values[0]:  # one point has no row of its own
        values = [[], *values]
        numbers = [numbers[0], *numbers] if lower else [*numbers, numbers[-1]]
        if names and len(titles) < len(rows):
            return None
        names = names and ([titles[-len(rows)], *names] if lower else [*names, titles[-1]])
    size = len(values)
    full = [
        [*values[row], "0", *(values[later][row] for later in range(row + 1, size))] for row in range(size)
    ]
    full = full if lower else [cells[::-1] for cells in full[::-1]]
    if not names and len(titles) == size:
        names = titles
    table = Table([], numbers, grid.error)
    if not names:
        return table.with_cells(full, None)
    return table.with_cells(([name, *cells] for name, cells in zip(names, full)), ["", *names])
