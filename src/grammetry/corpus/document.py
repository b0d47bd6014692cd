"""A document as a reader yields it."""

from dataclasses import dataclass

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
