"""Topic labels from a sentence encoder, for a corpus that has none. They are model-labelled."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from grammetry.models.extractor import Extractor


def nearest_topics(
    texts: Iterable[str], topics: Mapping[str, str], extract: Extractor
) -> pd.DataFrame:
    """The cosine of each text (rows) with each topic's description (columns)."""
    described = np.stack([_embedding(text, extract) for text in topics.values()])
    return pd.DataFrame(
        [described @ _embedding(text, extract) for text in texts], columns=[*topics]
    )


def _embedding(text: str, extract: Extractor) -> np.ndarray:
    """The mean of the last state over all the text's pieces, at unit length."""
    whole = pd.DataFrame({"start": [0], "end": [len(text)]})
    vector = extract(text, whole).states[-1].sum(dim=0).cpu().numpy()
    return vector / (np.linalg.norm(vector) or 1)
