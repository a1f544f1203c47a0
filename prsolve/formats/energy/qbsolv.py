"""qbsolv's `.qubo` files: `p qubo topology variables diagonals couplers`, then rows of `i j q` from 0."""

import numpy as np

from prsolve.core.data import Reading
from prsolve.core.names import Names
from prsolve.formats.energy.qubo import QuadraticData
from prsolve.formats.graphs.numbered import check_count, declared
from prsolve.formats.source import Format, Source, by_keyword
from prsolve.formats.text.table import fixed_table


def _read(source: Source, reading: Reading) -> QuadraticData:
    numbers = [number for number, line in enumerate(source.lines, 1) if line.strip()[:1] not in "cC#\x1a"]
    words = source.lines[numbers[0] - 1].lower().split() if numbers else []
    if len(words) != 6 or words[:2] != ["p", "qubo"]:
        cause = "expected `p qubo topology variables diagonals couplers`"
        raise source.error(numbers[0] if numbers else None, cause)
    line, *numbers = numbers
    size = declared(source, line, words[3], "variables")
    table = fixed_table([source.lines[number - 1] for number in numbers], numbers, source.error, (3,))
    ends = table.indices([0, 1], 0, size, "variable")
    diagonals = int((ends[:, 0] == ends[:, 1]).sum())
    check_count(source, line, words[4], diagonals, "diagonal entries")
    check_count(source, line, words[5], len(table) - diagonals, "couplers")
    # The header's count is only a ceiling on the numbers: a variable exists if a row names it.
    variables, positions = np.unique(ends, return_inverse=True)
    tails, heads = positions.reshape(-1, 2).T
    return QuadraticData(
        names=Names(variables, from_file=True),
        tails=tails,
        heads=heads,
        weights=table.exact([2], "coefficient")[:, 0],
        fault=table.fault,
        made_for="qubo",
    )


QBSOLV = Format(("quadratic",), by_keyword(r"(^|\r)[ \t]*p[ \t]+qubo\b"), _read)
