"""Vector operations that the compiler does not find by itself, in LLVM's portable terms.

None checks its bounds: the matrix is padded to a multiple of `LANES` for them.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
TILE = 8

_INT = ir.IntType(32)


@intrinsic
def mask_between(typing: Any, row: Any, start: Any, low: Any, high: Any) -> Any:
    """An int64 whose bit b says whether low <= row[start + b] <= high, in float32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, row, args[0], [args[1]], LANES), align=4)
        bounds = (builder.insert_element(values, bound, _INT(0)) for bound in args[2:])
        least, most = (_shuffle(builder, bound, bound, [0] * LANES) for bound in bounds)
        above = builder.fcmp_ordered(">=", values, least)
        below = builder.fcmp_ordered("<=", values, most)
        return builder.bitcast(builder.and_(above, below), ir.IntType(LANES))

    return types.int64(row, types.int64, types.float32, types.float32), generate


@intrinsic
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The position of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), generate


@intrinsic
def mirror_tile(typing: Any, matrix: Any, top: Any, left: Any) -> Any:
    """Fill the TILE x TILE square at (top, left) with the transpose of the one at (left, top)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def line(i: Any, step: int, j: Any) -> Any:
            index = [builder.add(i, i.type(step)), j]
            return _address(context, builder, matrix, args[0], index, TILE)

        lines = [builder.load(line(args[2], step, args[1]), align=4) for step in range(TILE)]
        for half in (1, 2, 4):  # swap the off-diagonal blocks of every square of twice this side
            upper = [lane + TILE - half if lane & half else lane for lane in range(TILE)]
            lower = [lane + half for lane in upper]
            for step in (step for step in range(TILE) if not step & half):
                pair = lines[step], lines[step + half]
                lines[step] = _shuffle(builder, *pair, upper)
                lines[step + half] = _shuffle(builder, *pair, lower)
        for step in range(TILE):
            builder.store(lines[step], line(args[1], step, args[2]), align=4)
        return context.get_dummy_value()

    return types.void(matrix, types.int64, types.int64), generate


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, lanes: int) -> Any:
    """A pointer to `lanes` entries of an array, from `index` on."""
    fields = context.make_array(kind)(context, builder, array)
    entry = cgutils.get_item_pointer(context, builder, kind, fields, index)
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(entry, vector.as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT, len(lanes)), lanes))
