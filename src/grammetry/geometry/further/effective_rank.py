"""The number of directions over which a cloud's variance is spread."""

import numpy as np
from scipy.special import entr

from grammetry.geometry.layer import Layer

TITLE = "Effective rank"


def effective_rank(layer: Layer) -> float:
    """exp of the entropy of the principal axes' shares of the variance."""
    total = layer.variances.sum()
    return np.exp(entr(layer.variances / total).sum()) if total else np.nan
