from fractions import Fraction as F

import numpy as np
import pytest

from prsolve.core.errors import InputError
from prsolve.core.numbers import Rationals
from prsolve.core.uncertainty import Exceptions, Uncertainty

WEIGHTS = Rationals.of([-4, 0, 1, 10])


def listed(numbers):
    return [numbers.value(position) for position in range(len(numbers))]


@pytest.mark.parametrize(
    ("uncertainty", "low", "high"),
    [
        (Uncertainty(gamma=F(3, 2)), [-6, 0, 1, 10], [-4, 0, 1.5, 15]),
        (Uncertainty(error=F(1, 4)), [-5, 0, 0.75, 7.5], [-3, 0, 1.25, 12.5]),
        (Uncertainty(error=F(3, 2)), [-10, 0, -0.5, -5], [2, 0, 2.5, 25]),
        (Uncertainty(error_abs=F(2)), [-6, -2, -1, 8], [-2, 2, 3, 12]),
    ],
)
def test_the_ranges(uncertainty, low, high):
    assert list(map(listed, uncertainty.ends(WEIGHTS, WEIGHTS, signed=True))) == [low, high]
    assert listed(uncertainty.ends(WEIGHTS[1:], WEIGHTS[1:])[0]) == [max(end, 0) for end in low[1:]]
    assert list(map(listed, uncertainty.ends(WEIGHTS, WEIGHTS, True, True))) == [listed(WEIGHTS)] * 2


@pytest.mark.parametrize(
    "uncertainty", [Uncertainty(F(11, 10)), Uncertainty(error=F(1, 3)), Uncertainty(error_abs=F(1, 7))]
)
def test_floats_are_rounded_to_the_side_that_was_asked_for(uncertainty):
    weights = np.random.default_rng(0).normal(size=300)
    exact = Rationals.of_exact(map(F, weights))
    low, high = map(listed, uncertainty.ends(exact, exact, signed=True))
    outer, inner = (
        uncertainty.float_ends(weights, weights, signed=True, inward=side) for side in (False, True)
    )
    for ends in zip(outer[0], low, inner[0], weights, inner[1], high, outer[1]):
        assert list(map(F, ends)) == sorted(map(F, ends))
    assert np.allclose(outer, inner, rtol=0, atol=1e-13)


def test_exceptions_need_no_list_of_all_weights():
    exceptions = Exceptions(np.array([7, 10**10]), Rationals.of([1, 8]), Rationals.of([1, 12]))
    given = exceptions.over(np.array([3, 7, 10**10]), Rationals.of([2, 1, 10]))
    assert list(map(listed, Uncertainty(error=F(1, 2)).ends(*given))) == [[1, 1, 4], [3, 1, 18]]


def test_an_error_is_a_factor_unless_weights_are_held():
    uncertainty = Uncertainty.asked(None, "±5 %", None)
    assert (uncertainty.factor(), uncertainty.factor(has_exceptions=True)) == (F(21, 19), None)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ((None, "5", None), "% sign"),
        ((None, 0.05, None), "% sign"),
        ((None, "-5%", None), "not be negative"),
        ((None, None, "five"), "finite number"),
        ((0.9, None, None), "at least 1"),
        ((1.1, "5%", None), "only one of"),
    ],
)
def test_what_is_refused(given, complaint):
    with pytest.raises(InputError, match=complaint):
        Uncertainty.asked(*given)


def test_an_error_above_100_percent_turns_a_range_around():
    low, high, rule = np.array([8.0, -12]), np.array([12.0, -8]), Uncertainty(error=F(3, 2))
    ends = [[-6, -30], [30, 6]]
    assert list(map(listed, rule.ends(Rationals.of(low), Rationals.of(high), signed=True))) == ends
    assert np.allclose(rule.float_ends(low, high, signed=True), ends)
