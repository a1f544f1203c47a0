"""Held distances and ranges for problems whose weights are all pairs: from columns, `--hold` and `--ranges`."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import cast

import numpy as np

from prsolve.core.data import Input, PairRanges, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals, fraction
from prsolve.core.uncertainty import Exceptions
from prsolve.formats.held import held_pairs
from prsolve.formats.roles.edges import edge_roles
from prsolve.formats.roles.titles import is_opening_title
from prsolve.formats.source import Source

_ROUNDING = Fraction(1, 10**12)


def range_rows(given: Input) -> list[list[str]]:
    """Rows of two names, lo and hi, from a file, a data frame or a list."""
    source = Source(given)
    if not (source.is_file or source.is_from("pandas")):
        rows = [[str(cell) for cell in row] for row in cast(Iterable[Sequence[object]], given)]
        if any(len(row) != 4 for row in rows):
            raise InputError("ranges takes rows of two names, lo and hi")
        return rows
    table = source.records
    ends, bounds = (
        ([0, 1], [2, 3])
        if table.header is None
        else ((roles := edge_roles(table, Reading())).ends, roles.bounds)
    )
    if not bounds or table.width < 4:
        raise source.error(table.header_line, "expected rows of from,to,lo,hi")
    columns = [*map(table.texts, ends), *(table.exact([each], "bound")[:, 0].texts() for each in bounds)]
    return list(map(list, zip(*columns)))


def pair_exceptions(
    reading: Reading,
    listed: PairRanges | None,
    rows: Names,
    columns: Names,
    weights: Callable[[Array], list[Fraction]],
    mirrored: bool,
    with_opening: bool = False,
) -> tuple[Exceptions | None, dict[str, list[list[str]]]]:
    """The exceptions, and the options as a certificate stores them.

    A pair's key is its row times the number of columns, plus its column. One more row holds the opening costs.
    `weights` gives the values of some keys, and if `mirrored`, what holds for a pair holds for its reverse.
    """

    def key(row: str, column: str) -> int:
        opening = with_opening and rows.find(row) is None and is_opening_title(row)
        start = len(rows) if opening else int(rows.positions([row], "the place")[0])
        return start * len(columns) + int(columns.positions([column], "the place")[0])

    resolved = {} if reading.hold is None else {"hold": held_pairs(reading.hold)}
    resolved |= {} if reading.ranges is None else {"ranges": range_rows(reading.ranges)}
    ranges: list[tuple[int, Fraction | None, Fraction | None]] = []
    if listed is not None:
        keys = (listed.pairs @ [len(columns), 1]).tolist()
        ranges += ((at, listed.low.value(row), listed.high.value(row)) for row, at in enumerate(keys))
    ranges += (
        (key(*row[:2]), fraction(row[2], "lo"), fraction(row[3], "hi")) for row in resolved.get("ranges", ())
    )
    ranges += ((key(*pair), None, None) for pair in resolved.get("hold", ()))
    found: dict[int, tuple[Fraction, Fraction]] = {}
    for (at, low, high), weight in zip(ranges, weights(np.array([each[0] for each in ranges], np.int64))):
        row, column = divmod(at, len(columns))
        named = f"{rows[row] if row < len(rows) else 'opening'} - {columns[column]}"
        ends = (weight, weight) if low is None or high is None else (low, high)
        if not (0 <= ends[0] <= weight * (1 + _ROUNDING) and weight * (1 - _ROUNDING) <= ends[1]):
            raise InputError(f"the range of {named} needs 0 ≤ lo ≤ {float(weight):.10g} ≤ hi")
        for each in {at, column * len(columns) + row} if mirrored else {at}:
            if low is not None and found.get(each, ends) != ends:
                raise InputError(f"{named} is given two different ranges")
            found[each] = ends
    if not found:
        return None, resolved
    keys = sorted(found)
    both = Rationals.of_exact(found[each][side] for side in (0, 1) for each in keys)
    return Exceptions(np.array(keys), both[: len(keys)], both[len(keys) :]), resolved
