"""What Numba lacks for vectors and caches: a type for each vector, its loads, and prefetching."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model


class Vector(types.Type):
    def __init__(self, layout: Any) -> None:
        self.layout = layout
        super().__init__(str(layout))


register_model(Vector)(lambda manager, vector: models.PrimitiveModel(manager, vector, vector.layout))


def address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, layout: Any) -> Any:
    """The place at an offset of the flattened array, as a pointer to another layout."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), layout.as_pointer())


def repeated(builder: Any, layout: Any, number: Any) -> Any:
    single = builder.insert_element(layout(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), layout.count)(None))


def loader(vector: Vector, stride: int) -> Any:
    """Makes `load(array, position)`, whose positions are `stride` entries apart."""

    @intrinsic
    def load(_: Any, array: Any, position: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
            offset = builder.mul(values[1], values[1].type(stride))
            return builder.load(address(context, builder, array, values[0], offset, vector.layout), align=2)

        return vector(array, types.intp), build

    return load


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        place, word = address(context, builder, array, values[0], values[1], ir.IntType(8)), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [place.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [place, word(0), word(3), word(1)])

    return types.void(array, types.intp), build
