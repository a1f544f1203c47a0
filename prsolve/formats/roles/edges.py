"""The roles in a table with a row per edge: two ends, a weight, its range, and whether it is held."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.roles import titles as known
from prsolve.formats.roles.summary import account_of
from prsolve.formats.roles.titles import has_word, is_identifier_title, paired, words_of
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table

UNWEIGHTED = "none"
"""In `--columns`, in the weight's place."""
_YES = {"1", "1.0", "true", "yes", "y", "x", "ja", "wahr"}
_NO = {"0", "0.0", "false", "no", "n", "nein", "falsch", ""}
_EDGE_LABELS = (("edge",), ("link",), ("arc",), ("road",), ("segment",))
_NOT_A_VERTEX = known.TIME | known.LATITUDE | known.LONGITUDE | known.MEASURE | {"x", "y", "z", "type"}


@dataclass(frozen=True)
class EdgeRoles:
    ends: Sequence[int]
    weight: int | None
    bounds: Sequence[int]
    held: int | None


def titled_ends(table: Table) -> list[tuple[int, int]]:
    """The pairs of columns that are titled like an edge's ends, the plainest first."""
    titles = table.header or []

    def plain(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [pair for pair in pairs if not has_word(titles[pair[0]], _NOT_A_VERTEX)]

    pairs = plain([pair for tail, head in known.ENDS for pair in paired(titles, tail, head)])
    if not pairs:  # `node1, node2` and `Person A, Person B`, but not the features `f1, f2, f3`
        for first, second, third in ("123", "abc", "012"):
            found = [] if paired(titles, second, third) else paired(titles, first, second)
            nouns = known.ENTITY | known.IDENTIFIER | known.NAME | {"v"}
            pairs += plain(
                [
                    pair
                    for pair in found
                    if has_word(titles[pair[0]], nouns) or not any(map(table.is_numeric, pair))
                ]
            )
    if not pairs:
        clients, sites = (
            [at for at, title in enumerate(titles) if has_word(title, words)]
            for words in (known.CLIENT, known.SITE)
        )
        pairs = (
            plain([(clients[0], sites[0])]) if len(clients) == len(sites) == 1 and clients != sites else []
        )
    return sorted(
        pairs, key=lambda pair: (len(words_of(titles[pair[0]])), not is_identifier_title(titles[pair[0]]))
    )


def with_header(table: Table, header: str | None = None) -> Table:
    """Without a column of numbers, only its words tell a header from an edge."""
    if table.header or header or len(table) < 2 or table.width < 2:
        return table
    headed, first = table.with_first_row_as("header"), table.row(0)
    shapes = {_shape(cell) for column in (0, 1) for cell in headed.sample(column)}
    if any(map(table.is_numeric, range(table.width))) or any(
        set(first) & set(headed.texts(each)) for each in (0, 1)
    ):
        return table
    if titled_ends(headed) and not any(map(str.isdigit, first[0])):
        return headed
    if {_shape(first[0]), _shape(first[1])} <= shapes - {"word"}:
        return table
    if titled_ends(headed):
        return headed
    raise table.ask(
        table.line_numbers[0],
        f"are {first[0]!r} and {first[1]!r} titles, or an edge? No other row names them.",
        ({"header": "yes"}, "if they are titles"),
        ({"header": "no"}, "if they are an edge"),
    )


def _shape(name: str) -> str:
    return "letter" if len(name) == 1 else re.sub(r"\d+", "0", name) if re.search(r"\d", name) else "word"


def edge_roles(table: Table, reading: Reading, *, has_ends: bool = True) -> EdgeRoles:
    """Attributes have no ends. Of theirs, only the titles that say so make a weight."""
    held = next((at for at, title in enumerate(table.heads) if _is_held_title(title)), None)
    bounds = _bounds(table, table.heads)
    if reading.columns:
        *ends, weight = wanted = [*reading.columns, UNWEIGHTED][: 3 if has_ends else len(reading.columns)]
        if has_ends and len(reading.columns) not in (2, 3):
            raise InputError("--columns must name an edge's two ends and, optionally, its weight")
        unweighted = weight == UNWEIGHTED and table.find(weight) is None
        chosen = table.select(ends if has_ends else []), None if unweighted else table.select(wanted[-1:])[0]
        return EdgeRoles(*chosen, [] if chosen[1] in bounds else bounds, held)
    free = [column for column in range(table.width) if column not in (*bounds, held)]
    roles = EdgeRoles(_ends(table, free) if has_ends else [], None, bounds, held)
    return replace(roles, weight=_weight(table, [each for each in free if each not in roles.ends], roles))


def _is_held_title(title: str) -> bool:
    return has_word(title, known.HELD) and set(words_of(title)) <= known.HELD | {"is", "weight"}


def _bounds(table: Table, titles: list[str]) -> list[int]:
    allowed = known.EDGE_WEIGHT | {"bound", "limit", "estimate", "ci"}
    for low, high in known.RANGES:
        for pair in paired(titles, low, high):
            if set(words_of(titles[pair[0]])) <= allowed | {low}:
                return list(pair)
    if (table.find("lo") is None) != (table.find("hi") is None):
        raise table.error(table.header_line, "ranges need both columns, lo and hi")
    return []


def _ends(table: Table, free: list[int]) -> list[int]:
    if pairs := titled_ends(table):
        return list(pairs[0])
    if table.header:
        header = table.header
        free = [
            each for each in free if not has_word(header[each], known.EDGE_WEIGHT | known.NOTE | known.TIME)
        ]
        if len(free) > 2:
            free = [each for each in free if words_of(header[each]) not in _EDGE_LABELS]
        if len(free) > 2:
            free = [
                each for each in free if not (is_identifier_title(header[each]) and _is_distinct(table, each))
            ]
    if len(free) < 2:
        raise table.error(
            table.header_line, "which two columns hold an edge's ends? Name them with --columns"
        )
    if len(free) == 2 or (len(free) == 3 and not table.header and not _is_row_label(table, free)):
        return free[:2]
    # The ends are the two columns that hold the same names.
    cells = {
        column: set(table.texts(column))
        for column in free
        if column in free[:2] or table.header or len(free) > 3
    }
    texts = [column for column in free if not table.is_numeric(column)]
    linked = [
        [one, other]
        for one in texts
        for other in texts
        if one < other and cells.get(one, set()) & cells.get(other, set())
    ]
    if len(linked) == 1:
        return linked[0]
    if (
        not linked
        and not _is_row_label(table, free)
        and (len(free) == 3 or texts[:2] == free[:2] or table.header)
    ):
        return free[:2]
    options = ([*free[start : start + 3]] for start in (0, 1))
    raise table.ask(
        table.header_line or table.line_numbers[0],
        f"which of its {table.width} columns are an edge's ends and its weight?",
        *(
            ({"columns": table.listed(each)}, f"for edges from {' to '.join(table.titles(each[:2]))}")
            for each in options
        ),
    )


def _is_distinct(table: Table, column: int) -> bool:
    return len(set(table.texts(column))) == len(table)


def _is_row_label(table: Table, free: list[int]) -> bool:
    """Whether the first column may merely number the rows, with the ends in the next two."""
    first, second, third = (table.is_numeric(column) for column in free[:3])
    if second != third or (len(free) == 3 and first == second and second and not table.header):
        return False
    shared = set(table.texts(free[0])) & set(table.texts(free[1]))
    if first and second:
        return (
            len(table) > 3
            and _is_distinct(table, free[0])
            and all(map(is_count, table.sample(free[2])))
            and len(free) > 3
        )
    return (
        not shared
        and _is_distinct(table, free[0])
        and bool(set(table.texts(free[1])) & set(table.texts(free[2])))
    )


def _weight(table: Table, free: list[int], roles: EdgeRoles) -> int | None:
    if not table.header:
        candidates = free if len(free) == 1 else [column for column in free if table.is_numeric(column)]
    else:
        header = table.header
        free = [
            each
            for each in free
            if not is_identifier_title(header[each]) and (table.sample(each) or any(table.texts(each)))
        ]
        weights = [each for each in free if has_word(header[each], known.EDGE_WEIGHT)]
        plainest = [
            each for each in weights if words_of(header[each]) in (("weight",), ("weights",), ("bias",))
        ]
        others = [
            each
            for each in free
            if not has_word(header[each], known.NOTE | known.CLASS | known.TIME - {"time"})
        ]
        others += [
            each for each in free if has_word(header[each], frozenset({"time"})) and table.is_numeric(each)
        ]
        measured = [each for each in others if _holds_amounts(table, each)]
        timed = [each for each in measured if has_word(header[each], frozenset({"time"}))]
        titled = [each for each in weights if each in measured or len(words_of(header[each])) == 1]
        candidates = plainest or (sorted({*titled, *timed}) if titled else [] if roles.bounds else measured)
        if candidates and not titled and not plainest and not roles.ends:
            raise _which_weight(table, candidates, roles)
    if len(candidates) > 1 and len({tuple(table.texts(column)) for column in candidates}) > 1:
        raise _which_weight(table, candidates, roles)
    return candidates[0] if candidates else None


def _holds_amounts(table: Table, column: int) -> bool:
    """`(3)` or `1:30` may be meant as a weight, so it is refused rather than passed over."""
    cells = table.sample(column)
    numerals = sum(
        bool(re.fullmatch(r"[^A-Za-z]*\d[^A-Za-z]*", cell)) and not re.search(r"\d[-/]\d", cell)
        for cell in cells
    )
    return (table.is_numeric(column) and any(map(str.isdigit, "".join(cells)))) or 2 * numerals > len(cells)


def _which_weight(table: Table, candidates: list[int], roles: EdgeRoles) -> InputError:
    choices = [
        ({"columns": table.listed([*roles.ends, each])}, f"to weigh by {table.titles([each])[0]}")
        for each in candidates[:5]
    ]
    unweighted = {"columns": table.listed(roles.ends) or UNWEIGHTED}, "to give every edge the weight 1"
    return table.ask(table.header_line, "which column is the weight?", *choices, unweighted)


def graph_of(table: Table, roles: EdgeRoles, names: Names, ends: Array) -> GraphData:
    """Without a weight, a range's lower end is the weight, and without that too, 1."""
    intervals = [table.exact([column], "bound")[:, 0] for column in roles.bounds]
    weight = [] if roles.weight is None else [roles.weight]
    weights = intervals[0] if intervals else Rationals.ones(len(table))
    if weight:
        weights = table.exact(weight, "weight")[:, 0]
    table.check_one_unit([*weight, *roles.bounds])
    held = [] if roles.held is None else [roles.held]
    opening = f"{len(table)} edges" + ("" if weight or intervals else " of weight 1")
    columns = {
        "between": roles.ends,
        "weighted by": weight,
        "ranging between": roles.bounds,
        "held where": held,
    }
    notes: dict[str, Any] = account_of(table, opening, columns)
    if table.header:
        notes["columns"] = table.titles([*roles.ends, *weight, *roles.bounds])
    return GraphData(
        names=names,
        tails=ends[:, 0],
        heads=ends[:, 1],
        weights=weights,
        intervals=(intervals[0], intervals[1]) if intervals else None,
        held=flags(table, held[0]) if held else None,
        fault=table.fault,
        notes=notes,
    )


def flags(table: Table, column: int) -> Array:
    cells = [cell.lower() for cell in table.texts(column)]
    for row, cell in enumerate(cells):
        if cell not in _YES and cell not in _NO:
            raise table.fault(row, f"{table.titles([column])[0]} must be yes or no, not {cell!r}")
    return np.array([cell in _YES for cell in cells], bool)
