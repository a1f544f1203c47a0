"""Numbers as people write them."""

import re
from fractions import Fraction

import numpy as np

from prsolve.core.data import Fault
from prsolve.core.numbers import Rationals

LONGEST_NUMERAL = 1000

_NUMBER = re.compile(r"[-+−]?(\d[\d.,' \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_SPACED = re.compile(r"[-+]?\d{1,3}([' \u00a0\u202f]\d{3})+([.,]\d*)?")
_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_MISSING = {
    *("", "nan", "inf", "-inf", "+inf", "infinity", "-infinity", "∞", "na", "n/a", "#n/a", "<na>", "null"),
    *("none", "?", "-", "--", "–", "—", "#value!", "#div/0!", "#ref!"),
}
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|(?:EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|CNY|Fr\.|kr\.?)\s)"
_UNIT = re.compile(
    rf"(?i){_CURRENCY}|[%‰]|°[cf]?|deg(rees?)?|[kcm]?m[²2]?|mi(les?)?|ft|in|[km]?g|t|lbs?|[km]?wh?|m?l"
    r"|m?s|secs?|mins?|minutes|h|hrs?|hours|days?|eur|usd|gbp|chf|kr|zł|[kmg]b(ps)?"
)
_AMOUNT = re.compile(
    rf"([-+−]?)(?:({_CURRENCY})\s*)?"
    r"([-+−]?[.,]?\d(?:[\d.,' \u00a0\u202f]*\d)?\.?(?:[eE][-+]?\d+)?)(\s*)([^\d\s.,:/-][^\s:]*)?"
)
_DEGREES = re.compile(
    r"([NSEW]?)\s*([-+−]?)(\d+(?:[.,]\d+)?)\s*(?:[°º]\s*"
    r"""(?:(\d+(?:[.,]\d+)?)\s*['′’]\s*(?:(\d+(?:[.,]\d+)?)\s*(?:["″”]|'')\s*)?)?)?([NSEW]?)"""
)
TRUTH = {"true": "1", "false": "0"}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_grouped(cell: str) -> bool:
    """Whether its commas could separate thousands."""
    return _GROUPED[","].fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_infinite(cell: str) -> bool:
    return cell.lower().lstrip("+") in ("inf", "infinity", "∞")


def is_unit(cell: str) -> bool:
    return _UNIT.fullmatch(cell) is not None


def is_amount(cell: str) -> bool:
    """A number, bare or with a well-known unit or currency, or an angle."""
    if is_number(cell):
        return True
    parts = _AMOUNT.fullmatch(cell)
    angle = _DEGREES.fullmatch(cell)
    return bool(
        parts and (not parts[5] or is_unit(parts[5])) or angle and not (angle[1] and cell[1:].isdigit())
    )


def unit_of(cell: str) -> str | None:
    """The unit or currency around a number, well known or not; None if the cell holds no number."""
    parts = _AMOUNT.fullmatch(cell)
    if not parts or (parts[5] and not parts[4] and not is_unit(parts[5])):
        return None
    return ((parts[2] or "").strip() + (parts[5] or "")).lower()


def without_unit(cells: list[str], fault: Fault) -> tuple[list[str], str]:
    """The bare numerals, and the unit that they share. A zero needs none, and TRUE and FALSE are 1 and 0."""
    if all(cell.lower() in TRUTH for cell in cells):
        return [TRUTH[cell.lower()] for cell in cells], ""
    bare, first = list(cells), None
    for position, cell in enumerate(cells):
        if (unit := unit_of(cell)) is None or (parts := _AMOUNT.fullmatch(cell)) is None:
            continue
        bare[position] = parts[1] + parts[3]
        if unit or parts[3].strip("0.,"):
            first = first or (cell, unit)
            if unit != first[1]:
                raise fault(position, f"{cell!r} and {first[0]!r} differ in their unit; use one throughout")
    return bare, first[1] if first else ""


def in_degrees(cell: str, positive: str, negative: str) -> str:
    """`52.5° N` or `52°30'N` as a numeral, given the letters of the two hemispheres; other cells stay."""
    parts = _DEGREES.fullmatch(cell)
    if not parts or (side := parts[1] + parts[6]) not in ("", positive, negative) or (side and parts[2]):
        return cell
    degrees, minutes, seconds = (
        float(part.replace(",", ".")) if part else 0.0 for part in parts.groups()[2:5]
    )
    if max(minutes, seconds) >= 60:
        return cell
    sign = "-" if side == negative or parts[2] in ("-", "−") else ""
    return sign + (repr(degrees + minutes / 60 + seconds / 3600) if parts[4] else parts[3].replace(",", "."))


def is_count(cell: str) -> bool:
    return cell.isascii() and cell.isdigit() and len(cell) < 19


def with_points(cells: list[str], commas_are_decimal: bool, fault: Fault) -> list[str]:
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


def check_points(cells: list[str], fault: Fault) -> None:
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
