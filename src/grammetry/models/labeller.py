"""Topic labels from a sentence encoder, for a corpus that has none. They are model-labelled."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from grammetry.models.vectors import Vectors


def sentence_vector(text: str, extract: Callable[[str, pd.DataFrame], Vectors]) -> np.ndarray:
    """The mean of the last state over all the text's pieces, at unit length.

    A document's label is the topic whose description has the nearest such vector.
    """
    whole = pd.DataFrame({"start": [0], "end": [len(text)]})
    vector = extract(text, whole).array[-1].sum(axis=0)
    return vector / (np.linalg.norm(vector) or 1)
