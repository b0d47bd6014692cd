"""What the CPU kernel computes for a further measure. Neighbours come in their exact order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grammetry.geometry.cpu.cloud import Cloud, kth_distance
from grammetry.geometry.cpu.compiled import entry
from grammetry.geometry.cpu.copies import distinct_cloud
from grammetry.geometry.layer import NEARBY, Layer
from grammetry.geometry.request import Request, read_state
from grammetry.geometry.result import Floats, Ints


@dataclass(frozen=True, repr=False, eq=False)
class CpuLayer(Layer):
    _request: Request

    def _read(self) -> Floats:
        return read_state(self._request, self.number).x

    @cached_property
    def _cloud(self) -> tuple[Cloud, float]:
        x, peak, unit = read_state(self._request, self.number).under(self._request.metric)
        return distinct_cloud(x, peak), unit

    def _radius(self, k: int) -> Floats:
        cloud, unit = self._cloud
        if k >= len(cloud.norm):
            return np.full(len(cloud.point_of), np.nan)
        _settle(cloud, k, k + 1)
        return np.asarray(unit * np.sqrt(cloud.exact[cloud.point_of, k] / cloud.unit))

    def _eigenvalues(self) -> Floats:
        x = self.vectors - self.vectors[0]  # so that a cloud of copies comes out as exact zeros
        x -= x.mean(axis=0)
        return np.linalg.eigvalsh(x.T @ x if len(x) > x.shape[1] else x @ x.T) / (len(x) - 1)


def nearest_on_cpu(request: Request, state: int) -> tuple[Ints, Floats]:
    x, peak, unit = read_state(request, state).under(request.cii_metric)
    neighbours, distances = nearest_words(distinct_cloud(x, peak))
    return neighbours, unit * distances


def _nearest_points(cloud: Cloud) -> tuple[Ints, Floats]:
    """Each point and then its nearest others, with their distances, which are not squared."""
    places = min(NEARBY + 1, len(cloud.norm))
    _settle(cloud, 1, places)
    order, squared = cloud.exact_order[:, :places].copy(), cloud.exact[:, :places].copy()
    order[:, 0], squared[:, 0] = np.arange(len(order)), 0
    return order, np.sqrt(squared / cloud.unit)


def nearest_words(cloud: Cloud) -> tuple[Ints, Floats]:
    """Each word's nearest other words, ties by index, with their distances."""
    order, distance = _nearest_points(cloud)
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
def _settle(cloud: Cloud, start: int, stop: int) -> None:
    for point in range(len(cloud.norm)):
        for k in range(start, stop):
            kth_distance(cloud, point, k)
