"""Sixteen float32 values as one numba value, which LLVM maps to whatever vectors the CPU has.

BLAS spends half its time packing at a pathway's size, and numba's own vectoriser will not keep
a block of sums in registers. Offsets count elements of a contiguous array, and are not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

# Callers do not pass the first parameter, which numba's own annotations do not allow for.
intrinsic: Any = extending.intrinsic

WIDTH = 16
FITS_ONE_REGISTER = bool(binding.get_host_cpu_features().get("avx512f"))
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _Lanes()


def _emit(signature: Any, code: Callable[..., Any]) -> tuple[Any, Any]:
    return signature, lambda _context, builder, _signature, values: code(builder, *values)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _is_floats(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values[:2]), align=4)

    return (_LANES(array, types.intp), code) if _is_floats(array) else None


@intrinsic
def store(_typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return (types.void(array, types.intp, _LANES), code) if _is_floats(array) else None


@intrinsic
def spread(_typing: Any, value: Any) -> Any:
    """The value in every lane."""

    return _emit(_LANES(types.float32), _broadcast)


@intrinsic
def spread_at(_typing: Any, array: Any, offset: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return _broadcast(builder, builder.load(builder.gep(data, [values[1]])))

    return (_LANES(array, types.intp), code) if _is_floats(array) else None


@intrinsic
def times(_typing: Any, a: Any, b: Any) -> Any:
    return _emit(_LANES(_LANES, _LANES), lambda builder, a, b: builder.fmul(a, b))


@intrinsic
def plus(_typing: Any, a: Any, b: Any) -> Any:
    return _emit(_LANES(_LANES, _LANES), lambda builder, a, b: builder.fadd(a, b))


@intrinsic
def absolute(_typing: Any, lanes: Any) -> Any:
    def code(builder: Any, lanes: Any) -> Any:
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.fabs.v{WIDTH}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [lanes])

    return _emit(_LANES(_LANES), code)


@intrinsic
def add_product(_typing: Any, total: Any, a: Any, b: Any) -> Any:
    """total + a·b, fused where the CPU can."""

    def code(builder: Any, total: Any, a: Any, b: Any) -> Any:
        return builder.fadd(total, builder.fmul(a, b, flags=["contract"]), flags=["contract"])

    return _emit(_LANES(_LANES, _LANES, _LANES), code)


@intrinsic
def lane_sum(_typing: Any, lanes: Any) -> Any:
    def code(builder: Any, lanes: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{WIDTH}f32"
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, [ir.FloatType()(0), lanes], fastmath=["reassoc"])

    return _emit(types.float32(_LANES), code)


@intrinsic
def transpose(_typing: Any, source: Any, rows: Any, offset: Any, target: Any, at: Any) -> Any:
    """Writes the lanes at `rows[n] + offset`, turned, to the 16 × 16 values from `at`."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def pointer(array: int, base: Any, step: Any) -> Any:
            return _address(
                context, builder, signature.args[array], values[array], builder.add(base, step)
            )

        index = context.get_value_type(types.intp)
        starts = context.make_array(rows)(context, builder, values[1]).data
        lanes = [
            builder.load(
                pointer(0, builder.load(builder.gep(starts, [index(n)])), values[2]), align=4
            )
            for n in range(WIDTH)
        ]
        half, mask = WIDTH // 2, ir.VectorType(ir.IntType(32), WIDTH)
        halves = [
            mask([start + n // 2 + n % 2 * WIDTH for n in range(WIDTH)]) for start in (0, half)
        ]
        for _ in range(half.bit_length()):  # four perfect shuffles make a transposition
            lanes = [
                builder.shuffle_vector(lanes[n], lanes[n + half], which)
                for n in range(half)
                for which in halves
            ]
        for n, turned in enumerate(lanes):
            builder.store(turned, pointer(3, values[4], index(n * WIDTH)), align=4)

    signature = types.void(source, rows, types.intp, target, types.intp)
    return (signature, code) if _is_floats(source) and _is_floats(target) else None
