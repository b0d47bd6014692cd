"""How little the vector turns from one word to the next."""

import numpy as np

from grammetry.geometry.layer import Array, Layer

TITLE = "Cosine to the next word"


def next_cosine(layer: Layer) -> Array:
    """A word's cosine to the next word that is measured. The last word has none."""
    x = layer.vectors
    length = np.sqrt(np.einsum("ij,ij->i", x, x))
    with np.errstate(invalid="ignore"):  # a vector of zeros has no cosine
        return np.append(np.einsum("ij,ij->i", x[:-1], x[1:]) / (length[:-1] * length[1:]), np.nan)
