"""OR-Library facility location files (`cap71`, `capa`), read as uncapacitated."""

from bisect import bisect_right
from itertools import accumulate

import numpy as np

from prsolve.core.data import MatrixData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals
from prsolve.formats.source import CERTAIN, LIKELY, NO, Format, Source
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table


def _length(sites: int, clients: int) -> int:
    return 2 + 2 * sites + clients * (sites + 1)


def _sniff(source: Source, reading: Reading) -> int:
    head = source.head.split(None, 2)[:2] if source.is_text else []
    if len(head) < 2 or not all(map(is_count, head)) or not all(map(int, head)):
        return NO
    sites, clients = map(int, head)
    widths = [len(words) for line in source.head.splitlines() if (words := line.split())]
    if widths[: sites + 1] != [2] * min(sites + 1, len(widths)) or set(widths) == {2} and sites > 1:
        return NO
    if len(source.content.split()) == _length(sites, clients):
        return CERTAIN if sites > 1 or reading.problem == "facility" else NO
    return LIKELY if len(widths) > sites + 1 > 2 else NO


def _read(source: Source, reading: Reading) -> MatrixData:
    words = source.text.split()
    if len(words) < 2 or not all(is_count(word) and int(word) for word in words[:2]):
        raise source.error(1, "expected the numbers of facilities and of customers")
    sites, clients = int(words[0]), int(words[1])
    if len(words) != _length(sites, clients):
        need = f"{sites} facilities and {clients} customers need {_length(sites, clients)} values"
        raise source.error(1, f"{need}, but the file has {len(words)}")

    def fault(position: int | None, cause: str) -> InputError:
        ends = list(accumulate(len(line.split()) for line in source.lines))
        return source.error(bisect_right(ends, position or 0) + 1, cause)

    def numbers(positions: np.ndarray, what: str) -> Rationals:
        places = positions.ravel().tolist()
        found = Table([words[place] for place in places], places, fault, None, [0]).exact([0], what)
        if (negative := found.units.ravel() < 0).any():
            raise fault(places[negative.argmax()], f"the {what} is negative")
        return Rationals(found.units.reshape(positions.shape), found.unit)

    costs = np.arange(2 + 2 * sites, len(words)).reshape(clients, sites + 1)[:, 1:]
    return MatrixData(
        names=Names.numbered(clients),
        column_names=Names.numbered(sites),
        opening_costs=numbers(np.arange(3, 2 + 2 * sites, 2), "opening cost"),
        entries=numbers(costs, "cost"),
        made_for="facility",
        notes={"capacities_ignored": True},
    )


CAP = Format(("matrix",), _sniff, _read)
