"""Local ID: the one result that is a sum and not a count, and so keeps some float32 rounding."""

import numpy as np
from numba import float64

from grammetry.geometry.cpu.cloud import Cloud, margin
from grammetry.geometry.cpu.compiled import entry, inlined
from grammetry.geometry.cpu.neighbours import kth_distance
from grammetry.geometry.result import Floats

CANCELLATION = 32
"""A rough distance D will do if 3n + D, the size that its rounding follows, is under this many D.

That leaves local ID within 1e-4 of float64's on real states.
"""


@entry
def fill_local_id(cloud: Cloud, k: int, local_id: Floats) -> None:
    """(k - 1) / sum_j ln(r_k / r_j). A small sum magnifies errors, and so gets less tolerance."""
    for point in range(len(local_id)):
        total = 1.0
        for _ in range(2):
            total = _sum_of_logs(cloud, point, k, CANCELLATION * cloud.rounding * total)
            if total >= 1:
                break
        local_id[point] = (k - 1) / total if total > 0 else np.nan


@inlined
def _sum_of_logs(cloud: Cloud, point: int, k: int, tolerance: float) -> float:
    """The ratios are multiplied for as long as is safe, which saves nearly every logarithm."""
    total, product, outer = 0.0, 1.0, 0.0
    for j in range(k, 0, -1):
        distance = float64(cloud.rough[point, j])
        if margin(cloud, point, cloud.rough[point, j]) >= tolerance * distance:
            distance = kth_distance(cloud, point, j)
        if j == k:
            outer = distance
        product *= outer / distance
        if product > 1e50:
            total, product = total + np.log(product), 1.0
    return (total + np.log(product)) / 2
