"""A point's k-th neighbour and the distance to it, made exact only where they are asked for."""

from numba import int64

from grammetry.geometry.cpu.cloud import Cloud, exact_distance, margin
from grammetry.geometry.cpu.compiled import compiled, inlined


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
