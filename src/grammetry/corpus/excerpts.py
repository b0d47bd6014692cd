"""Excerpts of one length. cID and cII move with a text's length, so only equal lengths compare."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from grammetry.atomic import write_text
from grammetry.config.limits import MAX_EXCERPTED_WORDS
from grammetry.corpus.document import Document, moved
from grammetry.corpus.selection import LeftOut, text_digest
from grammetry.errors import InputError

Tagged = tuple[Document, pd.DataFrame]

CLEARLY_LONGER = 1.15
"""At this ratio of lengths, ModernBERT's cID at its last layer differs by about 0.2."""

FEATURES = ("ttr", "mattr", "word_length")
"""What can be said of an excerpt without a model. See `cheap_features`."""

WINDOW = 50


@dataclass(frozen=True)
class Excerpting:
    words: int
    """In each excerpt: the tagger's words, since those are the points that are measured."""
    punctuation: bool
    """Whether marks are measured, and so count."""
    most: int
    """Excerpts in all."""


@dataclass(frozen=True)
class Excerpted:
    """What became of one document."""

    id: str
    metadata: dict[str, str]
    words: int
    excerpts: int
    ttr: float | None
    """The mean type-token ratio of its excerpts."""
    length: int = 0
    """The words in each excerpt, or 0 before the document is cut."""
    digest: str = ""
    """The same for documents with the same text."""
    mattr: float | None = None
    word_length: float | None = None
    features: list[dict[str, float]] = field(default_factory=list)
    """The `FEATURES` of each excerpt. The fields of those names hold their means."""
    lost: str = ""
    """Why there was no text to cut: `no_text`, `filtered_out` or `empty`."""


def uncut(document: Document, words: pd.DataFrame, punctuation: bool) -> Excerpted:
    """A document's account before it is cut, which is enough to choose the excerpts' length."""
    count, digest = int(_counted(words, punctuation).sum()), text_digest(document.text)
    return Excerpted(document.id, dict(document.metadata), count, 0, None, digest=digest)


def taggable(documents: Iterable[Document]) -> Iterator[Document]:
    """Refuse a document that is too long to tag, since to leave it out would bias its group."""
    for document in documents:
        if (count := len(document.text.split())) > MAX_EXCERPTED_WORDS:
            raise InputError(
                f"The document {document.id} has {count:,} words, over a comparison's limit of "
                f"{MAX_EXCERPTED_WORDS:,}. Shorten it, or split it into documents of one `unit`."
            )
        yield document


def cut_excerpts(
    tagged: Iterable[Tagged], how: Excerpting, corpus: Path
) -> tuple[list[Tagged], list[Excerpted]]:
    """Each document's consecutive excerpts `id#1`, `id#2`, ..., and an account of every document.

    Where there would be too many, the longest documents lose their last ones, all down to the same
    number. No document loses its first. One that repeats an earlier text gives none, but stays in
    the account, so that a comparison can check that both are of one group.
    """
    found: list[tuple[Excerpted, list[Tagged]]] = []
    total, each, seen = 0, how.most, set()
    for document, words in tagged:
        whole = replace(uncut(document, words, how.punctuation), length=how.words)
        rows = np.flatnonzero(_counted(words, how.punctuation))
        most = 0 if whole.digest in seen else each
        starts = range(0, len(rows) - how.words + 1, how.words)[:most]
        seen.add(whole.digest)
        parts = [
            _excerpt(document, words.iloc[rows[start] : rows[start + how.words - 1] + 1], number)
            for number, start in enumerate(starts, 1)
        ]
        found.append((whole, parts))
        total += len(parts)
        while total > how.most:
            each = max(len(parts) for _, parts in found) - 1
            if not each:
                raise InputError(
                    f"{corpus} has more than {how.most:,} documents, and each needs an excerpt. "
                    "Raise compare.max_excerpts, or choose fewer with `where` in its entry."
                )
            found = [(whole, parts[:each]) for whole, parts in found]
            total = sum(len(parts) for _, parts in found)
    if not total:
        raise InputError(
            f"{corpus} has no document for an excerpt of {how.words:,} words: the longest has "
            f"{max(whole.words for whole, _ in found):,}. If they are utterances, set `join: true` "
            "in the corpus's entry. Otherwise lower compare.words."
        )
    account = []
    for whole, parts in found:
        features = [cheap_features(words, how.punctuation) for _, words in parts]
        means: dict[str, Any] = {n: fmean(f[n] for f in features) for n in FEATURES if features}
        account.append(replace(whole, excerpts=len(parts), features=features, **means))
    return [part for _, parts in found for part in parts], account


def without_excerpts(account: Iterable[Excerpted]) -> Iterator[LeftOut]:
    """The documents that gave no excerpt, and why."""
    first_with: dict[str, str] = {}
    for document in account:
        if (first := first_with.setdefault(document.digest, document.id)) != document.id:
            yield LeftOut(document.id, "repeated", first)
        elif not document.excerpts:
            yield LeftOut(document.id, "too_short")


def _counted(words: pd.DataFrame, punctuation: bool) -> pd.Series:
    return (words["upos"] != "PUNCT") | punctuation


def _excerpt(document: Document, words: pd.DataFrame, number: int) -> Tagged:
    """Some consecutive words, and their text, as a document."""
    start, end, name = words["start"].min(), words["end"].max(), f"{document.id}#{number}"
    excerpt = replace(document, id=name, text=document.text[start:end], words=None)
    return excerpt, moved(words, start)


def cheap_features(words: pd.DataFrame, punctuation: bool) -> dict[str, float]:
    """An excerpt's share of different words, that share's mean over every run of `WINDOW` words
    (MATTR; Covington and McFall 2010), and the mean number of characters in a word."""
    forms = words["form"][_counted(words, punctuation)].str.lower().tolist()
    size = min(WINDOW, len(forms))
    windows = (forms[start : start + size] for start in range(len(forms) - size + 1))
    lengths = words["form"][_counted(words, False)].str.len()
    return {
        "ttr": len(set(forms)) / len(forms),
        "mattr": fmean(len(set(window)) for window in windows) / size,
        "word_length": fmean(lengths) if len(lengths) else 0.0,
    }


def write_excerpted(path: Path, documents: list[Excerpted]) -> None:
    write_text(path, TypeAdapter(list[Excerpted]).dump_json(documents, indent=1).decode())


def read_excerpted(path: Path) -> list[Excerpted]:
    return TypeAdapter(list[Excerpted]).validate_json(path.read_bytes())


def unequal_lengths(words: Mapping[str, float]) -> str:
    """A warning, or nothing, given the mean length of the documents of each corpus."""
    if not words or max(words.values()) <= CLEARLY_LONGER * min(words.values()):
        return ""
    lengths = ", ".join(f"{corpus}: {mean:,.0f}" for corpus, mean in words.items())
    return (
        f"The corpora's documents differ in length (mean words, {lengths}). cID and cII fall as "
        "texts get longer, so results will differ for that reason alone. To compare the corpora "
        "on excerpts of one length, list them under `compare`."
    )
