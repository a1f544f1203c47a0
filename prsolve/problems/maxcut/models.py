"""The Goemans-Williamson SDP in CVXPY, and the textbook integer program."""

from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.modeling.linear import LinearModel
from prsolve.problems.maxcut.instance import MaxCut

_MAX_CONIC_VERTICES = 3000


def model(instance: MaxCut, integer: bool) -> Any:
    if integer:
        return _integer_model(instance)
    check_conic_size(instance.order)
    matrix = np.zeros((instance.order, instance.order))
    matrix[instance.tails, instance.heads] = matrix[instance.heads, instance.tails] = (
        instance.weights.floats()
    )
    return sdp_problem(matrix, float(instance.offset), instance.maximize)


def check_conic_size(size: int) -> None:
    if size > _MAX_CONIC_VERTICES:
        raise InputError(
            f"the SDP of {size} vertices would not fit in memory on CVXPY; the limit is {_MAX_CONIC_VERTICES}"
        )


def sdp_problem(
    weights: Array, offset: float = 0.0, maximize: bool = True, triangles: Array | None = None
) -> Any:
    """Its variable X stands for the products of spins. `triangles` holds three literals 2v + negated per row."""
    import cvxpy

    gram = cvxpy.Variable(weights.shape, symmetric=True, name="X")
    cut = weights.sum() / 4 - cvxpy.sum(cvxpy.multiply(weights / 4, gram))
    constraints = [gram >> 0, cvxpy.diag(gram) == 1]
    if triangles is not None and len(triangles):
        ones, others = triangles, np.roll(triangles, 1, axis=1)
        signs = 1 - 2 * ((ones ^ others) & 1)
        sides = (cvxpy.multiply(signs[:, k], gram[ones[:, k] >> 1, others[:, k] >> 1]) for k in range(3))
        constraints.append(sum(sides) >= -1)
    return cvxpy.Problem(
        cvxpy.Maximize(offset + cut) if maximize else cvxpy.Minimize(offset - cut), constraints
    )


def _integer_model(instance: MaxCut) -> LinearModel:
    """Linear models minimise, so for a maximum this one's objective is the user's, negated."""
    names = [*instance.names.texts(), "(root)"][: instance.order]
    tails = instance.tails
    heads = instance.heads
    built = LinearModel(instance.problem, float(-instance.offset if instance.maximize else instance.offset))

    def edges() -> list[list[tuple[str, str]]]:
        return [[(names[tail], names[head]) for tail, head in zip(tails.tolist(), heads.tolist())]]

    upper = np.r_[np.ones(instance.order - 1), 0]
    side = built.add_variables("side", (instance.order,), upper=upper, integer=True, labels=lambda: [names])
    cut = built.add_variables("cut", tails.shape, cost=-instance.weights.floats(), upper=1, labels=edges)
    # A positive edge needs only its two upper limits, and a negative edge its two lower ones.
    sign = np.where(instance.weights.units > 0, 1, -1)
    for name, direction in (("one_end", 1), ("other_end", -1)):
        rows = built.add_constraints(
            name, tails.shape, upper=2.0 * ((sign > 0) & (direction < 0)), labels=edges
        )
        built.add_terms(rows, cut, sign)
        built.add_terms(rows, side[tails], -direction)
        built.add_terms(rows, side[heads], -direction * sign)
    return built
