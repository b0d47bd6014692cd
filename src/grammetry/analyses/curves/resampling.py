"""Resamples of whole documents, from which every interval is taken."""

import numpy as np

from grammetry.geometry.result import Floats


def document_weights(n_documents: int, resamples: int, rng: np.random.Generator) -> Floats:
    """How often each document is drawn: (1 + resamples, documents).

    Row 0 is the corpus as observed. Each further row draws `n_documents` with replacement.
    """
    weights = np.ones((1 + resamples, n_documents))
    if n_documents:
        weights[1:] = rng.multinomial(n_documents, np.full(n_documents, 1 / n_documents), resamples)
    return weights
