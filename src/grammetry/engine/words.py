"""The engine's first step: from documents to their tagged words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from grammetry.config.entries import DEFAULT_TAGGER
from grammetry.config.study import Method
from grammetry.corpus.document import Document, gold_words
from grammetry.corpus.excerpts import Tagged
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.language import check_language
from grammetry.corpus.tagger import Tagger, words_of_doc
from grammetry.errors import InputError
from grammetry.store.cache import WordsCache

PASS_A_TAGGER = 'Pass tagger="{tagger}"'


def tag_documents(
    documents: Iterable[Document],
    tagger: Callable[[], Tagger] | None,
    cache: WordsCache | None = None,
) -> Iterator[Tagged]:
    """Each document with its words. Without a tagger, they are the treebank's own.

    `tagger` loads it, and is called only for a text that the cache lacks.
    """
    for document in documents:
        if tagger is None:
            yield document, gold_words(document)
        else:
            text = document.text
            yield document, cache.get(text, tagger) if cache else tagger().tag(text)


def with_own_words(document: Document, doc: Any, tagger: str | Path | None) -> Document:
    """The document with the words and tags of the spaCy `Doc` that the caller made of it."""
    if tagger != "auto":
        raise InputError(
            "A spaCy Doc brings its own words and tags. Leave out `tagger`, or give doc.text."
        )
    return replace(document, words=words_of_doc(doc))


def check_tagged(words: pd.DataFrame, method: Method, name: str) -> None:
    """Refuse to choose words by tags that they do not have."""
    if (method.tags or not method.punctuation) and len(words) and (words["upos"] == "").all():
        raise InputError(
            f"{name} has no part-of-speech tags, which `tags` and `punctuation` go by. "
            "Leave those out, or use a tagger."
        )


def tagger_for(
    documents: Sequence[Document], name: str | Path | None, cure: str, most_words: int | None = None
) -> Callable[[], Tagger] | None:
    """The tagger that a caller names: a spaCy pipeline, `gold`, `auto`, or None for no tags.

    `auto` takes a treebank's own tags, and otherwise the English tagger if the text is English.
    A document of over `most_words` is refused now, since tagging it could take long.
    """
    if name == "auto" and all(document.words is not None for document in documents):
        name = "gold"
    elif name == "auto":
        check_language((document.text for document in documents), "The text", cure)
        name = DEFAULT_TAGGER
    tagger = None if name == "gold" else partial(_loaded, name and str(name), Path.cwd())
    for document in documents:
        if most_words and len(document.text) > most_words:  # a word has at least one character
            words = tagger().word_starts(document.text) if tagger else gold_words(document)
            if len(words) > most_words:
                raise InputError(
                    f"{document.id} has {len(words):,} words, over the limit of {most_words:,}. "
                    "Split it, or start a study with `grammetry init`, which can cut long texts "
                    "and pack treebanks."
                )
    return tagger


@lru_cache(maxsize=1)
def _loaded(name: str | None, working_folder: Path) -> Tagger:
    """The same name may mean another tagger in another working folder."""
    return Tagger(None if name is None else fetch_tagger(name))
