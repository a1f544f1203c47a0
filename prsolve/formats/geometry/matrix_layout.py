"""Where the names and the entries of a matrix stand in a table."""

import re
from dataclasses import dataclass, replace

import numpy as np

from prsolve.core.data import Reading
from prsolve.core.numbers import Array
from prsolve.formats.geometry.shapes import triangle_in
from prsolve.formats.roles import titles as known
from prsolve.formats.roles.edges import UNWEIGHTED
from prsolve.formats.roles.titles import has_word, is_identifier_title, is_opening_title, words_of
from prsolve.formats.source import Source
from prsolve.formats.text.numerals import is_infinite, is_number
from prsolve.formats.text.table import Table
from prsolve.formats.text.totals import is_totals_label


@dataclass(frozen=True)
class Layout:
    table: Table
    name: int | None
    entries: list[int]
    titled_alike: bool = False
    """Whether the rows and the columns have the same names. The entries are then in the rows' order."""
    triangle: bool = False
    weight: int | None = None

    @property
    def is_square(self) -> bool:
        return len(self.table) == len(self.entries)


def layout_of(source: Source) -> Layout:
    if triangle := triangle_in(source.grid):
        named = triangle.header is not None
        return Layout(
            triangle, 0 if named else None, list(range(named, triangle.width)), named, triangle=True
        )
    table = _with_header(source.records, source.reading.header)
    if table.header and (weight := _weight_in(table, source.reading)) is not None:
        kept = [column for column in range(table.width) if column != weight]
        found = _layout(
            replace(
                table, columns=[table.columns[at] for at in kept], header=[table.header[at] for at in kept]
            )
        )
        name = found.name if found.name is None else kept[found.name]
        entries = [kept[each] for each in found.entries]
        return Layout(table, name, entries, found.titled_alike, weight=weight)
    return _layout(table)


def _weight_in(table: Table, reading: Reading) -> int | None:
    if isinstance(reading.weights, str) and reading.weights != UNWEIGHTED:
        return table.select([reading.weights])[0]
    return next(
        (at for at, title in enumerate(table.titles()) if at and set(words_of(title)) <= known.POINT_WEIGHT),
        None,
    )


def _layout(table: Table) -> Layout:
    if aligned := _aligned(table):
        return aligned
    ends = [table.row(row)[0] for row in (0, -1)]
    corner = table.header[0] if table.header else None
    titled = corner is not None and (is_identifier_title(corner) or table.titles()[1:2] == ends[:1])
    titled = titled or (corner is not None and set(words_of(corner)) <= known.NAME | known.CLIENT)
    named = titled or is_opening_title(ends[0]) or not is_number(ends[1])
    entries = [each for each in range(named, table.width) if not _is_aside(table, each)]
    return Layout(table, 0 if named else None, entries)


def _is_aside(table: Table, column: int) -> bool:
    title = table.heads[column]
    return is_totals_label(title) or (has_word(title, known.NOTE) and not table.is_numeric(column))


def _with_header(table: Table, header: str | None) -> Table:
    """Titles that are numbers, or that stand over a column of names, look like a row."""
    if table.header or header or len(table) < 2 or table.width < 2:
        return table
    first = table.row(0)
    crossed = len(table) == table.width and not is_number(first[0]) and first[1:] == table.texts(0)[1:]
    numbered = first in [list(map(str, range(start, start + table.width))) for start in (0, 1)]
    return (
        table.with_first_row_as("header")
        if crossed or (numbered and len(table) == table.width + 1 > 4)
        else table
    )


def _aligned(table: Table) -> Layout | None:
    """If one column holds the titles of the others, and no column of measurements is left over."""
    if table.header is None or not 1 < len(table) < table.width:
        return None
    for fold in (str, str.casefold):
        titles = {fold(title): column for column, title in enumerate(table.header)}
        for named, cell in enumerate(table.row(0)):
            if titles.get(fold(cell), named) == named:
                continue
            order = [titles.get(fold(name), named) for name in table.texts(named)]
            others = set(range(table.width)) - {named, *order}
            if len({named, *order}) == len(table) + 1 and not any(
                _is_measure(table, each) for each in others
            ):
                return Layout(table, named, order, titled_alike=True)
    return None


def _is_measure(table: Table, column: int) -> bool:
    label = is_identifier_title(table.heads[column])
    return table.is_numeric(column) and not label and not _is_aside(table, column)


def with_zero_diagonal(layout: Layout) -> Layout:
    """A diagonal of dashes, blanks or infinities means zeros."""
    table = layout.table
    if (
        not layout.is_square
        or (layout.name is not None and table.header and not layout.titled_alike)
        or any(map(str.isdigit, table.row(0)[layout.entries[0]]))
    ):
        return layout
    rows = [table.row(row) for row in range(len(table))]
    diagonal = [cells[column] for cells, column in zip(rows, layout.entries)]
    if is_infinite(diagonal[0]) and re.search("[1-9]", "".join(diagonal)):  # costs, and a forbidden pair
        return layout
    for cells, column in zip(rows, layout.entries):
        cells[column] = "0"
    return replace(layout, table=table.with_cells(rows, table.header))


def without_infinities(layout: Layout) -> tuple[Layout, Array | None]:
    """With zeros in their place, and where they were."""
    table = layout.table
    if not table.mentions("inf", "∞"):
        return layout, None
    cells = np.array([table.row(row) for row in range(len(table))], object)
    infinite = np.frompyfunc(is_infinite, 1, 1)(cells[:, layout.entries]).astype(bool)
    cells[:, layout.entries] = np.where(infinite, "0", cells[:, layout.entries])
    return replace(
        layout, table=table.with_cells(cells.tolist(), table.header)
    ), infinite if infinite.any() else None


def may_hold_sites(layout: Layout) -> bool:
    """Whether the titles read as the names of places, and not of the rows' properties."""
    table = layout.table
    if layout.name is None or not table.header or len(layout.entries) < 2:
        return False
    corner, titles = table.header[layout.name], table.titles(layout.entries)
    if any(has_word(title, known.SITE) for title in titles):
        return sum(has_word(title, known.SITE) for title in titles) > 1
    properties = known.MEASURE | known.LATITUDE | known.LONGITUDE | {"x", "y", "f", "v", "easting"}
    if any(has_word(title, properties) for title in titles) or not all(map(table.is_numeric, layout.entries)):
        return False
    proper = not corner[:1].isupper() and all(title[:1].isupper() for title in titles)
    return proper or has_word(corner, known.CLIENT | {"from", "origin"})
