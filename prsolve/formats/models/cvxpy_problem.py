"""A linear CVXPY problem, and the way back into it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from prsolve.core.data import Reading
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.formats.models.data import ModelData, exact, limit, unsupported
from prsolve.formats.source import Format, Source, by_package

_LINEAR_ATTRIBUTES = ("nonneg", "nonpos", "pos", "neg", "boolean", "integer", "bounds")
_SIDES = {"Inequality": (-math.inf, 0), "NonPos": (-math.inf, 0), "NonNeg": (0, math.inf)}
_SIDES |= dict.fromkeys(("Equality", "Zero"), (0, 0))


def _names(variable: Any) -> list[str]:
    """In CVXPY's own order, by columns."""
    indices = (index[::-1] for index in np.ndindex(variable.shape[::-1]))
    return [variable.name() + (f"[{','.join(map(str, index))}]" if index else "") for index in indices]


def _marked(variable: Any, attribute: str) -> Array:
    chosen, mask = variable.attributes[attribute], np.zeros(variable.shape, bool)
    if chosen is True:
        mask[...] = True
    elif chosen:
        mask[tuple(chosen)] = True
    return mask


def _add_variable(model: ModelData, variable: Any) -> None:
    attributes = variable.attributes
    if odd := [key for key, value in attributes.items() if key not in _LINEAR_ATTRIBUTES and value]:
        raise InputError(unsupported(f"the attribute {odd[0]} of {variable.name()}"))
    lower, upper = (
        np.broadcast_to(
            np.asarray(default if side is None else getattr(side, "value", side), float), variable.shape
        )
        for side, default in zip(attributes["bounds"] or (None, None), (-math.inf, math.inf))
    )
    binary = _marked(variable, "boolean")
    lower = np.where(binary | variable.is_nonneg(), np.maximum(lower, 0), lower)
    upper = np.minimum(upper, 0 if variable.is_nonpos() else np.where(binary, 1, math.inf))
    flat = (np.ravel(each, "F").tolist() for each in (lower, upper, binary | _marked(variable, "integer")))
    for name, least, most, whole in zip(_names(variable), *flat):
        if name in model.columns:
            raise InputError(f"two variables are named {name}")
        model.column(name, limit(least), limit(most), whole)


def _read(source: Source, reading: Reading) -> ModelData:
    import cvxpy
    import scipy.sparse

    problem = source.value
    if not isinstance(problem, cvxpy.Problem):
        raise InputError("expected a cvxpy.Problem")
    if unset := [each.name() for each in problem.parameters() if each.value is None]:
        raise InputError(f"the parameter {unset[0]} has no value")
    model = ModelData(maximize=isinstance(problem.objective, cvxpy.Maximize))
    # Stand-ins at 0 give each expression's constant and gradient, and leave the user's variables alone.
    stand_ins, first = {}, {}
    for variable in problem.variables():
        stand_in = stand_ins[id(variable)] = cvxpy.Variable(variable.shape)
        stand_in.value, first[stand_in.id] = np.zeros(variable.shape), len(model.cost)
        _add_variable(model, variable)

    def linear(expression: Any) -> tuple[list[dict[int, Any]], list[float]]:
        if not expression.is_affine():
            raise InputError(unsupported(f"the nonlinear term in {str(expression)[:80]}"))
        copy = expression.tree_copy(stand_ins)
        rows: list[dict[int, Any]] = [{} for _ in range(copy.size)]
        for variable, gradient in copy.grad.items():
            dense = not scipy.sparse.issparse(gradient)
            block = scipy.sparse.coo_array(
                np.reshape(gradient, (variable.size, copy.size)) if dense else gradient
            )
            block.sum_duplicates()
            for column, row, value in zip(block.row.tolist(), block.col.tolist(), block.data.tolist()):
                rows[row][first[variable.id] + column] = exact(value)
        constants = copy.value.toarray() if scipy.sparse.issparse(copy.value) else copy.value
        return rows, np.ravel(constants, "F").tolist()

    (costs,), (offset,) = linear(problem.objective.expr)
    model.offset = exact(offset)
    for column, cost in costs.items():
        model.cost[column] = cost
    for number, constraint in enumerate(problem.constraints):
        if (kind := type(constraint).__name__) not in _SIDES:
            raise InputError(unsupported(f"the {kind} constraint {str(constraint)[:80]}"))
        for place, (terms, constant) in enumerate(zip(*linear(constraint.expr))):
            lower, upper = (side or -limit(constant) for side in _SIDES[kind])
            model.add_row(f"constraints[{number}][{place}]", terms, lower, upper)
    return model


def load_values(problem: Any, values: Mapping[str, float]) -> set[str]:
    """Set the variables that have these names, and return the names that were found."""
    names = {variable: _names(variable) for variable in problem.variables()}
    found = {name for each in names.values() for name in each}
    if found == values.keys():
        for variable, own in names.items():
            variable.save_value(np.reshape([float(values[name]) for name in own], variable.shape, order="F"))
    return found if found <= values.keys() else set()


CVXPY = Format(("model",), by_package("cvxpy"), _read, holds="a linear model")
