"""The documents in the files that a command is given, and their words."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from grammetry.config.entries import DEFAULT_TAGGER, ReadingOptions
from grammetry.config.limits import MAX_WORDS, MIN_WORDS
from grammetry.config.study import Selection
from grammetry.corpus.document import Document, gold_words
from grammetry.corpus.selection import WITHHELD, LeftOut, sift
from grammetry.corpus.source import Source
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError, some_of
from grammetry.progress import log

_EVERY = Selection(min_words=1, max_words=sys.maxsize, max_documents=sys.maxsize)
_REASONS = {
    "empty": "it is empty",
    "repeated": "it repeats ",
    "text_withheld": "its text is withheld",
}


def read_files(paths: Sequence[Path], reading: ReadingOptions) -> list[Document]:
    """Every distinct document that has text. Of several paths, its id names its own."""
    found = []
    for path in paths:
        source = Source(path, reading)
        every = list(source)
        documents = [document for document, chosen in every if chosen]
        if reading.where and not documents:
            raise InputError(f"Nothing in {path} matches --where: {source.offered}")
        if others := [document.id for document, chosen in every if not chosen]:
            log.info("Left out of %s by --where: %s.", path, some_of(others))
        if not any(document.text.strip() for document in documents):
            raise InputError(f"{path} holds no text. Leave it out.")
        for document in documents:
            name = str(path) if document.id == path.name else f"{path} ({document.id})"
            found.append(replace(document, id=name) if paths[1:] else document)
    left_out: list[LeftOut] = []
    kept = list(sift(found, _EVERY, left_out))
    for row in left_out:
        log.warning("Warning: %s is left out: %s%s.", row.id, _REASONS[row.reason], row.repeats)
    if not kept:
        raise InputError(f"No document can be measured. {WITHHELD}")
    return kept


def with_words(
    documents: Sequence[Document], tagger: str | None
) -> list[tuple[Document, pd.DataFrame]]:
    """Each document that can be measured, with its words. A treebank's are gold by default."""
    tagged = []
    for document, words in zip(documents, _words(documents, tagger), strict=True):
        if len(words) < MIN_WORDS:
            log.warning("Warning: %s is left out: it has under %d words.", document.id, MIN_WORDS)
        else:
            tagged.append((document, words))
    if not tagged:
        raise InputError(f"No document has {MIN_WORDS} words or more. Give longer texts.")
    return tagged


def _words(documents: Sequence[Document], name: str | None) -> Iterator[pd.DataFrame]:
    tagger = None
    for document in documents:
        if name == "gold" or (name is None and document.words is not None):
            _check_length(document, len(gold_words(document)))
            yield gold_words(document)
            continue
        if tagger is None:
            log.info("Tagging with %s", name or DEFAULT_TAGGER)
            from grammetry.corpus.fetch_tagger import fetch_tagger

            tagger = Tagger(fetch_tagger(name or DEFAULT_TAGGER))
        _check_length(document, len(tagger.word_starts(document.text)))
        yield tagger.tag(document.text)


def _check_length(document: Document, n_words: int) -> None:
    if n_words > MAX_WORDS:
        raise InputError(
            f"{document.id} has {n_words:,} words, over the limit of {MAX_WORDS:,}. Split it, or "
            "start a study with `grammetry init`, which can cut long texts and pack treebanks."
        )
