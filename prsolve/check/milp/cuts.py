"""Split cuts (Cook, Kannan and Schrijver, 1990), which include Gomory's and mixed-integer rounding.

A cut names a function and a split: a whole combination π of integer variables and a whole number, so that every
solution has π·x ≤ `at` or π·x ≥ `at` + 1. Multipliers bound the function on either side, and the lesser bound holds.
"""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.milp.multipliers import least, multipliers_in, positions, whole_number, whole_numbers
from prsolve.check.milp.program import Program, Row, objects
from prsolve.core.numbers import Array
from prsolve.formats.models.data import Limit


def function_in(holder: Fields, width: int) -> Array:
    columns, values = positions(holder, "columns", width), whole_numbers(holder, "values")
    require(len(columns) == len(values), "a cut's columns and values differ in number")
    function = np.zeros(width, object)
    function[columns] = objects(values)
    return function


def side_bounds(program: Program, cut: Fields) -> list[Limit]:
    """What the multipliers prove of the cut's function below the split, and above it."""
    function, split = function_in(cut, program.width), function_in(cut.part("split"), program.width)
    at = whole_number(cut.part("split"), "at")
    require(program.integer[split != 0].all(), "a split holds a continuous variable")
    require(len(cut.parts("sides")) == 2, "a cut needs multipliers for both sides of its split")
    bounds: list[Limit] = []
    for side, sign, end in zip(cut.parts("sides"), (-1, 1), (at, at + 1)):
        multipliers, weight = multipliers_in(side, program), whole_number(side, "weight")
        require(weight >= 0 and multipliers.scale > 0, "a cut's multipliers have the wrong sign")
        bound = least(program, function * multipliers.scale - split * (sign * weight), multipliers)
        bounds.append(
            bound if isinstance(bound, float) else Fraction(bound + sign * weight * end, multipliers.scale)
        )
    return bounds


def derived_row(program: Program, cut: Fields) -> Row:
    """Its side is rounded to a whole number: up if all its variables are integer, and otherwise down."""
    bound = min(side_bounds(program, cut))
    require(bound > -math.inf, "a cut's multipliers prove nothing")
    terms = dict(zip(whole_numbers(cut, "columns"), whole_numbers(cut, "values")))
    return terms, math.ceil(bound) if program.integer[list(terms)].all() else math.floor(bound), math.inf
