"""Features of curves. The last axis of every array runs over layers 1 to L."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from grammetry.analyses.claims.curves import Curves
from grammetry.geometry.result import Floats, Ints

PROMINENCE = 0.02
"""A local peak stands out by at least this share of its curve's range."""


def stretch(curves: Floats, start: str, stop: str) -> Floats:
    """The layers l with start < l / L <= stop, given as fractions such as "1/4"."""
    depth = curves.shape[-1]
    return curves[..., int(Fraction(start) * depth) : int(Fraction(stop) * depth)]


def peak(curves: Floats) -> Ints:
    """The layer at which each curve is highest."""
    return curves.argmax(axis=-1) + 1


def collapse(curves: Floats) -> Ints:
    """The first layer at or below half-way from the peak to the later minimum; L + 1 if none."""
    depth, top = curves.shape[-1], curves.max(axis=-1, keepdims=True)
    later = np.where(np.arange(1, depth + 1) > peak(curves)[..., None], curves, np.inf)
    fallen = (later <= (top + later.min(axis=-1, keepdims=True)) / 2) & (later < top)
    return np.where(fallen.any(axis=-1), fallen.argmax(axis=-1) + 1, depth + 1)


def local_peaks(curves: Floats) -> NDArray[np.bool_]:
    """Whether each layer of a (draws, layers) array is a local peak."""
    found = np.zeros(curves.shape, dtype=bool)
    for row, curve in zip(found, curves, strict=True):
        row[find_peaks(curve, prominence=PROMINENCE * np.ptp(curve))[0]] = True
    return found


def slope(curves: Floats) -> Floats:
    """The least-squares change per layer."""
    layer = np.arange(curves.shape[-1]) - (curves.shape[-1] - 1) / 2
    return curves @ layer / (layer @ layer)


def paired(x: Curves, y: Curves, tags: Sequence[str]) -> tuple[Floats, Floats]:
    """Two measures' (tags, draws, layers) arrays, for those of the tags that both have."""
    shared = y.present(x.present(tags))
    return x.stack(shared), y.stack(shared)
