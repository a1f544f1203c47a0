"""From a model as written to the checker's view of it."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.milp.program import Program, Rows, is_finite, objects, over_one_denominator
from prsolve.check.milp.view import MilpView
from prsolve.core.data import Data, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.formats.models.choices import matching, patterns_in, read_ranges
from prsolve.formats.models.data import ModelData


def build(data: Data, reading: Reading) -> MilpView:
    assert isinstance(data, ModelData)
    if not data.columns:
        raise InputError("the model has no variables")
    variables, maximize = Names(list(data.columns)), data.maximize or reading.maximize
    limits = zip([*data.columns, *data.row_names], data.lower + data.row_lower, data.upper + data.row_upper)
    for name, lower, upper in limits:
        if lower == math.inf or upper == -math.inf:
            raise InputError(f"{name} has a lower bound of +∞ or an upper bound of -∞")
    cost, denominator = over_one_denominator(data.cost)
    divisor = (math.gcd(*cost) or 1) * (-1 if maximize else 1)
    program = Program(
        cost // divisor,
        Rows.of(zip(data.rows, data.row_lower, data.row_upper)),
        objects(math.ceil(x) if whole and is_finite(x) else x for x, whole in zip(data.lower, data.integer)),
        objects(math.floor(x) if whole and is_finite(x) else x for x, whole in zip(data.upper, data.integer)),
        np.array(data.integer, bool),
    )
    if not program.fits_floats:
        raise InputError("the numbers within a row or the objective span too many digits")
    choices: dict[str, Any] = {
        name: patterns_in(given)
        for name in ("watch", "uncertain")
        if (given := getattr(reading, name)) is not None
    }
    masks = {name: matching(patterns, variables, f"--{name}") for name, patterns in choices.items()}
    watched = np.flatnonzero(masks.get("watch", program.integer | (not program.integer.any())))
    ranges = {} if reading.ranges is None else read_ranges(reading.ranges, variables, data.cost)
    if ranges:
        choices["ranges"] = [[variables[column], *map(str, ends)] for column, ends in ranges.items()]
    binary = int((program.integer & (program.lower >= 0) & (program.upper <= 1)).sum())
    kinds = {"binary": binary, "integer": sum(data.integer) - binary, "continuous": data.integer.count(False)}
    return MilpView(
        program=program,
        unit=Fraction(divisor, denominator),
        offset=Fraction(data.offset),
        maximize=maximize,
        variables=variables,
        row_names=data.row_names,
        watched=watched,
        names=Names(variables.at(watched)),
        uncertain=masks.get("uncertain", program.cost != 0),
        ranges=ranges,
        resolved_options=choices,
        input={
            "sense": "maximize" if maximize else "minimize",
            "variables": program.width,
            **{kind: count for kind, count in kinds.items() if count},
            "constraints": len(program.rows),
            **{f"{name}ed" if name == "watch" else name: int(mask.sum()) for name, mask in masks.items()},
        },
    )
