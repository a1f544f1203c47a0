"""Writing CSV so that users' text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from prsolve.formats.text.numerals import is_number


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
