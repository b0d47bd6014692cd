"""From vectors to a `Cloud`: one float32 Gram matrix, and each point's rough neighbours."""

import numpy as np
from numpy.typing import NDArray

from grammetry.geometry.constants import MAX_NEIGHBOURS
from grammetry.geometry.cpu.blas import lower_gram
from grammetry.geometry.cpu.cloud import Cloud, rounding_bound
from grammetry.geometry.cpu.compiled import compiled, compiled_sum
from grammetry.geometry.cpu.selection import ROOM, select
from grammetry.geometry.result import Floats, Ints

_CENTRE_SAMPLE = 31
_STRIP = 16


def cloud_of(x: Floats, point: Ints, peak: float) -> Cloud:
    """The cloud in which word i sits at x[point[i]]. No coordinate is larger than `peak`."""
    first_word, point_of = np.unique(point, return_inverse=True)
    n, width = len(first_word), x.shape[1]
    places = min(MAX_NEIGHBOURS + 1, n)
    scale = 2.0 ** (40 - int(np.frexp(peak)[1]))
    single, double = by_type(x)
    cloud = Cloud(
        single=single,
        double=double,
        first_word=first_word,
        point_of=point_of,
        unit=scale * scale,
        rounding=rounding_bound(width),
        norm=np.empty(n, np.float32),
        matrix=np.empty((n, n), np.float32),
        rough=np.empty((n, places), np.float32),
        rough_order=np.empty((n, places), np.int32),
        exact=np.full((n, places), -1.0),
        exact_order=np.empty((n, places), np.int32),
        band=np.empty(places + 1),
        band_order=np.empty(places + 1, np.int32),
    )
    centred = np.empty((n, width), np.float32)
    _centre(cloud, _median_of_some(x, first_word), scale, centred)
    lower_gram(centred, cloud.matrix)
    bits = cloud.matrix.view(np.int32), cloud.rough.view(np.int32)
    _finish(cloud, *bits, np.empty((2, ROOM + 1), np.int32))
    return cloud


def by_type(x: Floats) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """The `single` and `double` of a `Cloud`: read-only views, one of them empty."""
    single, double = (
        x.view() if x.dtype == dtype else np.empty((0, 0), dtype)
        for dtype in (np.float32, np.float64)
    )
    single.flags.writeable = double.flags.writeable = False
    return single, double


def _median_of_some(x: Floats, words: Ints) -> NDArray[np.float64]:
    """A centre that outliers do not move. The nearer the points, the fewer need a second look."""
    sample = x[words[:: -(-len(words) // _CENTRE_SAMPLE)]]
    return np.sort(sample.T.copy())[:, len(sample) // 2].astype(np.float64)


@compiled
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
        total += np.float64(x[k]) * np.float64(x[k])
    return total


@compiled
def _finish(cloud: Cloud, matrix_bits: Ints, rough_bits: Ints, scratch: Ints) -> None:
    """Turn the triangle into distances and lists, a strip of rows at a time while it is cached."""
    matrix, norm, n = cloud.matrix, cloud.norm, len(cloud.norm)
    guess = np.int64(0)
    for top in range(0, n, _STRIP):
        bottom = min(top + _STRIP, n)
        for j in range(np.uint64(top), np.uint64(n)):
            for i in range(np.uint64(top), min(np.uint64(bottom), j)):
                matrix[i, j] = matrix[j, i]
        for i in range(top, bottom):
            row, own = matrix[i], norm[i]
            for j in range(n):
                row[j] = max(own + norm[j] - np.float32(2) * row[j], np.float32(0))
            row[i] = -np.inf
            guess = select(matrix_bits[i], rough_bits[i], cloud.rough_order[i], guess, scratch)
