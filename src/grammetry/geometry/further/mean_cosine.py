"""Anisotropy: how far the words of a document point the same way."""

import numpy as np

from grammetry.errors import InputError
from grammetry.geometry.layer import Array, Layer

TITLE = "Mean cosine to other forms"


def mean_cosine(layer: Layer) -> Array:
    """A word's mean cosine to the words of other forms."""
    if layer.forms is None:
        raise InputError(
            "mean_cosine needs the words' forms. Give `measure` what `embed` returned, or pass "
            "`forms`, one string a word."
        )
    _, form, counts = np.unique(layer.forms, return_inverse=True, return_counts=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        unit = layer.vectors / np.linalg.norm(layer.vectors, axis=1, keepdims=True)
        sums = np.add.reduceat(unit[np.argsort(form)], counts.cumsum() - counts)
        others = (sums.sum(axis=0) - sums)[form]
        return np.asarray(np.einsum("ij,ij->i", unit, others) / (len(form) - counts[form]))
