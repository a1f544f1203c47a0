"""No claim rests on a rounding error."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

import prsolve
from prsolve.check.certificate import dumps
from prsolve.check.checker import Fields
from prsolve.core.errors import Refused
from prsolve.core.plugins import problem_named

SITED = ("kmedian", "kmeans-discrete", "kcenter")


def facts_of(instance, solution, **evidence):
    checker = problem_named(instance.problem).load("checker")
    return checker(instance, Fields({"solution": np.array(solution)}), None).check(Fields(evidence))


def test_a_centre_that_is_worse_by_one_in_the_last_digit_is_not_the_best():
    size, far = 104, 10**14
    matrix = np.full((size, size), far) - far * np.eye(size, dtype=int)
    matrix[1, 2] = matrix[2, 1] = far - 1
    instance = prsolve.read(matrix, problem="kmedian", k=1, format="matrix")
    assert facts_of(instance, [1] * size, kind="enumeration", factor=1).margin_at_least == math.inf
    with pytest.raises(Refused, match="centre is not the best"):
        facts_of(instance, [0] * size, kind="enumeration", factor=1)


@pytest.mark.parametrize("square", [(1, 1), (1, 2), (2, 3), (1, 5), (3, 4)])
def test_a_radius_lies_between_the_bound_and_the_objective(square):
    result = prsolve.solve(np.array([(0, 0), square, (100, 101)]), problem="kcenter", k=2)
    claims, exact = result.certificate["claims"], square[0] ** 2 + square[1] ** 2
    assert Fraction(claims["bound"]) ** 2 <= exact <= Fraction(claims["objective"]) ** 2
    assert (result.status, result.objective, result.bound) == ("optimal", math.sqrt(exact), math.sqrt(exact))


def test_two_radii_with_the_same_float_are_told_apart():
    far = 67_108_000
    instance = prsolve.read(np.array([(0, 0), (far, 0), (far, 1)]), problem="kcenter", k=1)
    assert facts_of(instance, [2, 2, 2], kind="exhaustion").bound == far < instance.evaluate(np.full(3, 2))
    assert instance.evaluate(np.full(3, 2)) ** 2 >= far**2 + 1


@pytest.mark.parametrize("problem", SITED)
@pytest.mark.parametrize("start", ["52.520", "13.401", "71.000", "33.333"])
@pytest.mark.parametrize("steps", [(1, 2, 3), (1, 2, 4)])
def test_the_threshold_of_nearby_places_is_in_its_bracket(problem, start, steps, write):
    path = write("tie.csv", "name,lat,lon\n" + "".join(f"p{step},{start}{step},13.4\n" for step in steps))
    threshold = steps[2] - steps[1]
    result = prsolve.certify(path, threshold, problem=problem, k=2, distance="great-circle")
    assert result.verdict != "resilient"
    assert threshold - 1e-6 < result.threshold.lower <= threshold <= result.threshold.upper < threshold + 1e-3


@pytest.mark.parametrize("problem", [*SITED, "kmeans"])
@pytest.mark.parametrize("start", ["5000000", "123456"])
def test_one_long_float_does_not_break_a_tie_between_decimals(problem, start, write):
    path = write("x.csv", f"x,y\n{start}.1,0\n{start}.2,0\n{start}.3,0\n0.30000000000000004,0\n")
    result = prsolve.certify(path, 1, problem=problem, k=3)
    assert result.verdict != "resilient" and result.threshold.lower == 1


@pytest.mark.parametrize("start", ["5000000", "123456", "777777"])
def test_nor_a_tie_between_mirrored_tours(start, write):
    rows = [f"{start}.1,0", f"{start}.3,0", f"{start}.2,0.29", f"{start}.2,0.30000000000000004"]
    result = prsolve.certify(write("x.csv", "x,y\n" + "\n".join(rows)), 1, problem="tsp")
    assert result.verdict != "resilient" and result.threshold.lower == 1


def test_points_that_floats_barely_tell_apart_get_a_bound_and_no_margin():
    points = np.array([[0.3, 1], [0.30000000000000004, 1], [7.5, 2], [7.6, 2]])
    result = prsolve.certify(points, 1, problem="kmedian", k=3)
    assert (result.threshold.lower, result.verdict) == (1, "undecided")
    assert prsolve.verify(result.instance, json.loads(dumps(result.certificate)))


@pytest.mark.parametrize("problem", SITED)
def test_squares_that_underflow_once_scaled(problem):
    points = np.array([[0.0, 0], [1e-70, 0], [3e-70, 0], [1e100, 0]])
    with pytest.raises(prsolve.InputError, match="differ by too little"):
        prsolve.read(points, problem=problem, k=3)
