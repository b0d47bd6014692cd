"""A cloud's lists of neighbours in exact order, for the further measures."""

import numpy as np

from grammetry.geometry.cpu.cloud import Cloud, kth_distance
from grammetry.geometry.cpu.compiled import entry
from grammetry.geometry.plain import NEARBY
from grammetry.geometry.result import Floats, Ints


def nearest_points(cloud: Cloud) -> tuple[Ints, Floats]:
    """Each point and then its nearest others, with their distances, which are not squared."""
    places = min(NEARBY + 1, len(cloud.norm))
    _settle(cloud, places)
    order, squared = cloud.exact_order[:, :places].copy(), cloud.exact[:, :places].copy()
    order[:, 0], squared[:, 0] = np.arange(len(order)), 0
    return order, np.sqrt(squared / cloud.unit)


def nearest_words(cloud: Cloud) -> tuple[Ints, Floats]:
    """Each word's nearest other words, ties by index, with their distances."""
    order, distance = nearest_points(cloud)
    n_words = len(cloud.point_of)
    by_point, counts = np.argsort(cloud.point_of, kind="stable"), np.bincount(cloud.point_of)
    place = np.arange(min(counts.max(), NEARBY + 1))
    members = by_point[((counts.cumsum() - counts)[:, None] + place).clip(max=n_words - 1)]
    words = members[order].reshape(len(order), -1)
    apart = np.where(place < counts[order][..., None], distance[..., None], np.inf)
    apart = apart.reshape(words.shape)
    first = np.lexsort((words, apart))[:, : min(NEARBY + 1, n_words)]
    words, apart = (np.take_along_axis(a, first, axis=1)[cloud.point_of] for a in (words, apart))
    own = words == np.arange(n_words)[:, None]
    own[:, -1] |= ~own.any(axis=1)  # a word with many earlier copies is not in its own list
    return words[~own].reshape(n_words, -1), apart[~own].reshape(n_words, -1)


@entry
def _settle(cloud: Cloud, places: int) -> None:
    for point in range(len(cloud.norm)):
        for k in range(1, places):
            kth_distance(cloud, point, k)
