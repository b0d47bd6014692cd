"""The documents that a caller gives to a command or a function, with no study."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from grammetry.config.entries import ReadingOptions
from grammetry.config.study import Selection
from grammetry.corpus.document import Document
from grammetry.corpus.selection import WITHHELD, LeftOut, sift
from grammetry.corpus.source import Source
from grammetry.errors import InputError, some_of
from grammetry.progress import log

EVERY = Selection(min_words=1, max_words=sys.maxsize, max_documents=sys.maxsize)
_REASONS = {
    "empty": "it is empty",
    "repeated": "it repeats ",
    "text_withheld": "its text is withheld",
}


def read_files(paths: Sequence[Path], reading: ReadingOptions) -> list[Document]:
    """Every distinct document that has text. If there are several paths, an id names its own."""
    found = []
    for path in paths:
        source = Source(path, reading)
        every = list(source)
        documents = [document for document, chosen in every if chosen]
        if (reading.where or reading.unless) and not documents:
            raise InputError(
                f"Nothing in {path} is chosen by `where` and `unless`: {source.offered}"
            )
        if others := [document.id for document, chosen in every if not chosen]:
            log.info("Left out of %s by `where` or `unless`: %s.", path, some_of(others))
        if not any(document.text.strip() for document in documents):
            raise InputError(f"{path} holds no text. Leave it out.")
        for document in documents:
            name = str(path) if document.id == path.name else f"{path} ({document.id})"
            found.append(replace(document, id=name) if paths[1:] else document)
    left_out: list[LeftOut] = []
    kept = list(sift(found, EVERY, left_out))
    for row in left_out:
        log.warning("Warning: %s is left out: %s%s.", row.id, _REASONS[row.reason], row.repeats)
    if not kept:
        raise InputError(f"No document can be measured. {WITHHELD}")
    return kept


def by_id(texts: Any) -> dict[Any, Document]:
    """A caller's texts, by their keys in a dict or a Series, or by their places in a list."""
    if isinstance(texts, pd.DataFrame | bytes) or not isinstance(texts, Iterable):
        raise InputError(
            f"texts is a {type(texts).__name__}. Give a list of strings, a dict or Series of them "
            "by id, as in table.set_index('id')['text'], or the path of a file or folder."
        )
    documents: dict[Any, Document] = {}
    for name, text in texts.items() if isinstance(texts, Mapping | pd.Series) else enumerate(texts):
        if name in documents:
            raise InputError(f"Two texts have the id {name!r}. Give each its own, or join them.")
        documents[name] = Document(str(name), checked_text(text, f"Text {name!r}"))
    if not documents:
        raise InputError("There are no texts. Give at least one.")
    return documents


def checked_text(text: object, name: str = "The text") -> str:
    """Refuse what is not a string of valid characters, or is empty."""
    if not isinstance(text, str):
        raise InputError(f"{name} must be one string, not {type(text).__name__}.")
    if not text.strip():
        raise InputError(f"{name} is empty. Give a text with words in it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{name} has half of a surrogate pair at character {error.start}. "
            "Read it again with its right encoding."
        ) from None
    return text
