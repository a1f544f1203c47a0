"""Finding the table in a grid: the comments, titles, header, counts and notes around its rows."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress, count, repeat

from prsolve.formats.roles.titles import is_known_title
from prsolve.formats.text.cells import JOINER, Grid, question, split
from prsolve.formats.text.numerals import is_amount, is_count, is_missing, is_unit
from prsolve.formats.text.rows import trimmed
from prsolve.formats.text.table import Table

_SAMPLE = 200
_LONGEST_PREAMBLE = 30
FILLER = " \t,;|`\x1a\u00a0" + JOINER


@dataclass(frozen=True)
class _Shape:
    """What most rows look like."""

    width: int
    numeric: list[int]

    @classmethod
    def of(cls, rows: list[list[str]]) -> "_Shape":
        width = max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1])[0]
        columns = zip(*(row for row in rows if len(row) == width))
        return cls(width, [at for at, cells in enumerate(columns) if _mostly_amounts(cells)])

    def amounts(self, cells: list[str]) -> list[bool]:
        return [is_amount(cells[column]) for column in self.numeric if column < len(cells)]


def _mostly_amounts(cells: tuple[str, ...]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_amount, present)) >= len(present) > 0


def table_in(grid: Grid, header: str | None = None) -> Table:
    """`header` is `yes` or `no` if the user has said whether the first full row holds titles."""
    numbers = list(compress(count(1), map(str.strip, grid.lines, repeat(FILLER))))
    marked = {number for number in numbers if grid.lines[number - 1].lstrip()[0] in "#%"}
    unmarked = [number for number in numbers if number not in marked] if marked else numbers
    if not numbers:
        raise grid.error(None, "it holds no data")

    def cells_at(number: int) -> list[str]:
        return trimmed(split(grid.lines[number - 1], grid.separator))

    plain = unmarked if len(unmarked) > 1 else numbers
    sampled = plain[:: -max(1, len(plain) // max(3, _SAMPLE // (1 + len(cells_at(plain[-1])) // 20)))]
    rows = list(map(cells_at, sampled))
    shape = _Shape.of(rows)
    comments = {number for number in marked if _is_comment(cells_at(number), shape, grid.separator)}
    numbers = [number for number in numbers if number not in comments] if comments else numbers
    if not numbers:
        raise grid.error(None, "it holds no data")
    if len(numbers) == 1 and header != "no" and sum(map(is_known_title, rows[0])) > 1 and not shape.numeric:
        raise grid.error(numbers[0], "there is a header, but no row below it")
    lines = [grid.lines[number - 1] for number in numbers]
    table = Table(lines, numbers, grid.error, grid.separator, decimal_commas=grid.decimal_commas)
    table = _without_footnotes(_without_preamble(table, shape, header), shape)
    if table.header is None and header != "no" and (above := table.line_numbers[0] - 1) in comments:
        titles = trimmed(split(grid.lines[above - 1].lstrip("#% \t" + JOINER), grid.separator))
        if len(titles) == shape.width and sum(map(is_known_title, titles)) > 1:
            table, comments = replace(table, header=titles, header_line=above), comments - {above}
    table = replace(table, skipped={**table.skipped, **dict.fromkeys(comments, "a comment")})
    body = [row for number, row in zip(sampled, rows) if number not in table.skipped]
    titles = table.header or []
    span = max(shape.width, *map(len, (titles, *(body if grid.separator else ()))))
    columns = [each for each in range(span) if any(any(row[each : each + 1]) for row in (*body, titles))]
    padded = titles + [""] * span
    return replace(table, columns=columns, header=[padded[column] for column in columns] if titles else None)


def _is_comment(cells: list[str], shape: _Shape, separator: str | None) -> bool:
    """`#1 Depot,0,0` is a row and `#source,target` a header, but `# 3 towns` and `#1,2,3` are comments."""
    if len(cells) < max(2, shape.width) or not cells[0][1:2].isalnum():
        return True
    amounts = shape.amounts(cells)
    if amounts and not any(amounts):
        return separator is None and not all(map(is_known_title, cells))
    if 0 in shape.numeric and is_amount(cells[0][1:]):
        return True
    aligned = len(cells) == shape.width and (any(amounts) or cells[1].startswith(cells[0][0]))
    return separator is None and not aligned


def _without_preamble(table: Table, shape: _Shape, header: str | None) -> Table:
    skipped: dict[int, str] = {}
    first = 0
    for line, number in zip(table.lines[: min(len(table) - 1, _LONGEST_PREAMBLE)], table.line_numbers):
        cells = trimmed(written := split(line, table.separator))
        if table.separator is None and len(spaced := re.split(r"\s{2,}|\t", line.strip())) == shape.width:
            cells = written = spaced  # aligned titles may hold single spaces
        kind = _kind_of(cells, shape, table.separator)
        if header and table.header is None and kind in ("header", "data"):
            kind = "header" if header == "yes" else "data"
        if kind == "counts" and not table.counts and not table.header:
            table = replace(table, counts=[int(cell) for cell in cells if cell], counts_line=number)
        elif table.header and not any(shape.amounts(cells)) and _holds_units(cells):
            skipped[number] = "units"
        elif kind == "header" and (table.header is None or _is_better_header(table, cells, number, header)):
            skipped.update({table.header_line: "a title"} if table.header_line else {})
            # R writes no title over its row names.
            shifted = len(written) == shape.width - 1 and shape.width - 1 in shape.numeric
            shifted = shifted and (0 not in shape.numeric or _counts_from_one(table, first + 1))
            table = replace(table, header=[""] * shifted + cells, header_line=number)
        elif kind == "title" and not table.header:
            skipped[number] = "a title"
        else:
            break
        first += 1
    if table.header_line and (again := table.lines[table.line_numbers.index(table.header_line)]):
        if again in table.lines[first:]:
            rest = zip(table.line_numbers[first:], table.lines[first:])
            repeats = {number: "the header again" for number, line in rest if line == again}
            table = table.without(repeats)
    rows = replace(table, lines=table.lines[first:], line_numbers=table.line_numbers[first:])
    return replace(rows, skipped={**skipped, **table.skipped})


def _counts_from_one(table: Table, row: int) -> bool:
    return all(split(line, table.separator)[0] == str(at) for at, line in enumerate(table.lines[row:][:9], 1))


def _holds_units(cells: list[str]) -> bool:
    return all(cell in ("", "-") or cell[0] in "([" or is_unit(cell) for cell in cells)


def _is_better_header(table: Table, cells: list[str], line: int, header: str | None) -> bool:
    """Of two rows of words, one is the header; the other is a title above it, or a faulty row below."""
    old, new = (sum(map(is_known_title, filter(None, row))) for row in (table.header or [], cells))
    full = [len(list(filter(None, row))) for row in (table.header or [], cells)]
    if not header and old == new and full[0] == full[1] and len(set(cells)) == len(cells):
        doubt = f"this row holds words where the others hold numbers, as line {table.header_line} does."
        raise question(table.error, line, f"{doubt} Delete whichever of the two is not the header.")
    return not header and (new, full[1]) > (old, full[0])


def _kind_of(cells: list[str], shape: _Shape, separator: str | None) -> str:
    """`counts`, `title`, `header` or `data`, for a row above the first that is known to be data."""
    filled = [cell for cell in cells if cell]
    amounts = shape.amounts(cells)
    values = [cells[column] for column in shape.numeric[: len(amounts)]]
    words = [cell for cell, amount in zip(values, amounts) if not amount and not is_missing(cell)]
    if len(cells) < shape.width and all(map(is_count, filled)):
        return "counts"
    if len(filled) == 1 < shape.width and not any(amounts) and not cells[0] == "" == cells[-1]:
        return "header" if words and cells[0] == "" and shape.width == 2 else "title"
    if len(cells) < shape.width:
        if any(amounts):
            return "data"
        titled = len(cells) == shape.width - 1 and sum(map(is_known_title, cells)) > 1
        if titled or len(cells) == shape.width - 1 and words and len(shape.numeric) > 1:
            return "header"
        return "title" if len(shape.numeric) > 1 or len(cells) < shape.width - 1 else "data"
    if len(cells) > shape.width and separator is None:
        return "title" if sum(map(is_amount, filled)) < max(len(shape.numeric), 1) or words else "data"
    if words and (not any(amounts) or any(map(is_known_title, words))):
        return "header"
    unnamed_index = not cells[0] and 0 in shape.numeric and not any(amounts)
    return "header" if unnamed_index else "data"


def _without_footnotes(table: Table, shape: _Shape) -> Table:
    """A lone name may be a row whose numbers are missing, so a note must stand apart or read like one."""
    numbers, notes = table.line_numbers, {}
    contiguous = len(table) < 4 or numbers[2] - numbers[0] == 2
    for row in range(len(table) - 1, max(0, len(table) - _LONGEST_PREAMBLE), -1):
        cells = trimmed(split(table.lines[row], table.separator))
        lone = sum(map(bool, cells)) == 1 < shape.width
        labelled = re.match(r"(?i)\*|©|(sources?|notes?|quelle|stand)\b ?:", cells[0] if cells else "")
        amounts = shape.amounts(cells)
        wordy = not any(amounts) if shape.numeric else len(cells) != shape.width
        if not (labelled and not (amounts and all(amounts) and table.separator) or wordy):
            break
        notes[numbers[row]] = "a note"
        apart = contiguous and numbers[row] - numbers[row - 1] > 1
        if (
            apart
            and (lone or len(cells) != shape.width)
            or labelled
            or lone
            and re.search(r":|(\S+ ){4}", cells[0])
        ):
            table, notes = table.without(notes), {}
    return table
