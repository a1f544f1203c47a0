"""Solving with a basis: its factors, and then one dense eta vector for each pivot since (the product form)."""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.kernels.simplex.lu import Steps
from prsolve.kernels.vectors import address, repeated

SIDES = 4
STEPS, ETAS = range(2)


class Inverse(NamedTuple):
    steps: Steps
    etas: Array
    eta_rows: Array
    counts: Array
    """Of the steps and of the etas."""
    support: Array


@intrinsic
def _subtract_row(_: Any, table: Any, target: Any, source: Any, factor: Any) -> Any:
    """`table[target] -= factor * table[source]` as one vector, which LLVM does not make of so short a loop."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), SIDES)
        data = address(context, builder, table, values[0], values[1].type(0), vector)
        into, out_of = (builder.gep(data, [row]) for row in values[1:3])
        factors = repeated(builder, vector, values[3])
        product = builder.fmul(factors, builder.load(out_of, align=8), flags=["contract"])
        builder.store(builder.fsub(builder.load(into, align=8), product, flags=["contract"]), into, align=8)

    return types.void(table, types.intp, types.intp, types.float64), build


@kernel(fastmath=True)
def solve_forward(inverse: Inverse, sides: Array, solutions: Array) -> None:
    """From a column of `sides`, which is cleared, to each row of `solutions`."""
    ends, factors = inverse.steps
    for step in range(inverse.counts[STEPS]):
        _subtract_row(sides, ends[step, 1], ends[step, 0], factors[step])
    for row in range(len(sides)):
        solutions[0, row], solutions[1, row], solutions[2, row] = sides[row, 0], sides[row, 1], sides[row, 2]
        sides[row, 0] = sides[row, 1] = sides[row, 2] = 0
    for eta in range(inverse.counts[ETAS]):
        for side in range(len(solutions)):
            amount = solutions[side, inverse.eta_rows[eta]]
            for row in range(len(sides) if abs(amount) > 1e-14 else 0):
                solutions[side, row] -= amount * inverse.etas[eta, row]


@kernel(fastmath=True)
def solve_backward(inverse: Inverse, vector: Array) -> None:
    """With the transposed factors alone."""
    ends, factors = inverse.steps
    for step in range(inverse.counts[STEPS] - 1, -1, -1):
        vector[ends[step, 0]] -= factors[step] * vector[ends[step, 1]]


@kernel(fastmath=True)
def inverse_row(inverse: Inverse, row: int, vector: Array) -> None:
    """Each eta can add only its own row to the support, so those steps are short."""
    for each in range(len(vector)):
        vector[each] = 0
    support, count = inverse.support, 1
    vector[row], support[0] = 1, row
    for eta in range(inverse.counts[ETAS] - 1, -1, -1):
        own, total, known = inverse.eta_rows[eta], 0.0, False
        for place in support[:count]:
            total, known = total + inverse.etas[eta, place] * vector[place], known | (place == own)
        vector[own] -= total
        support[count] = own
        count += abs(total) > 0 and not known
    solve_backward(inverse, vector)
