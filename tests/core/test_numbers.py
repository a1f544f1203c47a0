import math
from fractions import Fraction

import numpy as np
import pytest

from prsolve.core.files import replacing
from prsolve.core.numbers import Rationals, decimal_text, fraction, joined, plain


@pytest.mark.parametrize(
    ("values", "exact", "tolerant"),
    [
        ([0.1, 0.25, -3], ["0.1", "0.25", "-3"], False),
        ([1e15, 3e15], ["1e15", "3e15"], False),
        ([1e-9, 1e15], ["1e-9", "1e15"], True),
        ([1 / 3, 0.5], [1 / 3, 0.5], True),
        (np.array([2**62, 2**62 + 1]), [2**62, 2**62 + 1], True),
        ([0.0, 0.0], [0, 0], False),
    ],
)
def test_values_are_kept_exactly(values, exact, tolerant):
    numbers, exact = Rationals.of(values), list(map(Fraction, exact))
    assert [Fraction(text) for text in numbers.texts()] == exact
    assert (numbers.total(), bool(numbers.tolerance)) == (sum(exact), tolerant)
    assert numbers.floats().tolist() == [float(value) for value in exact]
    for unit in (Fraction(7, 3), Fraction(1, 10**30), Fraction(10**30)):
        assert numbers.floor(unit).tolist() == [math.floor(value / unit) for value in exact]
        assert numbers.ceil(unit).tolist() == [math.ceil(value / unit) for value in exact]
    mine, thirds = joined(numbers, Rationals(np.array([1]), Fraction(1, 3)))
    assert mine.unit == thirds.unit and mine.total() + thirds.total() == sum(exact) + Fraction(1, 3)


def test_gamma_is_exact():
    assert (
        fraction(1.1) == fraction("1,1") == fraction("11/10") == fraction(np.float64(1.1)) == Fraction(11, 10)
    )


def test_bounds_round_outward():
    assert plain(Fraction(1, 3), 0) < Fraction(1, 3) < plain(Fraction(1, 3), math.inf)
    assert (plain(Fraction(11, 10), 0), decimal_text(Fraction(-100))) == (1.1, "-100")


def test_a_failed_write_leaves_the_old_file(write):
    path = write("out.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]
