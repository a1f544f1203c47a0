"""The cells of a text, a workbook or a data frame."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from prsolve.core.errors import Choice, InputError, Question, one_of

Error = Callable[[int | None, str], InputError]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JOINER = "\x01"
"""Separates cells that a library has split, and that may hold any other character."""

_SAMPLE_ROWS, _SAMPLE_WIDTH = 20, 400
_BLANKS_BETWEEN_NUMERALS = re.compile(r"\s*((\d+,)?[-+.\deE]+\s+)+(\d+,)?[-+.\deE]+\s*")
_GROUPED_BY_BLANKS = re.compile(r"(^|\t)-?\d{1,3}( \d{3})+([.,]\d+)?(\t|$)")


@dataclass(frozen=True)
class Grid:
    """Rows stay joined, a line each, so that NumPy can parse millions of them at once."""

    lines: list[str]
    separator: str | None
    """None separates at white space."""
    error: Error
    decimal_commas: bool = False
    """Whether the file comes from where decimal commas are the custom."""
    sheet: str | None = None


def split(line: str, separator: str | None) -> list[str]:
    return line.split() if separator is None else [cell.strip() for cell in line.split(separator)]


def quoted_cells(line: str, separator: str | None) -> list[str]:
    """For a lone line, in which a cell may be quoted."""
    cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def question(error: Error, line: int | None, doubt: str, *choices: Choice) -> Question:
    return Question(str(error(line, doubt)), *choices)


def grid_of_rows(rows: Iterable[Iterable[str]], error: Error) -> Grid:
    return Grid(list(map(JOINER.join, rows)), JOINER, error)


def grid_of_frame(frame: Any, error: Error) -> Grid:
    """An index counts as columns if it has a name."""
    text = frame.to_csv(index=any(frame.index.names), quoting=csv.QUOTE_ALL)
    return grid_of_rows(csv.reader(io.StringIO(text)), error)


def grid_of_workbook(content: bytes, sheet: str | None, error: Error) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
        loaded = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        sheets = {name: each.to_python(skip_empty_area=False) for name, each in loaded.items()}
    except CalamineError as cause:
        raise error(None, f"not a readable workbook ({cause})") from None
    if not sheets:
        raise error(None, f"it has no sheet {sheet!r}: choose {one_of(book.sheet_names or ['none'])}")
    filled = {name: rows for name, rows in sheets.items() if rows}
    filled = {name: rows for name, rows in filled.items() if not _holds_only_notes(rows)} or filled
    if len(filled) > 1:
        choices = (({"sheet": name}, f"({len(rows)} rows)") for name, rows in filled.items())
        raise question(error, None, "which sheet holds the input?", *choices)
    grid = grid_of_rows((map(_as_text, row) for rows in filled.values() for row in rows), error)
    return replace(grid, sheet="".join(filled))


def _holds_only_notes(rows: list[list[Any]]) -> bool:
    words = all(isinstance(cell, str) for row in rows for cell in row)
    return words and all(sum(map(bool, row)) < 2 for row in rows)


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def grid_of_text(lines: list[str], error: Error) -> Grid:
    separator = _separator(lines)
    if '"' in "".join(lines):
        return Grid(_unquoted(lines, separator, error), JOINER, error, separator == ";")
    return Grid(lines, separator, error, separator == ";")


def _separator(lines: list[str]) -> str | None:
    spread = lines[:_SAMPLE_ROWS] + lines[_SAMPLE_ROWS :: max(1, len(lines) // _SAMPLE_ROWS)]
    filled = [line[:_SAMPLE_WIDTH] for line in spread if line.strip()]
    sample = [line for line in filled if line[0] not in "#%"] or filled
    # Between numerals alone, a comma is decimal and a tab merely aligns.
    numerals = [line for line in sample if _BLANKS_BETWEEN_NUMERALS.fullmatch(line)]
    tabs_matter = any("\t" in line and _GROUPED_BY_BLANKS.search(line) for line in numerals) or (
        len({line.count("\t") for line in sample}) == 1
        and "\t" in sample[0].strip()
        and not any(re.search(r"\d +[-\d]", line) for line in numerals)
    )
    if 2 * len(numerals) > len(sample) and not tabs_matter or not sample:
        return None
    marks = {re.sub(r"""[^,;\t| "']""", "", line) for line in sample}
    if len(marks) == 1 and re.fullmatch(r",+|;+|\t+", mark := marks.pop()):
        return mark[0]  # importing the sniffer takes longer than a small solve
    from clevercsv import Sniffer

    dialect = Sniffer().sniff("\n".join(sample), delimiters=list(",;\t| "))
    return (dialect.delimiter or "").strip(" ") or None if dialect else None


def _unquoted(lines: list[str], separator: str | None, error: Error) -> list[str]:
    """A quoted cell may run over several lines; those it has swallowed stay as empty ones."""
    delimiter = separator or " "
    padding = re.compile(rf'" +(?={re.escape(delimiter)}|$)')

    def tidied(line: str) -> str:
        line = line if separator else line.replace("\t", " ").strip()
        return (line.replace('"', "") if line.startswith(("# ", "% ")) else padding.sub('"', line)) + "\n"

    rows = [""] * len(lines)
    reader = csv.reader(map(tidied, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 0
    try:
        for cells in reader:
            rows[start], start = JOINER.join(cells), reader.line_num
    except csv.Error as cause:
        raise error(start + 1, f"a quotation mark is not closed where its cell ends ({cause})") from None
    return rows
