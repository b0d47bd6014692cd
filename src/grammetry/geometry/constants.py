"""The method's fixed numbers, shared by the plain statement and the kernels."""

from typing import Literal

from scipy.special import chdtri

Metric = Literal["euclidean", "cosine"]

COPY_RADIUS = 1e-6
"""Vectors closer than this share of the layer's spread are copies of one point."""

MIN_POINTS = 22
"""A layer with fewer distinct points has no cID and no local ID."""

MAX_NEIGHBOURS = 100
"""K, the largest neighbourhood that ABIDE considers."""

LOCAL_NEIGHBOURS = 20
"""The k of the Levina-Bickel estimate."""

ROUNDS = 5
TAU_BASE = 0.2032
TAU_CAP = 0.95


def density_threshold(alpha: float) -> float:
    """The chi-squared quantile, at one degree of freedom, past which two densities differ."""
    return float(chdtri(1, alpha))
