"""A value for each variable of a model."""

import re

from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import fraction
from prsolve.formats.models.data import Exact, exact, whole_if_possible
from prsolve.formats.pairs import Pairs, read_pairs, stored_solution
from prsolve.formats.source import Source

_SOLVER_HEADER = re.compile(r"(#|objective value:|solution status:|=obj=)")


def read_values(given: object, names: Names) -> dict[int, Exact]:
    """By position, for the variables that are listed."""
    source = Source(stored_solution(given))
    if source.array is not None:
        pairs = Pairs.in_order(source, source.array, names)
    elif source.is_file and _SOLVER_HEADER.match(source.head):
        lines = (line.split() for line in source.lines if not _SOLVER_HEADER.match(line.lower()))
        pairs = read_pairs({words[0]: words[1] for words in lines if len(words) > 1}, names, "variable")
    else:
        pairs = read_pairs(given, names, "variable")
    values = {}
    for row, (position, value) in enumerate(zip(pairs.positions, pairs.labels)):
        try:
            values[position] = (
                exact(value) if isinstance(value, float) else whole_if_possible(fraction(value))
            )
        except InputError as error:
            raise pairs.fault(row, str(error)) from None
    return values
