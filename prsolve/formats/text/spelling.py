"""Names that are spelled in more than one way."""

import unicodedata

from prsolve.formats.text.numerals import (
    is_count,
)

EXACT_NAMES = "exact"
"""For `--names`: names that differ only slightly are different."""


def look_alikes(names: list[str], shortest: int = 3) -> tuple[str, str] | None:
    """Two of these distinct names that differ only in letter case, letter width or a final full stop."""
    firsts: dict[str, str] = {}
    for name in names:
        plain = (name if name.isascii() else unicodedata.normalize("NFKC", name)).casefold().rstrip(".")
        if len(plain) >= shortest and (first := firsts.setdefault(plain, name)) != name:
            return first, name
    return None


def spelled_alike(cells: list[str], width: int) -> list[str]:
    """One spelling for names that look the same, and for whole numbers that one column has as floats."""
    if not "".join(cells).isascii():
        firsts: dict[str, str] = {}
        cells = [firsts.setdefault(unicodedata.normalize("NFC", cell), cell) for cell in cells]
    columns = [cells[column::width] for column in range(width)]
    if any(all(map(is_count, column)) for column in columns):
        for at, column in enumerate(columns):
            if all(cell.endswith(".0") and is_count(cell[:-2]) for cell in column):
                cells[at::width] = [cell[:-2] for cell in column]
    return cells
