"""Rows and columns of text, as programs and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from prsolve.core.errors import InputError, one_of
from prsolve.core.names import Names
from prsolve.core.numbers import LARGEST_EXPONENT, Array, Rationals, in_range
from prsolve.formats.numerals import NOT_FINITE, is_count, is_number, with_points

Error = Callable[[int | None, str], InputError]

_SAMPLE = 200
_FILLER = ' \t,;|"\x1a\u00a0'
_DIGIT_CLASSES = bytes(
    ord("1") if byte in b"123456789" else byte if byte in b"0.+" else 32 for byte in range(256)
)


def split_cells(line: str, separator: str | None) -> list[str]:
    """None separates at white space."""
    if '"' not in line:
        return line.split() if separator is None else [cell.strip() for cell in line.split(separator)]
    text = line if separator else line.replace("\t", " ").strip()
    try:
        return [
            cell.strip()
            for cell in next(csv.reader([text], delimiter=separator or " ", skipinitialspace=True))
        ]
    except csv.Error:
        return [line]


@dataclass(frozen=True)
class Table:
    """The body of a table. Columns are parsed on demand, at NumPy's speed when the text is clean."""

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
    skipped: list[str] = field(default_factory=list)
    """Titles above the header."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    def fault(self, row: int, cause: str) -> InputError:
        return self.error(self.line_numbers[row], cause)

    def row(self, row: int) -> list[str]:
        cells = split_cells(self.lines[row], self.separator)
        return [cells[column] if column < len(cells) else "" for column in self.columns]

    def with_first_row_as(self, role: str) -> "Table":
        """For a `header` or `counts` row that only its format can recognise."""
        cells = self.row(0) if role == "header" else [int(cell) for cell in self.row(0)]
        moved = {role: cells, f"{role}_line": self.line_numbers[0]}
        return replace(self, lines=self.lines[1:], line_numbers=self.line_numbers[1:], **moved)  # type: ignore[arg-type]

    def find(self, *titles: str) -> int | None:
        """The column with the first of these titles that the header has, in any letter case."""
        header = [title.casefold() for title in self.header or ()]
        return next((header.index(title.casefold()) for title in titles if title.casefold() in header), None)

    def select(self, wanted: Iterable[str]) -> list[int]:
        """The columns that `--columns` names, by title or by number from 1."""
        chosen = []
        for title in map(str, wanted):
            if (column := self.find(title)) is None:
                if not (is_count(title) and 1 <= int(title) <= self.width):
                    raise self.error(None, f"no column {title!r}: choose {one_of(self.titles())}")
                column = int(title) - 1
            chosen.append(column)
        return chosen

    def titles(self, columns: Iterable[int] | None = None) -> list[str]:
        header = self.header or [""] * self.width
        return [header[each] or str(each + 1) for each in (range(self.width) if columns is None else columns)]

    def is_numeric(self, column: int) -> bool:
        """Whether most of a sample of the column is numbers."""
        cells = [self.row(row)[column] for row in range(0, len(self), max(1, len(self) // 50))]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def texts(self, column: int) -> list[str]:
        return list(self._cells[self.columns[column]]) if self.lines else []

    def floats(self, columns: Sequence[int], what: str = "value") -> Array:
        """Finite numbers, a row per row."""
        if self._matrix is not None:
            values = self._matrix[:, [self.columns[column] for column in columns]]
        else:
            values = np.column_stack([self._parsed(column, what)[1] for column in columns])
        if not (usable := in_range(values)).all():
            row, position = np.argwhere(~usable)[0]
            limit = f"is outside 1e-{LARGEST_EXPONENT} to 1e{LARGEST_EXPONENT}"
            cause = limit if np.isfinite(values[row, position]) else "is not a finite number"
            raise self.fault(row, f"the {what} {self.row(row)[columns[position]]!r} {cause}")
        return np.ascontiguousarray(values)

    def exact(self, columns: Sequence[int], what: str = "value") -> Rationals:
        """The numbers exactly as written, a row per row."""
        values = self.floats(columns, what)
        if self._matrix is not None and b"1" * 17 not in self._digits.translate(
            bytes.maketrans(b"0.", b"11")
        ):
            # Up to 15 digits survive a float; a 16th does in a whole number below 2^53.
            short = Rationals.of(values)
            if (
                not short.wide
                and np.abs(short.units).max(initial=0) < 10**15
                and np.abs(values).max() < 2**53
            ):
                return short
        texts = zip(*(self._parsed(column, what)[0] for column in columns))
        numbers = [Decimal(text) for row in texts for text in row]
        for position, number in enumerate(numbers):
            if number and (number.adjusted() < -LARGEST_EXPONENT or len(str(number)) > 1000):
                raise self.fault(position // len(columns), f"the {what} is too small or has too many digits")
        exact = Rationals.of_exact(number or 0 for number in numbers)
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
        cells = [cell for row in zip(*map(self.texts, columns)) for cell in row]
        ordered = list(dict.fromkeys(cells))
        if "" in ordered:
            raise self.fault(cells.index("") // len(columns), f"a {what} is empty")
        if all(is_count(name) and str(int(name)) == name for name in ordered):
            ordered.sort(key=int)
        position = dict(zip(ordered, range(len(ordered))))
        found = np.fromiter(map(position.__getitem__, cells), np.int64, len(cells))
        return Names(ordered, from_file=True), found.reshape(-1, len(columns))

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

    @cached_property
    def _cells(self) -> list[Sequence[str]]:
        span = self.columns[-1] + 1
        flat: list[str] = []
        for row, line in enumerate(self.lines):
            cells = split_cells(line, self.separator)
            if self.separator == "\t" and len(cells) != span == len(line.split()):
                cells = line.split()
            if len(cells) != span:
                if any(cells[span:]) or (len(cells) < span and self.separator is None):
                    raise self.fault(
                        row, f"this row has {len(_trimmed(cells))} values, but others have {span}"
                    )
                cells = (cells + [""] * span)[:span]
            flat += cells
        columns: list[Sequence[str]] = [flat[column::span] for column in range(span)]
        for column in set(range(span)) - set(self.columns):
            if stray := next(filter(None, columns[column]), None):
                raise self.fault(
                    columns[column].index(stray), f"{stray!r} stands in an otherwise empty column"
                )
        return columns

    def _parsed(self, column: int, what: str) -> tuple[list[str], Array]:
        cells = self.texts(column)
        joined = "".join(cells)
        if not joined.isascii() or any(mark in joined for mark in ",' "):
            cells = with_points(cells, self.separator == ";", self.fault)
        try:
            if "_" not in joined:
                return cells, np.array(cells, dtype=np.float64)
        except ValueError:
            pass
        row = next(row for row, cell in enumerate(cells) if not _is_float(cell))
        cell = self.texts(column)[row]
        raise self.fault(row, f"the {what} {cell!r} is not a number" if cell else f"the {what} is empty")


def _is_float(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return "_" not in cell


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((position + 1 for position, cell in enumerate(cells) if cell), default=0)]


def fixed_table(lines: list[str], line_numbers: Sequence[int], error: Error, widths: Sequence[int]) -> Table:
    """Lines separated by white space, inside a format that allows the given numbers of columns."""
    width = len(lines[0].split()) if lines else widths[-1]
    if width not in widths:
        raise error(line_numbers[0], f"expected {one_of(map(str, widths))} values here, not {width}")
    return Table(lines, line_numbers, error, None, range(width))


def parse_table(all_lines: list[str], error: Error) -> Table:
    """Find the separator, and set comments, empty rows, titles, the header and a row of counts aside."""
    numbers = [number for number, line in enumerate(all_lines, 1) if line.strip(_FILLER)]
    marked = {number for number in numbers if all_lines[number - 1].lstrip(' \t"')[:1] in "#%"}
    unmarked = [number for number in numbers if number not in marked] if marked else numbers
    if not unmarked:
        raise error(None, "it holds no data")
    sample = [all_lines[number - 1] for number in unmarked[:: -max(1, len(unmarked) // _SAMPLE)]]
    separator = _separator(sample)
    rows = [_trimmed(split_cells(line, separator)) for line in sample]
    span = _usual_width(rows)
    comments = {
        number for number in marked if not _names_start_with_mark(all_lines[number - 1], separator, span)
    }
    numbers = unmarked if comments == marked else [number for number in numbers if number not in comments]

    full = [row for row in rows if len(row) == span]
    numeric = [each for each in range(span) if 2 * sum(is_number(row[each]) for row in full) >= len(full)]
    found: dict[str, list] = {"skipped": []}
    first = 0
    for number in numbers[: min(len(numbers) - 1, 30)]:
        cells = _trimmed(split_cells(all_lines[number - 1], separator))
        role = _role(cells, span, numeric, separator)
        if role == "counts" and "counts" not in found:
            found.update(counts=[int(cell) for cell in cells if cell], counts_line=number)  # type: ignore[call-overload]
        elif role == "header":
            found["skipped"] += [" ".join(found["header"])] if "header" in found else []
            found.update(header=cells, header_line=number)  # type: ignore[call-overload]
        elif role == "title" and "header" not in found:
            found["skipped"].append(" ".join(filter(None, cells)))
        else:
            break
        first += 1
    header = found.get("header")
    span = max(span, len(header or ()))
    columns = [
        each for each in range(span) if any(any(row[each : each + 1]) for row in [*rows, header or []])
    ]
    if header:
        found["header"] = [header[column] for column in columns]
    body = numbers[first:]
    return Table([all_lines[number - 1] for number in body], body, error, separator, columns, **found)  # type: ignore[arg-type]


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest width; on a tie, the widest."""
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1])[0]


def _separator(sample: list[str]) -> str | None:
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    for separator in "\t;|,":
        having = [line for line in unquoted if separator in line.strip(" \t" if separator == "\t" else "")]
        if 2 * len(having) < len(sample):
            continue
        if separator == "\t" and any(re.search(r"\d +[-\d]|\t\t", line) for line in having):
            # Tabs that merely align, unless names or numbers have spaces of their own.
            widths = {len(line.split()) for line in unquoted if re.search(r"\d", line)}
            if len(widths) == 1 and widths != {len(line.split("\t")) for line in having}:
                return None
        if separator == "," and _commas_are_decimal(having):
            return None
        return separator
    return None


def _commas_are_decimal(lines: list[str]) -> bool:
    words = [line.split() for line in lines]
    within_numbers = all(
        re.fullmatch(r"[-+]?[\d.]+,\d+([eE][-+]?\d+)?", word) for row in words for word in row if "," in word
    )
    return within_numbers and all(len(row) > 1 for row in words)


def _names_start_with_mark(line: str, separator: str | None, span: int) -> bool:
    """`#news,#sport,3` is data and `#source,target,weight` a header; `# 3 towns` is a comment."""
    cells = _trimmed(split_cells(line, separator))
    if len(cells) != span or span < 2 or not cells[0][1:2].isalpha():
        return False
    return separator is not None or cells[1].startswith(cells[0][0])


def _role(cells: list[str], span: int, numeric: list[int], separator: str | None) -> str:
    filled = [cell for cell in cells if cell]
    if len(cells) < span:
        if all(map(is_count, filled)):
            return "counts"
        lone = len(filled) == 1 or not any(is_number(cells[each]) for each in numeric if each < len(cells))
        return "title" if lone and (len(filled) == 1 or len(numeric) > 1 or len(cells) < span - 1) else "data"
    values = [cells[column] for column in numeric]
    worded = any(values) and not any(is_number(cell) or cell.lower() in NOT_FINITE for cell in values)
    if len(cells) > span and separator is None:
        return "title" if sum(map(is_number, filled)) < max(len(numeric), 1) or worded else "data"
    return "header" if worded else "data"


def csv_text(header: Sequence[str] | None, rows: Iterable[Iterable[object]], *, guarded: bool = True) -> str:
    """CSV. When guarded, a cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerows([header] if header else [])
    writer.writerows((map(_guarded, row) for row in rows) if guarded else rows)
    return buffer.getvalue()


_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _guarded(cell: object) -> object:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not is_number(cell)
    return f"'{cell}" if risky else cell


def unguarded(cell: str) -> str:
    """The inverse of the guard that `csv_text` applies."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
