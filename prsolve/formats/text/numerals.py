"""Numbers as people write them."""

import re
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Rationals

LONGEST_NUMERAL = 1000

_NUMBER = re.compile(r"[-+−]?(\d[\d.,' \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_SPACED = re.compile(r"[-+]?\d{1,3}([' \u00a0\u202f]\d{3})+([.,]\d*)?")
_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
NOT_FINITE = {"nan", "inf", "-inf", "+inf", "infinity", "-infinity", "na", "n/a", "#n/a", "null", "none", "?"}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_count(cell: str) -> bool:
    return cell.isascii() and cell.isdigit() and len(cell) < 19


def with_points(
    cells: list[str], commas_are_decimal: bool, fault: Callable[[int, str], InputError]
) -> list[str]:
    """The cells with decimal points and without grouping. All of them together say what a comma means."""
    cells = [cell.replace("−", "-") for cell in cells]
    cells = [re.sub(r"[^-+\d.,]", "", cell) if _SPACED.fullmatch(cell) else cell for cell in cells]
    with_comma = [row for row, cell in enumerate(cells) if "," in cell]
    if not with_comma:
        return cells
    grouping = "."
    if all(_GROUPED[","].fullmatch(cells[row]) for row in with_comma):
        if any("." in cell or cell.count(",") > 1 for cell in cells):
            grouping = ","
        elif not commas_are_decimal:
            cell = cells[with_comma[0]]
            readings = f"{cell.replace(',', '.')} or {cell.replace(',', '')}"
            raise fault(with_comma[0], f"{cell!r} could mean {readings}; write it one of those ways")
    for row, cell in enumerate(cells):
        if grouping in cell and not _GROUPED[grouping].fullmatch(cell):
            raise fault(row, f"{cell!r} has a decimal point, but other rows have decimal commas")
    return [cell.replace(grouping, "").replace(",", ".") for cell in cells]


def check_points(cells: list[str], fault: Callable[[int, str], InputError]) -> None:
    """Where decimal commas are the custom, `1.200` beside `850` may well mean 1200."""
    dotted = (cell for cell in cells if "." in cell)
    if all(map(_GROUPED["."].fullmatch, dotted)) and len({"." in cell for cell in cells}) == 2:
        position, cell = next(pair for pair in enumerate(cells) if "." in pair[1])
        readings = f"{cell.replace('.', ',')} or {cell.replace('.', '')}"
        raise fault(position, f"{cell!r} could mean {readings}; write it one of those ways")


def exact_numbers(texts: list[str]) -> Rationals:
    """Numerals that `float` accepts, and whose size has been checked."""
    digits, exponents = [], []
    for text in texts:
        mantissa, _, exponent = text.lower().partition("e")
        whole, _, decimals = mantissa.partition(".")
        digits.append(number := int(whole + decimals))
        exponents.append((int(exponent) if exponent else 0) - len(decimals) if number else 0)
    least = min(exponents, default=0)
    powers = np.array([10**shift for shift in range(max(exponents, default=0) - least + 1)], object)
    return Rationals.reduced(
        np.array(digits, object) * powers[np.array(exponents, np.int64) - least], Fraction(10) ** least
    )
