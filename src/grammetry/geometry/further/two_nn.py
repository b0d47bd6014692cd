"""TwoNN (Facco et al. 2017), in its maximum-likelihood form and with no point left out."""

import numpy as np

from grammetry.geometry.layer import Array, Layer

TITLE = "TwoNN dimension"
FIRST_LAYER = 1


def two_nn(layer: Layer) -> Array:
    """r2 / r1: how much further the second nearest point is than the nearest."""
    return layer.radius(2) / layer.radius(1)


def of_points(ratios: Array) -> tuple[Array, Array]:
    """The number of points over the sum of their ln(r2 / r1)."""
    n = np.isfinite(ratios).sum(axis=1)
    d = n / np.nansum(np.log(ratios), axis=1)
    return d, d / np.sqrt(n)
