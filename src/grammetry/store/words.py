"""The stored documents and words of a sample."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from grammetry.corpus.document import Document
from grammetry.store.formats import DocumentReader, write_documents
from grammetry.store.keys import tagging_key, text_key

_DOCUMENTS = {
    "id": "string",
    "label": "string",
    "packed": "bool",
    "n_words": "int32",
    "text": "string",
    "metadata": "string",  # a JSON object, since format 2
}
WORDS = {
    "form": "string",
    "upos": "string",
    "start": "int32",
    "end": "int32",
    "sentence": "int32",
    "head": "int32",
    "deprel": "string",
    "feats": "string",
    "misc": "string",
}


def write_sample(
    documents_path: Path,
    words_path: Path,
    tagged: Iterable[tuple[Document, pd.DataFrame]],
    tagger_digest: str = "",
) -> None:
    """Number the documents from 0, and write them and their words, with their keys."""
    with (
        write_documents(documents_path, "documents", _DOCUMENTS) as documents,
        write_documents(words_path, "words", {"word": "int32"} | WORDS) as all_words,
    ):
        keys = all_words.notes = {"text_keys": [], "tagging_keys": []}
        for number, (document, words) in enumerate(tagged):
            keys["text_keys"].append(text_key(document.text, words))
            keys["tagging_keys"].append(tagging_key(tagger_digest, document.text))
            row = {
                "id": document.id,
                "label": document.label,
                "packed": document.packed,
                "n_words": len(words),
                "text": document.text,
                "metadata": json.dumps(dict(document.metadata), ensure_ascii=False),
            }
            documents.write(number, pd.DataFrame([row]))
            all_words.write(number, words.assign(word=np.arange(len(words))))


def read_metadata(documents_path: Path) -> pd.DataFrame:
    """Each document's number `document`, its `id`, and a column of text for each key of metadata.

    A missing value is NA. No text is read.
    """
    reader = DocumentReader(documents_path, "documents")
    rows = reader.read_all(["document", "id", *{"metadata"}.intersection(reader.columns)])
    cells = map(json.loads, rows.pop("metadata")) if "metadata" in rows else []
    return beside(rows, pd.DataFrame(list(cells), dtype="string"))


def describe(documents: Sequence[Document]) -> pd.DataFrame:
    """What `read_metadata` would give for documents that are not stored."""
    rows = pd.DataFrame({"document": range(len(documents)), "id": [d.id for d in documents]})
    return beside(rows, pd.DataFrame([dict(d.metadata) for d in documents], dtype="string"))


def beside(rows: pd.DataFrame, metadata: pd.DataFrame) -> pd.DataFrame:
    """Both side by side. A column of metadata whose name is taken ends in `_metadata`."""
    return rows.join(metadata.rename(columns={name: f"{name}_metadata" for name in rows}))
