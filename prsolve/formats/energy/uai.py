"""UAI Markov networks that are Potts models, or binary and attractive. Energies are -log, to 12 decimals."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.data import MAX_ITEMS, GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals
from prsolve.formats.energy.potts import PottsData
from prsolve.formats.graphs.numbered import declared
from prsolve.formats.source import Format, Source, by_keyword

_SCALE = 2 * 10**12
"""Even, so that halves of energies stay whole."""


class _Tokens:
    def __init__(self, source: Source) -> None:
        self.source, self.words, self.position = source, source.text.split(), 0

    def error(self, cause: str) -> InputError:
        """It names the line of the last token taken."""
        ends = np.cumsum([len(line.split()) for line in self.source.lines])
        return self.source.error(int(np.searchsorted(ends, min(self.position, ends[-1]))) + 1, cause)

    def take(self, count: int) -> list[str]:
        self.position += count
        if self.position > len(self.words):
            raise self.error("the file ends too soon")
        return self.words[self.position - count : self.position]

    def count(self, what: str, most: int = MAX_ITEMS) -> int:
        word = self.take(1)[0]
        try:
            return declared(self.source, None, word, what, most)
        except InputError:
            raise self.error(f"the {what} must be a whole number up to {most}, not {word[:40]!r}") from None

    def energies(self, count: int) -> Array:
        if self.count("size of a table", 10**18) != count:
            raise self.error(f"this table should have {count} entries")
        words = self.take(count)
        try:
            logarithms = (
                map(float, words) if self.source.suffix == ".lg" else map(math.log, map(float, words))
            )
            return np.array([2 * round(-logarithm * _SCALE / 2) for logarithm in logarithms], object)
        except (ValueError, OverflowError):
            raise self.error(
                "every potential must be a finite number above 0, or its logarithm in an .LG file"
            ) from None


def _read(source: Source, reading: Reading) -> PottsData:
    tokens = _Tokens(source)
    if tokens.take(1)[0].upper() != "MARKOV":
        raise tokens.error("only MARKOV networks can be Potts models")
    size = tokens.count("number of variables")
    domains = {tokens.count("number of labels", 10_000) for _ in range(size)}
    if len(domains) != 1 or size * max(domains) > 5 * MAX_ITEMS:
        raise tokens.error(
            "not a Potts model: its variables need the same number of labels, within the limit"
        )
    k, scopes = domains.pop(), []
    for _ in range(tokens.count("number of factors", 10 * MAX_ITEMS)):
        if (arity := tokens.count("size of a factor")) not in (1, 2):
            raise tokens.error(f"not a Potts model: a factor joins {arity} variables")
        scopes.append([tokens.count("variable", size - 1) for _ in range(arity)])
    unary, edges, weights = np.zeros((size, k), object), [], []
    for scope in scopes:
        table = tokens.energies(k ** len(scope))
        if len(scope) == 1 or scope[0] == scope[1]:
            unary[scope[0]] += table[:: 1 if len(scope) == 1 else k + 1]
            continue
        table = table.reshape(k, k)
        weight = (table[0, -1] + table[-1, 0] - table[0, 0] - table[-1, -1]) // 2
        rest = table - weight * (1 - np.eye(k, dtype=np.int64))
        pair = f"variables {scope[0]} and {scope[1]}"
        if k > 2 and (rest != rest[0, 0]).any():
            raise tokens.error(
                f"not a Potts model: the table of {pair} needs one value on its diagonal and one off it"
            )
        if weight < 0:
            raise tokens.error(f"the table of {pair} is not attractive: it favours different labels")
        unary[scope[0]] += rest[:, 0]
        unary[scope[1]] += rest[0] - rest[0, 0]
        edges.append(sorted(scope))
        weights.append(weight)
    if tokens.position < len(tokens.words):
        tokens.take(1)
        raise tokens.error("there is more after the last table")
    ends, unit = np.array(edges, np.int64).reshape(-1, 2), Fraction(1, _SCALE)
    pairs = GraphData(
        names=Names(range(size), from_file=True),
        tails=ends[:, 0],
        heads=ends[:, 1],
        weights=Rationals.reduced(np.array(weights, object), unit),
    )
    return PottsData(
        unary=Rationals.reduced(unary, unit), pairs=pairs, shape=(size,), tolerance=FLOAT_TOLERANCE
    )


UAI = Format(("potts",), by_keyword(r"\A\s*(markov|bayes)\s+\d+\s+\d"), _read)
