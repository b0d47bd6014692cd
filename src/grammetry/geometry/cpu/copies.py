"""Which words are copies of one point: equal vectors by fingerprint, near ones from the cloud."""

import numpy as np
from numba import int64

from grammetry.geometry.cpu.cloud import Cloud, exact_distance, kth_distance, margin
from grammetry.geometry.cpu.compiled import entry
from grammetry.geometry.cpu.matrix import cloud_of
from grammetry.geometry.plain import COPY_RADIUS
from grammetry.geometry.result import Floats, Ints

_FINGERPRINT = 16
"""The coordinates that are looked at to tell which vectors may be equal."""


def distinct_cloud(x: Floats, peak: float) -> Cloud:
    """The cloud of a state's points. Near copies are rare, and cost a second matrix."""
    cloud = cloud_of(x, _first_equal(x), peak)
    leader = _first_near(cloud, x)
    if (leader == np.arange(len(leader))).all():
        return cloud
    while (leader != leader[leader]).any():
        leader = leader[leader]
    point = cloud.first_word[leader[cloud.point_of]]
    del cloud
    return cloud_of(x, point, peak)


def _first_equal(x: Floats) -> Ints:
    """For each word, the first with the same vector. `_first_near` finds any that this misses."""
    some = x[:, :_FINGERPRINT]
    prints = (some * np.sin(np.arange(1.0, some.shape[1] + 1) ** 2)).sum(axis=1)
    _, first, inverse = np.unique(prints, return_index=True, return_inverse=True)
    point = first[inverse]
    later = np.flatnonzero(point != np.arange(len(x)))
    unequal = later[(x[later] != x[point[later]]).any(axis=1)]
    point[unequal] = unequal
    return point


def _first_near(cloud: Cloud, x: Floats) -> Ints:
    """For each point, the first that is within the copy radius.

    The radius is a share of the layer's spread, whose medians are slow to compute. So an upper
    bound is tried first: if m is the words' mean squared norm about any centre, half of them lie
    within sqrt(2m) of it, and so does their coordinate-wise median.
    """
    leader = np.arange(len(cloud.norm))
    ceiling = 9 * cloud.norm[cloud.point_of].mean(dtype=np.float64)
    if len(leader) > 1 and _lead(cloud, COPY_RADIUS**2 * float(ceiling), leader):
        x = x.astype(np.float64)
        x -= np.median(x, axis=0)
        spread = np.median(np.linalg.norm(x, axis=1))
        _lead(cloud, float(cloud.unit * (COPY_RADIUS * spread) ** 2), leader)
    return leader


@entry
def _lead(cloud: Cloud, radius: float, leader: Ints) -> bool:
    """Fill `leader` for a squared radius, and say if any point follows another."""
    found = False
    for point in range(len(leader)):
        leader[point] = point
        reach = radius + margin(cloud, point, radius)
        if cloud.rough[point, 1] > reach or kth_distance(cloud, point, int64(1)) > radius:
            continue
        for other in range(point):
            if cloud.matrix[point, other] <= reach:
                distance = exact_distance(cloud, point, other)
                if distance < radius or distance == 0:
                    leader[point], found = other, True
                    break
    return found
