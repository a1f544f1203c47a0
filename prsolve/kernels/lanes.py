"""Eight float32 lanes as one value inside kernels.

LLVM does not vectorise loops over a handful of labels by itself, so kernels spell the vectors out.
`+`, `-` and `*` work on lanes; `load` and `store` take a flat float32 array and a position in vectors.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from prsolve.kernels.vectors import Vector, address, loader, repeated

WIDTH = 8
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_LANES = Vector(_VECTOR)
load = loader(_LANES, WIDTH)


@intrinsic
def store(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        offset = builder.mul(values[1], values[1].type(WIDTH))
        builder.store(values[2], address(context, builder, array, values[0], offset, _VECTOR), align=4)

    return types.void(array, types.intp, lanes), build


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), order))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return _LANES(types.float32), lambda _, builder, __, values: repeated(builder, _VECTOR, values[0])


def _lanewise(combine: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, one: Any, other: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _, builder, __, values: combine(builder, *values)

    return apply


def _across(combine: Callable[..., Any]) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        vector = values[0]
        for distance in (4, 2, 1):
            vector = combine(
                builder, vector, _shuffled(builder, vector, [i ^ distance for i in range(WIDTH)])
            )
        return builder.extract_element(vector, ir.IntType(32)(0))

    return intrinsic(lambda _, lanes: (types.float32(_LANES), build))


def _larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", one, other), one, other)


larger = _lanewise(_larger)
smaller = _lanewise(
    lambda builder, one, other: builder.select(builder.fcmp_ordered("<", one, other), one, other)
)
above = _lanewise(lambda builder, one, other: builder.uitofp(builder.fcmp_ordered(">", one, other), _VECTOR))
"""1 in each lane where the first is greater, else 0."""
total = _across(ir.IRBuilder.fadd)
largest = _across(_larger)


def _define(symbol: Any, instruction: Callable[..., Any]) -> None:
    apply = _lanewise(instruction)

    @overload(symbol)
    def _(one, other):  # type: ignore[no-untyped-def]  # Numba compares this signature with the lambda's
        return (lambda one, other: apply(one, other)) if one == other == _LANES else None


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
