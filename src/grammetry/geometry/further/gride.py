"""GRIDE (Denti et al. 2022): the intrinsic dimension at growing scales. At 2 it is TwoNN."""

import numpy as np
from scipy.special import exprel

from grammetry.geometry.layer import Array, Layer

TITLE = "GRIDE dimension"
FIRST_LAYER = 1
SCALES = (2, 4, 8, 16, 32, 64)


def gride(layer: Layer, scale: int) -> Array:
    """m = r(2n) / r(n), where the scale is 2n."""
    return layer.radius(scale) / layer.radius(scale // 2)


def of_points(ratios: Array, scale: int) -> tuple[Array, Array]:
    """The d that maximises the sum of ln d + (n - 1) ln(m^d - 1) - ((2n - 1) d + 1) ln m.

    The sum's slope is convex and falling in d, so Newton's method climbs to its root from below.
    The start is never above the root, and at least two thirds of it; six rounds then find it.
    """
    n, counted = scale // 2, np.isfinite(ratios)
    log_m = np.log(np.where(counted, ratios, 1))
    points, total = counted.sum(axis=1), log_m.sum(axis=1)
    d = points / total * 2 * n / (3 * n - 1)
    for _ in range(6):
        t = d[:, None] * log_m
        h = counted / exprel(-t)  # d ln m / (1 - m^-d), which is finite even where m is 1
        slope = (points + (n - 1) * h.sum(axis=1)) / d - (2 * n - 1) * total
        information = (points + (n - 1) * (h * h * np.exp(-t)).sum(axis=1)) / d**2
        d += slope / information
    return d, information**-0.5
