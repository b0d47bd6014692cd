"""From vectors to a `Cloud`: one float32 Gram matrix, and each point's rough neighbours."""

import ctypes
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
from numba import float32, float64, int64, uint64
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

from grammetry.geometry.cpu.cloud import Cloud, rounding_bound
from grammetry.geometry.cpu.compiled import compiled_sum, entry
from grammetry.geometry.cpu.selection import Scratch, new_scratch, select
from grammetry.geometry.cpu.vectors import LANES, TILE, mirror_tile
from grammetry.geometry.layer import MAX_NEIGHBOURS
from grammetry.geometry.result import Floats, Ints

_CENTRE_SAMPLE = 31
_STRIP = 16


def cloud_of(x: Floats, point: Ints, peak: float) -> Cloud:
    """The cloud in which word i sits at x[point[i]]. No coordinate is larger than `peak`."""
    first_word, point_of = np.unique(point, return_inverse=True)
    n, width = len(first_word), x.shape[1]
    places = min(MAX_NEIGHBOURS + 1, n)
    scale = 2.0 ** (40 - int(np.frexp(peak)[1]))
    single, double = _by_type(x)
    cloud = Cloud(
        single=single,
        double=double,
        first_word=first_word,
        point_of=point_of,
        unit=scale * scale,
        rounding=rounding_bound(width),
        norm=np.empty(n, np.float32),
        matrix=_padded_square(n),
        rough=np.empty((n, places), np.float32),
        rough_order=np.empty((n, places), np.int32),
        exact=np.full((n, places), -1.0),
        exact_order=np.empty((n, places), np.int32),
        band=np.empty(places + 1),
        band_order=np.empty(places + 1, np.int32),
    )
    centred = np.empty((n, width), np.float32)
    _centre(cloud, _median_of_some(x, first_word), scale, centred)
    upper_gram(centred, cloud.matrix)
    _finish(cloud, new_scratch())
    return cloud


def _by_type(x: Floats) -> tuple[Floats, Floats]:
    """The `single` and `double` of a `Cloud`: read-only views, one of them empty."""
    single, double = (
        x.view() if x.dtype == dtype else np.empty((0, 0), dtype)
        for dtype in (np.float32, np.float64)
    )
    single.flags.writeable = double.flags.writeable = False
    return single, double


def _padded_square(n: int) -> NDArray[np.float32]:
    """Room for an n x n matrix, in whole vectors that start on a cache line."""
    side = -(-n // LANES) * LANES
    room = np.empty(side * side + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + side * side].reshape(side, side)


def _median_of_some(x: Floats, words: Ints) -> NDArray[np.float64]:
    """A centre that outliers do not move. The nearer the points, the fewer need a second look."""
    sample = x[words[:: -(-len(words) // _CENTRE_SAMPLE)]]
    return np.sort(sample.T.copy())[:, len(sample) // 2].astype(np.float64)


@entry
def _centre(cloud: Cloud, centre: Floats, scale: float, centred: Floats) -> None:
    for point in range(len(centred)):
        word, row = cloud.first_word[point], centred[point]
        if len(cloud.single):
            for k in range(len(row)):
                row[k] = (cloud.single[word, k] - centre[k]) * scale
        else:
            for k in range(len(row)):
                row[k] = (cloud.double[word, k] - centre[k]) * scale
        cloud.norm[point] = _squared_norm(row)


@compiled_sum
def _squared_norm(x: Floats) -> float:
    total = 0.0
    for k in range(len(x)):
        total += float64(x[k]) * float64(x[k])
    return total


@entry
def _finish(cloud: Cloud, scratch: Scratch) -> None:
    """Turn the triangle into distances and lists, a strip of rows at a time while it is cached."""
    matrix, norm, n = cloud.matrix, cloud.norm, len(cloud.norm)
    guess = int64(0)
    for top in range(0, n, _STRIP):
        for left in range(0, top, TILE):
            for i in range(top, top + _STRIP, TILE):
                mirror_tile(matrix, i, left)
        for i in range(top, min(top + _STRIP, n)):
            row, own = matrix[i], norm[i]
            for j in range(top, i):
                row[j] = matrix[j, i]
            for j in range(uint64(i), uint64(n)):
                row[j] = max(own + norm[j] - float32(2) * row[j], float32(0))
            for j in range(n, len(row)):
                row[j] = np.inf
            row[i] = -np.inf
            guess = select(row, cloud.rough[i], cloud.rough_order[i], guess, scratch)


_ssyrk = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 10)(
    get_cython_function_address("scipy.linalg.cython_blas", "ssyrk")
)


def upper_gram(x: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Write x x^T to the upper triangle of `out`. BLAS sees both C-order arrays transposed."""
    n, width, side = (ctypes.byref(ctypes.c_int(size)) for size in (*x.shape, len(out)))
    one, zero = (ctypes.byref(ctypes.c_float(value)) for value in (1, 0))
    _ssyrk(b"L", b"T", n, width, one, x.ctypes.data, width, zero, out.ctypes.data, side)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS from starting threads within ours. Only speed depends on it."""
    controller = _controller()
    return nullcontext() if controller is None else controller.limit(limits=1, user_api="blas")


@cache
def _controller() -> Any:
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:
        return None
    return ThreadpoolController()
