"""A side, a 0/1 value or a spin for each vertex or variable."""

from fractions import Fraction

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_array
from prsolve.core.names import Names
from prsolve.core.numbers import Array, fraction
from prsolve.formats.pairs import Pairs, read_pairs, stored_solution, write_pairs
from prsolve.formats.source import Source


def read_sides(given: object, names: Names, item_word: str, spins: bool | None) -> Array:
    """Zeros and ones, where a spin of -1 is 1. If `spins` is None, the values show whether they are spins."""
    source = Source(stored_solution(given))
    if source.array is not None or (source.is_file and source.table.width == 1):
        listed = source.table.floats([0]) if source.array is None else source.array
        pairs = Pairs.in_order(source, listed, names)
    else:
        pairs = read_pairs(given, names, item_word)
    numbers = {text: _number(text) for text in set(map(str, pairs.labels))}
    spins = -1 in numbers.values() if spins is None else spins
    side_of: dict[object, int] = {1: 0, -1: 1} if spins else {0: 0, 1: 1}
    sides = [side_of.get(numbers[str(label)], -1) for label in pairs.labels]
    if -1 in sides:
        row = sides.index(-1)
        raise pairs.fault(
            row, f"a value must be {'-1' if spins else '0'} or 1, not {str(pairs.labels[row])!r}"
        )
    solution = np.full(len(names), -1)
    solution[pairs.positions] = sides
    if solution.min() < 0:
        missing = names[int(solution.argmin())]
        raise source.error(None, f"the solution gives the {item_word} {missing} no value")
    return solution


def _number(text: str) -> Fraction | None:
    try:
        return fraction({"true": "1", "false": "0"}.get(text.lower(), text))
    except InputError:
        return None


def write_sides(path: PathLike, values: Array, names: Names, header: tuple[str, str]) -> None:
    if suffix_of(path) == ".npy":
        write_array(path, values)
    else:
        write_pairs(path, dict(zip(names.all(), values.tolist())), header)
