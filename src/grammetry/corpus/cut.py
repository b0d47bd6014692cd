"""Cutting a long document at the ends of its sentences."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from grammetry.corpus.document import Document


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
        words = None if document.words is None else _slice(document.words, start, end)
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


def _slice(words: pd.DataFrame, start: int, end: int) -> pd.DataFrame:
    """The words that start in a stretch of text. A head outside it becomes -1."""
    first, last = words["start"].searchsorted([start, end])
    part = words.iloc[first:last].reset_index(drop=True)
    return part.assign(
        start=part["start"] - start,
        end=part["end"] - start,
        sentence=part["sentence"] - part["sentence"].min(),
        head=(part["head"] - first).where(part["head"].between(first, last - 1), -1),
    )
