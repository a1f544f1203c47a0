"""The rows and columns of a table, as text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Literal, Self

from prsolve.core.errors import Choice, InputError, Question, one_of
from prsolve.formats.text.cells import JOINER, Error, question, split
from prsolve.formats.text.numerals import is_count, is_missing

_SAMPLE = 50
WIDE = 50


@dataclass(frozen=True)
class TextRows:
    """The body of a table. Lines are split into cells on demand."""

    lines: list[str]
    line_numbers: Sequence[int]
    error: Error
    separator: str | None = None
    columns: Sequence[int] = ()
    """Where each column stands in a line; a spreadsheet's empty columns are left out."""
    header: list[str] | None = None
    header_line: int | None = None
    counts: list[int] | None = None
    """A row of whole numbers above the body, narrower than it."""
    counts_line: int | None = None
    skipped: Mapping[int, str] = field(default_factory=dict)
    """What each line that is no row of the table was taken for."""

    def __len__(self) -> int:
        return len(self.line_numbers)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def heads(self) -> list[str]:
        """The header, or an empty title for each column."""
        return self.header or [""] * self.width

    def fault(self, row: int, cause: str) -> InputError:
        return self.error(self.line_numbers[row], cause)

    def ask(self, line: int | None, doubt: str, *choices: Choice) -> Question:
        return question(self.error, line, doubt, *choices)

    def rows(self, rows: Sequence[int]) -> Self:
        lines, numbers = [self.lines[row] for row in rows], [self.line_numbers[row] for row in rows]
        return replace(self, lines=lines, line_numbers=numbers)

    def without(self, skipped: Mapping[int, str]) -> Self:
        """Without some lines, given with what each was taken for."""
        if not skipped:
            return self
        kept = self.rows([row for row, line in enumerate(self.line_numbers) if line not in skipped])
        return replace(kept, skipped={**self.skipped, **skipped})

    def with_cells(self, rows: Iterable[Iterable[str]], header: list[str] | None) -> Self:
        """The same lines with other cells."""
        lines = list(map(JOINER.join, rows))
        columns = range(lines[0].count(JOINER) + 1)
        return replace(self, lines=lines, separator=JOINER, columns=columns, header=header)

    def row(self, row: int) -> list[str]:
        cells = split(self.lines[row], self.separator)
        return [cells[column] if column < len(cells) else "" for column in self.columns]

    def with_first_row_as(self, role: Literal["header", "counts"]) -> Self:
        """For a row that only its format can recognise."""
        line = self.line_numbers[0]
        rest = replace(self, lines=self.lines[1:], line_numbers=self.line_numbers[1:])
        if role == "header":
            return replace(rest, header=self.row(0), header_line=line)
        return replace(rest, counts=[int(cell) for cell in self.row(0)], counts_line=line)

    def find(self, *titles: str) -> int | None:
        """The column with the first of these titles that the header has, in any letter case."""
        header = [title.casefold() for title in self.header or ()]
        return next((header.index(title.casefold()) for title in titles if title.casefold() in header), None)

    def select(self, wanted: Iterable[str]) -> list[int]:
        """The columns that an option names, by title or by number from 1."""
        chosen = []
        for title in map(str, wanted):
            column = self.header.index(title) if self.header and title in self.header else self.find(title)
            if column is None:
                if not (is_count(title) and 1 <= int(title) <= self.width):
                    raise self.error(None, f"no column {title!r}: choose {one_of(self.titles())}")
                column = int(title) - 1
            chosen.append(column)
        return chosen

    def titles(self, columns: Iterable[int] | None = None) -> list[str]:
        return [
            self.heads[each] or str(each + 1) for each in (range(self.width) if columns is None else columns)
        ]

    def listed(self, columns: Iterable[int]) -> str:
        """The value of an option that selects these columns."""
        titles = self.titles()
        plain = [titles.count(title) == 1 and "," not in title for title in titles]
        return ",".join(titles[column] if plain[column] else str(column + 1) for column in columns)

    def sample(self, column: int) -> list[str]:
        """Cells from all over the column, without the missing ones."""
        return [cells[column] for cells in self._sample if not is_missing(cells[column])]

    def texts(self, column: int) -> list[str]:
        if column == 0 and self._is_wide_grid:
            return [line.partition(self.separator or "")[0].strip() for line in self.lines]
        return list(self._cells[self.columns[column]]) if self.lines else []

    def mentions(self, *words: str) -> bool:
        """Whether the body holds one of these words in any letter case."""
        return any(word in part for part in map(str.lower, self._parts()) for word in words)

    def _parts(self) -> Iterator[str]:
        step = max(1, 10**5 // (self.width or 1))
        return (" ".join(self.lines[start : start + step]) for start in range(0, len(self.lines), step))

    @cached_property
    def _sample(self) -> list[list[str]]:
        rows = max(5, _SAMPLE // (1 + self.width // 100))
        return [self.row(row) for row in range(0, len(self), max(1, len(self) // rows))]

    @cached_property
    def _is_wide_grid(self) -> bool:
        """Whether there are many columns, and every line has exactly these."""
        if self.width <= WIDE or self.separator is None or list(self.columns) != list(range(self.width)):
            return False
        return set(map(str.count, self.lines, repeat(self.separator))) == {self.width - 1}

    @cached_property
    def _cells(self) -> list[Sequence[str]]:
        span = max(self.columns) + 1
        flat = self._split_at_once(span) or self._split_by_rows(span)
        columns: list[Sequence[str]] = [flat[column::span] for column in range(span)]
        for column in set(range(span)) - set(self.columns):
            if stray := next(filter(None, columns[column]), None):
                raise self.fault(
                    columns[column].index(stray), f"{stray!r} stands in an otherwise empty column"
                )
        return columns

    def _split_at_once(self, span: int) -> list[str] | None:
        text = (self.separator or " ").join(self.lines)
        if self.separator is None:
            return text.split() if set(map(len, map(str.split, self.lines))) == {span} else None
        if set(map(str.count, self.lines, repeat(self.separator))) != {span - 1}:
            return None
        return list(map(str.strip, text.split(self.separator)))

    def _split_by_rows(self, span: int) -> list[str]:
        flat: list[str] = []
        for row, line in enumerate(self.lines):
            cells = split(line, self.separator)
            if self.separator == "\t" and len(cells) != span == len(line.split()):
                cells = line.split()
            if len(cells) != span:
                if any(cells[span:]) or (len(cells) < span and self.separator is None):
                    raise self.fault(
                        row, f"this row has {len(trimmed(cells))} values, but others have {span}"
                    )
                cells = (cells + [""] * span)[:span]
            flat += cells
        return flat


def trimmed(cells: list[str]) -> list[str]:
    return cells[: max((position + 1 for position, cell in enumerate(cells) if cell), default=0)]
