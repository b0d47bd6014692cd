"""A cloud's linear dimension, by principal component analysis."""

import numpy as np

from grammetry.geometry.layer import Layer

TITLE = "Axes that hold 90% of the variance"


def pca_90(layer: Layer) -> float:
    """The fewest principal axes that hold 90% of the variance, give or take rounding."""
    held = layer.variances.cumsum()
    return 1 + np.sum(held < (0.9 - 1e-12) * held[-1]) if held[-1] else np.nan
