"""32 replicas of a spin system in the 16-bit lanes of one vector. Arrays have a row of lanes per vertex."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from prsolve.core.numbers import Array
from prsolve.kernels.vectors import Vector, address, loader, repeated

REPLICAS = 32
_NARROW, _WIDE = (ir.VectorType(ir.IntType(bits), REPLICAS) for bits in (16, 32))
_ROW = Vector(_NARROW)
load = loader(_ROW, 1)


def aligned_rows(count: int) -> Array:
    """Uninitialised rows that each fill one cache line."""
    room = np.empty((count + 1) * REPLICAS, np.int16)
    return room[-room.ctypes.data % 64 // 2 :][: count * REPLICAS].reshape(count, REPLICAS)


@intrinsic
def zeros(_: Any) -> Any:
    return _ROW(), lambda *_: _NARROW(None)


@intrinsic
def add_multiple(_: Any, row: Any, factor: Any, other: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.add(values[0], builder.mul(repeated(builder, _NARROW, values[1]), values[2]))

    return _ROW(_ROW, types.int16, _ROW), build


@intrinsic
def metropolis(_: Any, spins: Any, offset: Any, fields: Any, draws: Any, heats: Any, gains: Any) -> Any:
    """Flip the spins that lose at most draw · heat / 2¹⁶, and add what they gain to the 32-bit `gains`."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        place = address(context, builder, spins, values[0], values[1], _NARROW)
        totals = address(context, builder, gains, values[5], ir.IntType(64)(0), _WIDE)
        own = builder.load(place, align=2)
        gain = builder.mul(own, values[2])
        product = builder.mul(*(builder.zext(value, _WIDE) for value in values[3:5]))
        allowed = builder.trunc(builder.lshr(product, _WIDE([16] * REPLICAS)), _NARROW)
        flips = builder.icmp_signed(">=", gain, builder.sub(_NARROW(None), allowed))
        builder.store(builder.select(flips, builder.sub(_NARROW(None), own), own), place, align=2)
        gained = builder.sext(builder.select(flips, gain, _NARROW(None)), _WIDE)
        builder.store(builder.add(builder.load(totals, align=4), gained), totals, align=4)

    return types.void(spins, types.intp, _ROW, _ROW, _ROW, gains), build
