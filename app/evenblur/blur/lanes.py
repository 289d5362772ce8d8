"""Sixteen 16-bit integers as one value in a kernel, for loops that Numba vectorizes poorly.

Left alone, Numba sizes its vectors for the widest number in a loop, so one 32-bit sum halves the
speed of all the 16-bit work around it. These lanes are LLVM's own vectors, and so are portable.

Lanes take `+ - * & | >>`, `min`, `max` and `abs`, with an integer allowed on the right. `a > b`
has all bits set where it holds, for use with `&`. Like indexing in a kernel, `load` and `store`
check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 16


class Vector(types.Type):
    def __init__(self, bits: int, count: int) -> None:
        super().__init__(f"Vector({bits}, {count})")
        self.llvm = _llvm(bits, count)


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _llvm(bits: int, count: int = LANES) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), count)


_SHORTS = Vector(16, LANES)
_SUMS = Vector(32, LANES // 2)


def _pick(builder: Any, vector: Any, lanes: range | list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _llvm(32, len(lanes))(list(lanes)))


def _spread(builder: Any, value: Any, vector: ir.VectorType) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(
        vector(None), builder.trunc(value, vector.element), value.type(0)
    )
    return _pick(builder, first, [0] * vector.count)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    lanes = _llvm(signature.args[0].dtype.bitwidth)
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), lanes.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The 16 values from `index` on, of a contiguous array of 8- or 16-bit integers."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, signature, arguments), align=1)
        return (builder.sext if array.dtype.signed else builder.zext)(values, _SHORTS.llvm)

    return _SHORTS(array, types.int64), build


@intrinsic
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        narrowed = builder.trunc(arguments[2], _llvm(array.dtype.bitwidth))
        builder.store(narrowed, _address(context, builder, signature, arguments), align=1)

    return types.none(array, types.int64, _SHORTS), build


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One integer in every lane."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _spread(builder, arguments[0], _SHORTS.llvm)

    return _SHORTS(types.int64), build


@intrinsic
def dot(_: Any, left: Any, right: Any) -> Any:
    """The products, added in pairs: eight 32-bit sums, to add up with `+` and then `total`."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        products = builder.mul(*(builder.sext(values, _llvm(32)) for values in arguments))
        return builder.add(*(_pick(builder, products, range(odd, LANES, 2)) for odd in (0, 1)))

    return _SUMS(_SHORTS, _SHORTS), build


@intrinsic
def scale(_: Any, values: Any, weights: Any) -> Any:
    """`values × weights // 65536`, both read as unsigned."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        products = builder.mul(*(builder.zext(each, _llvm(32)) for each in arguments))
        return builder.trunc(builder.lshr(products, _llvm(32)(16)), _SHORTS.llvm)

    return _SHORTS(_SHORTS, _SHORTS), build


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        count = vector.llvm.count
        sums = builder.sext(arguments[0], _llvm(64, count))
        while count := count // 2:
            halves = range(count), range(count, 2 * count)
            sums = builder.add(*(_pick(builder, sums, half) for half in halves))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.int64(vector), build


def _define(emit: Callable[[Any, Any, Any], Any], *functions: Any) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], _spread(builder, arguments[1], left.llvm))

        return left(left, left if right == left else types.int64), build

    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Vector) else None

    for function in functions:
        overload(function)(choose)


def _greater(builder: Any, left: Any, right: Any) -> Any:
    return builder.sext(builder.icmp_signed(">", left, right), left.type)


def _least(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed("<", left, right), left, right)


def _most(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed(">", left, right), left, right)


_define(ir.IRBuilder.add, operator.add, operator.iadd)
_define(ir.IRBuilder.sub, operator.sub, operator.isub)
_define(ir.IRBuilder.mul, operator.mul)
_define(ir.IRBuilder.and_, operator.and_, operator.iand)
_define(ir.IRBuilder.or_, operator.or_, operator.ior)
_define(ir.IRBuilder.lshr, operator.rshift)
_define(_greater, operator.gt)
_define(_least, min)
_define(_most, max)


@overload(abs)
def _abs(values: Any) -> Any:
    def implementation(values: Any) -> Any:
        return max(values, spread(0) - values)

    return implementation if isinstance(values, Vector) else None
