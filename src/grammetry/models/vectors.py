"""A document's word vectors, whether fresh from a model or read from a store."""

from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Vectors:
    states: Any
    """Float32, (states, words, width): a tensor on the model's device, or a lazy array."""
    words: pd.DataFrame
    """A row for each word that has a vector: its index `word`, its number of `pieces`, and
    whether one of them is `shared` with another word."""
    notes: dict[str, Any]
    """How the model read the document: the number of `windows`, and BigBird's `attention`."""
