"""What the user says about a model's variables: patterns of names, and ranges of their costs."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from prsolve.core.data import unlocated
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, fraction
from prsolve.formats.models.data import Exact, exact
from prsolve.formats.source import Source


def patterns_in(given: str | Iterable[object]) -> list[str]:
    """Commas inside brackets belong to a name. A variable of Pyomo stands for its name."""
    if isinstance(given, str):
        return [part.strip() for part in re.findall(r"(?:\[[^\]]*\]|\([^)]*\)|[^,])+", given)]
    return [str(each) for each in ([given] if hasattr(given, "ctype") else given)]


def matching(patterns: list[str], names: Names, option: str) -> Array:
    """`*` is any text and `?` any character. `open` also means `open[…]`, and either kind of bracket fits."""
    square = str.maketrans("()", "[]")
    texts, mask = [name.translate(square) for name in names.texts()], np.zeros(len(names), bool)
    for pattern in patterns:
        first, *others = (
            re.escape(part).replace(r"\?", ".") for part in pattern.translate(square).split("*")
        )
        middle = "".join(f"(?>.*?{part})" for part in others[:-1])  # atomic, so that no pattern takes long
        regex = re.compile(first + middle + (f".*{others[-1]}" if others else r"(\[.*\])?"))
        if not any(found := [bool(regex.fullmatch(text)) for text in texts]):
            some = ", ".join(names.texts()[:: max(1, len(names) // 4)][:5])
            raise InputError(f"{option} {pattern} matches no variable; they have names such as {some}")
        mask |= found
    if not patterns:
        raise InputError(f"{option} names no variable")
    return mask


def read_ranges(given: object, names: Names, costs: list[Exact]) -> dict[int, tuple[Exact, Exact]]:
    """From rows of `variable,lo,hi`, in a file, a data frame or a list, or from a mapping of names to pairs."""
    fault = unlocated
    if isinstance(given, Mapping):
        rows = [[name, *np.ravel(pair).tolist()] for name, pair in given.items()]
    elif isinstance(given, list | tuple):
        rows = [list(row) for row in given]
    else:
        table = Source(given).records
        titled = [table.find("variable", "name"), table.find("lo", "low", "lower", "min")]
        titled.append(table.find("hi", "high", "upper", "max"))
        columns = range(table.width) if None in titled else [each or 0 for each in titled]
        rows, fault = [list(row) for row in zip(*map(table.texts, columns))], table.fault
    ranges: dict[int, tuple[Exact, Exact]] = {}
    for number, row in enumerate(rows):
        try:
            if len(row) != 3:
                raise InputError("--ranges takes rows of variable,lo,hi")
            if (column := names.find(row[0])) is None or column in ranges:
                raise InputError(f"the variable {str(row[0])!r} is not in the model, or is listed twice")
            low, high = (
                exact(end) if isinstance(end, float) else fraction(end, "a range's end") for end in row[1:]
            )
            if not low <= costs[column] <= high:
                raise InputError(
                    f"the range of {row[0]} must hold its coefficient, {float(costs[column]):.15g}"
                )
        except InputError as error:
            raise fault(number, str(error)) from None
        ranges[column] = low, high
    return ranges
