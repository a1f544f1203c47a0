"""Sparse Gaussian elimination in rationals."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from prsolve.core.budget import Budget
from prsolve.formats.models.data import Exact, whole_if_possible

Equation = tuple[dict[int, Exact], Exact]
_MAX_BITS = 4000


def solve_exactly(
    equations: list[Equation], guess: Mapping[int, Exact], budget: Budget
) -> dict[int, Exact] | None:
    """Values for the unknowns in `guess`. Those that the equations leave open keep their guess.

    An equation that contradicts the others is passed over. None means that time ran out or the numbers grew too long.
    """
    rows, sides = [dict(terms) for terms, _ in equations], [side for _, side in equations]
    holders = defaultdict(set)
    for row, terms in enumerate(rows):
        for unknown in terms:
            holders[unknown].add(row)
    waiting, pivots = sorted((len(terms), row) for row, terms in enumerate(rows)), {}
    while waiting:
        length, row = heapq.heappop(waiting)
        if row in pivots or length != len(terms := rows[row]) or not terms:
            continue
        pivot = pivots[row] = min(terms, key=lambda unknown: len(holders[unknown]))
        for unknown in terms:
            holders[unknown].discard(row)
        for other in list(holders[pivot]):
            target = rows[other]
            factor = whole_if_possible(Fraction(target[pivot], terms[pivot]))
            if budget.expired or factor.denominator.bit_length() > _MAX_BITS:
                return None
            sides[other] -= factor * sides[row]
            for unknown, value in terms.items():
                if rest := target.get(unknown, 0) - factor * value:
                    target[unknown] = rest
                    holders[unknown].add(other)
                else:
                    del target[unknown]
                    holders[unknown].discard(other)
            heapq.heappush(waiting, (len(target), other))
    values = dict(guess)
    for row, pivot in reversed(pivots.items()):
        rest = sides[row] - sum(
            value * values[unknown] for unknown, value in rows[row].items() if unknown != pivot
        )
        values[pivot] = whole_if_possible(Fraction(rest, rows[row][pivot]))
        if values[pivot].denominator.bit_length() > _MAX_BITS:
            return None
    return values
