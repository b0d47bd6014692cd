"""A document and its words, and how to take a part of either."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry.errors import InputError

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
    metadata: Mapping[str, str] = field(default_factory=dict, compare=False)
    """What else is known of it, such as its speaker's age. A missing value has no key."""


def gold_words(document: Document) -> pd.DataFrame:
    """The words that a treebank gave the document."""
    if document.words is None:
        raise InputError(
            f"The document {document.id} has no gold tags, which only CoNLL-U files carry. "
            "Set the corpus's `tagger` (--tagger) to a spaCy pipeline."
        )
    return document.words


def keep_words(words: pd.DataFrame | pa.Table, kept: Any) -> pd.DataFrame:
    """The words whose index is in `kept["word"]`, with `kept`'s columns and heads as new rows."""
    index = np.asarray(kept["word"], dtype=np.int64)
    subset = pa.table(words).take(index)
    columns = dict(zip(subset.column_names, subset.columns, strict=True))
    columns["head"] = new_rows(index, len(words))[np.asarray(columns["head"], dtype=np.int64)]
    return pa.table(columns | dict(kept)).to_pandas(use_threads=False)


def new_rows(kept: np.ndarray, n_words: int) -> np.ndarray:
    """Maps a word's index to its row among the kept words; -1 for the rest, and for -1 itself."""
    rows = np.full(n_words + 1, -1)
    rows[kept] = np.arange(len(kept))
    return rows


def cut(
    document: Document, max_words: int, *, sentence_ends: Sequence[int], word_starts: Sequence[int]
) -> Iterator[Document]:
    """Consecutive parts `id#1`, `id#2`, ..., each as many whole sentences as fit in `max_words`.

    Both sequences are character offsets, and a word counts where it starts. A sentence of more
    than `max_words` is a part of its own. Only the blank space at a cut is lost. A document that
    needs no cut, or allows none, comes back as it is.
    """
    text = document.text
    cuts = list(_cuts(sorted(sentence_ends), sorted(word_starts), max_words))
    if not cuts:
        yield document
        return
    for number, (start, end) in enumerate(pairwise([0, *cuts, len(text)]), 1):
        part = text[start:end]
        start += len(part) - len(part.lstrip())
        if (words := document.words) is not None:
            words = moved(words.iloc[slice(*words["start"].searchsorted([start, end]))], start)
        yield replace(document, id=f"{document.id}#{number}", text=part.strip(), words=words)


def _cuts(sentence_ends: list[int], word_starts: list[int], max_words: int) -> Iterator[int]:
    """The sentence ends after which one more sentence would overfill the part."""
    total = len(word_starts)
    # The last end after each number of words, so that closing quotes stay with their sentence.
    ends = {bisect_left(word_starts, end): end for end in sentence_ends}
    done = 0
    for count, following in pairwise([*(count for count in ends if 0 < count < total), total]):
        if following - done > max_words:
            yield ends[count]
            done = count


def moved(words: pd.DataFrame, start: int) -> pd.DataFrame:
    """Consecutive words, for a text that begins at `start`. A head outside them becomes -1."""
    head = words["head"] - words.index.min()
    return words.assign(
        start=words["start"] - start,
        end=words["end"] - start,
        sentence=words["sentence"] - words["sentence"].min(),
        head=head.where(head.between(0, len(words) - 1), -1),
    ).reset_index(drop=True)
