"""A document as a reader yields it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

WORD_COLUMNS = ("form", "upos", "start", "end", "sentence", "head", "deprel", "feats", "misc")
"""`start` and `end` index the text. `sentence` counts from 0. `head` is the row of the word's
syntactic head, or -1. `feats` and `misc` read `Key=Value|Key=Value`. An absent string is empty."""


@dataclass(frozen=True)
class Document:
    """One text. Its id and label are the user's own, and never become a path or a shell word."""

    id: str
    text: str
    label: str | None = None
    words: pd.DataFrame | None = None
    """Gold words, with `WORD_COLUMNS`, if the source is a treebank."""
    packed: bool = False
    """Whether the document was put together from loose sentences."""


def keep_words(words: pd.DataFrame, kept: pd.DataFrame) -> pd.DataFrame:
    """The words whose index is in `kept.word`, with `kept`'s columns and heads as new rows."""
    index = kept["word"].to_numpy(dtype=np.int64)
    subset = words.iloc[index].reset_index(drop=True)
    head = new_rows(index, len(words))[subset["head"].to_numpy(dtype=np.int64)]
    return subset.assign(head=head, **{name: kept[name].to_numpy() for name in kept.columns})


def new_rows(kept: np.ndarray, n_words: int) -> np.ndarray:
    """Maps a word's index to its row among the kept words; -1 for the rest, and for -1 itself."""
    rows = np.full(n_words + 1, -1)
    rows[kept] = np.arange(len(kept))
    return rows
