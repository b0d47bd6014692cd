"""One layer's distinct points, with rough distances between all and exact ones on demand.

Every distance in this package is squared. A rough distance is within `margin` of the exact one,
so a comparison is made on rough distances when they are further apart than that, and on exact
ones otherwise. Either way it comes out as in float64.
"""

from typing import NamedTuple

import numpy as np
from numba import float64, int64, uint64
from numpy.typing import NDArray

from grammetry.geometry.cpu.compiled import compiled, compiled_sum, inlined
from grammetry.geometry.result import Floats, Ints

_UNDERFLOW = 1e-30


class Cloud(NamedTuple):
    """Points are numbered in the order of their first words. In the lists, place 0 is the point."""

    single: Floats
    """The words' vectors as given, if they are float32; else empty."""
    double: Floats
    """The same for float64. Two fields let one compiled kernel serve both types."""
    first_word: Ints
    point_of: Ints
    unit: float
    """The power of two that takes a squared distance between vectors into float32's range."""
    rounding: float
    norm: NDArray[np.float32]
    """Each point's squared distance from the centre."""
    matrix: NDArray[np.float32]
    """Rough distances: minus infinity on the diagonal, and padded on the right with infinity."""
    rough: NDArray[np.float32]
    """The smallest entries of each row of the matrix, ascending."""
    rough_order: NDArray[np.int32]
    exact: NDArray[np.float64]
    """The exact distance to the k-th neighbour; -1 until `kth_distance` has found it."""
    exact_order: NDArray[np.int32]
    band: NDArray[np.float64]
    """Room for `kth_distance` to sort in."""
    band_order: NDArray[np.int32]


def rounding_bound(width: int) -> float:
    """The c for which a rough distance D from a point of squared norm n is within c (3n + D).

    In any order of summation, a float32 dot product is within width * 2^-24 * |x| |y|, and
    2 |x| |y| <= 2 |x| (|x| + sqrt D) <= 3n + D. Centring and the final sum add under 16 roundings,
    and an eighth more covers the terms of second order.
    """
    return 1.125 * (width + 16) * 2.0**-24


@inlined
def margin(cloud: Cloud, point: int, distance: float) -> float:
    return cloud.rounding * (3.0 * cloud.norm[uint64(point)] + distance) + _UNDERFLOW


@inlined
def exact_distance(cloud: Cloud, point: int, other: int) -> float:
    i, j = cloud.first_word[point], cloud.first_word[other]
    if len(cloud.single):
        return cloud.unit * _single_distance(cloud.single[i], cloud.single[j])
    return cloud.unit * _double_distance(cloud.double[i], cloud.double[j])


@compiled_sum
def _single_distance(x: NDArray[np.float32], y: NDArray[np.float32]) -> float:
    total = 0.0
    for k in range(len(x)):
        step = float64(x[k]) - float64(y[k])
        total += step * step
    return total


@compiled_sum
def _double_distance(x: NDArray[np.float64], y: NDArray[np.float64]) -> float:
    total = 0.0
    for k in range(len(x)):
        step = x[k] - y[k]
        total += step * step
    return total


@inlined
def kth_neighbour(cloud: Cloud, point: int, k: int) -> int:
    """The k-th neighbour, for any k short of the list's last place."""
    rough = cloud.rough[point, k]
    reach = 2 * margin(cloud, point, rough)
    if cloud.rough[point, k - 1] < rough - reach and cloud.rough[point, k + 1] > rough + reach:
        return cloud.rough_order[point, k]
    kth_distance(cloud, point, k)
    return cloud.exact_order[point, k]


@compiled
def kth_distance(cloud: Cloud, point: int, k: int) -> float:
    """The exact distance to the k-th neighbour, by sorting all within two margins of the rough one.

    Whatever lies outside that band is truly more than one margin away, so every member that turns
    out to be within one margin has found its place too.
    """
    if cloud.exact[point, k] >= 0:
        return cloud.exact[point, k]
    rough, places = cloud.rough[point], cloud.rough.shape[1]
    error = margin(cloud, point, rough[k])
    low, high = rough[k] - 2 * error, rough[k] + 2 * error
    start, stop = k, k + 1
    while rough[start - 1] >= low:
        start -= 1
    while stop < places and rough[stop] <= high:
        stop += 1

    end = start
    if stop < places:
        for place in range(start, stop):
            end = _insert(cloud, point, int64(cloud.rough_order[point, place]), start, end)
    else:  # the band may run on past the list
        for other in range(len(cloud.norm)):
            if low <= cloud.matrix[point, other] <= high:
                end = _insert(cloud, point, other, start, end)

    for place in range(start, end):
        if place == k or abs(cloud.band[place] - rough[k]) <= error:
            cloud.exact[point, place] = cloud.band[place]
            cloud.exact_order[point, place] = cloud.band_order[place]
    return cloud.exact[point, k]


@inlined
def _insert(cloud: Cloud, point: int, other: int, start: int, end: int) -> int:
    """Add a point to band[start:end], which is sorted by distance and index. Gives the new end."""
    distance = exact_distance(cloud, point, other)
    band, order = cloud.band, cloud.band_order
    place = end
    while place > start and (
        band[place - 1] > distance or (band[place - 1] == distance and order[place - 1] > other)
    ):
        band[place], order[place] = band[place - 1], order[place - 1]
        place -= 1
    band[place], order[place] = distance, other
    return min(end + 1, len(band) - 1)  # the band's spare place takes what falls off the list
